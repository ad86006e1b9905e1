"""Dates, times of day and durations, as numbers. Python's own are read by the text that they print.

A date has its year first, or its month as an English word, or a day and a month in either order and
then its year. A time of day may follow it. A time without a zone is in UTC.
"""

import datetime
import math
import re
from functools import lru_cache

import numpy as np

_CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([AaPp][Mm])?"
_DURATION = re.compile(rf"(?:(-?\d+) days?,? ?\+?)?(?:{_CLOCK})?")  # as Python and pandas write it
_ISO_DURATION = re.compile(r"-?P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?")
_MOMENT = re.compile(rf"(.{{6,24}}?)(?:[T ,]+{_CLOCK} ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")

# A year of two digits needs all three parts, and with dashes alone it could be the first.
_DAY = re.compile(
    r"\d{4}-\d\d | \d{4}([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2\d{4} | \d\d?([/.])\d\d?\3\d\d"
    r"| \d\d?[-. ]+[a-z]+[-,. ]+(\d\d){1,2} | [a-z]+[-,. ]+(\d\d?[, ]+)?\d{4} | \d{4}[-, ]+[a-z]+",
    re.IGNORECASE | re.VERBOSE,
)
_EPOCH = datetime.datetime(1970, 1, 1)


def days(item: object) -> tuple[float, float]:
    """A date's days since 1970, with the day before the month and after it. NaN is no such date.

    >>> days("2/1/1970"), days("13/1/1970 6:00 PM"), days(datetime.date(1970, 1, 2))
    ((1.0, 31.0), (12.75, nan), (1.0, 1.0))
    """
    text = _text(item)
    if compact := _COMPACT.match(text):
        text = compact.expand(r"\1-\2-\3 \4:\5:\6") + text[compact.end() :]
    if not (found := _MOMENT.fullmatch(text)):
        return math.nan, math.nan
    day, *clock, sign, zone_hours, zone_minutes = found.groups()
    zone = _seconds(None, zone_hours, zone_minutes, None) * (-1 if sign == "-" else 1)
    time = (_seconds(None, *clock) - zone) / 86400
    return _day(day, "dm") + time, _day(day, "md") + time


@lru_cache(2**14)
def _day(text: str, order: str) -> float:
    """The text itself shows the pattern for `strptime`, but for the order of day and month."""
    if not _DAY.fullmatch(text):
        return math.nan
    text = re.sub(r"(?i)\bsept\b", "Sep", text)
    has_word = re.search("[a-zA-Z]", text)
    short_fields = iter("dy" if has_word else "md" if text[:4].isdigit() else order + "y")

    def field(part: re.Match[str]) -> str:
        if part[0].isalpha():
            return "%b" if len(part[0]) == 3 else "%B"
        return "%Y" if len(part[0]) == 4 else "%" + next(short_fields)

    try:
        return (datetime.datetime.strptime(text, re.sub(r"\w+", field, text)) - _EPOCH).days
    except ValueError:
        return math.nan


def seconds(item: object) -> float:
    """The seconds of a duration, or of a time of day since midnight. Anything else gives NaN."""
    if isinstance(item, np.timedelta64):
        return float(item / np.timedelta64(1, "s"))
    if isinstance(item, datetime.timedelta):
        return item.total_seconds()
    text = _text(item)
    found = _DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    if not found or not any(found.groups()):
        return math.nan
    return _seconds(*found.groups()) * (-1 if text.startswith("-P") else 1)


def _seconds(
    d: str | None, h: str | None, m: str | None, s: str | None, half: str | None = None
) -> float:
    """The seconds in so many days, hours, minutes and seconds. `half` may be AM or PM."""
    hours = float(h or 0)
    if half:
        hours = hours % 12 + 12 * (half[0] in "Pp")
    return ((float(d or 0) * 24 + hours) * 60 + float(m or 0)) * 60 + float(s or 0)


def _text(item: object) -> str:
    return (item.decode("latin-1") if isinstance(item, bytes) else str(item)).strip()


def as_date(n_days: float) -> str:
    """The text of what `days` gave, with its time if that is not midnight."""
    within = min(max(n_days, -719162), 2932896)  # the years 1 to 9999, which some tables end with
    return str(_EPOCH + datetime.timedelta(seconds=round(within * 86400))).removesuffix(" 00:00:00")


def is_duration(item: object) -> bool:
    return isinstance(item, datetime.timedelta | np.timedelta64)
