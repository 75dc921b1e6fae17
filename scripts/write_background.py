"""Samples the recogniser's background from openly licensed clips: python -m scripts.write_background FOLDER"""

import sys

import numpy as np

from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import PAIR, Observations, layout_for
from bimanual_ros.recognition.chains.background import BACKGROUND_FILE
from bimanual_ros.recognition.chains.takes import ticks_with_motion
from bimanual_ros.recognition.examples import thinned
from bimanual_ros.recognition.lessons import mirrored
from bimanual_ros.recognition.strokes import stroke

SAMPLES = 128
MARGIN = 4  # ticks around each stroke, since the way to and from a gesture is ordinary too


def samples(examples):
    layout, stretches = layout_for(LANDMARKS), []
    for example in [*examples, *map(mirrored, examples)]:
        ticks, rows = ticks_with_motion(example)
        core = stroke(ticks, rows)
        stretches.append(ticks[max(core.start - MARGIN, 0) : core.stop + MARGIN])
    seen = Observations.joined(stretches)
    columns = []
    for group, (own, channel) in enumerate(zip(layout.columns, layout.channels, strict=True)):
        at_work = seen.engaged[:, channel] > 0.5 if channel != PAIR else True
        known = seen.values[(seen.weights[:, group] > 0.9) & at_work, own]
        columns.append(known[thinned(len(known), SAMPLES)])
    return np.hstack(columns).astype(np.float16)


if __name__ == "__main__":
    np.save(BACKGROUND_FILE, samples(list(track_examples(find_clips(sys.argv[1])))))
