"""Files that do not line up, outputs, and notes."""

import csv
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest

from bnc_tools import load
from tests.defaults.helpers import EVALUATE, FIT, noise, refusal, write


def test_a_file_without_a_header_must_have_training_s_columns_or_just_its_features(bnc):
    Path("t.csv").write_text("0,0,1,5,9\n1,1,0,6,9\n" * 10)
    bnc("fit", "t.csv", "--no-header", "--target", 1, "--ignore", 5, "-o", "m")
    for row in ("1,1,0,6,9", "1,0,6"):
        Path("q.csv").write_text(row + "\n")
        assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")
    Path("q.csv").write_text("1,0,6,9\n")
    assert re.findall(r"\d", refusal(bnc, "predict", "m", "q.csv")) == ["4", "3", "5"]


def test_cells_of_two_lines_do_not_mislead_the_separator(bnc):
    notes = ['"late,\nand wet"' if k % 10 == 0 else "none" for k in range(60)]
    rows = [f"{note};{k},5;{k // 30}\n" for k, note in enumerate(notes)]
    Path("t.csv").write_text("note;x;y\n" + "".join(rows))
    assert bnc(*FIT)[0] == 0
    assert load("m").predict({"note": ["none"] * 2, "x": [3.5, 50]}).tolist() == [0, 1]


def test_a_dash_is_no_name_for_a_model(bnc):
    write(noise(30))
    assert "standard output" in refusal(bnc, *FIT[:-1], "-")
    assert os.listdir() == ["t.csv"]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_saving_over_another_user_s_model_keeps_its_owner(bnc):
    write(noise(30))
    bnc(*FIT)
    os.chown("m", 1234, 4321)
    bnc(*FIT)
    assert (os.stat("m").st_uid, os.stat("m").st_gid) == (1234, 4321)


@pytest.mark.parametrize("separator", ";\t")
def test_a_kept_cell_is_quoted_where_another_separator_would_bare_a_formula(separator, bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    bnc(*FIT)
    write({"note": [f"a{separator}=1+1"], "x": [0]}, "q.csv")
    out = bnc("predict", "m", "q.csv", "--keep", "note", "--separator", "comma")[1]
    assert out.splitlines()[1].startswith(f'"a{separator}=1+1",')
    assert list(csv.reader(io.StringIO(out)))[1][0] == f"a{separator}=1+1"


def test_two_long_questions_are_told_apart_in_the_picture(bnc):
    import matplotlib

    a, b = np.random.default_rng(0).integers(2, size=(2, 300))
    start = "How often in the last twelve months have you "
    write({start + "flown?": a, start + "sailed?": b, "y": a + b})
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert bnc(*EVALUATE, "--plot", "p.svg")[0] == 0
    assert all(word in Path("p.svg").read_text() for word in ("flown", "sailed"))


def test_only_what_could_change_a_figure_or_a_decision_is_noted_and_once(bnc):
    labels = np.random.default_rng(0).choice(["p", "q", "r"], 300, p=[0.8, 0.15, 0.05])
    write(noise(300).assign(y=labels, word=["u", "v"] * 149 + ["w", "x"]))
    for options in ([], ["--json"]):
        _, out, err = bnc(*EVALUATE, *options)
        assert (out + err).count("are nominal") == 1
        assert "summed out" not in out + err and "balanced" not in out + err
    write(noise(300).assign(word=["u", "v"] * 130 + [f"w{k}" for k in range(40)]))
    assert "'word' in 40" in bnc(*EVALUATE, "--require", "y", "word")[2]
