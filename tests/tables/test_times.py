"""Dates and times are read with their order, in any spelling and by any route."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bnc_tools import BNClassifier, load
from bnc_tools.tables import times
from test_properties import close
from tests.defaults.helpers import FIT, refusal, write

RNG = np.random.default_rng(0)
DAYS = [dt.date(2020, 1, 1) + dt.timedelta(int(k)) for k in RNG.integers(900, size=300)]
LATE = [int(day > dt.date(2021, 3, 4)) for day in DAYS]
EXPECTED = BNClassifier().fit({"day": DAYS}, LATE).predict_proba({"day": DAYS})
PATTERNS = [
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d %b %Y",
    "%d-%b-%y", "%B %d, %Y", "%Y-%m-%dT00:00:00Z", "%Y%m%dT000000", "%m/%d/%Y 12:00 AM",
    "%Y-%m-%d 01:00:00.000000000+01:00",
]  # fmt: skip


def spelled(pattern):
    return [day.strftime(pattern) for day in DAYS]


def printed(out):
    return np.array([line.split(",")[1:] for line in out.splitlines()[1:]], float)


def test_a_date_that_decides_the_class_is_found():
    assert (EXPECTED.argmax(axis=1) == LATE).mean() > 0.98


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_spelling_gives_the_same_probabilities_from_a_file_and_from_strings(pattern, bnc):
    write({"day": spelled(pattern), "y": LATE})
    assert bnc(*FIT)[0] == 0
    assert printed(bnc("predict", "m", "t.csv")[1]) == close(EXPECTED)
    assert load("m").predict_proba({"day": DAYS}) == close(EXPECTED)
    X = pd.DataFrame({"day": spelled(pattern)})
    assert BNClassifier().fit(X, LATE).predict_proba(X) == close(EXPECTED)


@pytest.mark.parametrize(
    "column",
    [np.array(DAYS, "M8[D]"), pd.to_datetime(DAYS), pd.to_datetime(DAYS, utc=True), pl.Series(DAYS),
     pa.array(DAYS), np.char.encode(spelled("%Y-%m-%d"))],
    ids=lambda column: type(column).__name__,
)  # fmt: skip
def test_so_does_each_library_s_type(column):
    assert BNClassifier().fit({"day": column}, LATE).predict_proba({"day": DAYS}) == close(EXPECTED)


@pytest.mark.parametrize(("pattern", "is_late"), [("%d/%m/%Y", "1"), ("%m/%d/%Y", "0")])
def test_the_model_remembers_whether_the_day_comes_first(pattern, is_late, bnc):
    write({"day": spelled(pattern), "y": LATE})
    bnc(*FIT)
    write({"day": ["1/9/2021"]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1][0] == is_late
    assert load("m").predict({"day": ["1/9/2021"]}).tolist() == [int(is_late)]


def test_where_nothing_tells_day_from_month_the_error_asks(bnc):
    write({"day": [f"{1 + k % 12}/{1 + k // 12}/2021" for k in range(24)] * 3, "y": [0, 1] * 36})
    assert all(part in refusal(bnc, *FIT) for part in ("'2/1/2021'", "year first", "--text day"))
    assert bnc(*FIT, "--text", "day")[0] == 0
    write({"day": DAYS, "y": LATE})
    bnc(*FIT)
    write({"day": ["1/9/2021"]}, "q.csv")
    assert "'1/9/2021'" in refusal(bnc, "predict", "m", "q.csv")


@pytest.mark.parametrize("odd", ["2021-02-30", "soon", "13/13/2021", "44000"])
def test_an_odd_cell_among_dates_is_refused_and_a_gap_is_not(odd, bnc):
    write({"day": [*DAYS, odd], "y": [*LATE, 0]})
    assert all(part in refusal(bnc, *FIT) for part in ("line 302", repr(odd), "--text day"))
    write({"day": [*DAYS, "unknown"], "y": [*LATE, 0]})
    assert bnc(*FIT)[0] == 0
    with pytest.raises(ValueError, match=f"{odd!r} in column 'day'"):
        load("m").predict({"day": [odd]})


def test_both_orders_in_one_column_are_refused(bnc):
    write({"day": spelled("%d/%m/%Y")[:150] + spelled("%m/%d/%Y")[150:], "y": LATE})
    assert "column 'day'" in refusal(bnc, *FIT)


@pytest.mark.parametrize("pattern", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_a_time_of_day_has_its_order(pattern, bnc):
    clocks = [dt.time(*divmod(int(k), 60)) for k in RNG.integers(1440, size=300)]
    write({"at": [t.strftime(pattern) for t in clocks], "y": [int(t.hour > 12) for t in clocks]})
    bnc(*FIT)
    assert load("m").predict({"at": ["0:07", dt.time(12, 1), "2:08 PM"]}).tolist() == [0, 0, 1]


def test_states_print_as_dates_and_an_arff_date_is_one(bnc):
    rows = "".join(f"'{day:%d %B %Y}',{y}\n" for day, y in zip(DAYS, LATE, strict=True))
    header = "@relation r\n@attribute day date 'dd MMMM yyyy'\n@attribute y {0,1}\n@data\n"
    Path("t.csv").write_text(header + rows)
    bnc(*FIT)
    assert load("m").predict_proba({"day": DAYS}) == close(EXPECTED)
    assert "(-inf, 2020-" in bnc("show", "m")[1]


@pytest.mark.parametrize(
    "cell", ["21-03-04", "Sep-63", "1.2.3", "12 Main 2021", "2021", "750-67-8428", "2021-03-04 x"]
)
def test_what_may_be_no_date_is_none(cell):
    assert np.isnan(times.days(cell)).all()


def test_a_cell_in_the_other_order_is_refused_and_turns_no_other_row():
    model = BNClassifier().fit({"day": spelled("%m/%d/%Y")}, LATE)
    with pytest.raises(ValueError, match="'13/01/2021' in column 'day'"):
        model.predict({"day": ["02/11/2021", "13/01/2021"]})


@pytest.mark.parametrize(
    "cells",
    [
        spelled("%y/%m/%d"),
        [f"{1 + k % 12}/{1 + k % 28}/{40 + k // 5}" for k in range(300)],  # births, 1940 to 1999
        [f"{k // 6}:{k % 60:02}" if k % 9 else f"1:02:{k % 60:02}" for k in range(300)],  # a race
    ],
)
def test_a_year_of_two_digits_or_a_time_without_hours_is_refused_where_it_is_unclear(cells):
    with pytest.raises(ValueError, match=r"column 'x'.*categorical"):
        BNClassifier().fit({"x": cells}, LATE)


@pytest.mark.parametrize(
    "end", ["9999-12-31 23:59:59.997", "0001-01-01T00:00+01:00", "Sept 1, 2021"]
)
def test_the_ends_of_time_and_sept_are_dates(end):
    X = {"day": ["2020-01-01", "2021-01-01", end] * 30}
    model = BNClassifier().fit(X, [0, 0, 1] * 30)
    assert (model._fitted.variables[0].schema.kind, model.score(X, [0, 0, 1] * 30)) == ("days", 1)
