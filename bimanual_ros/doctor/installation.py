"""Whether this Python has the libraries that setup.cfg names."""

import configparser
import importlib
import operator
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from bimanual_ros.doctor.findings import Finding, fault, ok, warning

_PACKAGE = Path(__file__).resolve().parents[1]
_MODULES = {"opencv-python-headless": "cv2", "pillow": "PIL", "pyyaml": "yaml", "scikit-learn": "sklearn"}
# The part that loads the compiled code, where importing the package alone does not.
_PARTS = {"ai_edge_litert": "interpreter", "hmmlearn": "hmm", "PIL": "ImageFont", "rosbags": "rosbag2"}
_ONLY_FOR = {"PIL": "labels that are not ASCII are drawn as codes"}
_REQUIREMENT = re.compile(r"([\w.-]+)\s*(?:>=\s*([\d.]+))?")
_MARKER = re.compile(r"python_version\s*(<|>=)\s*[\"']([\d.]+)[\"']")


def check_libraries() -> Iterator[Finding]:
    found = []
    for name, least in requirements():
        module = _MODULES.get(name.lower(), name.replace("-", "_"))
        wanted = f"{name}>={least}" if least else name
        remedy = (
            f"On a robot, run scripts/setup in the clone and `source .venv/setup.bash`; a plain `colcon build` names "
            f"a Python without the pip libraries. Elsewhere: {sys.executable} -m pip install '{wanted}'"
        )
        try:
            version = _version(name, module)
        except Exception as error:  # one that was built for another NumPy fails in its own way
            is_absent = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")
            cause = f"{name} is missing" if is_absent else f"{name} cannot be imported ({_last_line(error)})"
            loss = _ONLY_FOR.get(module)
            yield warning("library", f"{cause}, so {loss}", remedy) if loss else fault("library", cause, remedy)
            continue
        if version and _numbers(version) < _numbers(least):
            yield fault("library", f"{name} is {version}, and {least} or newer is needed", remedy)
        else:
            found.append(f"{module} {version}".strip())
    yield ok("python", f"{sys.version.split()[0]} at {sys.executable}, with {', '.join(found) or 'no library'}")


def requirements() -> Iterator[tuple[str, str]]:
    """Each library that this Python needs, with its least version or an empty one."""
    for line in _stated():
        marker = _MARKER.search(line)
        holds = not marker or {"<": operator.lt, ">=": operator.ge}[marker[1]](
            sys.version_info[:2], _numbers(marker[2])
        )
        if holds and (named := _REQUIREMENT.match(line)):
            yield named[1], named[2] or ""


def _stated() -> list[str]:
    """colcon copies setup.cfg into the package, a clone has it above, and pip keeps its list as metadata."""
    for folder in (_PACKAGE, _PACKAGE.parent):
        setup = configparser.ConfigParser()
        setup.read(folder / "setup.cfg", encoding="utf-8")
        if setup.get("metadata", "name", fallback="") == _PACKAGE.name:
            return setup["options"]["install_requires"].splitlines()
    return metadata.requires(_PACKAGE.name) or []


def _version(name: str, module: str) -> str:
    """The module's own word comes first: apt's OpenCV has no metadata, and two copies may be installed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of what is deprecated, which would stand among the findings
        loaded = importlib.import_module(module)
        if part := _PARTS.get(module):
            importlib.import_module(f"{module}.{part}")
    with suppress(metadata.PackageNotFoundError):
        return str(getattr(loaded, "__version__", "") or metadata.version(name))
    return ""


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2] or type(error).__name__
