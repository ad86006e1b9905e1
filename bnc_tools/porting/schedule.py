"""This module orders the cases at real sizes, and decides when a port is spared the rest.

The order is fixed: least work first. So a port that keeps to its deadlines gets the same cases
on every machine, however busy.
"""

import math
import time
from collections.abc import Callable, Iterable

from bnc_tools.porting.cases import Case, Round
from bnc_tools.porting.compare import Judgement
from bnc_tools.porting.draws import Draw
from bnc_tools.porting.ladders import Ladder, Rung
from bnc_tools.porting.process import Port
from bnc_tools.porting.protocol import Op
from bnc_tools.porting.report import Report

PORT_SECONDS = 45  # for all its replies in one stage, unless every size is demanded
_TOO_SLOW = "the port is too slow"
_NO_REPLY = "the port gave no reply in time; if it may be in an endless loop, try --sizes all"


class Stage:
    """A stage keeps its own deadlines, and notes which cases the port was spared.

    `ask(case, rung)` raises at a failure. It gives any other outcome back, and takes a port's
    refusal or delay for a failure only if `every_size` is demanded.
    """

    def __init__(
        self, port: Port, ask: Callable[[Case, Rung | None], Judgement], every_size: bool
    ) -> None:
        self.port = port
        self.ask = ask
        self.seconds_left = math.inf if every_size else PORT_SECONDS
        self.spared: dict[tuple[Op, str], list[str]] = {}  # names, by operation and reason

    def climb(self, rungs: Iterable[Rung], report: Report) -> None:
        """Ask the rungs. A ladder ends where the port declines a rung, or is too slow for it."""
        ended: set[tuple[Ladder, Op]] = set()
        for rung in sorted(rungs, key=Rung.work):
            if (rung.ladder, rung.op) in ended:
                continue
            reason = self._reason_to_stop(rung.case(), rung) if self.seconds_left > 0 else _TOO_SLOW
            if reason:
                ended.add((rung.ladder, rung.op))
                self.spared.setdefault((rung.op, reason), []).append(rung.name)
        for (op, reason), names in sorted(self.spared.items()):
            report.unchecked.append(f"{op} from {' or '.join(dict.fromkeys(names))}, as {reason}")

    def each(self, cases: Iterable[Case], report: Report) -> None:
        """Ask cases that do not depend on each other."""
        for case in cases:
            if reason := self._reason_to_stop(case) if self.seconds_left > 0 else _TOO_SLOW:
                report.unchecked.append(f"{case.op} with {case.id}, as {reason}")

    def swarm(
        self,
        rounds: Iterable[Round],
        draw: Draw,
        what: str,
        report: Report,
        until: float = math.inf,
    ) -> None:
        """Ask the rounds of a swarm. After some of them an earlier case is asked again, which costs
        the reference nothing."""
        passed: list[Case] = []
        for turn in sorted(rounds, key=lambda turn: turn.work):
            if time.monotonic() > until:
                break
            reason = _TOO_SLOW if self.seconds_left <= 0 else self._play(turn, passed)
            if reason:
                self.spared.setdefault((turn.op, reason), []).append(what)
            elif passed and draw.chance(0.5):
                self._reason_to_stop(passed[-draw.size(1, len(passed))])
        for (op, reason), names in sorted(self.spared.items()):
            report.unchecked.append(f"{op} on {len(names)} of the cases {what}, as {reason}")

    def _play(self, turn: Round, passed: list[Case]) -> str | None:
        """Ask the cases of one round, and return why it ended early, if it did. It ends where the
        port declines its main operation, or is too slow for a case."""
        for case in turn.cases():
            reason = self._reason_to_stop(case)
            if reason is None:
                passed.append(case)
            elif case.op == turn.op or reason == _NO_REPLY:
                return reason
        return None

    def _reason_to_stop(self, case: Case, rung: Rung | None = None) -> str | None:
        before = self.port.total_seconds
        outcome = self.ask(case, rung)
        self.seconds_left -= self.port.total_seconds - before
        if outcome.verdict in ("agrees", "on the edge", "withheld"):
            return None
        return _NO_REPLY if outcome.verdict == "hung" else outcome.detail
