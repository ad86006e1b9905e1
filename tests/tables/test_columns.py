"""A column keeps each distinct cell once, and can say where one stands."""

import shlex

import numpy as np
import pytest

from bnc_tools.tables.columns import Column, Dialect, Source, distinct
from tests.helpers import naming

CELLS = ["red", None, "blue", "red", "green"]
FILE = Source("t.csv", Dialect(), np.array([[2, 2], [3, 3], [4, 6], [7, 7], [8, 8]]))


def test_a_column_gives_its_cells_back():
    column = Column("colour", *distinct(CELLS))
    assert column.items == ["red", None, "blue", "green"]
    assert column.cells == ["red", "", "blue", "red", "green"]


def test_some_rows_keep_no_item_of_the_others():
    part = Column("colour", *distinct(CELLS)).take(np.array([4, 0, 3]))
    assert part.cells == ["green", "red", "red"] and sorted(part.items) == ["green", "red"]


@pytest.mark.parametrize(("source", "place"), [(None, "row 2"), (FILE, "line 4")])
def test_a_cell_is_placed_by_its_row_or_by_its_first_line(source, place):
    column = Column("colour", *distinct(CELLS), source=source)
    assert naming(place, "'blue'", "'colour'").search(column.where(column.items.index("blue")))


@pytest.mark.parametrize(
    ("name", "word"), [("size", "size"), ("it's big", "it's big"), ("size, cm", '"size, cm"')]
)
def test_the_advice_to_read_it_as_text_can_be_pasted_into_a_shell(name, word):
    advice = Column(name, *distinct(CELLS), source=FILE).way_to_text
    assert shlex.split(advice[advice.index("--text") :]) == ["--text", word]
