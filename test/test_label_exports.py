"""Labels as Audacity, ELAN and BORIS export them."""

import pytest

from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.labels import read_labels
from bimanual_ros.evaluation.scoring import Truth

BORIS = "Observation id,Source,Time offset (s),Subject,Behavior,Behavior type,{},Media file name\n"
SEEN = "one,player #1:C:/videos/a.mp4,{},,{},C:/videos/a.mp4\n"
AGGREGATED, TABULAR = BORIS.format("Start (s),Stop (s)"), BORIS.format("Time")
EXPORTS = {
    "Audacity": "1.500000\t2.000000\t{0}\n61.250000\t63.000000\t{1}\n",
    "Audacity, with frequencies and commas": "1,500000\t2,000000\t{0}\n\\\t-1,0\t63,5\n61,250000\t63,000000\t{1}\n",
    "Audacity, saved by a spreadsheet": "1.5,2,{0}\n61.25,63,{1}\n",
    "ELAN": (
        "signs\t\t00:00:01.500\t1.5\t00:00:02.000\t2.0\t00:00:00.500\t0.5\t{0}\n"
        "signs\t\t00:01:01.250\t61.25\t00:01:03.000\t63.0\t00:00:01.750\t1.75\t{1}\n"
    ),
    "ELAN, in milliseconds": "signs\tAnna\t1500\t2000\t{0}\nsigns\tAnna\t61250\t63000\t{1}\n",
    "ELAN, with no names": "1500\t2000\t500\t{0}\n61250\t63000\t1750\t{1}\n",
    "ELAN, with no participant": "signs\t1.5\t2.0\t{0}\nsigns\t61.25\t63.0\t{1}\n",
    "ELAN, with media, two hands and notes": (
        '"#file:///C:/videos/a.mp4 -- offset: 0"\n\nleft\t\t1.5\t2.0\t0.5\t{0}\nleft\t\t61.25\t63.0\t1.75\t{1}\n'
        "right\t\t1.5\t2.0\t0.5\t{0}\nright\t\t5.0\t6.0\t1.0\t\nnotes\t\t1.0\t9.0\t8.0\tdim, blurred\n"
    ),
    "ELAN, a tier a gesture": "{0}\t\t1.5\t2.0\t0.5\t\n{1}\t\t61.25\t63.0\t1.75\t\n",
    "ELAN, of several files": (
        '"s","",1500,2000,"{0}","a.eaf","C:/a.eaf"\n"s","",61250,63000,"{1}","a.eaf","C:/a.eaf"\n'
        '"s","",1000,2000,"{1}","b.eaf","C:/b.eaf"\n'
    ),
    "ELAN, a column a tier": (
        "Begin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tEnd Time - hh:mm:ss.ms\tEnd Time - ss.msec\t"
        "Duration - hh:mm:ss.ms\tDuration - ss.msec\tleft\tright\tnotes\t\n"
        "00:00:01.500\t1.5\t00:00:02.000\t2.0\t00:00:00.500\t0.5\t{0}\t{0}\tlate\n"
        "00:01:01.250\t61.25\t00:01:03.000\t63.0\t00:00:01.750\t1.75\t\t{1}\t\n"
    ),
    "ELAN, rearranged": "signs,END TIME - MSEC,BEGIN TIME - MSEC\n{0},2000,1500\n{1},63000,61250\n",
    "ELAN, in French": (
        'Temps de départ - msec\ttemps de fin - msec\tgestes\n"#a.eaf"\n1500\t2000\t{0}\n61250\t63000\t{1}\n'
        '"#b.eaf"\n1000\t2000\t{0}\n'
    ),
    "BORIS, aggregated": AGGREGATED + SEEN.format(0, "{0},STATE,1.500,2.000") + SEEN.format(0, "{1},STATE,61.250,63"),
    "BORIS, with an offset": AGGREGATED + SEEN.format(-1, "{0},STATE,0.5,1") + SEEN.format(-1, "{1},STATE,60.25,62"),
    "BORIS, tabular": TABULAR
    + "".join(SEEN.format(0, each) for each in ("{0},START,1.5", "{0},STOP,2", "{1},START,61.25", "{1},STOP,63")),
    "BORIS 7, tabular": (
        "Observation id,one,,,,,,,\nMedia file(s),,,,,,,,\n"
        "Player #1,/videos/a.mp4,,,,,,,\nTime offset (s),10.0,,,,,,,\n"
        "Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status\n"
        "11.500,/videos/a.mp4,99,30,,{0},,,START\n12.000,/videos/a.mp4,99,30,,{0},,,STOP\n"
        "71.250,/videos/a.mp4,99,30,,{1},,,START\n73.000,/videos/a.mp4,99,30,,{1},,,STOP\n"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(text, taught=("clap", "wave")):
        (tmp_path / "labels.txt").write_text(text, encoding="utf-8")
        return read_labels(tmp_path / "labels.txt", ["takes/a.mp4"], taught)["takes/a.mp4"]

    return read


@pytest.mark.parametrize("labels", [("clap", "come here"), ("10", "100")])
@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_its_intervals(read, export, labels):
    assert read(EXPORTS[export].format(*labels), labels) == [Truth(labels[0], 1.5, 2), Truth(labels[1], 61.25, 63)]


def test_numbers_as_labels_are_told_from_times_or_refused(read):
    assert read("1.000000\t2.000000\t3\n", ()) == [Truth("3", 1, 2)]
    assert read("1,2,3\n", ("1",)) == [Truth("1", 2, 3)]
    assert read("1,2,3\n", ("3",)) == [Truth("3", 1, 2)]
    assert read("10,2,3\n", ()) == [Truth("10", 2, 3)]
    with pytest.raises(InputError, match="add a header"):
        read("1,2,3\n", ("1", "3"))


def test_boris_pairs_states_that_overlap_and_keeps_points(read):
    events = ("clap,START,1", "wave,START,2", "nod,POINT,2.5", "clap,STOP,3", "wave,STOP,4")
    truths = read(TABULAR + "".join(SEEN.format(0, each) for each in events))
    assert set(truths) == {Truth("clap", 1, 3), Truth("wave", 2, 4), Truth("nod", 2.5, 2.5)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABULAR + SEEN.format(0, "clap,START,1"), "line 2: clap starts and never stops"),
        (TABULAR + SEEN.format(0, "clap,STOP,1"), "line 2: clap has 'STOP' where START"),
        (AGGREGATED + "one,player #1:a.mp4;b.mp4,0,,clap,STATE,70,71,b.mp4", "several videos"),
        ("Begin Time - PAL\tEnd Time - PAL\tsigns\n00:00:01:12\t00:00:02:00\tclap", "export it from ELAN with"),
        ("Begin Time - msec\tDuration - msec\tsigns\n1500\t500\tclap", "export it from ELAN with"),
        ("signs\t\t1.5\t2.0\t0.5\t\n", "annotations are all empty"),
        ("clap\t1.5\t2.0\ta note\n", "needs the columns"),
        ("signs\tAnna\t1\t2\tclap\n", "needs the columns"),
        ("1.000000\t2.000000\t\n", "line 1: has no label"),
    ],
)
def test_an_export_that_is_unfinished_or_ambiguous_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
