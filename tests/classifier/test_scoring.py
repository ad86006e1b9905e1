"""IM as a metric, and as a scorer inside scikit-learn's wrappers."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import make_scorer, mutual_info_score
from sklearn.model_selection import (
    GridSearchCV,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.tree import DecisionTreeClassifier

from bnc_ref import datasets
from bnc_tools import BNClassifier, im_score, im_scorer
from test_properties import (
    close,
    for_all,
    matrices,
    plain_measures,
)
from tests.helpers import ORDER

WORDS = np.array(["none", "slight", "mild", "bad", "severe", "fatal"])
X, Y = np.arange(90).reshape(-1, 1) % 7, np.arange(90) % 3
WEIGHTS = 1 + np.arange(90) % 5


@for_all(matrices())
def test_im_score_is_im_alpha_of_the_labels_matrix_and_a_weight_is_a_repeat(c):
    predicted, true = WORDS[np.indices(c.shape).reshape(2, -1)]
    options = {"labels": WORDS[: len(c)], "alpha": 3}
    expected = close(plain_measures(c, 3)["im_alpha"])
    assert im_score(true, predicted, sample_weight=c.ravel(), **options) == expected
    assert im_score(true.repeat(c.ravel()), predicted.repeat(c.ravel()), **options) == expected


def test_im_score_orders_numbers_and_warns_of_text_without_an_order():
    assert im_score([1, 2, 10], ["2"] * 3) == close(2 / 3 * math.log(2))
    assert im_score([1, 1], [1, 1]) == 0
    assert im_score([1], [3], labels=["1", "2", "3"]) == close(math.log(3))
    with pytest.warns(UserWarning, match="nominal"):
        assert im_score(ORDER * 2, sorted(ORDER * 2)) == close(
            -mutual_info_score(ORDER * 2, sorted(ORDER * 2))
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y_pred": [0]}, "2 true .* 1 prediction"),
        ({"sample_weight": [1, -1]}, "none negative"),
        ({"sample_weight": [1]}, "must be 2 finite"),
        ({"labels": [1, 2]}, "lacks 0"),
        ({"alpha": 0}, "alpha must be"),
    ],
)
def test_im_score_names_a_mistake(options, cause):
    with pytest.raises(ValueError, match=cause):
        im_score(**{"y_true": [0, 1], "y_pred": [1, 1]} | options)


def test_im_score_in_make_scorer_is_im_scorer():
    tree, y = DecisionTreeClassifier(max_depth=2, random_state=0), np.take(ORDER, Y)
    made = make_scorer(im_score, greater_is_better=False, labels=ORDER)
    scores = [cross_val_score(tree, X, y, scoring=s) for s in (made, im_scorer(ORDER))]
    assert scores[0] == close(scores[1])


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_passes_its_weights_to_the_scorer(routing):
    if not routing:
        pytest.importorskip("sklearn", "1.7")  # before, a search gave its weights to no scorer
    tree, scorer = DecisionTreeClassifier(random_state=0), im_scorer()
    train, test = np.arange(60), np.arange(60, 90)
    with sklearn.config_context(enable_metadata_routing=routing):
        if routing:
            tree, scorer = tree.set_fit_request(sample_weight=True), im_scorer()
            scorer.set_score_request(sample_weight=True)
        options = {"scoring": {"im": scorer}, "refit": "im", "cv": [(train, test)]}
        found = GridSearchCV(tree, {"max_depth": [None]}, **options).fit(
            X, Y, sample_weight=WEIGHTS
        )
    predicted = tree.fit(X[train], Y[train], sample_weight=WEIGHTS[train]).predict(X[test])
    repeated = (np.repeat(labels, WEIGHTS[test]) for labels in (Y[test], predicted))
    assert found.best_score_ == close(-im_score(*repeated)) != -im_score(Y[test], predicted)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("order", [[0, 1, 2], ORDER])
def test_the_scorer_works_inside_estimators_that_score_themselves(order):
    """`LogisticRegressionCV` encodes its labels in some releases, so it gets ranks."""
    rng = np.random.default_rng(0)
    rank = rng.integers(3, size=150)
    x, y = (rank + rng.normal(0, 0.6, 150))[:, None], np.take(order, rank)
    train, test = np.arange(100), np.arange(100, 150)
    inner = LogisticRegressionCV(Cs=[1], scoring=im_scorer([0, 1, 2]), cv=[(train, test)])
    predicted = LogisticRegression().fit(x[train], rank[train]).predict(x[test])
    assert inner.fit(x, rank).scores_[0][0, 0] == close(-im_score(rank[test], predicted))

    options = {"early_stopping": True, "validation_fraction": None, "max_iter": 5}
    boosted = HistGradientBoostingClassifier(scoring=im_scorer(order), **options).fit(x, y)
    assert boosted.train_score_[-1] == close(-im_score(y, boosted.predict(x), labels=order))


def test_im_scores_any_classifier_in_the_right_order():
    def es(labels, guess, order=None):
        dummy = DummyClassifier(strategy="constant", constant=guess).fit([[0]] * 3, labels)
        return -pickle.loads(pickle.dumps(im_scorer(order)))(dummy, [[0]] * 3, labels)

    middle = 2 / 3 * math.log(2)  # an end class would give (log 2 + log 3) / 3
    assert es(ORDER, "medium", ORDER) == close(middle)
    assert es(pd.Series(pd.Categorical(ORDER, ORDER, ordered=True)), "medium") == close(middle)
    assert es(["1", "2", "10"], "2") == close(middle) == es([1, 2, 10], 2)
    with pytest.warns(UserWarning, match="nominal"):
        assert es(ORDER, "medium") == close(0) == es([1, 2, 10], 2, "nominal")


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"]])
def test_a_threshold_can_be_tuned_by_im(labels):
    rows = datasets.artificial(9)[:240]
    X, y = rows[:, [7, 8, 10, 11]], np.array(labels)[(rows[:, -1] > 2).astype(int)]
    model = BNClassifier("im").fit(X, y)
    tuned = TunedThresholdClassifierCV(model, scoring=im_scorer(), cv="prefit", refit=False)
    assert tuned.fit(X, y).best_score_ == close(-im_score(y, tuned.predict(X)))
    assert tuned.best_score_ >= -im_score(y, model.predict(X)) - 1e-3
