"""A case that is wrong alone is made smaller, for as long as it fails in the same way."""

import json
import time
from collections.abc import Iterator
from typing import Any, TypeVar

from bnc_tools.porting import compare, confirm, protocol, sizes
from bnc_tools.porting.cases import generated
from bnc_tools.porting.compare import Judgement
from bnc_tools.porting.ladders import Rung
from bnc_tools.porting.process import Port
from bnc_tools.porting.protocol import GraphLists, Json

_Item = TypeVar("_Item")

SECONDS_TO_SHRINK = 10
SECONDS_TO_NARROW = 3

_CUT_TOGETHER = [
    ("alphas",),
    ("starts",),
    ("graphs",),
    ("queries",),
    ("data", "folds"),
    ("y_true", "y_pred", "proba"),
]


def shrink(port: Port, failure: Judgement) -> Judgement:
    """Leave rows, columns and arcs out of a failing case, for as long as it still fails."""
    case = failure.case
    has_fields_to_ignore = case.request.keys() > {"op", *protocol.ALL_OPERATIONS[case.op].fields}
    if case.expected is None or has_fields_to_ignore or failure.verdict == "hung":
        return failure
    deadline = time.monotonic() + SECONDS_TO_SHRINK
    smallest = failure
    options = smaller(json.loads(protocol.dumps(failure.case.request)))
    while time.monotonic() < deadline and (request := next(options, None)):
        case = generated(failure.case.id, request)
        if case.expected and (outcome := compare.attempt(port, case)).verdict == failure.verdict:
            smallest = outcome
            options = smaller(request)
    return _if_it_holds(port, smallest, failure)


def narrow(port: Port, failure: Judgement, rung: Rung) -> tuple[Judgement, str]:
    """Find two close sizes of a ladder between which agreement ends, and say so in a sentence."""
    deadline = time.monotonic() + SECONDS_TO_NARROW
    low, high = rung.size_below, rung.size

    def at(size: int) -> Judgement:
        return compare.attempt(port, rung._replace(size=size).case())

    good = at(low)
    if good.verdict != "agrees":  # so this dimension is not the cause
        return shrink(port, failure), ""
    bad = failure
    size = high - 2  # most limits lie just below a rung
    while low < size < high and time.monotonic() < deadline:
        outcome = at(size)
        if outcome.verdict == "agrees":
            low, good = size, outcome
        else:
            high = size
            bad = outcome if outcome.verdict == failure.verdict else bad
        size = (low + high) // 2 | 1
    bad = _if_it_holds(port, bad, failure)

    dimension = rung.ladder.dimension
    before = sizes.measure(good.case.request, good.case.expected or {})
    after = sizes.measure(bad.case.request, bad.case.expected or {})
    low, high = before.get(dimension, low), after.get(dimension, high)
    sentence = f"It agrees at {low:,} {dimension}, not at {high:,}."
    moved = [k for k in after if k != dimension and before.get(k, 0) < after[k]]
    if also := ", ".join(f"{k} from {before.get(k, 0):,} to {after[k]:,}" for k in moved):
        sentence += f" With that went {also}."
    return bad, sentence


def _if_it_holds(port: Port, less: Judgement, original: Judgement) -> Judgement:
    """Return the smaller case if it fails in a fresh process too, and against the literal code.
    Otherwise return the original."""
    if less is original:
        return original
    confirm.start_afresh(port, less.case.op)
    outcome = compare.literally(compare.attempt(port, less.case))
    return outcome if outcome.verdict == original.verdict else original


def smaller(request: Json) -> Iterator[Json]:
    """Yield the request with something left out, the boldest cuts first. Some may be invalid."""
    for group in _CUT_TOGETHER:
        names = [name for name in group if request.get(name)]
        length = len(request[names[0]]) if names else 0
        for shift in range(1, length.bit_length()):
            size = length >> shift
            if 5 <= shift <= 6:  # the rows alone could take all the time
                yield from _without_a_variable(request)
            for i in range(0, length, size):
                yield request | {k: request[k][:i] + request[k][i + size :] for k in names}
    yield from _without_a_variable(request)
    for name in ("graph", "start"):
        for child, parents in enumerate(request.get(name, [])):
            for i in range(len(parents)):
                yield request | {name: _with(request[name], child, _drop(parents, i))}
    c = request.get("confusion", [])
    for x, row in enumerate(c):
        yield request | {"confusion": [_drop(other, x) for other in _drop(c, x)]}
        for y, cell in enumerate(row):
            for less in sorted({0, cell // 1000, cell // 2} - {cell}):
                yield request | {"confusion": _with(c, x, _with(row, y, less))}
    if request.get("pseudocount"):
        yield request | {"pseudocount": 0}


def _without_a_variable(request: Json) -> Iterator[Json]:
    n = len(request.get("cardinalities") or request.get("graph", []))
    for i in range(n - 1):
        yield {name: _cut(name, value, i) for name, value in request.items()}


def _cut(name: str, value: Any, i: int) -> Any:
    """Return a field's value without variable i."""
    if name in ("data", "queries"):
        return [_drop(row, i) for row in value]
    if name in ("graph", "start"):
        return _without_node(value, i)
    if name in ("graphs", "starts"):
        return [_without_node(graph, i) for graph in value]
    return _drop(value, i) if name == "cardinalities" else value


def _without_node(graph: GraphLists, i: int) -> GraphLists:
    return [[p - (p > i) for p in parents if p != i] for parents in _drop(graph, i)]


def _drop(items: list[_Item], i: int) -> list[_Item]:
    return items[:i] + items[i + 1 :]


def _with(items: list[_Item], i: int, item: _Item) -> list[_Item]:
    return [*items[:i], item, *items[i + 1 :]]
