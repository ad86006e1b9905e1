"""The estimator's defaults. Each parameter is obeyed or refused."""

import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from bnc_ref import measures
from bnc_tools import BNClassifier, load
from tests.helpers import EVALUATE, FIT, PAPER, fitted, heights, quick, write


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"pseudocount": 0}, "pseudocount .* not 0$"),
        ({"measure": measures.acc}, r"measure .*function acc.* bnc_ref\.learn\(loss="),
        ({"measure": "cll", "search": "abc_miner"}, "cll .*ABC-Miner"),
        ({"search": "ants"}, "search .*'ants'"),
        ({"start": "full"}, "start .*'full'"),
        ({"start": "tan", "search": "abc_miner"}, "start .*ABC-Miner"),
        ({"max_candidates": -1}, "max_candidates .* 0, not -1"),
        ({"max_candidates": 2.5}, "max_candidates .* not 2.5"),
        ({"alpha": [2, 0.5]}, "alpha .* 1, not 0.5"),
        ({"alpha": []}, "alphas .*empty"),
        ({"alpha": 2, "measure": "acc"}, "^alpha .* im_alpha"),
        ({"alpha": 2, "measure": "cll"}, "^alpha .* im_alpha"),
        ({"folds": 1}, "folds .* 2, not 1"),
        ({"tune": "yes"}, "tune .*'yes'"),
        ({"forbidden": zip(["age"], ["town"], strict=True)}, r"\(parent, child\).* zip"),
        ({"required": ("age", "town")}, r"\(parent, child\).*'age'"),
    ],
)
def test_a_bad_parameter_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**params)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "params",
    [
        {"measure": "im_alpha", "alpha": np.array([2, 3], np.float32)},
        {"pseudocount": Decimal("0.5")},
        {"pseudocount": Fraction(1, 2)},
        {"pseudocount": np.longdouble(0.5)},
        {"class_order": [Decimal(0), Decimal(1), Decimal(2)]},
        {"class_order": pd.Index([0, 1, 2])},
        {"random_state": 10**30, "folds": 10**30, "max_states": 10**30, "tune": True},
        {"max_parents": 10**30, "max_candidates": 10**30},
        {"required": np.array([["class", "height"]]), "forbidden": set()},
        {"decision": {0: {2: Decimal(5)}}},
    ],
)
def test_an_odd_but_legal_parameter_fits_saves_and_loads(params, tmp_path):
    X, y = heights()
    model = quick(**params).fit(X[:60], y[:60])
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").predict_proba(X).tolist() == model.predict_proba(X).tolist()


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
