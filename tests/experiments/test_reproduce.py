"""The papers' experiments: trials, statistics, tables, and the quick mode."""

import math
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import bnc_ref
from bnc_ref import datasets, measures
from experiments import reproduce
from experiments.benchmarks import tricks
from experiments.jobs import trial
from experiments.jobs.trial import Database
from experiments.papers import data, rare, stats, trends, trials
from experiments.papers.study import Study, from_start
from tests.helpers import ROOT

SMALL = Database("small", 21, datasets.artificial(21)[:200, 14:], (3, 3, 3, 3, 3, 4))


def study_of_dicts(databases, results):
    typed = {
        name: [{k: trial.Tested(**fields) for k, fields in fold.items()} for fold in folds]
        for name, folds in results.items()
    }
    return Study(databases, typed)


def test_a_trial_holds_the_14_classifiers_of_learn_and_counts_their_neighbours():
    split = SMALL.split(3, 1)
    outcome, train, test = trials.hill_climbing(split), split.train, split.test
    assert (len(outcome), len(train), len(test)) == (14, 160, 40)
    for name, result in outcome.items():
        start, measure = name.split("/")
        learned = bnc_ref.learn(train, measure=measure, start=start)
        predicted = learned.network.predict(test[:, :-1])
        assert result.confusion == measures.confusion_matrix(test[:, -1], predicted, 4).tolist()
        alphas = bnc_ref.search.alpha_grid(4) if learned.alpha else [None]
        runs = [bnc_ref.learn(train, measure=measure, start=start, alpha=a) for a in alphas]
        assert result.neighbours == sum(step.n_scored for run in runs for step in run.trace)


@pytest.mark.parametrize("trick", tricks.TRICKS)
def test_a_trick_of_the_scorer_can_be_taken_out_and_changes_no_answer(trick, tmp_path):
    tricks.copy_without(trick, tmp_path)
    learn = "bnc_ref.learn(bnc_ref.datasets.artificial(21)[:200, 14:]).trace"
    command = [sys.executable, "-c", f"import bnc_ref; print(bnc_ref.__file__, {learn})"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed == f"{tmp_path / 'bnc_ref.py'} {bnc_ref.learn(SMALL.rows).trace}\n"


def test_the_statistics_on_a_case_worked_by_hand():
    losses = np.array([[1, 2, 3]] * 6 + [[1, 1 + 1e-14, 3]] * 2) * np.arange(1, 9)[:, None]
    assert stats.mean_ranks(losses).tolist() == [1.125, 1.875, 3]
    assert stats.critical_difference(8, 3) == pytest.approx(2.343 * (12 / 48) ** 0.5, abs=1e-3)
    assert stats.nemenyi(losses) == [(0, 2)]
    assert stats.wilcoxon(losses[:, 0], losses[:, 1]) == (6, 0, 2 / 2**6)
    assert stats.friedman_p(losses) == pytest.approx(np.exp(-14.25 / 0.9375 / 2))
    assert (stats.friedman_p(np.ones((4, 3))), stats.wilcoxon([1], [1])) == (1, (0, 0, 1))


def test_wilcoxon_splits_the_ranks_of_ties_and_leaves_an_odd_one_out():
    """Eight ties take the ranks 1 to 8, and the one loss has the rank 12 of 17."""
    lead = np.array([1, 2, 3, -4, 5, 6, 7, 8, 9] + [0] * 8)
    smaller_sum = 36 / 2 + 12
    variance = 17 * 18 * 35 / 24 - (8**3 - 8) / 48
    p = math.erfc((17 * 18 / 4 - smaller_sum) / math.sqrt(2 * variance))
    assert stats.wilcoxon(0 * lead, lead) == (8, 1, pytest.approx(p))
    assert stats.wilcoxon(np.zeros(18), [*lead, 0]) == (8, 1, pytest.approx(p))


def test_the_tables_quantities():
    fold = {"empty/im_alpha": {"confusion": [[6, 1], [0, 3]], "alpha": 2, "neighbours": 250}}
    study = study_of_dicts([Database("d", 1, np.array([[0], [0], [1]]), (2,))], {"d": [fold]})
    found = {q: study.means(q, list(fold))[0, 0] for q in ("acc", "minority", "neighbours", "im")}
    bits = 0.1 - 0.6 * np.log2(1 / 0.7) - 0.1 * np.log2(0.1 / 0.28) - 0.3 * np.log2(2.5)
    assert found == pytest.approx({"acc": 90, "minority": 75, "neighbours": 2.5, "im": bits})
    assert study.means("normalized", list(fold))[0, 0] == pytest.approx(100 * (1.9 - bits) / 3)


@pytest.mark.parametrize(
    "quantity", [*measures.NAMES, "normalized", "minority", "auc", "neighbours"]
)
def test_the_better_learner_has_the_better_rank_by_every_quantity(quantity):
    good = {"confusion": [[9, 0, 0], [0, 5, 1], [0, 0, 4]], "auc": 0.9, "neighbours": 10}
    poor = {"confusion": [[4, 2, 3], [2, 2, 1], [3, 1, 1]], "auc": 0.5, "neighbours": 90}
    fold = {"empty/im_alpha": good | {"alpha": 9}, "empty/poor": poor}
    database = Database("d", 1, np.repeat([0, 1, 2], [9, 5, 5])[:, None], (3,))
    losses = study_of_dicts([database], {"d": [fold]}).losses(quantity, list(fold))
    assert stats.mean_ranks(losses).tolist() == [1, 2]


def test_im_alpha_judges_at_the_alpha_that_algorithm_1_chose():
    fold = {"empty/im_alpha": {"confusion": [[5, 0], [0, 5]], "alpha": 8}}
    study = study_of_dicts([SMALL], {"small": [fold]})
    assert study.means("im_alpha", list(fold))[0, 0] == pytest.approx(-1 - 3)  # in bits


def study_of(errors, n_classes=2):
    """By database number, each learner's errors in 20 rows; 5 for a learner that is not named."""
    databases = [Database(str(k), k, SMALL.rows, (n_classes,)) for k in errors]
    results = {}
    for k, by_learner in errors.items():
        fold = {}
        for name in (*from_start("empty"), *from_start("naive_bayes")):
            wrong = by_learner.get(name, 5)
            fold[name] = {"confusion": [[10, wrong], [0, 10 - wrong]], "neighbours": 100 * wrong}
        results[str(k)] = [fold]
    return study_of_dicts(databases, results)


def test_figs_8_to_10_follow_each_series_with_database_3_in_the_place_of_12():
    errors = {3: 1, 9: 4, 10: 3, 11: 3, 13: 2, 14: 6}
    text = trends.artificial(study_of({k: {"empty/im_alpha": n} for k, n in errors.items()}))
    assert "|  | classes | rows |\n" in text
    assert "| im_alpha against acc | 1:0:0, p = 1 | 5:1:0, p = 0.062 |" in text  # 2 x 2 / 2^6
    assert "| acc, learned by im_alpha | `none` (`none`) | `+=+--` (`+++++`) |" in text
    assert "| im: im_alpha is the best of the three | on 1 of 1 | on 5 of 6 |" in text


def test_figs_11_and_12_count_wins_losses_and_ties_from_each_start():
    text = trends.real(study_of({1: {"empty/cen": 9}, 2: {"empty/cen": 8, "empty/acc": 1}}, 3))
    assert "| from empty | 0:1:1, p = 1 | 2:0:0, p = 0.5 |" in text
    assert "| more classes |\n| --- | --- |\n| from empty | 2:0:0, p = 0.5 |" in text
    assert "| from naive_bayes | 0:0:2, p = 1 |" in text


def test_the_rare_classes_stand_beside_table_37():
    """Recall is pooled: the second fold has no fatal accident."""
    matrices = [[1, 0, 0], [1, 3, 2], [0, 1, 8]], [[0, 0, 1], [0, 1, 0], [0, 3, 9]]
    folds = [{name: {"confusion": c} for name in rare.LEARNERS.values()} for c in matrices]
    rows = np.repeat([0, 1, 2], [1, 4, 10])[:, None]
    text = rare.classes(
        study_of_dicts([Database("motorcycle", 13, rows, (3,))], {"motorcycle": folds})
    )
    assert "| fatal: 1 rows | severe: 4 rows | minor: 10 rows |" in text
    assert "| im_alpha | 50.0 (4.5) | 50.0 (24.1) | 85.0 (93.9) | 61.7 (40.8) | 73.21 |" in text
    assert "| tuned, balanced | 50.0 | 50.0 | 85.0 | 61.7 | 73.21 |" in text
    assert "| SVM-smt | severe | 0.5 (1.7) | 2.0 (16.8) | 1.0 (48.2) |" in text


def test_table_22_pools_recall_and_counts_the_folds_that_look_as_printed():
    def found(k):  # of two rows of C4; the rest are called C3
        return {"confusion": [[4, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 2 - k], [0, 0, 0, k]]}

    folds = [
        {f"{start}/acc": found(a) for start in trials.STARTS}
        | {"empty/im_alpha": found(0), "naive_bayes/im_alpha": found(b)}
        for a, b in [(0, 1), (0, 0), (1, 2), (2, 1), (1, 2)]
    ]
    text = rare.table_22(study_of_dicts([SMALL], {"small": folds}), SMALL)
    assert re.search(r"acc, from naive_bayes .* 40.0 \(0.0\) . 0.120 \(0.274\) .*\(0.227\)", text)
    assert re.search(r"im_alpha, from naive_bayes .* 60.0 \(50.0\) . 0.080 \(0.222\)", text)
    assert "| from empty | 0 | 3 | 2 | 0 |\n| from naive_bayes | 3 | 1 | 2 | 1 |" in text


def test_the_quick_mode_writes_every_table_and_picture(tmp_path, monkeypatch):
    """On a corner of each of its databases, since the whole ones take minutes."""

    def corners(databases):
        return [
            replace(d, rows=d.rows[::8, -4:], cardinalities=d.cardinalities[-4:]) for d in databases
        ]

    artificial, real = data.protocol((9, 21))
    monkeypatch.setattr(data, "protocol", lambda few: (corners(artificial), corners(real[:1])))
    monkeypatch.setattr(sys, "argv", ["", "--quick", "--jobs", "1", "--out", str(tmp_path)])
    reproduce.main()
    text = (tmp_path / "tables.md").read_text("utf-8")
    assert {"15", "16", "18", "19", "33", "42", "43"} <= set(re.findall(r"### Table (\d+)", text))
    assert re.search(r"_09 \| \d\d\.\d\d \(70\.70\)", text)
    assert {"8", "9", "10"} <= set(re.findall(r"### Fig. (\d+)", text))
    assert "## ABC-Miner" in text and "nan" not in text
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "section_5.png",
        "minority.png",
        "fig_9.png",
    }


def test_learn_s_defaults_reach_the_accuracy_of_table_24(authors_zip):
    command = [sys.executable, "-m", "experiments.table_24", "--repeats", "1"]
    _, *rows, mean = map(
        str.split, subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    )
    assert (len(rows), mean[2]) == (14, "84.50")
    assert float(mean[1]) >= 84
