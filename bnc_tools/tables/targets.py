"""A file's columns of class labels. Unlike a feature's numbers, these keep their type."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from bnc_tools.tables import guessing, numerals, schema, values
from bnc_tools.tables.columns import Column, Dialect
from bnc_tools.tables.labels import Label
from bnc_tools.tables.schema import Schema


def read_labels(
    columns: Sequence[Column], beside: Iterable[Column], levels: Collection[str] = ()
) -> list[list[Label | None]]:
    """A file's columns of classes, row by row, with None for a gap. Plain numbers are numbers, if
    all are. The columns `beside` them may have to tell the decimal mark."""
    found = [guessing.plain(column, "text").read(column, levels) for column in columns]
    cells = [cell for own in found for cell in own if cell and not schema.GAP_SIGN.fullmatch(cell)]
    cells += levels
    are_plain = all(
        re.fullmatch(r"[-+.,\d]+", cell) and not numerals.CODE.match(cell) for cell in cells
    )
    may_be_numbers = all(column.declared in ("untyped", "numbers") for column in columns)
    if (
        cells
        and are_plain
        and may_be_numbers
        and not values.are_too_long(cells, numerals.read(cells).by_mark["."])
    ):
        in_use = guessing.marks_in_use(beside if re.search("[.,]", "".join(cells)) else ())
        parsed = [
            guessing.with_mark(guessing.plain(own, "numbers"), own, in_use).parse(own)
            for own in columns
        ]
        if not any(odd for _, odd in parsed):
            every = [x for own, _ in parsed for x in own[~np.isnan(own)]]
            kind = int if all(x % 1 == 0 and abs(x) < 2**53 for x in every) else float
            found = [
                np.array([None if np.isnan(x) else kind(x) for x in own], object)
                for own, _ in parsed
            ]
    for column, own in zip(columns, found, strict=True):
        schema.note_merged(column, own)
    return [own[column.index].tolist() for column, own in zip(columns, found, strict=True)]


def read_words(column: Column, levels: Collection[str] = ()) -> list[Label | None]:
    """A file's column as text, row by row, with None for a gap."""
    return list(guessing.plain(column, "text").read(column, levels)[column.index])


def read_classes(column: Column, classes: list[Label], training: Dialect) -> list[Label | None]:
    """A new file's column of true labels, row by row, with a model's classes as it has them."""
    kind = "text" if isinstance(classes[0], str) else "numbers"
    remembered = Schema(kind, training.decimal, training.missing or ())
    (own,) = guessing.adapt([remembered], [column], training.separator)
    if own.is_text:
        found = own.read(column, classes).tolist()
    else:
        x, odd = own.parse(column)
        found = [None if np.isnan(v) else int(v) if v % 1 == 0 else v for v in x.tolist()]
        for i in odd:
            found[i] = column.items[i]
    for i, place in enumerate(values.match(found, classes)):
        if place != values.UNKNOWN:
            found[i] = classes[place]
    return [found[i] for i in column.index]
