"""A table means the same however it arrives."""

import csv
import datetime as dt
import io
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import strategies as st
from scipy.io import arff

from bnc_tools import BNClassifier, cli, load
from bnc_tools.classifier import key_factors
from test_properties import close, for_all, seeds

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


def run(*words):
    with redirect_stdout(io.StringIO()) as out:
        assert cli.main(list(map(str, words))) == 0
    return list(csv.reader(io.StringIO(out.getvalue())))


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
                run(
                    "fit",
                    file,
                    "--target",
                    "y",
                    "--no-tune",
                    "--max-parents",
                    0,
                    "-o",
                    model,
                )
            else:
                BNClassifier(max_parents=0, tune=False).fit(ROUTES[trained](table), y).save(model)
            if isinstance(X := ROUTES[asked](table), str):  # 2019 alone would be no header
                file.write_text(ROUTES[asked](table | {"y": y.tolist()}), "utf-8")
                posterior = np.array(run("predict", model, file))[1:, 1:].astype(float)
            else:
                posterior = load(model).predict_proba(X)
            assert np.allclose(posterior, expected, rtol=0, atol=1e-12), (trained, asked)


def test_a_float32_column_widened_beside_a_float64_one_is_known_again():
    X = pd.DataFrame({"a": np.float32([0.1, 0.2, 0.3] * 9), "b": [1.5, 2.5, 1.5] * 9})
    y = [0, 1, 2] * 9
    assert BNClassifier().fit(X, y).score(X.to_numpy(), y) == 1
    assert BNClassifier().fit(X.to_numpy(), y).score(X, y) == 1


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        ([2019, 2020], ["2020", "2019"]),
        (["2019", "2020"], [2020, 2019]),
        ([0, 1], ["1", "0"]),
        (["1", "0"], [0, 1]),
        ([2019, 2020], [2020.0, 2019.0]),
        (["\xe9", b"b"], ["b", "e\u0301"]),
        ([dt.date(2020, 1, 1), dt.date(2021, 1, 1)], pd.to_datetime(["2021-01-01", "2020-01-01"])),
    ],
)
def test_a_column_s_name_is_known_again_in_another_spelling(trained, asked):
    model = BNClassifier().fit(pd.DataFrame([[0, 1], [1, 0]] * 5, columns=trained), [0, 1] * 5)
    assert model.predict(pd.DataFrame([[1, 0], [0, 1]], columns=asked)).tolist() == [0, 1]


def test_numbered_columns_go_by_position_only_if_they_count_from_0():
    model = BNClassifier().fit(pd.DataFrame([[0, 1], [1, 0]] * 5, columns=[1, 2]), [0, 1] * 5)
    assert model.predict(pd.DataFrame([[0, 1]])).tolist() == [0]
    for other in ({"a": [0], "b": [1]}, {2: [1], 3: [0]}):
        with pytest.raises(ValueError, match="lacks the column"):
            model.predict(other)


def test_an_array_goes_by_position_and_a_lone_column_0_by_name():
    X, y = pd.DataFrame({1: [0, 1] * 10, 0: [0, 0, 1, 1] * 5}), [0, 1] * 10
    assert BNClassifier().fit(X, y).score(X.to_numpy(), y) == 1
    assert BNClassifier().fit(X.to_numpy(), y).predict([{0: 1}], what_if=True).tolist() == [1]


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


def test_what_scipy_reads_from_arff_is_text_with_gaps():
    rows = "red,a\nblue,b\n?,b\n" * 4
    text = f"@relation r\n@attribute v {{red,blue}}\n@attribute y {{a,b}}\n@data\n{rows}"
    records = arff.loadarff(io.StringIO(text))[0]
    for X in (records[["v"]], pd.DataFrame(records)[["v"]]):
        model = BNClassifier().fit(X, records["y"])
        assert 'tooltip="blue | red | (missing)"' in model.export("dot")
        assert model.predict({"v": ["red", None]}).tolist() == ["a", "b"]


@pytest.mark.skipif(not hasattr(np.dtypes, "StringDType"), reason="needs numpy 2")
def test_numpy_s_new_strings_are_read_as_its_old_ones():
    old = np.array([[k / 4, "ab"[k % 2]] for k in range(40)])
    new, y = old.astype(np.dtypes.StringDType()), np.array(["lo", "hi"], "T").repeat(20)
    expected = BNClassifier().fit(old, y.tolist()).predict_proba(old)
    assert BNClassifier().fit(new, y).predict_proba(new) == close(expected)


def test_an_accent_in_two_forms_is_one_class_and_one_state():
    words = ["l\xe9ger", "le\u0301ger", "grave"] * 4
    model = BNClassifier(class_order=["le\u0301ger", "grave"]).fit({"v": words}, words)
    assert (model.class_order_, model.score({"v": words}, words)) == (["l\xe9ger", "grave"], 1)
    assert "grave | l\xe9ger\n" in model.export()


def test_durations_are_binned_like_numbers():
    X = pd.DataFrame({"stay": pd.to_timedelta(np.arange(100), "h")})
    model = BNClassifier().fit(X, X["stay"] > pd.Timedelta(hours=50))
    asked = {"stay": [dt.timedelta(hours=49.9), np.timedelta64(3, "D"), "0 days 05:00:00"]}
    assert model.predict(asked).tolist() == [False, True, False]
    with pytest.raises(ValueError, match="holds 60 in column 'stay', which is not a duration"):
        model.predict({"stay": [60]})  # of which unit?


def test_a_whole_column_summed_out_shows_a_value_given_beside_one_known():
    model = BNClassifier().fit({"v": ["no", "yes"] * 5}, [0, 1] * 5)
    with pytest.warns(UserWarning, match="column 'v': 2 .* it holds 'N', where training had 'no'"):
        model.predict({"v": ["N", "Y"]})


def test_labels_are_scored_in_any_spelling():
    X = {"v": ["a", "b"] * 5}
    for trained, asked in [([False, True], ["FALSE", "TRUE"]), (["007", "012"], [7, 12])]:
        assert BNClassifier().fit(X, trained * 5).score(X, asked * 5) == 1
    apart = BNClassifier().fit(X, ["007", "7"] * 5)
    assert apart.score(X, ["007"] * 10) == 0.5


def test_ids_are_left_out_even_after_the_rare_class_is_repeated():
    rng, y = np.random.default_rng(0), np.arange(200) % 10 == 0
    X = pd.DataFrame({"patient_id": 17 * np.arange(200), "name": [f"p{i}" for i in range(200)]})
    X["town"], X["sex"] = rng.zipf(1.5, 200).astype(str), rng.choice(["f", "m"], 200)
    rows = [*range(200), *np.flatnonzero(y).repeat(8)]
    with pytest.warns(UserWarning, match="left out"):
        assert list(BNClassifier().fit(X.iloc[rows], y[rows]).left_out_) == ["patient_id", "name"]
