"""Dates, times and durations are read with their order, in any spelling and by any route."""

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
from tests.helpers import DAYS, FIT, LATE, fit_file, naming, spelled, write

EXPECTED = BNClassifier().fit({"day": DAYS}, LATE).predict_proba({"day": DAYS})
PATTERNS = [
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d %b %Y",
    "%d-%b-%y", "%B %d, %Y", "%Y-%m-%dT00:00:00Z", "%Y%m%dT000000", "%m/%d/%Y 12:00 AM",
    "%Y-%m-%d 01:00:00.000000000+01:00",
]  # fmt: skip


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


@pytest.mark.parametrize("pattern", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_a_time_of_day_has_its_order(pattern, bnc):
    clocks = [
        dt.time(*divmod(int(k), 60)) for k in np.random.default_rng(0).integers(1440, size=300)
    ]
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


def test_durations_are_binned_like_numbers():
    X = pd.DataFrame({"stay": pd.to_timedelta(np.arange(100), "h")})
    model = BNClassifier().fit(X, X["stay"] > pd.Timedelta(hours=50))
    asked = {"stay": [dt.timedelta(hours=49.9), np.timedelta64(3, "D"), "0 days 05:00:00"]}
    assert model.predict(asked).tolist() == [False, True, False]
    with pytest.raises(ValueError, match=naming(60, "'stay'", "duration")):
        model.predict({"stay": [60]})  # of which unit?


@pytest.mark.parametrize("cells", [["3:00:00", "1 day, 3:00:00"], ["PT3H", "P1DT3H"]])
def test_durations_in_a_file_are_durations(cells, bnc):
    fit_file(bnc, "x;y\n" + f"{cells[0]};0\n{cells[1]};1\n" * 4)
    assert load("m")._fitted.variables[0].values == (3 * 3600, 27 * 3600)


@pytest.mark.parametrize(
    "end", ["9999-12-31 23:59:59.997", "0001-01-01T00:00+01:00", "Sept 1, 2021"]
)
def test_the_ends_of_time_and_sept_are_dates(end):
    X = {"day": ["2020-01-01", "2021-01-01", end] * 30}
    model = BNClassifier().fit(X, [0, 0, 1] * 30)
    assert (model._fitted.variables[0].schema.kind, model.score(X, [0, 0, 1] * 30)) == ("days", 1)
