"""ROS parameters from the settings' own declarations."""

from collections.abc import Iterable
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from bimanual_ros.config import DECLARATIONS, Config, parse_value
from bimanual_ros.errors import InputError
from bimanual_ros.settings import Declaration

NEEDS_RESTART = "is read at start-up; changing it needs a restart"


def changes(asked: Iterable[Parameter], config: Config) -> dict[str, Any]:
    """The parameters that differ from `config`, so that what `ros2 param dump` wrote can be loaded again."""
    values = {}
    for each in asked:
        if each.value is None:
            raise InputError(f"setting {each.name}: needs a value")
        if (value := parse_value(each.name, _as_typed(each.value))) != _value(each.name, config):
            if not DECLARATIONS[each.name].live:
                raise InputError(f"setting {each.name}: {NEEDS_RESTART}")
            values[each.name] = value
    return values


def _as_typed(value: Any) -> str | list[str]:
    """ROS guesses a type from the text: `source:=0` is an integer and `rate:=2` no float."""
    return str(value) if isinstance(value, str | int | float) else [str(item) for item in value]


def _value(name: str, config: Config) -> Any:
    return config.given.get(name, DECLARATIONS[name].default)


def parameter(name: str, config: Config) -> Parameter:
    default, value = DECLARATIONS[name].default, _value(name, config)
    if not isinstance(default, tuple):
        return Parameter(name, value=type(default)(value))
    if DECLARATIONS[name].limits:
        return Parameter(name, Parameter.Type.DOUBLE_ARRAY, [float(item) for item in value])
    return Parameter(name, Parameter.Type.STRING_ARRAY, list(value))


def declare(node: Node, names: Iterable[str], config: Config) -> None:
    for name in names:
        node.declare_parameter(
            name, parameter(name, config).value, _descriptor(DECLARATIONS[name]), ignore_override=True
        )


def _descriptor(declared: Declaration) -> ParameterDescriptor:
    unit = f" [{declared.unit}]" if declared.unit else ""
    descriptor = ParameterDescriptor(
        description=declared.meaning + unit + ("" if declared.live else f" (It {NEEDS_RESTART}.)"),
        read_only=not declared.live,
        dynamic_typing=declared.default == (),  # rclpy takes an empty list for one of bytes
    )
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
