"""Hold a port to the reference: small cases first, then the user's data, then real sizes."""

import math
import os
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from bnc_tools.porting import cases, compare, large, oracle, verdict
from bnc_tools.porting.cases import Case
from bnc_tools.porting.compare import Outcome
from bnc_tools.porting.oracle import Json
from bnc_tools.porting.process import Function, Port, Process
from bnc_tools.porting.verdict import Report

SIZES = ("small", "most", "all")
_SHRINK_SECONDS = 10


def check_port(
    port: Callable[[Json], Any] | Sequence[str],
    *,
    random: int = 200,
    seed: int = 0,
    timeout: float = 10,
    sizes: str = "most",
    ops: Iterable[str] | None = None,
    data: ArrayLike | None = None,
    replay: str | os.PathLike[str] | None = None,
) -> Report:
    """Run a port on the test vectors, on `random` small cases, and on cases at real sizes.

    port     a function from a request to its reply, or a command as a list of words
    timeout  the seconds that a command has for each reply
    sizes    "small" for no large cases; "most" for as many as the port takes, and is fast enough
             for; "all" to fail a port that declines one or is too slow for it
    ops      the operations to check; by default all that the port supports
    data     a table of your own to check on as well: codes from 0, with the class last
    replay   instead of all that, the file of one request that an earlier failure saved

    Raises AssertionError, with the smallest failing case found, unless the port supports some
    operation and agrees on all that it supports.
    """
    __tracebackhide__ = True  # for pytest
    if random < 0 or not 0 < timeout <= 86400:
        raise ValueError("random must not be negative, and timeout must be within 0 to 86400 s")
    if sizes not in SIZES:
        raise ValueError(f"sizes must be one of {', '.join(SIZES)}; not {sizes!r}")
    named = [] if ops is None else [ops] if isinstance(ops, str) else list(ops)
    if unknown := [op for op in named if op not in oracle.ALL_OPERATIONS]:
        raise ValueError(f"{unknown[0]!r} is none of {', '.join(oracle.ALL_OPERATIONS)}")
    if not callable(port) and (isinstance(port, str) or not port):
        raise ValueError("port must be a function, or a command as a list of words")
    own = [] if data is None else cases.own_requests(data, seed)
    words = None if callable(port) else list(map(str, port))
    with closing(Function(port) if callable(port) else Process(words or [], timeout)) as asked:
        check = _Check(asked, (words and shlex.join(words)) or None, seed, sizes == "all")
        if replay is not None:
            complaint = check.replay(os.fspath(replay))
        else:
            complaint = check.small(named or oracle.OPERATIONS, random)
            complaint = complaint or check.small([] if named else check.optional(), random)
            complaint = complaint or check.own(own)
            complaint = complaint or (None if sizes == "small" else check.large())
    if not complaint and not check.report.passed:
        complaint = "FAILED: the port supports no operation."
    if complaint:
        raise AssertionError(f"{verdict.operations(check.report)}\n\n{complaint}".strip())
    return check.report


class _Check:
    """Each stage adds to the report, and gives the text of a failure or None."""

    def __init__(self, port: Port, command: str | None, seed: int, every_size: bool) -> None:
        self.port, self.command, self.seed, self.every_size = port, command, seed, every_size
        self.report, self.pace = Report(Counter(), Counter()), dict[str, float]()

    def optional(self) -> list[str]:
        """The optional operations that the port has. A port that has never heard of one may
        answer in any way, so only a result counts."""
        found = []
        for op in oracle.OPTIONAL:
            outcome = compare.attempt(self.port, next(c for c in cases.vectors([op]) if c.expected))
            if outcome.verdict in ("agrees", "disagrees"):
                found.append(op)
            elif outcome.verdict == "hung":
                break
        if lacking := ", ".join(op for op in oracle.OPTIONAL if op not in found):
            self.report.unchecked.append(f"the optional {lacking}, which the port does not have")
        return found

    def small(self, ops: Iterable[str], random: int) -> str | None:
        failures = []
        for case in cases.vectors(ops):
            if failure := self._count(compare.attempt(self.port, case)):
                failures.append(failure)
                if failure.verdict not in ("disagrees", "declined"):
                    return self._describe(failure)
        if failures:
            wrong_result = [failure for failure in failures if failure.case.expected] or failures
            smallest = min(wrong_result, key=lambda f: len(oracle.dumps(f.case.request)))
            return "\n".join([*verdict.failed_vectors(failures), "", self._describe(smallest)])
        for name, request in cases.random_requests(random, self.seed, ops):
            outcome = large.attempt(self.port, name, request)[0]
            if failure := self._count(outcome):
                return self._describe(failure)
        return None

    def own(self, requests: list[Json]) -> str | None:
        for request in (r for r in requests if self.report.passed[r["op"]]):
            outcome, seconds = large.attempt(self.port, "your data", request)
            if outcome.verdict == "agrees":
                large.record(self.report, outcome.case, (self.port.seconds, seconds))
            elif self.every_size or outcome.verdict not in large.NOT_WRONG:
                return self._describe(outcome)
            else:
                self.report.unchecked.append(f"{request['op']} on your data, as {outcome.detail}")
        return None

    def large(self) -> str | None:
        failure = large.climb(self.port, self.report, self.pace, self.seed, self.every_size)
        return verdict.failure_text(failure, self.command) if failure else None

    def replay(self, path: str) -> str | None:
        try:
            request = oracle.parse(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"{path} is no JSON request: {error}") from None
        if "result" not in (reply := oracle.answer(request)):
            raise ValueError(f"{path} is no valid request: {reply.get('error', 'unknown op')}")
        if failure := self._count(compare.attempt(self.port, Case(path, request, reply["result"]))):
            return verdict.failure_text(compare.diagnose(self.port, failure)[0], self.command, path)
        return None

    def _count(self, outcome: Outcome) -> Outcome | None:
        """Add a small case to the report, unless it is a failure."""
        case, op, report = outcome.case, outcome.case.request["op"], self.report
        supported = outcome.verdict != "skipped"
        if outcome.verdict not in ("agrees", "skipped") and not report.skipped[op]:
            return outcome
        if (report.skipped if supported else report.passed)[op]:
            return Outcome(case, "is inconsistent", f"it supports {op} only some of the time")
        (report.passed if supported else report.skipped)[op] += 1
        if supported and case.expected:
            large.record(report, case)
            pace = self.port.seconds / max(1, large.work(case.request)[1])
            self.pace[op] = min(self.pace.get(op, math.inf), pace)
        return None

    def _describe(self, failure: Outcome) -> str:
        shrunk, on_edge = compare.diagnose(self.port, self._shrink(failure))
        if on_edge:
            shrunk = compare.diagnose(self.port, failure)[0]
        return verdict.failure_text(shrunk, self.command)

    def _shrink(self, failure: Outcome) -> Outcome:
        """Cut the request down for as long as it stays valid, and fails in the same way."""
        if failure.case.expected is None or failure.verdict in ("hung", "is inconsistent"):
            return failure
        deadline, options = time.monotonic() + _SHRINK_SECONDS, cases.smaller(failure.case.request)
        smallest = failure.case
        while time.monotonic() < deadline and (request := next(options, None)):
            if expected := oracle.draft(request).get("result"):
                case = Case(smallest.id, request, expected)
                if compare.attempt(self.port, case).verdict == failure.verdict:
                    smallest, options = case, cases.smaller(request)
        literal = replace(smallest, expected=oracle.answer(smallest.request)["result"])
        outcome = compare.attempt(self.port, literal)
        return outcome if outcome.verdict == failure.verdict else failure
