"""A port's reply beside the reference's: whether they agree, and if not, where they part."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import bnc_ref
from bnc_ref import measures, search
from bnc_tools.porting import oracle
from bnc_tools.porting.cases import Case
from bnc_tools.porting.oracle import Json
from bnc_tools.porting.process import Broken, Port

_ON_THE_WAY = {"disagrees": "differs, at the end or on the way"}
_KINDS = ("result", "error", "unsupported", "too_large")


@dataclass(frozen=True)
class Outcome:
    """`verdict` is "agrees", "skipped" (unsupported), "declined", or what the port did wrong."""

    case: Case
    verdict: str
    detail: str = ""
    result: Any = None  # the port's

    @property
    def by_rounding(self) -> bool:
        """Whether it would agree, if numbers were compared to four decimals."""
        return bool(self.result) and not difference(self.case.expected, self.result, 1e-4)


def attempt(port: Port, case: Case) -> Outcome:
    try:
        reply = port(case.request)
    except Broken as broken:
        return Outcome(case, broken.verdict, str(broken))
    kinds = [k for k in _KINDS if isinstance(reply, dict) and reply.get(k) not in (None, False)]
    if kinds == ["unsupported"]:
        return Outcome(case, "skipped", "it is not supported")
    if kinds == ["result"]:
        return judge(case, reply["result"])
    if "too_large" in kinds and "result" not in kinds:
        kinds = ["too_large"]
    if len(kinds) != 1:
        detail = f"a reply has one of {', '.join(_KINDS)}, but this is {_short(reply)}"
        return Outcome(case, "printed rubbish", detail)
    if case.expected is None:
        return Outcome(case, "agrees")
    return Outcome(case, "declined", f"it refused a valid request: {_short(reply[kinds[0]])}")


def judge(case: Case, result: Any) -> Outcome:
    if case.expected is None:
        wrong: str | None = f"it must refuse this, but gave {_short(result)}"
    else:
        wrong = difference(case.expected, result, case.tolerance)
    return Outcome(case, "disagrees" if wrong else "agrees", wrong or "", result)


def difference(expected: Any, got: Any, tolerance: float, path: str = "result") -> str | None:
    """The first place at which two results differ."""
    if isinstance(expected, dict) and isinstance(got, dict):
        if missing := [key for key in expected if key not in got]:
            return f"{path}.{missing[0]} is missing"
        parts = [(value, got[key], f"{path}.{key}") for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        if len(got) > 16 and expected == got:  # a long list of whole numbers, quickly
            return None
        parts = [(value, got[i], f"{path}[{i}]") for i, value in enumerate(expected)]
    else:
        if {type(expected), type(got)} <= {int, float}:
            agree = expected - tolerance <= got <= expected + tolerance  # never so for NaN
        else:
            agree = type(expected) is type(got) and expected == got
        return None if agree else f"{path} is {_short(got)}, but should be {_short(expected)}"
    found = (difference(a, b, tolerance, where) for a, b, where in parts)
    return next(filter(None, found), None)


def diagnose(port: Port, outcome: Outcome) -> tuple[Outcome, bool]:
    """A disagreement with its cause spelled out, and whether it lies on the edge of a tolerance,
    where the specification allows either answer."""
    request, expected, result = outcome.case.request, outcome.case.expected, outcome.result
    if outcome.verdict != "disagrees" or expected is None or "pseudocount" not in request:
        return outcome, False
    if "trace" not in expected:
        graphs = request.get("graphs") or [request["graph"]]
        return outcome, any(_classes_on_edge(request, graph) for graph in graphs)
    if not isinstance(result, dict) or not isinstance(result.get("trace"), list):
        return outcome, False
    if request["op"] == "algorithm_1" and len(_alphas(request)) * len(request["starts"]) > 1:
        return _climb_by_climb(port, outcome)
    return _step_by_step(outcome)


def _step_by_step(outcome: Outcome) -> tuple[Outcome, bool]:
    case, expected = outcome.case, outcome.case.expected or {}
    steps = itertools.zip_longest(expected["trace"], outcome.result["trace"], fillvalue="stops")
    parted = [(i, a, b) for i, (a, b) in enumerate(steps) if difference(a, b, case.tolerance)]
    if not parted:
        return outcome, False
    (i, ours, theirs), way = parted[0], oracle.visited(expected)
    lines = [f"the search first differs at step {i} (0 is the start)"]
    lines += [f"  reference: {_short(ours)}", f"  port:      {_short(theirs)}"]
    graphs = {"before the step": way[max(i - 1, 0)]}
    if i < len(way):
        graphs["after the reference's move"] = way[i]
    move, before = isinstance(theirs, dict) and theirs.get("move"), graphs["before the step"]
    if i and move and (isinstance(ours, str) or move != ours.get("move")):
        before = search.check_graph(before)
        if legal := [m for m in search.moves(before) if list(m) == move]:
            graphs["after the port's move"] = list(map(list, search.apply(before, legal[0])))
        else:
            lines.append("The port's move is not one that section 6 allows from this graph.")
    scores = oracle.literal_scores(case.request | expected, list(graphs.values()))["scores"]
    if i and case.request["op"] != "abc_miner":
        lines.append("The reference's scores, of which the lowest is best:")
        lines += [f"  {name + ':':28}{score!r}" for name, score in zip(graphs, scores, strict=True)]
    on_edge = _scores_on_edge(scores) or any(
        _classes_on_edge(case.request, graph) for graph in graphs.values()
    )
    return replace(outcome, detail="\n".join(lines)), on_edge


def _climb_by_climb(port: Port, outcome: Outcome) -> tuple[Outcome, bool]:
    """Ask for each alpha alone, or if there is just one, for each start alone."""
    request, alphas = outcome.case.request, _alphas(outcome.case.request)
    if len(alphas) > 1:
        by, parts = "plain IM", {f"alpha {a}": {"alphas": [a]} for a in alphas}
    else:
        by = "IM_alpha"
        parts = {f"start {i}": {"starts": [start]} for i, start in enumerate(request["starts"])}

    def score(result: Any) -> Any:
        try:
            alpha = 1 if by == "plain IM" else alphas[0]
            return float(measures.im_alpha(result["confusion"], alpha, ordinal=request["ordinal"]))
        except (ValueError, TypeError, KeyError):
            return None

    alone = {}
    for name, part in parts.items():
        case = Case(outcome.case.id, request | part, oracle.answer(request | part)["result"])
        alone[name] = attempt(port, case)
    lines = [f"each climb alone, and the {by} at its end; the lowest is best"]
    for name, own in alone.items():
        scores = f"reference {score(own.case.expected)!r:24} port {score(own.result)!r:24}"
        lines.append(f"  {name + ':':12} {scores} {_ON_THE_WAY.get(own.verdict, own.verdict)}")
    if wrong := [name for name, own in alone.items() if own.verdict != "agrees"]:
        first, on_edge = diagnose(port, alone[wrong[0]])
        lines.append(f"For {wrong[0]}, {first.detail}")
    else:
        on_edge = _scores_on_edge([score(own.case.expected) for own in alone.values()])
        lines.append(f"All agree, so the fault is in combining them: {outcome.detail}")
    return replace(outcome, detail="\n".join(lines)), on_edge


def _alphas(request: Json) -> list[float]:
    return sorted(set(request["alphas"] or search.alpha_grid(request["cardinalities"][-1])))


def _scores_on_edge(scores: list[float]) -> bool:
    gaps = abs(np.subtract.outer(scores, scores)) / search.TOLERANCE
    return bool(((gaps > 0.1) & (gaps < 2)).any())


def _classes_on_edge(request: Json, graph: Any) -> bool:
    data, options = np.array(request["data"]), {k: request[k] for k in _MODEL}
    if "queries" in request:
        splits = [(data, request["queries"])]
    else:
        folds = np.array(request["folds"])
        splits = [(data[folds != k], data[folds == k, :-1]) for k in np.unique(folds)]
    for training, queries in splits:
        p = bnc_ref.fit(graph, training, **options).predict_proba(queries)
        gaps = (1 - p / p.max(axis=1, keepdims=True)) / bnc_ref.CLASS_TOLERANCE
        if ((gaps > 0.5) & (gaps < 2)).any():
            return True
    return False


_MODEL = ("cardinalities", "pseudocount")


def _short(value: Any) -> str:
    return f"{oracle.dumps(value):.300}"
