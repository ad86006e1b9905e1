"""A study's means and ranks, by each quantity of the tables."""

import numpy as np
import pytest

from bnc_ref import measures
from experiments.jobs.trial import Database
from experiments.papers import stats
from tests.helpers import SMALL, study_of_dicts


def test_the_tables_quantities():
    fold = {"empty/im_alpha": {"confusion": [[6, 1], [0, 3]], "alpha": 2, "neighbours": 250}}
    study = study_of_dicts([Database("d", 1, np.array([[0], [0], [1]]), (2,))], {"d": [fold]})
    found = {q: study.means(q, list(fold))[0, 0] for q in ("acc", "minority", "neighbours", "im")}
    bits = 0.1 - 0.6 * np.log2(1 / 0.7) - 0.1 * np.log2(0.1 / 0.28) - 0.3 * np.log2(2.5)
    assert found == pytest.approx({"acc": 90, "minority": 75, "neighbours": 2.5, "im": bits})
    assert study.means("normalized", list(fold))[0, 0] == pytest.approx(100 * (1.9 - bits) / 3)


@pytest.mark.parametrize(
    "quantity", [*measures.NAMES, "normalized", "minority", "auc", "neighbours"]
)
def test_the_better_learner_has_the_better_rank_by_every_quantity(quantity):
    good = {"confusion": [[9, 0, 0], [0, 5, 1], [0, 0, 4]], "auc": 0.9, "neighbours": 10}
    poor = {"confusion": [[4, 2, 3], [2, 2, 1], [3, 1, 1]], "auc": 0.5, "neighbours": 90}
    fold = {"empty/im_alpha": good | {"alpha": 9}, "empty/poor": poor}
    database = Database("d", 1, np.repeat([0, 1, 2], [9, 5, 5])[:, None], (3,))
    losses = study_of_dicts([database], {"d": [fold]}).losses(quantity, list(fold))
    assert stats.mean_ranks(losses).tolist() == [1, 2]


def test_im_alpha_judges_at_the_alpha_that_algorithm_1_chose():
    fold = {"empty/im_alpha": {"confusion": [[5, 0], [0, 5]], "alpha": 8}}
    study = study_of_dicts([SMALL], {"small": [fold]})
    assert study.means("im_alpha", list(fold))[0, 0] == pytest.approx(-1 - 3)  # in bits
