from diagnostic_msgs.msg import DiagnosticStatus
from pasted import Studio
from running import Driver, Stages
from staged import mittens


def test_gloves_are_suggested_in_diagnostics_and_once_in_the_log(tmp_path, probe, shared_data):
    person = Studio(shared_data).person
    with Stages(tmp_path, probe.namespace, image_topic="image") as stages:
        Driver(probe).connect(person).play(list(mittens(person, 60)))
        assert probe.status("segmentation", lambda status: "gloves" in status.message).level == DiagnosticStatus.WARN
        assert stages.log.count("for gloves") == 1
