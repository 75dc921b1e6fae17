"""Vision on one host and recognition on another: two network namespaces joined by a veth pair.

It needs root and iproute2. The gestures must be those of `bimanual run`.
"""

import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from common import excerpt, parser, workplace
from running import Stages
from scenario import as_run_gives, recorded, run_command

ADDRESSES = {"vision": "192.0.2.1", "recognition": "192.0.2.2"}
HOSTS = {role: f"bimanual_{role}_{os.getpid()}" for role in ADDRESSES}


def ip(words):
    return subprocess.run(["ip", *words.split()], check=True, capture_output=True).stdout


def on(role, peer):
    """A command prefix. Each host gets a /dev/shm of its own, so nothing can go round the link."""
    private_memory = ["sh", "-c", 'mount -t tmpfs tmpfs /dev/shm && exec "$@"', "sh"]
    return ["ip", "netns", "exec", HOSTS[role], *private_memory, "env", f"ROS_STATIC_PEERS={ADDRESSES[peer]}"]


def main():
    arguments = parser(__doc__, seconds=30).parse_args()
    with workplace() as folder, ExitStack() as network:
        video, outputs = excerpt(arguments.video, arguments.seconds, Path(folder) / "video.mp4"), Path(folder) / "out"
        for host in HOSTS.values():
            ip(f"netns add {host}")
            network.callback(ip, f"netns delete {host}")
        ip(f"link add wire netns {HOSTS['vision']} type veth peer name wire netns {HOSTS['recognition']}")
        for role, host in HOSTS.items():
            for step in (f"address add {ADDRESSES[role]}/24 dev wire", "link set wire up", "link set lo up"):
                ip(f"-n {host} {step}")
        vision = {"stages": "camera,segmentation,tracker", "source": video, "rate": 0}
        recognition = {"stages": "segmenter,fusion", "model": arguments.model, "record": outputs}
        with (
            Stages(folder, "bimanual", on("recognition", "vision"), replay=True, **recognition),
            Stages(folder, "bimanual", on("vision", "recognition"), replay=True, **vision) as first,
        ):
            assert first.wait(patience=3600) == 0
        sent = json.loads(ip(f"-n {HOSTS['vision']} -json -stats link show wire"))[0]["stats64"]["tx"]["bytes"]
        topics, expected = recorded(outputs), run_command(video, arguments.model)
    frames, gestures = len(topics["belief"]), as_run_gives(topics["gesture"])
    print(f"{frames} frames crossed the link, {sent / frames / 1000:.1f} kB each, with the detections for the bag")
    print(f"{len(gestures)} gestures, {'the same as' if gestures == expected else 'NOT those of'} `bimanual run`")
    raise SystemExit(gestures != expected)


if __name__ == "__main__":
    main()
