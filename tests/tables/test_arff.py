"""ARFF as Weka reads it, dense or sparse, and KEEL's dialect."""

import pytest

from bnc_tools import load
from tests.helpers import SUMMED_OUT, TOWNS_AS_READ, fit_file, predict_file, read_file

ARFF = """% made by hand
@RELATION 'a test'
@attribute town string
@attribute 'dose' REAL % mg
@attribute y{a, 'b'}

@data
Zürich, 1.5, a % first
"""


KEEL = ARFF.replace("REAL", "real[0.0, 9.5]").replace(
    "@data", "@inputs town, dose\n@outputs y\n@data"
)
FORMS = {
    "plain": ARFF + "Bern,?,'b'\n'La Paz',1234.25,a",
    "spaces": ARFF.replace("a, 'b'", "a b") + "Bern ? b\n'La Paz', 1234.25, a,",
    "Weka's separators": ARFF + "Bern\t,? b\n'La Paz' 1234.25,,a",
    "NaN": ARFF + "Bern,NaN,b\nLa Paz,1234.25,a",
    "escapes": ARFF + "'\\102ern',?,b\n'La\\40Paz',1234.25,a",
    "keel": KEEL + "Bern, <null>, b\n'La Paz',1234.25,a",
    "sparse": ARFF + "{0 Bern, 1 ?, 2 b}\n{0 'La Paz', 1 1234.25}",
    "many spaces": ARFF + "{0 Bern," + " " * 100_000 + "1 ?, 2 b}\n{0 'La Paz', 1 1234.25}",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_arff_gives_the_same_table_and_no_note(form):
    assert read_file(FORMS[form]) == (TOWNS_AS_READ, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ARFF + "Bern,1\n", "line 9 .* 2 fields"),
        (ARFF + "Bern,1,c\n", "line 9 .*'c'.* attribute 3"),
        (ARFF + "Bern,much,a\n", "line 9 .*'much'.*'dose'.* not a number"),
        (ARFF + "Bern,'1,500',a\n", "line 9 .*'1,500'.*'dose'.* not a number"),
        (ARFF + "Bern,$5,a\n", r"line 9 .*'\$5'.*'dose'.* not a number"),
        (ARFF + "{1 1, 1 2}\n", "line 9 .* sparse .* twice"),
        (ARFF + "{0 Bern,1}\n", "line 9 .* sparse .* pairs"),
        (ARFF + "'Bern,1,a\n", "line 9 .* quote"),
        (ARFF + "Bern,1,a,{2}\n", "line 9 .* weight"),
        (ARFF.replace("string", "relational"), "line 3 .* type 'relational'"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_line_that_cannot_be_read_for_sure_gets_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_file(content)


def test_in_arff_an_empty_string_is_a_value_and_keel_s_gap_is_keel_s_alone():
    assert read_file(ARFF + "NA,1,a\n'?',1,a")[0]["town"] == ["Zürich", "NA", "?"]
    towns = read_file(ARFF + "'',1,a\n?,1,a\n<null>,1,a\nO'Neil,1,a")[0]["town"]
    assert towns == ["Zürich", "''", None, "<null>", "O'Neil"]


def test_keel_s_gap_needs_no_other_sign_of_keel_where_it_can_be_nothing_else():
    found = read_file(ARFF + "Bern,<null>,<null>")[0]
    assert (found["dose"], found["y"]) == ([1.5, None], ["a", None])


def test_what_a_sparse_row_leaves_out_is_as_weka_3_6_reads_it():
    header = '@relation r\n@attribute s string\n@attribute d date "d MMM yyyy"\n@data\n'
    found = read_file(header + "{0 0, 1 '1 January 1970'}\n{}\n")[0]
    assert found == {"s": ["0", "''"], "d": [0, 0]}  # days since 1970


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{m,n}", "{m,n},"),
        ("@attribute a ", ",@attribute,a, "),
        ("b numeric", "b,numeric ,\n,"),
        ("@data", "@data,\n , ,"),
        ("@data\n", "@data "),
        ("{0 n,1 2}", ",{0 n,1 2}, % last"),
        ("{}\n", "{}\n\x1a"),
    ],
)
def test_a_comma_in_arff_is_white_space_as_in_weka_3_6(old, new):
    text = "@relation r\n@attribute a {m,n}\n@attribute b numeric\n@data\n{0 n,1 2}\n{}\n"
    assert read_file(text.replace(old, new))[0] == {"a": ["n", "m"], "b": [2, 0]}


@pytest.mark.parametrize("value", ["m\xa0m", "\xa0m", "m\u2003", "m\u200b", "m\x7f"])
def test_an_odd_space_in_arff_is_a_letter_as_in_weka_3_6(value):
    header = f"@relation r\n@attribute a\xa0z {{{value},m}}\n@data\n"
    assert read_file(header + f"{{}}\n{value}\nm\n")[0] == {"a\xa0z": [value, value, "m"]}


def test_a_date_of_arff_is_known_again_in_another_spelling(bnc):
    header = '@relation r\n@attribute d date "dd/MM/yyyy"\n@attribute y {a,b}\n@data\n'
    fit_file(bnc, header + "3/4/2001,a\n03/04/2001,a\n04/03/2001,b\n" * 4)
    assert load("m")._fitted.variables[0].values == ("04/03/2001", "3/4/2001")
    classes, err = predict_file(bnc, header + "03/4/2001,?\n4/3/2001,?\n")
    assert (classes, SUMMED_OUT in err) == (["a", "b"], False)
