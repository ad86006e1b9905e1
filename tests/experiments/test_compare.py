"""An eighth learner beside the paper's seven."""

import json
import re
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import bnc_ref
from bnc_ref import datasets, measures
from experiments import compare
from experiments.jobs import keys
from experiments.jobs.runner import Runner
from experiments.jobs.trial import Database
from experiments.jobs.user_loss import Loss
from experiments.papers import data, trials
from tests.helpers import ROOT

KAPPA = f"{ROOT / 'examples' / 'kappa.py'}:kappa"
DATABASES = [
    Database(f"d{k}", k, datasets.artificial(k)[:100, [7, 8, 11, 19]], (3, 3, 3, 4))
    for k in (9, 10, 17)
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The tests share the seven's jobs."""
    return tmp_path_factory.mktemp("results")


@pytest.fixture
def run(folder, tmp_path, monkeypatch, capsys):
    """The command on small databases, with mine.py of that text: (exit status, output, errors)."""
    monkeypatch.setattr(data, "protocol", lambda few: (DATABASES[:2], DATABASES[2:]))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)

    def command(text, *words, loss="mine.py:mine"):
        (tmp_path / "mine.py").write_text(text, "utf-8")
        try:
            compare.main(["--loss", loss, "--quick", "--jobs", "1", "--out", str(folder), *words])
        except SystemExit as leaving:
            return leaving.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return command


def test_the_example_is_one_less_scikit_learn_s_quadratic_kappa():
    rng = np.random.default_rng(0)
    true = rng.choice(5, 200, p=[0.5, 0.2, 0.15, 0.1, 0.05])
    predicted = np.clip(true + rng.integers(-1, 3, 200), 0, 4)
    loss = Loss.named(KAPPA)(measures.confusion_matrix(true, predicted, 5))
    assert 1 - loss == pytest.approx(cohen_kappa_score(true, predicted, weights="quadratic"))


def test_a_copy_of_mae_learns_and_judges_as_mae_does(run):
    text = "from bnc_ref import measures\nprint('loaded')\nmine = lambda c: measures.mae(c)"
    status, out, err = run(text, "--json")
    found = json.loads(out)
    assert (status, "Warning" in err) == (0, False)
    assert len(found["parts"]) == 4
    for facts in (found, *found["parts"].values()):
        ranks = facts["mean_ranks"]
        assert list(ranks) == [*trials.SEVEN, "mine"]
        assert ranks["mine"] == ranks["mae"]
        for judge, by_learner in ranks.items():
            assert by_learner["mine"] == by_learner["mae"]
            assert sum(by_learner.values()) == pytest.approx(36)
            assert facts["wilcoxon"][judge]["mae"] == {"won": 0, "lost": 0, "p": 1}


def test_means_ranks_and_tests_equal_a_calculation_by_hand(run):
    found = json.loads(run("", "--json", loss=KAPPA)[1])
    kappa = Loss.named(KAPPA)

    def mean_cen(database, **settings):
        values = []
        for fold in range(5):
            train, test, _ = database.split(0, fold)
            for start in ("empty", "naive_bayes"):
                learned = bnc_ref.learn(train, start=start, cardinalities=(3, 3, 3, 4), **settings)
                predicted = learned.network.predict(test[:, :-1])
                values.append(measures.cen(measures.confusion_matrix(test[:, -1], predicted, 4)))
        return np.mean(values)

    learners = [*({"measure": name} for name in trials.SEVEN), {"loss": kappa}]
    cen = np.array([[mean_cen(d, **settings) for settings in learners] for d in DATABASES])
    assert list(found["means"]["cen"].values()) == pytest.approx(cen.mean(axis=0))
    cen = cen.round(10)
    ranks = stats.rankdata(cen, axis=1).mean(axis=0)  # lower CEN is better
    assert list(found["mean_ranks"]["cen"].values()) == pytest.approx(ranks)
    assert found["friedman_p"]["cen"] == pytest.approx(stats.friedmanchisquare(*cen.T).pvalue)
    assert found["wilcoxon"]["cen"]["mi"]["won"] == sum(cen[:, 7] < cen[:, 2])


def test_an_edited_loss_runs_again_and_the_seven_s_jobs_are_reused(run, folder):
    Runner(folder, n_jobs=1).run(trials.HILL_CLIMBING, DATABASES, 1)  # as `reproduce` does
    sevens = {path: path.stat().st_mtime_ns for path in folder.glob("jobs/hill*/*")}
    right = json.loads(run("def mine(c): return -c.trace()", "--json")[1])
    _, out, err = run("def mine(c): return +c.trace()", "--json")
    assert {path: path.stat().st_mtime_ns for path in folder.glob("jobs/hill*/*")} == sevens
    assert right["means"]["acc"]["mine"] == right["means"]["acc"]["acc"]
    edited = json.loads(out)
    assert edited["means"]["acc"]["mine"] < right["means"]["acc"]["mine"]
    assert edited["mean_ranks"]["mine"]["mine"] < edited["mean_ranks"]["mine"]["acc"]
    assert "Warning: mine is higher for a perfect classifier" in err


@pytest.mark.parametrize(
    "text",
    [
        "import beside\ndef sign(): return beside.SIGN",
        "def sign():\n from beside import SIGN\n return SIGN",
        "def sign(): return int(open('beside.py').read()[7:])",
    ],
)
def test_an_edited_helper_or_data_file_gets_no_old_result(text, run, tmp_path):
    """Just the jobs have matrices of 80 rows, so no sample shows the edit."""
    text += "\ndef mine(c): return -c.trace() * (sign() if c.sum() == 80 else 1)"
    accuracies = []
    for sign in (1, -1):
        (tmp_path / "beside.py").write_text(f"SIGN = {sign}")
        accuracies.append(json.loads(run(text, "--json")[1])["means"]["acc"])
        sys.modules.pop("beside", None)  # as in a new command
    right, edited = accuracies
    assert right["mine"] == right["acc"] > edited["mine"]


def test_a_loss_may_use_a_distribution_of_scipy(run):
    status, _, _ = run(
        "from scipy.stats import norm\nz = norm.ppf(0.9)\nmine = lambda c: -z * c.trace()"
    )
    assert status == 0


def test_an_interrupted_run_of_another_text_or_other_values_is_not_resumed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    found = []
    for comment, weight in [("", 1), ("# edited", 1), ("", 2), ("", 1)]:
        (tmp_path / "mine.py").write_text(f"mine = lambda c: int(open('w').read())  {comment}")
        (tmp_path / "w").write_text(str(weight))
        found.append(keys.of_trial(trials.by_loss("mine", Loss.named("mine.py:mine"))))
    assert (len(set(found)), found[0]) == (3, found[3])


def test_a_helper_that_another_module_hides_is_refused(run, tmp_path):
    (tmp_path / "measures.py").write_text("def mae(c): return 42")
    status, _, err = run("import measures\nmine = lambda c: measures.mae(c)")
    assert (status, "hides your measures.py; give yours another name" in err) == (2, True)


def test_no_processes_are_refused(run):
    status, _, err = run("", "--jobs", "0", loss=KAPPA)
    assert (status, "--jobs: give 1 or more" in err) == (2, True)


def test_the_markdown_has_every_table_with_the_new_learner_and_is_saved(run, folder):
    _, out, _ = run("", loss=KAPPA)
    assert out == (folder / "compare-kappa-quick.md").read_text("utf-8")
    assert out.count("| cen | mcc | mae | acc | kappa |") == 5 * 3
    assert out.count("| kappa against acc |") == 5
    assert "| cen | lower |" in out and "| mcc | higher |" in out


@pytest.mark.parametrize(
    ("text", "loss", "cause"),
    [
        ("", "mine.py", "--loss takes FILE.py:NAME"),
        ("", "absent.py:mine", "cannot read absent.py: No such file"),
        ("mine = 3", "mine.py:mine", "mine.py has no function mine"),
        ("def mine(c)", "mine.py:mine", "running mine.py raised SyntaxError"),
        ("open('costs.csv')", "mine.py:mine", "raised FileNotFoundError.*costs.csv"),
        ("acc = lambda c: 0", "mine.py:acc", "acc is one of the paper's seven"),
        ("mine = lambda c: c[3, 3]", "mine.py:mine", r"raised IndexError.* \[\[200, 0\]"),
        ("mine = lambda c: c.diagonal()", "mine.py:mine", "must give one finite number"),
        ("mine = lambda c: float('nan')", "mine.py:mine", "but gave nan for the matrix"),
        ("mine = lambda c: None if c.sum() == 80 else 0", "mine.py:mine", "but gave None"),
        (
            "from random import random\nmine = lambda c: random()",
            "mine.py:mine",
            "different values",
        ),
    ],
)
def test_a_loss_that_cannot_be_used_gets_one_line_with_the_cause(run, text, loss, cause):
    status, out, err = run(text, loss=loss)
    assert (status, out) == (2, "")
    assert re.search(f"^error: .*{cause}.*\n\\Z", err, re.MULTILINE)
