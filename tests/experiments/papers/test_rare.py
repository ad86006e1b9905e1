"""The tables of the rare classes, from results that are made up."""

import re

import numpy as np

from experiments.jobs.trial import Database
from experiments.papers import rare, trials
from tests.helpers import SMALL, study_of_dicts


def test_the_rare_classes_stand_beside_table_37():
    """Recall is pooled: the second fold has no fatal accident."""
    matrices = [[1, 0, 0], [1, 3, 2], [0, 1, 8]], [[0, 0, 1], [0, 1, 0], [0, 3, 9]]
    folds = [{name: {"confusion": c} for name in rare.LEARNERS.values()} for c in matrices]
    rows = np.repeat([0, 1, 2], [1, 4, 10])[:, None]
    text = rare.classes(
        study_of_dicts([Database("motorcycle", 13, rows, (3,))], {"motorcycle": folds})
    )
    assert "| fatal: 1 rows | severe: 4 rows | minor: 10 rows |" in text
    assert "| im_alpha | 50.0 (4.5) | 50.0 (24.1) | 85.0 (93.9) | 61.7 (40.8) | 73.21 |" in text
    assert "| tuned, balanced | 50.0 | 50.0 | 85.0 | 61.7 | 73.21 |" in text
    assert "| SVM-smt | severe | 0.5 (1.7) | 2.0 (16.8) | 1.0 (48.2) |" in text


def test_table_22_pools_recall_and_counts_the_folds_that_look_as_printed():
    def found(k):  # of two rows of C4; the rest are called C3
        return {"confusion": [[4, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 2 - k], [0, 0, 0, k]]}

    folds = [
        {f"{start}/acc": found(a) for start in trials.STARTS}
        | {"empty/im_alpha": found(0), "naive_bayes/im_alpha": found(b)}
        for a, b in [(0, 1), (0, 0), (1, 2), (2, 1), (1, 2)]
    ]
    text = rare.table_22(study_of_dicts([SMALL], {"small": folds}), SMALL)
    assert re.search(r"acc, from naive_bayes .* 40.0 \(0.0\) . 0.120 \(0.274\) .*\(0.227\)", text)
    assert re.search(r"im_alpha, from naive_bayes .* 60.0 \(50.0\) . 0.080 \(0.222\)", text)
    assert "| from empty | 0 | 3 | 2 | 0 |\n| from naive_bayes | 3 | 1 | 2 | 1 |" in text
