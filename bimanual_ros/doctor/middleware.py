"""Whether ROS starts here, and carries a message from one process to another."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from bimanual_ros.doctor.findings import Finding, fault, ok, warning

PATIENCE = 15.0  # s for a message between two processes; discovery takes under 3
SEGMENT = 16 << 20  # bytes of shared memory that config/large_images.xml takes
_BUILD = "Run scripts/setup in the clone, and `source .venv/setup.bash` in each new shell."
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def lack_of_ros() -> str:
    """Why the graph cannot run with this Python; empty if nothing is lacking."""
    if not find_spec("rclpy"):
        return "ROS is not installed, or not sourced"
    return "" if find_spec("bimanual_ros.msg") else "ROS is here, but this package's messages are not built"


def check_middleware(is_needed: bool) -> Iterator[Finding]:
    if lack := lack_of_ros():
        if is_needed:
            yield fault("ros", f"{lack}, so no topic or graph can be checked", _BUILD)
        elif find_spec("rclpy"):
            yield warning("ros", f"{lack}, so the graph cannot run", _BUILD)
        else:
            yield ok("ros", f"{lack}; cameras, videos and bags work without it")
        return
    # A process that starts beside many others can fail once, and that is no fault of the set-up.
    yield first if (first := _echo()).level == "ok" else _echo()
    if not find_spec("visualization_msgs"):
        yield warning("ros", "visualization_msgs is missing, so there is no `markers` topic", f"Run rosdep. {_BUILD}")
    for variable in _PROFILE_VARIABLES:
        if (name := os.environ.get(variable)) and not Path(name).is_file():
            remedy = "Unset it, or point it at the package's config/large_images.xml."
            yield warning("middleware", f"{variable} names {name}, which is no file", remedy)
    if Path("/dev/shm").is_dir() and (free := shutil.disk_usage("/dev/shm").free) < 2 * SEGMENT:
        remedy = "Run `fastdds shm clean`. In Docker, pass --shm-size=256m or --ipc=host."
        yield warning("middleware", f"/dev/shm has {free >> 20} MB free, too little for images", remedy)


def scope() -> str:
    """Whom this shell's nodes can find."""
    names = ("ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY", "ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS")
    chosen = [f"{name}={os.environ[name]}" for name in names if os.environ.get(name)]
    return ", ".join([f"ROS_DOMAIN_ID={os.environ.get('ROS_DOMAIN_ID') or 0}", *chosen])


def _echo() -> Finding:
    """In other processes, since rcl ends the one that asks for a middleware which is not there."""
    topic = f"/_bimanual_doctor_{os.getpid()}"
    command = [sys.executable, str(Path(__file__).with_name("echo.py")), topic, str(PATIENCE)]
    with subprocess.Popen([*command, "send"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sender:
        try:
            heard = subprocess.run([*command, "hear"], capture_output=True, errors="replace", timeout=4 * PATIENCE)
        except subprocess.TimeoutExpired:
            sender.kill()
            return fault("middleware", f"ROS hangs as it starts; {scope()}", "Check the middleware's configuration.")
        finally:
            sender.terminate()
    verdict = re.search(r"^(\S+) (True|False)$", heard.stdout, re.MULTILINE)  # Fast DDS writes its own lines there too
    if not verdict:
        words = re.sub(r"\x1b\[[\d;]*m|^\[ERROR\].*?: |, at \S+:\d+", "", heard.stderr.strip().rpartition("\n")[2])
        remedy = f"Check RMW_IMPLEMENTATION and ROS_DOMAIN_ID. If a module is missing, run rosdep. {_BUILD}"
        return fault("middleware", f"ROS does not start: {words or f'status {heard.returncode}'}", remedy)
    name, arrived = verdict.groups()
    if arrived == "True":
        return ok("middleware", f"{name} carries messages between processes; {scope()}")
    remedy = (
        "ROS_AUTOMATIC_DISCOVERY_RANGE must not be OFF. Let UDP and multicast through the firewall, also on the "
        "loopback interface. Zenoh needs its router, and a discovery server must be running."
    )
    return fault("middleware", f"{name} carries no message between two processes on this host; {scope()}", remedy)
