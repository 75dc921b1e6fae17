"""Time every feature through the command line, the Python API and the ROS graph, on small and large inputs.

Times are CPU time on all threads and child processes. It fails if ten times the input takes over eleven times as long.
Run it on an idle machine, in the environment of scripts/setup: without that, ROS is left out.
docs/speed.md explains the rows.
"""

import argparse
import os
import tempfile
from pathlib import Path

from timing import ROOT, history, images, start, teaching, tracks
from timing.inputs import Inputs
from timing.report import Report

PARTS = {
    "start": start.start,
    "video": images.features,
    "sizes": images.sizes,
    "formats": images.formats,
    "tracks": tracks.features,
    "vocabularies": teaching.vocabularies,
    "folders": teaching.folders,
    "history": history.commands,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1, help="times as many frames, gestures and entries")
    shared = sorted((ROOT.parent / "shared/data/asl").glob("*/*.mp4"))
    parser.add_argument("--footage", nargs="+", type=Path, default=shared, help="clips of one real gesture each")
    arguments, report = parser.parse_args(), Report()
    if not arguments.footage:
        parser.error("the learned detector needs real hands: give --footage")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROS_HOME"] = folder
        inputs = Inputs(Path(folder), arguments.footage, arguments.scale)
        for part in arguments.only:
            print(f"\n{part}")
            PARTS[part](inputs, report)
    if report.too_steep:
        raise SystemExit(f"ten times the input took over eleven times as long: {'; '.join(report.too_steep)}")


if __name__ == "__main__":
    main()
