"""Give Fast DDS a shared-memory segment that holds whole images, unless the user has configured it."""

import os
from pathlib import Path
from xml.etree import ElementTree

from ament_index_python import PackageNotFoundError, get_package_share_path

_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}  # by Fast DDS's version
_DEFAULT_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")  # read from the working folder
_FIRST_RMW_ON_FAST_DDS_3 = 9  # Jazzy has rmw_fastrtps 8, and Kilted 9


def profile_variable() -> str:
    """The environment variable that this installation's Fast DDS reads without a warning."""
    try:
        manifest = ElementTree.parse(get_package_share_path("rmw_fastrtps_cpp") / "package.xml")
    except (PackageNotFoundError, OSError):
        return _VARIABLES[2]
    major = int(manifest.findtext("version", "0").partition(".")[0])
    return _VARIABLES[3 if major >= _FIRST_RMW_ON_FAST_DDS_3 else 2]


def make_room_for_images() -> None:
    chosen = any(os.environ.get(name) for name in (*_VARIABLES.values(), "FASTDDS_BUILTIN_TRANSPORTS"))
    if not chosen and not any(Path(name).exists() for name in _DEFAULT_FILES):
        os.environ[profile_variable()] = str(get_package_share_path("bimanual_ros") / "config" / "large_images.xml")
