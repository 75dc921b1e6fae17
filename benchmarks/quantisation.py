"""What 8-bit arithmetic saves and costs in the landmark networks, on the hands of some clips.

python -m benchmarks.quantisation CLIP... [--write]

With --write, the ranges of the networks' tensors are measured on every other hand and stored in the package.
The stored ones come from the `asl` clips of Intel's sample videos (CC BY 4.0).
"""

import argparse
import json
import math
import time
import warnings

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bimanual_ros.detection.landmarks.measurement import window_around
from bimanual_ros.detection.landmarks.networks.files import FULL_LANDMARKS, LITE_LANDMARKS, networks_folder
from bimanual_ros.detection.landmarks.networks.inference import LANDMARK_RESOLUTION, RANGES_FILE, Runner
from bimanual_ros.detection.landmarks.networks.landmark_graph import LandmarkGraph
from bimanual_ros.detection.picture import Orientation, Picture
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.geometry import centre
from bimanual_ros.sources.opening import open_source

EVERY = 12  # frames
COVERED = 75  # per cent of the hands stay wholly within a range; wider ones cost more in precision than they gain


def cut_hands(clips):
    stage = Segmentation()
    for clip in clips:
        with open_source(clip) as frames:
            for frame in frames:
                hands = stage.step(frame).hands
                picture = Picture(frame.image, Orientation(*frame.image.shape[1::-1]), 0.0)
                for hand in hands if frame.moment.sequence % EVERY == 0 else ():
                    window = window_around(hand.shape.reshape(-1, 3)[:, :2] * hand.size + centre(hand.box))
                    yield cv2.cvtColor(picture.cut(window, LANDMARK_RESOLUTION), cv2.COLOR_BGR2RGB)


def measure_ranges(content, hands):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        interpreter = Interpreter(model_content=content, num_threads=1, experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    tensors, extremes = list(LandmarkGraph(content).unbounded_tensors()), []
    for hand in hands:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], hand[None] / np.float32(255))
        interpreter.invoke()
        extremes.append([(-values.min(), values.max()) for values in map(interpreter.get_tensor, tensors)])
    return [[-math.ceil(low), math.ceil(high)] for low, high in np.percentile(extremes, COVERED, axis=0)]


def landmarks_and_time(content, inputs):
    run, places, seconds = Runner(content, LANDMARK_RESOLUTION), [], []
    for pixels in inputs:
        started = time.thread_time()
        places.append(run(pixels)[0].reshape(-1, 3)[:, :2])
        seconds.append(time.thread_time() - started)
    return np.array(places), 1000 * np.percentile(seconds, 10)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", nargs="+")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    hands = np.array(list(cut_hands(arguments.clips)))
    taught, tested = hands[::2], hands[1::2]
    contents = {file.name: (networks_folder() / file.name).read_bytes() for file in (LITE_LANDMARKS, FULL_LANDMARKS)}
    if arguments.write:
        rows = (f'  "{name}": {measure_ranges(content, taught)}' for name, content in contents.items())
        RANGES_FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    for name, content in contents.items():
        floats, eight_bits = LandmarkGraph(content), LandmarkGraph(content)
        for graph in (floats, eight_bits):
            graph.drop_dead_channels()
        exact, slow = landmarks_and_time(floats.packed(), tested / np.float32(255))
        quantised = eight_bits.quantised(json.loads(RANGES_FILE.read_text())[name])
        rough, fast = landmarks_and_time(quantised, (tested ^ 128).view(np.int8))
        error = np.median(np.linalg.norm(rough - exact, axis=2).mean(axis=1)) / LANDMARK_RESOLUTION
        print(
            f"{name}: {slow:.2f} ms -> {fast:.2f} ms; landmarks move by {error:.2%} of the window ({len(tested)} hands)"
        )


if __name__ == "__main__":
    main()
