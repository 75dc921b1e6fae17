"""`operator`, and `operator_pose` for nodes that know only stock types. Both cost nothing until someone listens."""

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, Quaternion

from bimanual_ros.locating.locator import Locator
from bimanual_ros.locating.optics import Optics, unit
from bimanual_ros.records.spatial import Operator, Vector
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import to_header, to_point
from bimanual_ros.ros.links import OPERATOR, OVERRIDABLE
from bimanual_ros.ros.stage import GraphNode


class OperatorTopics:
    def __init__(self, node: GraphNode) -> None:
        self._operator = node.outlet(OPERATOR)
        self._pose = node.create_publisher(PoseStamped, "operator_pose", 10, qos_overriding_options=OVERRIDABLE)
        self._said: Operator | None = None

    def send(self, locator: Locator, tracks: HandTracks) -> None:
        wants_pose = self._pose.get_subscription_count()
        if not ((wants_pose or self._operator.is_wanted) and (operator := locator.operator())):
            return
        self._said = operator
        self._operator.send(operator)
        if wants_pose and operator.position:
            pose = _facing(operator.position.point, Optics(tracks.view))
            self._pose.publish(PoseStamped(header=to_header(operator.moment), pose=pose))

    def lost(self) -> None:
        """A subscriber that keeps the last message would otherwise see a person for as long as the camera is out."""
        if self._said and self._said.present:
            self._said = Operator(self._said.moment, position_cause="no frame comes from the camera")
            self._operator.send(self._said)


def _facing(point: Vector, optics: Optics) -> Pose:
    """As a robot would stand that had driven straight there: x points away from the camera, and z is up."""
    from scipy.spatial.transform import Rotation  # it takes a while to load

    left = unit(np.cross(point, optics.down))
    axes = np.column_stack([np.cross(optics.down, left), left, -optics.down])
    x, y, z, w = Rotation.from_matrix(axes).as_quat().tolist()
    return Pose(position=to_point(point), orientation=Quaternion(x=x, y=y, z=z, w=w))
