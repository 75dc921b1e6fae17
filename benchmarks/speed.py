"""Time every feature through the command line, the Python API and the ROS graph, on small and large inputs.

Scenes are generated. The learned and skin detectors, and the graph, need real hands: `--footage`.
Times a frame are CPU time on all threads, without start-up and decoding; the least of two rounds, or one round with
--quick. Run it on an idle machine, in the environment of scripts/setup: without that, ROS is left out.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from bimanual_ros.libraries import set_library_defaults

ROOT = Path(__file__).resolve().parents[1]
set_library_defaults()
sys.path += [str(ROOT / "test"), str(ROOT / "test/ros")]

import cv2  # noqa: E402
from recordings import write_bag, write_video  # noqa: E402

from bimanual_ros.config import Config  # noqa: E402
from bimanual_ros.fusion.stage import Fusion  # noqa: E402
from bimanual_ros.pipeline import Pipeline  # noqa: E402
from bimanual_ros.postures.stage import PostureStage  # noqa: E402
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example  # noqa: E402
from bimanual_ros.recognition.segmenter import Segmenter  # noqa: E402
from bimanual_ros.ros.plan import process_arguments  # noqa: E402
from bimanual_ros.scenes.gestures import held  # noqa: E402
from bimanual_ros.scenes.hand_model import POSES  # noqa: E402
from bimanual_ros.scenes.performance import perform  # noqa: E402
from bimanual_ros.scenes.scene import Scene, VirtualCamera  # noqa: E402
from bimanual_ros.scenes.vocabulary import vocabulary  # noqa: E402
from bimanual_ros.sources.opening import open_source  # noqa: E402
from bimanual_ros.teaching.model_file import load_model, save_model  # noqa: E402
from bimanual_ros.teaching.training import teach, teach_and_review  # noqa: E402

if HAS_ROS := bool(find_spec("rclpy") and find_spec("bimanual_ros.msg")):
    from running import PROGRAMS, Probe, Stages, isolate

    from bimanual_ros.srv import ForgetGesture, ListGestures

THRESHOLD = Config(detector="threshold")
TURN = 20  # frames
SMALL = VirtualCamera(320, 240)
GESTURES = vocabulary(200, seed=7001)
FORMATS = {
    "mcap": {},
    "mcap, zstd": {"compression": "storage"},
    "mcap, JPEG": {"encoding": "jpeg"},
    "sqlite3": {"storage": "sqlite3"},
    "ros1.bag": {"storage": "ros1"},
}


class Cost(NamedTuple):
    wall: float  # s
    cpu: float  # s, children included
    memory: float = 0  # MB at the peak

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s of CPU" + (f", {self.memory:.0f} MB" if self.memory else "")


def program(*words: object) -> Cost:
    """A small Python stands between, or the peak would include this process's memory at the fork."""
    meter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    meter += "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)"
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-S", "-c", meter, *map(str, words)])
    return Cost(time.perf_counter() - started, *map(float, output.split()))


def command(*arguments: object) -> Cost:
    return program(sys.executable, "-m", "bimanual_ros.cli", *arguments)


def replay(source: Path, **settings: object) -> Cost:
    """The graph in one process, as replay.launch.py starts it, at full speed."""
    given = {"source": source, "replay": True, "rate": 0, **settings}
    (arguments,) = process_arguments({name: str(value) for name, value in given.items()})
    return program(PROGRAMS / "stages", *arguments, "--log-level", "warn")


def retraining(model: Path) -> str:
    """The graph teaches its model again without one example, as it does with one more after a lesson."""
    copy = shutil.copy(model, model.with_suffix(".copy"))
    with Probe() as probe, Stages(model.parent, probe.namespace, model=copy, stages="segmenter", detector="threshold"):
        label = probe.call("list_gestures", ListGestures).labels[0]
        started = time.perf_counter()
        answer = probe.call("forget_gesture", ForgetGesture, label=label, last_example_only=True)
        return f"{time.perf_counter() - started:.2f} s" if answer.success else f"failed: {answer.message}"


def stepping_times(config: Config, *sources: Path) -> list[float]:
    """Seconds in the stages, which start no thread. The sources take turns, so a noisy machine slows them alike."""
    pipelines, seconds = [Pipeline(config.graph.model or None, config) for _ in sources], [0.0] * len(sources)
    with ExitStack() as stack:
        opened = [stack.enter_context(open_source(source)) for source in sources]
        streams = [iter(source) for source in opened]
        for _ in range(0, opened[0].frame_count, TURN):
            for index, (pipeline, frames) in enumerate(zip(pipelines, streams, strict=True)):
                for frame in islice(frames, TURN):
                    started = time.thread_time()
                    pipeline.step(frame)
                    seconds[index] += time.thread_time() - started
    return seconds


def train(examples: list[Example], path: Path) -> None:
    """What `bimanual train` does once the clips are tracked."""
    save_model(teach_and_review(examples, THRESHOLD.teaching)[0], path)


def call(work: Callable[..., object], *arguments: object) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def row(feature: str, interface: str, given: str, result: object, target: str = "") -> None:
    print(f"{feature:12} {interface:8} {given:38} {result}{f'  [target: {target}]' if target else ''}", flush=True)


def per_frame(seconds: float, frames: int) -> str:
    return f"{1000 * seconds / frames:.3f} ms a frame"


def tracks_of(scene: Scene) -> list:
    return [result.tracks for result in Pipeline(config=THRESHOLD).run(scene.frames())]


@cache
def take(gesture: int, number: int) -> Example:
    scene = Scene(perform([GESTURES[gesture]], 1000 * gesture + number), SMALL)
    return Example(GESTURES[gesture].label, str(number), Example("", "", tracks_of(scene)).packed)


def stream(camera: VirtualCamera) -> Scene:
    return Scene(perform(GESTURES[:4], seed=7002), camera)


class Benchmark:
    def __init__(self, folder: Path, footage: list[Path], quick: bool) -> None:
        self.folder, self.footage, self.quick = folder, footage, quick
        self.blink = write_video(folder / "blink.mp4", islice(stream(VirtualCamera()).images(), 2))

    @cache  # noqa: B019
    def model(self, gestures: int = 5, examples: int = 2) -> Path:
        path = self.folder / f"{gestures}x{examples}.model"
        save_model(teach([take(g, n) for g in range(gestures) for n in range(examples)]), path)
        return path

    @cache  # noqa: B019
    def real_model(self) -> Path:
        clips, path = enumerate(self.footage[:5]), self.folder / "real.model"
        save_model(teach([Example(str(n), "1", [r.tracks for r in Pipeline().run(clip)]) for n, clip in clips]), path)
        return path

    def real_video(self, width: int, height: int) -> Path:
        """The footage, scaled to the height and padded to the width."""
        frames = islice((frame for clip in self.footage for frame in open_source(clip)), 300 if self.quick else 600)
        scaled = (cv2.resize(frame.image, (height * 4 // 3, height)) for frame in frames)
        margin = (width - height * 4 // 3) // 2
        padded = (cv2.copyMakeBorder(image, 0, 0, margin, margin, cv2.BORDER_CONSTANT) for image in scaled)
        return write_video(self.folder / f"real{height}.mp4", padded)

    def every_way(self, given: str, source: Path, settings: dict[str, str], blink: Path | None = None) -> None:
        """Times a source through each interface; `blink` is two frames of its kind."""
        feature, blink = "run" if "model" in settings else "track", blink or self.blink
        words = [feature, "--json", *(word for name, value in settings.items() for word in (f"--{name}", value))]
        programs = {"command": partial(command, *words)} | ({"ROS": partial(replay, **settings)} if HAS_ROS else {})
        with open_source(source) as opened:
            frames = opened.frame_count
        reading = self.least(lambda: call(drain, open_source(source)).cpu)
        stepping = self.least(lambda: stepping_times(Config(**settings), source)[0])
        row(feature, "API", given, f"{per_frame(stepping, frames)}, beside {1000 * reading / frames:.2f} to decode")
        for interface, run in programs.items():
            whole, start = (self.least(lambda run=run, path=path: run(path).cpu) for path in (source, blink))
            row(feature, interface, given, f"{per_frame(whole - start - reading, frames)}, after {start:.2f} s")

    def least(self, measure: Callable[[], float]) -> float:
        return min(measure() for _ in range(1 if self.quick else 2))

    def start(self) -> None:
        row("--help", "command", "", command("--help"), "0.3 s")
        bag = write_bag(self.folder / "blink", islice(stream(VirtualCamera()).images(), 2))
        for detector in ("threshold", "learned") if self.footage else ("threshold",):
            for kind, source in (("video", self.blink), ("bag", bag)):
                given = f"two frames, {kind}, {detector}"
                row("track", "command", given, command("track", "--detector", detector, source), "1.5 s")
                if HAS_ROS:
                    row("track", "ROS", given, replay(source, detector=detector), "1.5 s")
        row("demo", "command", "", command("demo", "--video", self.folder / "demo.mp4"), "20 s")

    def sizes(self) -> None:
        sizes = ((320, 240), (640, 480), (1920, 1080))
        videos = {
            "threshold": [write_video(self.folder / f"{h}.mp4", stream(VirtualCamera(w, h)).images()) for w, h in sizes]
        }
        if self.footage:
            videos |= dict.fromkeys(("learned", "skin"), tuple(self.real_video(*size) for size in sizes))
        for detector, paths in videos.items():
            for (width, height), path in zip(sizes, paths, strict=True):
                self.every_way(f"{width}x{height}, {detector}", path, {"detector": detector})
            usual, large = stepping_times(Config(detector=detector), *paths[1:])
            row("track", "API", f"1080p over 640x480, {detector}", f"{large / usual:.2f} times", "1.5")
        video = write_video(self.folder / "size.mp4", stream(VirtualCamera(pan=1.0)).images())
        self.every_way("640x480, threshold, panning", video, {"detector": "threshold"})

    def rates(self) -> None:
        for rate in (15, 30, 60):
            video = write_video(self.folder / "rate.mp4", stream(VirtualCamera(rate=rate)).images(), rate)
            self.every_way(f"640x480 at {rate} Hz", video, {"model": str(self.model())})

    def formats(self) -> None:
        for name, options in FORMATS.items():
            bag = write_bag(self.folder / name, stream(VirtualCamera()).images(), **options)
            blink = write_bag(self.folder / f"blink {name}", islice(stream(VirtualCamera()).images(), 2), **options)
            self.every_way(f"640x480, {name}", bag, {"model": str(self.model())}, blink)

    def tracks(self) -> None:
        """Recorded tracks of a video that is played again and again; each command's start-up counts."""
        videos = {"threshold": (write_video(self.folder / "once.mp4", stream(SMALL).images()), self.model(15, 5))}
        if self.footage:
            videos["learned"] = self.real_video(640, 480), self.real_model()
        for detector, (video, model) in videos.items():
            once, bag = self.folder / f"once {detector}", self.folder / f"tracks {detector}"
            words = ("track", video, "--detector", detector)
            with open_source(video) as opened:
                frames, rate = opened.frame_count, opened.frame_rate
            added = command(*words, "--record", once).cpu - command(*words).cpu
            row("track", "command", f"--record adds, {detector}", per_frame(added, frames))
            repeats = round((200 if self.quick else 1800) * rate / frames)
            command("track", *[once] * repeats, "--record", bag)
            seconds = repeats * frames / rate
            given = f"{seconds:.0f} s of tracks, {detector}"
            row("read", "API", given, per_frame(call(drain, open_source(bag)).cpu, repeats * frames))
            costs = {
                ("run", "API"): call(drain, Pipeline(model).run(bag)),
                **{(name, "command"): command(name, "--model", model, bag) for name in ("run", "evaluate")},
                **({("run", "ROS"): replay(bag, model=model)} if HAS_ROS else {}),
            }
            for (feature, interface), cost in costs.items():
                row(feature, interface, given, f"{seconds / cost.cpu:.0f} times real time", "50" * (interface != "ROS"))

    def lengths(self) -> None:
        images, target = list(stream(SMALL).images()), "10 times the input, 11 times the time"
        for seconds in (10, 100) if self.quick else (10, 180, 1800):
            video = write_video(self.folder / "long.mp4", islice(cycle(images), 30 * seconds))
            given = f"{seconds} s at 320x240"
            for name in ("run", "evaluate"):
                row(name, "command", given, command(name, "--model", self.model(), "--json", video), target)
            if HAS_ROS:
                row("run", "ROS", given, replay(video, model=self.model()), target)

    def vocabularies(self) -> None:
        video = write_video(self.folder / "small.mp4", stream(SMALL).images())
        frames = tracks_of(stream(SMALL))
        for gestures, examples in ((2, 1), (15, 5), *(() if self.quick else ((2, 50), (20, 5), (100, 1), (200, 5)))):
            given, path = f"{gestures} gestures x {examples}", self.model(gestures, examples)
            row("load_model", "API", given, call(load_model, path))
            model = load_model(path)
            tracked = [replace(example, tracks=example.packed[:]) for example in model.examples]  # off the disk
            row("train", "API", given, call(train, tracked, self.folder / "again.model"), "2 s" * (gestures == 15))
            if HAS_ROS:
                row("train", "ROS", given, retraining(path))
            recognised = map(Fusion(THRESHOLD.fusion).step, map(Segmenter(model).step, frames))
            target = {15: "0.5 ms", 100: "1.5 ms"}.get(gestures, "")
            row("recognise", "API", given, per_frame(call(drain, recognised).cpu, len(frames)), target)
            self.every_way(given, video, {"model": str(path)})

    def folders(self) -> None:
        for gestures, examples in ((2, 2),) if self.quick else ((2, 2), (15, 5)):
            folder, given = self.folder / f"examples{gestures}", f"{gestures} gestures x {examples} clips"
            for gesture in GESTURES[:gestures]:
                for number in range(examples):
                    write_video(folder / gesture.label / f"{number}.mp4", Scene(perform([gesture], number)).images())
            model = self.folder / "trained.model"
            row("train", "command", given, command("train", folder, "-o", model, "--detector", "threshold"))
            row("gestures", "command", f"{given}, remove one", command("gestures", model, "--remove", gesture.label))
            page = self.folder / "report.html"
            row("evaluate", "command", given, command("evaluate", folder, "--html", page, "--detector", "threshold"))

    def extras(self) -> None:
        scenes = {pose: Scene(perform([held(pose, pose)]), SMALL) for pose in POSES}
        shown = [Example(POSTURE_PREFIX + pose, "1", tracks_of(scene)) for pose, scene in scenes.items()]
        cases = {"built in": (None, tracks_of(stream(SMALL))), "9 taught": (teach(shown), tracks_of(stream(SMALL)))}
        if self.footage:
            clips = [
                Example(f"{POSTURE_PREFIX}{n}", "1", [r.tracks for r in Pipeline().run(clip)])
                for n, clip in enumerate(self.footage[:9])
            ]
            cases["9 taught, learned"] = teach(clips), [tracks for clip in clips for tracks in clip.tracks]
        for given, (model, frames) in cases.items():
            stage = PostureStage(None, Config(pointer=True).postures)
            stage.model = model
            row(
                "postures",
                "API",
                f"{given}, with pointer",
                per_frame(call(drain, map(stage.step, frames)).cpu, len(frames)),
                "0.2 ms",
            )
        scene = stream(VirtualCamera())
        video = write_video(self.folder / "plain.mp4", scene.images())
        if HAS_ROS:
            without, steering = (replay(video, model=self.model(), pointer=on).cpu for on in (False, True))
            row("postures", "ROS", "the pointer adds", per_frame(steering - without, scene.frame_count))
        words = ("run", "--model", self.model(), video)
        plain = command(*words).cpu
        for option in (("--postures", "--pointer"), ("--video", self.folder / "annotated.mp4")):
            row(
                "run",
                "command",
                f"{option[0]} adds",
                per_frame(command(*words, *option).cpu - plain, scene.frame_count),
            )

    def graph(self) -> None:
        if not (self.footage and HAS_ROS):
            row("graph", "ROS", "", "not timed: it needs --footage, and the environment of scripts/setup")
            return
        seconds = "4" if self.quick else "14"  # and 6 s more
        arguments = (self.real_video(640, 480), self.real_model(), "--seconds", seconds)
        status = subprocess.call([sys.executable, ROOT / "benchmarks/ros/delay.py", *arguments])
        row("graph", "ROS", "640x480 at 30 Hz", "not met, see above" if status else "met", "no frame lost, 33 ms")


PARTS = ("start", "sizes", "rates", "formats", "tracks", "lengths", "vocabularies", "folders", "extras", "graph")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the largest inputs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    shared = sorted((ROOT.parent / "shared/data/asl").glob("*/*.mp4"))
    parser.add_argument("--footage", nargs="*", type=Path, default=shared, help="clips of one real gesture each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if HAS_ROS:
            isolate()
            os.environ["ROS_HOME"] = folder
        benchmark = Benchmark(Path(folder), arguments.footage, arguments.quick)
        for part in arguments.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
