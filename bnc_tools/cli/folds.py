"""Cross-validation: each row's answer from the other folds, by the estimator and two baselines."""

import warnings
from argparse import Namespace
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import decisions, estimator, forecast, inference, prediction, variables
from bnc_tools.classifier.model import Model
from bnc_tools.cli import inputs
from bnc_tools.cli.terminal import progress
from bnc_tools.tables import labels

BASELINES = {"largest_class": "largest class", "naive_bayes": "naive Bayes"}
_SUMMED_OUT = "some held-out values were not in their training folds, and were summed out"


@dataclass
class HeldOut:
    """One learner's answers. For each key factor, and each fold that used it, `factors` has its
    importance and whether it mattered."""

    posterior: Any
    predicted: Any
    factors: dict[str, list[tuple[float, bool]]] = field(default_factory=dict)


def cross_validate(
    args: Namespace, measures: list[str], X: Any, y: inputs.Target, order: Any, folds: Any
) -> dict[str, HeldOut]:
    classes, ordinal = labels.order(y, order)
    true, m = labels.encode(y, classes), len(classes)
    decision = decisions.storable(inputs.decision(args.decision), classes)
    found = {k: HeldOut(np.zeros((len(y), m)), 0 * true) for k in (*measures, *BASELINES)}
    _forecast(args, measures, X, true, m)
    for k in range(args.folds):
        test = folds == k
        train, asked = ({name: X[name][rows] for name in X} for rows in (~test, test))
        known = inputs.Target(y.name, [y[i] for i in np.flatnonzero(~test)])
        sizes = np.bincount(true[~test], minlength=m) + 0.5
        for own in found.values():  # the base rates, which stand if there is nothing to learn
            own.posterior[test], own.predicted[test] = sizes / sizes.sum(), sizes.argmax()
        if len(set(known)) == 1:
            continue
        for measure in measures:
            which = f", {measure}" if len(measures) > 1 else ""
            with progress(f"fold {k + 1}/{args.folds}{which}"):
                classifier = inputs.classifier(args, measure, classes if ordinal else "nominal")
                classifier.fit(train, known)
                model, own = estimator.fitted_model(classifier), found[measure]
                codes = _answer(own, test, model, asked, classes, decision)
                _try_factors(own, model, codes, [classes[i] for i in true[test]])
        bayes = _naive_bayes(model, train, known)
        _answer(found["naive_bayes"], test, bayes, asked, classes, "likeliest")
    found["largest_class"].predicted[:] = np.bincount(true).argmax()
    return found


def _forecast(args: Namespace, measures: list[str], X: Any, true: Any, m: int) -> None:
    """One warning for all the fits together, in place of one from each."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # each fold tells of its own columns
        r = [*(len(variable.states) for variable in variables.of_table(X, true)[0]), m]
    n_rows = len(true) - len(true) // args.folds
    jobs = [estimator.job_of(inputs.classifier(args, name, None), n_rows, r) for name in measures]
    forecast.warn_if_slow(jobs * args.folds)
    warnings.simplefilter("ignore", forecast.SlowFitWarning)


def _naive_bayes(like: Model, X: Any, y: list[Any]) -> Model:
    y_codes = labels.encode(y, like.classes)
    used, codes, _ = variables.of_table(X, y_codes)
    r = [*(len(variable.states) for variable in used), len(like.classes)]
    data = np.column_stack([*codes, y_codes])
    network = bnc_ref.fit(search.naive_bayes(len(r)), data, cardinalities=r, pseudocount=0.5)
    return replace(like, variables=used, network=network)


def _answer(own: HeldOut, test: Any, model: Model, X: Any, classes: list[Any], rule: Any) -> Any:
    """Fill in one fold, and give its codes. With nominal classes, the model may lack one."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        codes = prediction.encode(model, X, what_if=False)
    if caught:
        warnings.warn(_SUMMED_OUT, stacklevel=1)
    posterior = inference.posterior(model.network, codes, model.nodes)
    places = labels.encode(model.classes, classes)
    own.posterior[test] = posterior @ np.eye(len(classes))[places]
    if isinstance(rule, str):
        own.predicted[test] = places[decisions.decide(model, posterior, rule)]
    else:
        whole = replace(model, classes=classes)
        own.predicted[test] = decisions.decide(whole, own.posterior[test], rule)
    return codes


def _try_factors(own: HeldOut, model: Model, codes: Any, true: list[Any]) -> None:
    """A factor matters in a fold if the held-out rows' log loss is worse without it."""
    rows = [i for i, label in enumerate(true) if label in model.classes][:: len(true) // 2000 + 1]
    y = labels.encode([true[i] for i in rows], model.classes)

    def loss(posterior: Any) -> float:
        return float(-np.log(posterior[np.arange(len(y)), y] + 1e-15).sum())

    with_all = loss(inference.posterior(model.network, codes[rows], model.nodes))
    for i, without in inference.without_each(model.network, codes[rows], model.nodes):
        if importance := model.importances[i]:
            mattered = loss(without) > with_all + 1e-9
            own.factors.setdefault(model.nodes[i], []).append((importance, mattered))
