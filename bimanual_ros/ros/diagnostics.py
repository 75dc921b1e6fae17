"""How a node's status goes out. Needs nothing but ROS, so that a missing library can be reported too."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import Header

DIAGNOSTICS = "/diagnostics"
REPORT_PERIOD = 1.0  # s


def diagnostics_of(node: Node, status: DiagnosticStatus) -> DiagnosticArray:
    status.name, status.hardware_id = node.get_fully_qualified_name(), node.get_namespace()
    return DiagnosticArray(header=Header(stamp=node.get_clock().now().to_msg()), status=[status])
