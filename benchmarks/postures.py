"""Postures on real hands: teach half of the shapes, then judge the frames of the takes that were not taught.

postures.csv names held shapes in the yardstick's clips, model-labelled from pictures of every fourth frame.
The tolerances were chosen on the `tuning` rows. The stage sees each clip from its start, and what it says of the
higher visible hand is judged from `posture_time` after the shape is taken. A frame with no such hand is wrong.

A take has only a few readings of the hand, and a shift of the picture changes them. So every clip is replayed with
several shifts, and the figures are the replays' mean and range.
"""

import argparse
import csv
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from bimanual_ros.geometry import centre
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.opening import open_source
from bimanual_ros.tables import table
from bimanual_ros.teaching.training import teach

LESSONS = 30
SHIFTS = ((0, 0), (2, 3), (4, 6), (6, 9))  # px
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


def measure(takes: dict[str, list[Take]], examples: int) -> np.ndarray:
    """For each shape and then for all, the shares of frames that are right and rejected."""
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
    return np.array([[np.mean(right[shape]), np.mean(rejected[shape])] for shape in (*takes, "all")])


def spread(percentages: np.ndarray) -> str:
    return f"{percentages.mean():.1f}% ({percentages.min():.0f} to {percentages.max():.0f})"


def by_rule(takes: list[Take]) -> str:
    labels = Counter(label for take in takes for label in take.answers(PostureStage()))
    return ", ".join(f"{label} {count / labels.total():.0%}" for label, count in labels.most_common() if label) or "-"


def read_takes(data: Path, shift: tuple[int, int]) -> dict[str, dict[str, list[Take]]]:
    pipeline, groups = Pipeline(), {}
    for row in csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()):
        with open_source(str(data / row["clip"])) as frames:
            shifted = (replace(frame, image=np.roll(frame.image, shift, (0, 1))) for frame in frames)
            tracks = [pipeline.step(frame).tracks for frame in islice(shifted, int(row["last_frame"]) + 1)]
        take = Take(row["posture"], tracks, int(row["first_frame"]))
        groups.setdefault(row["use"], {}).setdefault(take.shape, []).append(take)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that the yardstick's prepare.py made")
    replays = [read_takes(parser.parse_args().data, shift) for shift in SHIFTS]
    for use, takes in replays[0].items():
        frames = sum(len(take.answers(PostureStage())) for its_takes in takes.values() for take in its_takes)
        print(f"\n{use}: {len(takes)} shapes, {frames} frames")
        heading = ("shape", "1 take: right", "untaught rejected", "up to 3: right", "rejected", "built-in rules say")
        shares = 100 * np.array([np.hstack([measure(each[use], 1), measure(each[use], 3)]) for each in replays])
        rows = zip((*takes, "all"), shares.transpose(1, 2, 0), [*map(by_rule, takes.values()), ""], strict=True)
        print(table([heading, *([shape, *map(spread, columns), rule] for shape, columns, rule in rows)]))


if __name__ == "__main__":
    main()
