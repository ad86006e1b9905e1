"""No column is lost to a guess at its kind."""

import shlex

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.defaults.helpers import EVALUATE, FIT, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RNG = np.random.default_rng(0)
X = RNG.normal(1200, 300, 300).round(1)
Y = (X > 1200) * 1
EXPECTED = BNClassifier().fit({"x": X}, Y).predict_proba({"x": X})


def schema_of(cells, y=Y):
    return BNClassifier(required=[("class", "x")]).fit({"x": cells}, y)._fitted.variables[0].schema


@pytest.mark.parametrize("form", ["{} kg", "{}CC", "\xa5{}", "${:,.2f}", "{}", "{} %", "Rs{}"])
def test_a_number_with_one_unit_is_that_number_in_a_file_and_in_python(form, bnc):
    cells = [form.format(x) for x in X]
    write({"x": cells, "y": Y})
    bnc(*FIT)
    for model in (load("m"), BNClassifier().fit(pd.DataFrame({"x": cells}), Y)):
        assert model.predict_proba({"x": cells}) == close(EXPECTED)
        assert model.predict_proba({"x": cells[:1]}) == close(EXPECTED[:1])


@pytest.mark.parametrize("n_others", [1, 150])
@pytest.mark.parametrize("other", ["{} lb", "{}"])
def test_two_units_are_refused(other, n_others, bnc):
    cells = [(other if i < n_others else "{} kg").format(x) for i, x in enumerate(X)]
    write({"x": cells, "y": Y})
    assert all(part in refusal(bnc, *FIT) for part in (repr(cells[0]), "kg", "--text x"))
    with pytest.raises(ValueError, match="one unit"):
        BNClassifier().fit({"x": cells}, Y)


def test_later_rows_may_leave_the_unit_off_but_not_change_it():
    in_kg = BNClassifier().fit({"x": [f"{x} kg" for x in X]}, Y)
    assert in_kg.predict({"x": [2000, "100 kg"]}).tolist() == [1, 0]
    for model in (in_kg, BNClassifier().fit({"x": X}, Y)):
        with pytest.raises(ValueError, match="'5 lb' in column 'x'"):
            model.predict({"x": ["5 lb"]})


@pytest.mark.parametrize(
    "words", [["1st", "2nd", "3rd"], ["2", "3", "5more"], ["2WD", "4WD", "AWD"], ["p1", "p2", "p3"]]
)
def test_codes_that_repeat_stay_text(words, bnc):
    write({"x": words * 20, "y": [0, 1, 2] * 20})
    bnc(*FIT)
    assert load("m")._fitted.variables[0].states == words


def test_accounts(bnc):
    amounts = np.where(np.arange(300) % 10, X - 1200, 0).round(2)
    cells = [f"(${-x:.2f})" if x < 0 else f"${x:.2f}" if x else "$-" for x in amounts]
    write({"x": cells, "y": Y})
    bnc(*FIT)
    expected = BNClassifier().fit({"x": amounts}, Y).predict_proba({"x": amounts})
    assert load("m").predict_proba({"x": cells}) == close(expected)


def test_python_s_strings_are_numbers_only_where_most_rows_would_be_rare_as_text():
    assert schema_of([str(int(x)) for x in X]).kind == "numbers"
    assert schema_of([str(3000 + 7 * (k % 60)) for k in range(300)]).kind == "text"


@pytest.mark.parametrize("gap", [" ", "Unknown", "?", "NA"])
@pytest.mark.parametrize("kind", [float, str])
def test_a_word_for_a_gap_is_one_in_python_as_in_a_file(kind, gap):
    holed = np.where(np.arange(300) % 10, X, np.nan)
    cells = {"x": [gap if np.isnan(x) else kind(x) for x in holed]}
    expected = BNClassifier().fit({"x": holed}, Y).predict_proba({"x": holed})
    assert BNClassifier().fit(cells, Y).predict_proba(cells) == close(expected)


def test_an_ambiguous_string_is_refused_at_the_fit_as_at_prediction():
    near_2 = (X / 600).round(2).tolist()
    with pytest.raises(ValueError, match="'2,125' in column 'x'"):
        BNClassifier().fit({"x": [*near_2[1:], "2,125"], "price": [f"${x}" for x in X]}, Y)
    with pytest.raises(ValueError, match="'2,125' in column 'x'"):
        BNClassifier().fit({"x": near_2}, Y).predict({"x": ["2,125"]})


LEVELS = [f"level {k}" for k in RNG.permutation(30)]


@pytest.mark.parametrize(
    "ordered",
    [
        lambda words: pd.Series(pd.Categorical(words, LEVELS, ordered=True)),
        lambda words: pl.Series(words, dtype=pl.Enum(LEVELS)),
        lambda words: pa.array(pd.Categorical(words, LEVELS, ordered=True)),
    ],
    ids=["pandas", "polars", "Arrow"],
)
def test_an_ordered_categorical_is_as_good_as_its_codes(ordered, tmp_path):
    codes = RNG.integers(30, size=150)
    y = codes + RNG.normal(0, 3, 150) > 15
    BNClassifier().fit({"x": ordered(np.take(LEVELS, codes).tolist())}, y).save(tmp_path / "m")
    model = load(tmp_path / "m")
    expected = BNClassifier().fit({"x": codes}, y).predict_proba({"x": [*range(30), None]})
    with pytest.warns(UserWarning, match="'x': 1 "):
        assert model.predict_proba({"x": [*LEVELS, "a new one"]}) == close(expected)
    assert "(-inf, level " in model.export()


@pytest.mark.parametrize("odd", ["V57", "90+", "<2"])
def test_codes_and_bounds_are_refused_and_text_takes_them_as_a_categorical_does(odd, bnc):
    cells = [str(400 + k % 20) for k in range(291)] + [odd] * 6 + ["NA"] * 3
    y = [int(cell[-1] in "13579") for cell in cells]
    write({"the code": cells, "y": y})
    assert all(part in refusal(bnc, *FIT) for part in (repr(odd), "--text 'the code'"))
    assert (
        bnc(*FIT, "--text", "the code")[0]
        == 0
        == bnc(*EVALUATE, "--text", "the code", "--independent")[0]
    )
    frame = pd.read_csv("t.csv", dtype={"the code": "category"}).drop(columns="y")
    expected = BNClassifier().fit(frame, y).predict_proba(frame)
    assert load("m").predict_proba(frame) == close(expected)
    write({"the code": ["401"]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")


def test_intervals_are_the_same_states_whether_their_ends_are_whole_or_floats():
    ages = pd.Series(np.arange(1, 61))
    model = BNClassifier().fit({"age": pd.cut(ages, [0, 30, 60]).astype(object)}, ages > 30)
    asked = [pd.Interval(0.0, 30.0), pd.Interval(30.0, 60.0)]
    assert model.predict({"age": asked}).tolist() == [False, True]


@pytest.mark.parametrize(
    "words",
    [["2005-06", "2011-12", "2012-13"], ["1:10", "1:20", "1:80"], ["2WD", "4WD", "AWD"],
     ["10.15.10", "11.2.10", "13.0.1"], ["6th", "12th", "3rd"]],
)  # fmt: skip
def test_a_few_values_that_only_look_like_quantities_stay_text(words, bnc):
    write({"x": words[:2] * 20, "y": [0, 1] * 20})
    bnc(*FIT)
    with pytest.warns(UserWarning, match="'x': 1 "):
        assert load("m").predict({"x": words})[:2].tolist() == [0, 1]


def test_levels_with_enough_rows_each_stay_apart_and_match_in_any_case():
    names = [f"Item {k}" for k in range(60)]
    sold, y = RNG.integers(60, size=1200), RNG.integers(2, size=60)
    X = {"x": pl.Series(np.take(names, sold), dtype=pl.Enum(names))}
    model = BNClassifier().fit(X, y[sold], groups=range(1200))
    assert model.score({"x": [name.lower() for name in names]}, y) == 1


def test_intervals_may_come_through_arrow():
    table = pa.Table.from_pandas(pd.DataFrame({"x": pd.cut(X, [0, 900, 1200, 3000])}))
    assert BNClassifier().fit(table, Y).score(table, Y) == 1


def test_the_advice_to_read_a_column_as_text_works_for_a_name_with_a_comma(bnc):
    write({"code, main": [*range(400, 699), "V57"], "y": Y})
    advice = shlex.split(refusal(bnc, *FIT).split(" with ")[-1])
    assert bnc(*FIT, *advice)[0] == 0
