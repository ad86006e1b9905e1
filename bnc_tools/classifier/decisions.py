"""From posteriors to classes. Every rule takes the class of least expected cost."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from bnc_ref import CLASS_TOLERANCE, measures
from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.labels import Label

RULES = ("likeliest", "im", "balanced")

Costs: TypeAlias = dict[str, dict[str, float]]  # at [predicted][true]
Decision: TypeAlias = str | Costs  # one of RULES, or the cost of every pair of classes


def check(decision: Any, classes: list[Label]) -> Decision:
    """A user's decision in the one form that the functions here take, and that JSON can hold."""
    if isinstance(decision, str) and decision in RULES:
        return decision
    names = list(map(values.text, classes))
    rows = _by_label(decision, classes).tolist()
    return {x: dict(zip(names, row, strict=True)) for x, row in zip(names, rows, strict=True)}


def costs(
    decision: Any, classes: list[Label], class_sizes: Ints, of_im: list[list[float]] | None
) -> Floats:
    """The cost of predicting class x for a row of class y, at [x, y]."""
    if not isinstance(decision, str) or decision not in RULES:
        return _by_label(decision, classes)
    if decision == "likeliest":
        return -np.eye(len(classes))
    if decision == "balanced":  # a class never seen gains nothing
        return -np.diag(1 / np.where(class_sizes > 0, class_sizes, np.inf))
    if of_im is None:
        raise ValueError("this model was saved before decision='im' existed; fit it again")
    return np.array(of_im)


def decide(posterior: Floats, cost: Floats) -> Ints:
    """Each row's class, as a code. Of classes within a factor 1 - 1e-9, the lowest wins."""
    regret = posterior @ (cost - cost.min(axis=0)).T
    tied = regret <= regret.min(axis=1, keepdims=True) * np.exp(CLASS_TOLERANCE)
    return np.asarray(tied.argmax(axis=1))


def _by_label(decision: Any, classes: list[Label]) -> Floats:
    """The matrix of costs that are given as {predicted: {true: cost}}, or as a pandas frame whose
    rows are predicted classes. An error that is not listed costs 1, and a right answer 0."""
    if hasattr(decision, "iloc") and hasattr(decision, "columns"):
        decision = _predicted_in_rows(decision).to_dict("index")
    if not isinstance(decision, Mapping) or not all(
        isinstance(x, Mapping) for x in decision.values()
    ):
        raise ValueError(
            f"decision must be one of {', '.join(RULES)}, or costs by label as "
            f"{{predicted: {{true: cost}}}}; not {decision!r:.80}"
        )
    matrix = 1 - np.eye(len(classes))
    for predicted, row in decision.items():
        labels = [predicted, *row]
        x, *ys = places = values.match(map(values.plain, labels), classes)
        if values.UNKNOWN in places:
            stray = labels[places.index(values.UNKNOWN)]
            raise ValueError(f"the costs name {stray!r}, but the classes are {classes}")
        if not all(map(values.is_numeral, row.values())):
            raise ValueError(f"the costs of predicting {predicted!r} must be finite numbers: {row}")
        matrix[x, ys] = list(map(float, row.values()))
    return matrix


def _predicted_in_rows(frame: Any) -> Any:
    """A frame whose axes are named, as by `pandas.crosstab`, is read as they say."""
    names = [str(frame.index.name).lower(), str(frame.columns.name).lower()]
    says_predicted = [bool(re.search("pred|forecast|y_hat", name)) for name in names]
    says_true = [bool(re.search("true|truth|actual|observed|y_test", name)) for name in names]
    as_usual = says_predicted[0] or says_true[1]
    transposed = says_true[0] or says_predicted[1]
    if as_usual and transposed:
        raise ValueError(
            f"the costs' index is named {frame.index.name!r} and their columns "
            f"{frame.columns.name!r}; name one 'predicted' and the other 'true'"
        )
    return frame.T if transposed else frame


def im_costs(posterior: Floats, y: Ints, ordinal: bool) -> Floats:
    """The costs under which these held-out rows get the least IM.

    IM is the mean over the rows of log(1 + |x - y|) - log P(y | x), less a constant. So decide by
    those costs, take P(y | x) from the decisions, and repeat. A row's class is one part its
    label and three parts its posterior, which steadies the small classes.

    Without an order, IM is just -MI, which does not care which label is which. So each error then
    costs log 2, as it does between two classes. That is IM_alpha at alpha = 2.
    """
    m = posterior.shape[1]
    eye = np.eye(m)
    truth = (np.eye(m)[y] + 3 * posterior) / 4
    severity = np.log1p(abs(np.subtract.outer(range(m), range(m))) if ordinal else 1 - eye)
    alpha = 1 if ordinal else 2
    found = []
    for x in (posterior.argmax(axis=1), (posterior / truth.mean(axis=0).clip(1e-9)).argmax(axis=1)):
        for _ in range(20):
            confusion = eye[x].T @ truth + 0.5 * eye + 0.05
            cost = severity - np.log(confusion / confusion.sum(axis=1, keepdims=True))
            before = x
            x = (posterior @ cost.T).argmin(axis=1)
            if (x == before).all():
                break
        found.append((measures.im_alpha(eye[x].T @ truth, alpha, ordinal=ordinal), cost))
    return np.asarray(min(found, key=lambda pair: pair[0])[1])
