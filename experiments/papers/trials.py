"""One fold of each experiment on Bayesian networks: learn on the training rows, then test."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

import bnc_ref
from bnc_ref import measures, search
from experiments.jobs import keys
from experiments.jobs.trial import Outcome, Split, Tested, Trial

SEVEN = measures.NAMES[:7]
STARTS = ("empty", "naive_bayes")
ABC_MEASURES = ("acc", "mean_f", "sensitivity_specificity", "jaccard", "im", "im_alpha")
SOURCES = (*keys.REFERENCE, "experiments/jobs/trial.py", "experiments/papers/trials.py")

_Loss = Callable[[NDArray[np.int64]], float]


def defaults(split: Split) -> Outcome:
    """`learn` as it comes: IM_alpha, from naive Bayes."""
    learned = bnc_ref.learn(split.train, cardinalities=split.cardinalities)
    return {"im_alpha": _test(learned.network, split)}


def hill_climbing(split: Split) -> Outcome:
    """Sect. 6.1 and 6.2: `learn` with its defaults, by seven measures from two starts."""
    return {
        f"{start}/{measure}": _climb(split, start, measure=measure)
        for start, measure in itertools.product(STARTS, SEVEN)
    }


def own_loss(split: Split, name: str, loss: _Loss) -> Outcome:
    """As `hill_climbing`, for one more learner: the one that minimises `loss`."""
    return {f"{start}/{name}": _climb(split, start, loss=loss) for start in STARTS}


def ant_colonies(split: Split) -> Outcome:
    """The 2013 paper: ABC-Miner by each quality measure, and naive Bayes, where it starts."""
    train = split.train
    r = split.cardinalities
    networks = {
        measure: bnc_ref.learn_abc_miner(train, measure=measure, cardinalities=r).network
        for measure in ABC_MEASURES
    }
    networks["naive_bayes"] = bnc_ref.fit(search.naive_bayes(len(r)), train, cardinalities=r)
    return {name: _test(network, split) for name, network in networks.items()}


DEFAULTS = Trial(defaults, SOURCES)
HILL_CLIMBING = Trial(hill_climbing, SOURCES)
ANT_COLONIES = Trial(ant_colonies, SOURCES)


def by_loss(name: str, loss: _Loss) -> Trial:
    return Trial(own_loss, SOURCES, settings=(name, loss))


def tested(predicted: ArrayLike, split: Split) -> Tested:
    confusion = measures.confusion_matrix(split.test[:, -1], predicted, split.cardinalities[-1])
    return Tested(confusion.tolist())


def _test(network: bnc_ref.Network, split: Split) -> Tested:
    x, y = split.test[:, :-1], split.test[:, -1]
    auc = measures.auc(y, network.predict_proba(x))
    return replace(tested(network.predict(x), split), auc=auc)


def _climb(
    split: Split, start: str, measure: str = "im_alpha", loss: _Loss | None = None
) -> Tested:
    """A loss takes the place of the measure."""
    scored = _MoveCounter()
    learned = bnc_ref.learn(
        split.train,
        measure=measure,
        loss=loss,
        start=start,
        cardinalities=split.cardinalities,
        allowed=scored,
    )
    return replace(_test(learned.network, split), alpha=learned.alpha, neighbours=scored.count)


class _MoveCounter:
    """`allowed` is asked once for each neighbour to be scored. This one allows all, and counts."""

    count = 0

    def __call__(self, move: search.Move) -> bool:
        self.count += 1
        return True
