"""Built-in gestures on real people: a folder of LABEL/PERSON_TAKE clips or photos, with all of them turned on.

A trial is right if it gives its label and no other. `_none` holds trials that should give nothing; another folder that
names no built-in gesture is footage, whose events are counted by the hour. A photo is shown for 2 s with sensor noise.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.config import Config
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.packed import PackedTracks, pack
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import IGNORED_LABEL
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.tables import table

PHOTOS = {".jpg", ".jpeg", ".png"}
WIDTH, HEIGHT, RATE, FRAMES = 640, 480, 30, 60
FILLED = 0.85  # of the frame, by a photo; a hand at its edge needs room around it
NOISE = 4  # grey levels


def photo_frames(path: Path) -> Iterator[Frame]:
    photo = cv2.imread(str(path))
    scale = FILLED * min(HEIGHT / photo.shape[0], WIDTH / photo.shape[1])
    photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    picture = np.full((HEIGHT, WIDTH, 3), 128, np.uint8)
    top, left = (HEIGHT - photo.shape[0]) // 2, (WIDTH - photo.shape[1]) // 2
    picture[top : top + photo.shape[0], left : left + photo.shape[1]] = photo
    noises = np.random.default_rng(0).integers(0, NOISE, (3, *picture.shape), np.uint8)
    for number in range(FRAMES):
        moment = Moment(1, number, number / RATE, last=number == FRAMES - 1)
        yield Frame(moment, cv2.add(picture, noises[number % len(noises)]))


def tracked(tracker: Pipeline, path: Path, kept: Path | None) -> PackedTracks:
    if kept and kept.exists():
        return PackedTracks(np.load(kept), "learned", LANDMARKS)
    rows = pack([each.tracks for each in tracker.run(photo_frames(path) if path.suffix.lower() in PHOTOS else path)])
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.save(kept, rows)
    return PackedTracks(rows, "learned", LANDMARKS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tracks", type=Path, help="keep the tracks in this folder, and use those that it has")
    parser.add_argument("--mistakes", action="store_true", help="name every file that went wrong")
    arguments = parser.parse_args()
    tracker, pipeline = Pipeline(), Pipeline(config=Config(builtin="all"))
    trials = [("label", "people", "trials", "right", "missed", "wrong", "no hand found")]
    footage = [("footage", "minutes", "events", "an hour", "which")]
    for folder in sorted(filter(Path.is_dir, arguments.folder.iterdir())):
        label, paths = folder.name, sorted(filter(Path.is_file, folder.iterdir()))
        expected = {label} & set(pipeline.labels)
        counts, heard, seconds = Counter[str](), Counter[str](), 0.0
        for path in paths:
            tracks = tracked(tracker, path, arguments.tracks and arguments.tracks / label / f"{path.stem}.npy")
            events = [(gesture.label, round(gesture.start, 1)) for gesture in pipeline.gestures(tracks)]
            labels = {name for name, _ in events}
            verdict = "right" if labels == expected else "wrong" if labels - expected else "missed"
            counts.update([verdict, *["no hand"] * (not tracks.rows["hands"]["state"].any())])
            heard.update(name for name, _ in events)
            seconds += tracks.rows["time"][-1]
            if arguments.mistakes and verdict != "right":
                print(f"{label}/{path.name}: {events or 'nothing'}")
        if expected or label == IGNORED_LABEL:
            people = len({path.stem.partition("_")[0] for path in paths})
            figures = people, len(paths), *(counts[each] for each in ("right", "missed", "wrong", "no hand"))
            trials.append((label, *map(str, figures)))
        else:
            which = ", ".join(f"{count} {name}" for name, count in heard.most_common())
            total = heard.total()
            footage.append((label, f"{seconds / 60:.1f}", str(total), f"{total * 3600 / seconds:.0f}", which))
    print("\n\n".join(table(rows) for rows in (trials, footage) if rows[1:]))


if __name__ == "__main__":
    main()
