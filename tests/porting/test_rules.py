"""Each section of the specification is tied to the vectors and cases that hold a port to it."""

import json
import re
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import bnc_ref
from bnc_ref import measures
from bnc_tools import check_port
from bnc_tools.porting import (
    cases,
    compare,
    confirm,
    ladders,
    lines,
    oracle,
    protocol,
    report,
    shrink,
    swarm,
    tiny,
    validity,
)
from bnc_tools.porting.process import Process
from test_properties import for_all, problems
from tests.porting import candidates, find_vectors
from tests.porting.planted import (
    MISTAKES,
    ROOT,
    about,
    copy_and_patch,
    patches,
    plain_port,
    verdicts,
)

VECTORS = {case.id: case for case in cases.vectors(protocol.ALL_OPERATIONS)}
RULES = patches("rules")
SECTIONS = re.split(r"^## \d+\. ", (ROOT / "docs/spec.md").read_text("utf-8"), flags=re.MULTILINE)


# Misreadings, and the vectors that catch them


def test_every_section_has_rules_and_every_rule_is_quoted_from_its_section():
    headers = [about(patch) for patch in RULES.values()]
    assert {int(own["Section"]) for own in headers} == set(range(1, len(SECTIONS)))
    for own in headers:
        assert own["Rule"] in " ".join(SECTIONS[int(own["Section"])].split())


@pytest.mark.parametrize("name", RULES)
def test_a_misreading_is_caught_by_a_vector_of_each_of_its_operations(name, tmp_path, need):
    need("node")
    own = about(RULES[name])
    vectors = [VECTORS[vector] for vector in own["Vector"].split()]
    assert [case.op for case in vectors] == own["Operation"].split()
    with closing(Process(plain_port(tmp_path, RULES[name]), timeout=30)) as port:
        assert compare.attempt(port, VECTORS["one-node"]).verdict == "agrees"
        outcomes = [compare.attempt(port, case) for case in vectors]
    for outcome in outcomes:
        assert outcome.verdict in verdicts(RULES[name])
    telling = [o for o in outcomes if not find_vectors.is_beside_a_turn(o.case.id)]
    if any(outcome.result and outcome.case.expected for outcome in telling):
        assert own["Mistake"] in report.possible_causes(outcomes)


PREDICTING = {"posterior", "cv_confusion", "hill_climb", "algorithm_1", "scores", "abc_miner"}
CANNOT_CHANGE = {
    "underflow": PREDICTING - {"posterior"},  # it changes no prediction
    # These need the class to have parents, which it never has in a colony.
    "absent-class-ruled-out-by-its-prior": {"abc_miner"},
    "class-ruled-out-by-its-factor": {"abc_miner"},
}


def test_each_rule_of_section_4_has_a_vector_in_every_operation_that_it_can_change():
    for name, patch in RULES.items():
        if about(patch)["Section"] == "4":
            ops = set(about(patch)["Operation"].split())
            assert ops == PREDICTING - CANNOT_CHANGE.get(name, set()), name


def test_each_operation_with_folds_has_vectors_and_tiny_cases_that_leave_one_out():
    for op in PREDICTING - {"posterior"}:
        for own in (cases.vectors([op]), tiny.cases(op, 60, 0)):
            folds = [case.request["folds"] for case in own if case.expected]
            assert any(len(set(numbers)) == len(numbers) > 4 for numbers in folds), op


def test_each_mistake_that_a_vector_lists_is_a_patch_that_names_the_vector():
    named = {
        (own["Mistake"], v) for own in map(about, RULES.values()) for v in own["Vector"].split()
    }
    assert {(mistake, case.id) for case in VECTORS.values() for mistake in case.mistakes} <= named


@pytest.mark.parametrize("below", [name for name in VECTORS if name.endswith("-below")])
def test_the_two_vectors_of_a_turn_differ_by_a_hair_and_have_different_answers(below):
    pair = VECTORS[below], VECTORS[below.removesuffix("below") + "above"]
    assert compare.difference(*(case.request for case in pair), 0)
    for field in ("alpha", "pseudocount"):
        a, b = (case.request.get(field, 0) for case in pair)
        assert a == pytest.approx(b, rel=1e-5)
    assert compare.difference(*(candidates.without_fractions(case.expected) for case in pair), 0)


@pytest.mark.parametrize("name", find_vectors.winners())
def test_each_alpha_of_the_grid_and_each_place_among_the_starts_wins_in_a_vector(name):
    assert name in find_vectors.who_wins(oracle.draft, VECTORS[name].request)


def test_a_port_may_decline_the_vectors_that_are_marked_large():
    def port(request):
        reply = oracle.draft(request)
        if "result" in reply and find_vectors.is_large(request):
            return {"too_large": "60 rows, 5 classes"}
        return reply

    large = {case.op for case in VECTORS.values() if case.is_large}
    unchecked = check_port(port, ops=large, random=0, sizes="small").unchecked
    assert len(unchecked) == sum(case.is_large for case in VECTORS.values()) > 0
    with pytest.raises(AssertionError, match="refused a valid request"):
        check_port(port, ops=["tan"], random=0, sizes="all")


def test_every_planted_mistake_still_fits_its_port(tmp_path):
    copy_and_patch(tmp_path, None)
    for patch in MISTAKES.glob("*/*.patch"):
        if patch.parent.name != "rules":  # those are run above
            subprocess.run(["git", "apply", "--check", patch], cwd=tmp_path, check=True)


# Tiny cases


@pytest.mark.parametrize("op", protocol.ALL_OPERATIONS)
def test_tiny_cases_are_valid_and_depend_on_the_seed(op):
    first, again, other = (list(tiny.cases(op, 10, seed)) for seed in (1, 1, 2))
    assert all(case.expected for case in first + other)
    assert [c.request for c in first] == [c.request for c in again] != [c.request for c in other]


def test_tiny_climbs_have_every_measure_and_many_ties_zeros_and_absent_classes():
    seen = Counter()
    for case in tiny.cases("hill_climb", 200, 0):
        q = case.request
        posterior = bnc_ref.cv_posterior(
            q["start"], q["data"], q["folds"], cardinalities=q["cardinalities"]
        )
        second, best = np.sort(posterior)[:, -2:].T
        seen[q["measure"]] += 1
        seen["a tie"] += np.isclose(second, best).any()
        seen["a zero"] += not posterior.all()
        seen["an absent class"] += len({row[-1] for row in q["data"]}) < q["cardinalities"][-1]
        seen["a step"] += len(case.expected["trace"]) > 1
    assert all(seen.pop(name) >= 5 for name in measures.NAMES)
    assert min(seen.values()) >= 50


def test_a_fault_of_one_request_in_fifty_is_found_by_the_tiny_cases():
    def port(request):
        reply = oracle.answer(request)
        if "result" in reply and len(request["y_true"]) == 15 and request["n_classes"] == 4:
            reply["result"]["confusion"][0][0] += 1
        return reply

    with pytest.raises(AssertionError, match=r"from tiny case \d+ of seed 0"):
        check_port(port, ops=["confusion_matrix"], sizes="small")


# Section 10


def test_each_kind_of_invalid_request_is_a_vector():
    assert [case.id for case in find_vectors.lacking_validity()] == []


@pytest.mark.parametrize("op", protocol.ALL_OPERATIONS)
def test_each_wrong_type_and_each_number_past_a_bound_is_refused_at_every_place(op):
    wrong = ("missing", "as a", "as null", "in a list", "infinite", "below", "above", "2^")
    nullable = {"max_parents", "alphas"} if op in protocol.CLIMBS else set()
    places = set()
    for change in validity.changes(op):
        if change.how.startswith(wrong):
            places.add(change.field + change.where)
            is_valid = change.how == "as null" and change.field + change.where in nullable
            assert bool(change.case(op).expected) == is_valid, change

    def places_in(name, value):
        yield name
        for i, item in enumerate(value if isinstance(value, list) else ()):
            yield from places_in(f"{name}[{i}]", item)

    fields = validity.Change("", "unchanged", {}).request(op)
    assert oracle.draft(fields)["result"]
    del fields["op"]
    assert places == {place for item in fields.items() for place in places_in(*item)}


@pytest.mark.parametrize("op", protocol.ALL_OPERATIONS)
@pytest.mark.parametrize("oddity", ["written as 2.0", "of other operations, as None"])
def test_a_wrong_result_for_an_odd_but_valid_request_gets_a_report(op, oddity, monkeypatch):
    monkeypatch.setattr(validity, "changes", lambda _: [])
    (odd,) = (case for case in validity.small_cases(op) if oddity in case.id)
    monkeypatch.setattr(validity, "small_cases", lambda _: [odd])
    monkeypatch.setattr(cases, "vectors", lambda _: [])
    monkeypatch.setattr(confirm, "SECONDS_TO_REPEAT", 0)
    monkeypatch.setattr(shrink, "SECONDS_TO_SHRINK", 0.1)

    def port(request):
        reply = oracle.draft(request)
        if json.dumps(request) == json.dumps(odd.request):
            return {"result": {name: value * 2 or 1 for name, value in reply["result"].items()}}
        return reply

    with pytest.raises(AssertionError, match=rf"disagrees on {op}(.|\n)*{oddity}"):
        check_port(port, ops=[op], random=10, sizes="small")


def test_a_port_whose_whole_numbers_wrap_at_64_bits_fails():
    def wrapped(digits):
        return (int(digits) + 2**63) % 2**64 - 2**63

    def port(request):
        return oracle.draft(json.loads(json.dumps(request), parse_int=wrapped))

    with pytest.raises(AssertionError, match=r"section 10(.|\n)*2\^64 more"):
        check_port(port, ops=["confusion_matrix"], random=1, sizes="small")


def test_an_infinite_number_travels_as_json_and_its_failure_replays(tmp_path):
    def port(request):
        return oracle.answer(request | {"alpha": 1} if request.get("alpha") == np.inf else request)

    with pytest.raises(AssertionError, match=r'section 10(.|\n)*"alpha": 1e999') as caught:
        check_port(port, ops=["measures"], random=1, sizes="small")
    assert protocol.parse(Path(caught.value.report.replay).read_bytes())["alpha"] == np.inf
    with pytest.raises(AssertionError, match="must refuse this"):
        check_port(port, replay=caught.value.report.replay)


def test_the_valid_side_of_a_large_bound_may_be_declined_unless_all_are_demanded(monkeypatch):
    monkeypatch.setattr(ladders, "LADDERS", [])
    monkeypatch.setattr(swarm, "REGIONS", [])

    def port(request):
        return {"error": "no"} if request.get("n_classes") == 1000 else oracle.answer(request)

    options = {"ops": ["stratified_folds"], "random": 1}
    assert check_port(port, sizes="small", **options).unchecked == []
    (sentence,) = check_port(port, **options).unchecked
    assert sentence.startswith("stratified_folds with n_classes at 1,000, as it refused")
    with pytest.raises(AssertionError, match="refused a valid request"):
        check_port(port, sizes="all", **options)


# Section 9


@pytest.mark.parametrize("name", patches("lines"))
def test_a_misreading_of_the_protocol_is_caught_by_its_line(name, tmp_path, need):
    need("node")
    patch = patches("lines")[name]
    with closing(Process(plain_port(tmp_path, patch), timeout=3)) as port:
        fault = lines.first_fault(port, VECTORS["orientation"], says_unsupported=True)
    assert fault.line.name == about(patch)["Line"]


def test_a_mishandled_line_is_shown_as_it_was_sent(bnc, tmp_path, need, no_tiny_cases, few_vectors):
    need("node")
    port = plain_port(tmp_path, patches("lines")["crash-on-null"])
    status, out, _ = bnc("check", "--json", "--random", 1, "--", *port)
    failure = json.loads(out)["failure"]
    assert (status, failure["verdict"], failure["case"]) == (1, "crashed", "null for a request")
    assert re.search(r'section 9\.(.|\n)*\n"null\\n"\n', failure["text"])


def test_a_port_that_errs_on_the_optional_operations_may_err_on_unknown_ones(
    tmp_path, need, no_tiny_cases, few_vectors
):
    need("node")
    port = plain_port(tmp_path, patches("right")["never-heard-of-section-11"])
    assert set(check_port(port, random=1, sizes="small").passed) == set(protocol.OPERATIONS)


# Section 7's recipe for 32-bit floats


@pytest.mark.parametrize("n_factors", [2, 20, 1000])
def test_a_sum_in_32_bits_errs_by_no_more_than_the_bound(n_factors):
    rng = np.random.default_rng(0)
    theta = rng.random((2000, n_factors)) ** rng.choice([1e-6, 1, 30], (2000, 1))
    theta[::2] = theta[::2, :1]  # equal terms round in the same direction
    logs = np.log(theta)
    in_32_bits = logs.astype(np.float32).cumsum(axis=1, dtype=np.float32)[:, -1]
    share_of_bound = abs(in_32_bits - logs.sum(axis=1)) / (n_factors * 2**-23 * abs(in_32_bits))
    assert 0.05 < share_of_bound.max() <= 1


@for_all(problems())
def test_a_row_that_leads_by_the_margin_in_32_bits_has_the_prediction_of_section_4(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    c = len(graph) - 1
    families = [(*graph[i], i) for i in range(c + 1) if c in (i, *graph[i])]
    for *x, _ in rows:
        v = np.array([[*x, k] for k in range(network.cardinalities[c])])
        theta = np.array([network.theta(family[-1], v[:, family]) for family in families])
        zeros = (theta == 0).sum(axis=0)
        if options["pseudocount"] == 0:
            zeros[~np.isin(v[:, -1], [row[-1] for row in rows])] = c + 2
        sums = np.log(np.where(theta, theta, 1)).astype(np.float32).sum(axis=0, dtype=np.float32)
        sums = np.where(zeros == zeros.min(), sums.astype(float), -np.inf)
        second, best = np.sort(sums)[-2:]
        if best - second > 1e-9 + 2 * len(families) * 2**-23 * abs(best):
            assert network.predict([x])[0] == sums.argmax()


def test_a_port_that_follows_the_recipe_passes(tmp_path, need):
    """Without its third step it does not: see close-rows-not-done-again.patch."""
    need("node")
    port = plain_port(tmp_path, patches("right")["sums-in-32-bits"])
    assert check_port(port, ops=["cv_confusion", "hill_climb"], sizes="small").unchecked == []
