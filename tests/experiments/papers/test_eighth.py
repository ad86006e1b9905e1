"""A user's loss as an eighth learner and an eighth judge."""

import json

import numpy as np
import pytest
from scipy import stats

import bnc_ref
from bnc_ref import measures
from experiments.jobs.user_loss import Loss
from experiments.papers import trials
from tests.helpers import KAPPA, THREE_DATABASES


def test_a_copy_of_mae_learns_and_judges_as_mae_does(compare):
    text = "from bnc_ref import measures\nprint('loaded')\nmine = lambda c: measures.mae(c)"
    status, out, err = compare(text, "--json")
    found = json.loads(out)
    assert (status, "Warning" in err) == (0, False)
    assert len(found["parts"]) == 4
    for facts in (found, *found["parts"].values()):
        ranks = facts["mean_ranks"]
        assert list(ranks) == [*trials.SEVEN, "mine"]
        assert ranks["mine"] == ranks["mae"]
        for judge, by_learner in ranks.items():
            assert by_learner["mine"] == by_learner["mae"]
            assert sum(by_learner.values()) == pytest.approx(36)
            assert facts["wilcoxon"][judge]["mae"] == {"won": 0, "lost": 0, "p": 1}


def test_means_ranks_and_tests_equal_a_calculation_by_hand(compare):
    found = json.loads(compare("", "--json", loss=KAPPA)[1])
    kappa = Loss.named(KAPPA)

    def mean_cen(database, **settings):
        values = []
        for fold in range(5):
            train, test, _ = database.split(0, fold)
            for start in ("empty", "naive_bayes"):
                learned = bnc_ref.learn(train, start=start, cardinalities=(3, 3, 3, 4), **settings)
                predicted = learned.network.predict(test[:, :-1])
                values.append(measures.cen(measures.confusion_matrix(test[:, -1], predicted, 4)))
        return np.mean(values)

    learners = [*({"measure": name} for name in trials.SEVEN), {"loss": kappa}]
    cen = np.array([[mean_cen(d, **settings) for settings in learners] for d in THREE_DATABASES])
    assert list(found["means"]["cen"].values()) == pytest.approx(cen.mean(axis=0))
    cen = cen.round(10)
    ranks = stats.rankdata(cen, axis=1).mean(axis=0)  # lower CEN is better
    assert list(found["mean_ranks"]["cen"].values()) == pytest.approx(ranks)
    assert found["friedman_p"]["cen"] == pytest.approx(stats.friedmanchisquare(*cen.T).pvalue)
    assert found["wilcoxon"]["cen"]["mi"]["won"] == sum(cen[:, 7] < cen[:, 2])


def test_the_markdown_has_every_table_with_the_new_learner_and_is_saved(compare, results_folder):
    _, out, _ = compare("", loss=KAPPA)
    assert out == (results_folder / "compare-kappa-quick.md").read_text("utf-8")
    assert out.count("| cen | mcc | mae | acc | kappa |") == 5 * 3
    assert out.count("| kappa against acc |") == 5
    assert "| cen | lower |" in out and "| mcc | higher |" in out
