"""The command that sets a user's loss beside the paper's seven, and its example."""

import json
import sys

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from bnc_ref import measures
from experiments.jobs.runner import Runner
from experiments.jobs.user_loss import Loss
from experiments.papers import trials
from tests.helpers import KAPPA, THREE_DATABASES, naming


def test_the_example_is_one_less_scikit_learn_s_quadratic_kappa():
    rng = np.random.default_rng(0)
    true = rng.choice(5, 200, p=[0.5, 0.2, 0.15, 0.1, 0.05])
    predicted = np.clip(true + rng.integers(-1, 3, 200), 0, 4)
    loss = Loss.named(KAPPA)(measures.confusion_matrix(true, predicted, 5))
    assert 1 - loss == pytest.approx(cohen_kappa_score(true, predicted, weights="quadratic"))


def test_an_edited_loss_runs_again_and_the_seven_s_jobs_are_reused(compare, results_folder):
    Runner(results_folder, n_jobs=1).run(
        trials.HILL_CLIMBING, THREE_DATABASES, 1
    )  # as `reproduce` does
    sevens = {path: path.stat().st_mtime_ns for path in results_folder.glob("jobs/hill*/*")}
    right = json.loads(compare("def mine(c): return -c.trace()", "--json")[1])
    _, out, err = compare("def mine(c): return +c.trace()", "--json")
    assert {path: path.stat().st_mtime_ns for path in results_folder.glob("jobs/hill*/*")} == sevens
    assert right["means"]["acc"]["mine"] == right["means"]["acc"]["acc"]
    edited = json.loads(out)
    assert edited["means"]["acc"]["mine"] < right["means"]["acc"]["mine"]
    assert edited["mean_ranks"]["mine"]["mine"] < edited["mean_ranks"]["mine"]["acc"]
    assert naming("Warning", "mine", "perfect").search(err)


@pytest.mark.parametrize(
    "text",
    [
        "import beside\ndef sign(): return beside.SIGN",
        "def sign():\n from beside import SIGN\n return SIGN",
        "def sign(): return int(open('beside.py').read()[7:])",
    ],
)
def test_an_edited_helper_or_data_file_gets_no_old_result(text, compare, tmp_path):
    """Just the jobs have matrices of 80 rows, so no sample shows the edit."""
    text += "\ndef mine(c): return -c.trace() * (sign() if c.sum() == 80 else 1)"
    accuracies = []
    for sign in (1, -1):
        (tmp_path / "beside.py").write_text(f"SIGN = {sign}")
        accuracies.append(json.loads(compare(text, "--json")[1])["means"]["acc"])
        sys.modules.pop("beside", None)  # as in a new command
    right, edited = accuracies
    assert right["mine"] == right["acc"] > edited["mine"]


def test_no_processes_are_refused(compare):
    status, _, err = compare("", "--jobs", "0", loss=KAPPA)
    assert status == 2
    assert naming("error", "--jobs", 1).search(err)
