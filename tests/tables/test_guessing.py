"""The guess at a column's kind, decimal mark and order of day and month loses no column."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import (
    AGES,
    DAYS,
    EVALUATE,
    FIT,
    LATE,
    OVER_50,
    TOWNS,
    TOWNS_AS_READ,
    fit_file,
    naming,
    predict_file,
    read_file,
    refusal,
    spelled,
    write,
)

X = np.random.default_rng(0).normal(1200, 300, 300).round(1)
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


@pytest.mark.parametrize(
    "words", [["1st", "2nd", "3rd"], ["2", "3", "5more"], ["2WD", "4WD", "AWD"], ["p1", "p2", "p3"]]
)
def test_codes_that_repeat_stay_text(words, bnc):
    write({"x": words * 20, "y": [0, 1, 2] * 20})
    bnc(*FIT)
    assert load("m")._fitted.variables[0].states == words


def test_amounts_may_be_written_as_in_accounts(bnc):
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


LEVELS = [f"level {k}" for k in np.random.default_rng(0).permutation(30)]


@pytest.mark.parametrize(
    "ordered",
    [
        lambda words: pd.Series(pd.Categorical(words, LEVELS, ordered=True)),
        lambda words: pl.Series(words, dtype=pl.Enum(LEVELS)),
        lambda words: pa.array(pd.Categorical(words, LEVELS, ordered=True)),
    ],
    ids=["pandas", "polars", "Arrow"],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_ordered_categorical_is_as_good_as_its_codes(ordered, tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.integers(30, size=150)
    y = codes + rng.normal(0, 3, 150) > 15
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


def test_text_stays_text():
    columns, notes = read_file(
        'zip,level,size,note\n007,None,1,"a\nb, ""c"""\n7,Some,2,1_0\n8,NA,<3,inf\n'
    )
    assert columns == {
        "zip": ["007", "7", "8"],
        "level": ["None", "Some", None],
        "size": ["1", "2", "<3"],
        "note": ['a\nb, "c"', "1_0", "inf"],
    }
    assert naming("line 5", "'<3'", "'size'", "as text").search(notes)
    assert naming("line 3", "'NO'", "'a'", "apart", "'no'").search(read_file("a,b\nno,1\nNO,2")[1])
    assert read_file("land,y\nNA,1\n?,2\n", missing=["?"])[0]["land"] == ["NA", None]


SPELLINGS = {
    "thousands": TOWNS.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "quoted decimal comma": TOWNS.replace("1234.25", '"1234,25"').replace("1.5", '"1,5"'),
    "full-width digits": TOWNS.replace("1.5", "\uff11.\uff15"),
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_every_plain_spelling_of_a_number_gives_the_same_table_and_notes(form):
    assert read_file(SPELLINGS[form]) == (TOWNS_AS_READ, read_file(TOWNS)[1])


def test_a_currency_is_left_off_with_a_note():
    columns, notes = read_file(TOWNS.replace("1234.25", '"$1,234.25"'))
    assert columns == TOWNS_AS_READ
    assert naming("'dose'", "$").search(notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n1;x\n1,234;y\n", "line 3 .*'1,234'.*'a'.*--decimal"),
        ("a;b\n1.234;x\n", "line 2 .*'1.234'.*--decimal"),
        ('tags,w\n"1,2",1.250\n', "line 2 .*'1.250'.*--decimal"),
        (
            "a,b\n" + "".join(f"{i},x\n" for i in [*range(20), "ca. 7"]),
            "line 22 .*'ca. 7'.*'a'.* among numbers",
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_number_that_cannot_be_read_for_sure_gets_its_line_and_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_file(content)


def test_an_unclear_number_goes_by_the_rest_of_the_file_or_by_the_user():
    assert read_file("a;b\n1.234;0,5\n2.000;1\n")[0]["a"] == [1234, 2000]
    assert read_file("a;b\n1.234;0.5\n2.000;1\n")[0]["a"] == [1.234, 2]
    assert read_file("a,b\n1.234,x\n2.000,y\n")[0]["a"] == [1.234, 2]
    assert read_file("a;b\n1,234;x\n", decimal=",")[0]["a"] == [1.234]
    assert read_file("1,5;2,5\n3,5;4,5\n", header=False)[0] == {"1": [1.5, 3.5], "2": [2.5, 4.5]}


@pytest.mark.parametrize(("pattern", "is_late"), [("%d/%m/%Y", "1"), ("%m/%d/%Y", "0")])
def test_the_model_remembers_whether_the_day_comes_first(pattern, is_late, bnc):
    write({"day": spelled(pattern), "y": LATE})
    bnc(*FIT)
    write({"day": ["1/9/2021"]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1][0] == is_late
    assert load("m").predict({"day": ["1/9/2021"]}).tolist() == [int(is_late)]


def test_where_nothing_tells_day_from_month_the_error_asks(bnc):
    write({"day": [f"{1 + k % 12}/{1 + k // 12}/2021" for k in range(24)] * 3, "y": [0, 1] * 36})
    assert all(part in refusal(bnc, *FIT) for part in ("'2/1/2021'", "year first", "--text day"))
    assert bnc(*FIT, "--text", "day")[0] == 0
    write({"day": DAYS, "y": LATE})
    bnc(*FIT)
    write({"day": ["1/9/2021"]}, "q.csv")
    assert "'1/9/2021'" in refusal(bnc, "predict", "m", "q.csv")


@pytest.mark.parametrize("odd", ["2021-02-30", "soon", "13/13/2021", "44000"])
def test_an_odd_cell_among_dates_is_refused_and_a_gap_is_not(odd, bnc):
    write({"day": [*DAYS, odd], "y": [*LATE, 0]})
    assert all(part in refusal(bnc, *FIT) for part in ("line 302", repr(odd), "--text day"))
    write({"day": [*DAYS, "unknown"], "y": [*LATE, 0]})
    assert bnc(*FIT)[0] == 0
    with pytest.raises(ValueError, match=f"{odd!r} in column 'day'"):
        load("m").predict({"day": [odd]})


def test_both_orders_in_one_column_are_refused(bnc):
    write({"day": spelled("%d/%m/%Y")[:150] + spelled("%m/%d/%Y")[150:], "y": LATE})
    assert "column 'day'" in refusal(bnc, *FIT)


def test_python_s_strings_stay_text_though_a_file_would_make_numbers_or_gaps_of_them():
    model = BNClassifier().fit({"v": ["1,234", "1234"] * 6, "w": ["NA", "EU"] * 6}, [0, 1] * 6)
    assert [v.states for v in model._fitted.variables] == [["1,234", "1234"], ["EU", "NA"]]


def test_a_column_of_numbers_too_long_for_floats_is_used():
    x = 2**60 + np.arange(40)[:, None] % 4
    model = BNClassifier().fit(x, np.arange(40) % 2)
    assert (model.left_out_, model.predict(x[:4]).tolist()) == ({}, [0, 1, 0, 1])


def test_remembered_gaps_add_to_the_usual_ones_but_a_state_stays_a_state(bnc):
    fit_file(bnc, "x,z,y\n" + "-99,NA,gap\n1,EU,one\n2,EU,two\n1,NA,na\n" * 4, "--missing=-99")
    assert predict_file(bnc, "x,z\nNA,NA\n-99,NA\n1,NA\n1,EU\n")[0] == ["gap", "gap", "na", "one"]


def test_a_row_alone_has_the_numbers_that_it_had_in_its_file(bnc):
    fit_file(bnc, "pay\tdose\ty\n" + "59.506\t2,5\thigh\n60\t3\tlow\n59.506\t3\thigh\n" * 4)
    classes, err = predict_file(bnc, "pay\tdose\n59.506\t3\n")
    assert classes == ["high"]
    assert naming("'59.506'", "training", 59506).search(err)
    assert predict_file(bnc, "pay\tdose\n59.506\t3\n", "--decimal", "point")[0] == ["low"]
    classes, err = predict_file(bnc, "pay\tdose\n59506\t2.5\n60.000\t3\n")
    assert (classes, "another decimal mark" in err) == (["high", "low"], True)


def test_a_file_with_another_separator_does_not_inherit_the_decimal_mark(bnc):
    fit_file(bnc, "x,y\n" + "1.125,low\n1125,high\n" * 4)
    Path("new").write_text("x;id\n1,125;a\n")
    assert naming("'1,125'", "--decimal").search(refusal(bnc, "predict", "m", "new"))
    fit_file(bnc, "x;y\n" + "1,125;low\n1125;high\n" * 4, "--decimal", "comma")
    assert predict_file(bnc, "x,id\n1.125,a\n")[0] == ["low"]


def test_each_column_keeps_its_own_decimal_mark(bnc):
    fit_file(bnc, "a;b;y\n" + "1,234;2.5;low\n1234;2.5;high\n0,5;3;low\n" * 4)
    assert predict_file(bnc, "a;b\n1,234;2.5\n")[0] == ["low"]


def test_ticked_boxes_beside_decimal_points_are_refused_with_a_remedy_that_works(bnc):
    text = "boxes,w,y\n" + '"1,10",0.5,a\n"1,1",1.5,b\n2,2.5,a\n' * 4
    Path("t.csv").write_text(text)
    status, _, err = bnc("fit", "t.csv", "--target", "y", "-o", "m")
    assert (status, "'1,10' in column 'boxes'" in err, "--decimal point" in err) == (2, True, True)
    fit_file(bnc, text, "--decimal", "point")
    assert load("m")._fitted.variables[0].values == ("1,1", "1,10", "2")
    assert "boxes" not in fit_file(bnc, "boxes,w,y\n" + '"1,7","0,5",a\n2,"1,5",b\n' * 4)


@pytest.mark.parametrize(
    ("column", "odd"),
    [(AGES, "01.08"), ([age % 6 for age in AGES], "two"), ([f"{k} days" for k in AGES], "long")],
)
def test_one_odd_cell_among_numbers_is_refused(column, odd, bnc):
    write({"age": [*column, odd], "y": [*OVER_50, 0]})
    assert naming("line 302", repr(odd), "'age'", "--missing").search(refusal(bnc, *FIT))
    assert bnc(*FIT, "--missing", odd)[0] == 0


def test_one_leading_zero_leaves_numbers_as_they_are_and_many_make_codes(bnc):
    for cells, is_text in [([*AGES, "08"], False), ([f"{k:03}" for k in [*AGES, 8]], True)]:
        write({"age": cells, "y": [*OVER_50, 0]})
        bnc(*FIT)
        assert load("m")._fitted.variables[0].schema.is_text == is_text


@pytest.mark.parametrize(
    "column", [AGES, [age % 6 for age in AGES], range(62), list(map(str, range(62)))]
)
def test_one_odd_cell_is_refused_in_python_too(column):
    n = len(column)
    with pytest.raises(ValueError, match=naming(f"row {n}", "'old'", "'age'", "categorical")):
        BNClassifier().fit(pd.DataFrame({"age": [*column, "old"]}), np.arange(n + 1) % 2)


def test_a_categorical_may_mix_numbers_and_words():
    X = pd.DataFrame({"v": [*range(20), "many"] * 3})
    assert BNClassifier().fit(X.astype(str).astype("category"), [0, 1, 1] * 21).left_out_ == {}


def test_one_string_leaves_python_s_numbers_as_they_are_and_one_number_its_strings():
    def is_text(cells):
        return BNClassifier().fit({"age": cells}, [*OVER_50, 0])._fitted.variables[0].schema.is_text

    assert (is_text([*AGES, "44"]), is_text([*map(str, AGES), 44])) == (False, True)
    with pytest.raises(ValueError, match=naming("row 300", "'01.08'", "'age'")):
        is_text([*AGES, "01.08"])


def test_measurements_as_python_s_strings_are_not_left_out_as_an_id():
    x = np.random.default_rng(0).normal(size=200).round(3)
    model = BNClassifier().fit({"x": list(map(str, x))}, x > 0)
    assert model.predict({"x": ["1.2345", -1.2345]}).tolist() == [True, False]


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


def test_intervals_may_come_through_arrow():
    table = pa.Table.from_pandas(pd.DataFrame({"x": pd.cut(X, [0, 900, 1200, 3000])}))
    assert BNClassifier().fit(table, Y).score(table, Y) == 1


def test_the_advice_to_read_a_column_as_text_works_for_a_name_with_a_comma(bnc):
    write({"code, main": [*range(400, 699), "V57"], "y": Y})
    advice = shlex.split(refusal(bnc, *FIT).split(" with ")[-1])
    assert bnc(*FIT, *advice)[0] == 0


def test_a_cell_in_the_other_order_is_refused_and_turns_no_other_row():
    model = BNClassifier().fit({"day": spelled("%m/%d/%Y")}, LATE)
    with pytest.raises(ValueError, match="'13/01/2021' in column 'day'"):
        model.predict({"day": ["02/11/2021", "13/01/2021"]})


@pytest.mark.parametrize(
    "cells",
    [
        spelled("%y/%m/%d"),
        [f"{1 + k % 12}/{1 + k % 28}/{40 + k // 5}" for k in range(300)],  # births, 1940 to 1999
        [f"{k // 6}:{k % 60:02}" if k % 9 else f"1:02:{k % 60:02}" for k in range(300)],  # a race
    ],
)
def test_a_year_of_two_digits_or_a_time_without_hours_is_refused_where_it_is_unclear(cells):
    with pytest.raises(ValueError, match=r"column 'x'.*categorical"):
        BNClassifier().fit({"x": cells}, LATE)
