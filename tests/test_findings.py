"""No finding without evidence. A finding vanishes on noise, appears on a planted signal, and
survives changes that mean nothing. Each test runs on tables of several classes, shares and orders.
"""

import json
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from bnc_tools.classifier import decisions

pytestmark = pytest.mark.filterwarnings("ignore:The classes are nominal", "ignore:column '")


class Kind(NamedTuple):
    shares: list[float]
    ordinal: bool
    options: str


KINDS = {
    "two even": Kind([0.5, 0.5], True, "--alpha 2"),
    "two uneven": Kind([0.88, 0.12], True, "--measure cll --tune --decision im"),
    "three nominal": Kind([0.9, 0.07, 0.03], False, "--measure cll --decision im"),
    "five ordered": Kind([0.26, 0.17, 0.2, 0.19, 0.18], True, "--measure im --decision im"),
    "four nominal": Kind([0.25] * 4, False, "--measure im --tune --start naive_bayes"),
}
kinds = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def noise(kind, seed=0, n=600):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "cause": rng.integers(len(kind.shares), size=n),
            "weight": rng.normal(70, 10, n).round(1),
            "town": [f"town {k}" for k in rng.integers(40, size=n)],
            "y": rng.choice(len(kind.shares), n, p=kind.shares),
        }
    )


def planted(kind, seed=0, n=600):
    """In 97% of the rows, the cause copies the class."""
    table = noise(kind, seed, n)
    copies = np.random.default_rng([seed, 1]).random(n) < 0.97
    return table.assign(cause=table["y"].where(copies, table["cause"]))


class Findings(NamedTuple):
    is_better: bool
    factors: list[str]  # of `evaluate`
    shown: list[str]  # of the fitted model
    recall: list[float]


def findings(bnc, table, kind, *more):
    table.to_csv("t.csv", index=False)
    words = ["t.csv", "--target", "y", *kind.options.split(), *more]
    words += [] if kind.ordinal else ["--nominal"]
    found = json.loads(bnc("evaluate", *words, "--folds", 3, "--json")[1])
    (result,) = found["results"].values()
    assert not [text for text in found["warnings"] if "belong together" in text]
    assert bnc("fit", *words, "-o", "m")[0] == 0
    model = load("m")
    return Findings(
        is_better=found["differences"][-1]["im_interval"][1] < 0,  # than the best constant
        factors=[factor["column"] for factor in result["key_factors"]],
        shown=model.feature_names_in_[model.feature_importances_ > 0].tolist(),
        recall=result["recall"],
    )


@kinds
@pytest.mark.parametrize("seed", range(2))
def test_on_noise_there_is_no_gain_and_no_key_factor(kind, seed, bnc):
    assert findings(bnc, noise(kind, seed), kind)[:3] == (False, [], [])
    assert "none has a clear effect" in bnc("show", "m")[1]


@kinds
def test_a_planted_signal_is_a_gain_and_the_one_key_factor_and_finds_the_rare_class(kind, bnc):
    found = findings(bnc, planted(kind), kind)
    assert found[:3] == (True, ["cause"], ["cause"])
    assert min(found.recall) > 0.7


@kinds
def test_a_finding_survives_shuffled_rows_other_names_and_more_noise(kind, bnc):
    names = ["q", "B", "zz", "a", "m"][: len(kind.shares)]
    table = planted(kind).sample(frac=1, random_state=0).rename(columns={"cause": "z z"})
    days = np.random.default_rng(5).integers(150, size=len(table))
    table = table.assign(y=np.take(names, table["y"]), date=np.datetime64("2024-01-01") + days)
    order = ["--order", ",".join(names)] if kind.ordinal else []
    assert findings(bnc, table.iloc[:, ::-1], kind, *order)[:3] == (True, ["z z"], ["z z"])


@pytest.mark.parametrize(("icy", "dry"), [((70, 100), (30, 100)), ((15, 50), (28, 950))])
def test_a_clear_cause_is_found_in_few_rows_or_for_a_rare_class(icy, dry):
    """Each pair is crashes and trips. Fisher's exact p is under 1e-7 for both tables."""
    road = ["icy"] * icy[1] + ["dry"] * dry[1]
    y = np.concatenate([np.arange(trips) < crashes for crashes, trips in (icy, dry)])
    assert BNClassifier("cll").fit({"road": road}, y).feature_importances_[0] > 0


def test_a_search_among_many_columns_of_noise_finds_no_key_factor():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.integers([2, 3, 4, 5, 8] * 6, size=(300, 30))
        model = BNClassifier("cll").fit(X, rng.integers(2, size=300))
        assert not model.feature_importances_.any()


def test_a_cause_at_one_of_two_sites_in_alternate_rows_is_found():
    """Each cause decides the class in half of the rows."""
    rng = np.random.default_rng(0)
    site = np.arange(4000) % 2
    a, b = rng.integers(2, size=(2, 4000))
    arcs = [(name, "class") for name in ("site", "a", "b")]
    model = BNClassifier("im", required=arcs, start="empty")
    model.fit({"site": site, "a": a, "b": b}, np.where(site, a, b))
    assert model.feature_importances_[1:] == pytest.approx([math.log(2) / 2] * 2, abs=0.03)


def test_an_overconfident_model_still_shows_its_one_cause():
    """Six columns of noise are parents of the class too, so most of its cells have a row or two."""
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 8))
    y = np.where(rng.random(600) < 0.5, X[:, 0], rng.integers(2, size=600))
    arcs = [(f"x{i}", "class") for i in range(7)]
    model = BNClassifier("im", required=arcs, start="empty", pseudocount=0.01).fit(X, y)
    assert np.flatnonzero(model.feature_importances_).tolist() == [0]


def test_the_rule_im_keeps_the_common_class_on_noise_without_an_order():
    for seed in range(5):
        table = noise(KINDS["three nominal"], seed, 1000)
        X = table[["cause", "weight"]]
        model = BNClassifier("cll", class_order="nominal", decision="im").fit(X, table["y"])
        assert np.mean(model.predict(X) == 0) > 0.9


def test_the_rule_im_charges_an_error_without_an_order_as_between_two_ordered_classes():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 4, 500)
    posterior, y = np.column_stack([1 - p, p]), (rng.random(500) < p) * 1
    nominal, ordered = (decisions.im_costs(posterior, y, ordinal) for ordinal in (False, True))
    assert nominal == pytest.approx(ordered)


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
        table = noise(KINDS["four nominal"], seed, 240)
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


def test_show_gives_the_probabilities_for_each_state_of_a_key_factor(bnc):
    table = planted(KINDS["two even"])
    table = table.assign(cause=np.take(["dry", "icy"], table["cause"]))
    table[["cause", "y"]].to_csv("t.csv", index=False)
    bnc("fit", "t.csv", "--target", "y", "--measure", "cll", "-o", "m")
    shown = [line.split() for line in bnc("show", "m")[1].splitlines() if "cause = " in line]
    counts = pd.crosstab(table["cause"], table["y"])
    assert [(line[2], int(line[3])) for line in shown] == list(counts.sum(axis=1).items())
    counts += 2 * counts.sum() / len(table)  # each word's two prior rows
    expected = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    assert np.array(shown)[:, 4:].astype(float) == pytest.approx(expected, abs=0.003)


def test_show_picks_the_most_telling_of_many_states():
    rng = np.random.default_rng(0)
    road = rng.integers(30, size=3000)
    y = rng.random(3000) < np.where(np.isin(road, [17, 28]), 0.95, 0.1)
    text = BNClassifier("cll").fit({"road": [f"r{k}" for k in road]}, y).export()
    assert (text.count("road = "), "r17" in text, "r28" in text) == (6, True, True)
    assert "the 6 most telling of 30 states" in text
