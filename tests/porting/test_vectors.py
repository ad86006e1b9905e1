"""The vectors agree with the reference, with exact fractions and with the JavaScript port.

To add a vector, plant the misreading that it must catch in mistakes/rules, and run find_vectors.py.
"""

import copy
import json
import math
from collections import Counter

import jsonschema
import pytest

import test_properties as exact
from bnc_ref import measures, search
from bnc_tools import check_port
from bnc_tools.porting import cases, compare, oracle, protocol
from tests.porting.helpers import VECTORS, small_requests
from tests.porting.planted import fast_port, patches

BY_THE_PORT_ALONE = {"confusion_matrix", "auc", "algorithm_1", *protocol.OPTIONAL} - {"scores"}
EXACT_CONFUSIONS = {}  # the climbs by each measure are on the same rows, and share them


def test_the_reference_has_not_drifted_from_the_vectors():
    report = check_port(oracle.answer, random=0, sizes="small")
    assert (report.passed.total(), report.skipped.total()) == (len(VECTORS), 0)


def test_every_vector_is_described_and_every_operation_has_a_valid_and_an_invalid_one(bnc):
    document = json.loads(bnc("vectors")[1])
    every = document["vectors"] + document["optional_vectors"]
    assert (document["format"], len(every)) == (2, len(VECTORS))
    assert {vector["op"] for vector in document["vectors"]} == set(protocol.OPERATIONS)
    for vector in every:
        assert all(vector[key] for key in ("id", "source", "catches", "tolerance"))
        assert vector["op"] == vector["request"]["op"]
    kinds = {(vector["op"], vector["result"] is None) for vector in every}
    assert kinds == {(op, refused) for op in protocol.ALL_OPERATIONS for refused in (False, True)}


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

    known = EXACT_CONFUSIONS.setdefault(protocol.dumps([q["data"], q["folds"], options]), {})

    def confusion(g):  # most neighbours of a graph differ in no factor of the class
        factors = frozenset(exact.class_factors(g))
        if factors not in known:
            known[factors] = exact.exact_confusion(g, q["data"], q["folds"], **options)
        return known[factors]

    def loss(g):
        name, c = q["measure"], confusion(g)
        values = by_fractions("measures", confusion=c, alpha=q["alpha"], ordinal=q["ordinal"])
        values |= by_fractions("class_measures", confusion=c)
        return -values[name] if name in exact.HIGHER_IS_BETTER else values[name]

    def loss_within_limit(g):
        most = max(len(set(parents) - {len(g) - 1}) for parents in g)
        return loss(g) if q["max_parents"] is None or most <= q["max_parents"] else math.inf

    if op == "scores":
        graphs = [tuple(tuple(sorted(parents)) for parents in g) for g in q["graphs"]]
        return {"scores": list(map(loss, graphs)), "confusions": list(map(confusion, graphs))}
    if op == "cv_confusion":
        return {"confusion": confusion(graph)}
    way = exact.plain_climb(graph, loss_within_limit)
    trace = [{"score": loss(g)} for g in way]
    return {"trace": trace, "graph": way[-1], "confusion": confusion(way[-1])}


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, case in VECTORS.items()
        if case.expected and case.request["op"] not in BY_THE_PORT_ALONE
    ],
)
def test_exact_fractions_confirm_the_vector(name):
    case = VECTORS[name]
    exactly = by_fractions(case.op, **protocol.read_fields(case.request))
    confirmed = json.loads(json.dumps(exactly, default=float))
    assert compare.difference(confirmed, case.expected, 1e-12) is None


@pytest.mark.parametrize("name", ["narrow-tolerances", "wide-tolerances"])
def test_no_answer_hangs_on_rounding_near_a_tolerance(name, tmp_path, need, no_tiny_cases):
    need("node")
    report = check_port(fast_port(tmp_path, patches("right")[name]), random=200, sizes="small")
    assert (report.passed.total(), report.unchecked) == (len(VECTORS) + 280, [])


def test_no_roulette_of_a_vector_hangs_on_a_double_s_rounding_and_some_do_on_a_float_s(monkeypatch):
    roulette = search._roulette
    margins = []

    def watched(weights, bits):
        uniform = (copy.copy(bits).random_raw() >> 11) / 2**53
        margins.append(abs(weights.cumsum() / weights.sum() - uniform).min())
        return roulette(weights, bits)

    monkeypatch.setattr(search, "_roulette", watched)
    for case in cases.vectors(["abc_miner"]):
        oracle.draft(case.request)
    assert min(margins) > 1e-13
    assert sum(margin < 1e-8 for margin in margins) >= 4


def test_the_schema_takes_every_valid_request_and_reply_and_the_vectors_file(bnc):
    schema = json.loads(bnc("schema")[1])
    jsonschema.Draft202012Validator.check_schema(schema)

    def fits(name, value):
        part = {"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"}
        return jsonschema.Draft202012Validator(part).is_valid(value)

    document = json.loads(bnc("vectors")[1])
    assert fits("vectors", document)
    assert fits("vectors", document | {"format": 1, "vectors": document["vectors"][:1]})
    for request in small_requests(20):
        reply = oracle.answer(request)
        assert fits("request", request) and fits("reply", reply)
        assert fits(f"{request['op']}_result", reply["result"])
        for field in request:
            assert not fits("request", {k: v for k, v in request.items() if k != field})
            assert not fits("request", request | {field: "x"})
        for field in reply["result"]:
            assert not fits(f"{request['op']}_result", reply["result"] | {field: "x"})
    for reply in ({"error": "why"}, {"unsupported": True}, {"too_large": "rows"}):
        assert fits("reply", reply)
    assert not fits("reply", {}) and not fits("reply", {"result": {}, "error": "why"})
