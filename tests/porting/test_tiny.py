"""The tiny cases are valid and varied, and find a rare fault."""

from collections import Counter

import numpy as np
import pytest

import bnc_ref
from bnc_ref import measures
from bnc_tools.porting import oracle, protocol, tiny
from tests.porting.helpers import failure_of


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

    failure = failure_of(port, ops=["confusion_matrix"], sizes="small")
    assert ("tiny" in failure["case"], failure["seed"]) == (True, 0)
