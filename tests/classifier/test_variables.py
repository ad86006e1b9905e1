"""Bins, the state that a new value takes, and numbers far outside those of training."""

import numpy as np
import pytest
from hypothesis import strategies as st

from bnc_tools import BNClassifier, load
from bnc_tools.classifier.variables import cut_points
from test_properties import close, for_all
from tests.helpers import by_any_measure, fitted, heights, quick


def test_a_gap_that_training_had_is_evidence_except_in_a_what_if_query():
    model = BNClassifier().fit(
        [[None], [1.5], [2.5], [1.5]] * 10, ["ill", "well", "well", "well"] * 10
    )
    assert model.predict([[None]]).tolist() == ["ill"]
    assert model.predict([[None]], what_if=True).tolist() == ["well"]


@pytest.mark.filterwarnings("ignore:.*far outside")
def test_bins_come_from_the_training_rows_and_do_not_collapse():
    x, y = np.array([0.0] * 8 + [1, 2]), np.array([0, 1] * 5)
    assert cut_points(x, y, 2) == (0.5,)
    assert cut_points(np.arange(200.0), np.arange(200) % 2, 4) == (49.5, 99.5, 149.5)
    x = np.arange(1000) / 10
    assert pytest.approx(cut_points(x, (x >= 98) * 1, 16)[-1], abs=0.02) == 97.95  # a rare class
    assert fitted().predict([[-1e9, "no", "a"], [1e9, "yes", "a"]]).tolist() == ["low", "high"]


@for_all(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True))
def test_every_bin_holds_a_training_value(x):
    cuts = cut_points(np.array(x), np.arange(len(x)) % 2, 16)
    assert set(np.searchsorted(cuts, x).tolist()) == set(range(len(cuts) + 1)) != {0}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("trained", "asked", "n_rows"),
    [(1, 100, 1), (1, 100, 300), (100, 1, 1), (100, 1, 300), (1, 3.28, 300), (1, -600, 1)],
)
def test_another_unit_gets_a_warning_that_names_the_column(trained, asked, n_rows):
    X, y = heights()
    model = quick().fit(X * trained, y)
    with pytest.warns(UserWarning, match=f"column 'height': {n_rows} value.s. .* far outside"):
        model.predict(X[:n_rows] * asked)


@pytest.mark.filterwarnings("error")
def test_a_smaller_unit_is_seen_in_a_wide_column_too():
    _, y = heights()
    grams = np.random.default_rng(0).normal(75_000, 15_000, (300, 1))
    with pytest.warns(UserWarning, match="column 'x0': 300 value"):
        quick().fit(grams, y).predict(grams / 1000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.normal(170, 10, n),
        lambda rng, n: rng.lognormal(10, 2, n),
        lambda rng, n: rng.pareto(1, n) + 1,
        lambda rng, n: rng.standard_t(4, n),
        lambda rng, n: rng.exponential(1000, n) * (rng.random(n) < 0.2),
    ],
)
@pytest.mark.parametrize("tune", [False, True])
def test_ordinary_new_extremes_get_none(draw, tune):
    rng = np.random.default_rng(0)
    x = draw(rng, 300)
    model = quick(tune=tune).fit(x[:, None], np.digitize(x, np.quantile(x, [0.9, 0.95])))
    assert len(model.predict(draw(rng, 5000)[:, None])) == 5000


@by_any_measure
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_new_number_goes_by_its_neighbour(params, tmp_path):
    visits = np.arange(120)[:, None] % 6
    BNClassifier(**params).fit(visits, visits[:, 0] >= 3).save(tmp_path / "m")
    model = load(tmp_path / "m")
    nearest = model.predict_proba([[5], [0], [2], [2], [3], [5]])
    assert model.predict_proba([[6], [-5], [2.4], [2.5], [2.6], [1e300]]) == close(nearest)
    assert model.predict([[6]]).tolist() == [True]


@by_any_measure
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_other_capitals_go_by_their_match_if_there_is_just_one(params):
    model = BNClassifier(**params).fit({"v": ["yes", "no"] * 10}, [1, 0] * 10)
    assert model.predict({"v": ["Yes", "NO", "YES"]}).tolist() == [1, 0, 1]
    model = BNClassifier(**params).fit({"v": ["AA", "Aa", "aa"] * 10}, [0, 1, 2] * 10)
    assert model.predict({"v": ["AA", "Aa", "aa"]}).tolist() == [0, 1, 2]
    assert model.predict_proba({"v": ["aA"]})[0] == close([1 / 3] * 3)
