"""The vectors agree with the reference and with exact fractions, and catch what they claim to."""

import json
from collections import Counter
from contextlib import closing

import pytest

import test_properties as exact
from bnc_ref import measures
from bnc_tools import check_port
from bnc_tools.porting import cases, check, oracle
from bnc_tools.porting.process import Process
from tests.porting.mistakes import MISTAKES, PORT, edited_port

VECTORS = {case.id: case for case in cases.vectors()}


def test_the_reference_has_not_drifted_from_the_vectors():
    report = check_port(oracle.answer, random=0)
    assert (report.passed.total(), report.skipped.total()) == (len(VECTORS), 0)


def test_every_vector_is_described_and_every_operation_has_a_valid_and_an_invalid_one(bnc):
    document = json.loads(bnc("vectors")[1])
    assert (document["format"], len(document["vectors"])) == (1, len(VECTORS))
    for vector in document["vectors"]:
        assert all(vector[key] for key in ("id", "source", "catches", "tolerance"))
        assert vector["op"] == vector["request"]["op"]
    kinds = {(vector["op"], vector["result"] is None) for vector in document["vectors"]}
    assert kinds == {(op, refused) for op in oracle.OPERATIONS for refused in (False, True)}


def by_fractions(op, **q):
    """The part of a result that the plain-loop oracle can give."""
    options = {key: q.get(key) for key in ("cardinalities", "pseudocount")}
    graph = tuple(tuple(sorted(parents)) for parents in q.get("graph", q.get("start", ())))
    if op in ("measures", "class_measures"):
        values = exact.plain_measures(q["confusion"], q.get("alpha", 1))
        if q.get("ordinal") is False:
            values.update({name: values[name] - values["es"] for name in ("im", "im_alpha")})
        names = measures.NAMES[:8] if op == "measures" else measures.NAMES[8:]
        return {name: float(values[name]) for name in names}
    if op == "family_counts":
        families = [(*parents, node) for node, parents in enumerate(graph)]
        seen = [
            sorted(Counter(tuple(v[i] for i in f) for v in q["data"]).items()) for f in families
        ]
        return {
            "families": [{"states": [k for k, _ in s], "counts": [n for _, n in s]} for s in seen]
        }
    if op == "posterior":
        rows = [exact.exact_posterior(graph, q["data"], x, **options) for x in q["queries"]]
        return {"posterior": rows, "predicted": list(map(exact.exact_prediction, rows))}
    if op == "neighbors":
        return {"neighbors": [{"move": m, "graph": g} for m, g in exact.plain_neighbors(graph)]}

    def confusion(g):
        return exact.exact_confusion(g, q["data"], q["folds"], **options)

    def loss(g):
        name, c = q["measure"], confusion(g)
        values = by_fractions("measures", confusion=c, alpha=q["alpha"], ordinal=q["ordinal"])
        values |= by_fractions("class_measures", confusion=c)
        return -values[name] if name in exact.HIGHER_IS_BETTER else values[name]

    def within_limit(move, g):
        most = max(len(set(parents) - {len(g) - 1}) for parents in g)
        return q["max_parents"] is None or most <= q["max_parents"]

    if op == "cv_confusion":
        return {"confusion": confusion(graph)}
    way = exact.plain_climb(graph, loss, within_limit)
    trace = [{"score": loss(g)} for g in way]
    return {"trace": trace, "graph": way[-1], "confusion": confusion(way[-1])}


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, case in VECTORS.items()
        if case.expected and case.request["op"] not in ("confusion_matrix", "auc", "algorithm_1")
    ],
)
def test_exact_fractions_confirm_the_vector(name):
    case = VECTORS[name]
    confirmed = json.loads(json.dumps(by_fractions(**case.request), default=float))
    assert check._difference(confirmed, case.expected, 1e-12, "result") is None


def test_the_port_written_from_the_specification_passes(need):
    need("node")
    report = check_port(["node", PORT], random=1000)
    assert (report.passed.total(), report.skipped.total()) == (len(VECTORS) + 1000, 0)


@pytest.mark.parametrize("factor", [0.1, 10])
def test_no_answer_hangs_on_rounding_near_a_tolerance(factor, tmp_path, need):
    need("node")
    edits = [(f"= {t};", f"= {t} * {factor};") for t in ("1e-9", "1e-12")]
    assert (
        check_port(edited_port(tmp_path, *edits), random=200).passed.total() == len(VECTORS) + 200
    )


@pytest.mark.parametrize("name", MISTAKES)
def test_a_porting_mistake_is_caught_by_its_vector(name, tmp_path, need):
    need("node")
    with closing(Process(edited_port(tmp_path, MISTAKES[name]), timeout=30)) as port:
        assert check._try(port, VECTORS[name]).verdict == "disagrees"
        assert check._try(port, VECTORS["one-node"]) == "passed"
