"""The learned detector: networks on some frames, optical flow between."""

import itertools
import math

from bimanual_ros.geometry import Box
from bimanual_ros.segmentation.camera_motion import Motion
from bimanual_ros.segmentation.detections import HandDetection
from bimanual_ros.segmentation.exposure import Exposure
from bimanual_ros.segmentation.faces import Face, Faces
from bimanual_ros.segmentation.landmarks import Sighting, separation
from bimanual_ros.segmentation.networks import Networks
from bimanual_ros.segmentation.picture import Picture, Window
from bimanual_ros.segmentation.search import UNKNOWN_HAND, PalmSearch, resolution_for
from bimanual_ros.segmentation.sight import Sight
from bimanual_ros.segmentation.trail import Trail

KEEP, BEGIN = 0.5, 0.7
TWIN = 0.25
GRACE = 0.2
SEARCH_GAP = 0.125


class LearnedDetector:
    def __init__(self, networks: Networks, region: tuple[float, ...]) -> None:
        self._networks, self._region = networks, region
        self._numbers = itertools.count(1)
        self._restart()

    def _restart(self) -> None:
        self._trails: list[Trail] = []
        self._faces = Faces()
        self._search = PalmSearch()
        self._exposure = Exposure()
        self._size = 0.0

    @property
    def face(self) -> Box | None:
        face = self._face()
        return face.box if face else None

    def _face(self) -> Face | None:
        return max(self._faces.known, key=lambda face: face.size, default=None)

    def find_face(self, picture: Picture, motion: Motion) -> Box | None:
        return self.find(picture, motion)[1]

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        if motion.cut:
            self._restart()
        self._exposure.review(picture, motion.cut)
        sight = Sight(self._networks, picture, self._exposure)
        self._faces.carry(motion.camera, picture.time)
        for trail in self._trails:
            trail.carry(picture, motion.camera)
        for trail in self._trails:
            if trail.due():
                self._measure(trail, sight)
        self._trails = [trail for trail in self._trails if picture.time - trail.seen < GRACE or not trail.missed]
        if face := self._face():
            self._faces.check(face, sight)
        elif picture.time - self._faces.searched > (1 if self._trails else 3):
            self._faces.search(picture.whole, sight)
        face = self._face()
        if self._trails:
            self._size = self._trails[0].size
        size = face.size if face else self._size or UNKNOWN_HAND * picture.whole.side
        self._search.note(motion.changed)
        if motion.cut:
            self._find(picture.whole, 192, sight)
        elif picture.time - self._search.searched >= SEARCH_GAP:
            sure = [trail for trail in self._trails if not trail.missed]
            window = self._search.window(
                picture, size, [(0, 0, picture.width, picture.height)] if len(sure) == 2 else []
            )
            if window:
                self._find(window, resolution_for(window, size), sight)
        for trail in self._trails:
            trail.remember(picture)
        return [trail.detection() for trail in self._trails], self.face

    def _twin(self, sighting: Sighting, but: Trail | None = None) -> bool:
        others = (trail for trail in self._trails if trail is not but and not trail.missed)
        return any(separation(sighting.points, other.points) < TWIN * other.size for other in others)

    def _measure(self, trail: Trail, sight: Sight) -> None:
        sighting = sight.hand(trail.window())
        if sighting.score >= KEEP and not self._twin(sighting, trail):
            trail.see(sighting)
        else:
            trail.miss()

    def _find(self, window: Window, resolution: int, sight: Sight) -> None:
        for palm in sight.palms(window, resolution)[:3]:
            sure = [trail for trail in self._trails if not trail.missed]
            if len(sure) == 2:
                return
            if any(math.dist(t.points[[0, 0, 5, 9, 17]].mean(0), (palm.x, palm.y)) < 0.25 * t.size for t in sure):
                continue
            sighting = sight.hand(palm.hand_window())
            if sighting.score < BEGIN or self._twin(sighting):
                continue
            missed = [trail for trail in self._trails if trail.missed]
            if missed:
                nearest = min(missed, key=lambda trail: separation(trail.points, sighting.points))
                if len(self._trails) == 2 or separation(nearest.points, sighting.points) < nearest.size:
                    self._trails.remove(nearest)
            self._trails.append(Trail(next(self._numbers), sighting, sight.picture.time))
