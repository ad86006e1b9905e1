"""This module judges whether a port's reply agrees with the reference's."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from bnc_tools.porting import edges, oracle, protocol
from bnc_tools.porting.cases import Case
from bnc_tools.porting.process import Breakage, Broken, Port

Verdict: TypeAlias = Literal[
    "agrees",
    "on the edge",  # it differs, but the specification allows that
    "skipped",  # the port does not support the operation
    "withheld",  # the request is invalid, and the port takes only valid ones
    "declined",  # it refused a valid request
    "disagrees",
    "is inconsistent",
    Breakage,
]
_KINDS = ("result", "error", "unsupported", "too_large")


@dataclass(frozen=True)
class Judgement:
    case: Case
    verdict: Verdict
    detail: str = ""
    result: Any = None  # the port's

    @property
    def by_rounding(self) -> bool:
        """Tell whether the port's result would agree if it were compared to four decimals."""
        return bool(self.result) and not difference(self.case.expected, self.result, 1e-4)


def attempt(port: Port, case: Case) -> Judgement:
    if port.valid_only and case.expected is None:
        return Judgement(case, "withheld")
    try:
        reply = port(case.request)
    except Broken as broken:
        return Judgement(case, broken.verdict, str(broken))
    kinds = kinds_of(reply)
    if kinds == ["unsupported"]:
        return Judgement(case, "skipped", "it is not supported")
    if kinds == ["result"]:
        return judge(case, reply["result"])
    if "too_large" in kinds and "result" not in kinds:
        kinds = ["too_large"]
    if len(kinds) != 1:
        detail = f"a reply has one of {', '.join(_KINDS)}, but this is {short(reply)}"
        return Judgement(case, "printed rubbish", detail)
    if case.expected is None:
        return Judgement(case, "agrees")
    return Judgement(case, "declined", f"it refused a valid request: {short(reply[kinds[0]])}")


def kinds_of(reply: object) -> list[str]:
    """Return the kinds that a reply is of, such as "result". A well-formed one has just one."""
    return [k for k in _KINDS if isinstance(reply, dict) and reply.get(k) not in (None, False)]


def judge(case: Case, result: Any) -> Judgement:
    if case.expected is None:
        wrong: str | None = f"it must refuse this, but gave {short(result)}"
    else:
        wrong = difference(case.expected, result, case.tolerance)
    return Judgement(case, "disagrees" if wrong else "agrees", wrong or "", result)


def literally(outcome: Judgement) -> Judgement:
    """Judge a disagreement on a generated case again. It stands only off the edge of every
    tolerance, and only against the literal code's answer."""
    case = outcome.case
    if outcome.verdict != "disagrees" or case.expected is None:
        return outcome
    if not edges.is_on_edge(case.request):
        literal = oracle.confirmed(case.request, case.expected)
        return judge(replace(case, expected=literal), outcome.result)
    if case.op == "posterior":  # only its predictions can hang on a tolerance
        numbers = replace(case, expected={"posterior": case.expected["posterior"]})
        rest = judge(numbers, outcome.result)
        if rest.verdict == "disagrees":
            return replace(rest, case=case)
    return replace(outcome, verdict="on the edge")


def difference(expected: Any, got: Any, tolerance: float, path: str = "result") -> str | None:
    """Describe the first place at which two results differ, or return None if they agree."""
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
        return None if agree else f"{path} is {short(got)}, but should be {short(expected)}"
    found = (difference(a, b, tolerance, where) for a, b, where in parts)
    return next(filter(None, found), None)


def short(value: object) -> str:
    return f"{protocol.dumps(value):.300}"
