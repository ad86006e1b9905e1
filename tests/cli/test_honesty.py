"""Intervals that hold, rows that belong together, a test file, and folds in several processes."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bnc_ref import datasets, measures
from bnc_tools import BNClassifier, load
from bnc_tools.evaluation import intervals
from experiments.estimator.coverage import World, simulate
from test_properties import close


@pytest.mark.parametrize(("m", "n"), [(2, 100), (8, 200), (26, 500)])
def test_noise_is_not_called_a_gain_and_its_true_im_is_held(m, n):
    rates = simulate(World(m, n, signal=0, ordinal=False, uneven=False), 200)
    assert rates.called_a_gain <= 0.03
    assert min(rates.im_held, rates.difference_held) >= 0.9


@pytest.mark.parametrize("ordinal", [False, True])
@pytest.mark.parametrize("m", [3, 6])
def test_a_clear_signal_is_called_a_gain_and_its_true_im_is_held(m, ordinal):
    assert min(simulate(World(m, 300, signal=0.45, ordinal=ordinal, uneven=False), 200)) >= 0.9


def test_the_hopeful_terms_are_the_paper_s_im_and_the_wary_ones_leave_each_group_out():
    rng = np.random.default_rng(0)
    y, x, group = rng.choice(3, 60), rng.choice(3, 60), rng.choice(12, 60)
    found = intervals.terms(y, x, True, group)
    assert found.hopeful.mean() == close(measures.im(measures.confusion_matrix(y, x, 3)))
    for i in range(60):
        others = group != group[i]
        p_y = np.mean(y[others] == y[i])
        alike = y[others & (x == x[i])]
        p = (sum(alike == y[i]) + 15 * p_y) / (len(alike) + 15)  # 3 groups of 5 rows
        assert found.wary[i] == close(np.log(1 + abs(x[i] - y[i])) - np.log(p / p_y))


def test_repeating_each_row_in_its_group_makes_an_interval_no_narrower():
    y, x = np.random.default_rng(0).choice(3, (2, 50))
    group = np.arange(50).repeat(8)
    repeated = intervals.of_im(intervals.terms(y.repeat(8), x.repeat(8), True, group), group)
    assert repeated == close(intervals.of_im(intervals.terms(y, x, True)))


def test_student_s_t_is_scipy_s():
    freedoms = [*range(1, 40), 1000]
    assert list(map(intervals._student, freedoms)) == close(stats.t.ppf(0.975, freedoms), 0.01)


def test_evaluate_finds_no_gain_in_labels_of_noise(bnc):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.choice(4, (200, 3)), columns=list("abc"))
        table.assign(y=rng.choice(list("stuvwxyz"), 200)).to_csv("t.csv", index=False)
        assert "better than" not in bnc("evaluate", "t.csv", "--target", "y", "--measure", "im")[1]


def visits(n_patients=60, seed=0):
    """A patient's class is luck, but each patient can be known again by height and weight."""
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame(rng.choice(12, (n_patients, 2)), columns=["height", "weight"])
    patients["y"] = rng.choice(3, n_patients)
    patients["patient_id"] = [f"p{seed}-{i}" for i in range(n_patients)]
    table = patients.loc[patients.index.repeat(6)]
    return table.assign(pulse=rng.choice(3, len(table)))


EVALUATE = ["evaluate", "t.csv", "--target", "y", "--measure", "im", "--start", "naive_bayes"]


def test_on_repeated_visits_just_a_grouped_evaluation_sees_that_nothing_is_learned(bnc):
    visits().to_csv("t.csv", index=False)
    plain = json.loads(bnc(*EVALUATE, "--json", "--independent")[1])
    grouped = json.loads(bnc(*EVALUATE, "--json", "--group", "patient_id")[1])
    assert plain["results"]["im"]["measures"]["acc"] > 0.9
    assert grouped["results"]["im"]["measures"]["acc"] < 0.5
    assert grouped["differences"][0]["im_interval"][1] > 0
    assert (grouped["group"], grouped["groups"]) == ("patient_id", 60)
    assert "patient_id" not in str(grouped["results"]) + str(grouped["warnings"])


def test_fit_takes_the_group_as_the_estimator_does_and_not_as_a_feature(bnc):
    table = visits()
    table.to_csv("t.csv", index=False)
    assert "--group" in bnc("fit", "t.csv", "--target", "y", "--ignore", "patient_id", "-o", "m")[2]
    status, _, err = bnc(
        "fit", "t.csv", "--target", "y", "--group", "patient_id", "--tune", "-o", "m"
    )
    assert (status, "--group" in err) == (0, False)
    X = table[["height", "weight", "pulse"]]
    own = BNClassifier(tune=True).fit(X, table["y"], table["patient_id"])
    assert load("m").feature_names_in_.tolist() == list(X)
    assert load("m").predict_proba(X) == close(own.predict_proba(X))


def test_copies_are_grouped_but_not_those_that_few_states_give_by_chance(bnc):
    rows = pd.DataFrame(datasets.artificial(9)[:200, 10:], columns=[*"abcdefghi", "y"])
    pd.concat([rows, rows[:100]]).to_csv("t.csv", index=False)
    assert re.search(r"300 rows in \d+ groups of copies", bnc(*EVALUATE)[1])
    rows[["h", "i", "y"]].to_csv("t.csv", index=False)
    assert "copies" not in bnc(*EVALUATE)[1]


@pytest.mark.parametrize(
    ("n_patients", "options", "cause"),
    [
        (4, [], "4 groups are too few for 5 folds"),
        (3, ["--folds", 2], "3 groups are too few for 2 folds"),
        (9, ["--jobs", 0], "--jobs must be at least 1"),
        (9, ["--test", "t.csv", "--folds", 5], "has no --folds"),
        (9, ["--group", "y"], "both the target and the group"),
        (9, ["--group", "sparse"], "line 2 holds '' in column 'sparse', and so has no group"),
        (9, ["--require", "patient_id", "pulse"], "'patient_id', which is a group"),
        (9, ["--group", "one"], "column 'one' has 1 group"),
    ],
)
def test_a_bad_group_or_option_is_named(n_patients, options, cause, bnc):
    table = visits(n_patients)
    table.assign(y=table.index % 2, one=1, sparse=["", *"ab" * len(table)][: len(table)]).to_csv(
        "t.csv", index=False
    )
    status, _, err = bnc(*EVALUATE, "--group", "patient_id", *options)
    assert (status, cause in err) == (2, True), err


@pytest.mark.parametrize("decision", ["im", "costs.csv"])
def test_a_test_file_gives_what_fit_predict_and_score_give(decision, bnc):
    Path("costs.csv").write_text("predicted,3\n0,9\n1,9\n")
    rows = pd.DataFrame(datasets.artificial(9)[:, [7, 8, 10, 11, 19]], columns=[*"abcd", "y"])
    rows["a"] = rows["a"].mask(rows.index % 7 == 0, -99) + 0.5
    rows.loc[490:, "y"] = 5  # a class that training lacks
    rows[:300].to_csv("t.csv", index=False, sep=";", decimal=",")
    rows[300:].iloc[:, ::-1].to_csv("later.csv", index=False, sep=";", decimal=",")
    options = ["--missing", '"-98,5"', "--tune", "--decision", decision]
    found = json.loads(bnc(*EVALUATE, *options, "--test", "later.csv", "--json")[1])

    bnc("fit", *EVALUATE[1:], *options, "-o", "m")
    Path("p.csv").write_text(bnc("predict", "m", "later.csv", "--keep", "y")[1])
    scored = json.loads(
        bnc("score", "p.csv", "--true", "y", "--predicted", "predicted", "--json")[1]
    )
    assert (found["rows"], found["training_rows"], found["classes"]) == (200, 300, [0, 1, 2, 3, 5])
    for key in ("confusion", "measures", "im_interval"):
        assert found["results"]["im"][key] == scored[key]
    largest = rows["y"][:300].mode()[0]
    assert sum(found["baselines"]["largest_class"]["confusion"][largest]) == 200
    out = bnc(*EVALUATE, *options, "--test", "later.csv", "--plot", "p.png")[1]
    assert out.startswith("200 rows of later.csv, after learning from 300 others")


def test_a_test_file_counts_its_own_groups_and_is_refused_before_the_search(bnc, monkeypatch):
    visits().to_csv("t.csv", index=False)
    pd.concat([visits(20, seed=1), visits()[:12]]).to_csv("new.csv", index=False)
    words = [*EVALUATE, "--group", "patient_id", "--test", "new.csv"]
    assert "error: 2 of the test table's groups are in the training table too" in bnc(*words)[2]
    assert "132 rows in 22 groups" in bnc(*words, "--independent")[1]
    monkeypatch.delattr("bnc_ref.learn")
    visits().drop(columns="y").to_csv("new.csv", index=False)
    assert "new.csv has no column 'y'" in bnc(*EVALUATE, "--test", "new.csv")[2]


def test_score_has_the_baseline_and_the_interval(bnc):
    Path("p.csv").write_text("t,p\n" + "0,0\n" * 60 + "1,1\n" * 30 + "1,0\n" * 10)
    words = ["score", "p.csv", "--true", "t", "--predicted", "p"]
    found = json.loads(bnc(*words, "--json")[1])
    assert found["baselines"]["largest_class"]["confusion"] == [[60, 40], [0, 0]]
    assert found["im_interval"][0] < found["measures"]["im"] < found["im_interval"][1]
    assert "IM of the predictions is better than largest class" in bnc(*words)[1]


def test_jobs_change_neither_the_output_nor_the_notes(bnc):
    table = visits().assign(constant=1, rare=lambda t: np.arange(len(t)) == 5)
    table.to_csv("t.csv", index=False)
    alone = bnc(*EVALUATE, "--measure", "acc,im")
    assert "left out 'constant'" in alone[2]
    assert bnc(*EVALUATE, "--measure", "acc,im", "--jobs", 2) == alone
