"""A trial gives what `learn` gives on its fold."""

import bnc_ref
from bnc_ref import measures
from experiments.papers import trials
from tests.helpers import SMALL


def test_a_trial_holds_the_14_classifiers_of_learn_and_counts_their_neighbours():
    split = SMALL.split(3, 1)
    outcome, train, test = trials.hill_climbing(split), split.train, split.test
    assert (len(outcome), len(train), len(test)) == (14, 160, 40)
    for name, result in outcome.items():
        start, measure = name.split("/")
        learned = bnc_ref.learn(train, measure=measure, start=start)
        predicted = learned.network.predict(test[:, :-1])
        assert result.confusion == measures.confusion_matrix(test[:, -1], predicted, 4).tolist()
        alphas = bnc_ref.search.alpha_grid(4) if learned.alpha else [None]
        runs = [bnc_ref.learn(train, measure=measure, start=start, alpha=a) for a in alphas]
        assert result.neighbours == sum(step.n_scored for run in runs for step in run.trace)
