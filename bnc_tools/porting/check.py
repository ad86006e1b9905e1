"""Hold a port to the reference, and say where it first goes wrong."""

import itertools
import json
import shlex
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from bnc_tools.porting import cases
from bnc_tools.porting.oracle import OPERATIONS, Json, answer
from bnc_tools.porting.process import Broken, Process

Port = Callable[[Json], Any]
_SHRINK_SECONDS = 10


@dataclass(frozen=True)
class Report:
    """How many cases of each operation passed, and how many the port did not support."""

    passed: Counter[str]
    skipped: Counter[str]

    def __str__(self) -> str:
        return "\n".join(
            f"{op:17}" + (f"{self.passed[op]:6} passed" if self.passed[op] else "")
            + (f"{self.skipped[op]:6} skipped: not supported" if self.skipped[op] else "")
            for op in OPERATIONS
            if self.passed[op] or self.skipped[op]
        )  # fmt: skip


@dataclass(frozen=True)
class _Failure:
    case: cases.Case
    verdict: str
    detail: str


def check_port(
    port: Port | Sequence[str], *, random: int = 200, seed: int = 0, timeout: float = 10
) -> Report:
    """Run a port on the test vectors, then on `random` seeded cases answered by the reference.

    `port` is a function from a request to its reply, or a command as a list of words; a command
    has `timeout` seconds for each reply. Raises AssertionError, with the smallest failing case
    found, unless the port supports some operation and agrees on all that it supports.
    """
    __tracebackhide__ = True  # for pytest
    if random < 0 or not 0 < timeout <= 86400:
        raise ValueError("random must not be negative, and timeout must be within 0 to 86400 s")
    if callable(port):
        report, complaint = _check(_in_process(port), random, seed, None)
    elif isinstance(port, str) or not port:
        raise ValueError("port must be a function, or a command as a list of words")
    else:
        command = list(map(str, port))
        with closing(Process(command, timeout)) as process:
            report, complaint = _check(process, random, seed, shlex.join(command))
    if complaint:
        raise AssertionError(f"{report}\n\n{complaint}".strip())
    return report


def _check(port: Port, random: int, seed: int, command: str | None) -> tuple[Report, str]:
    report, failures = Report(Counter(), Counter()), list[_Failure]()
    later = itertools.takewhile(lambda _: not failures, cases.random_cases(random, seed))
    for case in itertools.chain(cases.vectors(), later):
        op, outcome = case.request["op"], _try(port, case)
        if outcome == "passed" and not report.skipped[op]:
            report.passed[op] += 1
        elif outcome == "skipped" and not report.passed[op]:
            report.skipped[op] += 1
        else:
            if isinstance(outcome, str):
                detail = f"it supports {op} only some of the time"
                outcome = _Failure(case, "is inconsistent", detail)
            failures.append(outcome)
            if outcome.verdict != "disagrees":
                break
    if failures:
        return report, _describe(failures, port, command)
    return report, "" if report.passed else "FAILED: the port supports no operation."


def _try(port: Port, case: cases.Case) -> _Failure | str:
    """A failure, "passed" or "skipped"."""
    try:
        reply = port(case.request)
    except Broken as broken:
        return _Failure(case, broken.verdict, str(broken))
    kinds = ["result", "error", "unsupported"] if isinstance(reply, dict) else []
    kinds = [kind for kind in kinds if reply.get(kind) not in (None, False)]
    if len(kinds) != 1:
        detail = f"a reply has one of result, error and unsupported, but this is {_short(reply)}"
        return _Failure(case, "printed rubbish", detail)
    if kinds == ["unsupported"]:
        return "skipped"
    if case.expected is None:
        wrong = None if kinds == ["error"] else f"it must refuse this, but gave {_short(reply)}"
    elif kinds == ["error"]:
        wrong = f"it refused a valid request: {_short(reply['error'])}"
    else:
        wrong = _first_step(case, reply["result"]) or _difference(
            case.expected, reply["result"], case.tolerance, "result"
        )
    return _Failure(case, "disagrees", wrong) if wrong else "passed"


def _first_step(case: cases.Case, result: Any) -> str | None:
    """For a search, the step at which the two traces part."""
    expected = case.expected or {}
    if "trace" not in expected or not isinstance(result, dict):
        return None
    if not isinstance(result.get("trace"), list):
        return None
    pairs = itertools.zip_longest(expected["trace"], result["trace"], fillvalue="has stopped")
    for number, (ours, theirs) in enumerate(pairs):
        if _difference(ours, theirs, case.tolerance, ""):
            where = f"the search first differs at step {number} (0 is the start)"
            if "alpha" in expected:
                where += f", with alpha {expected['alpha']} in the reference"
                where += f" and {result.get('alpha')} in the port"
            return f"{where}\n  reference: {_short(ours)}\n  port:      {_short(theirs)}"
    return None


def _difference(expected: Any, got: Any, tolerance: float, path: str) -> str | None:
    if isinstance(expected, dict) and isinstance(got, dict):
        if missing := [key for key in expected if key not in got]:
            return f"{path}.{missing[0]} is missing"
        parts = [(value, got[key], f"{path}.{key}") for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        parts = [(value, got[i], f"{path}[{i}]") for i, value in enumerate(expected)]
    else:
        if {type(expected), type(got)} <= {int, float}:
            agree = expected - tolerance <= got <= expected + tolerance  # never so for NaN
        else:
            agree = type(expected) is type(got) and expected == got
        return None if agree else f"{path} is {_short(got)}, but should be {_short(expected)}"
    found = (_difference(a, b, tolerance, where) for a, b, where in parts)
    return next(filter(None, found), None)


def _shrink(failure: _Failure, port: Port) -> _Failure:
    """Cut the request down for as long as it stays valid, and fails in the same way."""
    if failure.case.expected is None or failure.verdict in ("hung", "is inconsistent"):
        return failure
    deadline, options = time.monotonic() + _SHRINK_SECONDS, cases.smaller(failure.case.request)
    while time.monotonic() < deadline and (request := next(options, None)):
        if expected := answer(request).get("result"):
            case = cases.Case(failure.case.id, request, expected)
            outcome = _try(port, case)
            if isinstance(outcome, _Failure) and outcome.verdict == failure.verdict:
                failure, options = outcome, cases.smaller(request)
    return failure


def _describe(failures: list[_Failure], port: Port, command: str | None) -> str:
    broken = [failure for failure in failures if failure.verdict != "disagrees"]
    failure = _shrink(min(broken or failures, key=_size), port)
    case, request = failure.case, json.dumps(failure.case.request)
    op = case.request["op"]
    section = 9 if broken else 10 if case.expected is None else OPERATIONS[op][0]
    lines = [
        f"failed {f.case.id}" + (f.case.catches and f" (catches: {f.case.catches})")
        for f in failures[:10]
    ]
    lines += [f"and {len(failures) - 10} more"] * (len(failures) > 10)
    lines += [
        f"\nFAILED: the port {failure.verdict} on {op}. See docs/spec.md, section {section}.",
        failure.detail,
        f"\nThe smallest failing case found, from {case.id}:",
        f"echo {shlex.quote(request)} | {command}" if command else request,
        "\nThe reference's reply:",
        json.dumps(answer(case.request)),
    ]
    return "\n".join(lines)


def _size(failure: _Failure) -> tuple[bool, int]:
    """Wrong results come before missed refusals."""
    return failure.case.expected is None, len(json.dumps(failure.case.request))


def _in_process(function: Port) -> Port:
    """Requests and replies pass through JSON, as they would for a command. Arrays become lists."""

    def port(request: Json) -> Any:
        try:
            reply = function(json.loads(json.dumps(request)))
        except Exception as error:
            raise Broken("crashed", f"it raised {error!r}") from error
        try:
            return json.loads(json.dumps(reply, default=lambda array: array.tolist()))
        except (AttributeError, TypeError, ValueError):
            raise Broken("printed rubbish", f"this is not JSON: {reply!r:.200}") from None

    return port


def _short(value: Any) -> str:
    return f"{json.dumps(value):.300}"
