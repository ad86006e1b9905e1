"""From a graph to its tables, plain or tuned."""

from sklearn.metrics import log_loss

from bnc_tools import BNClassifier
from test_properties import close
from tests.helpers import PAPER, by_any_measure, survey


def test_tuning_keeps_the_graph_and_gives_better_probabilities_on_new_rows(tuned_model):
    plain, (X, y) = BNClassifier(**PAPER).fit(*survey(1000, 0)), survey(5000, 1)
    assert tuned_model.arcs_ == plain.arcs_
    assert log_loss(y, tuned_model.predict_proba(X)) < log_loss(y, plain.predict_proba(X)) - 0.02


@by_any_measure
def test_the_pseudocount_is_obeyed(params):
    """Each class has 10 rows, all of one value. Plain counts give (10 + a) / (10 + 2a)."""
    X, y = [["p"], ["q"]] * 10, [0, 1] * 10
    tiny, huge = (
        BNClassifier(pseudocount=a, **params).fit(X, y).predict_proba([["p"]])[0, 0]
        for a in (1e-99, 1e5)
    )
    assert (tiny, huge) == (close(1, 0.01), close(0.5, 0.01))
