"""The oracle is the reference, speaking the protocol of docs/spec.md."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import numpy as np

import bnc_ref
from bnc_ref import datasets, measures, search
from bnc_tools.porting import edges, protocol
from bnc_tools.porting.protocol import ClimbStep, ColonyStep, GraphLists, Ints, Json, Op, as_lists

_MEASURES = ("acc", "mae", "mi", "es", "im", "im_alpha", "cen", "mcc")
_MAX_NEIGHBOR_NODES = 100  # the reply grows with the cube of it
_MAX_SCORER_NODES = 500


def serve(lines: Iterable[bytes], out: TextIO) -> None:
    """Write one reply for each line, whatever the line holds."""

    def whole_number(digits: str) -> float:  # a long one is read as a double, as any port would
        return int(digits) if len(digits) < 16 else float(digits)

    for line in lines:
        try:
            reply = json.dumps(answer(protocol.parse(line, parse_int=whole_number)))
        except (ValueError, RecursionError) as error:
            reply = json.dumps({"error": f"the line is not JSON: {error}"})
        except MemoryError:
            reply = json.dumps({"too_large": "it needs more memory than the oracle can get"})
        print(reply, file=out, flush=True)


def answer(request: object) -> Json:
    """Return the literal code's reply to one request.

    A literal search is slow. So the fast scorer goes first, and its reply stands if the literal
    code confirms each step, and no rounding changed the matrix of any graph that it scored.
    """
    if isinstance(request, dict) and request.get("op") in protocol.SEARCHES:
        reply = draft(request)
        if "error" in reply:
            return reply
        if _steps_hold(request, reply["result"]) and not edges.rounding_matters(request):
            return reply
    return _reply(request, literal=True)


def draft(request: object) -> Json:
    """Return the fast scorer's reply. Off the edge of a tolerance, it should be the literal one."""
    return _reply(request, literal=False)


def confirmed(request: Json, drafted: Json) -> Json:
    """Return the literal result of a request that is known not to lie on an edge."""
    if "trace" in drafted and _steps_hold(request, drafted):
        return drafted
    return dict(_reply(request, literal=True)["result"])


def _reply(request: object, literal: bool) -> Json:
    if not isinstance(request, dict) or not isinstance(request.get("op"), str):
        return {"error": 'a request is a JSON object with a string "op"'}
    if request["op"] not in _FUNCTIONS:
        return {"unsupported": True}
    try:
        fields = protocol.read_fields(request)
        switch = {"literal": literal} if "folds" in fields else {}
        return {"result": _FUNCTIONS[request["op"]](**fields, **switch)}
    except ValueError as error:
        return {"error": str(error)}


def _steps_hold(request: Json, result: Json) -> bool:
    """Tell whether `cv_confusion` gives every score, and the matrix, that a search reports."""
    graphs = visited(result)
    literal = literal_scores(request | result, graphs)
    scores = literal["scores"]
    if request["op"] == "abc_miner":
        options = {"alpha": request["alpha"], "ordinal": request["ordinal"]}
        scores = measures.normalize_range(request["measure"], literal["confusions"], **options)
    matrix = literal["confusions"][graphs.index(result["graph"])]
    reported = [step["score"] for step in result["trace"]]
    return matrix == result["confusion"] and np.allclose(reported, scores, rtol=0, atol=1e-13)


def visited(result: Json) -> list[GraphLists]:
    """Return the graph at each step of a search. A climb's are found by undoing its moves."""
    if "move" not in result["trace"][0]:
        return [step["graph"] for step in result["trace"]]
    graphs = [search.check_graph(result["graph"])]
    for step in reversed(result["trace"][1:]):
        kind, parent, child = step["move"]
        if kind == "reverse":
            undo = search.Move("reverse", child, parent)
        else:
            undo = search.Move("delete" if kind == "add" else "add", parent, child)
        graphs.append(search.apply(graphs[-1], undo))
    return [as_lists(graph) for graph in reversed(graphs)]


def literal_scores(request: Json, graphs: list[GraphLists]) -> Json:
    """Return the result of `scores` for these graphs, with the data and the measure of a search."""
    measure = "im_alpha" if request["op"] == "algorithm_1" else request["measure"]
    return dict(answer(request | {"op": "scores", "graphs": graphs, "measure": measure})["result"])


# The operations. Each takes its request's fields, and the reference checks their values.


def _confusion_matrix(**fields: Any) -> Json:
    return {"confusion": measures.confusion_matrix(**fields).tolist()}


def _measures(confusion: list[list[float]], **options: Any) -> Json:
    return {name: float(measures.evaluate(name, confusion, **options)) for name in _MEASURES}


def _class_measures(confusion: list[list[float]]) -> Json:
    names = [name for name in measures.NAMES if name not in _MEASURES]
    return {name: float(measures.evaluate(name, confusion)) for name in names}


def _auc(**fields: Any) -> Json:
    return {"auc": measures.auc(**fields)}


def _family_counts(**fields: Any) -> Json:
    network = bnc_ref.fit(**fields)
    families = zip(network.states, network.counts, strict=True)
    return {"families": [{"states": s.tolist(), "counts": c.tolist()} for s, c in families]}


def _posterior(queries: list[list[int]], **fields: Any) -> Json:
    network = bnc_ref.fit(**fields)
    return {
        "posterior": network.predict_proba(queries).tolist(),
        "predicted": network.predict(queries).tolist(),
    }


def _cv_confusion(graph: search.Graph, **fields: Any) -> Json:
    return {"confusion": _confusions([graph], **fields)[0].tolist()}


def _scores(
    graphs: list[search.Graph], measure: str, alpha: float, ordinal: bool, **fields: Any
) -> Json:
    if not graphs:
        raise ValueError("graphs is empty")
    confusions = _confusions(graphs, **fields)
    scores = protocol.climb_scores(confusions, measure, alpha, ordinal)
    return {"scores": scores.tolist(), "confusions": confusions.tolist()}


def _confusions(graphs: list[search.Graph], literal: bool, **fields: Any) -> Ints:
    if literal or len(fields["cardinalities"]) > _MAX_SCORER_NODES:
        return np.array([bnc_ref.cv_confusion(graph, **fields) for graph in graphs])
    scorer = bnc_ref.Scorer(**fields)
    return np.concatenate([scorer.confusions([graph]) for graph in graphs])


def _neighbors(graph: search.Graph) -> Json:
    if not 1 <= len(graph) <= _MAX_NEIGHBOR_NODES:
        raise ValueError(f"neighbors takes 1 to {_MAX_NEIGHBOR_NODES} nodes, not {len(graph)}")
    found = search.neighbors(graph)
    return {"neighbors": [{"move": list(move), "graph": as_lists(g)} for move, g in found]}


def _hill_climb(**fields: Any) -> Json:
    return _climbed(bnc_ref.learn(**protocol.search_arguments(fields)))


def _algorithm_1(**fields: Any) -> Json:
    learned = bnc_ref.learn(**protocol.search_arguments(fields))
    return {"alpha": learned.alpha, **_climbed(learned)}


def _stratified_folds(y_true: list[int], n_classes: int, k: int, seed: int) -> Json:
    if not 2 <= n_classes <= measures.MAX_CLASSES or not all(0 <= y < n_classes for y in y_true):
        raise ValueError(
            f"n_classes is 2 to {measures.MAX_CLASSES}, and y_true holds codes below it"
        )
    return {"folds": datasets.stratified_folds(y_true, k, seed=seed).tolist()}


def _tan(**fields: Any) -> Json:
    weights = bnc_ref.conditional_mi(**fields)
    return {"weights": weights.tolist(), "graph": as_lists(search.tan(weights))}


def _abc_miner(**fields: Any) -> Json:
    if fields["max_parents"] is None or fields["max_parents"] > 500:
        raise ValueError("max_parents must be from 0 to 500 for abc_miner")
    learned = bnc_ref.learn_abc_miner(**protocol.search_arguments(fields))
    trace = [
        ColonyStep(graph=as_lists(step.graph), score=step.score, n_scored=step.n_scored)
        for step in learned.trace
    ]
    return {"trace": trace, **_ending(learned)}


def _climbed(learned: bnc_ref.Learned) -> Json:
    trace = [
        ClimbStep(move=list(move) if move else None, score=score, n_scored=n_scored)
        for move, _, score, n_scored in learned.trace
    ]
    return {"trace": trace, **_ending(learned)}


def _ending(learned: bnc_ref.Learned) -> Json:
    return {"graph": as_lists(learned.graph), "confusion": learned.confusion.tolist()}


_FUNCTIONS: dict[Op, Callable[..., Json]] = {
    "confusion_matrix": _confusion_matrix,
    "measures": _measures,
    "class_measures": _class_measures,
    "auc": _auc,
    "family_counts": _family_counts,
    "posterior": _posterior,
    "cv_confusion": _cv_confusion,
    "neighbors": _neighbors,
    "hill_climb": _hill_climb,
    "algorithm_1": _algorithm_1,
    "scores": _scores,
    "stratified_folds": _stratified_folds,
    "tan": _tan,
    "abc_miner": _abc_miner,
}
