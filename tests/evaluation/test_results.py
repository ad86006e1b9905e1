"""An evaluation's figures, key factors, and signs of labels that are mixed up.

There is no finding without evidence. A finding vanishes on noise, appears on a planted signal, and
survives changes that mean nothing.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from sklearn import metrics

from bnc_ref import datasets
from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import (
    BETTER,
    EVALUATE,
    MISMATCH,
    PAPER,
    REPLIES,
    SCORE,
    mixed_noise,
    naming,
    planted,
    right_mostly,
    success,
    write_predictions,
)

MISMATCHES = {
    "from 0, and never 0": lambda t, p: (t + 1, p.clip(1)),
    "swapped": lambda t, p: (t % 2, 1 - p % 2),
    "encoded in another order": lambda t, p: (REPLIES[t], REPLIES[(p + 1) % 4]),
    "two of four swapped": lambda t, p: (REPLIES[t], REPLIES[[1, 0, 2, 3]][p]),
}


@pytest.mark.parametrize("spoil", MISMATCHES.values(), ids=MISMATCHES)
def test_labels_that_do_not_match_are_never_better(spoil, bnc):
    write_predictions(*spoil(*right_mostly(4)))
    out = bnc(*SCORE)[1]
    assert (BETTER in out, MISMATCH in out) == (False, True)
    _, out, err = bnc(*SCORE, "--json")
    assert json.loads(out)["warnings"][0] in err


@pytest.mark.parametrize("m", [2, 4, 20])
def test_labels_that_match_get_no_such_warning(m, bnc):
    true, predicted = right_mostly(m)
    write_predictions(
        true, np.append(predicted[:-1], m)
    )  # a class that happens to be in no true row
    out = bnc(*SCORE)[1]
    assert naming(BETTER, "largest class").search(out) and MISMATCH not in out


def test_two_swapped_labels_of_many_are_seen(bnc):
    true = np.arange(800) % 8
    write_predictions(true, np.take([1, 0, 2, 3, 4, 5, 6, 7], true))
    assert naming("100 rows", "predicted", 0, 100, "truly 1").search(bnc(*SCORE)[1])


@pytest.mark.filterwarnings("ignore:column")
def test_every_figure_is_that_of_the_held_out_rows(bnc, survey_csv):
    (X, y), found = survey_csv, json.loads(bnc(*EVALUATE, "--json", "--decision", "balanced")[1])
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


@pytest.mark.usefixtures("survey_csv")
def test_a_key_factor_matters_in_every_fold_and_noise_does_not(bnc):
    words = [*EVALUATE, "--json", "--require", "y", "noise", "--require", "y", "risk"]
    (risk,) = json.loads(bnc(*words)[1])["results"]["cll"]["key_factors"]
    assert (risk["column"], risk["folds_mattered"], risk["folds_used"]) == ("risk", 3, 3)


def test_score_has_the_baseline_and_the_interval(bnc):
    Path("p.csv").write_text("t,p\n" + "0,0\n" * 60 + "1,1\n" * 30 + "1,0\n" * 10)
    words = ["score", "p.csv", "--true", "t", "--predicted", "p"]
    found = json.loads(bnc(*words, "--json")[1])
    assert found["baselines"]["largest_class"]["confusion"] == [[60, 40], [0, 0]]
    assert found["im_interval"][0] < found["measures"]["im"] < found["im_interval"][1]
    assert naming("predictions", BETTER, "largest class").search(bnc(*words)[1])


class Kind(NamedTuple):
    shares: list[float]
    ordinal: bool
    options: str


KINDS = {
    "two even": Kind([0.5, 0.5], True, "--alpha 2"),
    "two uneven": Kind([0.88, 0.12], True, "--measure cll --tune --decision im"),
    "three nominal": Kind([0.9, 0.07, 0.03], False, "--measure cll --decision im"),
    "five ordered": Kind([0.26, 0.17, 0.2, 0.19, 0.18], True, "--measure im --decision im"),
    "four nominal": Kind([0.25] * 4, False, "--measure im --tune --start naive_bayes"),
}
kinds = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


class Findings(NamedTuple):
    is_better: bool
    factors: list[str]  # of `evaluate`
    shown: list[str]  # of the fitted model
    recall: list[float]


def findings(bnc, table, kind, *more):
    table.to_csv("t.csv", index=False)
    words = ["t.csv", "--target", "y", *kind.options.split(), *more]
    words += [] if kind.ordinal else ["--nominal"]
    found = json.loads(success(bnc, "evaluate", *words, "--folds", 3, "--json")[0])
    (result,) = found["results"].values()
    assert "--group" not in success(bnc, "fit", *words, "-o", "m")[1]  # no sign of people
    model = load("m")
    return Findings(
        is_better=found["differences"][-1]["im_interval"][1] < 0,  # than the best constant
        factors=[factor["column"] for factor in result["key_factors"]],
        shown=model.feature_names_in_[model.feature_importances_ > 0].tolist(),
        recall=result["recall"],
    )


@kinds
@pytest.mark.parametrize("seed", range(2))
def test_on_noise_there_is_no_gain_and_no_key_factor(kind, seed, bnc):
    assert findings(bnc, mixed_noise(kind.shares, seed), kind)[:3] == (False, [], [])
    assert re.search(r"Key factors.*\n +none ", bnc("show", "m")[1])


@kinds
def test_a_planted_signal_is_a_gain_and_the_one_key_factor_and_finds_the_rare_class(kind, bnc):
    found = findings(bnc, planted(kind.shares), kind)
    assert found[:3] == (True, ["cause"], ["cause"])
    assert min(found.recall) > 0.7


@kinds
def test_a_finding_survives_shuffled_rows_other_names_and_more_noise(kind, bnc):
    names = ["q", "B", "zz", "a", "m"][: len(kind.shares)]
    table = planted(kind.shares).sample(frac=1, random_state=0).rename(columns={"cause": "z z"})
    days = np.random.default_rng(5).integers(150, size=len(table))
    table = table.assign(y=np.take(names, table["y"]), date=np.datetime64("2024-01-01") + days)
    order = ["--order", ",".join(names)] if kind.ordinal else []
    assert findings(bnc, table.iloc[:, ::-1], kind, *order)[:3] == (True, ["z z"], ["z z"])
