"""One rule says when two values are the same."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from bnc_tools.tables.values import UNKNOWN, match

SPELLINGS = [
    [True, "True", "TRUE", "true", " true", b"TRUE", 1, "1.0"],
    [7, 7.0, "7", "007", "+7", "7.00", "0.7e1", Decimal("7.0"), b"7"],
    [0.1, "0.10", ".1", "1e-1", float(np.float32(0.1)), Decimal("0.1")],
    [2**53 + 1, "9007199254740993", "09007199254740993"],
    [2**53, "9007199254740992"],
    [1e-50, "1E-50"],
    [0, "-0", -0.0, False, "FALSE"],
    ["l\xe9ger", "le\u0301ger", "l\xe9ger".encode(), "l\xe9ger "],
    ["red", b"red", "b'red'"],
    ["Red"],
    ["a\rb", "a\nb", "a\r\nb"],
    [dt.date(2020, 1, 31), pd.Timestamp("2020-01-31"), "2020/01/31", "2020-01-31T00:00:00.000000"],
    [
        dt.datetime(2020, 1, 31, 23, 30), "2020-01-31 23:30", "2020-01-31T23:30:00Z",
        "2020-02-01T00:30:00.000+0100", pd.Timestamp("2020-01-31 18:30", tz="America/New_York"),
    ],
    ["2020-02-30"],
    [dt.timedelta(hours=51), pd.Timedelta(hours=51), np.timedelta64(51, "h"), "2 days 03:00:00",
     "2 days, 3:00:00", "51:00:00", "P2DT3H"],
    [dt.timedelta(hours=-1), "-1 days +23:00:00", "-1 day, 23:00:00", "-PT1H"],
    [dt.timedelta(days=7), "7 days"],
    [dt.time(12, 30), "12:30", "12:30:00.000000000"],
]  # fmt: skip


@pytest.mark.parametrize("turn", range(9))
def test_every_spelling_finds_its_own_value_and_no_other(turn):
    known = [same[turn % len(same)] for same in SPELLINGS]
    for place, same in enumerate(SPELLINGS):
        assert match(same, known) == [place] * len(same)
        assert match(same, known[:place] + known[place + 1 :]) == [UNKNOWN] * len(same)


def test_an_exact_match_wins_and_what_was_kept_apart_stays_apart():
    known = ["007", "07", "True", "TRUE", "1.1", "1.10", "1", "l\xe9ger", "le\u0301ger"]
    assert match(known, known) == list(range(9))
    assert match([7, "true", "1.100", 1.1, 1.0], known) == [UNKNOWN, UNKNOWN, UNKNOWN, 4, 6]
    assert match(["TRUE"], ["1", "True"]) == [1]


def test_a_float16_is_known_by_its_short_form_and_by_no_other_number():
    assert match([float(np.float16(0.1)), 0.10001], [0.1]) == [0, UNKNOWN]
    assert match([0.1], [float(np.float16(0.1))]) == [0]


def test_a_gap_is_no_value():
    assert match([None], ["None"]) == [UNKNOWN]
