"""The picture of `bnc evaluate --plot`."""

import errno
import itertools
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from bnc_tools.cli import plot
from tests.helpers import EVALUATE, naming, refusal, write


@pytest.mark.parametrize(
    ("m", "name"), [(3, "{}"), (5, "a rather long class name {}"), (60, "k{}")]
)
def test_no_two_ticks_of_the_picture_touch(m, name, bnc, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(600) % m
    columns = {f"a long column name {i}": (y + rng.choice(9, 600)) % 9 for i in range(3)}
    pd.DataFrame(columns | {"y": [name.format(k) for k in y]}).to_csv("t.csv", index=False)
    figures = []
    own = plot._figure
    monkeypatch.setattr(plot, "_figure", lambda *given: figures.append(own(*given)) or figures[0])
    assert bnc(*EVALUATE, "--measure", "acc", "--plot", "p.png")[0] == 0
    figures[0].draw_without_rendering()
    for axes in figures[0].axes:
        for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [tick.get_window_extent().padded(1) for tick in ticks]
            assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.usefixtures("survey_csv")
def test_a_picture_that_cannot_be_written_leaves_the_old_one(bnc, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("p.png").write_bytes(b"\x89PNG old")
    monkeypatch.setattr("os.fsync", full)
    status, out, err = bnc(*EVALUATE, "--measure", "acc", "--plot", "p.png")
    assert (status, "900 rows" in out) == (2, True)
    assert naming("p.png", "No space").search(err)
    assert {p.name: p.read_bytes() for p in Path().glob("*") if p.name != "t.csv"} == {
        "p.png": b"\x89PNG old"
    }


@pytest.mark.usefixtures("survey_csv")
def test_the_picture_has_three_parts_and_keeps_text_as_text(bnc, monkeypatch):
    monkeypatch.setitem(pytest.importorskip("matplotlib").rcParams, "svg.fonttype", "none")
    Path("t.csv").write_text(Path("t.csv").read_text().replace("risk", "$a^$"))
    assert bnc(*EVALUATE, "--plot", "p.svg")[0] == 0
    words = " ".join(ElementTree.parse("p.svg").getroot().itertext())
    assert all(part in words for part in ("predicted", "The rarest class: 2", "$a^$", "3 of 3"))


def test_a_picture_that_cannot_be_drawn_is_refused_before_the_table_is_read(bnc, monkeypatch):
    words = ["evaluate", "absent.csv", "--target", "y", "--plot"]
    assert naming("p.txt", ".png").search(refusal(bnc, *words, "p.txt"))
    assert naming("no/p.png", "folder").search(refusal(bnc, *words, "no/p.png"))
    monkeypatch.setitem(sys.modules, "matplotlib.backend_bases", None)
    assert naming("--plot", "matplotlib").search(refusal(bnc, *words, "p.png"))


def test_two_long_questions_are_told_apart_in_the_picture(bnc):
    import matplotlib

    a, b = np.random.default_rng(0).integers(2, size=(2, 300))
    start = "How often in the last twelve months have you "
    write({start + "flown?": a, start + "sailed?": b, "y": a + b})
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert bnc(*EVALUATE, "--plot", "p.svg")[0] == 0
    assert all(word in Path("p.svg").read_text() for word in ("flown", "sailed"))
