"""Write settings.md from the settings' declarations: `python docs/make_settings.py`."""

import json
from pathlib import Path

from bimanual_ros.config import SETTINGS_CLASSES
from bimanual_ros.settings import Declaration

INTRODUCTION = """\
# Settings

<!-- Written by make_settings.py from the declarations in the source. -->

Each name is a ROS parameter, an entry of a `--config` file, a `--set NAME=VALUE` and a keyword of `Config`.
A mistyped name or a value out of range is refused at start-up. Durations are seconds and distances are hand sizes,
so frame rate, resolution and range do not change their meaning. `ros2 param set` changes the
[live](ros.md#parameters) ones while the graph runs; the others need a restart.

`--config` takes plain `name: value` lines, or a ROS parameter file, which may be
[the robot's own](bringup.md#the-shared-parameter-file):

```yaml
/**:
  ros__parameters:
    mirrored: true
    region: [0.25, 0.0, 0.75, 1.0]
```
"""


def row(name: str, declared: Declaration) -> str:
    values = ", ".join(f"`{choice}`" for choice in declared.choices)
    if declared.limits:
        values = "{:g} to {:g}".format(*declared.limits)
    cells = f"`{name}`", f"`{json.dumps(declared.default)}`", f"{values} {declared.unit}".strip(), declared.meaning
    return f"| {' | '.join(cells)} | {'yes' if declared.live else ''} |\n"


def settings_page() -> str:
    return INTRODUCTION + "".join(
        f"\n## {stage.capitalize()}\n\n| Name | Default | Values | Meaning | Live |\n|---|---|---|---|---|\n"
        + "".join(row(name, declared) for name, declared in kind.declarations())
        for stage, kind in SETTINGS_CLASSES.items()
    )


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(settings_page(), encoding="utf-8")
