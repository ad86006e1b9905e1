"""Step 1 of a fit: from a table and its labels to codes.

A column counts as row numbers if it has distinct whole numbers that fill half their range (with
up to 16 rows, all of it), or nearly distinct ones under a name like id or caseID. Exact copies of
a row, as oversampling makes them, count once in the tests for IDs.

A value that is *rare*, as `values.are_rare` has it, is no evidence, and may be personal. A rare
number goes by its neighbour. A column's rare words and gaps share one state without a name, and at
prediction they are unknown. The rows of a group, such as copies, count once in that.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from bnc_ref import search
from bnc_tools.classifier import decisions
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.variables import Codebook, Variable, cut_points, finer_cuts
from bnc_tools.tables import frames, labels, schema, values, warn
from bnc_tools.tables.arrays import Floats, Ints, Mask, Values
from bnc_tools.tables.columns import Column
from bnc_tools.tables.labels import Label
from bnc_tools.tables.schema import Schema

MAX_COLUMNS = 499
MAX_ROWS_TIMES_CLASSES = 2**25
MAX_FAMILY_CELLS = 2**19  # half of what an export or summing out can hold
_LEAST_COPIES = 5


class UnusedClassWarning(UserWarning):
    """It matters to scikit-learn's scorers, and so not on the command line."""


@dataclass(frozen=True)
class Coded:
    """A training table as codes."""

    codebook: Codebook
    data: Ints  # at [row, node]
    groups: Ints | None  # a number for each row
    numbers: dict[int, Floats]  # of each node that is binned, so that it can be binned again

    @cached_property
    def cardinalities(self) -> list[int]:
        return [*(len(v.states) for v in self.codebook.variables), len(self.codebook.classes)]

    @cached_property
    def ordered(self) -> list[int]:
        """How many of each node's first states have an order."""
        book = self.codebook
        return [*(v.n_ordered for v in book.variables), len(book.classes) * book.ordinal]

    @property
    def y(self) -> Ints:
        return self.data[:, -1]


def encode(X: Any, y: Any, groups: Ints | None, settings: Settings) -> Coded:
    keys, given = frames.read(X)
    names = frames.names(keys)
    classes, ordinal, y_codes = _classes(y, len(given[0]), settings.class_order)
    check_size(len(y_codes), len(names), len(classes))
    decisions.check(settings.decision, classes)
    target = getattr(y, "name", None)
    target = target if target and isinstance(target, str) else "class"
    while target in names:
        target += "_"

    columns = list(map(frames.column, given, names))
    schemas = schema.infer(columns)
    found = schema.read(schemas, columns)
    found = [_as_words(x) if own.is_text else x for own, x in zip(schemas, found, strict=True)]

    left_out = _useless(columns, schemas, found, y_codes)
    for i in values.match([name for arc in settings.required for name in arc], names):
        left_out.pop(i, None)
    if left_out:
        warn("left out " + ", ".join(f"{names[i]!r} ({why})" for i, why in left_out.items()))
    used = [i for i in range(len(columns)) if i not in left_out]
    if groups is None:
        groups = copies([columns[i].index for i in used], y_codes)

    variables: list[Variable] = []
    codes = []
    numbers = {}
    for i in used:
        rows = found[i][columns[i].index]
        variable, is_other = _variable(names[i], schemas[i], rows, y_codes, groups, settings)
        if variable.is_binned:
            numbers[len(variables)] = rows.astype(float)
        variables.append(variable)
        own = variable.codes(found[i])[columns[i].index]
        codes.append(np.where(is_other, len(variable.states) - 1, own))

    named = frames.are_named(keys)
    reasons = {names[i]: why for i, why in left_out.items()}
    book = Codebook(names, named, columns[0].dialect, variables, reasons, target, classes, ordinal)
    return Coded(book, np.array([*codes, y_codes]).T, groups, numbers)


def with_finer_bins(coded: Coded, graph: search.Graph, n_bins: int) -> Coded:
    """They stay coarse enough for no family of the graph to grow past MAX_FAMILY_CELLS."""
    variables = list(coded.codebook.variables)
    r = list(coded.cardinalities)
    wanted = dict.fromkeys(coded.numbers, n_bins)

    def cut_again(i: int) -> None:
        x = coded.numbers[i]
        cuts = tuple(map(float, coded.codebook.variables[i].values))
        variables[i] = replace(variables[i], values=finer_cuts(x[~np.isnan(x)], cuts, wanted[i]))
        r[i] = len(variables[i].states)

    for i in wanted:
        cut_again(i)
    for family in ([*parents, node] for node, parents in enumerate(graph)):
        while math.prod(r[i] for i in family) > MAX_FAMILY_CELLS:
            if not (reducible := [i for i in family if wanted.get(i, 1) > 1]):
                break
            i = max(reducible, key=r.__getitem__)
            wanted[i] -= 1
            cut_again(i)
    data = coded.data.copy(order="F")
    for i, x in coded.numbers.items():
        codes = variables[i].codes(x)
        data[:, i] = np.where(codes == values.UNKNOWN, r[i] - 1, codes)  # a rare gap
    return replace(coded, codebook=replace(coded.codebook, variables=variables), data=data)


def without_idle_values(coded: Coded, graph: search.Graph) -> Coded:
    """A column without an arc tells nothing, so the model need not keep what it held."""
    variables = list(coded.codebook.variables)
    idle = set(range(len(variables))).difference(*search.arcs(graph))
    data = coded.data.copy(order="F")
    for i in idle:
        variables[i] = Variable(variables[i].name, variables[i].schema, (), has_rare=True)
        data[:, i] = 0
    numbers = {i: x for i, x in coded.numbers.items() if i not in idle}
    return Coded(replace(coded.codebook, variables=variables), data, coded.groups, numbers)


def copies(features: list[Ints], y: Ints) -> Ints | None:
    """A number for each row, which its copies share; or None if rows just repeat by nature.

    A table of few states repeats by chance, as often as it would with each column shuffled within
    each class. Copies must be twice as many as that, and a tenth of the rows more; or within one
    class, as oversampling leaves it, a third of its rows more. And rows with equal features must
    share their class 95% of the time, as several people's verdicts do not.
    """
    with_class = number_rows([y, *features])
    if len(y) - 1 - with_class.max() < _LEAST_COPIES or not features:
        return None
    bits = np.random.PCG64(0)
    shuffled = [column[np.lexsort((bits.random_raw(len(y)), y))] for column in features]
    sizes = np.bincount(y)
    n_copies = sizes - _n_distinct(y, with_class)
    by_chance = sizes - _n_distinct(np.sort(y), number_rows(shuffled))

    def are_many(n: Ints, by_chance: Ints, more: Floats) -> bool:
        return bool(np.any((n >= 2 * by_chance) & (n >= by_chance + more) & (n >= _LEAST_COPIES)))

    in_all = are_many(n_copies.sum(), by_chance.sum(), sizes.sum() / 10)
    if not in_all and not are_many(n_copies, by_chance, sizes / 3):
        return None
    group = number_rows(features)
    n_alike, n_agreeing = (np.bincount(own)[own] - 1 for own in (group, with_class))
    agreement = (n_agreeing[n_alike > 0] / n_alike[n_alike > 0]).mean()
    return group if agreement >= 0.95 else None


def _n_distinct(kinds: Ints, items: Ints) -> Ints:
    """For each kind of row, how many different items its rows have."""
    return np.bincount(kinds[np.unique(number_rows([kinds, items]), return_index=True)[1]])


def number_rows(columns: list[Ints]) -> Ints:
    """From 0, with one number for rows that are equal in all these columns."""
    found = np.zeros_like(columns[0])
    for column in columns:
        if found.max() > 2**31:
            found = np.unique(found, return_inverse=True)[1]
        found = found * (column.max() + 1) + column
    return np.unique(found, return_inverse=True)[1]


def check_size(n_rows: int, n_columns: int, n_classes: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"there are {n_columns} columns, and the limit is {MAX_COLUMNS}")
    if n_rows * n_classes > MAX_ROWS_TIMES_CLASSES:
        raise ValueError(f"a fit takes rows x classes up to 2^25, not {n_rows} x {n_classes}")


def _classes(y: Any, n_rows: int, class_order: object) -> tuple[list[Label], bool, Ints]:
    """The classes in order, whether that order counts, and each row's place in it.
    Some of these messages are in the words that scikit-learn's own checks look for."""
    if len(y) != n_rows:
        raise ValueError(f"y must be one label for each of {n_rows} rows, not {len(y)}")
    found, index = labels.read(y)
    seen = set(found)
    if any(isinstance(v, float) and v % 1 for v in seen) and len(seen) > min(20, n_rows / 2):
        raise ValueError("Unknown label type: the target is continuous; group it into classes")
    if len(seen) < 2:
        raise ValueError(f"learning needs 2 classes, but the rows have {len(seen)} class(es)")

    classes, ordinal = labels.order(found, class_order, y)
    codes = labels.encode(found, classes)[index]
    if class_order is None and not labels.is_declared(class_order, y):
        if odd := labels.odd_class(dict(zip(classes, np.bincount(codes).tolist(), strict=True))):
            label, why = odd
            row = np.argmax(codes == classes.index(label))
            raise ValueError(
                f"row {row} has the class {label!r:.50}, which is {why}; correct it, or if it is a "
                "class, give class_order"
            )
        if not ordinal:
            warn(labels.NOMINAL)
    if unused := [label for label in classes if label not in seen]:
        warn(
            f"the class {unused[0]!r} is in the order but not in y. It is among classes_, so "
            "scorers such as neg_log_loss and roc_auc fail or give NaN. Drop it from the order "
            "(in pandas, y.cat.remove_unused_categories()), or give the metric labels=classes_",
            UnusedClassWarning,
        )
    return classes, ordinal, codes


def _as_words(items: Values) -> Values:
    """Each as text, and those that look the same in one spelling."""
    words = [item if item is None else values.text(item) for item in items]
    spelling = values.spellings(word for word in words if word is not None)
    return np.array([word and spelling[word] for word in words], dtype=object)


def _are_rare(keys: Values | Mask, groups: Ints | None = None) -> Mask:
    """For each row, whether few rows have its key, or few groups and under 5% of the rows."""
    kinds = frames.column(keys, "", exact=True).index
    sizes = np.bincount(kinds)
    is_rare = values.are_rare(sizes, len(kinds))
    if groups is not None:
        in_few_groups = values.are_rare(_n_distinct(kinds, groups), len(np.unique(groups)))
        is_rare |= in_few_groups & (20 * sizes < len(kinds))
    return np.asarray(is_rare[kinds])


def _are_other(own: Schema, rows: Values, groups: Ints | None = None) -> Mask:
    """The rows of rare words and gaps. Numbers have neighbours, so they count as one value here."""
    return _are_rare(rows if own.is_text else np.isnan(rows), groups)


def _variable(
    name: str, own: Schema, rows: Values, y: Ints, groups: Ints | None, settings: Settings
) -> tuple[Variable, Mask]:
    """And the rows of its state (other). Numbers stay states if they are few, and repeat."""
    is_other = _are_other(own, rows, groups)
    is_gap = values.are_gaps(rows)
    is_known = ~is_gap & ~is_other
    has_gaps = bool((is_gap & ~is_other).any())
    variable = Variable(name, own, (), False, has_gaps, bool(is_other.any()), nearest=True)
    n_values = len(set(rows[is_known].tolist()))
    if own.is_text or n_values <= max(2, min(settings.max_states, is_known.sum() / 2)):
        is_kept = is_known if own.is_text else is_known & ~_are_rare(rows, groups)
        if is_kept.any() or n_values < 2:
            return replace(variable, values=tuple(sorted(set(rows[is_kept].tolist())))), is_other
    cuts = cut_points(rows[is_known].astype(float), y[is_known], settings.max_states)
    return replace(variable, values=cuts, is_binned=True), is_other


def _useless(
    columns: list[Column], schemas: list[Schema], found: list[Values], y: Ints
) -> dict[int, str]:
    """The places of the columns to leave out, each with the reason."""

    @cache
    def unrepeated() -> Ints:
        """The rows that are no copy of an earlier one, as oversampling makes them."""
        indexes = [column.index for column in columns if len(column.items) > 1]
        if len(indexes) < 2:  # a single column cannot show that a row is a copy
            return np.arange(len(y))
        return np.unique(number_rows([y, *indexes]), return_index=True)[1]

    reasons = {}
    for i, (column, own, items) in enumerate(zip(columns, schemas, found, strict=True)):
        rows = items[column.index]
        reason = _why_useless(column.name, own, rows)
        if not reason and _may_be_id(own, items) and np.median(np.bincount(column.index)) == 1:
            reason = _why_useless(column.name, own, rows[unrepeated()])
        if not reason and (_are_other(own, rows) | values.are_gaps(rows)).all():
            reason = "no value has over two rows"
        if reason:
            reasons[i] = reason
    return reasons


def _may_be_id(own: Schema, found: Values) -> bool:
    return own.is_text or (own.kind == "numbers" and not (found[~np.isnan(found)] % 1).any())


def _why_useless(name: str, own: Schema, rows: Values) -> str | None:
    """Why a column should be left out, if it should."""
    known = rows[~values.are_gaps(rows)]
    seen = set(known.tolist())
    n = len(known)
    if not seen or (len(seen) == 1 and n == len(rows)):
        return "constant" if seen else "empty"
    if n < 5 or len(seen) <= 0.9 * n or not _may_be_id(own, known):
        return None
    if own.is_text:
        return "an ID: nearly every value differs"
    span = max(seen) - min(seen) + 1  # twice the rows leaves room for a sample of the rows
    counts_rows = len(seen) == n and span <= (2 * n if n > 16 else n)
    return "an ID or a row number" if counts_rows or is_named_like_an_id(name) else None


def is_named_like_an_id(name: str) -> bool:
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", name))
