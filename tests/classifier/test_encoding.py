"""Which values become states. A rare value is no evidence, and is not stored."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import by_any_measure


@pytest.mark.parametrize("name", ["balance_scale", "lev"])
def test_numbers_with_few_values_stay_states(name, data_folder):
    table = pd.read_csv(data_folder / "ordinal" / f"{name}.csv")
    model = BNClassifier(class_order="nominal").fit(table.iloc[:, :-1], table["class"])._fitted
    assert [(v.is_binned, v.n_ordered) for v in model.variables] == [(False, 5)] * 4


@by_any_measure
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_no_personal_value_is_stored_or_exported(params, tmp_path):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=120)
    emails = [f"secret{i // 2}@example.org" for i in range(120)]
    X = {
        "x": y,
        "email": emails,
        "comment": ["secret"] * 2 + ["fine", "late"] * 59,
        "street": [f"secret {i % 30}" for i in range(120)],
        "pay": 77700 + np.arange(120) % 4,
    }
    no_arcs = [arc for name in (*X, "class") for arc in ((name, "pay"), ("pay", name))]
    model = BNClassifier(required=[("class", "comment")], forbidden=no_arcs, **params).fit(X, y)
    model.save(tmp_path / "m")
    texts = [(tmp_path / "m").read_text(), *map(model.export, ("text", "dot", "xmlbif"))]
    assert not any("secret" in text or "7770" in text for text in texts)
    assert ("late" in texts[0], load(tmp_path / "m").score(X, y)) == (True, 1)


@by_any_measure
@pytest.mark.parametrize("kind", [str, float])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_gap_seen_once_is_no_evidence_but_a_value_of_six_rows_is(kind, params):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = pd.DataFrame(rng.integers(3, size=(1000, 6))).astype(kind)
    X.iloc[0] = None
    X.iloc[np.flatnonzero(ill)[:6], 0] = kind(7)
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    assert model.predict_proba(X[:1])[0, 1] == close(0.05, 0.005)
    assert model.predict_proba([[kind(7)] + [None] * 5])[0, 1] > 0.2


@by_any_measure
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_number_seen_once_goes_by_its_neighbour_and_is_not_stored(params, tmp_path):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = rng.integers(4, size=(1000, 6))
    X[1] = -98765
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    odd, lowest = model.predict_proba([[-98765] * 6, [0] * 6])[:, 1]
    assert (odd, odd < 0.3) == (lowest, True)
    model.save(tmp_path / "m")
    assert "98765" not in (tmp_path / "m").read_text()


def test_levels_with_enough_rows_each_stay_apart_and_match_in_any_case():
    names = [f"Item {k}" for k in range(60)]
    rng = np.random.default_rng(0)
    sold, y = rng.integers(60, size=1200), rng.integers(2, size=60)
    X = {"x": pl.Series(np.take(names, sold), dtype=pl.Enum(names))}
    model = BNClassifier().fit(X, y[sold], groups=range(1200))
    assert model.score({"x": [name.lower() for name in names]}, y) == 1
