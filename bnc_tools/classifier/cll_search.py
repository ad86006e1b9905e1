"""A climb by the conditional log likelihood (Eq. 2) of held-out rows, under the tables that the
model will have: plain counts, or tuned ones with one smoothing and one power for all factors.

The class stays a parent of every feature that may have it, and the moves are between features.
Scoring them all is the dear part, so one round of scores serves several steps: the best moves are
tried in the order of their gain, and each is scored again before it is taken. A move must pay for
having been picked: the best of n moves gains about log n nats on noise.

The paper's search uses plain counts on coarse bins. On continuous measurements it gives one node
many parents, which tuning cannot use. Here, with tuning, the bins are fine from the start, and
the smoothing and the power are chosen again after each round.

A start gives the first arcs between features. No table grows past MAX_FAMILY_CELLS, so that the
model exports.
"""

import math
from collections.abc import Callable

from bnc_ref import search
from bnc_tools.classifier import factors, tuning
from bnc_tools.classifier.encoding import MAX_FAMILY_CELLS, Coded
from bnc_tools.classifier.factors import Factor, Judge
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.smoothing import Reals
from bnc_tools.classifier.structure import Rules
from bnc_tools.notes import LOGGER

MAX_PARENTS = 3  # of a feature, not counting the class, unless the user gives a limit
_SHARE_OF_BEST_GAIN = 0.25  # a move that gains less waits for the next round


def learn(
    coded: Coded, rules: Rules, starts: list[search.Graph], settings: Settings
) -> search.Graph:
    """The best of the climbs from each start."""
    judge = Judge(coded, settings.pseudocount, settings.seed, settings.folds)
    climbs = [Climb(judge, rules, settings.tune, start) for start in starts]
    for name, climb in zip(settings.starts, climbs, strict=True):
        while climb.take_a_round():
            LOGGER.debug("start %s, step %d, Eq. 2 %.1f", name, climb.steps, climb.score)
    return max(climbs, key=lambda climb: climb.score).graph


class Climb:
    """A graph, each of its factors' held-out logs, and their Eq. 2 as the `score`."""

    log_joint: Reals

    def __init__(self, judge: Judge, rules: Rules, tune: bool, start: search.Graph) -> None:
        self.judge = judge
        self.rules = rules
        self.tune = tune
        self.c = len(start) - 1

        wanted = [(*(p for p in parents if p != self.c), self.c) for parents in start[:-1]]
        fitting = [own if self._fits(i, own) else (self.c,) for i, own in enumerate(wanted)]
        self.graph = rules.conform((*fitting, ()))
        self.steps = 0
        self._choose_setting()

    def take_a_round(self) -> bool:
        """Whether any move was taken."""
        gains = {move: self.gain(move) for move in self._candidates(self.rules.moves)}
        price = math.log(len(gains) + 1)
        bar = max(price, _SHARE_OF_BEST_GAIN * max(gains.values(), default=0))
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
            log_joint = log_joint + (self._logs(node, parents) - self.logs.get(node, 0))
        return self.judge.cll(log_joint) - self.score

    def _take(self, move: search.Move) -> None:
        for node, parents in self._changed_families(move).items():
            logs = self._logs(node, parents)
            self.log_joint = self.log_joint + (logs - self.logs.get(node, 0))
            self.logs[node] = logs
        self.graph = search.apply(self.graph, move)
        self.score = self.judge.cll(self.log_joint)
        self.steps += 1

    def _choose_setting(self) -> None:
        """The best smoothing and power for the graph as it is."""
        own = factors.of_graph(self.judge, self.graph, self.tune, links={})
        self.smoothing, self.power = tuning.common_setting(self.judge, own)
        self.logs = {node: next(own[node].logs(self.smoothing, [self.power])) for node in own}
        self.log_joint = sum(self.logs.values(), self.judge.prior)
        self.score = self.judge.cll(self.log_joint)

    def _logs(self, node: int, parents: tuple[int, ...]) -> Reals:
        if self.c not in parents:
            return 0 * self.judge.prior
        factor = Factor(self.judge, (*parents, node), self.tune)
        return next(factor.logs(self.smoothing, [self.power]))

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
        """Whether a move can still be made, after those that were taken since it was scored."""

        def just_it(graph: search.Graph) -> list[search.Move]:
            return [move] if move in search.moves(graph, [(move.parent, move.child)]) else []

        return bool(self._candidates(just_it))

    def _changed_families(self, move: search.Move) -> dict[int, tuple[int, ...]]:
        """Each node's new parents. `search.apply` would go through the whole graph."""
        kind, parent, child = move
        toggled = {child: parent, parent: child} if kind == "reverse" else {child: parent}
        return {i: tuple(sorted({*self.graph[i]} ^ {other})) for i, other in toggled.items()}

    def _fits(self, node: int, parents: tuple[int, ...]) -> bool:
        """Whether the family's whole table is small enough to export."""
        r = self.judge.coded.cardinalities
        return math.prod(r[i] for i in (*parents, node)) <= MAX_FAMILY_CELLS
