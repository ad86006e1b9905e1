"""One odd cell changes no column's kind, and no class.

Ticked boxes and code pages are in cli/ and tables/.
"""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

from bnc_tools import BNClassifier, load
from tests.defaults.helpers import EVALUATE, FIT, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


AGES = (18 + np.arange(300) % 70).tolist()
CLASSES = [int(age > 50) for age in AGES]


@pytest.mark.parametrize(
    ("column", "odd"),
    [(AGES, "01.08"), ([age % 6 for age in AGES], "two"), ([f"{k} days" for k in AGES], "long")],
)
def test_one_odd_cell_among_numbers_is_refused(column, odd, bnc):
    write({"age": [*column, odd], "y": [*CLASSES, 0]})
    assert f"line 302 holds {odd!r} in column 'age'" in refusal(bnc, *FIT)
    assert bnc(*FIT, "--missing", odd)[0] == 0


def test_one_leading_zero_leaves_numbers_as_they_are_and_many_make_codes(bnc):
    for cells, is_text in [([*AGES, "08"], False), ([f"{k:03}" for k in [*AGES, 8]], True)]:
        write({"age": cells, "y": [*CLASSES, 0]})
        bnc(*FIT)
        assert load("m")._fitted.variables[0].schema.is_text == is_text


@pytest.mark.parametrize("column", [AGES, [age % 6 for age in AGES]])
def test_one_odd_cell_is_refused_in_python_too(column):
    with pytest.raises(ValueError, match=r"row 300 holds 'old' in column 'age'"):
        BNClassifier().fit({"age": [*column, "old"]}, [*CLASSES, 0])


def test_one_string_leaves_python_s_numbers_as_they_are_and_one_number_its_strings():
    def is_text(cells):
        return BNClassifier().fit({"age": cells}, [*CLASSES, 0])._fitted.variables[0].schema.is_text

    assert (is_text([*AGES, "44"]), is_text([*map(str, AGES), 44])) == (False, True)
    with pytest.raises(ValueError, match=r"row 300 holds '01\.08' in column 'age'"):
        is_text([*AGES, "01.08"])


@pytest.mark.parametrize("stray", ["x", "7"])
def test_a_stray_cell_is_no_column_that_later_files_must_have(stray, bnc):
    rows = [
        f"{age},{y},{stray * (i == 9)}\n"
        for i, (age, y) in enumerate(zip(AGES, CLASSES, strict=True))
    ]
    Path("t.csv").write_text("age,y,\n" + "".join(rows))
    assert "left out 'column 3'" in bnc(*FIT)[2]
    write({"age": [70]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")


def test_a_class_that_looks_like_a_gap_is_asked_about(bnc):
    write({"x": list("pqrs") * 10, "y": ["EU", "NA", "SA", "AS"] * 10})
    said = refusal(bnc, *FIT)
    assert all(
        part in said for part in ("line 3 holds 'NA'", "10 of the 40", "--order", "--missing")
    )
    assert "holds 'NA'" in refusal(bnc, "score", "t.csv", "--true", "y", "--predicted", "y")
    for flags, n_rows in [("--order=EU,NA,SA,AS", 40), ("--missing=", 40), ("--missing=NA", 30)]:
        assert f"saved m: {n_rows} rows" in bnc(*FIT, flags)[2]
    for labels in (["1", "NA", "2", "3"], ["EU", "?", "SA", "AS"]):  # plainly gaps
        write({"x": list("pqrs") * 10, "y": labels * 10})
        assert "saved m: 30 rows" in bnc(*FIT)[2]


@pytest.mark.parametrize("twin", ["Yes", "yes.", "\uff59\uff45\uff53"])
def test_classes_that_differ_in_case_are_refused_unless_the_order_names_both(twin, bnc):
    y = ["yes"] * 30 + [twin] * 30 + ["no"] * 40
    X = {"x": [0, 1] * 50}
    write(X | {"y": y})
    assert "nearly the same" in refusal(bnc, *FIT)
    with pytest.raises(ValueError, match="nearly the same"):
        BNClassifier(class_order="nominal").fit(X, y)
    assert bnc(*FIT, "--order", f"no,yes,{twin}")[0] == 0
    assert load("m").score(X, y) == 0.4


def test_one_word_among_numbered_classes_does_not_take_their_order(bnc):
    write({"x": [0, 1, 2] * 20, "y": [1, 2, 3] * 10 + ["two", 2, 3] + [1, 2, 3] * 9})
    for words in (FIT, EVALUATE):
        assert "line 32 has the class 'two', which is a word among" in refusal(bnc, *words)
    assert bnc(*FIT, "--nominal")[0] == 0


@pytest.mark.parametrize(
    ("odd", "why"),
    [(22, "far from"), (-999, "far from"), (2.5, "a fraction"), (5, None), (0, None)],
)
def test_one_odd_number_adds_no_class_but_a_rare_class_stays(odd, why, bnc):
    X = {"x": [0, 1, 2] * 20}
    y = [1, 2, 3] * 10 + [odd, 2, 3] + [1, 2, 3] * 9
    write(X | {"y": y}, "test.csv")
    write(X | {"y": [1, 2, 3] * 20})
    for words in (
        ["fit", "test.csv", *FIT[2:]],
        [*EVALUATE[:4], "--independent", "--test", "test.csv"],
        ["score", "test.csv", "--true", "y", "--predicted", "y"],
    ):
        status, _, err = bnc(*words)
        assert (status, f"line 32 has the class {odd}, which is {why}" in err) == (
            (2, True) if why else (0, False)
        )
    if why:
        with pytest.raises(ValueError, match=f"row 30 has the class {odd}, which is {why}"):
            BNClassifier().fit(X, y)
    assert len(BNClassifier(class_order=sorted(set(y)) if why else None).fit(X, y).classes_) == 4


def test_two_odd_numbers_do_not_hide_each_other():
    with pytest.raises(ValueError, match="the class 33, which is far from"):
        BNClassifier().fit({"x": [0, 1] * 31}, [1, 2, 3] * 20 + [22, 33])


@pytest.mark.parametrize(
    ("more", "line"),
    [
        ("Summe,1200,120\n", 62),
        ("Total,1200,4\nAverage,20,2\n", 62),
        ("Subtotal,600,4\np,1,1\nSubtotal,600,5\np,1,1\n", 62),
        ("total,1,1\ntotal,1,4\n", None),  # a value, as in a total knee replacement
    ],
)
def test_a_total_is_refused_wherever_it_stands(more, line, bnc):
    rows = "".join(f"p{i},{i % 7},{i % 3 + 1}\n" for i in range(60))
    Path("t.csv").write_text("who,x,y\n" + rows + more)
    status, _, err = bnc(*FIT)
    assert (status, f"t.csv: line {line} " in err) == ((2, True) if line else (0, False))


@pytest.mark.parametrize(
    ("cells", "is_clear"),
    [(["5%", "0.05"], False), (["$5", "\u20ac6"], False), (["5%", "0"], True), (["$5", "6"], True)],
)
def test_two_ways_to_write_a_number_are_refused(cells, is_clear, bnc):
    write({"x": cells * 9, "y": [0, 1] * 9})
    status, _, err = bnc(*FIT)
    assert (status, "write all in one unit" in err) == ((0, False) if is_clear else (2, True))


@pytest.mark.parametrize(
    ("trained", "later", "is_clear"),
    [
        (["5%", "60%"], "0.6", False),
        (["0.05", "0.6"], "60%", False),
        (["$5", "$60"], "\u20ac60", False),
        (["5%", "60%"], "60", False),
        (["0.05", "1.2"], "60%", False),
        (["5%", "60%"], "60 %", True),
        (["$0.1", "$0.6"], "0.6", True),
    ],
)
def test_nor_may_later_rows_write_it_in_another_way(trained, later, is_clear, bnc):
    write({"x": trained * 9, "y": [0, 1] * 9})
    write({"x": [later]}, "q.csv")
    bnc(*FIT)
    if is_clear:
        assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")
        assert load("m").predict({"x": [later]}).tolist() == [1]
    else:
        assert "but training had that column" in refusal(bnc, "predict", "m", "q.csv")
        with pytest.raises(ValueError, match="but training had that column"):
            load("m").predict({"x": [later]})


def test_measurements_as_python_s_strings_are_not_left_out_as_an_id():
    x = np.random.default_rng(0).normal(size=200).round(3)
    model = BNClassifier().fit({"x": list(map(str, x))}, x > 0)
    assert model.predict({"x": ["1.2345", -1.2345]}).tolist() == [True, False]


def test_a_space_in_a_quoted_cell_is_kept(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    bnc(*FIT)
    Path("q.csv").write_text('x,note\n0,5" nail \n0,"one \ntwo ""2"" \nthree" \n"1 "," a "\n')
    rows = list(csv.reader(io.StringIO(bnc("predict", "m", "q.csv", "--keep", "note")[1])))
    assert [row[0] for row in rows[1:]] == ['5" nail', 'one \ntwo "2" \nthree', " a "]
    assert rows[3][1] == "1"
