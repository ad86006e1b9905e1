"""A table means the same however it arrives. These tests span every reader, and the estimator."""

import datetime as dt
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import strategies as st

from bnc_tools import BNClassifier, load
from bnc_tools.classifier import key_factors
from test_properties import for_all, seeds
from tests.helpers import bnc_here, fit_file, rows_of, success

KINDS = {
    "flag": [False, True],
    "count": [0, 3, 12],
    "dose": [0.1, 0.2, 0.3],
    "weight": [round(50 + 0.7 * k, 1) for k in range(60)],
    "code": ["007", "012", "100"],
    "word": ["l\xe9ger", "K\xf6ln", "a, b"],
    "day": [dt.date(2020, 1, d) for d in (1, 9, 31)],
    "moment": [dt.datetime(2020, 1, 1, h, 30) for h in (0, 9, 23)],
    "stay": [dt.timedelta(hours=7 * k) for k in range(60)],
    "2019": ["a", "b"],
}


@st.composite
def tables(draw):
    """Columns that follow the class, with or without gaps."""
    rng, y = np.random.default_rng(draw(seeds)), np.arange(60) % 2
    table = {}
    for name in draw(st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=4, unique=True)):
        places = ((y + 2 * rng.random(60)) / 3 * len(KINDS[name])).astype(int)
        gaps = rng.random(60) < draw(st.sampled_from([0, 0.1]))
        gaps[[0, -1]] = False  # a file's empty last rows are no rows
        table[name] = [None if g else KINDS[name][i] for g, i in zip(gaps, places, strict=True)]
    return table, y


def in_pandas(table):
    frame = pd.DataFrame(table).rename(columns={"2019": 2019})
    types = {"dose": "float32", "weight": "float32", "day": "datetime64[ns]"}
    return frame.astype({name: kind for name, kind in types.items() if name in frame})


def in_numpy(table):
    def array(column):
        if None in column:
            return np.array(column, dtype=object)
        if isinstance(column[0], str) and not column[0].isdigit():
            return np.char.encode(column, "utf-8")
        unit = {dt.date: "M8[D]", dt.datetime: "M8[ns]", dt.timedelta: "m8[ns]", str: object}
        return np.array(column, dtype=unit.get(type(column[0])))

    return {name: array(column) for name, column in table.items()}


def in_polars(table):
    return pl.DataFrame(table).with_columns(pl.col(pl.Float64).cast(pl.Float32))


def with_durations_as_text(table):
    """polars cannot write them."""
    stay = [v if v is None else str(pd.Timedelta(v)) for v in table.get("stay", ())]
    return table | {"stay": stay} if stay else table


def as_a_sheet(table):
    """Semicolons, decimal commas, capital booleans, split accents, and no leading zeros."""

    def cell(value):
        if isinstance(value, bool | float):
            return str(value).upper().replace(".", ",")
        if isinstance(value, dt.timedelta):
            return str(pd.Timedelta(value))
        return "" if value is None else str(value).lstrip("0").replace("\xe9", "e\u0301") or "0"

    rows = [list(table), *(map(cell, row) for row in zip(*table.values(), strict=True))]
    return "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)


ROUTES = {
    "lists": lambda table: table,
    "records": lambda table: in_pandas(table).to_dict("records"),
    "numpy": in_numpy,
    "to_numpy": lambda t: dict(zip(t, in_pandas(t).to_numpy().T, strict=True)),
    "pandas": in_pandas,
    "pandas with Arrow": lambda t: in_pandas(t).convert_dtypes(dtype_backend="pyarrow"),
    "polars": in_polars,
    "Arrow": pa.table,
    "pandas' CSV": lambda table: in_pandas(table).to_csv(index=False),
    "polars' CSV": lambda t: in_polars(with_durations_as_text(t)).write_csv(),
    "a sheet": as_a_sheet,
}


def printed_rows(*words):
    return rows_of(success(bnc_here, *words)[0])


@for_all(tables(), st.permutations(list(ROUTES)))
def test_fit_through_each_reader_and_predict_through_any_other(table_and_y, askers):
    """In naive Bayes every column counts. Importances play no part, so none are found."""
    table, y = table_and_y
    expected = BNClassifier(max_parents=0, tune=False).fit(table, y).predict_proba(table)
    with TemporaryDirectory() as folder, patch.object(key_factors, "of_fit", lambda *_: ({}, {})):
        model, file = Path(folder) / "m.json", Path(folder) / "t.csv"
        for trained, asked in zip(ROUTES, askers, strict=True):
            if isinstance(X := ROUTES[trained](table | {"y": y.tolist()}), str):
                file.write_text(X, "utf-8")
                printed_rows(
                    "fit", file, "--target", "y", "--no-tune", "--max-parents", 0, "-o", model
                )
            else:
                BNClassifier(max_parents=0, tune=False).fit(ROUTES[trained](table), y).save(model)
            if isinstance(X := ROUTES[asked](table), str):  # 2019 alone would be no header
                file.write_text(ROUTES[asked](table | {"y": y.tolist()}), "utf-8")
                posterior = np.array(printed_rows("predict", model, file))[1:, 1:].astype(float)
            else:
                posterior = load(model).predict_proba(X)
            assert np.allclose(posterior, expected, rtol=0, atol=1e-12), (trained, asked)


@pytest.mark.filterwarnings("ignore:column")
@pytest.mark.parametrize("trained_on_a_file", [True, False])
@pytest.mark.parametrize("cell", ["35,5", "35.5", " 35,5 $", "1.035,5", "NA", "-", "-999", "TRUE"])
def test_a_cell_means_the_same_to_the_command_and_to_the_loaded_model(cell, trained_on_a_file, bnc):
    x = [1, 35.5, 1035.5, None] * 6
    table = pd.DataFrame({"x": x, "y": [0, 1, 2, 3] * 6})
    if trained_on_a_file:
        fit_file(
            bnc, table.to_csv(index=False, sep=";", decimal=",", na_rep="-999"), "--missing=-999"
        )
    else:
        BNClassifier().fit(table[["x"]], table["y"]).save("m")
    Path("new").write_text(f"x;z\n{cell};a\n")
    printed = bnc("predict", "m", "new")[1].splitlines()[1].split(",")
    assert list(map(float, printed[1:])) == load("m").predict_proba({"x": [cell]})[0].tolist()
    if cell != "-999" or trained_on_a_file:
        expected = 0 if cell == "TRUE" else 2 if cell == "1.035,5" else 1 if "35" in cell else 3
        assert printed[0] == str(expected)
