"""CSV and its kin as people save them: separators, quotes, titles and headers."""

import csv
import io
from pathlib import Path

from bnc_tools import load
from tests.helpers import FIT, TOWNS, TOWNS_AS_READ, read_file, write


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
