"""The choice of a network's smoothing and powers, which smoothing.py then turns into tables.

Every choice goes by the conditional log likelihood (Eq. 2) of held-out rows.

1. One of the SMOOTHINGS serves the whole network. A row then also counts, with less weight, in
   nearby bins, numbers and ordered classes, and a little in every other state of a parent.
2. Each factor that holds the class gets a power, from 0 to 2. One below 1 weakens evidence that
   other columns repeat. A power must pay for itself, so a column of noise gets 0. It is also judged
   on partly known rows, and on its column alone, so that it still speaks when others are unknown.
3. Some of what those choices gained on the held-out rows was luck. So all powers shrink, by much
   where the whole network barely beats the base rates, and otherwise by almost nothing.

A factor's logs are computed again whenever they are needed, since keeping them under every
smoothing and power would take tens of megabytes for each column.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from bnc_tools.classifier.factors import Factor, Judge
from bnc_tools.classifier.smoothing import HIGHEST_POWER, Reals, Smoothing

Powers: TypeAlias = dict[int, float]  # by node

SMOOTHINGS = [
    Smoothing(0, 0, 0, 0.5),
    Smoothing(0.03, 0.002, 0, 0.02),
    Smoothing(0.06, 0.01, 0, 0.1),
    Smoothing(0.15, 0.03, 0, 0.05),
    Smoothing(0.04, 0.003, 0.03, 0.02),
    Smoothing(0.07, 0.01, 0.1, 0.02),
    Smoothing(0.2, 0.05, 0.3, 0.05),
    Smoothing(0.1, 0.03, 0.1, 0.1, 5),
    Smoothing(0.2, 0.1, 0.3, 0.2, 10),
]
_POWERS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.3, 1.6, HIGHEST_POWER)
_COMMON_POWERS = (0.4, 0.6, 0.8, 1.0, 1.3)
_LONE_ROWS = 2
_WEIGHT_OF_PARTLY_KNOWN = 0.5
_WEIGHT_OF_ALONE = 2

# These are in nats of Eq. 2.
_MOST_FOR_ALONE = 10
_PRICE_OF_A_POWER = 2  # for each unit
_PRICE_OF_UNEQUAL_POWERS = 3  # for each squared unit by which a power is off their mean
_LUCK = 2  # what the choices gain on noise: this, and for each factor
_LUCK_OF_A_FACTOR = 0.5


def tune(judge: Judge, factors: dict[int, Factor]) -> tuple[Smoothing, Powers]:
    """The network's smoothing, and each factor's power. The smoothing is chosen again once the
    powers have silenced the noise."""
    first, common = common_setting(judge, factors)
    powers = _own_powers(judge, factors, first, common)
    smoothing, _ = _best(judge, factors, [powers])
    if smoothing != first:
        powers = _own_powers(judge, factors, smoothing, common)
    gain = max(judge.cll(log_joint(judge, factors, smoothing, powers)) - judge.cll(judge.prior), 0)
    share = gain / (gain + _LUCK + _LUCK_OF_A_FACTOR * len(factors))
    return smoothing, {node: round(share * power, 3) for node, power in powers.items()}


def common_setting(judge: Judge, factors: dict[int, Factor]) -> tuple[Smoothing, float]:
    """The best smoothing, and the best power for all these factors to share."""
    smoothing, best = _best(judge, factors, [dict.fromkeys(factors, w) for w in _COMMON_POWERS])
    return smoothing, _COMMON_POWERS[best]


def log_joint(
    judge: Judge, factors: dict[int, Factor], smoothing: Smoothing, powers: Powers
) -> Reals:
    """The logs of Eq. 1 for the held-out rows."""
    return _log_joints(judge, factors, smoothing, [powers])[0]


def _log_joints(
    judge: Judge, factors: dict[int, Factor], smoothing: Smoothing, options: Sequence[Powers]
) -> list[Reals]:
    sums = [judge.prior.copy() for _ in options]
    for node, factor in factors.items():
        own = [powers[node] for powers in options]
        if any(own) or factor.grid is None:  # a power of 0 says the same of every class
            for total, logs in zip(sums, factor.logs(smoothing, own), strict=True):
                total += logs
    return sums


def _best(
    judge: Judge, factors: dict[int, Factor], options: Sequence[Powers]
) -> tuple[Smoothing, int]:
    """The best pair of a smoothing and an option, by its place. The first wins a tie."""
    scores = {
        (smoothing, place): judge.cll(logs)
        for smoothing in _smoothings(judge.pseudocount)
        for place, logs in enumerate(_log_joints(judge, factors, smoothing, options))
    }
    return max(scores, key=scores.__getitem__)


def _smoothings(pseudocount: float) -> list[Smoothing]:
    """SMOOTHINGS are for the usual pseudocount of 0.5. Another scales theirs, and a larger one
    their prior's rows too. The floor keeps 32-bit floats from underflow."""
    scale = max(pseudocount / 0.5, 1e-9)
    return [
        Smoothing(*own[:3], scale * own.pseudocount, max(scale, 1) * own.rows, scale * _LONE_ROWS)
        for own in SMOOTHINGS
    ]


def _own_powers(
    judge: Judge, factors: dict[int, Factor], smoothing: Smoothing, common: float
) -> Powers:
    """Each factor's power, after up to three rounds over the factors from the common one.
    A partly known row keeps each factor with its own chance, which is drawn evenly from 0 to 1."""
    bits = np.random.PCG64(judge.seed)
    chance = bits.random_raw(len(judge.y))
    is_kept = {node: bits.random_raw(len(chance)) < chance for node in factors}

    def under_each_power(node: int) -> Reals:
        """At [power, 0] for the whole rows, and at [power, 1] for the partly known ones."""
        logs = np.array(list(factors[node].logs(smoothing, _POWERS)))
        return np.stack([logs, logs * is_kept[node]], axis=1)

    def price(powers: list[float]) -> float:
        spread = len(powers) * float(np.var(powers))
        return _PRICE_OF_A_POWER * sum(powers) + _PRICE_OF_UNEQUAL_POWERS * spread

    earnings = {node: _alone(judge, own, smoothing) for node, own in factors.items() if own.grid}
    powers = dict.fromkeys(factors, common)
    log_joints = np.array([judge.prior] * 2)
    for node in factors:
        log_joints += under_each_power(node)[_POWERS.index(common)]
    for _ in range(3):
        before = powers.copy()
        for node in earnings:
            parts = under_each_power(node)
            options = log_joints - parts[_POWERS.index(powers[node])] + parts
            scores = [
                judge.cll(whole)
                + _WEIGHT_OF_PARTLY_KNOWN * judge.cll(partly_known)
                + earned
                - price(list((powers | {node: power}).values()))
                for power, (whole, partly_known), earned in zip(
                    _POWERS, options, earnings[node], strict=True
                )
            ]
            powers[node] = _POWERS[np.argmax(scores)]
            log_joints = options[np.argmax(scores)]
        if powers == before:
            break
    return powers


def _alone(judge: Judge, factor: Factor, smoothing: Smoothing) -> list[float]:
    """What each power earns where just this factor's column is known. That is capped, or a strong
    column would keep its whole voice on complete rows too, where others repeat it."""
    base = judge.cll(judge.prior)
    gains = [judge.cll(judge.prior + logs) - base for logs in factor.logs(smoothing, _POWERS, True)]
    weight = min(_WEIGHT_OF_ALONE, _MOST_FOR_ALONE / max(*gains, 1))
    return [weight * gain for gain in gains]
