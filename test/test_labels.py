import csv

import numpy as np
import pytest

from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.labels import read_labels
from bimanual_ros.evaluation.scoring import Truth


@pytest.fixture
def read(tmp_path):
    def read(text, sources=("takes/a.mp4",)):
        (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_labels(tmp_path / "labels.csv", sources, ("clap", "été"))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "label,start,end\nclap,1.5,2\nété,61.25,63\n",
        "clap,1.5,2\nété,61.25,63",
        "\ufeffLabel;Start;End\r\nclap;1,5;2\r\nété;61,250;63\r\n",
        "label\tstart\tend\nclap\t1.5\t2\nété\t61.25\t63\n",
        'label,start,end\nclap,"1,5",2\nété,"61,25",63\n',
        "Monday's takes,,\n\n,,\nlabel, start, end,,\n CLAP , 1.5 , 2,,\n,,\n# a note\ne\u0301te\u0301,61.25,63,,\n\n",
        "sep=;\nEnd (s);notes;Gesture;start_time\n2;;clap;1.5\n63;late, shaky;été;61.25\n",
        "label,start,end\nclap,0:01.5,2 s\nété,00:01:01.25,6.3E+01\n",
        "label,start,end\nclap,1.5,2\nlabel,start,end\nété,61.25,63\n",
        "label,start,end\nclap,1.5,2\nété,61.25,63\nTotal,62.75,65\n",
        "File name,label,start,end\nA.MP4,clap,1.5,2\ntakes\\a,été,61.25,63\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, text):
    assert read(text) == {"takes/a.mp4": [Truth("clap", 1.5, 2), Truth("été", 61.25, 63)]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs the columns label, start and end"),
        ("label,start_frame,end_frame\nclap,1,2", "needs the columns"),
        ("label,start (ms),end (ms)\nclap,1,2", "needs the columns"),
        ("label,start,end\nclap,soon,2", "line 2: start 'soon' is not a time"),
        ("clap,soon,2\nclap,3,4", "needs the columns"),
        ("label,start,end\nclap,nan,2", "line 2: start 'nan'"),
        ("label,start,end\nclap,-1,2", "line 2: start '-1'"),
        ("label,start,end\n\nclap,1", "line 3: end ''"),
        ("label,start,end\n,1,2", "line 2: has no label"),
        ("label,start,end\nclap,3,2", "line 2: ends at 2 s, before"),
        ("label,start,end\nclap,1,5,2,5", "line 2: has more cells"),
        ('label,start,end\nclap,"1,250","1,252"', "line 2: start '1,250' may be grouped thousands"),
        ("label;start;end\nclap;999,5;1.001", "line 2: end '1.001' may be grouped thousands"),
        ("label,start,end\nété,1,2".encode("cp1252"), "not UTF-8"),
        ("source,label,start,end\nb.mp4,clap,1,2", "names none of the recordings given, only b.mp4"),
    ],
)
def test_a_file_that_is_wrong_or_ambiguous_is_refused_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=f"labels.csv: .*{cause}"):
        read(text)


def test_rows_go_to_the_recordings_that_they_name(read, caplog):
    truths = read("bag,label,start,end\nb,clap,1,2\nc.mp4,clap,3,4", ["takes/a.mp4", "bags/b/"])
    assert truths == {"takes/a.mp4": [], "bags/b/": [Truth("clap", 1, 2)]}
    assert "passing over the rows for c.mp4" in caplog.text
    with pytest.raises(InputError, match="column `source`"):
        read("clap,1,2", ["a.mp4", "b.mp4"])
    with pytest.raises(InputError, match="could be any of"):
        read("file,label,start,end\na.mp4,clap,1,2", ["x/a.mp4", "y/a.mp4"])


def test_any_label_survives_a_spreadsheets_export(tmp_path):
    rng = np.random.default_rng(0)
    for separator in ",;\t" * 20:
        truths = [Truth(f"x{''.join(rng.choice([*list('a1 ,;|#<=é'), chr(34)], 5))}y", n, n + 0.5) for n in range(4)]
        with (tmp_path / "labels.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [("label", "start", "end"), *((truth.label, truth.start, truth.end) for truth in truths)]
            csv.writer(file, delimiter=separator).writerows(rows)
        assert read_labels(tmp_path / "labels.csv", ["a"]) == {"a": truths}
