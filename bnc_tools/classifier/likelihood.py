"""A climb by the conditional log likelihood (Eq. 2) of held-out rows, under the tables that the
model will have: plain counts, or tuned ones with one smoothing and one power for all factors.

The class stays a parent of every feature that may have it, and the moves are between features.
Scoring them all is the dear part, so one round of scores serves several steps: the best moves are
tried in the order of their gain, and each is scored again before it is taken.

The paper's search uses plain counts on coarse bins. On continuous measurements it gives one node
many parents, which tuning cannot use. Here, with tuning, the bins are fine from the start, and
the smoothing and the power are chosen again as the climb goes on. The graph found is then tuned
on other folds.

A start gives the first arcs between features. A large table is judged by an even sample of
2^17 / M rows. No table grows past MAX_FAMILY_CELLS, so that the model exports.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bnc_ref import search
from bnc_tools.classifier import encoding, tuned
from bnc_tools.classifier.encoding import MAX_FAMILY_CELLS, Coded
from bnc_tools.classifier.held_out import FoldCounts, HeldOut
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.structure import Rules
from bnc_tools.classifier.tuned import Reals, Smoothing, grid_for
from bnc_tools.tables import LOGGER

Logs = Reals  # of 32 bits, which is ample for gains of whole nats, and twice as fast

MAX_PARENTS = 3  # of a feature, not counting the class, unless the user gives a limit
LEAST_GAIN = 2  # in nats; less is likely to be luck
_SHARE_OF_BEST_GAIN = 0.25  # a move that gains less waits for the next round


class _Setting(NamedTuple):
    smoothing: Smoothing
    power: float


def learn(
    coded: Coded, rules: Rules, starts: list[search.Graph], settings: Settings
) -> search.Graph:
    """The best of the climbs from each start."""
    if settings.tune:
        naive_bayes = rules.conform(search.naive_bayes(len(rules.names)))
        coded = encoding.with_finer_bins(coded, naive_bayes, settings.max_states)
    held_out = HeldOut(coded, settings.pseudocount, settings.seed, settings.folds)
    climbs = [Climb(held_out, rules, settings.tune, start) for start in starts]
    for name, climb in zip(settings.starts, climbs, strict=True):
        while climb.take_a_round():
            LOGGER.debug("start %s, step %d, Eq. 2 %.1f", name, climb.steps, climb.score)
    return max(climbs, key=lambda climb: climb.score).graph


class Climb:
    """A graph, each of its factors' held-out logs, and their Eq. 2 as the `score`."""

    log_joint: Logs

    def __init__(self, held_out: HeldOut, rules: Rules, tune: bool, start: search.Graph) -> None:
        self.held_out = held_out
        self.rules = rules
        self.tune = tune
        self.c = len(start) - 1
        self.prior = self._plain_logs(self.c, ())

        wanted = [(*(p for p in parents if p != self.c), self.c) for parents in start[:-1]]
        fitting = [own if self._fits(i, own) else (self.c,) for i, own in enumerate(wanted)]
        self.graph = rules.conform((*fitting, ()))
        self.steps = 0
        self._choose_setting()

    def take_a_round(self) -> bool:
        """Whether any move was taken."""
        gains = {move: self.gain(move) for move in self._candidates(self.rules.moves)}
        bar = max(LEAST_GAIN, _SHARE_OF_BEST_GAIN * max(gains.values(), default=0))
        steps_before = self.steps
        for move in sorted(gains, key=gains.__getitem__, reverse=True):
            if gains[move] >= bar and self._is_still_open(move) and self.gain(move) >= bar:
                self._take(move)
        if self.steps == steps_before:
            return False
        self._choose_setting()
        return True

    def gain(self, move: search.Move) -> float:
        log_joint = self.log_joint
        for node, parents in self._changed_families(move).items():
            log_joint = log_joint + (self._logs(node, parents) - self.factors[node])
        return self.held_out.cll(log_joint) - self.score

    def _take(self, move: search.Move) -> None:
        for node, parents in self._changed_families(move).items():
            logs = self._logs(node, parents)
            self.log_joint = self.log_joint + (logs - self.factors[node])
            self.factors[node] = logs
        self.graph = search.apply(self.graph, move)
        self.score = self.held_out.cll(self.log_joint)
        self.steps += 1

    def _choose_setting(self) -> None:
        """The best smoothing and power for the graph as it is."""
        smoothings = tuned.smoothings(self.held_out.pseudocount)
        options = [_Setting(s, w) for s in smoothings for w in tuned.COMMON_POWERS]
        scores: list[float] = []
        for smoothing in smoothings if self.tune else []:
            sums = np.zeros((len(tuned.COMMON_POWERS), *self.prior.shape), np.float32)
            for node, parents in enumerate(self.graph):
                sums += self._powered(node, parents, smoothing, tuned.COMMON_POWERS)
            scores += map(self.held_out.cll, sums)
        self.setting = options[np.argmax(scores or [0])]  # plain counts read none
        self.factors = [self._logs(node, parents) for node, parents in enumerate(self.graph)]
        self.log_joint = np.sum(self.factors, axis=0)
        self.score = self.held_out.cll(self.log_joint)

    # Moves

    def _candidates(
        self, neighborhood: Callable[[search.Graph], list[search.Move]]
    ) -> list[search.Move]:
        limit = MAX_PARENTS if self.rules.max_parents is None else self.rules.max_parents
        moves = search.candidates(self.graph, limit, neighborhood=neighborhood)
        return list(filter(self._is_allowed, moves))

    def _is_allowed(self, move: search.Move) -> bool:
        if self.c in (move.parent, move.child) or not self.rules.allows(move):
            return False
        changed = self._changed_families(move).items()
        return move.kind == "delete" or all(self._fits(node, parents) for node, parents in changed)

    def _is_still_open(self, move: search.Move) -> bool:
        """After the moves that were taken since it was scored."""

        def just_it(graph: search.Graph) -> list[search.Move]:
            return [move] if move in search.moves(graph, [(move.parent, move.child)]) else []

        return bool(self._candidates(just_it))

    def _changed_families(self, move: search.Move) -> dict[int, tuple[int, ...]]:
        after = search.apply(self.graph, move)
        return {i: after[i] for i in (move.child, move.parent) if after[i] != self.graph[i]}

    def _fits(self, node: int, parents: tuple[int, ...]) -> bool:
        """Whether the family's whole table is small enough to export."""
        r = self.held_out.coded.cardinalities
        return math.prod(r[i] for i in (*parents, node)) <= MAX_FAMILY_CELLS

    # A factor's held-out logs, up to a constant for each row

    def _logs(self, node: int, parents: tuple[int, ...]) -> Logs:
        return self._powered(node, parents, self.setting.smoothing, [self.setting.power])[0]

    def _powered(
        self, node: int, parents: tuple[int, ...], smoothing: Smoothing, powers: Sequence[float]
    ) -> list[Logs]:
        """Under each power. A table that cannot be tuned keeps its plain counts."""
        coded = self.held_out.coded
        if self.c not in (node, *parents):
            return [np.zeros_like(self.prior)] * len(powers)
        if self.tune and (grid := grid_for((*parents, node), coded.cardinalities, coded.ordered)):
            return list(FoldCounts(self.held_out, grid, np.float32).logs(smoothing, powers))
        alone = self._plain_logs(node, parents)
        return [alone if node == self.c else alone - self.prior] * len(powers)

    def _plain_logs(self, node: int, parents: tuple[int, ...]) -> Logs:
        """The log posterior of the graph that has just this family."""
        graph = ((),) * node + (parents,) + ((),) * (self.c - node)
        return np.ascontiguousarray(self.held_out.plain_logs(graph), dtype=np.float32)
