"""Examples as movements, cut as a stream is, and the variations that a few examples do not show."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.features.observations import observe
from bimanual_ros.features.outline import SILHOUETTE_SIDE
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.thesis.hand_images import SQUARE
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.pauses import PauseCutter

TURN = 10.0  # degrees by which a hand leans from one take to the next
FEW_TAKES = 4  # of a gesture; more show such leaning by themselves
MOST_TAKES = 20  # more add time and memory, and little else
MOST_GARBAGE = 100  # movements to ignore

Takes = list[list[Movement]]  # of one gesture: each example, and after it its mirror image if that is taught too


def movements_in(example: Example) -> list[Movement]:
    rows, cutter = example.packed.rows, PauseCutter()
    seen = observe(rows, example.packed.kind)
    steps = (cutter.step(rows[i : i + 1], seen[i : i + 1], last=i == len(rows) - 1) for i in range(len(rows)))
    return [movement for movement in steps if movement]


def _gesture_in(example: Example) -> Movement:
    if not (movements := movements_in(example)):
        raise InputError(
            f"{example.label}/{example.name}: has no movement between two pauses; start and end it with the hands "
            "at rest, or teach with the chains scorer"
        )
    return max(movements, key=len)


def classes_of(lessons: Lessons) -> list[Takes]:
    """The gestures, then each movement to ignore as a class of its own: the textbook's garbage classes."""
    lessons.kind.require_fingers("the discrete and graph scorers")
    ignored = [movement for example in lessons.ignored for movement in movements_in(example)]
    garbage = sorted(ignored, key=len, reverse=True)[:MOST_GARBAGE]
    return [*map(_takes_of, lessons.gestures), *([[movement]] for movement in garbage)]


def _takes_of(examples: Sequence[tuple[int, Example]]) -> Takes:
    numbers = list(dict.fromkeys(number for number, _ in examples))
    spread = numbers[:: -(-len(numbers) // MOST_TAKES)]
    return [[_gesture_in(example) for number, example in examples if number == kept] for kept in spread]


def varied(takes: Takes) -> list[Movement]:
    """The movements to fit a gesture to."""
    movements = [movement for take in takes for movement in take]
    turns = (-TURN, TURN) if len(takes) <= FEW_TAKES else ()
    return movements + [turned(movement, degrees) for degrees in turns for movement in movements]


def turned(movement: Movement, degrees: float) -> Movement:
    turn = cv2.getRotationMatrix2D(((SILHOUETTE_SIDE - 1) / 2,) * 2, degrees, 1)
    images = np.zeros(movement.images.shape, np.float32)
    for channel, tick in np.argwhere(movement.images.any(axis=2)):
        images[channel, tick] = cv2.warpAffine(movement.images[channel, tick].reshape(SQUARE), turn, SQUARE).ravel()
    return replace(movement, images=images, velocities=movement.velocities @ turn[:, :2].T.astype(np.float32))


def images_of(movements: list[Movement], channel: int) -> Array:
    """Those that are not blank."""
    return np.concatenate([each.images[channel, each.images[channel].any(axis=1)] for each in movements])
