"""Sect. 6.3: one fold of our own estimator, to stand beside the paper's classifiers."""

import warnings

from bnc_tools import BNClassifier
from experiments.jobs.trial import Outcome, Split, Trial
from experiments.papers import trials

TUNED = {f"tuned, {rule}": rule for rule in ("likeliest", "im", "balanced")}
SOURCES = (
    *trials.SOURCES,
    "experiments/papers/toolkit.py",
    "bnc_tools/classifier/",
    "bnc_tools/tables/",
)


def estimator(split: Split) -> Outcome:
    """With its defaults."""
    return _by_rule(BNClassifier(), {"BNClassifier": "likeliest"}, split)


def tuned_estimator(split: Split) -> Outcome:
    """By each of its decision rules."""
    model = BNClassifier(class_order=range(split.cardinalities[-1]))
    return _by_rule(model, TUNED, split)


ESTIMATOR = Trial(estimator, SOURCES)
TUNED_ESTIMATOR = Trial(tuned_estimator, SOURCES)


def _by_rule(model: BNClassifier, rules: dict[str, str], split: Split) -> Outcome:
    outcome = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # constant columns, and unseen values
        model.fit(split.train[:, :-1], split.train[:, -1])
        for name, rule in rules.items():
            predicted = model.set_params(decision=rule).predict(split.test[:, :-1])
            outcome[name] = trials.tested(predicted, split)
    return outcome
