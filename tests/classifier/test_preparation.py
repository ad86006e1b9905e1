"""Which columns a fit uses, and what it says about its table before any work."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from bnc_tools.tables import guessing
from tests.helpers import (
    AGES,
    EVALUATE,
    FIT,
    ORDER,
    OVER_50,
    fitted,
    naming,
    noise,
    patients,
    success,
    write,
)


def test_inferred_copies_are_reported_once_on_every_route(bnc):
    table = pd.concat([noise(100)] * 3, ignore_index=True)
    with pytest.warns(UserWarning, match=r"copies of 100.*groups=range"):
        BNClassifier().fit(table.drop(columns="y"), table["y"])
    write(table)
    for words in (FIT, EVALUATE):
        assert bnc(*words)[2].count("copies of") == 1
        assert "copies" not in success(bnc, *words, "--independent")[1]


def test_a_rank_is_left_out_and_the_warning_s_way_keeps_it(bnc):
    rank = np.random.default_rng(0).permutation(200)
    write({"rank": rank, "x": [0, 1] * 100, "y": rank // 100})
    assert "require an arc" in bnc(*FIT)[2]
    assert "require an arc" in load("m").left_out_["rank"]
    bnc(*FIT, "--require", "y", "rank")
    assert load("m").predict({"rank": [3, 190], "x": [0, 0]}).tolist() == [0, 1]
    assert "rank" not in load("m").left_out_


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_column_without_a_usable_state_is_left_out():
    rng = np.random.default_rng(0)
    person = np.arange(600) // 6
    X = {
        "useful": person % 2,
        "home": [f"home {k // 2}" for k in person],  # two groups each
        "stray": [0] * 599 + [5],
        "street": [f"street {k}" for k in rng.integers(40, size=600)],  # noise
        "name": [f"n{k}" for k in range(600)],
    }
    model = BNClassifier(required=[("class", "name")]).fit(X, person % 2, groups=person)
    assert set(model.left_out_) == set(X) - {"useful"}
    assert all("to keep it" in why for why in model.left_out_.values())


def test_rare_numbers_beside_one_common_one_are_not_erased():
    x = np.r_[np.zeros(490), np.arange(1, 11)]
    assert BNClassifier().fit({"x": x}, x > 0).predict({"x": [0, 7.5]}).tolist() == [False, True]


def test_ids_and_constants_are_left_out_and_reported():
    X, y = patients()
    ids = {"row": range(240), "name": [f"p{i}" for i in range(240)], "site": "A", "notes": None}
    wide = X.assign(**ids, caseID=np.arange(240) ** 2).sample(frac=0.8, random_state=0)
    with pytest.warns(UserWarning, match="left out 'row'.*'name'.*'site' .constant.*'notes'"):
        model = fitted(wide, y[wide.index])
    assert list(model.left_out_) == [*ids, "caseID"]
    assert model.score(X, y) > 0.95
    assert fitted(X.assign(row=range(240)), y, required=[("severity", "row")]).left_out_ == {}
    with pytest.warns(UserWarning, match="left out 'x0'"):
        assert BNClassifier().fit([[1]] * 5, [7, 7, 7, 8, 8]).predict([[2]]).tolist() == [7]


def test_too_many_rows_for_their_classes_are_refused_before_any_work(monkeypatch):
    monkeypatch.delattr(guessing, "typed")
    with pytest.raises(ValueError, match=naming("2^25", "340000 x 100")):
        BNClassifier(tune=True).fit(np.zeros((340_000, 1)), np.arange(340_000) % 100)


def test_ids_are_left_out_even_after_the_rare_class_is_repeated():
    rng, y = np.random.default_rng(0), np.arange(200) % 10 == 0
    X = pd.DataFrame({"patient_id": 17 * np.arange(200), "name": [f"p{i}" for i in range(200)]})
    X["town"], X["sex"] = rng.zipf(1.5, 200).astype(str), rng.choice(["f", "m"], 200)
    rows = [*range(200), *np.flatnonzero(y).repeat(8)]
    with pytest.warns(UserWarning, match="left out"):
        assert list(BNClassifier().fit(X.iloc[rows], y[rows]).left_out_) == ["patient_id", "name"]


def test_a_class_that_no_row_has_is_warned_of_with_the_remedy():
    table, y = patients()
    levels = pd.CategoricalDtype([*ORDER, "fatal"], ordered=True)
    with pytest.warns(UserWarning, match="'fatal' .*neg_log_loss.*remove_unused_categories"):
        assert len(BNClassifier().fit(table, y.astype(levels)).classes_) == 4


@pytest.mark.parametrize("stray", ["x", "7"])
def test_a_stray_cell_is_no_column_that_later_files_must_have(stray, bnc):
    rows = [
        f"{age},{y},{stray * (i == 9)}\n"
        for i, (age, y) in enumerate(zip(AGES, OVER_50, strict=True))
    ]
    Path("t.csv").write_text("age,y,\n" + "".join(rows))
    assert "left out 'column 3'" in bnc(*FIT)[2]
    write({"age": [70]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [2]], [1, 1], "2 classes.* 1 class"),
        ([[1], [2]], [0, 1, 1], "2 rows, not 3"),
        (np.zeros((2, 500)), [0, 1], "500 columns.* 499"),
    ],
)
def test_a_table_that_cannot_be_learned_from_is_refused_with_its_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        BNClassifier().fit(X, y)
