"""This module says in words where a port's wrong search parts from the reference's."""

import itertools
from typing import Any

from bnc_ref import measures, search
from bnc_tools.porting import compare, confirm, oracle, protocol
from bnc_tools.porting.cases import generated
from bnc_tools.porting.compare import Judgement, short
from bnc_tools.porting.process import Port
from bnc_tools.porting.protocol import GraphLists, Json


def explain(port: Port, outcome: Judgement) -> str:
    case = outcome.case
    has_trace = isinstance(outcome.result, dict) and isinstance(outcome.result.get("trace"), list)
    if outcome.verdict != "disagrees" or "trace" not in (case.expected or {}) or not has_trace:
        return outcome.detail
    if case.op == "algorithm_1" and len(_alphas(case.request)) * len(case.request["starts"]) > 1:
        return _climb_by_climb(port, outcome)
    return _step_by_step(port, outcome)


def _step_by_step(port: Port, outcome: Judgement) -> str:
    case = outcome.case
    expected = case.expected or {}
    steps = itertools.zip_longest(expected["trace"], outcome.result["trace"], fillvalue="stops")
    parted = (
        (i, ours, theirs)
        for i, (ours, theirs) in enumerate(steps)
        if compare.difference(ours, theirs, case.tolerance)
    )
    if (first := next(parted, None)) is None:
        return outcome.detail
    i, ours, theirs = first
    lines = [
        f"the search first differs at step {i} (0 is the start)",
        f"  reference: {short(ours)}",
        f"  port:      {short(theirs)}",
    ]
    if i == 0 or case.op == "abc_miner":
        return "\n".join(lines)

    way = oracle.visited(expected)
    graphs = {"before the step": way[i - 1]}
    if i < len(way):
        graphs["after the reference's move"] = way[i]
    move = theirs.get("move") if isinstance(theirs, dict) else None
    if move and (isinstance(ours, str) or move != ours["move"]):
        before = search.check_graph(way[i - 1])
        if legal := [m for m in search.moves(before) if list(m) == move]:
            graphs["after the port's move"] = protocol.as_lists(search.apply(before, legal[0]))
        else:
            lines.append("The port's move is not one that section 6 allows from this graph.")
    scores = oracle.literal_scores(case.request | expected, list(graphs.values()))["scores"]
    lines.append("The reference's scores, of which the lowest is best:")
    lines += [f"  {name + ':':28}{score!r}" for name, score in zip(graphs, scores, strict=True)]
    if i > 1:
        lines.append(_from_there(port, case.request, way[i - 1]))
    return "\n".join(lines)


def _from_there(port: Port, request: Json, graph: GraphLists) -> str:
    """Start the search at the graph before the wrong step, so that no earlier step plays a part."""
    start = {"starts": [graph]} if "starts" in request else {"start": graph}
    outcome = _afresh(port, request | start)
    theirs = outcome.result.get("trace") if isinstance(outcome.result, dict) else None
    ours = (outcome.case.expected or {})["trace"]
    if isinstance(theirs, list) and not compare.difference(ours[:2], theirs[:2], 1e-10):
        return (
            "Started from the graph before that step, the port gets the step right. "
            "So look at what it keeps or counts from one step to the next."
        )
    return (
        "Started from the graph before that step, the port is wrong there too. "
        "So look at how it lists and scores that graph's moves."
    )


def _climb_by_climb(port: Port, outcome: Judgement) -> str:
    """Ask Algorithm 1 for each alpha alone, or if there is just one, for each start alone."""
    request = outcome.case.request
    alphas = _alphas(request)
    if len(alphas) > 1:
        by, judged_at = "plain IM", 1.0
        parts: dict[str, Json] = {f"alpha {alpha}": {"alphas": [alpha]} for alpha in alphas}
    else:
        by, judged_at = "IM_alpha", alphas[0]
        parts = {f"start {i}": {"starts": [start]} for i, start in enumerate(request["starts"])}

    def score(result: Any) -> float | None:
        try:
            confusion = result["confusion"]
            return float(measures.im_alpha(confusion, judged_at, ordinal=request["ordinal"]))
        except (ValueError, TypeError, KeyError):
            return None

    alone = {name: _afresh(port, request | part) for name, part in parts.items()}
    lines = [f"each climb alone, and the {by} at its end; the lowest is best"]
    for name, own in alone.items():
        scores = f"reference {score(own.case.expected)!r:24} port {score(own.result)!r:24}"
        verdict = "differs, at the end or on the way" if own.verdict == "disagrees" else own.verdict
        lines.append(f"  {name + ':':12} {scores} {verdict}")
    if wrong := [name for name, own in alone.items() if own.verdict != "agrees"]:
        lines.append(f"For {wrong[0]}, {explain(port, alone[wrong[0]])}")
    else:
        lines.append(f"All agree, so the fault is in combining them: {outcome.detail}")
    return "\n".join(lines)


def _afresh(port: Port, request: Json) -> Judgement:
    confirm.start_afresh(port, request["op"])
    return compare.attempt(port, generated("", request))


def _alphas(request: Json) -> list[float]:
    return sorted(set(request["alphas"] or search.alpha_grid(int(request["cardinalities"][-1]))))
