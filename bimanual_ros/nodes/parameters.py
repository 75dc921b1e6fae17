"""ROS parameters from the settings' own declarations."""

from collections.abc import Iterable, Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from bimanual_ros.config import DECLARATIONS, ROS_PARAMETERS, Config, parse_value
from bimanual_ros.settings import Declaration


def config_from(overrides: Mapping[str, Parameter]) -> Config:
    """Checks every name, also those meant for another stage, since rclpy would ignore a mistyped one."""
    values: dict[str, Any] = {}
    for name, parameter in overrides.items():
        setting, _, key = name.partition(".")
        if setting in ROS_PARAMETERS:
            continue
        if key:  # ROS flattens a mapping, such as a value for each gesture
            values.setdefault(setting, []).append(f"{key}={parameter.value}")
        else:
            values[name] = _as_typed(parameter.value)
    return Config(**{name: parse_value(name, text) for name, text in values.items()})


def _as_typed(value: Any) -> str | list[str]:
    """ROS guesses a type from the text: `source:=0` is an integer and `rate:=2` no float."""
    return str(value) if isinstance(value, str | int | float) else [str(item) for item in value]


def declare(node: Node, names: Iterable[str], config: Config) -> None:
    for name in names:
        declared = DECLARATIONS[name]
        kind: type = type(declared.default)
        value = kind(config.given.get(name, declared.default))
        shown = list(value) if isinstance(value, tuple) else value
        node.declare_parameter(name, shown, _descriptor(declared), ignore_override=True)


def _descriptor(declared: Declaration) -> ParameterDescriptor:
    # Read-only: a stage takes its settings at start-up, so a later change is refused, not ignored.
    unit = f" [{declared.unit}]" if declared.unit else ""
    descriptor = ParameterDescriptor(description=declared.meaning + unit, read_only=True)
    if declared.choices:
        descriptor.additional_constraints = f"one of {', '.join(map(str, declared.choices))}"
    if declared.limits:
        low, high = declared.limits
        if isinstance(declared.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
        elif isinstance(declared.default, int):
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        else:
            descriptor.additional_constraints = f"each from {low:g} to {high:g}"
    return descriptor
