"""Who is obeyed, and in which scenes. Real clips are joined side by side, or altered.

python benchmarks/people.py SHARED_DATA [--only people|scenes]

The signs are taught from the unaltered clips. Fails when over a tenth of the trials of either table go wrong.
Under dots a sign may be missed, since the user is told of them.
"""

import argparse
import itertools
import sys
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.tables import table

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
import staged
from pasted import sign

TARGET = 0.9
# Each of two people with two of their signs. The first is their wake gesture.
PEOPLE = (("again", "help"), ("book", "school"))
HEAD_START, TURN = 10, 120  # frames


def stories(near, far):
    """A name, each person's script, the wake gesture, and the right commands."""
    nearer, farther = (near[0], "nearer"), (far[0], "farther")
    yield "The farther begins first", {HEAD_START: near[0]}, {0: far[0]}, "", [nearer]
    yield "The nearer begins first", {0: near[0]}, {HEAD_START: far[0]}, "", [nearer]
    yield "They take turns", {TURN: near[0]}, {0: far[0]}, "", [farther, nearer]
    near_script, far_script = {0: near[0], 2 * TURN: near[1]}, {TURN: far[1]}
    yield "The nearer wakes, both command", near_script, far_script, near[0], [nearer, (near[1], "nearer")]
    near_script, far_script = {TURN: near[1]}, {0: far[0], 2 * TURN: far[1]}
    yield "The farther wakes, both command", near_script, far_script, far[0], [farther, (far[1], "farther")]


def people(data):
    for (near, far), on_left in itertools.product(itertools.permutations(PEOPLE), (True, False)):
        for name, *scripts, wake, right in stories(near, far):
            length = max(max(script) for script in scripts) + TURN - HEAD_START
            images = staged.side_by_side(*(staged.performing(data, each, length) for each in scripts), on_left)
            pipeline = Pipeline(staged.sign_model(data), Config().replace(wake_gesture=wake, armed_time=10.0))
            yield name, staged.commands(pipeline, images, on_left), right


def scenes(data):
    raised = sign(data, "yes")[25][:, 140:500]
    small, large = cv2.resize(raised, None, fx=0.5, fy=0.5), cv2.resize(raised, None, fx=1.3, fy=1.3)[:480]
    alterations = {
        "A small poster": lambda clip: staged.with_poster(clip, small, 20, 40),
        "A poster larger than life": lambda clip: staged.with_poster(clip, large, 520, 0),
        "A poster of a hand alone": lambda clip: staged.with_poster(clip, cv2.flip(raised[90:300, :130], 1), 480, 60),
        "One window": lambda clip: staged.backlit(clip, 0.15, np.s_[:, 480:]),
        "Two greyer windows": lambda clip: staged.backlit(clip, 0.25, np.s_[:350, np.r_[:150, 490:640]], 215),
        "Rolled 15° clockwise": lambda clip: staged.rolled(clip, 15),
        "Rolled 15° anticlockwise": lambda clip: staged.rolled(clip, -15),
        "Fine projector dots": staged.dotted,
        "Coarse projector dots": lambda clip: staged.dotted(clip, 2500, 2),
    }
    for label in staged.TAUGHT:
        clip = sign(data, label)
        for name, alter in alterations.items():
            yield name, staged.labels(staged.sign_model(data), alter(clip)), [label]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("people", "scenes"))
    arguments, shares = parser.parse_args(), []
    for trials in (each for each in (people, scenes) if arguments.only in (None, each.__name__)):
        outcomes = {}
        for name, found, right in trials(arguments.data):
            outcomes.setdefault(name, []).append(found == right)
            if found != right:
                print(f"{name}: {found}, not {right}", file=sys.stderr)
        print(table([("", "Right"), *((name, f"{sum(each)} of {len(each)}") for name, each in outcomes.items())]))
        shares.append(np.mean([each for name, each in outcomes.items() if "dots" not in name]))
    raise SystemExit(bool(min(shares) < TARGET))


if __name__ == "__main__":
    main()
