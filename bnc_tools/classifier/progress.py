"""How far a fit has come, as DEBUG records of the logger "bnc_tools". `bnc` shows them."""

import logging
from collections.abc import Callable, Sequence

from bnc_ref import search

LOGGER = logging.getLogger("bnc_tools")


def report(stage: str) -> None:
    LOGGER.debug("%s", stage)


def watcher(
    starts: Sequence[str], alphas: Sequence[float]
) -> Callable[[float, tuple[search.Step, ...]], None]:
    """A `watch` for the reference, which searches from each start in turn for each alpha.
    ABC-Miner has no starts, and other measures than IM_alpha have no alphas."""
    begun = 0

    def watch(alpha: float, trace: tuple[search.Step, ...]) -> None:
        nonlocal begun
        begun += len(trace) == 1
        parts = [f"start {starts[(begun - 1) % len(starts)]}"] if starts else []
        if alphas:
            parts.append(f"alpha {alpha}")
        parts += [f"step {len(trace)}", f"score {trace[-1].score:.3f}"]
        report(", ".join([*parts, f"search {begun}/{(len(starts) or 1) * (len(alphas) or 1)}"]))

    return watch
