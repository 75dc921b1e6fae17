"""MediaPipe's palm, landmark and face networks on LiteRT, with the conventions of its graphs."""

import functools
import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from bimanual_ros.detection.landmarks.measurement import Measurement, direction
from bimanual_ros.detection.landmarks.networks.appearance import LAYER_SIDE, appearance
from bimanual_ros.detection.landmarks.networks.arithmetic import faster_arithmetic
from bimanual_ros.detection.landmarks.networks.files import FACE, FULL_LANDMARKS, LITE_LANDMARKS, PALM, networks_folder
from bimanual_ros.detection.landmarks.networks.graph import NetworkGraph
from bimanual_ros.detection.landmarks.networks.landmark_graph import LandmarkGraph
from bimanual_ros.detection.picture import Window
from bimanual_ros.detection.settings import EIGHT_BIT, FASTER, FLOAT
from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import NO_APPEARANCE

TRAINED_RESOLUTION = 192  # px, of the palm and face networks
PALM_RESOLUTIONS = (96, 128, 160, 192)  # px; time grows with the area
FACE_RESOLUTIONS = (64, 192)
LANDMARK_RESOLUTION = 224
PALM_ANCHORS = ((8, 2), (16, 6))  # of each layer: px between cells, and anchors in a cell
FACE_ANCHORS = ((4, 1),)
SAME_OBJECT = 0.5  # box sides between the centres of two boxes that are averaged into one
PALM_WINDOW_SCALE, PALM_WINDOW_SHIFT = 2.6, 0.5  # palm boxes: the window's side, and its shift towards the fingers
HAND_SIZE_IN_PALMS = 2.0
# From a landmark network's z to its pixels. For the same hands, the lite one's z is about twice the full one's.
DEPTH_SCALES = {FULL_LANDMARKS.name: 2.5, LITE_LANDMARKS.name: 1.25}
SURE = 0.995  # no probability is taken to be greater

# The ranges of the landmark networks' unbounded tensors. `benchmarks/quantisation.py` measures them.
RANGES_FILE = Path(__file__).with_name("landmark_ranges.json")


@dataclass(frozen=True, slots=True)
class BoxDetection:
    """A palm or a face, in the upright picture."""

    score: float
    x: float  # px
    y: float
    side: float  # px
    angle: float  # rad, clockwise from fingers up or from an upright head

    def hand_window(self) -> Window:
        shift = PALM_WINDOW_SHIFT * self.side
        x, y = self.x + shift * math.sin(self.angle), self.y - shift * math.cos(self.angle)
        return Window(x, y, PALM_WINDOW_SCALE * self.side, self.angle)


class BoxNetwork:
    """A single-shot detector. It is all convolutions, so it also runs on cut-outs smaller than it was trained on."""

    def __init__(
        self,
        content: bytes,
        resolutions: tuple[int, ...],
        layers: tuple[tuple[int, int], ...],
        darkest: float,
        angle: Callable[[Array], float],
    ) -> None:
        """`angle` is given a detection's first three key points."""
        self._runners = {side: Runner(_resized(content, side), side) for side in resolutions}
        self._anchors = {side: _anchors(side, layers) for side in resolutions}
        self._darkest, self._angle = darkest, angle

    def find(self, pixels: Array, window: Window, least_score: float) -> list[BoxDetection]:
        """`pixels` are the window's, in RGB. The best detection comes first."""
        resolution = len(pixels)
        scaled = pixels * np.float32((1 - self._darkest) / 255)
        boxes, logits = self._runners[resolution](scaled + np.float32(self._darkest) if self._darkest else scaled)
        likely = np.flatnonzero(logits[:, 0] > log_odds(least_score))
        if not len(likely):
            return []
        scores = 1 / (1 + np.exp(-logits[likely, 0]))
        # Centre, size, then key points.
        boxes = boxes[likely, :10]
        boxes[:, :2] += self._anchors[resolution][likely]
        placement, detections = window.placement(resolution), []
        while scores.any():
            best = scores.argmax()
            same = np.abs(boxes[:, :2] - boxes[best, :2]).max(axis=1) <= SAME_OBJECT * abs(boxes[best, 2])
            box = (scores * same) @ boxes / (scores @ same)
            x, y = (placement[:, :2] @ box[:2] + placement[:, 2]).tolist()
            side = float(box[2:4].max()) * window.side / resolution
            detections.append(
                BoxDetection(float(scores[best]), x, y, side, window.angle + self._angle(box[4:].reshape(3, 2)))
            )
            scores[same] = 0
        return [detection for detection in detections if detection.side > 0]


class LandmarkNetwork:
    def __init__(self, path: Path, arithmetic: str, tells_appearance: bool = False) -> None:
        self._in_floats, self._depth_scale = arithmetic == FLOAT, DEPTH_SCALES[path.name]
        self._run = Runner(_rewritten(path, self._in_floats, tells_appearance), LANDMARK_RESOLUTION)

    def measure(self, pixels: Array, window: Window) -> Measurement:
        """`pixels` are the window's, in RGB, with the fingers upwards."""
        values = pixels * np.float32(1 / 255) if self._in_floats else (pixels ^ 128).view(np.int8)
        places, presence, right, _, *layer = self._run(values)
        placement = window.placement(LANDMARK_RESOLUTION)
        places = places.reshape(-1, 3)
        points = cv2.transform(places[None, :, :2], placement)[0]
        depths = places[:, 2] * np.float32(self._depth_scale * window.side / LANDMARK_RESOLUTION)
        looks = appearance(layer[0]) if layer else NO_APPEARANCE
        # MediaPipe calls this output "left", but expects a mirrored picture. It also names the side of a mere blur.
        score = float(presence[0])
        return Measurement(points, depths, score, score**2 * log_odds(float(right[0])), looks)


class Networks:
    def __init__(self, model_dir: str = "", arithmetic: str = FASTER) -> None:
        folder = networks_folder(model_dir)
        with _silenced():
            if arithmetic == FASTER:
                trial = functools.partial(_trial, folder / LITE_LANDMARKS.name)
                arithmetic = faster_arithmetic(trial, (EIGHT_BIT, FLOAT))
            palms, faces = ((folder / file.name).read_bytes() for file in (PALM, FACE))
            if arithmetic == EIGHT_BIT:
                palms = _with_eight_bit_weights(palms)
            self.palms = BoxNetwork(palms, PALM_RESOLUTIONS, PALM_ANCHORS, darkest=0.0, angle=_palm_angle)
            self.faces = BoxNetwork(faces, FACE_RESOLUTIONS, FACE_ANCHORS, darkest=-1.0, angle=_face_angle)
            self.lite_landmarks = LandmarkNetwork(folder / LITE_LANDMARKS.name, arithmetic)
            self.full_landmarks = LandmarkNetwork(folder / FULL_LANDMARKS.name, arithmetic, tells_appearance=True)


class Runner:
    def __init__(self, content: bytes, resolution: int) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._interpreter.resize_tensor_input(self._input, [1, resolution, resolution, 3])
        self._interpreter.allocate_tensors()

    def __call__(self, image: Array) -> list[Array]:
        self._interpreter.set_tensor(self._input, image[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def _palm_angle(points: Array) -> float:
    wrist, _, middle_finger = points
    return direction(*(middle_finger - wrist))


def _face_angle(points: Array) -> float:
    right_eye, left_eye, _ = points
    across, down = left_eye - right_eye
    return math.atan2(down, across)


@functools.cache
def _with_eight_bit_weights(content: bytes) -> bytes:
    return NetworkGraph(content).with_eight_bit_weights()


def _trial(path: Path, arithmetic: str) -> Callable[[], object]:
    pixels = np.zeros((LANDMARK_RESOLUTION, LANDMARK_RESOLUTION, 3), np.uint8)
    return functools.partial(LandmarkNetwork(path, arithmetic).measure, pixels, Window(0, 0, 1))


@functools.cache
def _rewritten(path: Path, in_floats: bool, tells_appearance: bool) -> bytes:
    graph = LandmarkGraph(path.read_bytes())
    graph.drop_dead_channels()
    if tells_appearance:
        graph.expose(LAYER_SIDE)
    return graph.packed() if in_floats else graph.quantised(json.loads(RANGES_FILE.read_text())[path.name])


def _resized(content: bytes, resolution: int) -> bytes:
    """LiteRT works out every shape from the input's, except those that enlarging layers hold as constants."""
    edited = bytearray(content)
    model = schema.Model.GetRootAs(edited)
    graph = model.Subgraphs(0)
    kinds = [model.OperatorCodes(index).BuiltinCode() for index in range(model.OperatorCodesLength())]
    layers = (graph.Operators(index) for index in range(graph.OperatorsLength()))
    enlarging = (layer for layer in layers if kinds[layer.OpcodeIndex()] == schema.BuiltinOperator.RESIZE_BILINEAR)
    for buffer in {graph.Tensors(layer.Inputs(1)).Buffer() for layer in enlarging}:
        size = model.Buffers(buffer).DataAsNumpy().view(np.int32)
        size[:] = size * resolution // TRAINED_RESOLUTION
    return bytes(edited)


def _anchors(resolution: int, layers: tuple[tuple[int, int], ...]) -> Array:
    centres = []
    for stride, count in layers:
        rows, columns = np.indices((resolution // stride,) * 2)
        centres.append(np.repeat((np.column_stack([columns.ravel(), rows.ravel()]) + 0.5) * stride, count, axis=0))
    return np.concatenate(centres).astype(np.float32)


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1 - SURE), SURE)
    return math.log(probability / (1 - probability))


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, from C++, and has no setting against that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
