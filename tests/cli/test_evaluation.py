"""`bnc evaluate` tells the truth about a result, and `bnc predict` explains one."""

import csv
import errno
import itertools
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from bnc_ref import datasets, measures
from bnc_tools import BNClassifier, load
from bnc_tools.cli import plot
from test_properties import close
from tests.classifier.test_estimator import PAPER
from tests.classifier.test_tuning import survey

EVALUATE = ["evaluate", "s.csv", "--target", "y", "--folds", 3]


@pytest.fixture(autouse=True)
def table(bnc):
    """One weak measurement, so that the rare class is never the likeliest, and one of noise."""
    X, y = survey(900, 0)
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"risk": (X["p"] + rng.normal(size=900)).round(), "noise": rng.choice(4, 900)})
    X.assign(y=y).to_csv("s.csv", index=False)
    return X, y


@pytest.mark.filterwarnings("ignore:column")
def test_every_figure_is_that_of_the_held_out_rows(bnc, table):
    (X, y), found = table, json.loads(bnc(*EVALUATE, "--json", "--decision", "balanced")[1])
    folds = datasets.stratified_folds(y, 3)
    posterior, bayes, x = np.zeros((900, 3)), np.zeros((900, 3)), np.zeros(900)
    naive = {"start": "naive_bayes", "required": [("class", k) for k in X], "max_parents": 0}
    naive |= PAPER
    for test in (folds == k for k in range(3)):
        model = BNClassifier(decision="balanced").fit(X[~test], y[~test])
        posterior[test], x[test] = model.predict_proba(X[test]), model.predict(X[test])
        bayes[test] = BNClassifier(**naive).fit(X[~test], y[~test]).predict_proba(X[test])
    own, baselines = found["results"]["cll"], found["baselines"]
    assert own["precision"] == close(metrics.precision_score(y, x, average=None))
    assert own["log_loss"] == close(metrics.log_loss(y, posterior))
    aucs = [
        metrics.roc_auc_score(y[folds == k], posterior[folds == k], multi_class="ovo")
        for k in range(3)
    ]
    assert own["auc"] == close(np.mean(aucs))
    assert baselines["naive_bayes"]["log_loss"] == close(metrics.log_loss(y, bayes))
    largest = baselines["largest_class"]
    assert (largest["confusion"][0], largest["auc"]) == (np.bincount(y).tolist(), 0.5)
    gap = found["differences"][0]
    assert (gap["of"], gap["minus"]) == ("cll", "largest_class")
    assert gap["im"] == close(own["measures"]["im"] - largest["measures"]["im"])
    assert gap["im_interval"][0] < gap["im"] < gap["im_interval"][1]


def test_the_text_leads_with_the_verdict_and_the_class_that_is_never_found(bnc, table):
    lead = bnc(*EVALUATE)[1].split("95% interval")[0]
    assert re.search(r"IM by cll is .* largest class: \S+ \(\S+ to \S+\)", lead)
    assert re.search(
        rf"class 2 is almost never predicted: \d of its {sum(table[1] == 2)} rows", lead
    )
    assert "--decision balanced" in lead
    assert "never predicted" not in bnc(*EVALUATE, "--decision", "balanced")[1]


def test_a_key_factor_matters_in_every_fold_and_noise_does_not(bnc):
    words = [*EVALUATE, "--json", "--require", "y", "noise", "--require", "y", "risk"]
    (risk,) = json.loads(bnc(*words)[1])["results"]["cll"]["key_factors"]
    assert (risk["column"], risk["folds_mattered"], risk["folds_used"]) == ("risk", 3, 3)


def test_the_text_and_the_picture_name_the_target_the_settings_and_the_rule(bnc, monkeypatch):
    monkeypatch.setitem(pytest.importorskip("matplotlib").rcParams, "svg.fonttype", "none")
    out = bnc(*EVALUATE, "--max-parents", 1, "--decision", "im", "--plot", "p.svg")[1]
    for words in (out, " ".join(ElementTree.parse("p.svg").getroot().itertext())):
        for part in ("Target: y", "--measure cll --max-parents 1", "Decision rule: im"):
            assert part in words


@pytest.mark.parametrize(
    ("m", "name"), [(3, "{}"), (5, "a rather long class name {}"), (60, "k{}")]
)
def test_no_two_ticks_of_the_picture_touch(m, name, bnc, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(600) % m
    columns = {f"a long column name {i}": (y + rng.choice(9, 600)) % 9 for i in range(3)}
    pd.DataFrame(columns | {"y": [name.format(k) for k in y]}).to_csv("s.csv", index=False)
    figures = []
    own = plot._figure
    monkeypatch.setattr(plot, "_figure", lambda *given: figures.append(own(*given)) or figures[0])
    assert bnc(*EVALUATE, "--measure", "acc", "--plot", "p.png")[0] == 0
    figures[0].draw_without_rendering()
    for axes in figures[0].axes:
        for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [tick.get_window_extent().padded(1) for tick in ticks]
            assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_a_picture_that_cannot_be_written_leaves_the_old_one(bnc, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("p.png").write_bytes(b"\x89PNG old")
    monkeypatch.setattr("os.fsync", full)
    status, out, err = bnc(*EVALUATE, "--measure", "acc", "--plot", "p.png")
    assert (status, "cannot write p.png: No space" in err, "900 rows" in out) == (2, True, True)
    assert {p.name: p.read_bytes() for p in Path().glob("*") if p.name != "s.csv"} == {
        "p.png": b"\x89PNG old"
    }


def test_predict_notes_once_that_its_rule_chose_another_class_than_the_likeliest(bnc):
    bnc("fit", "s.csv", "--target", "y", "--decision", "balanced", "-o", "m")
    _, out, err = bnc("predict", "m", "s.csv")
    rows = np.array(list(csv.reader(out.splitlines()))[1:], dtype=float)
    others = sum(rows[:, 0] != rows[:, 1:].argmax(axis=1))
    assert re.findall(r"in (\d+) of 900 rows, .* not the likeliest", err) == [str(others)]
    assert "likeliest" not in bnc("predict", "m", "s.csv", "--decision", "likeliest")[2]


def test_a_nominal_class_that_a_fold_lacks_is_evaluated_with_costs(bnc):
    Path("n.csv").write_text("x,y\n" + "p,a\nq,b\n" * 6 + "q,c\n")
    Path("costs.csv").write_text("predicted,b,c\na,0,\nb,,7\n")
    out = bnc("evaluate", "n.csv", "--target", "y", "--decision", "costs.csv", "--json")[1]
    assert np.sum(json.loads(out)["results"]["cll"]["confusion"], axis=0).tolist() == [6, 6, 1]


def test_a_file_of_costs_may_not_name_a_prediction_twice(bnc):
    Path("costs.csv").write_text("predicted,1,2\n0,50,\n0,,50\n")
    assert "two rows for one predicted class" in bnc(*EVALUATE, "--decision", "costs.csv")[2]


def test_the_picture_has_three_parts_and_keeps_text_as_text(bnc, monkeypatch):
    monkeypatch.setitem(pytest.importorskip("matplotlib").rcParams, "svg.fonttype", "none")
    Path("s.csv").write_text(Path("s.csv").read_text().replace("risk", "$a^$"))
    assert bnc(*EVALUATE, "--plot", "p.svg")[0] == 0
    words = " ".join(ElementTree.parse("p.svg").getroot().itertext())
    assert all(part in words for part in ("predicted", "The rarest class: 2", "$a^$", "3 of 3"))


def test_a_picture_that_cannot_be_drawn_is_refused_before_the_table_is_read(bnc, monkeypatch):
    words = ["evaluate", "absent.csv", "--target", "y", "--plot"]
    assert "must end in .png" in bnc(*words, "p.txt")[2]
    assert "there is no folder" in bnc(*words, "no/p.png")[2]
    monkeypatch.setitem(sys.modules, "matplotlib.backend_bases", None)
    assert "--plot needs matplotlib" in bnc(*words, "p.png")[2]


def test_predict_keeps_columns_gives_reasons_and_feeds_score(bnc, table):
    X, y = table
    X.assign(y=y, id=[f"00{i}" for i in range(900)]).to_csv("new.csv", index=False)
    bnc("fit", "s.csv", "--target", "y", "--tune", "--decision", "balanced", "-o", "m")
    out, model = bnc("predict", "m", "new.csv", "--keep", "id,y", "--why")[1], load("m")
    header, *rows = csv.reader(out.splitlines())
    assert (header, rows[7][0]) == (["id", "y", "predicted", "p(0)", "p(1)", "p(2)", "why"], "007")
    row = model.explain(X)[:, 0].argmin()
    assert rows[row][-1].startswith(f"risk = {X['risk'][row]} ({-model.explain(X)[row, 0]:+.2f})")
    Path("p.csv").write_text(out)
    scored = json.loads(
        bnc("score", "p.csv", "--true", "y", "--predicted", "predicted", "--json")[1]
    )
    assert scored["confusion"] == measures.confusion_matrix(y, model.predict(X), 3).tolist()
    likeliest = list(
        csv.reader(bnc("predict", "m", "new.csv", "--decision", "likeliest")[1].splitlines())
    )
    assert [int(row[0]) for row in likeliest[1:]] == model.predict_proba(X).argmax(axis=1).tolist()
    assert (
        "which the output has already"
        in bnc("predict", "m", "p.csv", "--what-if", "--keep", ",".join(header))[2]
    )


@pytest.mark.parametrize("text", ["", "risk\n", "risk,noise\n,\n"])
def test_a_what_if_file_with_no_values_gives_the_base_rates(text, bnc, table):
    bnc(
        "fit",
        "s.csv",
        "--target",
        "y",
        "--forbid",
        "risk",
        "y",
        "--forbid",
        "noise",
        "y",
        "-o",
        "m",
    )
    Path("q.csv").write_text(text)
    _, row = csv.reader(bnc("predict", "m", "q.csv", "--what-if", "--why")[1].splitlines())
    assert list(map(float, row[1:4])) == close((np.bincount(table[1]) + 0.5) / 901.5)
