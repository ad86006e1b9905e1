"""Each section of the specification is tied to the vectors that hold a port to it."""

import re
import subprocess
from contextlib import closing

import pytest

from bnc_tools.porting import cases, compare, oracle, report, tiny
from bnc_tools.porting.process import Process
from tests.helpers import ROOT
from tests.porting import candidates, find_vectors
from tests.porting.helpers import VECTORS
from tests.porting.planted import MISTAKES, about, copy_and_patch, patches, plain_port, verdicts

RULES = patches("rules")
SECTIONS = re.split(r"^## \d+\. ", (ROOT / "docs/spec.md").read_text("utf-8"), flags=re.MULTILINE)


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


def test_every_planted_mistake_still_fits_its_port(tmp_path):
    copy_and_patch(tmp_path, None)
    others = set(MISTAKES.glob("*/*.patch")) - set(RULES.values())  # the rules are run above
    assert others
    for patch in others:
        check = ["git", "--git-dir=none", "apply", "--check", patch]
        assert subprocess.run(check, cwd=tmp_path).returncode == 0, patch.name
