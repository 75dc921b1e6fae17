"""Postures on real hands: teach half of the shapes, then judge the frames of the takes that were not taught.

postures.csv names held shapes in the yardstick's clips, model-labelled from pictures of every fourth frame.
The tolerances were chosen on the `tuning` rows. The stage sees each clip from its start, and what it says of the
higher visible hand is judged from `posture_time` after the shape is taken. A frame with no such hand is wrong.
"""

import argparse
import csv
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from bimanual_ros.geometry import centre
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.segments.examples import POSTURE_PREFIX, Example
from bimanual_ros.tables import table
from bimanual_ros.teaching.training import teach
from bimanual_ros.tracking.tracks import HandTracks

LESSONS = 30
TAUGHT = "taught "  # keeps a taught posture apart from the built-in one of the same name


@dataclass(frozen=True, eq=False)
class Take:
    shape: str
    tracks: list[HandTracks]  # up to the last frame with the shape
    first: int

    def example(self) -> Example:
        return Example(POSTURE_PREFIX + TAUGHT + self.shape, "", self.tracks[self.first :])

    def answers(self, stage: PostureStage) -> list[str]:
        due, answers = self.tracks[self.first].moment.time + PostureSettings().posture_time, []
        for tracks in self.tracks:
            held = {posture.side: posture.label for posture in stage.step(tracks).held}
            visible = (hand for hand in tracks.hands if hand.state == "visible")
            higher = min(visible, key=lambda hand: centre(hand.box)[1], default=None)
            if tracks.moment.time >= due:
                answers.append(held.get(higher.side, "") if higher else "")
        return answers


def measure(takes: dict[str, list[Take]], examples: int) -> list[list[str]]:
    rng = np.random.default_rng(0)
    right, rejected = defaultdict(list), defaultdict(list)
    for _ in range(LESSONS):
        shapes = rng.permutation(list(takes))[: len(takes) // 2]
        lesson = [take for shape in shapes for take in rng.permutation(takes[shape])[1:][:examples]]
        stage = PostureStage(teach([take.example() for take in lesson]))
        for take in (take for its_takes in takes.values() for take in its_takes if take not in lesson):
            if take.shape in shapes:
                right[take.shape] += [label == TAUGHT + take.shape for label in take.answers(stage)]
            else:
                rejected[take.shape] += [not label.startswith(TAUGHT) for label in take.answers(stage)]
    right["all"], rejected["all"] = (np.concatenate(list(each.values())).tolist() for each in (right, rejected))
    return [[shape, f"{np.mean(right[shape]):.1%}", f"{np.mean(rejected[shape]):.1%}"] for shape in (*takes, "all")]


def by_rule(takes: list[Take]) -> str:
    labels = Counter(label for take in takes for label in take.answers(PostureStage()))
    return ", ".join(f"{label} {count / labels.total():.0%}" for label, count in labels.most_common() if label) or "-"


def read_takes(data: Path) -> dict[str, dict[str, list[Take]]]:
    pipeline, groups = Pipeline(), {}
    for row in csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()):
        results = islice(pipeline.run(data / row["clip"]), int(row["last_frame"]) + 1)
        take = Take(row["posture"], [result.tracks for result in results], int(row["first_frame"]))
        groups.setdefault(row["use"], {}).setdefault(take.shape, []).append(take)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that the yardstick's prepare.py made")
    for use, takes in read_takes(parser.parse_args().data).items():
        frames = sum(len(take.answers(PostureStage())) for its_takes in takes.values() for take in its_takes)
        print(f"\n{use}: {len(takes)} shapes, {frames} frames")
        heading = ("shape", "1 take: right", "untaught rejected", "up to 3: right", "rejected", "built-in rules say")
        columns = zip(measure(takes, 1), measure(takes, 3), [*map(by_rule, takes.values()), ""], strict=True)
        print(table([heading, *([*one, *three[1:], rule] for one, three, rule in columns)]))


if __name__ == "__main__":
    main()
