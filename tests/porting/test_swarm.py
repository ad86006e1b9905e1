"""The swarm draws varied cases that a seed repeats, on random tables and on the user's."""

import zlib

import pytest

from bnc_ref import datasets
from bnc_tools import check_port
from bnc_tools.porting import confirm, protocol, swarm
from tests.porting.helpers import small_requests
from tests.porting.planted import about, fast_port, patches

pytestmark = pytest.mark.usefixtures("no_tiny_cases", "few_vectors")


BY_THE_SWARM = {k: patch for k, patch in patches("sizes").items() if "Rung" not in about(patch)}


@pytest.mark.usefixtures("no_ladders_and_little_patience")
def test_a_seed_gives_the_same_cases_whatever_else_is_asked():
    def cases(seed, ops):
        turns = [turn for turn in swarm.rounds(seed, ops) if turn.op == "posterior"][:8]
        return [protocol.dumps(case.request) for turn in turns for case in turn.cases()]

    assert (
        cases(3, ["posterior"]) == cases(3, list(protocol.OPERATIONS)) != cases(-3, ["posterior"])
    )
    assert zlib.crc32(protocol.dumps(list(small_requests(50))).encode()) == 1041978721


@pytest.mark.usefixtures("no_ladders_and_little_patience")
def test_a_sibling_differs_in_one_field_and_results_become_inputs():
    changed = set()
    fed = 0
    for turn in swarm.rounds(0, ["cv_confusion"]):
        first, sibling, *rest = turn.cases()
        changed.add(confirm._changed_fields(first.request, sibling.request))
        for case in rest:
            if case.op == "measures":
                assert case.request["confusion"] == first.expected["confusion"]
                fed += 1
    assert changed - {""} == set(protocol.OPERATIONS["cv_confusion"].fields)
    assert fed > 3


@pytest.mark.usefixtures("no_ladders_and_little_patience")
@pytest.mark.parametrize("name", BY_THE_SWARM)
def test_the_swarm_catches_what_no_ladder_is_built_for(name, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, BY_THE_SWARM[name])
    with pytest.raises(AssertionError, match=r"wrong alone(.|\n)*swarm case"):
        check_port(port, random=0, ops=["cv_confusion", "hill_climb"])


def test_the_user_s_table_gets_every_operation_with_varied_settings():
    rows = datasets.artificial(9)[:200, 14:]
    own = swarm.own_table(rows)
    ops = list(protocol.ALL_OPERATIONS)
    whole = [next(turn.cases()).request for turn in swarm.whole_table_rounds(own, 0, ops)]
    assert len(whole) == 8
    assert all((request["data"] == rows).all() for request in whole)
    turns = swarm.own_rounds(own, 0, ["hill_climb"])[:30]
    requests = [next(c.request for c in turn.cases() if c.op == "hill_climb") for turn in turns]
    for field in ("folds", "pseudocount", "start", "measure"):
        assert len({protocol.dumps(request[field]) for request in requests}) > 5
