"""Recognition of real signs as the picture gets dimmer, smaller or slower, beside the doctor's verdict.

python benchmarks/view_limits.py ../shared/data
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from diagnosis import farther
from pasted import frames, sign
from staged import TAUGHT, sign_model

from bimanual_ros.doctor.second_look import look_again
from bimanual_ros.doctor.timing import Timing, check_rate
from bimanual_ros.doctor.view import Survey, check_view
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.tables import table

NOISE = np.random.default_rng(0).normal(0, 2, (4, 480, 640, 3)).astype(np.float32)  # levels, as of a small sensor


def dim(images, gain):
    return [(image * np.float32(gain) + NOISE[n % 4]).clip(0, 255).astype(np.uint8) for n, image in enumerate(images)]


def trial(pipeline, clips, rate=30.0):
    """The signs that are recognised, and the clips with a fault and with only a warning."""
    counts = Counter()
    for label, images in clips:
        *most, last = frames(images, rate)
        survey, labels = Survey(), []
        for result in pipeline.run([*most, replace(last, moment=replace(last.moment, last=True))]):
            survey.add(result.tracks, result.frame.image)
            labels += [result.gesture.label] if result.gesture else []
        timing = Timing([each.moment for each in survey.tracks])
        levels = {
            each.level for each in (*check_rate(timing), *check_view(survey), *look_again(survey, pipeline.config))
        }
        counts.update({"right": labels == [label], min(levels - {"ok"}, default="ok"): 1})
    return [str(counts[each]) for each in ("right", "FAULT", "warning")]


def main(data):
    pipeline, clips = Pipeline(sign_model(data)), [(label, sign(data, label)) for label in TAUGHT]
    rows = [(f"of {len(clips)} signs", "recognised", "fault", "warning"), ("as taught", *trial(pipeline, clips))]
    for gain in (0.4, 0.25, 0.12):
        rows.append((f"light x {gain}", *trial(pipeline, ((label, dim(each, gain)) for label, each in clips))))
    for scale in (0.45, 0.3, 0.15):
        rows.append((f"size x {scale}", *trial(pipeline, ((label, farther(each, scale)) for label, each in clips))))
    for step in (3, 5, 10):
        rows.append(
            (f"{30 / step:g} Hz", *trial(pipeline, ((label, each[::step]) for label, each in clips), 30 / step))
        )
    print(table(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
