"""What RViz gets: of real video through the graph, and of a generated person whose place is known."""

from dataclasses import replace

import numpy as np
import pytest
import staged
import yaml
from known_person import Person, degrees_between, exact, follow, unit, watch
from pasted import sign
from running import PREFIX, Driver, Stages, until
from sensor_msgs.msg import CameraInfo

from bimanual_ros.msg import Operator
from bimanual_ros.teaching.model_file import save_model

visualization = pytest.importorskip("visualization_msgs.msg")
Marker, MarkerArray = visualization.Marker, visualization.MarkerArray


def on_screen(arrays):
    """As RViz keeps them, but for their lifetimes."""
    shown = {}
    for marker in (marker for array in arrays for marker in array.markers):
        if marker.action == Marker.DELETE:
            del shown[marker.ns, marker.id]
        else:
            shown[marker.ns, marker.id] = marker
    return shown


def points(marker):
    return np.array([(each.x, each.y, each.z) for each in marker.points or [marker.pose.position]])


def test_markers_show_the_person_flat_or_in_metres_and_go_when_they_leave(tmp_path, probe, shared_data):
    save_model(staged.sign_model(shared_data), model := tmp_path / "signs.model")
    images = sign(shared_data, "again")
    displays = yaml.safe_load((PREFIX / "share/bimanual_ros/rviz/bimanual.rviz").read_text())["Visualization Manager"]
    operators = probe.collect(Operator, "operator")
    info = probe.node.create_publisher(CameraInfo, "camera_info", 1)
    with Stages(tmp_path, probe.namespace, model=model, image_topic="image"):
        arrays, driver = probe.collect(MarkerArray, "markers"), Driver(probe).connect(images[0])
        until(lambda: driver.send(images[0]) or any(each.ns == "hands" for array in arrays for each in array.markers))
        flat = {(each.ns, each.id): each for array in arrays for each in array.markers if each.action == Marker.ADD}
        until(
            lambda: (
                info.publish(CameraInfo(width=640, height=480, k=np.array([600.0, 0, 320, 0, 600, 240, 0, 0, 1])))
                or driver.send(images[0])
                or ("operator", 0) in on_screen(arrays)
            )
        )
        driver.afresh()
        driver.play(images + images[-1:] * 5)
        assert driver.labels(1) == ["again"]
        nobody = np.full_like(images[0], 128)
        event_ray = {("event", 1)}  # the sign's fingers may be read as pointing
        until(lambda: driver.send(nobody) or set(on_screen(arrays)) - event_ray == {("event", 0), ("status", 0)})
        for topic in (each["Topic"]["Value"] for each in displays["Displays"] if "Topic" in each):
            assert probe.node.count_publishers(topic.replace("/bimanual", probe.namespace)) == 1

    assert "not to scale:\nno calibration" in flat["status", 0].text
    assert len({round(z, 6) for marker in flat.values() for z in points(marker)[:, 2]}) == 1
    assert on_screen(arrays)["status", 0].text == "nobody is followed"
    assert f"again {driver.gestures[0].confidence:.0%}" in [each.text for array in arrays for each in array.markers]
    views = [on_screen([array]) for array in arrays if all(each.action == Marker.ADD for each in array.markers)]
    placed = [view for view in views if {("operator", 0), ("hands", 0), ("hands", 1)} <= set(view)]
    view = placed[len(placed) // 2]
    assert view["operator", 0].pose.position in [each.position[0].point for each in operators if each.position]
    assert "following person 1" in view["operator", 1].text and ("status", 0) not in view
    for hand in (points(view["hands", side]) for side in (0, 1)):
        assert len(hand) == 2 * 23 and 0.05 < np.ptp(hand, axis=0).max() < 0.3
        assert np.linalg.norm(hand.mean(axis=0) - points(view["operator", 0])) < 1
    for array in arrays:
        assert len({(each.ns, each.id) for each in array.markers}) == len(array.markers)
        for marker in array.markers:
            assert marker.header.frame_id == "test_optical_frame"
            assert marker.action == Marker.DELETE or (marker.lifetime.sec > 0 and marker.color.a == 1)


def test_a_pointing_arm_has_its_ray_while_it_points_and_in_its_event():
    from bimanual_ros.ros.markers import event_markers, view_markers

    direction = unit((-0.6, 0, -0.8))
    poses = [Person((0.2, -0.3, 2.0)).pointing("right", direction)] * 8
    locator, tracks = follow(poses, depth=exact)
    held = [replace(tracks, moment=replace(tracks.moment, time=step / 30)) for step in range(8)]
    live = {each.ns: each for each in view_markers(held, locator.operator())}
    text, kept = event_markers(
        replace(watch(poses, depth=exact), label="dorthin, schön"), tracks.view, locator.operator()
    )
    for arrow in (live["ray"], kept):
        start, tip = points(arrow)
        assert arrow.type == Marker.ARROW and degrees_between(tip - start, direction) < 5
        assert np.linalg.norm(start - points(live["hands"]).mean(axis=0)) < 0.08
    assert text.text == "dorthin, schon 100%" and points(text)[0, 1] < -0.3
    assert "ray" not in {each.ns for each in view_markers(held[:1], locator.operator())}
