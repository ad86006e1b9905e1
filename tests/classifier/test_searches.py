"""The choice of a search, the arcs that noise loses, and what a long search says."""

import logging
import warnings

import numpy as np
import pandas as pd
import pytest

import bnc_ref
from bnc_ref import datasets
from bnc_tools import BNClassifier
from bnc_tools.classifier import parameters, searches
from test_properties import close
from tests.helpers import PAPER, fitted, mixed_noise, naming


def test_the_reference_does_the_papers_searches():
    rows = datasets.artificial(20)[:400, 8:]
    ours = BNClassifier(start="naive_bayes", folds=4, pseudocount=1, **PAPER)
    ours.fit(rows[:, :-1], rows[:, -1])
    network = bnc_ref.learn(rows, pseudocount=1).network
    assert ours.predict_proba(rows[:, :-1]) == close(network.predict_proba(rows[:, :-1]))
    ants = BNClassifier("jaccard", search="abc_miner", folds=4, pseudocount=1, random_state=2)
    network = bnc_ref.learn_abc_miner(rows, measure="jaccard", pseudocount=1, seed=2).network
    assert ants.fit(rows[:, :-1], rows[:, -1])._fitted.network.graph == network.graph


def test_the_ants_take_no_required_arc():
    with pytest.raises(ValueError, match=naming("ABC-Miner", "require")):
        fitted(required=[("age", "town")], search="abc_miner")


ROWS = datasets.artificial(20)[:600, [2, 3, 6, 7, 8, 9, 10, 11, 12, 15, 18, 19]]
X, Y = ROWS[:, :-1], ROWS[:, -1]
OPTIONS = {"folds": 10, "pseudocount": 0.5}


@pytest.mark.parametrize(
    ("shape", "params", "advice"),
    [
        ((2000, 300, 3, 4), {}, "--max-candidates 8 .*max_candidates=8"),
        (
            (20_000, 16, 16, 26),
            {},
            "--alpha 26 --start naive_bayes .*alpha=26, start='naive_bayes'",
        ),
        ((2000, 100, 3, 4), {"search": "abc_miner"}, "--search hill_climb"),
    ],
)
def test_a_slow_fit_says_so_before_any_search(shape, params, advice, monkeypatch):
    n_rows, n, states, m = shape
    rows = np.random.default_rng(0).integers([states] * n + [m], size=(n_rows, n + 1))
    for name in ("conditional_mi", "learn", "learn_abc_miner"):
        monkeypatch.delattr(bnc_ref, name)
    said = rf"{n_rows} rows.* {n} columns.* {m} classes"
    with warnings.catch_warnings(), pytest.raises(UserWarning, match=f"{said}.*{advice}"):
        warnings.simplefilter("error")
        BNClassifier(**PAPER | params).fit(rows[:, :-1], rows[:, -1])


def test_no_option_is_advised_that_is_in_use_and_a_quick_fit_says_nothing():
    with pytest.warns(UserWarning, match=naming("1000000 rows", "400 columns")) as caught:
        narrow = BNClassifier(start="tan", alpha=2, max_candidates=4)
        searches.warn_if_slow([parameters.check(narrow.get_params())], 10**6, 400, 3)
    assert "--" not in str(caught[0].message)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        BNClassifier().fit(X, Y)


def test_progress_tells_each_step_s_start_alpha_and_score(caplog):
    with caplog.at_level(logging.DEBUG, "bnc_tools"):
        BNClassifier(start=["empty", "naive_bayes"], alpha=[5, 2]).fit(X, Y)
    climbs = [(2, "empty"), (2, "naive_bayes"), (5, "empty"), (5, "naive_bayes")]
    assert caplog.messages[:-1] == [
        f"start {start}, alpha {alpha}, step {i}, score {step.score:.3f}, search {k}/4"
        for k, (alpha, start) in enumerate(climbs, 1)
        for i, step in enumerate(bnc_ref.learn(ROWS, alpha=alpha, start=start, **OPTIONS).trace, 1)
    ]


def test_the_paper_s_search_finds_a_parity_of_three_columns():
    X = np.random.default_rng(0).integers(2, size=(1000, 5))
    y = X[:, :3].sum(axis=1) % 2
    assert BNClassifier("im_alpha").fit(X[:500], y[:500]).score(X[500:], y[500:]) == 1


def streets(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=2000)
    cause = np.where(rng.random(2000) < 0.4, y, rng.integers(4, size=2000))
    street = [f"s{k}" for k in rng.integers(500, size=2000)]
    return pd.DataFrame({"cause": cause, "street": street}), y


@pytest.mark.parametrize(
    "options", [{"measure": "cll"}, {"measure": "cll", "tune": True}, {"search": "abc_miner"}]
)
def test_a_column_of_many_valued_noise_does_no_harm_to_the_log_loss(options):
    (X, y), (new, true) = streets(0), streets(1)
    losses = []
    for columns in (["cause"], ["cause", "street"]):
        posterior = BNClassifier(**options).fit(X[columns], y).predict_proba(new[columns])
        losses.append(-np.log(posterior[range(2000), true]).mean())
    assert losses[1] == pytest.approx(losses[0], abs=0.003)


def test_a_tuned_model_gives_no_random_town_as_a_reason():
    for seed in range(4):
        table = mixed_noise([0.25] * 4, seed, 240)
        model = BNClassifier("cll", tune=True).fit(table.drop(columns="y"), table["y"])
        assert not model.explain(table)[:, 2].any()


def test_a_many_valued_column_keeps_its_arcs_if_it_tells_or_is_required():
    X, y = streets(0)
    assert ("class", "street") in BNClassifier("cll", required=[("class", "street")]).fit(
        X, y
    ).arcs_
    town = [f"{cause}-{i % 10}" for i, cause in enumerate(X["cause"])]
    copies = dict.fromkeys("abcd", town)  # each hides the others, and together they are too sure
    model = BNClassifier("cll", max_parents=0).fit(copies, y)
    assert model.arcs_ == [("class", name) for name in copies]
