"""Mistakes are refused, calls that may be mistakes get a warning, and odd but legal ones work."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_score

from bnc_tools import BNClassifier, im_score, load

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
Y = pd.Series(RNG.choice(3, 300, p=[0.6, 0.3, 0.1]))
X = pd.DataFrame({"height": (1.65 + 0.05 * Y + RNG.normal(0, 0.08, 300)).round(3)})


def quick(**params):
    return BNClassifier(**{"measure": "im", "start": "naive_bayes", "folds": 2} | params)


@pytest.mark.parametrize(
    ("trained", "asked", "n_rows"),
    [(1, 100, 1), (1, 100, 300), (100, 1, 1), (100, 1, 300), (1, 3.28, 300), (1, -600, 1)],
)
def test_another_unit_gets_a_warning_that_names_the_column(trained, asked, n_rows):
    model = quick().fit(X * trained, Y)
    with pytest.warns(UserWarning, match=f"column 'height': {n_rows} value.s. .* far outside"):
        model.predict(X[:n_rows] * asked)


def test_a_smaller_unit_is_seen_in_a_wide_column_too():
    grams = np.random.default_rng(0).normal(75_000, 15_000, (300, 1))
    with pytest.warns(UserWarning, match="column 'x0': 300 value"):
        quick().fit(grams, Y).predict(grams / 1000)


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


@pytest.mark.parametrize(
    ("index", "columns", "is_true_in_rows"),
    [("true", "predicted", True), ("Actual", None, True), (None, "y_pred", True),
     ("predicted", "true", False), (None, None, False)],
)  # fmt: skip
def test_a_frame_of_costs_is_read_as_its_axes_are_named(index, columns, is_true_in_rows):
    costs = pd.DataFrame([[0, 1, 50], [1, 0, 50], [1, 1, 0]])
    named = (costs.T if is_true_in_rows else costs).rename_axis(index=index, columns=columns)
    model = quick(decision={0: {2: 50}, 1: {2: 50}}).fit(X, Y)
    expected = model.predict(X).tolist()
    assert model.set_params(decision=named).predict(X).tolist() == expected
    with pytest.raises(ValueError, match="name one 'predicted' and the other 'true'"):
        model.set_params(decision=costs.rename_axis(index="true", columns="true")).predict(X)


def test_indexes_in_different_orders_are_refused():
    shuffled = X.sample(frac=1, random_state=0)
    model = quick().fit(shuffled, Y[shuffled.index])
    model.fit(X.set_axis(X.index + 1000), Y)  # other labels say nothing
    for call in (
        lambda: model.fit(shuffled, Y),
        lambda: model.fit(dict(shuffled), Y),
        lambda: model.fit(X, Y, groups=pd.Series(X.index % 9)[::-1]),
        lambda: model.score(shuffled, Y),
        lambda: im_score(Y, Y[::-1]),
    ):
        with pytest.raises(ValueError, match="same labels in different orders"):
            call()


class Mine(BNClassifier):
    def __init__(self, depth=1, **more):
        super().__init__("cll", max_parents=depth, **more)
        self.depth = depth


def test_a_subclass_with_parameters_of_its_own_fits_and_saves(tmp_path):
    model = clone(Mine(depth=2)).fit(X, Y)
    model.save(tmp_path / "m")
    assert (model.get_params(), load(tmp_path / "m").max_parents) == ({"depth": 2}, 2)
    assert load(tmp_path / "m").predict(X).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize(
    "params",
    [
        {"measure": "im_alpha", "alpha": np.array([2, 3], np.float32)},
        {"pseudocount": Decimal("0.5")},
        {"pseudocount": Fraction(1, 2)},
        {"pseudocount": np.longdouble(0.5)},
        {"class_order": [Decimal(0), Decimal(1), Decimal(2)]},
        {"class_order": pd.Index([0, 1, 2])},
        {"random_state": 10**30, "folds": 10**30, "max_states": 10**30, "tune": True},
        {"max_parents": 10**30, "max_candidates": 10**30},
        {"required": np.array([["class", "height"]]), "forbidden": set()},
        {"decision": {0: {2: Decimal(5)}}},
    ],
)
def test_an_odd_but_legal_parameter_fits_saves_and_loads(params, tmp_path):
    model = quick(**params).fit(X[:60], Y[:60])
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").predict_proba(X).tolist() == model.predict_proba(X).tolist()


@pytest.mark.parametrize(
    "value", [None, 3, object(), [None], {1: 2}, np.nan, 1j, 10**5000, "x"], ids=type
)
def test_whatever_is_set_after_a_fit_save_writes_what_loads_or_refuses(value, tmp_path):
    for name in BNClassifier().get_params():
        model = quick().fit(X[:30], Y[:30]).set_params(**{name: value})
        try:
            model.save(tmp_path / name)
        except ValueError:
            assert not (tmp_path / name).exists()
        else:
            assert load(tmp_path / name).arcs_ == model.arcs_


def test_routed_groups_that_the_fit_cannot_use_get_a_warning():
    groups = np.arange(300) % 6
    pipeline = make_pipeline(RandomOverSampler(random_state=0), quick())
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.warns(UserWarning, match="cannot use the routed groups"),
    ):
        scores = cross_val_score(
            pipeline, X, Y, cv=GroupKFold(2), params={"groups": groups}, error_score="raise"
        )
    assert len(scores) == 2
    with pytest.raises(ValueError, match="one label for each of the 300 rows"):
        quick().fit(X, Y, groups[:9])
