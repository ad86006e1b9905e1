"""CSV and its kin as people save them. The first rows show the separator, titles and header.

Spaces around a cell are no part of its value, but those within quotes are kept for `--keep`. Blank
lines are dropped, except within a single column.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice, takewhile
from typing import NamedTuple

from bnc_tools.notes import warn
from bnc_tools.tables.columns import Dialect

MAX_COLUMNS = 2000
MAX_FIELD = 131_072  # characters
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
_SAMPLE = 200  # rows


class Row(NamedTuple):
    line: int
    last_line: int  # a later one, if a quoted cell holds a line break
    cells: list[str]
    padded: dict[int, str] | None = None  # by place, each cell with outer spaces within its quotes


def parse(
    lines: list[str], given: Dialect, training: Dialect
) -> tuple[str, list[str], Iterator[Row]]:
    """The separator, the columns' names, and rows with a cell for each. A name may be ""."""
    csv.field_size_limit(MAX_FIELD)  # its default, which other libraries raise
    separator = given.separator
    skip = given.skip or 0
    if declared := re.fullmatch(r'"?sep=(.)"?\W*', lines[0]):  # Excel's
        separator = separator or declared[1]
        skip = max(skip, 1)
    lines[:skip] = [""] * len(lines[:skip])  # so that the others keep their numbers
    separator = separator or _separator(lines, training.separator)
    sample = list(islice(_rows(lines, separator), _SAMPLE))
    if not any(any(row.cells) for row in sample):
        return separator, [], iter(())
    width = _usual_width(sample)
    check_width(width)

    has_header = given.header is not False
    titles = [] if given.skip is not None else _titles(sample, has_header, training.skip or 0)
    for title in (row for row in titles if any(row.cells)):
        warn(f"line {title.line} is read as a title: {max(title.cells, key=len)!r:.50}")
    rows = islice(_rows(lines, separator, keep_blank=width == 1), len(titles), None)
    first = list(islice(rows, _SAMPLE))
    header = _header(first.pop(0), given) if has_header and first else None
    names = header or [str(i + 1) for i in range(width)]
    if _lacks_row_names(names, first):
        names = ["", *names]
    usual_width = width if given.skip is None else None
    return separator, names, _as_wide_as(names, chain(first, rows), header, usual_width)


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise ValueError(f"the file has {width} columns, and the limit is {MAX_COLUMNS}")


def _rows(lines: Iterable[str], separator: str, keep_blank: bool = False) -> Iterator[Row]:
    """The rows of these lines. In a single column, a blank line between rows is a gap."""
    padding = "" if separator == "\t" else " \t"
    quotes = 0  # in the row so far
    written: list[str] = []  # its lines

    def ended() -> Iterator[str]:
        """The lines, without the padding at their ends unless that lies within quotes."""
        nonlocal quotes
        for text in lines:
            quotes += text.count('"')
            written.append((text if quotes % 2 else text.rstrip(padding)) + "\n")
            yield written[-1]

    reader = csv.reader(ended(), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    begun = False
    try:
        for cells in reader:
            if len(cells) > 1 or "".join(cells).strip() or (keep_blank and begun):
                begun = True
                bare = list(map(str.strip, cells))
                padded = _padded(cells, "".join(written)) if quotes and bare != cells else None
                yield Row(line, reader.line_num, bare or [""], padded)
            line = reader.line_num + 1
            quotes = 0
            written.clear()
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a field of over {MAX_FIELD} characters, the limit; is a quote left open?"
        else:
            cause = f"a quote that is left open, or text after a closing quote ({error})"
        raise ValueError(f"line {line} has {cause}") from None


def _padded(cells: list[str], written: str) -> dict[int, str]:
    """The cells with outer spaces in their quotes. The csv module does not say which had quotes."""
    padded = {i: cell for i, cell in enumerate(cells) if cell != cell.strip()}
    return {i: cell for i, cell in padded.items() if '"' + cell.replace('"', '""') + '"' in written}


def _as_wide_as(
    names: list[str], rows: Iterable[Row], header: list[str] | None, usual_width: int | None
) -> Iterator[Row]:
    """The rows, with a cell for each name. A row may lack or add only empty, unnamed cells."""
    n = len(names)
    for row in rows:
        cells = row.cells
        if cells == header and len(cells) > 1:
            raise ValueError(f"line {row.line} repeats the header")
        if len(cells) != n:
            if (any(cells) and any(names[len(cells) :])) or any(cells[n:]):
                hint = "; --skip N passes over titles" * (len(cells) == usual_width)
                raise ValueError(
                    f"line {row.line} has {len(cells)} fields, but the table has {n}{hint}"
                )
            cells[n:] = [""] * (n - len(cells))
        yield row


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (width > 1, counts[width], width))


def _separator(lines: list[str], of_training: str | None) -> str:
    """The one that splits the most of the first lines into rows of one width. That of
    training settles a tie, and stands unless another splits over half of them."""
    fits: dict[str, int] = {}
    samples: dict[str, list[Row]] = {}
    first = list(islice(filter(None, map(str.strip, lines)), 20))
    short_header = "".join(first[:1]).startswith('"')  # R's has no name for the row names
    for separator in SEPARATORS.values():
        rows = samples[separator] = []
        with suppress(ValueError):  # reported later, if this is the separator
            rows.extend(islice(_rows((line[: 2**21] for line in lines), separator), _SAMPLE))
        width = _usual_width(rows) if rows else 1
        fit = sum(len(row.cells) == width for row in rows)
        is_plain = not of_training or 2 * fit > len(rows)
        if separator == " ":
            is_plain = not fits and fit + short_header >= len(rows) > 2
        if width > 1 and (is_plain or separator == of_training):
            fits[separator] = sum(r.last_line - r.line + 1 for r in rows if len(r.cells) == width)
    are_decimals = all(re.fullmatch(r"-?\d*(,\d+)?", line) for line in first[1:])
    if len(first) > 1 and "," not in first[0] and are_decimals and "," in fits:
        return "\t" if of_training in (None, ",") else of_training  # a single column
    best = [separator for separator in fits if fits[separator] == max(fits.values())]
    if best[1:] == [","]:  # commas inside numbers, or in a tab-separated file, are content
        cells = [cell for row in samples[best[0]][1:] for cell in row.cells]
        if best[0] == "\t" or not any(re.search(r"(?<!\d),|,(?!\d)", cell) for cell in cells):
            best.pop()
    if of_training in best or not best:
        return of_training or "\t"
    if len(best) > 1:
        line = samples[best[0]][0].line
        options = " or ".join(name for name in SEPARATORS if SEPARATORS[name] in best)
        raise ValueError(f"from line {line}, the separator could be {options}; give --separator")
    return best[0]


def _titles(sample: list[Row], has_header: bool, skipped_in_training: int) -> list[Row]:
    """The rows before the table, which fill at most half its columns. Without a header, one that
    could be data is never a title."""
    width = _usual_width(sample)
    filled = max(sum(map(bool, row.cells)) for row in sample)

    def is_title(row: Row) -> bool:
        cells = row.cells
        if len(cells) != width and (cells[0].startswith("#") or row.line <= skipped_in_training):
            return True
        if not has_header:
            return len(cells) == 1 < width
        named = list(dropwhile(lambda cell: not cell, cells))  # after any row names
        has_row_names = (filled == 2 and not cells[0] and any(cells)) or (
            len(cells) == width and len(named) > 1 and all(named)
        )
        return 2 * sum(map(bool, cells)) <= filled and not has_row_names

    return list(takewhile(is_title, sample))


def _header(row: Row, dialect: Dialect) -> list[str]:
    hint = "; if the file has no header, give --no-header" * (dialect.header is None)
    given = list(filter(None, row.cells))
    if twice := [name for name, count in Counter(given).items() if count > 1]:
        raise ValueError(f"line {row.line} names the column {twice[0]!r} twice{hint}")
    counted = given in ([str(i + first) for i in range(len(given))] for first in (0, 1))
    if not counted and all(re.fullmatch(r"[-+]?[\d.,]+|\?", name) for name in given):
        raise ValueError(f"line {row.line} holds numbers, not column names{hint}")
    return row.cells


def _lacks_row_names(names: list[str], rows: list[Row]) -> bool:
    """Whether the header lacks a name for the row names, as R's write.table leaves it."""
    rows = [row for row in rows if any(row.cells)]
    longer = all(len(row.cells) == len(names) + 1 for row in rows)
    named = len({row.cells[0] for row in rows}) == len(rows) > 1
    return longer and named and any(row.cells[-1] for row in rows)
