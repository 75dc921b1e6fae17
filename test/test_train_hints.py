import numpy as np
import pytest
import staged
from pasted import Studio
from recordings import write_video

from bimanual_ros.cli.main import main

SCENES = {
    "for gloves": lambda studio: staged.mittens(studio.person, 45),
    "infrared projector": lambda studio: staged.dotted([studio.room] * 10),
    "": lambda studio: [np.full_like(studio.room, 120)] * 10,
}


@pytest.mark.parametrize("hint", SCENES)
def test_clips_without_a_hand_are_named_and_the_detectors_hint_is_given_once(shared_data, tmp_path, capsys, hint):
    images = list(SCENES[hint](Studio(shared_data)))
    clips = [write_video(tmp_path / "examples" / "wave" / name, images) for name in ("1.mp4", "2.mp4")]
    assert main(["train", str(tmp_path / "examples"), "-o", str(tmp_path / "gestures.model")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert all(f"{clip}: no hand was found" in line for clip in clips)
    assert line.count(hint) == 1 if hint else line.endswith("no hand was found")


def test_a_hint_shows_no_escape_code_of_the_file_s_name(shared_data, tmp_path, capsys):
    clip = write_video(tmp_path / "a\x1b[2J.mp4", list(SCENES["infrared projector"](Studio(shared_data))))
    assert main(["track", str(clip)]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "infrared projector" in line and "\x1b" not in line
