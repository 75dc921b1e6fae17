"""Recorded tracks: the `hands` topic of a bag, as a source in place of images."""

from collections.abc import Iterator
from dataclasses import replace

from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.bag import Bag
from bimanual_ros.sources.clock import new_stream
from bimanual_ros.sources.definitions import recorded_types
from bimanual_ros.sources.source import Recording
from bimanual_ros.sources.track_messages import read_tracks


class TrackBag(Recording[HandTracks]):
    def __init__(self, bag: Bag) -> None:
        super().__init__(bag.name)
        self._resources.callback(bag.close)
        self._bag, self.frame_count, self.frame_rate = bag, bag.frame_count, bag.frame_rate
        self.recorded_view = next((tracks.view for tracks in self._recorded()), None)

    def _frames(self) -> Iterator[HandTracks]:
        """Streams get new ids, so that event ids stay unique, and count from the first frame that was recorded."""
        latest: Moment | None = None
        for tracks in self._recorded():
            moment = tracks.moment
            if not latest or moment.stream != latest.stream or moment.sequence < latest.sequence:
                first, stream = moment, new_stream()
            elif moment.sequence == latest.sequence:
                continue  # when its input goes stale, the tracker repeats its last frame without the hands
            latest = moment
            sequence, time = moment.sequence - first.sequence, moment.time - first.time
            yield replace(tracks, moment=replace(moment, stream=stream, sequence=sequence, time=time))

    def _recorded(self) -> Iterator[HandTracks]:
        with self._bag.reading():
            for connection, _, data in self._bag.messages(self._bag.topic):
                yield read_tracks(recorded_types(connection).deserialize_cdr(data, connection.msgtype))
