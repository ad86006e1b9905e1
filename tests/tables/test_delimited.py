"""CSV and its kin as people save them: separators, quotes, titles and headers."""

import csv
import io
import re
from pathlib import Path

import pytest

from bnc_tools import load
from tests.helpers import FIT, TOWNS, TOWNS_AS_READ, read_file, write

EUROPEAN = TOWNS.replace(",", ";").replace(".", ",")
FORMS = {
    "plain": TOWNS,
    "tab": TOWNS.replace(",", "\t"),
    "pipe": TOWNS.replace(",", "|"),
    "space": 'town  dose y\nZürich 1.5  a\n  Bern NA b \n"La Paz" 1234.25 a\n',
    "padded": TOWNS.replace(",", " , "),
    "semicolons and decimal commas": EUROPEAN,
    "excel hint": "sep=;\n" + EUROPEAN,
    "blank lines": "\n" + TOWNS.replace("\n", "\n \n"),
    "trailing separators": TOWNS.replace("\n", ",\n"),
    "trailing separators in rows": TOWNS.replace("a\n", "a,\n").replace("b\n", "b,\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_separator_and_padding_gives_the_same_table_and_notes(form):
    assert read_file(FORMS[form]) == (TOWNS_AS_READ, read_file(TOWNS)[1])


ROWS_OF_R = '"1","Zürich",1.5,"a"\n"2","Bern",NA,"b"\n"3","La Paz",1234.25,"a"'
WITH_MORE = {
    "title in the second column": (",Trial 7,\n" + TOWNS, "line 1 .*title.*'Trial 7'"),
    "titles": ("Trial 7\nMay,,\n,,\n" + TOWNS, "line 2 .*title.*'May'"),
    "write.csv": ('"","town","dose","y"\n' + ROWS_OF_R, "row names"),
    "write.table": ('"town" "dose" "y"\n' + ROWS_OF_R.replace(",", " "), "row names"),
}


@pytest.mark.parametrize(("content", "note"), WITH_MORE.values(), ids=WITH_MORE)
def test_titles_and_row_names_are_left_out_with_a_note(content, note):
    columns, notes = read_file(content)
    assert columns == TOWNS_AS_READ
    assert re.search(note, notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b,c\nx;y,z\n", "line 1,.* semicolon .* comma.* --separator"),
        (TOWNS + "Rome,2\n", "line 5 .* 2 fields.* 3$"),
        (TOWNS + "\nRome,2,a,b\n", "line 6 .* 4 fields"),
        (TOWNS + "Total: 3\n", "line 5 .* 1 fields"),
        ("Trial, 2020\na,b,c\nx,1,2\nx,1,2\n", "line 2 .* 3 fields.*--skip"),
        (TOWNS + '"Rome,2,a\nOslo,1,b\n', "line 5 .* closing quote"),
        (TOWNS + TOWNS, "line 5 repeats .*header"),
        (TOWNS + "x" * 200_000 + ",1,a\n", "line 5 .* 131072 characters"),
        ("a,a,b\n1,2,3\n", "line 1 .* 'a' twice"),
        ("5,3.1,7\n1,2,3\n", "line 1 .* numbers.*--no-header"),
        (",".join(f"c{i}" for i in range(2001)), "2001 columns.* 2000"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_layout_that_cannot_be_read_for_sure_gets_its_line_and_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_file(content)


def test_one_column_is_not_split_and_keeps_its_gaps():
    assert read_file("town\nNew York\n\nLos Angeles\n\n")[0] == {
        "town": ["New York", None, "Los Angeles"]
    }
    assert read_file("w\n1,25\n5,5\n")[0] == {"w": [1.25, 5.5]}


def test_the_user_can_overrule_the_guess_at_titles():
    assert read_file("Patient,,Outcome\n" + TOWNS, skip=1)[0] == TOWNS_AS_READ
    assert list(read_file("n,,,y\n1,2,3,4\n", skip=0)[0]) == ["n", "column 2", "column 3", "y"]
    assert read_file(",\n1,2\n", header=False)[0] == {"1": [None, 1], "2": [None, 2]}


def test_cells_of_two_lines_do_not_mislead_the_separator(bnc):
    notes = ['"late,\nand wet"' if k % 10 == 0 else "none" for k in range(60)]
    rows = [f"{note};{k},5;{k // 30}\n" for k, note in enumerate(notes)]
    Path("t.csv").write_text("note;x;y\n" + "".join(rows))
    assert bnc(*FIT)[0] == 0
    assert load("m").predict({"note": ["none"] * 2, "x": [3.5, 50]}).tolist() == [0, 1]


def test_a_space_in_a_quoted_cell_is_kept(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    bnc(*FIT)
    Path("q.csv").write_text('x,note\n0,5" nail \n0,"one \ntwo ""2"" \nthree" \n"1 "," a "\n')
    rows = list(csv.reader(io.StringIO(bnc("predict", "m", "q.csv", "--keep", "note")[1])))
    assert [row[0] for row in rows[1:]] == ['5" nail', 'one \ntwo "2" \nthree', " a "]
    assert rows[3][1] == "1"
