"""The command line, as a user meets it."""

import csv
import json
import math
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from bnc_ref import datasets, measures
from bnc_tools import load
from bnc_tools.classifier import searches
from test_properties import close
from tests.classifier.test_estimator import ORDER, fitted, patients
from tests.conftest import ROOT

FIT = ["fit", "t.csv", "--target", "severity", "--order", "low,medium,high", "-o", "m.json"]


@pytest.fixture(autouse=True)
def table(bnc):
    X, y = patients()
    X.assign(severity=y).to_csv("t.csv", index=False)


def rows_of(text):
    return list(csv.reader(text.splitlines()))


def test_the_demo_compares_two_measures(bnc):
    status, out, _ = bnc("demo")
    assert (status, out.count("class -> "), out.count("  recall ")) == (0, 2, 2)
    first = np.array([line.split()[1:5] for line in out.split("true")[1].splitlines()[1:5]], int)
    assert re.search(rf"^acc +higher +{first.trace() / 400:.3f} +0\.\d+$", out, re.MULTILINE)


def test_fit_predict_and_show_are_the_estimator_s(bnc):
    assert bnc(*FIT)[0] == 0
    header, *rows = rows_of(bnc("predict", "m.json", "t.csv")[1])
    X, model = patients()[0], fitted()
    assert header == ["predicted", "p(low)", "p(medium)", "p(high)"]
    assert [row[0] for row in rows] == model.predict(X).tolist()
    assert np.array(rows)[:, [3, 1, 2]].astype(float) == close(model.predict_proba(X))
    for form in ("text", "dot", "xmlbif"):
        assert bnc("show", "m.json", "--format", form)[1] == model.export(form)
    assert "severity: low < medium < high" in bnc("show", "m.json")[1]


def test_predict_gives_one_row_for_each_input_row(bnc):
    bnc(*FIT)
    Path("new.csv").write_text("town,SMOKER,age\na,yes,70\n,,\n\nd,no,25\n")
    _, out, err = bnc("predict", "m.json", "new.csv")
    assert [row[0] for row in rows_of(out)] == ["predicted", "high", "medium", "low"]
    assert "column 'town': 2 missing or new value(s)" in err
    Path("one.csv").write_text("smoker\nyes\n")
    assert "has no column 'age'" in bnc("predict", "m.json", "one.csv")[2]
    what_if = rows_of(bnc("predict", "m.json", "one.csv", "--what-if")[1])
    assert float(what_if[1][1]) < 0.05  # a smoker is never "low"


def test_without_a_header_columns_go_by_number_with_or_without_the_target(bnc):
    Path("a.data").write_text("yes,u,1\nno,v,1\nyes,u,2\nno,v,2\n" * 3)
    Path("b.data").write_text("v,1\nu,2\n")
    bnc("fit", "a.data", "--no-header", "--target", 1, "-o", "m")
    for file, expected in [("a.data", ["yes", "no"] * 6), ("b.data", ["no", "yes"])]:
        assert [r[0] for r in rows_of(bnc("predict", "m", file, "--no-header")[1])[1:]] == expected


def test_options_reach_the_estimator(bnc):
    bnc(*FIT, "--search", "abc_miner", "--measure", "jaccard", "--ignore", "town", "--seed", 3)
    params = load("m.json").get_params()
    assert (params["search"], params["measure"], params["random_state"]) == (
        "abc_miner",
        "jaccard",
        3,
    )
    assert load("m.json").n_features_in_ == 2
    bnc(*FIT, "--require", "town", "severity", "--forbid", "severity", "age", "--max-parents", 2)
    assert ("town", "severity") in load("m.json").arcs_
    assert ("severity", "age") not in load("m.json").arcs_


def test_what_is_left_out_has_no_say_in_how_the_rest_is_read(bnc):
    rows = '"1,2",x,1.250,a\n"1,3",y,2.250,b\n' * 4
    Path("w.csv").write_text(f"tags,leak,w,y\n{rows},,Total,\n")
    bnc("fit", "w.csv", "--target", "Y", "--ignore", "tags", "--ignore", "leak", "-o", "m")
    assert [(v.name, v.values) for v in load("m")._fitted.variables] == [("w", (1.25, 2.25))]
    Path("q.csv").write_text('W,tags\n2.250,"1,2"\n')
    for options in ([], ["--what-if"]):
        assert rows_of(bnc("predict", "m", "q.csv", *options)[1])[1][0] == "b"


def test_a_known_level_is_never_a_gap(bnc):
    Path("n.csv").write_text("region,y\n" + "NA,None\nEU,1\nAS,2\n" * 4)
    assert "'None': 4" in bnc("fit", "n.csv", "--target", "y", "-o", "m")[2]
    bnc("fit", "n.csv", "--target", "y", "--order", "None,1,2", "--missing", "", "-o", "m")
    _, out, err = bnc("predict", "m", "n.csv")
    assert ([row[0] for row in rows_of(out)[1:4]], err) == (["None", "1", "2"], "")
    assert (
        "'NA': 4" in bnc("fit", "n.csv", "--target", "region", "--order", "NA,EU,AS", "-o", "m")[2]
    )


def test_rows_without_a_target_are_counted(bnc):
    with open("t.csv", "a") as file:
        file.write("30,no,a,\n40,no,a,NA\n")
    err = bnc(*FIT)[2]
    assert "2 row(s) without 'severity' are left out, the first at line 242" in err
    assert "240 rows" in err


@pytest.mark.filterwarnings("ignore:column")
def test_evaluate_is_a_cross_validation_of_the_estimator(bnc):
    result = json.loads(
        bnc("evaluate", *FIT[1:6], "--measure", "im,acc", "--json", "--folds", 3)[1]
    )
    X, y = patients()
    true = y.map(ORDER.index).to_numpy()
    folds, predicted = datasets.stratified_folds(true, 3), np.zeros(240)
    for k in range(3):
        model = fitted(X[folds != k], y[folds != k], measure="acc")
        predicted[folds == k] = list(map(ORDER.index, model.predict(X[folds == k])))
    confusion = measures.confusion_matrix(true, predicted, 3)
    assert (result["classes"], list(result["results"])) == (ORDER, ["im", "acc"])
    assert result["results"]["acc"]["confusion"] == confusion.tolist()
    assert result["results"]["acc"]["recall"] == close(confusion.diagonal() / confusion.sum(axis=0))


def test_a_class_of_one_row_can_be_evaluated(bnc):
    Path("r.csv").write_text("x,y\n" + "a,0\nb,0\n" * 5 + "b,1\n")
    result = json.loads(bnc("evaluate", "r.csv", "--target", "y", "--json")[1])
    assert result["results"]["cll"]["confusion"] == [[10, 1], [0, 0]]


def test_score_knows_the_order_or_says_that_there_is_none(bnc):
    def score(content, *options):
        Path("s.csv").write_text("t,p\n" + content)
        _, out, err = bnc("score", "s.csv", "--true", "t", "--predicted", "p", "--json", *options)
        return json.loads(out), err

    words = "low,medium\nmedium,medium\nhigh,medium\n"
    assert score(words, *FIT[4:6])[0]["measures"]["mae"] == close(2 / 3)
    nominal, err = score(words)
    assert (nominal["measures"]["es"], nominal["measures"]["im"]) == (None, 0)
    assert "nominal" in err and "--order" in err
    assert "--order" in bnc("score", "s.csv", "--true", "t", "--predicted", "p")[1]
    numbers = score("1,2.0\n2,2.0\n10,2.0\n")[0]
    assert numbers["classes"] == [1, 2, 10]
    assert numbers["measures"]["im"] == close(2 / 3 * math.log(2))
    gapped = score("0,3\n3,3\n", "--order", "0,1,2,3")[0]
    assert (gapped["measures"]["mae"], gapped["recall"]) == (1.5, [0, None, None, 1])


def test_labels_that_a_spreadsheet_would_run_stay_text_and_can_be_scored(bnc):
    labels = ["=1+1", "+a", "-b", "@c", "'=d", "-1", "plain"]
    Path("f.csv").write_text("x,y\n" + "".join(f"k{i},{y}\n" for i, y in enumerate(labels)) * 4)
    bnc("fit", "f.csv", "--target", "y", "--measure", "acc", "-o", "m")
    header, *rows = rows_of(bnc("predict", "m", "f.csv")[1])
    assert [row[0] for row in rows[:7]] == ["'=1+1", "'+a", "'-b", "'@c", "''=d", "-1", "plain"]
    assert all(name.startswith("p") for name in header)
    Path("s.csv").write_text(
        "t,p\n" + "".join(f"{y},{r[0]}\n" for y, r in zip(labels, rows, strict=False))
    )
    scored = json.loads(bnc("score", "s.csv", "--true", "t", "--predicted", "p", "--json")[1])
    assert (scored["measures"]["acc"], scored["classes"]) == (close(1), sorted(labels))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "required: COMMAND"),
        ("fit t.csv -o m", "required: --target"),
        ("fit no.csv --target y -o m", "no.csv: No such file"),
        ("fit . --target y -o m", "Is a directory"),
        ("fit t.csv --target y -o m", "no column 'y', only 'age', 'smoker'"),
        ("fit t.csv --target 4 -o m", "--no-header"),
        ("fit t.csv --target age -o m", "continuous"),
        ("fit t.csv --target smoker -o t.csv", "a file of another kind"),
        ("fit t.csv --target smoker -o no/m", "there is no folder"),
        ("fit t.csv --target smoker -o .", "not a regular file"),
        ("fit t.csv --target smoker -o m --order no,maybe", "lacks 'yes'"),
        ("fit t.csv --target smoker -o m --order no,yes --nominal", "contradict"),
        ("fit t.csv --target smoker -o m --encoding klingon", "no encoding called"),
        ("fit t.csv --target smoker -o m --seed -1", "seed must be"),
        ("fit t.csv --target smoker -o m --alpha two", "--alpha must be numbers"),
        ("fit t.csv --target smoker -o m --alpha ''", "--alpha must be numbers"),
        ("fit t.csv --target smoker -o m --alpha 0.5", "at least 1, not 0.5"),
        ("fit t.csv --target smoker -o m --alpha 2 --measure acc", "not for --measure acc"),
        ("fit t.csv --target smoker -o m --start full", "start must be among"),
        ("fit t.csv --target smoker -o m --start ''", "start must name at least one"),
        ("fit t.csv --target smoker -o m --start tan --search abc_miner", "for hill climbing"),
        ("fit t.csv --target smoker -o m --max-candidates -1", "max_candidates must be"),
        ("evaluate t.csv --target smoker --max-candidates -9", "max_candidates must be"),
        ("evaluate t.csv --target smoker --start ''", "start must name at least one"),
        ("evaluate t.csv --target smoker --measure acc,auc", "not 'auc'"),
        ("evaluate t.csv --target smoker --measure ''", "names no measure"),
        ("evaluate t.csv --target smoker --folds 1", "number of folds"),
        ("predict t.csv t.csv", "is no model file"),
        ("show no.json", "No such file"),
        ("score t.csv --true smoker --predicted smoker --alpha 0", "alpha must be"),
    ],
)
def test_a_mistake_gets_one_line(command, cause, bnc):
    status, out, err = bnc(*shlex.split(command))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_the_options_that_shorten_a_fit_reach_the_model(bnc):
    assert bnc(*FIT, "--alpha", "2, 4.5", "--start", "tan,empty", "--max-candidates", 1)[0] == 0
    found = load("m.json").get_params()
    assert repr([found[k] for k in ("alpha", "start", "max_candidates")]) == (
        "[[2, 4.5], ('tan', 'empty'), 1]"
    )
    assert bnc("evaluate", *FIT[1:-2], "--measure", "acc,im_alpha", "--alpha", 3)[0] == 0


def test_an_evaluation_warns_once_of_all_its_fits(bnc, monkeypatch):
    monkeypatch.setattr(searches, "_SLOW", 1)
    err = bnc("evaluate", *FIT[1:-2], "--measure", "acc,im")[2]
    assert err.count("may take minutes") == 1


@pytest.mark.parametrize(
    ("words", "stage"),
    [(["fit", "-o", "m"], b"learning"), (["evaluate", "--folds", "2"], b"fold 2/2, im_alpha")],
)
def test_progress_shows_on_a_terminal(words, stage):
    pty = pytest.importorskip("pty")
    header = ",".join("abcdefghijklmnopqrsy")
    np.savetxt("big.csv", datasets.artificial(8)[:400], "%d", ",", header=header, comments="")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "bnc_tools", *words, "big.csv", "--target", "y"]
    command += ["--measure", "im_alpha"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env), suppress(OSError):
        os.close(theirs)
        shown = b""
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    line = rb"\d s %s: start \w+, alpha \d+, step \d+, score -?\d\.\d+, search \d+/36" % stage
    assert re.search(line + rb"(.|\n)*\x1b\[K(bnc: saved|400 rows)", shown)
