"""How a column's schema reads its cells: gaps, units, and what is no number."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from tests.helpers import (
    FIT,
    TOWNS,
    TOWNS_AS_READ,
    fit_file,
    naming,
    read_file,
    refusal,
    success,
    write,
)


@pytest.mark.parametrize("gap", ["", "NA", "?", "#N/A", "null", "NaN", "-", ".", "None"])
def test_every_usual_gap_among_numbers_is_one_and_is_counted_unless_it_is_empty(gap):
    columns, notes = read_file(TOWNS.replace("NA", gap))
    assert columns == TOWNS_AS_READ
    assert naming("missing", 1, repr(gap)).search(notes) if gap else not notes


def test_what_is_merged_or_guessed_gets_a_note():
    notes = read_file("a,b\n1.1,x\n1.10,y")[1]
    assert naming("'1.10'", "'a'", "same number", "'1.1'").search(notes)
    assert naming("'1.234'", "other columns", 1234).search(read_file("a;b\n1.234;0,5\n")[1])
    german = "kg, net;word\n1,5;\u201eSpa\xdf\u201c\n2,5;Z\xfcrich\n"
    assert read_file(german.encode("cp1252"), encoding="cp1252")[0]["word"] == [
        "\u201eSpa\xdf\u201c",
        "Z\xfcrich",
    ]


X = np.random.default_rng(0).normal(1200, 300, 300).round(1)
Y = (X > 1200) * 1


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
        with pytest.raises(ValueError, match=naming("'5 lb'", "'x'", "training")):
            model.predict({"x": ["5 lb"]})


def test_a_gap_as_the_training_file_spelled_it_is_a_gap_in_python_too(bnc):
    fit_file(bnc, "x,y\n" + "a,0\nb,0\n?,1\n" * 4)
    assert load("m").predict({"x": ["?", None]}).tolist() == [1, 1]


def test_a_word_among_numbers_is_refused_on_both_routes(bnc):
    fit_file(bnc, "x,y\n" + "1,a\n2,b\n" * 4)
    Path("new").write_text("x\n1\nabout 2\n")
    cause = ["'about 2'", "'x'", "not a number"]
    assert naming("new", "line 3", *cause).search(refusal(bnc, "predict", "m", "new"))
    with pytest.raises(ValueError, match=naming("row 1", *cause)):
        load("m").predict({"x": [1, "about 2"]})


@pytest.mark.parametrize(
    ("gap", "form"),
    [
        ("-999.0", {}),
        ("-9.99e2", {}),
        ("-999,0", {"sep": ";", "decimal": ","}),
        ("-999.0", {"sep": ";", "decimal": ","}),
    ],
)
def test_a_code_for_a_gap_counts_in_any_spelling_on_every_route(gap, form, bnc):
    x = np.arange(120) / 4 + 0.1
    clean = pd.DataFrame({"x": np.where(np.arange(120) % 6, x, np.nan), "y": (x > 15) * 1})
    clean.to_csv("clean.csv", index=False, **form)
    clean.to_csv("coded.csv", index=False, na_rep=gap, **form)
    for name in ("clean", "coded"):
        assert bnc("fit", f"{name}.csv", "--target", "y", "--missing=-999", "-o", name)[0] == 0
    assert success(bnc, "show", "coded") == success(bnc, "show", "clean")
    out, _ = success(bnc, "predict", "coded", "clean.csv")
    assert bnc("predict", "coded", "coded.csv")[1] == out
    model = load("coded")
    assert model.predict_proba(clean.fillna(-999)).tolist() == model.predict_proba(clean).tolist()


def test_a_code_for_a_gap_takes_neither_false_nor_a_thousand(bnc):
    Path("t.csv").write_text("a;b;y\n" + "False;1.000;p\nTrue;2.000,5;q\n0.0;0;q\n" * 4)
    _, _, err = bnc("fit", "t.csv", "--target", "y", "--missing", "0,1", "-o", "m")
    assert re.findall(r"(\d+) x '(.*?)'", err) == [("4", "0.0"), ("4", "0")]


@pytest.mark.parametrize(
    ("cells", "is_clear"),
    [(["5%", "0.05"], False), (["$5", "\u20ac6"], False), (["5%", "0"], True), (["$5", "6"], True)],
)
def test_two_ways_to_write_a_number_are_refused(cells, is_clear, bnc):
    write({"x": cells * 9, "y": [0, 1] * 9})
    if is_clear:
        assert bnc(*FIT)[0] == 0
    else:
        said = refusal(bnc, *FIT)
        assert all(part in said for part in (*map(repr, cells), "one unit"))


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
        cause = naming(repr(later), "'x'", "training")
        assert cause.search(refusal(bnc, "predict", "m", "q.csv"))
        with pytest.raises(ValueError, match=cause):
            load("m").predict({"x": [later]})


@pytest.mark.filterwarnings("error")
def test_an_infinite_number_is_named():
    with pytest.raises(ValueError, match=naming("row 1", "inf", "'x0'", "finite")):
        BNClassifier().fit([[1], [np.inf]], [0, 1])
