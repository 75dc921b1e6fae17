"""Two-handed gestures for robots, taught from a few examples."""

from pkgutil import extend_path

# colcon generates bimanual_ros.msg in another folder; this lets a source tree find it.
__path__ = extend_path(__path__, __name__)
