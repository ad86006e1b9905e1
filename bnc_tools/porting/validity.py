"""These requests lie on both sides of each rule of section 10 of docs/spec.md.

Each is one valid request with one thing changed: every field of every operation, at every depth
and every place in a list. The reference says which of them are still valid.
"""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bnc_ref import measures
from bnc_tools.porting import protocol
from bnc_tools.porting.cases import Case, generated
from bnc_tools.porting.protocol import GraphLists, Json, Op

Place: TypeAlias = tuple[Any, ...]  # a field's name, and then an index for each depth

# A list has a first, a middle and a last item. Wherever it can, a value stays valid if a careless
# port turns it into 0 or 1, or rounds it. So no second rule refuses what the first one let through.
_CHAIN = [[], [0], [3], [1]]  # 0 -> 1 -> class -> 2
_VALID: Json = {
    "y_true": [0, 1, 2],
    "y_pred": [1, 0, 0],
    "n_classes": 4,
    "proba": [[1, 0, 0, 0], [0, 1, 0.5, 0], [0, 0, 1, 0]],
    "confusion": [[1, 0, 2], [0, 1, 0], [1, 0, 1]],
    "data": [[0, 1, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]],
    "cardinalities": [3, 5, 4, 2],
    "queries": [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
    "folds": [0, 1, 2],
    "pseudocount": 1,
    "graph": _CHAIN,
    "start": _CHAIN,
    "graphs": [_CHAIN] * 3,
    "starts": [_CHAIN] * 3,
    "measure": "acc",
    "alpha": 1,
    "alphas": [1, 2, 1],
    "ordinal": True,
    "max_parents": 1,
    "k": 2,
    "seed": 1,
    "ants": 1,
    "iterations": 1,
    "patience": 1,
}


class Change(NamedTuple):
    """A change gives new values to some fields. A field that is set to `...` is left out."""

    field: str  # whose rule this tries
    how: str
    fields: Json
    where: str = ""  # the indices within the field

    def request(self, op: Op) -> Json:
        changed = protocol.request_for(op, _VALID | self.fields)
        return {name: value for name, value in changed.items() if value is not ...}

    def case(self, op: Op) -> Case:
        return generated(f"{self.field}{self.where} {self.how}", self.request(op))


def small_cases(op: Op) -> Iterator[Case]:
    yield from (change.case(op) for change in changes(op))
    request = protocol.request_for(op, _VALID)
    as_floats = json.loads(protocol.dumps(request), parse_int=float)
    yield generated("whole numbers written as 2.0", as_floats)
    for junk in (None, -1, "x"):
        others = dict.fromkeys([*_VALID, "result", "error"], junk)
        yield generated(f"the fields of other operations, as {junk}", others | request)


def large_cases(op: Op) -> Iterator[Case]:
    """Yield the cases at the large bounds of section 10, which a port may decline."""
    fields = protocol.ALL_OPERATIONS[op].fields
    return (change.case(op) for change in _at_large_bounds() if change.field in fields)


def changes(op: Op) -> Iterator[Change]:
    fields = protocol.ALL_OPERATIONS[op].fields
    for field in fields:
        yield Change(field, "missing", {field: ...})
        for place, value in _parts((field,), _VALID[field]):
            for how, other in _other_types(value).items():
                yield _put(place, other, how)
            if isinstance(value, list):
                for how, other in _other_lengths(value).items():
                    yield _put(place, other, how)
            elif not isinstance(value, bool | str):
                yield from _at_the_bounds(op, place, value)
        if field in ("graph", "start", "graphs", "starts"):
            yield from _with_another_arc(field)
    yield from (change for change in _of_whole_fields() if change.field in fields)


def _parts(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    """Yield a value and everything that it holds, each with its place."""
    yield place, value
    if isinstance(value, list):
        for i, item in enumerate(value):
            yield from _parts((*place, i), item)


def _put(place: Place, value: object, how: str) -> Change:
    def replaced(whole: Any, indices: Place) -> Any:
        if not indices:
            return value
        items = list(whole)
        items[indices[0]] = replaced(whole[indices[0]], indices[1:])
        return items

    field = place[0]
    where = "".join(f"[{i}]" for i in place[1:])
    return Change(field, how, {field: replaced(_VALID[field], place[1:])}, where)


def _other_types(value: object) -> Json:
    """Return the value as each other type of JSON, in the form most easily mistaken for it."""
    others: Json = {"as null": None, "as an object": {}}
    if not isinstance(value, bool):
        others["as a boolean"] = bool(value)
    if not isinstance(value, str):
        others["as a string"] = "" if value == [] else protocol.dumps(value)
    if isinstance(value, bool | str | list):
        others["as a number"] = int(bool(value))
    if not isinstance(value, list):
        others["in a list"] = [value]
    return others


def _other_lengths(items: list[object]) -> Json:
    if not items:
        return {}
    return {"empty": [], "one shorter": items[:-1], "one longer": [*items, items[-1]]}


class _Bounds(NamedTuple):
    """The bounds are the least and the greatest valid number."""

    low: float
    high: float = math.inf
    step: float = 1  # from a bound to a number outside it


def _bounds(op: Op, place: Place) -> _Bounds:
    """Return the bounds that section 10 sets for one number of `_VALID`."""
    field, index = place[0], place[-1]
    r = _VALID["cardinalities"]
    if field in ("data", "queries"):
        return _Bounds(0, r[index] - 1)
    if field in ("graph", "start", "graphs", "starts"):
        return _Bounds(0, len(r) - 1)
    if field == "cardinalities":
        return _Bounds(2, 1000) if index == len(r) - 1 else _Bounds(1, 10**9)
    return {
        "y_true": _Bounds(0, _VALID["n_classes"] - 1),
        "y_pred": _Bounds(0, _VALID["n_classes"] - 1),
        "n_classes": _Bounds(2, 1000),
        "proba": _Bounds(-math.inf, math.inf),
        "confusion": _Bounds(0, step=1e-9),
        "folds": _Bounds(0, 10**9 - 1),
        "pseudocount": _Bounds(0, 1e6, step=1e-9),
        "alpha": _Bounds(1, step=1e-9),
        "alphas": _Bounds(1, step=1e-9),
        "max_parents": _Bounds(0, 500 if op == "abc_miner" else 10**9 - 1),
        "k": _Bounds(2, len(_VALID["y_true"])),
        "seed": _Bounds(0, 2**32 - 1),
        "ants": _Bounds(1, 10_000),
        "iterations": _Bounds(1, 10_000),
        "patience": _Bounds(1, 10_000),
    }[field]


def _at_the_bounds(op: Op, place: Place, value: float) -> Iterator[Change]:
    low, high, step = _bounds(op, place)
    yield _put(place, math.inf, "infinite")
    yield _put(place, value + 0.5, "a half more")
    if low == -math.inf:
        yield _put(place, -math.inf, "minus infinite")
        return
    yield _put(place, low - step, "below its least")
    if value != low:
        yield _put(place, low, "at its least")
    if high < math.inf:
        yield _put(place, high + step, "above its greatest")
        yield _put(place, value + 2**32, "2^32 more")  # a narrow integer would wrap to the value
        yield _put(place, value + 2**64, "2^64 more")
        is_large = high > 100 and place[0] not in ("seed", "pseudocount")  # see _at_large_bounds
        if not is_large:
            yield _put(place, high, "at its greatest")


def _with_another_arc(field: str) -> Iterator[Change]:
    """Yield the field with each further arc. Those make self-loops, short and long cycles, repeated
    parents, and too many parents."""
    depth = 3 if field in ("graphs", "starts") else 2
    for place, parents in _parts((field,), _VALID[field]):
        if len(place) == depth:
            for node in range(len(_CHAIN)):
                yield _put(place, [*parents, node], f"with the parent {node}")


def _of_whole_fields() -> Iterator[Change]:
    """Yield changes for the rules that no change to one value reaches alone."""
    zeros = [0, 0, 0]
    yield Change("cardinalities", "of no variable", _table([[], []], []))
    yield Change("cardinalities", "of the class alone", _table([[0], [1]], [2]))
    yield Change("cardinalities", "of one class", _table([[0, 0], [1, 0]], [2, 1]))
    yield Change("cardinalities", "of one state", _table([[0, 0], [0, 1]], [1, 2]))
    yield Change("data", "of no rows", _table([], [2, 2]))
    yield Change("data", "of one row", _table([[0, 1]], [2, 2]))
    yield Change("data", "of a column too many", _table([[0, 1, 0], [1, 0, 0]], [2, 2]))
    yield Change("data", "of a column too few", _table([[0], [1]], [2, 2]))
    yield Change("queries", "with the class", {"queries": _VALID["data"]})
    yield Change("folds", "all 0", {"folds": zeros})
    yield Change("folds", "all 1", {"folds": [1, 1, 1]})

    yield Change("n_classes", "of one class", {"n_classes": 1, "y_true": zeros, "y_pred": zeros})
    yield Change("n_classes", "of two classes", {"n_classes": 2, "y_true": [0, 1, 1]})
    yield Change("y_true", "of no rows", {"y_true": [], "y_pred": [], "proba": []})
    yield Change("proba", "of one row", {"y_true": [0], "proba": [[1, 0]]})
    yield Change("y_true", "all of one class", {"y_true": [1, 1, 1]})
    yield Change("proba", "of 1,001 classes", {"proba": np.eye(3, 1001).tolist()})
    yield Change("confusion", "of one class", {"confusion": [[1]]})
    yield Change("confusion", "all 0", {"confusion": [[0, 0], [0, 0]]})
    yield Change("confusion", "wider than high", {"confusion": [[1, 0, 1], [0, 1, 0]]})

    yield Change("pseudocount", "at its least above 0", {"pseudocount": 1e-99})
    yield Change("pseudocount", "too close to 0", {"pseudocount": 0.99e-99})
    for name in ("ACC", "acc ", "", "auc", "rmcv", "constructor"):
        yield Change("measure", f"named {name!r}", {"measure": name})
    for name in measures.NAMES:
        yield Change("alpha", f"below 1 for {name}", {"measure": name, "alpha": 0.5})
        yield Change("ordinal", f"as null for {name}", {"measure": name, "ordinal": None})


def _at_large_bounds() -> Iterator[Change]:
    yield Change("cardinalities", "of 10^9 states", {"cardinalities": [10**9, 10**9, 10**9, 2]})
    yield Change("folds", "up to 10^9 - 1", {"folds": [0, 10**9 - 1, 1]})
    # A 32-bit float takes these numbers for one, and then class 1 is never found.
    twins = [[10**9 - 1 - y, y] for y in (0, 1, 0, 1)]
    one_arc = {"graph": [[1], []], "graphs": [[[1], []]], "queries": [[10**9 - 2]]}
    with_twins = _table(twins, [10**9, 2]) | one_arc | {"folds": [10**9 - 1] * 2 + [10**9 - 2] * 2}
    yield Change("data", "with codes and folds that differ by 1 in 10^9", with_twins)
    yield Change("max_parents", "at 500", {"max_parents": 500})
    yield Change("max_parents", "at 10^9 - 1", {"max_parents": 10**9 - 1})
    for field in ("ants", "iterations", "patience"):
        yield Change(field, "at 10,000", _table([[0], [1]], [2]) | {field: 10_000})
    # Each iteration has Q = 1, so pheromone that is never rescaled overflows before the last.
    long_colony = _table([[0, 0, 0], [1, 1, 1]] * 2, [2, 2, 2]) | {"folds": [0, 0, 1, 1]}
    yield Change(
        "iterations", "1,800 in a row", long_colony | {"iterations": 1800, "patience": 1800}
    )
    yield Change("n_classes", "at 1,000", {"n_classes": 1000})
    yield Change("proba", "of 1,000 classes", {"proba": np.eye(3, 1000)})
    yield Change("cardinalities", "of 1,000 classes", _table([[0], [999]], [1000]))
    for m in (1001, 1000):
        yield Change("confusion", f"of {m:,} classes", {"confusion": np.eye(m, dtype=np.int8)})


def _table(data: list[list[int]], cardinalities: list[int]) -> Json:
    """Return the fields for another table, with the graphs, folds and queries made to fit it."""
    empty: GraphLists = [[] for _ in cardinalities]
    return {
        "data": data,
        "cardinalities": cardinalities,
        "queries": [[0] * (len(cardinalities) - 1)],
        "folds": list(range(len(data))),
        "graph": empty,
        "start": empty,
        "graphs": [empty],
        "starts": [empty],
        "alphas": [1],
    }
