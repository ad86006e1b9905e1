"""The claims of Figs. 8 to 12, from results that are made up."""

from experiments.jobs.trial import Database
from experiments.papers import trends
from experiments.papers.study import from_start
from tests.helpers import SMALL, study_of_dicts


def study_of(errors, n_classes=2):
    """By database number, each learner's errors in 20 rows; 5 for a learner that is not named."""
    databases = [Database(str(k), k, SMALL.rows, (n_classes,)) for k in errors]
    results = {}
    for k, by_learner in errors.items():
        fold = {}
        for name in (*from_start("empty"), *from_start("naive_bayes")):
            wrong = by_learner.get(name, 5)
            fold[name] = {"confusion": [[10, wrong], [0, 10 - wrong]], "neighbours": 100 * wrong}
        results[str(k)] = [fold]
    return study_of_dicts(databases, results)


def test_figs_8_to_10_follow_each_series_with_database_3_in_the_place_of_12():
    errors = {3: 1, 9: 4, 10: 3, 11: 3, 13: 2, 14: 6}
    text = trends.artificial(study_of({k: {"empty/im_alpha": n} for k, n in errors.items()}))
    assert "|  | classes | rows |\n" in text
    assert "| im_alpha against acc | 1:0:0, p = 1 | 5:1:0, p = 0.062 |" in text  # 2 x 2 / 2^6
    assert "| acc, learned by im_alpha | `none` (`none`) | `+=+--` (`+++++`) |" in text
    assert "| im: im_alpha is the best of the three | on 1 of 1 | on 5 of 6 |" in text


def test_figs_11_and_12_count_wins_losses_and_ties_from_each_start():
    text = trends.real(study_of({1: {"empty/cen": 9}, 2: {"empty/cen": 8, "empty/acc": 1}}, 3))
    assert "| from empty | 0:1:1, p = 1 | 2:0:0, p = 0.5 |" in text
    assert "| more classes |\n| --- | --- |\n| from empty | 2:0:0, p = 0.5 |" in text
    assert "| from naive_bayes | 0:0:2, p = 1 |" in text
