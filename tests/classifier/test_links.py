"""Rows that are partly known: a column that another one repeats must still speak alone."""

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import SIGNS, clinic, in_pyagrum, links, peer_posterior


@pytest.mark.parametrize("seed", range(8))
def test_one_sign_alone_gives_the_share_of_such_rows_in_the_export_too(seed, tmp_path):
    X, ill = clinic(1000, seed)
    model = BNClassifier().fit(X, ill)
    network = in_pyagrum(model, tmp_path)
    for sign in SIGNS:
        ours = model.predict_proba([{sign: "yes"}], what_if=True)[0]
        assert ours[1] == close(ill[X[sign] == "yes"].mean(), 0.15)
        assert ours == close(peer_posterior(network, {sign: "yes"}), 1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_without_the_best_column_it_finds_what_a_model_of_the_others_finds(seed):
    (X, ill), (new, is_ill) = clinic(1000, seed), clinic(2000, 100)
    summed_out = BNClassifier().fit(X, ill).predict(new[SIGNS], what_if=True)
    refitted = BNClassifier().fit(X[SIGNS], ill).predict(new[SIGNS])
    assert summed_out[is_ill == 1].mean() > refitted[is_ill == 1].mean() - 0.1 > 0.7


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_edema_alone_points_to_the_last_stage_of_pbc(data_folder):
    """16 of the 20 such rows are in that stage, and 35% of all. The model goes part of the way."""
    table = pd.read_csv(data_folder / "everyday" / "pbc.csv").dropna(subset="stage")
    model = BNClassifier().fit(table.drop(columns="stage"), table["stage"])
    posterior = model.predict_proba([{"edema": 1}], what_if=True)[0]
    assert posterior.argmax() == 3 and posterior[3] > 0.45


def test_pyagrum_agrees_with_any_what_if_query_on_a_network_with_links(tmp_path):
    X, ill = clinic(1000, 0)
    BNClassifier().fit(X, ill).save(tmp_path / "m.json")
    model = load(tmp_path / "m.json")
    assert ("lab", "cough") in links(model)
    network = in_pyagrum(model, tmp_path)
    queries = X[:40].mask(np.random.default_rng(0).random((40, 4)) < 0.5)
    codes = model._fitted.codes(queries, what_if=True)
    for own, ours in zip(codes, model.predict_proba(queries, what_if=True), strict=True):
        evidence = {name: int(code) for name, code in zip(X, own, strict=True) if code >= 0}
        assert ours == close(peer_posterior(network, evidence), 1e-9)


def test_links_obey_the_rules_and_the_papers_searches_have_none():
    X, ill = clinic(1000, 0)

    def fitted(**params):
        return BNClassifier(**params).fit(X, ill)

    assert ("lab", "cough") in links(fitted())
    assert ("lab", "cough") not in fitted(forbidden=[("lab", "cough")]).arcs_
    for params in ({"max_parents": 0}, {"max_candidates": 0}):
        assert {parent for parent, _ in fitted(**params).arcs_} == {"class"}
    assert links(fitted(measure="im_alpha")) == links(fitted(tune=False)) == set()
