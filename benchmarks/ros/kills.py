"""Kill each of the five processes in the middle of a gesture, and a writer in the middle of saving a model.

The video waits while a process restarts, so each new process joins the very gesture in which it was killed.
"""

import multiprocessing
import random
import time
from collections import Counter
from pathlib import Path

from common import RATE, parser, pictures, workplace
from running import Driver, Probe, Stages, stamp_of

from bimanual_ros.ros.plan import STAGES
from bimanual_ros.sources.clock import to_stamp
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

SAME_EVENT = 1.5 * RATE  # frames between two runs' decisions
WRITER_KILLS = 100


def play(driver, stages, images, kills):
    """Each gesture's label, frame of decision and middle frame; and the seconds that each restart took."""
    driver.afresh()
    frame_at, restarts = {}, []
    for index, image in enumerate(images):
        if stage := kills.get(index):
            began = time.monotonic()
            stages.kill(stage)
            stages.start(stage)
            driver.connect(image)
            restarts.append(time.monotonic() - began)
        driver.send(image)
        frame_at[driver.stamp] = index
    time.sleep(1)

    def frame(stamp):
        return frame_at[min(frame_at, key=lambda each: abs(each - stamp))]

    middles = [(to_stamp(each.start) + to_stamp(each.end)) // 2 for each in driver.gestures]
    return [(g.label, frame(stamp_of(g)), frame(m)) for g, m in zip(driver.gestures, middles, strict=True)], restarts


def kill_stages(folder, arguments):
    images = list(pictures(arguments.video, arguments.seconds))
    given = {"model": arguments.model, "image_topic": "image", "separate_processes": True}
    with Probe() as probe, Stages(folder, probe.namespace, **given) as stages:
        driver = Driver(probe).connect(images[0])
        undisturbed, _ = play(driver, stages, images, {})
        targets = undisturbed[:-1:2]  # every other gesture is left alone, to show the recovery
        kills = {middle: STAGES[count % len(STAGES)] for count, (_, _, middle) in enumerate(targets)}
        disturbed, restarts = play(driver, stages, images, kills)
    matches = Counter(
        next((each for each in undisturbed if each[0] == label and abs(each[1] - decided) < SAME_EVENT), None)
        for label, decided, _ in disturbed
    )
    invented, spared = matches.pop(None, 0), [each for each in undisturbed if each not in targets]
    duplicates, recovered = matches.total() - len(matches), sum(each in matches for each in spared)
    print(f"kills: {dict(Counter(kills.values()))}; the slowest restart took {max(restarts):.1f} s")
    print(f"{duplicates} duplicate and {invented} invented gestures; {recovered} of the {len(spared)} others came")
    for label, decided, _ in (each for each in spared if each not in matches):
        print(f"  missing: {label} at frame {decided}; the kills were at {sorted(kills)}")
    print(f"{sum(each in matches for each in targets)} of the {len(targets)} interrupted gestures came")
    return len(kills) >= len(STAGES) and not duplicates and not invented and recovered == len(spared)


def keep_saving(models, path, started):
    started.set()
    while True:
        for model in models:
            save_model(model, path)


def kill_writers(folder, source):
    old, path, found = load_model(source), Path(folder) / "model", Counter()
    models = old, teach(old.examples[:-1], old.options)
    forking, began = multiprocessing.get_context("fork"), time.monotonic()
    save_model(old, path)
    one_save = time.monotonic() - began
    for _ in range(WRITER_KILLS):
        started = forking.Event()
        writer = forking.Process(target=keep_saving, args=(models[::-1], path, started))
        writer.start()
        started.wait()
        time.sleep(random.uniform(0, 3 * one_save))
        writer.kill()
        writer.join()
        found[load_model(path).id] += 1
    print(f"{WRITER_KILLS} kills of a writer left the old model {found[old.id]} times, the new {found[models[1].id]}")
    return set(found) == {model.id for model in models}


def main():
    arguments = parser(__doc__, seconds=60).parse_args()
    with workplace() as folder:
        raise SystemExit(not all([kill_writers(folder, arguments.model), kill_stages(folder, arguments)]))


if __name__ == "__main__":
    main()
