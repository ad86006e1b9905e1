"""Which schema a column gets, at a fit and for new rows. What cannot be told is refused.

A column is numbers, dates, times or durations if all its cells are such, or are gaps. Up to a tenth
of odd cells among many of those are refused. Any other column is text. So are codes such as 007,
whole numbers that are too long for floats to keep apart, and up to 16 values that repeat and only
look like quantities, as 2WD, 1:10 and the season 2005-06 do.

Python's strings are read as a file's cells are where most rows would be rare as text. Otherwise
they stay text, as postcodes should, unless all are plainly dates or times.

The decimal mark is the one that the user gave; else the one that the cells plainly have; else that
of training; else that of the other columns. Like 1,234, the number 1.234 is ambiguous in a file of
semicolons, or beside decimal commas. The order of day and month is that of training, or else
the one that the cells plainly have.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from bnc_tools.notes import warn
from bnc_tools.tables import numerals, schema, times, values
from bnc_tools.tables.columns import Column
from bnc_tools.tables.schema import Schema, Typed

_FEW = 16  # distinct values, which serve as well as text
_MOST_UNITS = 3  # different words after a column's numbers; more make codes, such as seats
_SHORT_YEARS = 25  # the span of years that two digits may have; days of a month would span more
_YEAR_FIRST = "the dates with the year first, as 2021-03-04"
_SAMPLE = 50  # distinct cells, of which one must be a date or a time before all are tried


def typed(columns: Collection[Column]) -> list[Typed]:
    """The columns of a training table, read. Each has each of its values once."""
    in_use = marks_in_use(columns)
    found = []
    for column in schema.read([_infer(column, in_use) for column in columns], columns):
        if column.schema.is_text:  # words that look the same get one spelling
            words = ["" if item is None else values.text(item) for item in column.values]
            spelling = values.spellings(words)
            place = {word: i for i, word in enumerate(dict.fromkeys(map(spelling.get, words)))}
            own = np.array([word or None for word in place], dtype=object)
            index = np.array([place[spelling[word]] for word in words])
        else:
            own, index = np.unique(column.values, return_inverse=True)
        found.append(replace(column, values=own, index=index[column.index]))
    return found


def adapt(
    schemas: Sequence[Schema], columns: Sequence[Column], separator: str | None
) -> list[Schema]:
    """Training's schemas, for new rows. Those may have the usual words for a gap too, and what the
    user says of their file wins. The decimal marks are dropped if the rows come from another
    program: their file lacks training's `separator`, or a column plainly has the other mark."""
    adapted = []
    for own, column in zip(schemas, columns, strict=True):
        given = column.dialect.missing
        kind = "dates" if own.is_text and column.declared == "dates" else own.kind
        own = replace(
            own, kind=kind, gaps=own.gaps if given is None else given, usual_gaps=given is None
        )
        adapted.append(_with_day_order(own, column) if kind == "days" else own)
    numeric = [i for i, own in enumerate(adapted) if own.kind in ("numbers", "nanoseconds")]
    is_alike = all(column.dialect.separator in (None, separator) for column in columns)
    for i in numeric:
        shown = _shown_mark(adapted[i], columns[i])
        if shown and adapted[i].decimal not in (None, shown) and not columns[i].dialect.decimal:
            _note(
                columns[i], f"column {columns[i].name!r} has another decimal mark than in training"
            )
            is_alike = False
    in_use = marks_in_use(columns)
    for i in numeric:
        own = adapted[i] if is_alike else replace(adapted[i], decimal=None)
        adapted[i] = with_mark(own, columns[i], in_use)
    return adapted


# The kind


def plain(column: Column, kind: str) -> Schema:
    """A schema of this kind, with the gaps that the column has in training."""
    codes = column.dialect.missing
    kind = "dates" if kind == "text" and column.declared == "dates" else kind
    is_untyped = column.declared in ("untyped", "codes", "objects")
    return Schema(kind, None, codes or (), codes is None and is_untyped)


def _infer(column: Column, in_use: set[str]) -> Schema:
    as_text = plain(column, "text")
    if column.levels is not None:
        return Schema("levels", levels=[values.text(values.plain(x)) for x in column.levels])
    if column.declared in ("text", "codes"):
        return as_text
    sizes = np.bincount(column.index)
    unread = np.flatnonzero(np.isnan(column.numerals.by_mark["."])).tolist()
    sizes[[i for i in unread if column.items[i] is None]] = 0
    is_mostly_rare = 2 * sizes[sizes <= 2].sum() > sizes.sum()
    serves_as_text = column.declared == "dates" and not is_mostly_rare
    if column.declared == "objects" and not is_mostly_rare:
        n_strings = sizes[[isinstance(item, (str, bytes)) for item in column.items]].sum()
        serves_as_text = 2 * n_strings > sizes.sum()
        as_text = replace(as_text, usual_gaps=False)  # NA is then a word like any other
    try:
        if timed := _as_time(column, are_few=len(sizes) <= _FEW and not is_mostly_rare):
            return timed
    except ValueError:
        if not serves_as_text:
            raise
    if serves_as_text or column.declared == "dates":
        return as_text
    return _as_numbers(column, in_use, is_mostly_rare) or as_text


def _as_time(column: Column, are_few: bool) -> Schema | None:
    """The schema of dates, times of day or durations, if the column holds those."""
    sample = column.items[:: len(column.items) // _SAMPLE + 1]
    clocks = [item for item in sample if not math.isnan(times.seconds(item))]
    dates = [str(item) for item in sample if not np.isnan(times.days(item)).all()]
    has_short_years = not all(re.search(r"\d{4}", date) for date in dates)
    if any(times.is_duration(item) or re.search("day|P[T0-9]", str(item)) for item in clocks):
        own = plain(column, "seconds")
    elif clocks and not (are_few and isinstance(clocks[0], str)):
        own = plain(column, "clock")
    elif dates and not (are_few and (has_short_years or len(dates[0]) < len("1/1/2021"))):
        own = replace(plain(column, "days"), day_first=_shown_day_order(column))
    else:
        return None

    x, odd = own.parse(column)
    strays = [i for i in odd if own.kind != "days" or np.isnan(column.days[:, i]).all()]
    if 9 * len(strays) >= (~np.isnan(x)).sum():
        return None
    if odd:
        raise _among(column, odd[0], "dates of another form" if own.kind == "days" else "times")
    last = int(np.nanargmax(x))
    if own.kind == "days" and has_short_years and x[last] - np.nanmin(x) > _SHORT_YEARS * 365:
        raise _unclear(column, last, "the century, or which part is the year", _YEAR_FIRST)
    forms = {str(item).count(":") for item in column.items} - {0} if own.kind == "clock" else ()
    if len(forms) > 1 and x[last] > 86400:
        raise _unclear(column, last, "whether a time starts with its hours", "all as 0:45:00")
    return _with_day_order(own, column) if own.kind == "days" else own


def _as_numbers(column: Column, in_use: set[str], is_mostly_rare: bool) -> Schema | None:
    """The schema of numbers, if the column holds those."""
    items = column.items
    own = with_mark(
        plain(column, "numbers"), column, set() if column.declared == "objects" else in_use
    )
    x, odd = own.parse(column)
    is_number = ~np.isnan(x)
    n_numbers = int(is_number.sum())
    if not odd and values.are_too_long(compress(items, is_number), x[is_number]):
        return None
    if column.declared == "numbers":
        return own
    if not n_numbers:
        return None

    # A few odd cells do not make text of many numbers. Among those, 08 is 8, but 01.08 is odd, and
    # so is 12A. Where most numbers have a word, they may be codes that repeat, such as 1st and 2nd.
    sizes = np.bincount(column.index)
    codes = [i for i in column.numerals.codes if is_number[i]]
    units = column.numerals.units
    worded = [i for i in units if is_number[i] and numerals.is_word(units[i])]
    may_be_codes = not is_mostly_rare or len({units[i] for i in worded}) > _MOST_UNITS
    if may_be_codes and 2 * len(worded) <= n_numbers:
        odd = sorted(odd + worded)
        n_numbers -= len(worded)
        is_number[worded] = False
    words = Counter(units[i] for i in worded if is_number[i])
    if may_be_codes and words:
        n_others = n_numbers - max(words.values()) + len(odd)
        is_text = max(words.values()) <= max(_FEW, 9 * n_others)
    else:
        n_odd = len(odd + codes)
        are_rare = values.are_rare(sizes[odd + codes].sum(), sizes[is_number].sum())
        is_text = n_odd > 0 and not are_rare and n_numbers <= max(_FEW, 9 * n_odd)
    if is_text:
        if n_numbers > len(odd) and (odd + codes):
            _note(
                column, f"{column.where([*odd, *codes][0])}, so that whole column is read as text"
            )
        return None
    if odd := odd + [i for i in codes if not items[i].isdigit()]:
        raise _among(column, odd[0], "numbers")
    schema.check_one_unit(column, x)
    if unit := max(schema.units(column, x), default=None):
        _note(column, f"column {column.name!r} is read as numbers, without its {unit}")
    return replace(own, unit=unit)


def _among(column: Column, place: int, what: str) -> ValueError:
    as_gap = "list it in --missing with all other gaps" if column.source else "make it None"
    return ValueError(
        f"{column.where(place)}, among {what}; correct it, {as_gap}, or {column.way_to_text}"
    )


def _unclear(column: Column, place: int, what: str, form: str) -> ValueError:
    return ValueError(
        f"{column.where(place)}, and no cell tells {what}. Write {form}, or at a fit "
        f"{column.way_to_text}"
    )


def _note(column: Column, message: str) -> None:
    """Say it for a file alone, whose reader cannot see what became of a cell."""
    if column.source:
        warn(message)


# The order of day and month


def _shown_day_order(column: Column) -> bool | None:
    """Whether more cells are dates with the day first than with the month first, if either."""
    not_by_day, not_by_month = np.isnan(column.days).sum(axis=1).tolist()
    return None if not_by_day == not_by_month else bool(not_by_day < not_by_month)


def _with_day_order(own: Schema, column: Column) -> Schema:
    """The schema with training's order of day and month, or else with that which the cells show."""
    if own.day_first is None:
        own = replace(own, day_first=_shown_day_order(column))
    by_day, by_month = column.days
    if own.day_first is None and (differ := abs(by_day - by_month) > 0).any():
        what = "whether the day or the month comes first"
        raise _unclear(column, int(differ.argmax()), what, _YEAR_FIRST)
    return own


# The decimal mark


def _shown_mark(own: Schema, column: Column) -> str | None:
    """The mark under which more cells are numbers. A code for a gap has no say."""
    point, comma = column.numerals.by_mark.values()
    is_code = own.are_codes(point) | replace(own, decimal=",").are_codes(comma)
    lead = np.isnan(comma[~is_code]).sum() - np.isnan(point[~is_code]).sum()
    return "." if lead > 0 else "," if lead < 0 else None


def marks_in_use(columns: Iterable[Column]) -> set[str]:
    """The decimal marks of those columns that are numbers in just one way."""
    found = set()
    for column in filter(lambda column: column.declared != "objects", columns):
        own = plain(column, "numbers")
        mark = _shown_mark(own, column)
        if mark and not replace(own, decimal=mark).parse(column)[1]:
            found.add(mark)
    return found


def with_mark(own: Schema, column: Column, in_use: set[str]) -> Schema:
    """The schema with its decimal mark. It may have training's, and `in_use` has the table's."""
    if column.dialect.decimal or column.declared == "numbers":
        return replace(own, decimal=column.dialect.decimal)
    point, comma = column.numerals.by_mark.values()
    of_others = min(in_use) if len(in_use) == 1 else None
    if mark := _shown_mark(own, column):
        if mark == "," != own.decimal and len(in_use) == 2:
            places = np.flatnonzero(np.isnan(point) > np.isnan(comma)).tolist()
            if all(re.fullmatch(r"[1-9]\d?,[1-9]\d?", str(column.items[i])) for i in places):
                raise ValueError(
                    f"{column.where(places[0])}, which could be a number or a list, since other "
                    "columns have decimal points. Write it with a point, or for a list give "
                    "--decimal point"
                )
        return replace(own, decimal=mark)

    unclear = np.flatnonzero((point < comma) | (point > comma))
    if not len(unclear) or own.parse(column)[1]:
        return replace(own, decimal=own.decimal or of_others)
    i = int(unclear[0])
    has_point = "." in values.text(column.items[i])
    separator = column.dialect.separator
    if own.decimal:
        mark, reason = own.decimal, "as in training"
    elif has_point and "," not in in_use and (in_use or separator != ";"):
        return replace(own, decimal=".")
    elif of_others and not (has_point and separator == ","):
        mark, reason = of_others, "by the other columns"
    else:
        remedy = "--decimal point or --decimal comma" if column.source else "numbers, not strings"
        raise ValueError(
            f"{column.where(i)}, which is two different numbers with a decimal point and with a "
            f"decimal comma; write it without thousands separators, or give {remedy}"
        )
    if not own.decimal or has_point != (mark == "."):
        _note(column, f"{column.where(i)}, which {reason} is {column.numerals.by_mark[mark][i]:g}")
    return replace(own, decimal=mark)
