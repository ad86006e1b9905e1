"""Rows that belong together: the user's groups, or else copies of a row."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from bnc_ref import datasets
from bnc_tools import BNClassifier
from bnc_tools.classifier import held_out, preparation
from test_properties import close
from tests.helpers import (
    BETTER,
    EVALUATE,
    EVALUATE_BY_IM,
    by_any_measure,
    naming,
    noise,
    success,
    write,
)

ROWS = datasets.artificial(9)[:240]
X, Y = ROWS[:, [7, 8, 10, 11]], ROWS[:, -1]


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ([1] * 240, "at least 2 groups"),
        ([1, 2], "groups .* 240 rows"),
        ("id", "groups .* 240 rows"),
        (np.zeros((240, 2)), "groups .* 240 rows"),
        ([1, None] * 120, "no label .* in row 1"),
    ],
)
def test_bad_groups_are_named(groups, cause):
    with pytest.raises(ValueError, match=cause):
        BNClassifier().fit(X, Y, groups)


def test_products_that_recur_are_no_copies():
    rng = np.random.default_rng(0)
    products = pd.DataFrame(rng.integers(5, size=(60, 4)), columns=list("abcd"))
    products = products.assign(product=[f"item {k}" for k in range(60)])
    sold, y = rng.integers(60, size=3000), rng.integers(3, size=60)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert BNClassifier().fit(products.loc[sold], y[sold]).score(products, y) == 1


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_gaps_among_objects_hide_no_copies():
    table = noise(100).astype(float).mask(np.random.default_rng(1).random((100, 7)) < 0.3)
    table = pd.concat([table.assign(word=list("pq") * 50)] * 3, ignore_index=True)
    X, y = table.drop(columns="y"), table["y"].fillna(0)
    expected = BNClassifier().fit(X, y).predict_proba(X)
    for other in (X.to_numpy(), X.to_dict("records"), pickle.loads(pickle.dumps(X.to_numpy()))):
        with pytest.warns(UserWarning, match="copies of 100"):
            assert BNClassifier().fit(other, y).predict_proba(other) == close(expected)


def test_copies_are_grouped_but_not_those_that_few_states_give_by_chance(bnc):
    rows = pd.DataFrame(datasets.artificial(9)[:200, 10:], columns=[*"abcdefghi", "y"])
    pd.concat([rows, rows[:100]]).to_csv("t.csv", index=False)
    assert re.search(r"^300 rows .* \d+ groups .*copies", bnc(*EVALUATE_BY_IM)[1])
    rows[["h", "i", "y"]].to_csv("t.csv", index=False)
    assert "copies" not in success(bnc, *EVALUATE_BY_IM)[0]


@pytest.mark.parametrize("groups", [None, np.tile(range(200), 3)], ids=["copies", "groups"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_rows_of_a_group_count_once_toward_rarity(groups):
    notes = [*(f"secret {i}" for i in range(10)), *["late"] * 6, *["none"] * 184]
    table = pd.concat([noise(200).assign(note=notes)] * 3, ignore_index=True)
    model = BNClassifier(required=[("y", "note")])
    text = model.fit(table.drop(columns="y"), table["y"], groups).export("xmlbif")
    assert ("secret" in text, "late" in text) == (False, True)


def test_copies_stay_in_one_fold_unless_they_are_separate_cases(bnc):
    write(pd.concat([noise(150)] * 3).assign(row=range(450)))
    out = bnc(*EVALUATE)[1]
    assert naming("450 rows", "150 groups", "copies").match(out) and BETTER not in out
    out = bnc(*EVALUATE, "--independent")[1]
    assert out.startswith("450 rows, 3-fold") and naming(BETTER, "largest class").search(out)


def test_so_do_those_of_a_rare_class_that_was_oversampled(bnc):
    table = noise(900).assign(y=np.arange(900) < 25)
    write(pd.concat([table, *[table[:25]] * 3]))
    out = bnc(*EVALUATE)[1]
    assert ("groups of copies" in out, BETTER in out) == (True, False)


@by_any_measure
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_copies_stay_in_one_of_a_fit_s_own_folds(params, monkeypatch):
    seen = []
    own = held_out.draw
    monkeypatch.setattr(held_out, "draw", lambda *given: seen.append(own(*given)) or seen[-1])
    table = pd.concat([noise(60)] * 3, ignore_index=True)
    for groups, are_together in [(None, True), (range(180), False)]:
        seen.clear()
        BNClassifier(**params).fit(table.drop(columns="y"), table["y"], groups)
        assert {not np.ptp(fold.reshape(3, 60), axis=0).any() for fold in seen} == {are_together}


@pytest.mark.parametrize("name", ["lev", "era", "swd", "esl", "winequality_red"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_rows_that_repeat_by_nature_keep_their_folds(name, data_folder):
    table = pd.read_csv(data_folder / "ordinal" / f"{name}.csv")
    coded = preparation.prepare(table.drop(columns="class"), table["class"], None, None, [])
    assert (coded.groups is not None) == (name == "winequality_red")
