"""`bnc evaluate`: its options, its test file, and its notes."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnc_ref import datasets
from tests.helpers import (
    BETTER,
    EVALUATE,
    EVALUATE_BY_IM,
    MISMATCH,
    REPLIES,
    SUMMED_OUT,
    TEST_ON_B,
    naming,
    noise,
    refusal,
    right_mostly,
    success,
    visits,
    write,
)


@pytest.mark.parametrize(
    ("training", "options", "encoding"),
    [
        ("x,y\n", ["--encoding", "latin-1"], "latin-1"),
        ("by\nme\nx,y\n", ["--skip", 2], "utf-8"),
        ("x,y\n", ["--missing=-99"], "utf-8"),
    ],
)
def test_a_test_file_is_helped_by_the_options_and_not_bound(training, options, encoding, bnc):
    Path("t").write_text(training + "\xfc,0\n\xf6,1\n" * 4, encoding)
    Path("new").write_text("x;y\n\xfc;0\n\xf6;1\n\xfc;NA\n", "utf-8")
    out = bnc("evaluate", "t", "--target", "y", "--test", "new", "--json", *options)[1]
    assert json.loads(out)["results"]["cll"]["confusion"] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("n_patients", "options", "cause"),
    [
        (4, [], "4 groups .* 5 folds"),
        (3, ["--folds", 2], "3 groups .* 2 folds"),
        (9, ["--jobs", 0], "--jobs .* 1, not 0"),
        (9, ["--test", "t.csv", "--folds", 5], "--test .* --folds"),
        (9, ["--group", "y"], "'y' .* target .* group"),
        (9, ["--group", "sparse"], "line 2 .*'sparse'.* no group"),
        (9, ["--require", "patient_id", "pulse"], "arc .*'patient_id'.* group"),
        (9, ["--group", "one"], "'one' .* 1 group"),
    ],
)
def test_a_bad_group_or_option_is_named(n_patients, options, cause, bnc):
    table = visits(n_patients)
    table.assign(y=table.index % 2, one=1, sparse=["", *"ab" * len(table)][: len(table)]).to_csv(
        "t.csv", index=False
    )
    assert re.search(cause, refusal(bnc, *EVALUATE_BY_IM, "--group", "patient_id", *options))


@pytest.mark.parametrize("decision", ["im", "costs.csv"])
def test_a_test_file_gives_what_fit_predict_and_score_give(decision, bnc):
    Path("costs.csv").write_text("predicted,3\n0,9\n1,9\n")
    rows = pd.DataFrame(datasets.artificial(9)[:, [7, 8, 10, 11, 19]], columns=[*"abcd", "y"])
    rows["a"] = rows["a"].mask(rows.index % 7 == 0, -99) + 0.5
    rows.loc[490:, "y"] = 5  # a class that training lacks
    rows[:300].to_csv("t.csv", index=False, sep=";", decimal=",")
    rows[300:].iloc[:, ::-1].to_csv("later.csv", index=False, sep=";", decimal=",")
    options = ["--missing", '"-98,5"', "--tune", "--decision", decision]
    found = json.loads(bnc(*EVALUATE_BY_IM, *options, "--test", "later.csv", "--json")[1])

    bnc("fit", *EVALUATE_BY_IM[1:], *options, "-o", "m")
    Path("p.csv").write_text(bnc("predict", "m", "later.csv", "--keep", "y")[1])
    scored = json.loads(
        bnc("score", "p.csv", "--true", "y", "--predicted", "predicted", "--json")[1]
    )
    assert (found["rows"], found["training_rows"], found["classes"]) == (200, 300, [0, 1, 2, 3, 5])
    for key in ("confusion", "measures", "im_interval"):
        assert found["results"]["im"][key] == scored[key]
    largest = rows["y"][:300].mode()[0]
    assert sum(found["baselines"]["largest_class"]["confusion"][largest]) == 200
    out = bnc(*EVALUATE_BY_IM, *options, "--test", "later.csv", "--plot", "p.png")[1]
    assert naming("200 rows", "later.csv", 300).match(out)


def test_a_test_file_counts_its_own_groups_and_is_refused_before_the_search(bnc, monkeypatch):
    visits().to_csv("t.csv", index=False)
    pd.concat([visits(20, seed=1), visits()[:12]]).to_csv("new.csv", index=False)
    words = [*EVALUATE_BY_IM, "--group", "patient_id", "--test", "new.csv"]
    assert naming(2, "groups", "training", "--independent").search(refusal(bnc, *words))
    assert naming("132 rows", "22 groups").match(bnc(*words, "--independent")[1])
    monkeypatch.delattr("bnc_ref.learn")
    visits().drop(columns="y").to_csv("new.csv", index=False)
    assert naming("new.csv", "no column 'y'").search(
        refusal(bnc, *EVALUATE_BY_IM, "--test", "new.csv")
    )


def test_only_what_could_change_a_figure_or_a_decision_is_noted_and_once(bnc):
    labels = np.random.default_rng(0).choice(["p", "q", "r"], 300, p=[0.8, 0.15, 0.05])
    write(noise(300).assign(y=labels, word=["u", "v"] * 149 + ["w", "x"]))
    for options in ([], ["--json"]):
        out, err = success(bnc, *EVALUATE, *options)
        assert (out + err).count("are nominal") == 1
        assert SUMMED_OUT not in out + err and "balanced" not in out + err
    write(noise(300).assign(word=["u", "v"] * 130 + [f"w{k}" for k in range(40)]))
    assert naming(SUMMED_OUT, "'word'", 40).search(bnc(*EVALUATE, "--require", "y", "word")[2])


@pytest.mark.usefixtures("survey_csv")
def test_evaluate_sets_it_beside_the_paper_s_method(bnc):
    words = ["evaluate", "t.csv", "--target", "y", "--folds", 2, "--tune", "--alpha", 2]
    out = bnc(*words, "--measure", "im_alpha,cll")[1]
    assert "IM by im_alpha is" in out
    assert " by cll: " in out


@pytest.mark.parametrize("names", [["yes", "no"], ["Y", "N"], ["No", "Yes"]])
def test_a_test_file_with_other_labels_is_never_better(names, bnc):
    y, x = right_mostly(2)
    pd.DataFrame({"x": x, "y": REPLIES[y]}).to_csv("a.csv", index=False)
    pd.DataFrame({"x": x, "y": np.take(names, y)}).to_csv("b.csv", index=False)
    status, out, err = bnc(*TEST_ON_B)
    said = MISMATCH in (out if names[0] == "No" else err)
    assert (status, BETTER in out, said) == (0 if names[0] == "No" else 2, False, True)


def test_a_test_file_of_one_group_has_a_result_and_no_interval(bnc):
    y, x = right_mostly(2)
    table = pd.DataFrame({"x": x, "y": y, "site": np.arange(500) // 50})
    table[:450].to_csv("a.csv", index=False)
    table[450:].to_csv("b.csv", index=False)
    status, out, _ = bnc(*TEST_ON_B, "--group", "site", "--plot", "p.png")
    assert (status, BETTER in out, "all of one group" in out) == (0, False, True)
    result = json.loads(bnc(*TEST_ON_B, "--group", "site", "--json")[1])["results"]["im"]
    assert (result["im_interval"], result["measures"]["acc"]) == (None, np.mean(x[450:] == y[450:]))


def test_a_column_whose_words_are_new_is_named_with_its_rows(bnc):
    y, x = right_mostly(2)
    pd.DataFrame({"smokes": REPLIES[x], "y": y}).to_csv("a.csv", index=False)
    pd.DataFrame({"smokes": np.take(["Y", "No"], x), "y": y}).to_csv("b.csv", index=False)
    assert naming("'smokes'", sum(x == 0), "500 rows").search(bnc(*TEST_ON_B)[2])


def test_an_evaluation_says_when_its_rows_are_a_few_cases_that_recur(bnc):
    write(pd.concat([noise(60)] * 8))
    assert "60 cases" in bnc(*EVALUATE)[1]
    write(noise(480)[["a", "y"]])
    assert "cases" not in success(bnc, *EVALUATE)[0]
