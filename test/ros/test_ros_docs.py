"""The manual's `ros2` lines. The `ros2` program needs a ROS installation, so these start what it would start."""

import signal
import subprocess

import pytest
from manual import ROOT, blocks, commands
from running import PATIENCE, PROGRAMS, Stages, until

from bimanual_ros.config import DECLARATIONS
from bimanual_ros.ros.plan import LAUNCH_ARGUMENTS, STAGES


def lines(program):
    found = {tuple(words): None for _, block in blocks("sh|bash") for words in commands(block, program)}
    assert found
    return list(found)


@pytest.mark.parametrize("words", lines("ros2 launch bimanual_ros"), ids=" ".join)
def test_a_launch_line_starts_its_stages(tmp_path, probe, bag, model, words):
    file, given = words[0], dict(word.split(":=") for word in words[1:])
    assert (ROOT / "launch" / file).exists()
    given |= {"replay": True} if file == "replay.launch.py" and given.pop("bag") else {}
    assert set(given) <= {*LAUNCH_ARGUMENTS, *DECLARATIONS}
    given |= {"model": model} if "model" in given else {}
    given |= {} if "image_topic" in given else {"source": bag}  # in place of camera 0
    given |= {} if "builtin" in given else {"detector": "threshold"}  # the built-in gestures need landmarks
    with Stages(tmp_path, probe.namespace, **given) as stages:
        if "replay" in given:
            assert stages.wait() == 0
        else:
            wanted = set(given.get("stages", ",".join(STAGES)).split(","))
            nodes = probe.node.get_node_names_and_namespaces
            until(lambda: wanted <= {name for name, space in nodes() if space == probe.namespace})


def test_the_echoed_topics_are_published(tmp_path, probe):
    topics = [topic.replace("/bimanual", probe.namespace) for (topic,) in lines("ros2 topic echo")]
    with Stages(tmp_path, probe.namespace, detector="threshold", image_topic="image"):
        until(lambda: all(map(probe.node.count_publishers, topics)))


@pytest.mark.parametrize("words", lines("ros2 run bimanual_ros example_tree"), ids=" ".join)
def test_the_example_trees_line_runs(probe, words):
    with subprocess.Popen([PROGRAMS / "example_tree", *words, "-r", f"__ns:={probe.namespace}"]) as tree:
        try:
            until(lambda: probe.node.count_publishers(f"{probe.namespace}/cmd_vel"))
        finally:
            tree.send_signal(signal.SIGINT)
        assert tree.wait(PATIENCE) == 0
