"""A column as it was given, by a file or by a frame. Nothing here says what its cells mean."""

import shlex
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np

from bnc_tools.tables import numerals, times
from bnc_tools.tables.arrays import Floats, Ints

MAX_FEATURES = 499

# A CSV file and a numpy array of strings are "untyped", and a column of such a file that is to stay
# text is "codes". Python's "objects" each have a type of their own. The others are declared, by an
# ARFF file or by a categorical.
Declared = Literal["untyped", "codes", "objects", "text", "dates", "numbers"]


class Dialect(NamedTuple):
    """How a file is written. None is for the reader to find out."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    skip: int | None = None
    decimal: str | None = None
    missing: list[str] | None = None
    width: int | None = None  # the columns of a file without a header


class Source(NamedTuple):
    """The file that some columns come from."""

    path: str
    dialect: Dialect  # as it was read
    lines: Ints  # of each row, the first and the last


def distinct(cells: list[Any]) -> tuple[list[Any], Ints]:
    """Each different cell once, and each cell's place among those."""
    place = defaultdict[Any, int](count().__next__)
    index = np.fromiter(map(place.__getitem__, cells), np.int64, len(cells))
    return list(place), index


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct cell once, with None for an empty one, and each row's place among them."""

    name: str
    items: list[Any]
    index: Ints
    declared: Declared = "objects"
    source: Source | None = None
    levels: list[Any] | None = None  # of an ordered categorical

    def __len__(self) -> int:
        return len(self.index)

    @property
    def dialect(self) -> Dialect:
        return self.source.dialect if self.source else Dialect()

    @property
    def cells(self) -> list[Any]:
        """Each row's cell, with "" for an empty one."""
        items = ["" if item is None else item for item in self.items]
        return [items[i] for i in self.index.tolist()]

    @property
    def way_to_text(self) -> str:
        """The end of a message about a column that cannot be read as numbers or dates."""
        if self.source:
            word = '"' + self.name.replace('"', '""') + '"' if "," in self.name else self.name
            return f"read the column as text with --text {shlex.quote(word)}"
        return "make the column a categorical"

    @cached_property
    def numerals(self) -> numerals.Numerals:
        return numerals.read(self.items)

    @cached_property
    def days(self) -> Floats:
        """Each item as a date: at [0] with the day before the month, and at [1] after it."""
        return np.array(list(map(times.days, self.items))).reshape(-1, 2).T

    def take(self, rows: Ints, source: Source | None = None) -> "Column":
        """The column of these rows. The others then have no say in how it is read."""
        used, index = np.unique(self.index[rows], return_inverse=True)
        return replace(self, items=[self.items[i] for i in used], index=index, source=source)

    def where(self, place: int) -> str:
        """The start of a message about one item."""
        item = "" if self.items[place] is None else self.items[place]
        row = int(np.argmax(self.index == place))
        at = (
            f"{self.source.path}: line {self.source.lines[row, 0]}" if self.source else f"row {row}"
        )
        return f"{at} holds {item!r:.50} in column {self.name!r}"
