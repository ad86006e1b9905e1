"""A network works with tables that are too large to build whole."""

import math

import numpy as np

from bnc_tools import BNClassifier


def test_many_towns_and_many_classes_give_a_model():
    town = np.arange(36_000) % 12_000
    model = BNClassifier("im", start="naive_bayes", folds=2, pseudocount=1e-6, tune=False)
    model.fit({"town": [f"t{k}" for k in town]}, town % 100)
    assert model.predict({"town": ["t11907"]}).tolist() == [7]
    # A town's other rows are both in the same fold one time in 25, and then it tells nothing.
    assert 0.85 * math.log(100) < model.feature_importances_[0] < 0.98 * math.log(100)
