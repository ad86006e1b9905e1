"""BNClassifier follows scikit-learn's protocol, also inside its wrappers."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from bnc_ref import datasets
from bnc_tools import BNClassifier, im_scorer, load
from bnc_tools.classifier import grouping
from test_properties import (
    close,
)
from tests.helpers import ORDER, fitted, heights, naming, patients, quick


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_check_estimator_with_no_exception():
    results = check_estimator(BNClassifier())  # scikit-learn 1.5 raises too, but returns None
    assert results is None or sum(result["status"] == "passed" for result in results) > 50


def test_scikit_learn_gives_it_stratified_folds():
    assert (
        cross_validate(BNClassifier(), *load_iris(return_X_y=True), cv=3)["test_score"].min() > 0.9
    )


def test_it_works_in_pipelines_and_searches():
    X, y = patients()
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"), BNClassifier(class_order=ORDER)
    )
    grid = {"bnclassifier__measure": ["acc", "im"]}
    best = GridSearchCV(pipeline, grid, scoring=im_scorer(ORDER), cv=3, n_jobs=2).fit(X, y)
    assert best.best_score_ > 0.8
    assert cross_validate(clone(fitted()), X, y, cv=3)["test_score"].min() > 0.9
    assert repr(BNClassifier("acc", folds=3)) == "BNClassifier(measure='acc', folds=3)"


def test_classes_are_sorted_and_their_order_is_kept_apart():
    X, y = patients()
    ordered = [
        y.astype(pd.CategoricalDtype(ORDER, True)),
        pl.Series(y.tolist(), dtype=pl.Enum(ORDER)),
    ]
    for model in [fitted(), *(BNClassifier().fit(X, labels) for labels in ordered)]:
        assert (model.classes_.tolist(), model.class_order_) == (sorted(ORDER), ORDER)
        assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
        assert model.score(X, y) > 0.95
    numerals = y.map({"low": "1", "medium": "2", "high": "10"})
    assert BNClassifier().fit(X, numerals).class_order_ == ["1", "2", "10"]
    with pytest.warns(UserWarning, match="nominal.*class_order"):
        assert BNClassifier().fit(X, y).class_order_ is None


ROWS = datasets.artificial(9)[:240]
X, Y = ROWS[:, [7, 8, 10, 11]], ROWS[:, -1]
GROUPS = np.arange(240) // 4


def test_what_if_is_routed():
    expected = BNClassifier("im").fit(X, Y)
    holed = np.where(X == 1, np.nan, X)
    with sklearn.config_context(enable_metadata_routing=True), warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # without what_if, the gaps would get one
        pipeline = make_pipeline(BNClassifier("im")).fit(X, Y)
        found = pipeline.predict_proba(holed, what_if=True)
        assert found == close(expected.predict_proba(holed, what_if=True))
        assert (pipeline.predict(holed, what_if=True) == found.argmax(axis=1)).all()


def test_groups_are_routed_unless_the_user_says_not(monkeypatch):
    seen = []
    own = grouping.read
    monkeypatch.setattr(grouping, "read", lambda g, n: seen.append(list(g)) or own(g, n))
    options = {"cv": GroupKFold(2), "params": {"groups": GROUPS}}
    with sklearn.config_context(enable_metadata_routing=True):
        cross_validate(BNClassifier("im").set_fit_request(groups=False), X, Y, **options)
        assert seen == []
        cross_validate(make_pipeline(BNClassifier("im")), X, Y, **options)
    assert seen == [GROUPS[train].tolist() for train, _ in GroupKFold(2).split(X, Y, GROUPS)]


class Mine(BNClassifier):
    def __init__(self, depth=1, **more):
        super().__init__("cll", max_parents=depth, **more)
        self.depth = depth


@pytest.mark.filterwarnings("error")
def test_a_subclass_with_parameters_of_its_own_fits_and_saves(tmp_path):
    X, y = heights()
    model = clone(Mine(depth=2)).fit(X, y)
    model.save(tmp_path / "m")
    assert (model.get_params(), load(tmp_path / "m").max_parents) == ({"depth": 2}, 2)
    assert load(tmp_path / "m").predict(X).tolist() == model.predict(X).tolist()


@pytest.mark.filterwarnings("error")
def test_routed_groups_that_the_fit_cannot_use_get_a_warning():
    X, y = heights()
    groups = np.arange(300) % 6
    pipeline = make_sampling_pipeline(RandomOverSampler(random_state=0), quick())
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.warns(UserWarning, match=naming("routed groups", "set_fit_request(groups=False)")),
    ):
        scores = cross_val_score(
            pipeline, X, y, cv=GroupKFold(2), params={"groups": groups}, error_score="raise"
        )
    assert len(scores) == 2
    with pytest.raises(ValueError, match=naming("groups", "300 rows")):
        quick().fit(X, y, groups[:9])


def test_a_pipeline_scores_under_metadata_routing():
    x, y, weights = np.arange(90).reshape(-1, 1) % 7, np.arange(90) % 3, 1 + np.arange(90) % 5
    with sklearn.config_context(enable_metadata_routing=True):
        assert np.isfinite(cross_val_score(make_pipeline(BNClassifier()), x, y, cv=2)).all()
        model = clone(BNClassifier().set_score_request(sample_weight=True))
        pipeline = make_pipeline(model).fit(x, y)
        weighted = np.average(pipeline.predict(x) == y, weights=weights)
        assert pipeline.score(x, y, sample_weight=weights) == close(weighted)


@pytest.mark.filterwarnings("ignore:left out")
def test_an_explanation_has_a_column_for_each_of_fit_s():
    X, y = patients()
    changes = fitted(X.assign(site="A")[["site", *X]], y).explain(X[:50].assign(site="A"))
    assert changes.shape == (50, 4) and not changes[:, 0].any() and changes[:, 1].mean() < -0.2
