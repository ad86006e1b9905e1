"""A model as text, DOT and XMLBIF. Graphviz and pyAgrum read the last two."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from bnc_ref import datasets
from bnc_tools import BNClassifier
from test_properties import close
from tests.helpers import (
    ORDER,
    SUMMED_OUT,
    clinic,
    fitted,
    in_pyagrum,
    links,
    naming,
    patients,
    peer_posterior,
    planted,
    survey,
    wide_model,
)


@pytest.mark.parametrize("letter", ["a", "&", "\\", "\U0001f600"])
def test_graphviz_draws_a_very_long_name_and_state(letter, need):
    need("dot")
    long = letter * 20_000
    dot = BNClassifier().fit({long: [long, "b"] * 5}, [0, 1] * 5).export("dot")
    assert b"</svg>" in subprocess.check_output(["dot", "-Tsvg"], input=dot.encode())


def test_the_text_and_the_picture_tell_links_from_the_other_arcs():
    model = BNClassifier().fit(*clinic(1000, 0))
    graph, of_links = model.export().split("Graph:")[1].split("Links")

    def arcs(text):
        found = re.findall(r"(\w+) -> (.+)", text)
        return {(parent, child) for parent, children in found for child in children.split(", ")}

    assert arcs(of_links) == links(model) != set()
    assert arcs(graph) == set(model.arcs_) - links(model)
    assert model.export("dot").count("dashed") == len(links(model))


AWKWARD = [
    "a,b",
    "a_b",
    "x y",
    "x  y",
    "x y ",
    "<=5",
    "Zürich",
    '"q"',
    "&amp;",
    "\\",
    "\x01",
    "(missing)",
]


def test_a_backslash_in_a_tooltip_is_drawn_as_typed(need):
    need("dot")
    states = ["CORP\\Nina", "C:\\new\\Go", "a&amp;b", "end\\"]
    dot = BNClassifier().fit({"user": states * 4}, [0, 1] * 8).export("dot")
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=dot.encode()))
    tips = [a.get("{http://www.w3.org/1999/xlink}title") for a in svg.findall(".//{*}a")]
    assert " | ".join(sorted(states)) in tips


def test_pyagrum_s_exact_inference_matches_ours(tmp_path):
    rows = datasets.artificial(20)
    X = pd.DataFrame(rows[:, :-1], columns=[f"v{i}" for i in range(19)])
    model = BNClassifier(required=[("v7", "class"), ("v8", "class")]).fit(X, rows[:, -1])
    network = in_pyagrum(model, tmp_path)
    queries = X[:60].mask(
        np.random.default_rng(0).random((60, 19)) < np.linspace(0, 1, 60)[:, None]
    )
    with pytest.warns(UserWarning, match=SUMMED_OUT):
        ours = model.predict_proba(queries)
    for (_, query), posterior in zip(queries.iterrows(), ours, strict=True):
        evidence = {name: str(int(code)) for name, code in query.dropna().items()}
        assert posterior == close(peer_posterior(network, evidence), 1e-9)


def awkward_model():
    states = [*AWKWARD, None] * 6
    X = {name: np.roll(np.array(states, object), i).tolist() for i, name in enumerate(AWKWARD[:11])}
    arcs = [("class", name) for name in X]
    return BNClassifier("acc", class_order="nominal", required=arcs).fit(X, (AWKWARD[5:8] * 26))


def test_awkward_names_stay_distinct_in_xmlbif(tmp_path):
    model = awkward_model()
    network = in_pyagrum(model, tmp_path)
    assert network.size() == 12
    assert {"a,b", "a_b", "x y", "<=5", "Zürich", '"q"', "&amp;", "\\"} < network.names()
    states = network.variable("<=5").labels()
    assert len(set(states)) == 13
    for state in ["a,b", "a_b", "x y", "<=5", "Zürich", '"q"', "&amp;", "(missing)"]:
        ours = model.predict_proba({"<=5": [state]}, what_if=True)[0]
        assert ours == close(peer_posterior(network, {"<=5": state}), 1e-9)


def test_graphviz_draws_the_dot_with_every_name_as_it_is(need):
    need("dot")
    model = awkward_model()
    svg = subprocess.run(["dot", "-Tsvg"], input=model.export("dot").encode(), capture_output=True)
    assert (svg.returncode, svg.stderr) == (0, b"")
    drawn = [node.text for node in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]
    assert len(set(drawn)) == 12
    assert {"a,b", "a_b", "x y", "<=5", "Zürich", '"q"', "&amp;", "\\", "class"} < set(drawn)
    assert svg.stdout.count(b'class="edge"') == len(model.arcs_)


def test_the_empty_graph_predicts_the_prior_and_exports_every_node(tmp_path):
    X, y = patients()
    nodes = [*X, "severity"]
    model = fitted(forbidden=[(a, b) for a in nodes for b in nodes])
    prior = (y.value_counts() + 0.5) / (len(y) + 1.5)
    assert model.predict_proba(X[:1])[0] == close(prior.sort_index().to_numpy())
    network = in_pyagrum(model, tmp_path)
    assert (network.names(), network.sizeArcs()) == (set(nodes), 0)
    assert peer_posterior(network, {}, "severity") == close(prior[ORDER].to_numpy())
    assert all(f'label="{name}"' in model.export("dot") for name in nodes)
    assert "no arcs" in model.export()


def test_a_huge_table_is_saved_sparse_and_refused_dense(tmp_path):
    model = wide_model()[0]
    model.save(tmp_path / "m.json")
    assert (tmp_path / "m.json").stat().st_size < 20_000
    with pytest.raises(ValueError, match=naming("'class'", "107495424 cells", "max_parents")):
        model.export("xmlbif")


def test_a_tuned_model_is_one_network_whose_export_pyagrum_reads_alike(tmp_path):
    X, y = survey(600, 0)
    X.loc[::9, "p"] = None
    arcs = [("p", "class"), ("q", "r"), ("p", "r"), ("word", "r"), ("class", "r")]
    model = BNClassifier(tune=True, required=arcs).fit(X, y)
    network, variables = in_pyagrum(model, tmp_path), model._fitted.variables
    queries = X[:30].mask(np.random.default_rng(0).random((30, 5)) < 0.4)
    for i, ours in enumerate(model.predict_proba(queries, what_if=True)):
        evidence = {
            v.name: int(v.codes(np.array([value], object if v.schema.is_text else float))[0])
            for v in variables
            if not pd.isna(value := queries[v.name][i])
        }
        assert ours == close(peer_posterior(network, evidence), 1e-9)


def test_show_gives_the_probabilities_for_each_state_of_a_key_factor(bnc):
    table = planted([0.5, 0.5])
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
    assert naming("road", 6, "30 states").search(text)
