"""Declare a setting once; ROS parameters, `--config` and the reference page all read this."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from bimanual_ros.errors import InputError

SettingValue = bool | int | float | str | tuple[str, ...] | tuple[float, ...]


@dataclass(frozen=True)
class Declaration:
    default: SettingValue
    meaning: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] | tuple[int, ...] = ()
    live: bool = False  # whether `ros2 param set` can change it while the graph runs


def setting(
    default: SettingValue,
    meaning: str,
    *,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] | tuple[int, ...] = (),
    live: bool = False,
) -> Any:
    declaration = Declaration(default, meaning, unit, limits, choices, live)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of each stage's settings. A value outside its declaration is refused by name."""

    @classmethod
    def declarations(cls) -> Iterator[tuple[str, Declaration]]:
        return ((each.name, each.metadata["declaration"]) for each in fields(cls))

    def __post_init__(self) -> None:
        for name, declared in self.declarations():
            if problem := _problem(getattr(self, name), declared):
                raise InputError(f"setting {name}: {getattr(self, name)!r} {problem}")


_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text", tuple: "a list"}


def _problem(value: Any, declared: Declaration) -> str:
    kind = type(declared.default)
    accepted = (int, float) if kind is float else kind
    if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
        return f"is not {_KIND_NAMES[kind]}"
    if declared.choices and value not in declared.choices:
        return f"is not one of {', '.join(map(str, declared.choices))}"
    if declared.limits:
        low, high = declared.limits
        numbers: tuple[Any, ...] = value if isinstance(value, tuple) else (value,)
        if not all(isinstance(number, int | float) and low <= number <= high for number in numbers):
            return f"is outside {low:g} to {high:g} {declared.unit}".rstrip()
    return ""
