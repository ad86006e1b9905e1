"""The reference, speaking the protocol of docs/spec.md."""

import json
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TextIO

import numpy as np

import bnc_ref
from bnc_ref import datasets, measures, search

Json = dict[str, Any]

_MEASURES = ("acc", "mae", "mi", "es", "im", "im_alpha", "cen", "mcc")
_MAX_NEIGHBOR_NODES = 100  # the reply grows with the cube of it

# Field: (how many lists deep, the type of what is innermost)
_FIELDS: dict[str, tuple[int, type]] = {
    "y_true": (1, int), "y_pred": (1, int), "n_classes": (0, int), "proba": (2, float),
    "confusion": (2, float), "alpha": (0, float), "alphas": (1, float), "ordinal": (0, bool),
    "data": (2, int), "cardinalities": (1, int), "pseudocount": (0, float), "queries": (2, int),
    "folds": (1, int), "graph": (2, int), "start": (2, int), "starts": (3, int),
    "measure": (0, str), "max_parents": (0, int), "graphs": (3, int), "k": (0, int),
    "seed": (0, int), "ants": (0, int), "iterations": (0, int), "patience": (0, int),
}  # fmt: skip
_RANGES = {"seed": (0, 2**32 - 1), **dict.fromkeys(["ants", "iterations", "patience"], (1, 10_000))}
_NULLABLE = ("alphas", "max_parents")
_NOUNS = {int: "a whole number", float: "a finite number", bool: "true or false", str: "a string"}


def serve(lines: Iterable[bytes], out: TextIO) -> None:
    """One reply for each line, whatever the line holds. Long integers are read as doubles."""
    for line in lines:
        try:
            reply = answer(parse(line, parse_int=lambda s: int(s) if len(s) < 16 else float(s)))
        except (ValueError, RecursionError) as error:
            reply = {"error": f"the line is not JSON: {error}"}
        print(json.dumps(reply), file=out, flush=True)


def parse(line: bytes, **options: Any) -> Any:
    """Strict JSON, in which NaN and Infinity are errors."""

    def refuse(constant: str) -> None:
        raise ValueError(f"it holds {constant}")

    return json.loads(line, parse_constant=refuse, **options)


def answer(request: Any) -> Json:
    """The reference's reply to one request."""
    reply = draft(request)
    return {"result": confirmed(request, reply["result"])} if "result" in reply else reply


def draft(request: Any, **options: bool) -> Json:
    """The same, but a search is left to the fast scorer."""
    if not isinstance(request, dict) or not isinstance(request.get("op"), str):
        return {"error": 'a request is a JSON object with a string "op"'}
    if (operation := ALL_OPERATIONS.get(request["op"])) is None:
        return {"unsupported": True}
    try:
        fields = {name: _field(request, name) for name in operation.fields.split()}
        return {"result": operation.function(**fields, **options)}
    except ValueError as error:
        return {"error": str(error)}


def confirmed(request: Json, result: Json) -> Json:
    """A small search is run again on `cv_confusion` itself. So is a large one, unless
    `cv_confusion` gives every score and the matrix that it reports."""
    if "trace" not in result:
        return result
    cost = len(request["cardinalities"]) ** 2 * len(np.unique(request["folds"]))
    if cost > 200 or len(request["data"]) > 200:
        graphs = visited(result)
        literal = literal_scores(request | result, graphs)
        scores = [step["score"] for step in result["trace"]]
        if request["op"] == "abc_miner":
            options = {"alpha": request["alpha"], "ordinal": request["ordinal"]}
            quality = measures.normalize_range(request["measure"], literal["confusions"], **options)
            literal["scores"] = quality
        matrix = literal["confusions"][graphs.index(result["graph"])]
        if matrix == result["confusion"] and np.allclose(scores, literal["scores"], 0, 1e-13):
            return result
    return dict(draft(request, literal=True)["result"])


def visited(result: Json) -> list[Any]:
    """The graph at each step of a search. A climb's are found by undoing its moves."""
    if "move" not in result["trace"][0]:
        return [step["graph"] for step in result["trace"]]
    graphs = [search.check_graph(result["graph"])]
    for kind, parent, child in (step["move"] for step in result["trace"][:0:-1]):
        undo = {"add": ("delete", parent, child), "delete": ("add", parent, child)}
        move = search.Move(*undo.get(kind, ("reverse", child, parent)))
        graphs.append(search.apply(graphs[-1], move))
    return [_lists(graph) for graph in reversed(graphs)]


def literal_scores(request: Json, graphs: list[Any]) -> Json:
    """The result of `scores` for these graphs, with the data and the measure of a search."""
    measure = "im_alpha" if request["op"] == "algorithm_1" else request["measure"]
    return dict(draft(request | {"op": "scores", "graphs": graphs, "measure": measure})["result"])


def _field(request: Json, name: str) -> Any:
    if name not in request:
        raise ValueError(f"the field {name} is missing")
    if isinstance(request[name], np.ndarray):  # from the checker's own cases, never from JSON
        return request[name]
    depth, kind = _FIELDS[name]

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

    value: Any = None if request[name] is None and name in _NULLABLE else read(request[name], depth)
    if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
        raise ValueError("{} must be from {} to {}".format(name, *_RANGES[name]))
    return value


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
    return {"neighbors": [{"move": list(m), "graph": _lists(g)} for m, g in found]}


def _hill_climb(alpha: float, **fields: Any) -> Json:
    return _searched(bnc_ref.learn(alpha=_alpha_for(fields["measure"], alpha), **fields))


def _algorithm_1(starts: Any, alphas: Any, **fields: Any) -> Json:
    if not starts:
        raise ValueError("starts is empty")
    learned = bnc_ref.learn(start=list(map(search.check_graph, starts)), alpha=alphas, **fields)
    return {"alpha": learned.alpha, **_searched(learned)}


def _scores(graphs: Any, measure: str, alpha: float, ordinal: bool, **fields: Any) -> Json:
    if not graphs:
        raise ValueError("graphs is empty")
    worst, best = measures.bounds(measure, 2, alpha=alpha)
    confusions = np.array([bnc_ref.cv_confusion(graph, **fields) for graph in graphs])
    values = measures.evaluate(measure, confusions, alpha=alpha, ordinal=ordinal)
    scores = values if best < worst else -values
    return {"scores": scores.tolist(), "confusions": confusions.tolist()}


def _stratified_folds(y_true: Any, n_classes: int, k: int, seed: int) -> Json:
    measures.confusion_matrix(y_true, y_true, n_classes)  # checks the classes
    return {"folds": datasets.stratified_folds(y_true, k, seed=seed).tolist()}


def _tan(**fields: Any) -> Json:
    weights = bnc_ref.conditional_mi(**fields)
    return {"weights": weights.tolist(), "graph": _lists(search.tan(weights))}


def _abc_miner(alpha: float, **fields: Any) -> Json:
    if fields["max_parents"] is None or fields["max_parents"] > 500:
        raise ValueError("max_parents must be from 0 to 500 for abc_miner")
    learned = bnc_ref.learn_abc_miner(alpha=_alpha_for(fields["measure"], alpha), **fields)
    return _searched(learned, with_graphs=True)


def _alpha_for(measure: str, alpha: float) -> float | None:
    measures.bounds(measure, 2, alpha=alpha)  # checks alpha, whatever the measure
    return alpha if measure == "im_alpha" else None


def _searched(learned: bnc_ref.Learned, with_graphs: bool = False) -> Json:
    trace = [
        ({"graph": _lists(graph)} if with_graphs else {"move": move and list(move)})
        | {"score": score, "n_scored": n_scored}
        for move, graph, score, n_scored in learned.trace
    ]
    return {"trace": trace, "graph": _lists(learned.graph), "confusion": learned.confusion.tolist()}


def _lists(graph: search.Graph) -> list[list[int]]:
    return list(map(list, graph))


class Operation(NamedTuple):
    section: int  # of the specification
    function: Callable[..., Json]
    fields: str


_MODEL = "data cardinalities pseudocount"
_SEARCH = f"{_MODEL} folds ordinal max_parents"
OPERATIONS = {
    "confusion_matrix": Operation(1, _confusion_matrix, "y_true y_pred n_classes"),
    "measures": Operation(2, _measures, "confusion alpha ordinal"),
    "class_measures": Operation(2, _class_measures, "confusion"),
    "auc": Operation(2, _auc, "y_true proba"),
    "family_counts": Operation(3, _family_counts, "data cardinalities graph"),
    "posterior": Operation(4, _posterior, f"{_MODEL} graph queries"),
    "cv_confusion": Operation(5, _cv_confusion, f"{_MODEL} graph folds"),
    "neighbors": Operation(6, _neighbors, "graph"),
    "hill_climb": Operation(7, _hill_climb, f"{_SEARCH} start measure alpha"),
    "algorithm_1": Operation(8, _algorithm_1, f"{_SEARCH} starts alphas"),
}
OPTIONAL = {  # a port may never have heard of these
    "scores": Operation(11, _scores, f"{_MODEL} folds graphs measure alpha ordinal"),
    "stratified_folds": Operation(11, _stratified_folds, "y_true n_classes k seed"),
    "tan": Operation(11, _tan, "data cardinalities"),
    "abc_miner": Operation(
        11, _abc_miner, f"{_SEARCH} measure alpha ants iterations patience seed"
    ),
}
ALL_OPERATIONS = OPERATIONS | OPTIONAL


def request_for(op: str, fields: Json) -> Json:
    """With just the fields that this operation reads."""
    return {"op": op} | {name: fields[name] for name in ALL_OPERATIONS[op].fields.split()}


def dumps(value: Any) -> str:
    """As one line of JSON. Arrays become lists."""
    if isinstance(value, dict) and isinstance(data := value.get("data"), np.ndarray):
        rows = ",".join([f"[{','.join(['%d'] * data.shape[1])}]"] * len(data))  # thrice as fast
        rest = dumps({name: item for name, item in value.items() if name != "data"})
        return f'{rest[:-1]}, "data": [{rows % tuple(data.ravel().tolist())}]}}'
    return json.dumps(value, default=lambda array: array.tolist())
