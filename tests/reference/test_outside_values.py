"""The reference against values from elsewhere: the authors' program, scikit-learn and pycm."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pycm
import pytest
from sklearn import metrics
from sklearn.naive_bayes import CategoricalNB

import bnc_ref
from bnc_ref import datasets, measures, search
from test_properties import close, for_all, matrices, value
from tests.helpers import ROOT


def expected(data_folder, name):
    path = data_folder.parent / "expected" / name
    if not path.exists():
        pytest.skip(f"there is no expected/{name} beside BNC_DATA")
    return json.loads(path.read_text())


def test_every_printed_matrix_has_its_15_digit_values(data_folder):
    entries = expected(data_folder, "paper_matrices.json")["matrices"]
    assert len(entries) == 23
    for name, entry in entries.items():
        c = entry["matrix"]
        ours = {k: value(k, c) for k in measures.NAMES[:8]} | {"mi_bits": measures.mi(c, base=2)}
        assert ours == close({k: v or 0 for k, v in entry["computed"].items()}), name


def test_every_run_of_the_authors_program_is_reproduced(data_folder):
    index = json.loads((data_folder / "paper" / "index.json").read_text())
    runs = expected(data_folder, "original_runs.json")["runs"]
    assert len(runs) == 8
    for run in runs:
        path, entry = data_folder / "paper" / f"{run['data']}.csv", index[run["data"]]
        rows, n = np.loadtxt(path, delimiter=",", skiprows=1), entry["train_rows"]
        learned = bnc_ref.learn(
            rows[:n], measure=run["measure"], alpha=run["alpha"], start=run["start"],
            folds=np.minimum(np.arange(n) // (n // 4), 3), cardinalities=entry["cardinalities"],
        )  # fmt: skip
        predicted = learned.network.predict(rows[n:, :-1])
        tested = measures.confusion_matrix(rows[n:, -1], predicted, entry["cardinalities"][-1])
        assert list(map(list, search.arcs(learned.graph))) == run["arcs"]
        assert learned.confusion.tolist() == run["cv_confusion"]
        assert tested.tolist() == run["test_confusion"]


@pytest.mark.filterwarnings("ignore:A single label")
@for_all(matrices())
def test_measures_equal_scikit_learn_s(c):
    predicted, true = np.indices(c.shape).reshape(2, -1).repeat(c.ravel(), axis=1)
    macro = {"average": "macro", "zero_division": 0}
    p, r, f, _ = metrics.precision_recall_fscore_support(true, predicted, **macro)
    theirs = {
        "acc": metrics.accuracy_score(true, predicted),
        "mae": metrics.mean_absolute_error(true, predicted),
        "mi": metrics.mutual_info_score(true, predicted),
        "mcc": metrics.matthews_corrcoef(true, predicted),
        "jaccard": metrics.jaccard_score(true, predicted, **macro),
        "mean_f": f,
        "f_of_means": p and 2 * p * r / (p + r),
    }
    assert {name: value(name, c) for name in theirs} == close(theirs)
    assert (metrics.confusion_matrix(true, predicted, labels=range(len(c))) == c.T).all()


@for_all(matrices())
def test_measures_equal_pycm_s(c):
    c = c + np.roll(np.eye(len(c), dtype=int), 1, axis=0)  # pycm has no value for an absent class
    peer = pycm.ConfusionMatrix(matrix=c.T.tolist())
    theirs = {
        "cen": peer.Overall_CEN,
        "mcc": peer.Overall_MCC,
        "mi": peer.MutualInformation * math.log(2),
        "sensitivity_specificity": np.mean([peer.TPR[k] * peer.TNR[k] for k in peer.classes]),
    }
    assert {name: value(name, c) for name in theirs} == close(theirs)


def test_auc_and_naive_bayes_equal_scikit_learn_s():
    rows = datasets.artificial(20)
    x, y = rows[:, :-1], rows[:, -1]
    ours = bnc_ref.fit(search.naive_bayes(20), rows, pseudocount=0.5).predict_proba(x)
    prior = (np.bincount(y) + 0.5) / (len(y) + 2)
    assert ours == close(CategoricalNB(alpha=0.5, class_prior=prior).fit(x, y).predict_proba(x))
    assert measures.auc(y, ours) == close(metrics.roc_auc_score(y, ours, multi_class="ovo"))


def test_hash_order_decides_no_tie():
    code = (
        "import bnc_ref, bnc_tools; rows = [[k, k, k] for k in (0, 1)] * 8; ab = ['a', 'b'] * 8;"
        "print(bnc_ref.learn(rows, start='empty').graph,"
        "bnc_tools.BNClassifier('im_alpha', start='empty').fit({'u': ab, 'v': ab}, ab).arcs_)"
    )
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=ROOT, env=env, text=True
        )
        assert printed == "((2,), (), ()) [('class', 'u')]\n"
