"""The defaults, and the arguments that change them."""

import json

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.classifier.test_estimator import PAPER
from tests.defaults.helpers import EVALUATE, FIT, by_any_measure, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    ("params", "flags", "measure", "is_tuned"),
    [
        ({}, "", "cll", True),
        ({"tune": True}, "--tune", "cll", True),
        ({"alpha": 2}, "--alpha 2", "im_alpha", True),
        ({"search": "abc_miner"}, "--search abc_miner", "im_alpha", True),
        (PAPER, "--measure im_alpha --no-tune", "im_alpha", False),
    ],
)
def test_the_default_is_eq_2_with_tuning_unless_the_paper_is_asked_for(
    params, flags, measure, is_tuned, bnc
):
    table = pd.DataFrame({"x": [0, 1, 2] * 8, "y": [0, 1, 1] * 8})
    write(table)
    assert bnc(*FIT, *flags.split())[0] == 0
    text = BNClassifier(**params).fit(table[["x"]], table["y"]).export()
    assert (f"Learned by {measure}" in text, "tuned" in text) == (True, is_tuned)
    assert (bnc("show", "m")[1], load("m").decision) == (text, "likeliest")
    found = json.loads(bnc(*EVALUATE, *flags.split(), "--json")[1])
    assert (list(found["results"]), found["tuned"]) == ([measure], is_tuned)


@by_any_measure
def test_the_pseudocount_is_obeyed(params):
    """Each class has 10 rows, all of one value. Plain counts give (10 + a) / (10 + 2a)."""
    X, y = [["p"], ["q"]] * 10, [0, 1] * 10
    tiny, huge = (
        BNClassifier(pseudocount=a, **params).fit(X, y).predict_proba([["p"]])[0, 0]
        for a in (1e-99, 1e5)
    )
    assert (tiny, huge) == (close(1, 0.01), close(0.5, 0.01))


def test_the_paper_s_search_finds_a_parity_of_three_columns():
    X = np.random.default_rng(0).integers(2, size=(1000, 5))
    y = X[:, :3].sum(axis=1) % 2
    assert BNClassifier("im_alpha").fit(X[:500], y[:500]).score(X[500:], y[500:]) == 1
