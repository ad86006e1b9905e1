"""Sect. 6.3: one fold of the other classifiers, with their libraries' defaults unless stated."""

import warnings

import numpy as np
from imblearn.over_sampling import SMOTE
from numpy.typing import ArrayLike, NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bnc_ref
from experiments.jobs.trial import Outcome, Split, Trial
from experiments.papers import trials

_Codes = NDArray[np.int64]
_OneHot = NDArray[np.float64]


def rivals(split: Split) -> Outcome:
    """Trees split on the codes. The neural network and the SVMs get them one-hot."""
    x, y = split.train[:, :-1], split.train[:, -1]
    x_test = split.test[:, :-1]
    r = split.cardinalities
    hot, hot_test = (
        np.hstack([np.eye(states)[rows[:, i]] for i, states in enumerate(r[:-1])])
        for rows in (x, x_test)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # its default 200 epochs
        network = MLPClassifier(random_state=0).fit(hot, y)
    predictions = {
        "DT-ord": _ordinal_tree(x, y, x_test, r[-1]),
        "DT-cost": _cost_sensitive_tree(x, y, x_test, r[-1]),
        "NN": network.predict(hot_test),
        "RF": RandomForestClassifier(200, random_state=0).fit(x, y).predict(x_test),
        "SVM": SVC(kernel="linear").fit(hot, y).predict(hot_test),
        "SVM-smt": SVC(kernel="linear").fit(*_smote(hot, y)).predict(hot_test),
        "TAN": bnc_ref.learn_tan(split.train, cardinalities=r).predict(x_test),
    }
    return {name: trials.tested(predicted, split) for name, predicted in predictions.items()}


RIVALS = Trial(
    rivals,
    sources=(*trials.SOURCES, "experiments/papers/rivals.py"),
    libraries=("numpy", "scipy", "scikit-learn", "imbalanced-learn"),
)


def _tree(x: _Codes, y: ArrayLike) -> DecisionTreeClassifier:
    """Nodes under 10 rows stay leaves, or every probability would be 0 or 1."""
    return DecisionTreeClassifier(min_samples_split=10, random_state=0).fit(x, y)


def _ordinal_tree(x: _Codes, y: _Codes, x_test: _Codes, m: int) -> _Codes:
    """Frank and Hall: a tree for each P(Y > k), and P(Y = k) as their differences."""
    trees = [_tree(x, y > k) for k in range(-1, m)]
    above = [tree.predict_proba(x_test) @ tree.classes_ for tree in trees]
    probabilities = -np.diff(above, axis=0)
    return np.asarray(probabilities.argmax(axis=0))


def _cost_sensitive_tree(x: _Codes, y: _Codes, x_test: _Codes, m: int) -> _Codes:
    """The class of least expected cost |x - y| in the leaf."""
    tree = _tree(x, y)
    expected = tree.predict_proba(x_test) @ np.abs(tree.classes_[:, None] - range(m))
    return np.asarray(expected.argmin(axis=1))


def _smote(x: _OneHot, y: _Codes) -> tuple[_OneHot, _Codes]:
    """Every class as large as the largest, but for those of one row, which have no neighbour."""
    sizes = {k: n for k, n in enumerate(np.bincount(y).tolist()) if n > 1}
    smote = SMOTE(
        sampling_strategy=dict.fromkeys(sizes, max(sizes.values())),
        k_neighbors=min(6, *sizes.values()) - 1,
        random_state=0,
    )
    more_x, more_y = smote.fit_resample(x, y)
    return more_x, more_y
