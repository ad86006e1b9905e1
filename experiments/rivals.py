"""Sect. 6.3: one fold of the other classifiers, with their libraries' defaults unless stated."""

import warnings
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bnc_ref
from bnc_tools import BNClassifier
from experiments.data import Database
from experiments.jobs import Outcome
from experiments.trials import tested

TUNED = {f"tuned, {rule}": rule for rule in ("likeliest", "im", "balanced")}


def rivals(database: Database, repeat: int, fold: int) -> Outcome:
    """Trees split on the codes. The neural network and the SVMs get them one-hot."""
    train, test = database.split(repeat, fold)
    x, y, x_test, r = train[:, :-1], train[:, -1], test[:, :-1], database.cardinalities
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
        "TAN": bnc_ref.learn_tan(train, cardinalities=r).predict(x_test),
    }
    return {name: tested(test[:, -1], p, database) for name, p in predictions.items()}


def estimator(database: Database, repeat: int, fold: int) -> Outcome:
    """Our estimator, with its own defaults."""
    return _by_rule(BNClassifier(), {"BNClassifier": "likeliest"}, database, repeat, fold)


def tuned_estimator(database: Database, repeat: int, fold: int) -> Outcome:
    """Our estimator with tuned tables, by each of its decision rules."""
    model = BNClassifier(tune=True, class_order=range(database.cardinalities[-1]))
    return _by_rule(model, TUNED, database, repeat, fold)


def _by_rule(
    model: BNClassifier, rules: dict[str, str], database: Database, repeat: int, fold: int
) -> Outcome:
    (train, test), outcome = database.split(repeat, fold), {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # constant columns, and unseen values
        model.fit(train[:, :-1], train[:, -1])
        for name, rule in rules.items():
            predicted = model.set_params(decision=rule).predict(test[:, :-1])
            outcome[name] = tested(test[:, -1], predicted, database)
    return outcome


def _tree(x: Any, y: Any) -> Any:
    """Nodes under 10 rows stay leaves, or every probability would be 0 or 1."""
    return DecisionTreeClassifier(min_samples_split=10, random_state=0).fit(x, y)


def _ordinal_tree(x: Any, y: Any, x_test: Any, m: int) -> Any:
    """Frank and Hall: a tree for each P(Y > k), and P(Y = k) as their differences."""
    trees = [_tree(x, y > k) for k in range(-1, m)]
    above = [tree.predict_proba(x_test) @ tree.classes_ for tree in trees]
    return (-np.diff(above, axis=0)).argmax(axis=0)


def _cost_sensitive_tree(x: Any, y: Any, x_test: Any, m: int) -> Any:
    """The class of least expected cost |x - y| in the leaf."""
    tree = _tree(x, y)
    return (tree.predict_proba(x_test) @ np.abs(tree.classes_[:, None] - range(m))).argmin(axis=1)


def _smote(x: Any, y: Any) -> Any:
    """Every class as large as the largest, but for those of one row, which have no neighbour."""
    sizes = {k: n for k, n in enumerate(np.bincount(y).tolist()) if n > 1}
    strategy, k = dict.fromkeys(sizes, max(sizes.values())), min(6, *sizes.values()) - 1
    return SMOTE(sampling_strategy=strategy, k_neighbors=k, random_state=0).fit_resample(x, y)
