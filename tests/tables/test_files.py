# ruff: noqa: E501
"""Files as people save them give the same table, or a message with the cause and the line."""

import json
import warnings

import pytest

from bnc_tools.tables import files, guessing
from bnc_tools.tables.columns import Dialect

PLAIN = "town,dose,y\nZürich,1.5,a\nBern,NA,b\nLa Paz,1234.25,a\n"
EXPECTED = {
    "town": ["Zürich", "Bern", "La Paz"],
    "dose": [1.5, None, 1234.25],
    "y": ["a", "b", "a"],
}
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
ARFF = """% made by hand
@RELATION 'a test'
@attribute town string
@attribute 'dose' REAL % mg
@attribute y{a, 'b'}

@data
Zürich, 1.5, a % first
"""


def read(content, **dialect):
    """Each column's values, with None for a gap, and the notes."""
    raw = content.encode() if isinstance(content, str) else content
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        columns = files.read("table", raw, Dialect(**dialect)).columns.values()
        found = guessing.typed(columns)
    typed = {own.name: [v if v == v else None for v in own.values[own.index]] for own in found}
    return typed, "\n".join(str(note.message) for note in notes)


SAME = {
    "plain": (PLAIN, "1 x 'NA'"),
    "crlf": (PLAIN.replace("\n", "\r\n"), ""),
    "cr, no last line end": (PLAIN.replace("\n", "\r")[:-1], ""),
    "tab": (PLAIN.replace(",", "\t"), ""),
    "pipe": (PLAIN.replace(",", "|"), ""),
    "space": ('town  dose y\nZürich 1.5  a\n  Bern NA b \n"La Paz" 1234.25 a\n', ""),
    "padded": (PLAIN.replace(",", " , "), ""),
    "decimal comma": (EUROPEAN, ""),
    "thousands": (EUROPEAN.replace("1234", "1.234"), ""),
    "quoted thousands": (PLAIN.replace("1234.25", '"$1,234.25"'), "without its $"),
    "quoted decimal comma": (PLAIN.replace("1234.25", '"1234,25"').replace("1.5", '"1,5"'), ""),
    "full-width digits": (PLAIN.replace("1.5", "\uff11.\uff15"), ""),
    "title in the second column": (",Trial 7,\n" + PLAIN, "title: 'Trial 7'"),
    "arff with spaces": (ARFF.replace("a, 'b'", "a b") + "Bern ? b\n'La Paz', 1234.25, a,", ""),
    "excel hint": ("sep=;\n" + EUROPEAN, ""),
    "bom": (PLAIN.encode("utf-8-sig"), ""),
    "utf-16": (PLAIN.encode("utf-16"), ""),
    "utf-16 without a bom": (PLAIN.encode("utf-16-be"), ""),
    "utf-32": (PLAIN.encode("utf-32"), ""),
    "utf-32 without a bom": (PLAIN.encode("utf-32-le"), ""),
    "blank lines": ("\n" + PLAIN.replace("\n", "\n \n"), ""),
    "titles": ("Trial 7\nMay,,\n,,\n" + PLAIN, "line 2 is read as a title: 'May'"),
    "trailing separators": (PLAIN.replace("\n", ",\n"), ""),
    "trailing separators in rows": (PLAIN.replace("a\n", "a,\n").replace("b\n", "b,\n"), ""),
    "write.csv": ('"","town","dose","y"\n"1","Zürich",1.5,"a"\n"2","Bern",NA,"b"\n"3","La Paz",1234.25,"a"', "row names"),
    "write.table": ('"town" "dose" "y"\n"1" "Zürich" 1.5 "a"\n"2" "Bern" NA "b"\n"3" "La Paz" 1234.25 "a"', "row names"),
    "arff": (ARFF + "Bern,?,'b'\n'La Paz',1234.25,a", ""),
    "arff with Weka's separators": (ARFF + "Bern\t,? b\n'La Paz' 1234.25,,a", ""),
    "arff with NaN": (ARFF + "Bern,NaN,b\nLa Paz,1234.25,a", ""),
    "arff with escapes": (ARFF + "'\\102ern',?,b\n'La\\40Paz',1234.25,a", ""),
    "keel": (ARFF.replace("REAL", "real[0.0, 9.5]").replace("@data", "@inputs town, dose\n@outputs y\n@data") + "Bern, <null>, b\n'La Paz',1234.25,a", ""),
    "empty rows at the end": (PLAIN + ",,\n" * 3, "3 empty row(s) after line 4"),
    "many blank lines at the end": (PLAIN + "\n" * 80_000, ""),
    "sparse arff with many spaces": (ARFF + "{0 Bern," + " " * 100_000 + "1 ?, 2 b}\n{0 'La Paz', 1 1234.25}", ""),
    "sparse arff": (ARFF + "{0 Bern, 1 ?, 2 b}\n{0 'La Paz', 1 1234.25}", ""),
    **{gap: (PLAIN.replace("NA", gap), gap) for gap in ["", "?", "#N/A", "null", "NaN", "-", ".", "None"]},
}  # fmt: skip


@pytest.mark.parametrize("form", SAME)
def test_every_usual_form_gives_the_same_table(form):
    columns, notes = read(SAME[form][0])
    assert columns == EXPECTED
    assert SAME[form][1] in notes


def test_text_stays_text():
    columns, notes = read(
        'zip,level,size,note\n007,None,1,"a\nb, ""c"""\n7,Some,2,1_0\n8,NA,<3,inf\n'
    )
    assert columns == {
        "zip": ["007", "7", "8"],
        "level": ["None", "Some", None],
        "size": ["1", "2", "<3"],
        "note": ['a\nb, "c"', "1_0", "inf"],
    }
    assert "line 5 holds '<3' in column 'size', so that whole column is read as text" in notes
    assert (
        "line 3 holds 'NO' in column 'a', which is kept apart from 'no'"
        in read("a,b\nno,1\nNO,2")[1]
    )
    assert read("land,y\nNA,1\n?,2\n", missing=["?"])[0]["land"] == ["NA", None]
    assert read(ARFF + "NA,1,a\n'?',1,a")[0]["town"] == ["Zürich", "NA", "?"]


def test_in_arff_an_empty_string_is_a_value_and_keel_s_gap_is_keel_s_alone():
    towns = read(ARFF + "'',1,a\n?,1,a\n<null>,1,a\nO'Neil,1,a")[0]["town"]
    assert towns == ["Zürich", "''", None, "<null>", "O'Neil"]


def test_keel_s_gap_needs_no_other_sign_of_keel_where_it_can_be_nothing_else():
    found = read(ARFF + "Bern,<null>,<null>")[0]
    assert (found["dose"], found["y"]) == ([1.5, None], ["a", None])


def test_what_a_sparse_row_leaves_out_is_as_weka_3_6_reads_it():
    header = '@relation r\n@attribute s string\n@attribute d date "d MMM yyyy"\n@data\n'
    found = read(header + "{0 0, 1 '1 January 1970'}\n{}\n")[0]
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
    assert read(text.replace(old, new))[0] == {"a": ["n", "m"], "b": [2, 0]}


@pytest.mark.parametrize("value", ["m\xa0m", "\xa0m", "m\u2003", "m\u200b", "m\x7f"])
def test_an_odd_space_in_arff_is_a_letter_as_in_weka_3_6(value):
    header = f"@relation r\n@attribute a\xa0z {{{value},m}}\n@data\n"
    assert read(header + f"{{}}\n{value}\nm\n")[0] == {"a\xa0z": [value, value, "m"]}


def test_an_unclear_number_goes_by_the_rest_of_the_file_or_by_the_user():
    assert read("a;b\n1.234;0,5\n2.000;1\n")[0]["a"] == [1234, 2000]
    assert read("a;b\n1.234;0.5\n2.000;1\n")[0]["a"] == [1.234, 2]
    assert read("a,b\n1.234,x\n2.000,y\n")[0]["a"] == [1.234, 2]
    assert read("a;b\n1,234;x\n", decimal=",")[0]["a"] == [1.234]
    assert read("1,5;2,5\n3,5;4,5\n", header=False)[0] == {"1": [1.5, 3.5], "2": [2.5, 4.5]}


def test_one_column_is_not_split_and_keeps_its_gaps():
    assert read("town\nNew York\n\nLos Angeles\n\n")[0] == {
        "town": ["New York", None, "Los Angeles"]
    }
    assert read("w\n1,25\n5,5\n")[0] == {"w": [1.25, 5.5]}


def test_the_user_can_overrule_the_guess_at_titles():
    assert read("Patient,,Outcome\n" + PLAIN, skip=1)[0] == EXPECTED
    assert list(read("n,,,y\n1,2,3,4\n", skip=0)[0]) == ["n", "column 2", "column 3", "y"]
    assert read(",\n1,2\n", header=False)[0] == {"1": [None, 1], "2": [None, 2]}


def test_what_is_merged_or_guessed_gets_a_note():
    assert (
        "'1.10' in column 'a', which is the same number as '1.1'" in read("a,b\n1.1,x\n1.10,y")[1]
    )
    assert "by the other columns is 1234" in read("a;b\n1.234;0,5\n")[1]
    german = "kg, net;word\n1,5;\u201eSpa\xdf\u201c\n2,5;Z\xfcrich\n"
    assert read(german.encode("cp1252"), encoding="cp1252")[0]["word"] == [
        "\u201eSpa\xdf\u201c",
        "Z\xfcrich",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\n1;x\n1,234;y\n", "line 3 holds '1,234' in column 'a'.*--decimal"),
        ("a;b\n1.234;x\n", "line 2 holds '1.234'.*--decimal"),
        ("a;b,c\nx;y,z\n", "from line 1, .*semicolon or comma; give --separator"),
        (PLAIN + "Rome,2\n", "line 5 has 2 fields, but the table has 3"),
        (PLAIN + "\nRome,2,a,b\n", "line 6 has 4 fields"),
        (PLAIN + "Total: 3\n", "line 5 has 1 fields"),
        (PLAIN + '"Rome,2,a\nOslo,1,b\n', "line 5 has a quote that is left open"),
        (
            "a,b\n" + "".join(f"{i},x\n" for i in [*range(20), "ca. 7"]),
            "line 22 holds 'ca. 7' in column 'a', among numbers",
        ),
        (PLAIN + PLAIN, "line 5 repeats the header"),
        (PLAIN + "x" * 200_000 + ",1,a\n", "line 5 has a field of over 131072 characters"),
        ("a,a,b\n1,2,3\n", "line 1 names the column 'a' twice"),
        ("5,3.1,7\n1,2,3\n", "line 1 holds numbers.*--no-header"),
        (",".join(f"c{i}" for i in range(2001)), "2001 columns, and the limit is 2000"),
        ("a,b\n", "no rows of data"),
        ("\n\n", "the file is empty"),
        (b"PK\x03\x04\x14\0\0\0", "workbook.*save the table as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "workbook"),
        (PLAIN.encode() + b"K\xf6ln,1,a\n", "line 5 is not utf-8 text"),
        (PLAIN.encode("cp1252"), "line 2 is not utf-8 text; .* --encoding cp1252"),
        ("y\n\u0434\u0430\n".encode("cp1251"), "line 2 is not utf-8 text; .* --encoding"),
        (PLAIN + "a\0,1,a\n", "line 5 holds a NUL byte"),
        (ARFF + "Bern,1\n", "line 9 has 2 fields"),
        (ARFF + "Bern,1,c\n", "line 9 holds 'c', which attribute 3 does not declare"),
        (ARFF + "Bern,much,a\n", "line 9 holds 'much' in column 'dose', which is not a number"),
        (ARFF + "Bern,'1,500',a\n", "line 9 holds '1,500' in column 'dose', which is not a number"),
        (ARFF + "Bern,$5,a\n", "line 9 holds '.5' in column 'dose', which is not a number"),
        (ARFF + "{1 1, 1 2}\n", "line 9 is a sparse row that has an index twice"),
        (ARFF + "{0 Bern,1}\n", "line 9 is a sparse row that is not all pairs"),
        ('tags,w\n"1,2",1.250\n', "line 2 holds '1.250'.*--decimal"),
        ("Trial, 2020\na,b,c\nx,1,2\nx,1,2\n", "line 2 has 3 fields.*--skip"),
        (ARFF + "'Bern,1,a\n", "line 9 has a quote"),
        (ARFF + "Bern,1,a,{2}\n", "line 9 has a row weight"),
        (ARFF.replace("string", "relational"), "line 3 has the type 'relational'"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_file_that_cannot_be_read_for_sure_gets_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_every_raw_file_gives_the_rows_and_classes_of_its_index(bnc, data_folder):
    index = json.loads((data_folder / "raw" / "index.json").read_text())
    assert len(index) == 9
    for name, entry in index.items():
        file = [data_folder / "raw" / name, *["--no-header"] * (not entry["header"])]
        status, _, err = bnc(
            "fit", *file, "--target", entry["target"], "--measure", "im", "-o", "m"
        )
        assert status == 0, err
        counts = [f"{label}: {count}" for label, count in entry["class_counts"].items()]
        assert sorted(err.split("classes ")[-1].strip().replace("'", "").split(", ")) == sorted(
            counts
        )
        assert len(bnc("predict", "m", *file)[1].splitlines()) == entry["rows"] + 1
