"""Take a port up the ladders, cheapest case first, as far as it agrees and time allows."""

import math
import time
from dataclasses import dataclass, replace

from bnc_ref import search
from bnc_tools.porting import compare, oracle, verdict
from bnc_tools.porting.cases import Case
from bnc_tools.porting.compare import Outcome
from bnc_tools.porting.ladders import LADDERS, Ladder
from bnc_tools.porting.process import Port

# Unless every size is demanded:
PORT_SECONDS, SECONDS_FOR_A_REPLY = 60, 5
OUR_SECONDS = 23  # the dearest cases, and large optional ones, are dropped if they would pass this
SECONDS_TO_NARROW = 3  # for finding where agreement ends
NOT_WRONG = ("skipped", "declined", "hung")  # at a large size


def attempt(port: Port, name: str, request: oracle.Json) -> tuple[Outcome, float]:
    """With the reference's time. Only literal answers are ever held against the port."""
    began = time.monotonic()
    case = Case(name, request, oracle.draft(request)["result"])
    seconds, outcome = time.monotonic() - began, compare.attempt(port, case)
    if outcome.verdict == "disagrees":
        case = replace(case, expected=oracle.confirmed(request, case.expected or {}))
        outcome, on_edge = compare.diagnose(port, compare.judge(case, outcome.result))
        outcome = replace(outcome, verdict="agrees") if on_edge else outcome
    elif outcome.verdict == "declined":
        port.close()  # it may have stopped reading in the middle of the line
    return outcome, seconds


def record(report: verdict.Report, case: Case, seconds: tuple[float, float] | None = None) -> None:
    """Note a case that agreed."""
    op = case.request["op"]
    for dimension, size in verdict.measure(case).items():
        by_op = report.sizes.setdefault(dimension, {})
        by_op[op] = max(size, by_op.get(op, 0))
    if seconds:
        theirs, ours = report.seconds.get(op, (0, 0))
        report.seconds[op] = theirs + seconds[0], ours + seconds[1]


def work(request: oracle.Json) -> tuple[int, int]:
    """Roughly what a request costs a port that swaps cached factors, and one that does not."""
    lists = [request[k] for k in ("data", "y_true", "confusion", "graph") if k in request]
    rows, n = len(lists[0]), len(request["cardinalities"] if "data" in request else [0])
    graphs = len(request.get("graphs", [0]))
    if "max_parents" in request:  # some steps, each of which offers most children most parents
        start = request.get("start") or request.get("starts", [search.naive_bayes(n)])[0]
        children = 0 if request["max_parents"] == 0 else sum(n - 1 in parents for parents in start)
        climbs = len(request.get("starts", [0])) * len(request.get("alphas", [0]) or range(9))
        graphs = 5 * n * (children + 2) * climbs
    return rows * n + 20 * graphs, rows * n * graphs


@dataclass
class _Climb:
    """One operation on one ladder, and its next case. The seconds for that case are guesses."""

    ladder: Ladder
    op: str
    seed: int
    index: int = 1  # among the ladder's sizes
    port_seconds: float | None = None
    our_seconds: float = 0
    seconds_below: float = math.inf  # the port's, on the last case

    def __post_init__(self) -> None:
        self.size = self.ladder.sizes[self.index]
        self.request = self.ladder.request(self.op, self.size, self.seed)
        self.is_extra = self.our_seconds > 3 or (self.op in oracle.OPTIONAL and self.size > 300)
        self.turn = self.is_extra, work(self.request)[0], LADDERS.index(self.ladder)

    def next(self, port_seconds: float, our_seconds: float) -> "_Climb":
        """The port's time is taken to grow as it did last, but between linearly and as a square."""
        growth = self.ladder.sizes[self.index + 1] / self.size
        slowing = min(max(port_seconds / self.seconds_below, growth), growth**2)
        guesses = port_seconds * slowing, our_seconds * growth, max(port_seconds, 0.01)
        return _Climb(self.ladder, self.op, self.seed, self.index + 1, *guesses)


def climb(
    port: Port, report: verdict.Report, pace: dict[str, float], seed: int, every_size: bool
) -> Outcome | None:
    """A failure, if there is one. `pace` has each operation's best seconds for a unit of work."""
    climbs = [_Climb(way, op, seed) for way in LADDERS for op in way.ops.split() if op in pace]
    deadline, port_left = time.monotonic() + OUR_SECONDS, float(PORT_SECONDS)
    port.timeout = port.timeout if every_size else min(port.timeout, SECONDS_FOR_A_REPLY)
    stops, failure = dict[tuple[str, str], list[str]](), None
    while climbs:
        at = climbs.pop(min(range(len(climbs)), key=lambda i: climbs[i].turn))
        guess = at.port_seconds or work(at.request)[1] * pace[at.op]
        may_drop = failure or (at.is_extra and not every_size)
        if not every_size and guess > min(port_left, SECONDS_FOR_A_REPLY):
            why = "the port is too slow"
        elif may_drop and time.monotonic() + at.our_seconds > deadline:
            why = "the reference ran out of time"
        else:
            outcome, seconds = attempt(port, at.ladder.name(at.size), at.request)
            deadline, port_left = deadline + port.seconds, port_left - port.seconds
            if outcome.verdict == "agrees":
                record(report, outcome.case, (port.seconds, seconds))
                pace[at.op] = min(pace[at.op], port.seconds / work(at.request)[1])
                if at.size < at.ladder.sizes[-1]:
                    climbs.append(at.next(port.seconds, seconds))
                continue
            if every_size or outcome.verdict not in NOT_WRONG:
                outcome, has_end = _narrow(port, outcome, at.ladder, at.index, seed)
                if has_end:
                    return outcome
                if failure is None:  # its dimension is not the cause, so try others for a while
                    failure, deadline = outcome, time.monotonic() + SECONDS_TO_NARROW
                continue
            why = "the port is too slow" if outcome.verdict == "hung" else outcome.detail
        stops.setdefault((at.op, why), []).append(at.ladder.name(at.size))
    for (op, why), names in sorted(stops.items()):
        report.unchecked.append(f"{op} from {' or '.join(dict.fromkeys(names))}, as {why}")
    return failure


def _narrow(
    port: Port, failure: Outcome, ladder: Ladder, index: int, seed: int
) -> tuple[Outcome, bool]:
    """Find two close sizes between which agreement ends, and say whether there are any."""
    op, deadline = failure.case.request["op"], time.monotonic() + SECONDS_TO_NARROW

    def at(size: int) -> Outcome:
        return attempt(port, ladder.name(size), ladder.request(op, size, seed))[0]

    low, high = ladder.sizes[index - 1 : index + 1]
    if (good := at(low)).verdict != "agrees":
        return (good if good.verdict == failure.verdict else failure), False
    size = high - 2  # most limits lie just below a rung
    while low < size < high and time.monotonic() < deadline:
        if (outcome := at(size)).verdict == "agrees":
            low, good = size, outcome
        else:
            high, failure = size, outcome if outcome.verdict == failure.verdict else failure
        size = (low + high) // 2 | 1
    before, after = verdict.measure(good.case), verdict.measure(failure.case)
    low, high = before.get(ladder.dimension, low), after.get(ladder.dimension, high)
    end = f"It agrees at {low:,} {ladder.dimension}, not at {high:,}."
    moved = [k for k in after if k != ladder.dimension and before.get(k, 0) < after[k]]
    if also := ", ".join(f"{k} from {before.get(k, 0):,} to {after[k]:,}" for k in moved):
        end += f" With that went {also}."
    return replace(failure, detail=f"{end}\n{failure.detail}"), True
