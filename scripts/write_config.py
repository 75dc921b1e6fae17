"""Prints config/bimanual.yaml from the settings' declarations: python -m scripts.write_config > config/bimanual.yaml"""

import json
import textwrap

from bimanual_ros.config import SETTINGS_CLASSES
from bimanual_ros.settings import Declaration

HEAD = """\
# Every setting at its default. Copy this file, uncomment what you change, and give it to
# `ros2 launch bimanual_ros live.launch.py config:=FILE` or to `bimanual ... --config FILE`.
/**:
  ros__parameters:
"""
INDENT = "    # "


def entry(name: str, declared: Declaration) -> str:
    limits = "{:g} to {:g}".format(*declared.limits) if declared.limits else " | ".join(map(str, declared.choices))
    allowed = f"{limits} {declared.unit}".strip()
    meaning = declared.meaning.rstrip(".") + (f" ({allowed})." if allowed else ".")
    comment = textwrap.fill(meaning, 110, initial_indent="    ## ", subsequent_indent="    ## ")
    return f"{comment}\n{INDENT}{name}: {json.dumps(declared.default)}\n"


def config_text() -> str:
    return HEAD + "".join(
        f"\n    ######## {stage}\n" + "".join(entry(*each) for each in kind.declarations())
        for stage, kind in SETTINGS_CLASSES.items()
    )


if __name__ == "__main__":
    print(config_text(), end="")
