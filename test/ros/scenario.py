"""The generated gestures that the ROS tests teach and show."""

import json
import subprocess

from recordings import write_bag
from rosbags.highlevel import AnyReader
from running import BIMANUAL

from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.teaching.model_file import save_model
from bimanual_ros.teaching.training import teach

GESTURES = {gesture.label: gesture for gesture in DEMO_GESTURES}
TAUGHT = ("cross", "spread", "pull down")
SHOWN = ("spread", "cross", "pull down", "spread")


def scene(*labels, seed=100, width=320, rate=30, rest=0.5):
    return Scene(
        perform([GESTURES[label] for label in labels], seed, rest=rest), VirtualCamera(width, width * 3 // 4, rate)
    )


def images(*labels, **options):
    return list(scene(*labels, **options).images())


REST = scene("spread").image(0.0)


def write_model(path, labels=TAUGHT):
    pipeline = Pipeline(config=Config(detector="threshold"))
    examples = [
        Example(label, str(seed), [each.tracks for each in pipeline.run(scene(label, seed=seed).frames(stream))])
        for stream, (label, seed) in enumerate((label, seed) for label in labels for seed in range(3))
    ]
    save_model(teach(examples), path)
    return path


def write_shown(path, **options):
    return write_bag(path, scene(*SHOWN).images(), encoding="png", **options)


def run_command(source, model):
    """The gestures that `bimanual run` gives."""
    done = subprocess.run([BIMANUAL, "run", source, "--model", model, "--json"], capture_output=True, check=True)
    events = map(json.loads, done.stdout.splitlines())
    return [(each["label"], each["confidence"], each["start"], each["end"], each["decided"]) for each in events]


def as_run_gives(messages):
    def seconds(message, time):
        stamp = message.header.stamp
        return message.moment.time + time.sec - stamp.sec + (time.nanosec - stamp.nanosec) / 1e9

    return [
        (each.label, *(round(x, 4) for x in (each.confidence, *(seconds(each, t) for t in times), each.moment.time)))
        for each in messages
        for times in [(each.start, each.end)]
    ]


def recorded(path):
    with AnyReader([path]) as reader:
        messages = [
            (c.topic.rpartition("/")[2], reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()
        ]
    return {name: [message for topic, message in messages if topic == name] for name, _ in messages}
