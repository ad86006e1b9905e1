"""Measures of a confusion matrix: Eq. 5-19 of Halbersberg, Wienreb and Lerner (2020),
and the quality measures of ABC-Miner (Salama and Freitas, 2013).

A matrix has rows x = predicted class and columns y = true class (Table 1). It holds counts or
fractions, in shape (..., M, M); a batch of matrices gives a batch of values.

Where the papers are silent: logs are natural (base=2 gives the printed numbers), 0 log 0 = 0,
0/0 = 0, and a mean over classes goes over those that occur, as true or as predicted.
Where they are wrong: Eq. 9 gets its minus sign.

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

import math
import numbers
import re
from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__ = "2.1.0"
__all__ = [
    "HIGHER_IS_BETTER",
    "MAX_CLASSES",
    "NAMES",
    "acc",
    "auc",
    "bounds",
    "cen",
    "check_measure",
    "confusion_matrix",
    "entropy",
    "es",
    "evaluate",
    "f_of_means",
    "im",
    "im_alpha",
    "jaccard",
    "mae",
    "mcc",
    "mean_f",
    "mi",
    "normalize_range",
    "normalize_sweep",
    "recall",
    "sensitivity_specificity",
]

Floats: TypeAlias = NDArray[np.float64]
# A float for one matrix, and an array for a batch. With Any, a type checker accepts either use.
Score: TypeAlias = np.float64 | Any

MAX_CLASSES = 1000
_CELLS = (-2, -1)  # the axes of a sum over x and y


def confusion_matrix(y_true: ArrayLike, y_pred: ArrayLike, n_classes: int) -> NDArray[np.int64]:
    """Table 1: C[x, y] counts the samples of true class y that were predicted as x.

    >>> confusion_matrix(y_true=[0, 0, 1], y_pred=[1, 1, 1], n_classes=2).tolist()
    [[0, 0], [2, 1]]
    """
    y = _labels(y_true, n_classes, "y_true")
    x = _labels(y_pred, n_classes, "y_pred")
    if len(x) != len(y):
        raise ValueError(f"y_true has {len(y)} labels, but y_pred has {len(x)}")
    m = int(n_classes)
    return np.bincount(x * m + y, minlength=m * m).reshape(m, m)


# Sect. 3: the existing measures


def acc(confusion: ArrayLike) -> Score:
    """Accuracy (Sect. 3): the share of samples on the diagonal, or 1 less the loss of Eq. 3.

    >>> float(acc([[19, 0, 0], [0, 20, 0], [0, 0, 21]]))
    1.0
    """
    c = _counts(confusion)
    right = _diagonal(c).sum(axis=-1)
    wrong = (c * (_severity(c) > 0)).sum(axis=_CELLS)
    return right / (right + wrong)


def entropy(counts: ArrayLike, *, base: float = math.e) -> Score:
    """Entropy (Eq. 5) of the counts along the last axis: -sum of P(x) log P(x)."""
    c = _rescaled(_finite(counts, "counts"), -1, "counts")
    p = c / c.sum(axis=-1, keepdims=True)
    return (-p * _log(p)).sum(axis=-1) / _log_of_base(base)


def mi(confusion: ArrayLike, *, base: float = math.e) -> Score:
    """Mutual information (Eq. 6): sum of P(x, y) log(P(x, y) / (P(x) P(y))).

    >>> float(mi([[0, 10], [10, 0]], base=2))  # Table 12(b): always wrong, and fully informative
    1.0
    """
    p = _joint(confusion)
    return (p * _log(_dependence(p))).sum(axis=_CELLS) / _log_of_base(base)


def cen(confusion: ArrayLike) -> Score:
    """Confusion entropy (Eq. 7-10): sum of P_m CEN_m, with logs to the base 2M - 2."""
    p = _joint(confusion)
    mass = p.sum(axis=-1) + p.sum(axis=-2)  # row m plus column m
    p_m = mass / 2  # Eq. 8
    p_mk = _ratio(p, mass[..., None])  # Eq. 10
    p_km = _ratio(p.swapaxes(-2, -1), mass[..., None])
    terms = (_severity(p) > 0) * (p_mk * _log(p_mk) + p_km * _log(p_km))
    cen_m = -terms.sum(axis=-1) / math.log(2 * p.shape[-1] - 2)  # Eq. 9
    return (p_m * cen_m).sum(axis=-1)  # Eq. 7


def mcc(confusion: ArrayLike) -> Score:
    """Matthews correlation (Eq. 11): COV(U, V) / sqrt(COV(U, U) COV(V, V)).

    U and V are the one-hot true and predicted classes. Class m adds P(m, m) - P(x=m) P(y=m)
    to Eq. 12, which is TP TN - FP FN; that form keeps its digits when a class is rare.
    """
    tp, fp, fn, tn = _one_against_rest(confusion)
    cov_uv = (tp * tn - fp * fn).sum(axis=-1)
    cov_uu = ((tp + fn) * (fp + tn)).sum(axis=-1)
    cov_vv = ((tp + fp) * (fn + tn)).sum(axis=-1)
    squared = _ratio(cov_uv, cov_uu) * _ratio(cov_uv, cov_vv)  # exactly 1 without errors
    return np.sign(cov_uv) * np.sqrt(squared)


def mae(confusion: ArrayLike) -> Score:
    """Mean absolute error (Eq. 15): sum of P(x, y) |x - y|."""
    c = _counts(confusion)
    return (c * _severity(c)).sum(axis=_CELLS) / c.sum(axis=_CELLS)


# Sect. 4: the information measure


def es(confusion: ArrayLike, *, base: float = math.e) -> Score:
    """Total error severity (Eq. 16): sum of P(x, y) log(1 + |x - y|).

    >>> float(es([[0, 0], [5, 0]], base=2))
    1.0
    """
    p = _joint(confusion)
    return (p * np.log1p(_severity(p))).sum(axis=_CELLS) / _log_of_base(base)


def im(confusion: ArrayLike, *, base: float = math.e, ordinal: bool = True) -> Score:
    """Information measure (Eq. 16): -MI + ES. Lower is better.

    With ordinal=False, for classes without an order, ES is left out. That switch is for IM and
    IM_alpha alone: `es` and `mae` themselves always go by the distance between the classes' codes.

    Chance alone gives N samples an MI near (M - 1)^2 / 2N, so a small matrix flatters. Compare
    matrices of the same N and M, and pool the matrices of folds rather than average their IM.

    >>> float(im([[10, 0], [0, 10]], base=2))
    -1.0
    """
    check_measure("im", ordinal=ordinal)
    minus_mi = -mi(confusion, base=base)
    return minus_mi + es(confusion, base=base) if ordinal else minus_mi


def im_alpha(
    confusion: ArrayLike, alpha: float, *, base: float = math.e, ordinal: bool = True
) -> Score:
    """IM_alpha, for alpha >= 1. Lower is better. By Eq. 18 it is IM - log(alpha) ACC. Eq. 17 is:

    sum of -P(x, y) log(alpha P(x, y) / (P(x) P(y)))
    + sum over x != y of P(x, y) log(alpha (1 + |x - y|))
    """
    check_measure("im_alpha", alpha=alpha, ordinal=ordinal)
    p = _joint(confusion)
    log_alpha = math.log(alpha)  # not np.log, so that Lemma 2's huge integers work
    is_error = _severity(p) > 0
    severity = _severity(p) if ordinal else 0
    information = (-p * (log_alpha + _log(_dependence(p)))).sum(axis=_CELLS)
    errors = (is_error * p * (log_alpha + np.log1p(severity))).sum(axis=_CELLS)
    return (information + errors) / _log_of_base(base)


# Sect. 6.2: measures for evaluation


def recall(confusion: ArrayLike) -> Floats:
    """Recall of each class (Sect. 6.2), in shape (..., M): P(y, y) / P(y)."""
    p = _joint(confusion)
    return _ratio(_diagonal(p), p.sum(axis=-2))


def f_of_means(confusion: ArrayLike) -> Score:
    """F-measure (Sect. 6.2): 2 precision recall / (precision + recall), of the class means."""
    tp, fp, fn, _ = _one_against_rest(confusion)
    occurs = tp + fp + fn > 0
    precision = _ratio(tp, tp + fp).mean(axis=-1, where=occurs)
    sensitivity = _ratio(tp, tp + fn).mean(axis=-1, where=occurs)  # another name for recall
    return _ratio(2 * precision * sensitivity, precision + sensitivity)


def auc(y_true: ArrayLike, proba: ArrayLike) -> float:
    """Hand and Till's AUC (Sect. 6.2): mean of A(i|j) over the pairs of classes in y_true.

    A(i|j) is the chance that column i of proba (N, M) ranks a sample of class i above one of
    class j. Exactly equal values count a half.
    """
    p = _finite(proba, "proba")
    if p.ndim != 2:
        raise ValueError(f"proba must have shape (N, M), not {p.shape}")
    y = _labels(y_true, p.shape[1], "y_true")
    if len(y) != len(p):
        raise ValueError(f"y_true has {len(y)} labels, but proba has {len(p)} rows")
    present = np.unique(y)
    if len(present) < 2:
        raise ValueError("AUC needs at least 2 classes in y_true")

    def a(i: int, j: int) -> float:
        own = p[y == i, i]
        other = np.sort(p[y == j, i])
        below = other.searchsorted(own)
        not_above = other.searchsorted(own, side="right")
        return float(np.mean(below + not_above)) / (2 * len(other))

    return float(np.mean([a(i, j) for i, j in permutations(present, 2)]))


# Salama and Freitas, Sect. 3: each class against the rest, then the mean over the classes that
# occur. Their fourth measure, accuracy, is 1 - 2 (1 - ACC) / M, which Eq. 19 maps onto ACC.


def mean_f(confusion: ArrayLike) -> Score:
    """F-measure (ABC-Miner, Sect. 3): mean of 2 TP / (2 TP + FP + FN)."""
    tp, fp, fn, _ = _one_against_rest(confusion)
    occurs = tp + fp + fn > 0
    return _ratio(2 * tp, 2 * tp + fp + fn).mean(axis=-1, where=occurs)


def jaccard(confusion: ArrayLike) -> Score:
    """Jaccard coefficient (ABC-Miner, Sect. 3): mean of TP / (TP + FP + FN)."""
    tp, fp, fn, _ = _one_against_rest(confusion)
    occurs = tp + fp + fn > 0
    return _ratio(tp, tp + fp + fn).mean(axis=-1, where=occurs)


def sensitivity_specificity(confusion: ArrayLike) -> Score:
    """Sensitivity x specificity (ABC-Miner, Sect. 3): mean of TP / (TP + FN) x TN / (TN + FP)."""
    tp, fp, fn, tn = _one_against_rest(confusion)
    occurs = tp + fp + fn > 0
    return (_ratio(tp, tp + fn) * _ratio(tn, tn + fp)).mean(axis=-1, where=occurs)


# Measures by name, and Eq. 19

_PLAIN: dict[str, Callable[[ArrayLike], Score]] = {
    f.__name__: f
    for f in (mi, cen, mcc, mae, acc, es, f_of_means, mean_f, jaccard, sensitivity_specificity)
}
NAMES = ("im", "im_alpha", *_PLAIN)  # the first seven are the columns of Table 15
HIGHER_IS_BETTER = {
    "im": False,
    "im_alpha": False,
    "mi": True,
    "cen": False,
    "mcc": True,
    "mae": False,
    "acc": True,
    "es": False,
    "f_of_means": True,
    "mean_f": True,
    "jaccard": True,
    "sensitivity_specificity": True,
}


def evaluate(name: str, confusion: ArrayLike, *, alpha: float = 1, ordinal: bool = True) -> Score:
    """The measure of that name, in nats. IM_alpha alone reads alpha. It and IM alone read
    ordinal, so "es" and "mae" are the same with ordinal=False."""
    check_measure(name, ordinal=ordinal)
    if name == "im_alpha":
        return im_alpha(confusion, alpha, ordinal=ordinal)
    if name == "im":
        return im(confusion, ordinal=ordinal)
    return _PLAIN[name](confusion)


def bounds(
    name: str, n_classes: int, *, alpha: float = 1, ordinal: bool = True
) -> tuple[float, float]:
    """The (worst, best) value of a measure over all M x M matrices (Table 2, Sect. 4)."""
    check_measure(name, alpha=alpha, ordinal=ordinal)
    log_m = math.log(_class_count(n_classes))
    worst_im = log_m if ordinal else 0.0
    ranges = {
        "im": (worst_im, -log_m),
        "im_alpha": (worst_im, -log_m - math.log(alpha)),
        "mi": (0.0, log_m),
        "es": (log_m, 0.0),
        "mae": (n_classes - 1.0, 0.0),
        "mcc": (-1.0, 1.0),
        "cen": (2 / (math.e * math.log(2)) if n_classes == 2 else 1.0, 0.0),
    }
    return ranges.get(name, (0.0, 1.0))


def normalize_range(
    name: str, confusion: ArrayLike, *, alpha: float = 1, ordinal: bool = True
) -> Score:
    """Eq. 19 over a measure's whole range (Fig. 1, Tables 16 and 25): 0 is worst, 1 is best."""
    value = evaluate(name, confusion, alpha=alpha, ordinal=ordinal)
    worst, best = bounds(name, np.shape(confusion)[-1], alpha=alpha, ordinal=ordinal)
    return (value - worst) / (best - worst)


def normalize_sweep(values: ArrayLike) -> Floats:
    """Eq. 19 over one experiment's values (Sect. 5.1): (value - min) / (max - min).
    Values that span 1e-12 or less are constant but for rounding, and all map to 0."""
    v = _finite(values, "values")
    if v.size == 0:
        raise ValueError("values is empty")
    if v.max() - v.min() <= 1e-12:
        return np.zeros_like(v)
    return np.asarray((v - v.min()) / (v.max() - v.min()))


# The formulas' notation


def _counts(confusion: ArrayLike) -> Floats:
    """C(x, y), checked. Its scale may change, which no measure sees."""
    _check_labels(confusion)
    c = _finite(confusion, "the confusion matrix")
    if c.ndim < 2 or c.shape[-2] != c.shape[-1]:
        raise ValueError(f"the confusion matrix must be square, not of shape {c.shape}")
    _class_count(c.shape[-1])
    return _rescaled(c, _CELLS, "the confusion matrix")


def _joint(confusion: ArrayLike) -> Floats:
    """P(x, y)."""
    c = _counts(confusion)
    return np.asarray(c / c.sum(axis=_CELLS, keepdims=True))


def _diagonal(p: Floats) -> Floats:
    """P(x, x)."""
    return p.diagonal(axis1=-2, axis2=-1)


def _dependence(p: Floats) -> Floats:
    """P(x, y) / (P(x) P(y))."""
    return _ratio(p, p.sum(axis=-1, keepdims=True) * p.sum(axis=-2, keepdims=True))


def _severity(p: Floats) -> NDArray[np.int64]:
    """|x - y|."""
    classes = np.arange(p.shape[-1], dtype=np.int64)
    return abs(classes[:, None] - classes)


class _Outcomes(NamedTuple):
    """True and false positives and negatives, as shares of all samples, for each class."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats


def _one_against_rest(confusion: ArrayLike) -> _Outcomes:
    """Each class against all others. Nothing is subtracted, so a zero is exactly zero."""
    p = _joint(confusion)
    other = 1.0 - np.eye(p.shape[-1])
    errors = other * p
    rest = other * (p @ other)  # rest[x, m] = P(x, y != m), for x != m
    return _Outcomes(
        tp=_diagonal(p), fp=errors.sum(axis=-1), fn=errors.sum(axis=-2), tn=rest.sum(axis=-2)
    )


def _ratio(a: Floats, b: Floats) -> Floats:
    """a / b, where 0/0 = 0."""
    return a / np.where(b > 0, b, np.inf)


def _log(p: Floats) -> Floats:
    """log p, where 0 log 0 = 0."""
    return np.log(np.where(p > 0, p, 1.0))


# Input checks


def check_measure(name: str, *, alpha: float = 1, ordinal: bool = True) -> None:
    """A ValueError, unless this is one of NAMES with settings that it can take."""
    if not isinstance(name, str) or name not in NAMES:
        hint = ". To search by a function, give it as loss=" if callable(name) else ""
        raise ValueError(f"measure must be a name, one of {', '.join(NAMES)}; not {name!r}{hint}")
    if not isinstance(alpha, numbers.Real) or not 1 <= alpha < math.inf:
        raise ValueError(f"alpha must be a finite number of at least 1, not {alpha!r}")
    if np.ndim(ordinal) or ordinal not in (True, False):  # 1, 0 and numpy's own are equal to these
        raise ValueError(
            f"ordinal must be True, or False for classes without an order; not {ordinal!r}"
        )


def _check_unmasked(values: object, what: str) -> None:
    """numpy's conversions drop a mask, and the cells under it would be read as data."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{what} has masked cells; fill them in, or leave them out")
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float}:
        for item in values:  # such as the rows of a masked array
            _check_unmasked(item, what)


def _check_labels(confusion: Any) -> None:
    """numpy's conversions drop the labels of a frame, such as those of `pandas.crosstab`, which
    can show that it is not laid out as Table 1 is."""
    if isinstance(confusion, list | tuple):  # it may be a batch of frames
        for item in confusion:
            if hasattr(item, "columns"):
                _check_labels(item)
    if not (hasattr(confusion, "index") and hasattr(confusion, "columns")):
        return
    rows, columns = list(confusion.index), list(confusion.columns)
    if _has_totals(confusion):
        raise ValueError(
            f"the confusion matrix has totals in its row {rows[-1]!r} and its last column; leave "
            "them out, as with margins=False, or if that is a class, give .to_numpy()"
        )
    if _side(confusion.index.name) == "true" or _side(confusion.columns.name) == "predicted":
        raise ValueError(
            f"the confusion matrix calls its rows {confusion.index.name!r} and its columns "
            f"{confusion.columns.name!r}, but rows are the predicted classes; transpose it with .T"
        )
    if rows != columns and set(rows) & set(columns):
        raise ValueError(
            f"the confusion matrix has the rows {rows!r:.200}, but the columns "
            f"{columns!r:.200}; give both the same classes in the same order, as with "
            ".reindex(index=classes, columns=classes, fill_value=0)"
        )


def _has_totals(frame: Any) -> bool:
    """Whether the last row and column have a word as their label, and add up the others. Any two
    classes with four equal cells add up, so there the word must say that it is a total."""
    c = _finite(frame, "the confusion matrix")
    if not c.any() or not isinstance(frame.index[-1], str):
        return False
    if c.shape == (2, 2) and frame.index[-1].lower() not in ("all", "total", "sum"):
        return False
    return all(np.allclose(side[:-1].sum(axis=0), side[-1], atol=0) for side in (c, c.T))


def _side(name: object) -> str | None:
    """Which classes an axis of this name says that it holds, if it says so."""
    words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+", str(name))).lower()
    if re.search(r"\by?(pred|predicted|predictions?|preds)\b", words):
        return "predicted"
    return "true" if re.search(r"\by?(true|truth|actuals?|observed|y test)\b", words) else None


def _finite(values: ArrayLike, what: str) -> Floats:
    _check_unmasked(values, what)
    try:
        given = np.asarray(values)
        if given.dtype.kind == "O" and given.ndim == 0:  # such as a sparse matrix
            raise TypeError(f"it is a {type(values).__name__}")
        if given.dtype.kind not in "biufO":
            raise TypeError(f"it holds {given.dtype}")
        array = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{what} must be a rectangular array of numbers: {error}") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{what} must be finite, but holds NaN or infinity")
    return array


def _rescaled(counts: Floats, axis: int | tuple[int, int], what: str) -> Floats:
    """Counts divided by a power of 2. That changes no digit, and their sum cannot overflow."""
    if (counts < 0).any():
        raise ValueError(f"{what} must not be negative, but holds {counts.min():g}")
    largest = counts.max(axis=axis, keepdims=True, initial=0)
    if not largest.all():
        raise ValueError(f"{what} must not be all zero")
    _, exponent = np.frexp(largest)
    return np.asarray(counts / np.ldexp(0.5, exponent))


def _labels(labels: ArrayLike, n_classes: int, what: str) -> NDArray[np.int64]:
    y = _finite(labels, what)
    if y.ndim != 1:
        raise ValueError(f"{what} must be one label a sample, not of shape {y.shape}")
    bad = y[~np.isin(y, np.arange(_class_count(n_classes)))]
    if len(bad):
        raise ValueError(f"{what} holds {bad[0]:g}, but the classes are 0 to {n_classes - 1}")
    return y.astype(np.int64)


def _class_count(m: int) -> int:
    if not isinstance(m, numbers.Integral) or not 2 <= m <= MAX_CLASSES:
        raise ValueError(f"there must be 2 to {MAX_CLASSES} classes, not {m!r}")
    return m


def _log_of_base(base: float) -> float:
    if not isinstance(base, numbers.Real) or not 1 < base < math.inf:
        raise ValueError(f"base must be a finite number above 1, not {base!r}")
    return math.log(base)
