"""A failure is tried again in fresh processes, before anything is said about its cause."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from bnc_tools.porting import cases, compare, protocol
from bnc_tools.porting.compare import Judgement
from bnc_tools.porting.process import Broken, Function, Port
from bnc_tools.porting.protocol import Json, Op

Cause: TypeAlias = Literal["wrong alone", "depends on earlier requests", "not repeatable"]

MOST_TRIES = 10
SECONDS_TO_REPEAT = 3  # after which two tries are enough
SECONDS_TO_SHORTEN = 10


class Finding(NamedTuple):
    outcome: Judgement
    cause: Cause | None  # None where no one case is at fault
    evidence: str
    earlier: list[Json]  # the requests to send before the failing one


def confirm(port: Port, failure: Judgement, history: list[Json]) -> Finding:
    """Ask a failing case again, to tell whether it is wrong alone, depends on earlier requests or
    is not repeatable. `history` is what the failing process had been asked before."""

    def fails(earlier: list[Json]) -> bool:
        start_afresh(port, failure.case.op)
        for request in earlier:
            with suppress(Broken):
                port(request)
        return compare.attempt(port, failure.case).verdict == failure.verdict

    fresh = "tries" if isinstance(port, Function) else "fresh processes"
    alone = _tries(lambda: fails([]))
    evidence = f"Alone, it failed in {sum(alone)} of {len(alone)} {fresh}."
    if all(alone):
        return Finding(failure, "wrong alone", evidence, [])
    if any(alone):
        return Finding(failure, "not repeatable", evidence, [failure.case.request] * MOST_TRIES)
    earlier = _shortest(history, fails)
    if earlier is None:
        evidence += " It did not fail again after the same earlier requests either."
        return Finding(failure, "not repeatable", evidence, history)
    after = _tries(lambda: fails(earlier))
    requests = f"{len(earlier)} earlier request{'s' * (len(earlier) > 1)}"
    evidence += f" After {requests}, it failed in {sum(after)} of {len(after)}."
    if not all(after):
        return Finding(failure, "not repeatable", evidence, earlier)
    if changed := _changed_fields(earlier[-1], failure.case.request):
        evidence += f" The one just before it differs only in {changed}."
    return Finding(failure, "depends on earlier requests", evidence, earlier)


def start_afresh(port: Port, op: Op) -> None:
    """Make the port forget its earlier requests. A function cannot be started again, so it is sent
    other requests, which at least displace its latest ones."""
    port.close()
    if isinstance(port, Function):
        for case in cases.vectors([op]):
            compare.attempt(port, case)


def _tries(fails: Callable[[], bool]) -> list[bool]:
    deadline = time.monotonic() + SECONDS_TO_REPEAT
    results = [fails(), fails()]
    while len(results) < MOST_TRIES and time.monotonic() < deadline:
        results.append(fails())
    return results


def _shortest(history: list[Json], fails: Callable[[list[Json]], bool]) -> list[Json] | None:
    """Find a short list of earlier requests after which the failure returns. Go back ever further
    in the history until it does, and then leave out what is not needed."""
    kept: list[Json] = []
    while len(kept) < len(history):
        kept = history[-max(1, 4 * len(kept)) :]
        if fails(kept):
            break
    else:
        return None
    deadline = time.monotonic() + SECONDS_TO_SHORTEN
    size = len(kept)
    while size > 1:
        size = (size + 1) // 2
        for first in reversed(range(0, len(kept), size)):
            fewer = kept[:first] + kept[first + size :]
            if fewer and time.monotonic() < deadline and fails(fewer):
                kept = fewer
    return kept


def _changed_fields(before: Json, request: Json) -> str | None:
    """Name the fields in which two requests differ, if they are few enough to be worth naming."""
    if before.keys() != request.keys():
        return None
    changed = [k for k in request if protocol.dumps(before[k]) != protocol.dumps(request[k])]
    return " and ".join(changed) if len(changed) <= 2 < len(request) else None
