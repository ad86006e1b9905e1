"""This module reads and writes requests and replies, as sections 9 to 11 of docs/spec.md say."""

import json
import math
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from bnc_ref import measures, search

Json: TypeAlias = dict[str, Any]  # a request or a reply, which may hold anything until it is read
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Op: TypeAlias = Literal[
    "confusion_matrix",
    "measures",
    "class_measures",
    "auc",
    "family_counts",
    "posterior",
    "cv_confusion",
    "neighbors",
    "hill_climb",
    "algorithm_1",
    "scores",
    "stratified_folds",
    "tan",
    "abc_miner",
]
GraphLists: TypeAlias = list[list[int]]


class ClimbStep(TypedDict):
    move: list[str | int] | None
    score: float
    n_scored: int


class ColonyStep(TypedDict):
    graph: GraphLists
    score: float
    n_scored: int


class Operation(NamedTuple):
    section: int  # of the specification
    fields: tuple[str, ...]


_MODEL = ("data", "cardinalities", "pseudocount")
_SEARCH = (*_MODEL, "folds", "ordinal", "max_parents")
_COLONY = ("ants", "iterations", "patience", "seed")
OPERATIONS: dict[Op, Operation] = {
    "confusion_matrix": Operation(1, ("y_true", "y_pred", "n_classes")),
    "measures": Operation(2, ("confusion", "alpha", "ordinal")),
    "class_measures": Operation(2, ("confusion",)),
    "auc": Operation(2, ("y_true", "proba")),
    "family_counts": Operation(3, ("data", "cardinalities", "graph")),
    "posterior": Operation(4, (*_MODEL, "graph", "queries")),
    "cv_confusion": Operation(5, (*_MODEL, "graph", "folds")),
    "neighbors": Operation(6, ("graph",)),
    "hill_climb": Operation(7, (*_SEARCH, "start", "measure", "alpha")),
    "algorithm_1": Operation(8, (*_SEARCH, "starts", "alphas")),
}
OPTIONAL: dict[Op, Operation] = {  # a port may never have heard of these
    "scores": Operation(11, (*_MODEL, "folds", "graphs", "measure", "alpha", "ordinal")),
    "stratified_folds": Operation(11, ("y_true", "n_classes", "k", "seed")),
    "tan": Operation(11, ("data", "cardinalities")),
    "abc_miner": Operation(11, (*_SEARCH, "measure", "alpha", *_COLONY)),
}
ALL_OPERATIONS = OPERATIONS | OPTIONAL
CLIMBS: tuple[Op, ...] = ("hill_climb", "algorithm_1")
SEARCHES: tuple[Op, ...] = (*CLIMBS, "abc_miner")


class _Field(NamedTuple):
    depth: int  # of lists within lists
    kind: type  # of what is innermost
    nullable: bool = False
    bounds: tuple[int, int] | None = None  # those that the reference itself does not check


_FIELDS = {
    "y_true": _Field(1, int),
    "y_pred": _Field(1, int),
    "n_classes": _Field(0, int),
    "proba": _Field(2, float),
    "confusion": _Field(2, float),
    "alpha": _Field(0, float),
    "alphas": _Field(1, float, nullable=True),
    "ordinal": _Field(0, bool),
    "data": _Field(2, int),
    "cardinalities": _Field(1, int),
    "pseudocount": _Field(0, float),
    "queries": _Field(2, int),
    "folds": _Field(1, int),
    "graph": _Field(2, int),
    "graphs": _Field(3, int),
    "start": _Field(2, int),
    "starts": _Field(3, int),
    "measure": _Field(0, str),
    "max_parents": _Field(0, int, nullable=True),
    "k": _Field(0, int),
    "seed": _Field(0, int, bounds=(0, 2**32 - 1)),
    "ants": _Field(0, int, bounds=(1, 10_000)),
    "iterations": _Field(0, int, bounds=(1, 10_000)),
    "patience": _Field(0, int, bounds=(1, 10_000)),
}
_NOUNS = {int: "a whole number", float: "a finite number", bool: "true or false", str: "a string"}


def request_for(op: Op, fields: Json) -> Json:
    """Make a request of just those fields that this operation reads."""
    return {"op": op} | {name: fields[name] for name in ALL_OPERATIONS[op].fields}


def read_fields(request: Json) -> Json:
    """Return the fields of a request's operation. Raise ValueError if one is not of its type."""
    return {name: _read_field(request, name) for name in ALL_OPERATIONS[request["op"]].fields}


def _read_field(request: Json, name: str) -> Any:
    if name not in request:
        raise ValueError(f"the field {name} is missing")
    depth, kind, nullable, bounds = _FIELDS[name]
    given = request[name]
    if isinstance(given, np.ndarray):  # from the checker's own cases, never from JSON
        return given
    if given is None and nullable:
        return None

    def read(value: Any, depth: int) -> Any:
        if depth == 1 and isinstance(value, list) and {*map(type, value)} == {kind} == {int}:
            return value  # the usual case, quickly
        if depth and isinstance(value, list):
            return [read(item, depth - 1) for item in value]
        number = type(value) is int or (type(value) is float and math.isfinite(value))
        if not depth and kind is int and number and value == int(value):
            return int(value)
        if not depth and (number if kind is float else type(value) is kind):
            return value
        expected = "a list" if depth else _NOUNS[kind]
        raise ValueError(f"{name} holds {json.dumps(value)[:40]} where {expected} belongs")

    value = read(given, depth)
    if bounds and not bounds[0] <= value <= bounds[1]:
        raise ValueError(f"{name} must be from {bounds[0]} to {bounds[1]}")
    return value


def search_arguments(fields: Json) -> Json:
    """Turn the fields of a search into the arguments of `learn` or `learn_abc_miner`."""
    arguments = dict(fields)
    if "starts" in fields:
        if not fields["starts"]:
            raise ValueError("starts is empty")
        arguments["start"] = [search.check_graph(start) for start in arguments.pop("starts")]
        arguments["alpha"] = arguments.pop("alphas")
        arguments["measure"] = "im_alpha"
    else:
        measures.check_measure(fields["measure"], alpha=fields["alpha"])  # alpha, used or not
        if fields["measure"] != "im_alpha":
            arguments["alpha"] = None
    return arguments


def climb_scores(confusions: Ints, measure: str, alpha: float, ordinal: bool) -> Floats:
    """Return the scores of section 7: the measure of each matrix, negated if higher is better."""
    measures.check_measure(measure, alpha=alpha)  # alpha, used or not
    values = measures.evaluate(measure, confusions, alpha=alpha, ordinal=ordinal)
    return np.asarray(-values if measures.HIGHER_IS_BETTER[measure] else values)


def as_lists(graph: search.Graph) -> GraphLists:
    return [list(parents) for parents in graph]


def parse(line: bytes, **options: Any) -> Any:
    """Read a line as strict JSON, in which NaN and Infinity are errors."""

    def refuse(constant: str) -> None:
        raise ValueError(f"it holds {constant}")

    return json.loads(line, parse_constant=refuse, **options)


def line_of(request: Json) -> str:
    """Write a request as a line of JSON. JSON has no infinity, so a number too large for a double
    stands for it."""
    return dumps(request).replace("Infinity", "1e999")


def dumps(value: object) -> str:
    """Write any value as one line of JSON. Arrays become lists."""
    if isinstance(value, dict) and isinstance(data := value.get("data"), np.ndarray):
        rows = ",".join([f"[{','.join(['%d'] * data.shape[1])}]"] * len(data))  # thrice as fast
        rest = dumps({name: item for name, item in value.items() if name != "data"})
        return f'{rest[:-1]}, "data": [{rows % tuple(data.ravel().tolist())}]}}'
    return json.dumps(value, default=lambda array: array.tolist())
