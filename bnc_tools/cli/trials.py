"""Answers for rows that were held out, from the estimator and from two baselines."""

import warnings
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import decisions, estimator, inference, prediction, size, variables
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.progress import report
from bnc_tools.cli import jobs
from bnc_tools.cli.inputs import Target
from bnc_tools.cli.terminal import progress
from bnc_tools.tables import labels

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
BASELINES = {"largest_class": "largest class", "naive_bayes": "naive Bayes"}
_SUMMED_OUT = "some held-out values were not in their training rows, and were summed out"


class Trial(NamedTuple):
    """Rows to learn from, and rows to answer."""

    title: str
    classifiers: dict[str, BNClassifier]  # by measure, not yet fitted
    decision: Any
    classes: list[Any]  # that the answers are coded by
    X: dict[str, Any]
    y: Target
    groups: Ints | None
    asked: dict[str, Any]
    true: list[Any]  # of the asked rows


class Factor(NamedTuple):
    """A column that one trial's model used."""

    column: str
    importance: float
    mattered: bool  # the held-out rows' log loss is worse without it


@dataclass
class Answers:
    """One learner's, for some held-out rows."""

    posterior: Floats
    predicted: Ints
    factors: list[Factor] = field(default_factory=list)


class _Outcome(NamedTuple):
    answers: dict[str, Answers]  # by measure or baseline
    notes: list[Warning | str]


def run(trials: Iterable[Trial], n_jobs: int) -> list[dict[str, Answers]]:
    """Each trial's answers. Its warnings come when it is done, whichever process ran it."""
    if n_jobs == 1:
        return [_told(_run(trial)) for trial in trials]
    with progress(f"folds in {n_jobs} processes"):
        with closing(jobs.in_processes(_run_unseen, list(trials), n_jobs)) as outcomes:
            found = []
            for outcome in outcomes:
                found.append(_told(outcome))
                report(f"{len(found)} done")
        return found


def _told(outcome: _Outcome) -> dict[str, Answers]:
    for note in outcome.notes:
        warnings.warn(note, stacklevel=1)
    return outcome.answers


def _run_unseen(trial: Trial) -> _Outcome:
    return _run(trial._replace(title=""))


def _run(trial: Trial) -> _Outcome:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("ignore", size.SlowFitWarning)  # one was given for all trials
        answers = _answers(trial)
    return _Outcome(answers, [warning.message for warning in caught])


def _answers(trial: Trial) -> dict[str, Answers]:
    sizes = np.bincount(labels.encode(trial.y, trial.classes), minlength=len(trial.classes)) + 0.5
    n_asked = len(trial.true)
    base_rates = Answers(
        np.tile(sizes / sizes.sum(), (n_asked, 1)), np.full(n_asked, sizes.argmax())
    )
    found = dict.fromkeys([*trial.classifiers, *BASELINES], base_rates)
    if len(set(trial.y)) == 1:  # there is nothing to learn
        return found
    for measure, unfitted in trial.classifiers.items():
        which = f", {measure}" if len(trial.classifiers) > 1 else ""
        with progress(trial.title and trial.title + which):
            classifier = BNClassifier(**unfitted.get_params()).fit(trial.X, trial.y, trial.groups)
            model = estimator.fitted_model(classifier)
            codes = _codes(model, trial.asked)
            found[measure] = _answer(model, codes, trial.classes, trial.decision)
            found[measure].factors = _try_factors(model, codes, trial.true)
    bayes = naive_bayes(trial.X, trial.y, model.classes)
    found["naive_bayes"] = _answer(bayes, _codes(bayes, trial.asked), trial.classes, "likeliest")
    return found


def naive_bayes(
    X: dict[str, Any], y: Target, classes: list[Any], keep: Collection[str] = ()
) -> Model:
    y_codes = labels.encode(y, classes)
    used, codes, left_out = variables.of_table(X, y_codes, keep=keep)
    r = [*(len(variable.states) for variable in used), len(classes)]
    data = np.column_stack([*codes, y_codes])
    return Model(
        columns=list(X),
        named=True,
        variables=used,
        left_out=left_out,
        target=y.name,
        classes=classes,
        ordinal=False,
        network=bnc_ref.fit(search.naive_bayes(len(r)), data, cardinalities=r, pseudocount=0.5),
        measure="",
        alpha=None,
        importances=[],
    )


def _codes(model: Model, X: dict[str, Any]) -> Ints:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        codes = prediction.encode(model, X, what_if=False)
    if caught:
        warnings.warn(_SUMMED_OUT, stacklevel=1)
    return codes


def _answer(model: Model, codes: Ints, classes: list[Any], rule: Any) -> Answers:
    """With nominal classes, the model may lack one."""
    own = inference.posterior(model.network, codes, model.nodes)
    places = labels.encode(model.classes, classes)
    posterior = own @ np.eye(len(classes))[places]
    if isinstance(rule, str):
        return Answers(posterior, places[decisions.decide(model, own, rule)])
    return Answers(posterior, decisions.decide(replace(model, classes=classes), posterior, rule))


def _try_factors(model: Model, codes: Ints, true: list[Any]) -> list[Factor]:
    rows = [i for i, label in enumerate(true) if label in model.classes][:: len(true) // 2000 + 1]
    y = labels.encode([true[i] for i in rows], model.classes)

    def losses(posterior: Floats) -> Floats:
        return np.asarray(-np.log(posterior[np.arange(len(y)), y] + 1e-15))

    with_all = losses(inference.posterior(model.network, codes[rows], model.nodes))
    harm = {
        i: np.nansum(losses(without) - with_all)
        for i, without in inference.without_each(model.network, codes[rows], model.nodes)
    }
    return [
        Factor(model.nodes[i], importance, bool(harm.get(i, 0) > 1e-9))
        for i, importance in enumerate(model.importances)
        if importance
    ]
