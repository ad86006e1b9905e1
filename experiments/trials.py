"""One fold of each experiment on Bayesian networks: learn on the training rows, then test."""

import itertools
from collections.abc import Callable
from typing import Any

import bnc_ref
from bnc_ref import measures, search
from experiments.data import Database
from experiments.jobs import Outcome, Trial

SEVEN = measures.NAMES[:7]
STARTS = ("empty", "naive_bayes")
ABC_MEASURES = ("acc", "mean_f", "sensitivity_specificity", "jaccard", "im", "im_alpha")


def tested(y_true: Any, y_pred: Any, database: Database) -> dict[str, Any]:
    confusion = measures.confusion_matrix(y_true, y_pred, database.cardinalities[-1])
    return {"confusion": confusion.tolist()}


def _test(network: bnc_ref.Network, test: Any, database: Database) -> dict[str, Any]:
    x, y = test[:, :-1], test[:, -1]
    auc = measures.auc(y, network.predict_proba(x))
    return {**tested(y, network.predict(x), database), "auc": auc}


def defaults(database: Database, repeat: int, fold: int) -> Outcome:
    """`learn` as it comes: IM_alpha, from naive Bayes."""
    train, test = database.split(repeat, fold)
    learned = bnc_ref.learn(train, cardinalities=database.cardinalities)
    return {"im_alpha": _test(learned.network, test, database)}


def hill_climbing(database: Database, repeat: int, fold: int) -> Outcome:
    """Sect. 6.1 and 6.2: `learn` with its defaults, by seven measures from two starts."""
    train, test = database.split(repeat, fold)
    return {
        f"{start}/{measure}": _climb(train, test, database, measure=measure, start=start)
        for start, measure in itertools.product(STARTS, SEVEN)
    }


def by_loss(name: str, loss: Callable[[Any], float]) -> Trial:
    """The trial of `hill_climbing`, for one more learner: the one that minimises `loss`."""

    def own_loss(database: Database, repeat: int, fold: int) -> Outcome:
        train, test = database.split(repeat, fold)
        return {
            f"{start}/{name}": _climb(train, test, database, loss=loss, start=start)
            for start in STARTS
        }

    return own_loss


def _climb(train: Any, test: Any, database: Database, **settings: Any) -> dict[str, Any]:
    scored = _MoveCounter()
    learned = bnc_ref.learn(train, cardinalities=database.cardinalities, allowed=scored, **settings)
    found = {"alpha": learned.alpha, "neighbours": scored.count}
    return _test(learned.network, test, database) | found


class _MoveCounter:
    """`allowed` is asked once for each neighbour to be scored. This one allows all, and counts."""

    count = 0

    def __call__(self, move: search.Move) -> bool:
        self.count += 1
        return True


def ant_colonies(database: Database, repeat: int, fold: int) -> Outcome:
    """The 2013 paper: ABC-Miner by each quality measure, and naive Bayes, where it starts."""
    train, test = database.split(repeat, fold)
    r = database.cardinalities
    networks = {
        measure: bnc_ref.learn_abc_miner(train, measure=measure, cardinalities=r).network
        for measure in ABC_MEASURES
    }
    networks["naive_bayes"] = bnc_ref.fit(search.naive_bayes(len(r)), train, cardinalities=r)
    return {name: _test(network, test, database) for name, network in networks.items()}
