"""Start the installed programs, and stand on the other side of DDS as a driver and a subscriber would."""

import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger

from bimanual_ros.msg import Belief, Gesture, HandTracks
from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.conversion import to_image
from bimanual_ros.ros.plan import plan
from bimanual_ros.ros.teach_client import is_answered
from bimanual_ros.sources.clock import SECOND, to_stamp

PATIENCE = int(os.environ.get("BIMANUAL_TEST_PATIENCE", 120))  # s; only a failure takes this long
ON_HUMBLE = os.environ.get("ROS_DISTRO") == "humble"
PREFIX = Path(get_package_prefix("bimanual_ros"))
PROGRAMS = PREFIX / "lib" / "bimanual_ros"
BIMANUAL = PREFIX / "bin" / "bimanual"
LARGE_IMAGES = PREFIX / "share" / "bimanual_ros" / "config" / "large_images.xml"


def isolate():
    """Keep DDS on this host, and away from a robot's default domain."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if ON_HUMBLE:  # later distributions warn of this variable
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = os.environ.get("BIMANUAL_TEST_DOMAIN") or str(1 + os.getpid() % 100)
    os.environ.pop("ROS_STATIC_PEERS", None)


def until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.002)
    return result


def stamp_of(message):
    return to_stamp(message.header.stamp)


class Probe:
    """A node in a namespace of its own, spinning in the background."""

    def __init__(self, namespace=None):
        self.namespace = namespace or f"/test_{secrets.token_hex(4)}"
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            "probe", namespace=self.namespace, context=self._context, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        self._diagnostics = None

    def _spin(self):
        while self._open:
            self._executor.spin_once(0.5)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open = False
        self._executor.wake()
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def collect(self, kind, topic):
        messages = []
        self.node.create_subscription(kind, topic, lambda message: messages.append(message), 1000)
        return messages

    def call(self, service, kind=Trigger, **fields):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(PATIENCE) and is_answered(self.node, time.sleep, PATIENCE)
        answer = client.call_async(kind.Request(**fields))
        until(answer.done)
        return answer.result()

    def set(self, node, **values):
        """As `ros2 param set` does. Gives the reason for a refusal, and otherwise nothing."""
        parameters = [Parameter(name, value=each).to_parameter_msg() for name, each in values.items()]
        result = self.call(f"{node}/set_parameters_atomically", SetParametersAtomically, parameters=parameters).result
        return None if result.successful else result.reason

    def get(self, node, name):
        return parameter_value_to_python(self.call(f"{node}/get_parameters", GetParameters, names=[name]).values[0])

    def status(self, stage, condition=lambda _: True):
        """The next diagnostics of a stage that meet the condition."""
        if self._diagnostics is None:
            self._diagnostics = self.collect(DiagnosticArray, "/diagnostics")
        self._diagnostics.clear()

        def found():
            statuses = [status for array in self._diagnostics for status in array.status]
            return next((s for s in statuses if s.name == f"{self.namespace}/{stage}" and condition(s)), None)

        return until(found)


def value(status, key):
    return float(next(pair.value for pair in status.values if pair.key == key))


class Stages:
    """The processes that a launch file would start for these launch arguments.

    With `group`, the file is included in a robot's, whose group gives every node those ROS arguments.
    """

    def __init__(self, folder, namespace, prefix=(), group=None, **arguments):
        given = {name: str(x) for name, x in arguments.items()} | {"namespace": namespace}
        given["bag"] = given.get("source", "0")
        planned = plan(given, given, replay=bool(arguments.get("replay")), guest=group is not None)
        self._plan = planned.processes
        self._remap = ["-r", f"__ns:={planned.namespace}", *(group or ())]
        self._command = [*prefix, PROGRAMS / "stages"]
        self._environment = os.environ | {"ROS_HOME": str(folder)}
        self._log = Path(folder) / f"stages_{secrets.token_hex(4)}.log"
        self.processes = {}
        for arguments in self._plan:
            self.start(arguments[0])

    def start(self, stage):
        arguments = next(each for each in self._plan if each[0] == stage)
        with self._log.open("a") as log:
            command = [*self._command, *arguments, *self._remap]
            self.processes[stage] = subprocess.Popen(command, stdout=log, stderr=log, env=self._environment)

    def kill(self, stage):
        self.processes[stage].kill()
        self.processes[stage].wait()

    def wait(self, patience=PATIENCE):
        """The status of the first process to end."""
        return until(lambda: [p.returncode for p in self.processes.values() if p.poll() is not None], patience)[0]

    def stop(self, number=signal.SIGINT):
        for process in self.processes.values():
            process.send_signal(number)
        return [process.wait(PATIENCE) for process in self.processes.values()]

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            statuses = self.stop()
        finally:
            for stage in self.processes:
                self.kill(stage)
            if failure:
                print(self.log)
        assert "Traceback" not in self.log, self.log
        assert failure or min(statuses) >= 0, statuses


class StalledListener:
    """A subscriber in a process of its own, which gets no processor for a second, as on a busy robot."""

    SCRIPT = """
import sys, pydoc, rclpy
rclpy.init()
node = rclpy.create_node("listener")
node.create_subscription(pydoc.locate(sys.argv[1]), sys.argv[2], lambda each: print(each, flush=True), 1000)
rclpy.spin(node)
"""

    def __init__(self, folder, kind, topic):
        self._heard = Path(folder) / "heard"
        with self._heard.open("w") as heard:
            command = [sys.executable, "-c", self.SCRIPT, f"{kind.__module__}.{kind.__name__}", topic]
            self._process = subprocess.Popen(command, stdout=heard)

    @property
    def last(self):
        """The newest message, as text."""
        return "".join(self._heard.read_text().splitlines()[-1:])

    def stall(self):
        self._process.send_signal(signal.SIGSTOP)
        threading.Timer(1, self._process.send_signal, [signal.SIGCONT]).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()


class Driver:
    """A camera driver that sends the next image when the last has come through, so that load changes no result."""

    def __init__(self, probe, kind=Image, reliability=ReliabilityPolicy.RELIABLE, topic="image", encode=to_image):
        self.gestures = probe.collect(Gesture, "gesture")  # before belief, so it is connected when that is
        self.hands = probe.collect(HandTracks, "hands")
        self.beliefs = probe.collect(Belief, "belief")
        self.publisher = probe.node.create_publisher(kind, topic, QoSProfile(depth=100, reliability=reliability))
        self.stamp = time.time_ns()
        self.period = SECOND // 30
        self._encode = encode

    def message(self, image):
        self.stamp += self.period
        return self._encode(image, Moment(0, 0, 0.0, self.stamp, "test_optical_frame"))

    def through(self, stamp):
        return all(stamp in map(stamp_of, received[-3:]) for received in (self.hands, self.beliefs))

    def send(self, image):
        self.publisher.publish(self.message(image))
        until(lambda: self.through(self.stamp))

    def play(self, images):
        for image in images:
            self.send(image)

    def insist(self, image):
        """Shows one picture, in the same stream, until it has come through every stage and link."""
        period, self.period, deadline = self.period, SECOND // 1000, time.monotonic() + PATIENCE
        while not self.through(self.stamp):
            assert time.monotonic() < deadline, "no image came through"
            self.publisher.publish(self.message(image))
            again = time.monotonic() + 0.5
            until(lambda again=again: self.through(self.stamp) or time.monotonic() > again)
        self.period = period

    def connect(self, image):
        self.stamp += 1
        self.insist(image)
        return self

    def afresh(self):
        """The next image starts a new stream."""
        self.stamp += 100 * SECOND
        for received in (self.gestures, self.hands, self.beliefs):
            received.clear()

    def labels(self, count):
        """Of all gestures so far. Gestures and beliefs are not delivered in order, so it waits for `count`."""
        until(lambda: len(self.gestures) >= count)
        return [gesture.label for gesture in self.gestures]
