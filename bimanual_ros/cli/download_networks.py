"""`bimanual download-networks`: get the learned detector's files ahead of time."""

import argparse
from pathlib import Path

from bimanual_ros.cli.terminal import say
from bimanual_ros.detection.landmarks.networks.files import cache_folder, download_networks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="where to put them, for the `model_dir` setting (default: the cache, where they are found unasked)",
    )


def run(arguments: argparse.Namespace) -> None:
    say(f"The networks are in {download_networks(arguments.folder or cache_folder())}")
