"""One rule says when two values are the same."""

import datetime as dt
import enum
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bnc_tools import BNClassifier, load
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


def test_intervals_are_the_same_states_whether_their_ends_are_whole_or_floats():
    ages = pd.Series(np.arange(1, 61))
    model = BNClassifier().fit({"age": pd.cut(ages, [0, 30, 60]).astype(object)}, ages > 30)
    asked = [pd.Interval(0.0, 30.0), pd.Interval(30.0, 60.0)]
    assert model.predict({"age": asked}).tolist() == [False, True]


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (np.float32([0.1, 0.2]), [0.1, 0.2]),
        (["Z\xfcrich", "Ko\u0308ln"], ["Zu\u0308rich", "K\xf6ln"]),
        ([False, True], [0, 1]),
        ([0, 1], [False, True]),
        (["01", "02"], np.array(["01", "02"])),
        (pd.to_datetime(["2020-01-01", "2021-01-01"]), np.array(["2020", "2021"], "M8[ns]")),
    ],
)
def test_a_value_is_known_again_in_another_dtype(trained, asked):
    model = BNClassifier().fit(pd.DataFrame({"v": trained}).iloc[[0, 1] * 5], ["a", "b"] * 5)
    assert model.predict({"v": asked}).tolist() == ["a", "b"]


@pytest.mark.parametrize(("base", "own"), [(str, ["mild", "severe"]), (int, [1, 2]), (None, "ab")])
def test_the_members_of_an_enum_are_their_values(base, own, tmp_path):
    members = list(enum.Enum("Severity", dict(zip(["LOW", "HIGH"], own, strict=True)), type=base))
    X, y = {"x": members * 10}, members * 10
    BNClassifier(class_order=members).fit(X, y).save(tmp_path / "m")
    assert load(tmp_path / "m").predict(X)[:2].tolist() == list(own)
    assert load(tmp_path / "m").score(X, y) == 1


def test_a_float32_column_widened_beside_a_float64_one_is_known_again():
    X = pd.DataFrame({"a": np.float32([0.1, 0.2, 0.3] * 9), "b": [1.5, 2.5, 1.5] * 9})
    y = [0, 1, 2] * 9
    assert BNClassifier().fit(X, y).score(X.to_numpy(), y) == 1
    assert BNClassifier().fit(X.to_numpy(), y).score(X, y) == 1


@pytest.mark.parametrize(
    ("trained", "other"),
    [
        (np.float32([123456789, 987654321]), pl.Series),
        (np.float32([123456789, 987654321]), pa.array),
        (np.float16([0.1, 0.2]), np.float64),
        (np.float16([0.1, 0.2]), lambda _: [0.1, 0.2]),
        (np.array([1, 2], "m8[M]"), list),
    ],
)
def test_a_number_of_an_unusual_width_or_unit_is_known_again(trained, other):
    model = BNClassifier().fit({"x": np.tile(trained, 5)}, [0, 1] * 5)
    assert model.predict({"x": other(trained)}).tolist() == [0, 1]


def test_an_accent_in_two_forms_is_one_class_and_one_state():
    words = ["l\xe9ger", "le\u0301ger", "grave"] * 4
    model = BNClassifier(class_order=["le\u0301ger", "grave"]).fit({"v": words}, words)
    assert (model.class_order_, model.score({"v": words}, words)) == (["l\xe9ger", "grave"], 1)
    assert "grave | l\xe9ger\n" in model.export()
