"""How often the 95% intervals of `bnc evaluate` hold a truth that is known."""

import itertools
from typing import NamedTuple

import numpy as np

from bnc_ref import measures
from bnc_tools.evaluation import intervals
from bnc_tools.tables.arrays import Floats
from experiments.papers.tables import markdown

SIGNALS = (0, 0.15, 0.45, 0.9)
LEGEND = """# How often the intervals hold

Written by `make intervals`. It draws predictions whose true IM is known: they copy the class in a
share of the rows, the signal, and are independent of it otherwise. The table has percentages of
{draws} draws, each the worst of ordinal and nominal, even and uneven classes. "Held" means that the
interval held the truth, for IM and for its difference from the largest class. "Gain" means that
the verdict was "better".
"""


class World(NamedTuple):
    """In a share `signal` of the rows, the prediction copies the class. In the others it is drawn
    independently, with the classes' shares. Each row is repeated `visits` times, as one group."""

    n_classes: int
    n_rows: int
    signal: float
    ordinal: bool
    uneven: bool  # class k then has a share in proportion to 1 / (k + 1)
    visits: int = 1

    def joint(self) -> Floats:
        shares = 1 / np.arange(1, self.n_classes + 1) ** self.uneven
        shares /= shares.sum()
        return np.asarray(
            self.signal * np.diag(shares) + (1 - self.signal) * np.outer(shares, shares)
        )


class Rates(NamedTuple):
    im_held: float
    difference_held: float  # from always answering class 0, which is a largest one
    called_a_gain: float


def simulate(world: World, draws: int, seed: int = 0) -> Rates:
    joint = world.joint()
    constant = np.zeros_like(joint)
    constant[0] = joint.sum(axis=0)
    im = measures.im(joint, ordinal=world.ordinal)
    im_of_constant = measures.im(constant, ordinal=world.ordinal)
    rng = np.random.default_rng([seed, world.n_classes, world.n_rows, world.ordinal, world.uneven])
    groups = np.arange(world.n_rows) // world.visits if world.visits > 1 else None
    found = []
    for _ in range(draws):
        cells = rng.choice(joint.size, world.n_rows // world.visits, p=joint.ravel())
        x, y = np.divmod(cells.repeat(world.visits), world.n_classes)
        own = intervals.terms(y, x, world.ordinal, groups)
        baseline = intervals.terms(y, 0 * x, world.ordinal, groups)
        low, high = intervals.of_im(own, groups)
        least, most = intervals.of_difference(own, baseline, groups)
        found.append([low <= im <= high, least <= im - im_of_constant <= most, most < 0])
    return Rates(*np.array(found).mean(axis=0))


def row(n_classes: int, n_rows: int, visits: int, draws: int) -> list[str]:
    """Each figure is the worst of ordinal and nominal, even and uneven classes. With ordinal
    ones, noise can truly beat class 0, so its gains are counted for nominal classes alone."""
    kinds = list(itertools.product([False, True], repeat=2))
    rates = {
        signal: [simulate(World(n_classes, n_rows, signal, a, b, visits), draws) for a, b in kinds]
        for signal in SIGNALS
    }
    held = [min(min(r.im_held, r.difference_held) for r in rates[signal]) for signal in SIGNALS]
    on_noise = max(r.called_a_gain for r in rates[0][:2])
    on_signal = min(r.called_a_gain for r in rates[0.45])
    rows = f"{n_rows:,}" + f" in {n_rows // visits} groups" * (visits > 1)
    return [str(n_classes), rows, *(f"{100 * x:.1f}" for x in (*held, on_noise, on_signal))]


def page(draws: int) -> str:
    shapes = [(m, n, 1) for m in (2, 3, 6, 10, 26) for n in (100, 300, 2000)] + [(3, 300, 10)]
    header = ["Classes", "Rows", *(f"Held, signal {signal:.0%}" for signal in SIGNALS)]
    header += ["Gain, no signal", "Gain, signal 45%"]
    rows = [row(*shape, draws) for shape in shapes]
    return f"{LEGEND.format(draws=draws)}\n{markdown(header, rows)}"
