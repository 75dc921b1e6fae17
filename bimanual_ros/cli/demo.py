"""`bimanual demo`: the whole product on generated video."""

import argparse
from contextlib import closing
from pathlib import Path

from bimanual_ros.cli.playback import AnnotatedVideo
from bimanual_ros.cli.terminal import progress, say
from bimanual_ros.config import Config
from bimanual_ros.evaluation.scoring import Event, Truth, match
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.scenes.gestures import DEMO_GESTURES, GestureScript
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.tables import table
from bimanual_ros.teaching.training import teach

*TAUGHT, UNTAUGHT = DEMO_GESTURES
TAKES = 3
CONFIG = Config(detector="threshold")
SMALL_CAMERA = VirtualCamera(320, 240)  # teaching at another size than recognising is part of the show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--video", type=Path, default=Path("bimanual-demo.mp4"), metavar="FILE", help="%(default)s")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other takes")


def run(arguments: argparse.Namespace) -> None:
    first_seed = abs(arguments.seed) * 100
    with closing(AnnotatedVideo(arguments.video)) as video:
        say(f"Drawing {TAKES} examples each of: {', '.join(gesture.label for gesture in TAUGHT)}.")
        takes = progress(list(enumerate(TAUGHT * TAKES, start=first_seed + 1)), "teaching", "clips")
        model = teach([_example(gesture, seed) for seed, gesture in takes])

        say(f"Watching fresh takes, and {UNTAUGHT.label!r}, which was not taught.\n")
        scene, events = Scene(perform([*TAUGHT[:2], UNTAUGHT, *TAUGHT[2:]], first_seed)), []
        for result in Pipeline(model, CONFIG).run(progress(scene.frames(), "watching", "frames", scene.frame_count)):
            video.add(result, scene.camera.rate)
            if result.gesture:
                events.append(Event.of(result.gesture))

    truths = [Truth(span.label, span.start, span.end) for span in scene.spans]
    rows = [("shown", "from", "to", "recognised", "confidence", "at")]
    for pair in match(truths, events, model.labels):
        truth, event = pair.truth, pair.event
        shown = (truth.label, f"{truth.start:.1f} s", f"{truth.end:.1f} s") if truth else ("nothing", "", "")
        heard = (event.label, f"{event.confidence:.0%}", f"{event.decided:.1f} s") if event else ("nothing", "", "")
        rows.append((*shown, *heard))
    say(f"{table(rows)}\n\nWrote {arguments.video}.")


def _example(gesture: GestureScript, seed: int) -> Example:
    results = Pipeline(config=CONFIG).run(Scene(perform([gesture], seed), SMALL_CAMERA).frames())
    return Example(gesture.label, f"take {seed}", [result.tracks for result in results])
