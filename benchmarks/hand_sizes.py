"""Recognition against the hands' size in pixels: a folder of LABEL/TAKE clips, shrunk as if filmed from farther away.

Each take is held out once. The model is taught from three other takes at full size, and a third of the labels are left
untaught. A trial is recognised if it gives exactly its one event, and false if it gives any other event.
"""

import argparse
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bimanual_ros.libraries import set_library_defaults

set_library_defaults()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from bimanual_ros.clips import find_clips  # noqa: E402
from bimanual_ros.locating.body import HAND_SIZE  # noqa: E402
from bimanual_ros.pipeline import Pipeline  # noqa: E402
from bimanual_ros.recognition.examples import Example  # noqa: E402
from bimanual_ros.sources.opening import open_source  # noqa: E402
from bimanual_ros.tables import table  # noqa: E402
from bimanual_ros.teaching.training import teach  # noqa: E402

TAKES_TAUGHT = 3
UNTAUGHT_EVERY = 3  # labels
JPEG_QUALITY = 80  # as webcams and image_transport compress
FIELD_OF_VIEW = math.radians(69)  # across, of a RealSense D435's colour camera and many webcams


def shrunk(image, scale, size):
    """In the middle of a frame of that width and height, which has the picture's mean colour."""
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1], cv2.IMREAD_COLOR)
    across, down = size[0] - small.shape[1], size[1] - small.shape[0]
    margins = down // 2, down - down // 2, across // 2, across - across // 2
    return cv2.copyMakeBorder(small, *margins, cv2.BORDER_CONSTANT, value=cv2.mean(small))


def tracked(tracker, clip, scale=None, size=None):
    with open_source(clip.path) as frames:
        if scale:
            frames = (replace(frame, image=shrunk(frame.image, scale, size)) for frame in frames)
        return [result.tracks for result in tracker.run(frames)]


def folds(tracks):
    """For each take, a pipeline that was taught from others, and the clips of that take."""
    by_label = {}
    for clip in tracks:
        by_label.setdefault(clip.label, []).append(clip)
    for take in range(max(map(len, by_label.values()))):
        taught = [clips for number, clips in enumerate(by_label.values()) if (number + take) % UNTAUGHT_EVERY]
        lesson = [clip for clips in taught for clip in (clips[take + 1 :] + clips[:take])[:TAKES_TAUGHT]]
        model = teach([Example(clip.label, clip.name, tracks[clip]) for clip in lesson])
        yield Pipeline(model), [clips[take] for clips in by_label.values() if take < len(clips)]


def row(hand, lessons, tracks):
    counts = Counter()
    for pipeline, held_out in lessons:
        for clip in held_out:
            found = [gesture.label for gesture in pipeline.gestures(tracks[clip])]
            right = [clip.label] * (clip.label in pipeline.labels)
            counts.update(taught=len(right), recognised=found == right != [], false=found not in ([], right))
    width = next(iter(tracks.values()))[0].view.width
    distance = width / 2 / math.tan(FIELD_OF_VIEW / 2) * HAND_SIZE / hand
    shares = f"{counts['recognised']} of {counts['taught']}", f"{counts['false']} of {len(tracks)}"
    return f"{hand:.0f}", str(width), f"{distance:.1f}", *shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", type=float, default=(35, 30, 25, 20, 15), help="of the hands, in pixels")
    parser.add_argument("--frame", nargs=2, type=int, metavar=("WIDTH", "HEIGHT"), help="default: the clips' own")
    arguments, tracker = parser.parse_args(), Pipeline()
    whole = {clip: tracked(tracker, clip) for clip in find_clips(arguments.folder)}
    frames = [frame for tracks in whole.values() for frame in tracks]
    hand = np.median([hand.size for frame in frames for hand in frame.hands if not hand.missed])
    if max(arguments.sizes) > hand:
        raise SystemExit(f"the clips' hands are {hand:.1f} px; --sizes must be smaller")
    size, lessons = arguments.frame or (frames[0].view.width, frames[0].view.height), list(folds(whole))
    rows = [("hand, px", "frame, px", "range, m", "recognised", "false"), row(hand, lessons, whole)]
    for wanted in arguments.sizes:
        rows.append(row(wanted, lessons, {clip: tracked(tracker, clip, wanted / hand, size) for clip in whole}))
    print(table(rows))


if __name__ == "__main__":
    main()
