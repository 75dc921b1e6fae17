"""Gestures for a behaviour tree to hear."""

import re
import time
from collections import deque
from contextlib import contextmanager

import pytest
import scenario
from running import Driver, Probe, Stages, until

from bimanual_ros.msg import Gesture
from bimanual_ros.ros.conversion import to_time
from bimanual_ros.sources.clock import SECOND

HOUR = 3600  # s


def event(label, event_id, age=0.0, **fields):
    gesture = Gesture(label=label, event_id=event_id, **fields)
    gesture.header.stamp = to_time(time.time_ns() - round(age * 1e9))
    return gesture


def announcer(probe, topic, subscribers=1):
    publisher = probe.node.create_publisher(Gesture, topic, 100)
    until(lambda: publisher.get_subscription_count() == subscribers)
    return publisher


@contextmanager
def skewed_graph(folder, probe, model, early):
    """A graph under the probe's namespace, which has noticed that its driver's stamps are `early` seconds early.

    Yields a way to show a gesture. Stamps follow the clock, so the images are sent at their own pace.
    """
    with Probe(f"{probe.namespace}/bimanual") as inside:
        driver, images = Driver(inside), deque()

        def send():
            driver.stamp = time.time_ns() - round(early * SECOND) - driver.period
            driver.publisher.publish(driver.message(images.popleft() if images else scenario.REST))

        def show(label):
            """Again, if a busy machine has lost too many of its frames."""
            count = len(driver.gestures)

            def announced():
                if label in [gesture.label for gesture in driver.gestures[count:]]:
                    return True
                if not images:
                    images.extend(scenario.images(label))
                return False

            until(announced)
            images.clear()

        inside.node.create_timer(driver.period / SECOND, send)
        with Stages(folder, inside.namespace, model=model, image_topic="image") as stages:
            said = until(lambda: re.search(r"its stamps are ([\d.]+) s (early|late)", stages.log))
            assert float(said[1]) * (1 if said[2] == "early" else -1) == pytest.approx(early, abs=0.25)
            inside.status("camera", lambda status: "its stamps are" in status.message)
            yield show
