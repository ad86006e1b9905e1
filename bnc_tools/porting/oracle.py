"""The reference, speaking the protocol of docs/spec.md."""

import json
import math
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import bnc_ref
from bnc_ref import measures, search

Json = dict[str, Any]

_MEASURES = ("acc", "mae", "mi", "es", "im", "im_alpha", "cen", "mcc")
_MAX_NEIGHBOR_NODES = 100  # the reply grows with the cube of it

# Field: (how many lists deep, the type of what is innermost)
_FIELDS: dict[str, tuple[int, type]] = {
    "y_true": (1, int), "y_pred": (1, int), "n_classes": (0, int), "proba": (2, float),
    "confusion": (2, float), "alpha": (0, float), "alphas": (1, float), "ordinal": (0, bool),
    "data": (2, int), "cardinalities": (1, int), "pseudocount": (0, float), "queries": (2, int),
    "folds": (1, int), "graph": (2, int), "start": (2, int), "starts": (3, int),
    "measure": (0, str), "max_parents": (0, int),
}  # fmt: skip
_NULLABLE = ("alphas", "max_parents")
_NOUNS = {int: "a whole number", float: "a finite number", bool: "true or false", str: "a string"}


def serve(lines: Iterable[bytes], out: TextIO) -> None:
    """One reply for each line, whatever the line holds."""
    for line in lines:
        try:
            reply = answer(parse(line))
        except (ValueError, RecursionError) as error:
            reply = {"error": f"the line is not JSON: {error}"}
        print(json.dumps(reply), file=out, flush=True)


def parse(line: bytes) -> Any:
    """Strict JSON: long integers are doubles, and NaN and Infinity are errors."""

    def refuse(constant: str) -> None:
        raise ValueError(f"it holds {constant}")

    return json.loads(
        line, parse_int=lambda s: int(s) if len(s) < 16 else float(s), parse_constant=refuse
    )


def answer(request: Any) -> Json:
    """The reference's reply to one request."""
    if not isinstance(request, dict) or not isinstance(request.get("op"), str):
        return {"error": 'a request is a JSON object with a string "op"'}
    if request["op"] not in OPERATIONS:
        return {"unsupported": True}
    _, function, fields = OPERATIONS[request["op"]]
    try:
        return {"result": function(**{name: _field(request, name) for name in fields.split()})}
    except ValueError as error:
        return {"error": str(error)}


def _field(request: Json, name: str) -> Any:
    if name not in request:
        raise ValueError(f"the field {name} is missing")
    depth, kind = _FIELDS[name]

    def read(value: Any, depth: int) -> Any:
        if depth and isinstance(value, list):
            return [read(item, depth - 1) for item in value]
        number = type(value) is int or (type(value) is float and math.isfinite(value))
        if not depth and kind is int and number and value == int(value):
            return int(value)
        if not depth and (number if kind is float else type(value) is kind):
            return value
        expected = "a list" if depth else _NOUNS[kind]
        raise ValueError(f"{name} holds {json.dumps(value)[:40]} where {expected} belongs")

    return None if request[name] is None and name in _NULLABLE else read(request[name], depth)


def _confusion_matrix(**fields: Any) -> Json:
    return {"confusion": measures.confusion_matrix(**fields).tolist()}


def _measures(confusion: Any, **options: Any) -> Json:
    return {name: float(measures.evaluate(name, confusion, **options)) for name in _MEASURES}


def _class_measures(confusion: Any) -> Json:
    names = [name for name in measures.NAMES if name not in _MEASURES]
    return {name: float(measures.evaluate(name, confusion)) for name in names}


def _auc(**fields: Any) -> Json:
    return {"auc": measures.auc(**fields)}


def _family_counts(**fields: Any) -> Json:
    network = bnc_ref.fit(**fields)
    families = zip(network.states, network.counts, strict=True)
    return {"families": [{"states": s.tolist(), "counts": c.tolist()} for s, c in families]}


def _posterior(queries: Any, **fields: Any) -> Json:
    network = bnc_ref.fit(**fields)
    posterior, predicted = network.predict_proba(queries), network.predict(queries)
    return {"posterior": posterior.tolist(), "predicted": predicted.tolist()}


def _cv_confusion(**fields: Any) -> Json:
    return {"confusion": bnc_ref.cv_confusion(**fields).tolist()}


def _neighbors(graph: Any) -> Json:
    if not 1 <= len(graph) <= _MAX_NEIGHBOR_NODES:
        raise ValueError(f"neighbors takes 1 to {_MAX_NEIGHBOR_NODES} nodes, not {len(graph)}")
    found = search.neighbors(graph)
    return {"neighbors": [{"move": list(m), "graph": list(map(list, g))} for m, g in found]}


def _hill_climb(alpha: float, **fields: Any) -> Json:
    measures.bounds("im_alpha", 2, alpha=alpha)  # checks alpha, whatever the measure
    return _climb(bnc_ref.learn(alpha=alpha if fields["measure"] == "im_alpha" else None, **fields))


def _algorithm_1(starts: Any, alphas: Any, **fields: Any) -> Json:
    if not starts:
        raise ValueError("starts is empty")
    learned = bnc_ref.learn(start=list(map(search.check_graph, starts)), alpha=alphas, **fields)
    return {"alpha": learned.alpha, **_climb(learned)}


def _climb(learned: bnc_ref.Learned) -> Json:
    return {
        "trace": [
            {"move": step.move and list(step.move), "score": step.score, "n_scored": step.n_scored}
            for step in learned.trace
        ],
        "graph": list(map(list, learned.graph)),
        "confusion": learned.confusion.tolist(),
    }


_MODEL = "data cardinalities pseudocount"
_SEARCH = f"{_MODEL} folds ordinal max_parents"
# Operation: (its section of the specification, its function, its fields)
OPERATIONS: dict[str, tuple[int, Callable[..., Json], str]] = {
    "confusion_matrix": (1, _confusion_matrix, "y_true y_pred n_classes"),
    "measures": (2, _measures, "confusion alpha ordinal"),
    "class_measures": (2, _class_measures, "confusion"),
    "auc": (2, _auc, "y_true proba"),
    "family_counts": (3, _family_counts, "data cardinalities graph"),
    "posterior": (4, _posterior, f"{_MODEL} graph queries"),
    "cv_confusion": (5, _cv_confusion, f"{_MODEL} graph folds"),
    "neighbors": (6, _neighbors, "graph"),
    "hill_climb": (7, _hill_climb, f"{_SEARCH} start measure alpha"),
    "algorithm_1": (8, _algorithm_1, f"{_SEARCH} starts alphas"),
}
