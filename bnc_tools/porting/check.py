"""This module holds a port to the reference: on small cases, the user's data, and real sizes."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NoReturn

from numpy.typing import ArrayLike

from bnc_tools.porting import (
    cases,
    compare,
    confirm,
    explain,
    ladders,
    lines,
    oracle,
    protocol,
    shrink,
    swarm,
    tiny,
    validity,
)
from bnc_tools.porting import replay as replays
from bnc_tools.porting import report as reports
from bnc_tools.porting.cases import Case
from bnc_tools.porting.compare import Judgement
from bnc_tools.porting.confirm import Finding
from bnc_tools.porting.draws import CodedTable, Draw
from bnc_tools.porting.ladders import Rung
from bnc_tools.porting.process import Function, Port, Process
from bnc_tools.porting.protocol import Json, Op
from bnc_tools.porting.report import Failure, Report
from bnc_tools.porting.schedule import Stage
from bnc_tools.porting.sizes import measure

SIZES = ("small", "most", "all")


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
    minutes: float = 0,
    valid_only: bool = False,
) -> Report:
    """Run a port on the test vectors, on small cases, and on cases at real sizes.

    port        a function from a request to its reply, or a command as a list of words
    random      how many tiny random cases each operation gets; the ten share as many small ones.
                With 0, the invalid requests and odd lines that are no vectors are left out too
    timeout     the seconds that a command has for each reply
    sizes       "small" for no large cases; "most" for as many as the port takes, and is fast
                enough for; "all" to fail a port that declines one or is too slow for it
    ops         the operations to check; by default all that the port supports
    data        a table of your own to check on as well: codes from 0, with the class last
    replay      instead of all that, the file that an earlier failure saved
    minutes     after all that, go on for this long with the cases of further seeds
    valid_only  send no invalid request, so that the port needs no code to refuse one

    Raises AssertionError, with the smallest failing case found, unless the port supports some
    operation and agrees on all that it supports. The error's `report` is the `Report`.
    """
    __tracebackhide__ = True  # for pytest
    if random < 0 or not 0 < timeout <= 86400:
        raise ValueError("random must not be negative, and timeout must be within 0 to 86400 s")
    if not 0 <= minutes < math.inf:
        raise ValueError(f"minutes must be 0 or more, not {minutes!r}")
    if minutes and replay is not None:
        raise ValueError("a replay has no fresh cases, so it takes no minutes")
    if sizes not in SIZES:
        raise ValueError(f"sizes must be one of {', '.join(SIZES)}; not {sizes!r}")
    named: list[Any] = [] if ops is None else [ops] if isinstance(ops, str) else list(ops)
    if unknown := [op for op in named if op not in protocol.ALL_OPERATIONS]:
        raise ValueError(f"{unknown[0]!r} is none of {', '.join(protocol.ALL_OPERATIONS)}")
    if not callable(port) and (isinstance(port, str) or not port):
        raise ValueError("port must be a function, or a command as a list of words")
    own = None if data is None else swarm.own_table(data)
    asked: Port
    if callable(port):
        asked = Function(port, valid_only)
    else:
        asked = Process(list(map(str, port)), timeout, valid_only)
    check = _Check(asked, seed, sizes, own)
    with closing(asked):
        try:
            if replay is None:
                check.usual(named, random)
                check.go_on(random, minutes)
            else:
                check.replay(os.fspath(replay))
        except PortError as error:
            raise error.with_traceback(None) from None  # the checker's own frames tell nothing
    return check.report


class PortError(AssertionError):
    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report

    def __reduce__(self) -> tuple[type["PortError"], tuple[Report]]:
        return PortError, (self.report,)


class _Check:
    """This runs the stages. Each adds to the report, and the first failure raises a `PortError`."""

    def __init__(self, port: Port, seed: int, sizes: str, own: CodedTable | None) -> None:
        self.port = port
        self.sizes = sizes
        self.own = own
        self.report = Report(Counter(), Counter(), seeds=[seed])
        if port.valid_only:
            self.report.unchecked.append("refusals, as only valid requests were sent")
        self.says_unsupported = True  # so far, to each operation that it lacks

    @property
    def seed(self) -> int:
        return self.report.seeds[-1]

    @property
    def supported(self) -> list[Op]:
        return [op for op in protocol.ALL_OPERATIONS if self.report.passed[op]]

    def usual(self, named: list[Op], random: int) -> None:
        self._vectors(named or list(protocol.OPERATIONS))
        self._random(named or list(protocol.OPERATIONS), random)
        optional = [] if named else self._optional()
        self._vectors(optional)
        self._random(optional, random)
        self._must_support_something()
        if random:
            self._tiny(random)
            for op in self.supported:
                self._ask_tiny(cases.without_vectors(op, validity.small_cases(op)))
            if not named:
                self._lines()
        if self.own is not None:
            stage = self._stage()
            stage.seconds_left = math.inf
            rounds = swarm.whole_table_rounds(self.own, self.seed, self.supported)
            stage.swarm(rounds, Draw("whole"), "on your whole table", self.report)
        if self.sizes != "small":
            for own in (ladders.LADDERS, ladders.INTEGER_LADDERS):  # each has its own deadline
                self._stage().climb(ladders.rungs(own, self.seed, self.supported), self.report)
        self._swarms(math.inf)
        if self.sizes != "small" and random:
            at_bounds = (case for op in self.supported for case in validity.large_cases(op))
            self._stage().each(at_bounds, self.report)

    def go_on(self, random: int, minutes: float) -> None:
        """Check further seeds until the minutes are over. Each seed gets a fresh process, and the
        cases that `seed=` would give it."""
        until = time.monotonic() + 60 * minutes
        first = 10**6 * (abs(self.seed) + 1)  # so that the hunts of two seeds never meet
        while time.monotonic() < until:
            self.port.close()
            self.report.seeds.append(first + len(self.report.seeds))
            self._random(self.supported, random or 200, until)
            self._tiny(random or 200, until)
            self._swarms(until)

    def replay(self, path: str) -> None:
        """Send the requests of a saved failure. The last failed, and the others set the scene."""
        requests = replays.load(path)
        last = requests[-1]
        case = cases.generated(path, last)
        if case.expected is None and self.port.valid_only:
            raise ValueError(f"the request in {path} is invalid, and only valid ones may be sent")
        for request in requests:
            history = list(self.port.asked)
            if request != last:
                compare.attempt(self.port, cases.generated(path, request))
            elif not self._count(outcome := compare.literally(compare.attempt(self.port, case))):
                finding = confirm.confirm(self.port, outcome, history)
                self._raise(self._explained(finding), saved=path if len(requests) == 1 else None)
        self._must_support_something()
        if case.expected is None:
            cause = oracle.draft(last)["error"]
            self.report.unchecked.append(f"more than a refusal, as the request is invalid: {cause}")

    def _optional(self) -> list[Op]:
        """Return the optional operations that the port has. A port that has never heard of one may
        answer in any way, so only a result counts."""
        found: list[Op] = []
        for op in protocol.OPTIONAL:
            outcome = compare.attempt(self.port, next(c for c in cases.vectors([op]) if c.expected))
            if outcome.verdict in ("agrees", "disagrees"):
                found.append(op)
            elif outcome.verdict != "skipped":
                self.says_unsupported = False
            if outcome.verdict == "hung":
                break
        if lacking := ", ".join(op for op in protocol.OPTIONAL if op not in found):
            self.report.unchecked.append(f"the optional {lacking}, which the port does not have")
        return found

    def _vectors(self, ops: list[Op]) -> None:
        """Ask every vector, even after one fails, since the pattern of failures is a good hint."""
        outcomes = []
        failures: list[tuple[Judgement, list[Json]]] = []
        for case in cases.vectors(ops):
            history = list(self.port.asked)
            outcome = compare.attempt(self.port, case)
            if case.is_large and outcome.verdict == "declined" and self.sizes != "all":
                self.report.unchecked.append(f"the large vector {case.id}, as {outcome.detail}")
                continue
            outcomes.append(outcome)
            if self._count(outcome):
                continue
            if outcome.verdict not in ("disagrees", "declined"):
                self._fail(outcome, history)
            failures.append((outcome, history))
        if failures:
            wrong_results = [failure for failure in failures if failure[0].case.expected]
            outcome, history = min(
                wrong_results or failures, key=lambda f: len(protocol.dumps(f[0].case.request))
            )
            self._fail(outcome, history, vectors=outcomes)

    def _random(self, ops: list[Op], count: int, until: float = math.inf) -> None:
        for turn in swarm.small_rounds(count, self.seed, ops):
            if time.monotonic() > until:
                break
            for i, case in enumerate(turn.cases()):
                history = list(self.port.asked)
                outcome = compare.literally(compare.attempt(self.port, case))
                if not self._count(outcome, is_sibling=i > 0):
                    self._fail(outcome, history)

    def _tiny(self, count: int, until: float = math.inf) -> None:
        for op in self.supported:
            if time.monotonic() < until:
                self._ask_tiny(tiny.cases(op, count, self.seed))

    def _ask_tiny(self, tiny_cases: Iterable[Case]) -> None:
        """Ask the tiny cases. They set no record of size, so the report does not measure them."""
        for case in tiny_cases:
            history = list(self.port.asked)
            outcome = compare.literally(compare.attempt(self.port, case))
            if outcome.verdict == "agrees":
                self.report.passed[case.op] += 1
            elif not self._count(outcome):
                self._fail(outcome, history)

    def _lines(self) -> None:
        if not isinstance(self.port, Process):
            return
        case = next(case for case in cases.vectors(self.supported) if case.expected)
        fault = lines.first_fault(self.port, case, self.says_unsupported)
        self.port.close()
        if fault:
            failure = Failure(
                op=None,
                verdict=fault.verdict,
                cause=None,
                case=fault.line.name,
                seed=self.seed,
                text=reports.line_failure_text(fault, self.port.command),
            )
            raise PortError(replace(self.report, failure=failure))

    def _swarms(self, until: float) -> None:
        again = Draw(f"again, seed {self.seed}")
        of_seed = f"of seed {self.seed}"
        if self.own is not None:
            rounds = swarm.own_rounds(self.own, self.seed, self.supported)
            self._stage().swarm(rounds, again, f"{of_seed} on your data", self.report, until)
        if self.sizes != "small":
            rounds = swarm.rounds(self.seed, self.supported)
            self._stage().swarm(rounds, again, f"in the swarm {of_seed}", self.report, until)

    def _stage(self) -> Stage:
        return Stage(self.port, self._ask_large, self.sizes == "all")

    def _ask_large(self, case: Case, rung: Rung | None) -> Judgement:
        if case.op not in self.supported:  # the reference needed its result for a later case
            return Judgement(case, "skipped")
        history = list(self.port.asked)
        before = self.port.total_seconds
        outcome = compare.literally(compare.attempt(self.port, case))
        allowed = ["withheld"] + ([] if self.sizes == "all" else ["skipped", "declined", "hung"])
        if outcome.verdict == "agrees":
            theirs, ours = self.report.seconds.get(case.op, (0, 0))
            theirs += self.port.total_seconds - before
            self.report.seconds[case.op] = theirs, ours + case.seconds
            self.report.large[case.op] += 1
            self._record_sizes(case)
        elif outcome.verdict == "on the edge":
            self._record_edge(case)
        elif outcome.verdict not in allowed:
            self._fail(outcome, history, rung=rung)
        elif outcome.verdict == "declined":
            self.port.close()  # it may have stopped reading in the middle of the line
        return outcome

    def _count(self, outcome: Judgement, is_sibling: bool = False) -> bool:
        """Add a small case to the report, and say whether it is no failure."""
        if outcome.verdict == "withheld":
            return True
        op = outcome.case.op
        supported = outcome.verdict != "skipped"
        if (self.report.skipped if supported else self.report.passed)[op]:
            detail = f"it supports {op} only some of the time"
            inconsistent = Judgement(outcome.case, "is inconsistent", detail)
            self._raise(Finding(inconsistent, None, "", []))
        if outcome.verdict not in ("agrees", "on the edge", "skipped"):
            return False
        if outcome.verdict == "on the edge":
            self._record_edge(outcome.case)
        if not is_sibling:
            (self.report.passed if supported else self.report.skipped)[op] += 1
        if outcome.verdict == "agrees":
            self._record_sizes(outcome.case)
        return True

    def _record_sizes(self, case: Case) -> None:
        if case.expected and "sibling" not in case.id:
            for dimension, size in measure(case.request, case.expected).items():
                by_op = self.report.sizes.setdefault(dimension, {})
                by_op[case.op] = max(size, by_op.get(case.op, 0))

    def _record_edge(self, case: Case) -> None:
        sentence = f"{case.op} on {case.id}, where the port differs on the edge of a tolerance"
        if sentence not in self.report.unchecked:
            self.report.unchecked.append(sentence)

    def _must_support_something(self) -> None:
        if not self.report.passed:
            text = "FAILED: the port supports no operation."
            failure = Failure(op=None, verdict=None, cause=None, case=None, seed=None, text=text)
            raise PortError(replace(self.report, failure=failure))

    def _fail(
        self,
        outcome: Judgement,
        history: list[Json],
        rung: Rung | None = None,
        vectors: list[Judgement] | None = None,
    ) -> NoReturn:
        """Confirm a failure. Only one that is wrong alone is made smaller and explained."""
        finding = confirm.confirm(self.port, outcome, history)
        if finding.cause != "wrong alone":
            self._raise(finding)
        if rung is None:
            smallest = shrink.shrink(self.port, outcome)
            where = ""
        else:
            smallest, where = shrink.narrow(self.port, outcome, rung)
        hints = [*reports.failed_vectors(vectors), ""] if vectors else []
        self._raise(self._explained(finding._replace(outcome=smallest), where), hints)

    def _explained(self, finding: Finding, where: str = "") -> Finding:
        if finding.cause != "wrong alone":
            return finding
        detail = f"{where}\n{explain.explain(self.port, finding.outcome)}".lstrip()
        return finding._replace(outcome=replace(finding.outcome, detail=detail))

    def _raise(
        self,
        finding: Finding,
        hints: Sequence[str] = (),
        saved: str | None = None,
    ) -> NoReturn:
        case = finding.outcome.case
        if saved is None or finding.earlier:
            saved = replays.save([*finding.earlier, case.request])
        parts = [*hints, reports.failure_text(finding, self.port, saved)]
        if len(self.report.seeds) > 1:
            parts.insert(0, f"Found with seed {self.seed}. Give that seed to get the same cases.\n")
        failure = Failure(
            op=case.op,
            verdict=finding.outcome.verdict,
            cause=finding.cause,
            case=case.id,
            seed=self.seed,
            text="\n".join(parts),
        )
        raise PortError(replace(self.report, failure=failure, replay=saved))
