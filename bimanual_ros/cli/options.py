"""Options that several commands share."""

import argparse
from pathlib import Path

from bimanual_ros.config import DECLARATIONS, Config, load_config, parse_value
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.recognition.settings import TeachingSettings

TEACHING = tuple(name for name, _ in TeachingSettings.declarations())
_COMMON = ("detector", "mirrored", "rotation", "model_dir", "bag_topic")
_ALIASES = {"bag_topic": ("--topic",)}


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    """`--config`, `--set`, and an option of its own for each of the common settings and of `names`."""
    group = parser.add_argument_group("settings", "Options win over --set, and --set over --config.")
    for name in (*_COMMON, *names):
        declared, flags = DECLARATIONS[name], (f"--{name.replace('_', '-')}", *_ALIASES.get(name, ()))
        meaning = declared.meaning.replace("%", "%%")
        if isinstance(declared.default, bool):
            group.add_argument(*flags, dest=f"setting_{name}", action="store_const", const="true", help=meaning)
        elif isinstance(declared.default, tuple):
            help_text = f"{meaning} Repeatable."
            group.add_argument(*flags, dest=f"setting_{name}", action="append", metavar="LABEL", help=help_text)
        else:
            metavar = "|".join(map(str, declared.choices)) or name.rpartition("_")[2].upper()
            group.add_argument(*flags, dest=f"setting_{name}", metavar=metavar, help=meaning)
    group.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="Any setting; repeatable.")
    group.add_argument("--config", type=Path, metavar="YAML", help="A settings file; the ROS nodes take the same.")
    group.add_argument("--namespace", help=f"The graph whose sections of --config are read (default: /{NAMESPACE}).")


def config_from(arguments: argparse.Namespace) -> Config:
    typed = {}
    for assignment in arguments.set:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected NAME=VALUE")
        typed[name.strip().removesuffix(":").replace("-", "_")] = text
    for name in DECLARATIONS:
        if (given := vars(arguments).get(f"setting_{name}")) is not None:
            typed[name] = given if isinstance(given, str) else ",".join(given)
    config = load_config(arguments.config, arguments.namespace or NAMESPACE) if arguments.config else Config()
    return config.replace(**{name: parse_value(name, text) for name, text in typed.items()})


def check_output(path: Path, *inputs: str | Path) -> None:
    """Fail before the long work, not after it, and never write over an input."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise InputError(f"{path}: is also an input; name another file for the output")
