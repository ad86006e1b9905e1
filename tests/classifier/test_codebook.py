"""Columns of new rows go by name, and by position only if one side has no names."""

import datetime as dt

import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import FIT, fitted, naming, patients, refusal, write


def test_columns_are_matched_by_name():
    (X, _), model = patients(), fitted()
    assert model.feature_names_in_.tolist() == ["age", "smoker", "town"]
    assert model.predict_proba(X.iloc[:, ::-1].assign(extra=1)) == close(model.predict_proba(X))
    with pytest.raises(ValueError, match=r"lacks the column.* 'smoker'"):
        model.predict(X.drop(columns="smoker"))


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (["p", 2020], [2020, "p"]),
        ([7, 3], [3, 7]),
        ([2019, 2020], ["2020", "2019"]),
        (["2019", "2020"], [2020, 2019]),
        ([0, 1], ["1", "0"]),
        (["1", "0"], [0, 1]),
        ([2019, 2020], [2020.0, 2019.0]),
        (["\xe9", b"b"], ["b", "e\u0301"]),
        ([dt.date(2020, 1, 1), dt.date(2021, 1, 1)], pd.to_datetime(["2021-01-01", "2020-01-01"])),
    ],
)
def test_a_column_s_name_is_known_again_in_another_spelling(trained, asked):
    model = BNClassifier().fit(pd.DataFrame([[0, 1], [1, 0]] * 5, columns=trained), [0, 1] * 5)
    assert model.predict(pd.DataFrame([[1, 0], [0, 1]], columns=asked)).tolist() == [0, 1]


def test_numbered_columns_go_by_position_only_if_they_count_from_0():
    model = BNClassifier().fit(pd.DataFrame([[0, 1], [1, 0]] * 5, columns=[1, 2]), [0, 1] * 5)
    assert model.predict(pd.DataFrame([[0, 1]])).tolist() == [0]
    for other in ({"a": [0], "b": [1]}, {2: [1], 3: [0]}):
        with pytest.raises(ValueError, match="lacks the column"):
            model.predict(other)


def test_an_array_goes_by_position_and_a_lone_column_0_by_name():
    X, y = pd.DataFrame({1: [0, 1] * 10, 0: [0, 0, 1, 1] * 5}), [0, 1] * 10
    assert BNClassifier().fit(X, y).score(X.to_numpy(), y) == 1
    assert BNClassifier().fit(X.to_numpy(), y).predict([{0: 1}], what_if=True).tolist() == [1]


Y = [0, 1] * 10


@pytest.mark.parametrize("what_if", [False, True])
def test_a_column_that_itertuples_has_renamed_is_explained(what_if):
    X = pd.DataFrame({"my a": Y})
    with pytest.raises(ValueError, match=r"'my a'.*itertuples"):
        BNClassifier().fit(X, Y).predict(X.itertuples(index=False), what_if=what_if)


def test_a_key_that_is_misspelt_in_one_row_is_refused():
    model = BNClassifier().fit({"speed": [30, 90] * 10, "road": list("aabb") * 5}, Y)
    rows = [{"speed": 90, "road": "a"}, {"sped": 90, "road": "a"}]
    for asked in (rows, iter(rows), list(map(pd.Series, rows))):
        with pytest.raises(ValueError, match="'sped'"):
            model.predict(asked, what_if=True)
    assert model.predict([{"speed": 90}, {"road": "a"}, {}], what_if=True)[0] == 1


def test_a_misspelt_column_is_not_summed_out(bnc):
    write({"helmet": ["yes", "no"] * 9, "speed": [1, 2, 3] * 6, "y": [0, 1] * 9})
    bnc(*FIT)
    write({"helmit": ["no"]}, "q.csv")
    words = ["predict", "m", "q.csv", "--what-if"]
    assert naming("'helmit'", "'helmet'", "--keep").search(refusal(bnc, *words))
    assert bnc(*words, "--keep", "helmit")[1].startswith("helmit,predicted")
    with pytest.raises(ValueError, match="no column 'helmit'"):
        load("m").predict([{"helmit": "no"}], what_if=True)
    whole = [{"helmet": "no", "speed": None, "id": 7}]
    assert load("m").predict(whole, what_if=True).tolist() == [1]
