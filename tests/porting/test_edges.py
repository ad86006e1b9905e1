"""A right port never fails by rounding, and the oracle's answer is the literal one."""

import json

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_ref import datasets
from bnc_tools import check_port
from bnc_tools.porting import cases, compare, edges, ladders, oracle, protocol
from bnc_tools.porting.process import Function
from test_properties import for_all, lists


def literal(request):
    return oracle._reply(request, literal=True)


@st.composite
def searches_near_the_edge(draw):
    """With a pseudocount a, classes that tie on their counts are a multiple of a apart."""
    rows = draw(st.lists(lists(st.integers(0, 1), 4), min_size=6, max_size=10))
    data = np.array(rows * draw(st.sampled_from([1, 25])))
    folds = np.resize([0, 1, *draw(lists(st.integers(0, 1), len(rows) - 2))], len(data))
    pseudocount = draw(st.sampled_from([1e-9, 2e-9, 5e-10])) * (len(data) // len(rows))
    fields = ladders.problem(
        data,
        folds,
        pseudocount=pseudocount,
        start=bnc_ref.search.naive_bayes(4),
        measure=draw(st.sampled_from(["acc", "im"])),
        max_parents=3,
    )
    op = draw(st.sampled_from([*protocol.SEARCHES, "cv_confusion", "scores"]))
    return json.loads(protocol.dumps(protocol.request_for(op, fields)))


@for_all(searches_near_the_edge())
def test_on_the_edge_the_oracle_is_literal_and_no_right_port_is_blamed(asked):
    assert oracle.answer(asked) == literal(asked)
    case = cases.generated("", asked)
    rights = [literal(asked)]
    for factor in (0.9, 1.1):  # as another port's rounding may move the tolerance
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(bnc_ref, "CLASS_TOLERANCE", factor * 1e-9)
            rights.append(literal(asked))
    for reply in rights:
        verdict = compare.literally(compare.judge(case, reply["result"])).verdict
        assert verdict in ("agrees", "on the edge")


@pytest.fixture(scope="module")
def parting():
    """A search in which the fast scorer's rounding changes the matrix of a move that it does not
    take, so that every step of its own way holds."""
    data = ladders._from_digits("01000000", "11111100", "10110101", "10110000")
    start = bnc_ref.search.naive_bayes(4)
    fields = ladders.problem(data, np.arange(8) % 2, pseudocount=2e-9, start=start, measure="acc")
    request = json.loads(protocol.dumps(protocol.request_for("hill_climb", fields)))
    assert oracle._steps_hold(request, oracle.draft(request)["result"])
    return request


def test_the_oracle_is_literal_where_rounding_touches_a_loser_alone(parting):
    assert oracle.answer(parting) == literal(parting) != oracle.draft(parting)


@pytest.mark.parametrize("port", [literal, oracle.draft])
def test_a_replay_on_the_edge_passes_either_answer(port, parting, tmp_path):
    (tmp_path / "case.json").write_text(json.dumps(parting, indent=1))
    report = check_port(port, replay=tmp_path / "case.json")
    assert any("on the edge" in sentence for sentence in report.unchecked) == (port is literal)


@pytest.mark.parametrize("op", protocol.SEARCHES)
def test_a_fault_of_the_fast_scorer_is_never_held_against_a_port(op, monkeypatch):
    rows = datasets.artificial(9)[:300, 16:]
    request = protocol.request_for(op, ladders.problem(rows, np.arange(300) % 2, max_parents=2))
    right = oracle.answer(request)
    assert not edges.is_on_edge(request)
    monkeypatch.setattr(bnc_ref, "_UNIT", 1)  # spoils the fast scorer alone
    assert oracle.draft(request) != right == oracle.answer(request)
    outcome = compare.judge(cases.generated("", request), right["result"])
    assert (outcome.verdict, compare.literally(outcome).verdict) == ("disagrees", "agrees")


def test_just_the_edge_is_excused_and_there_just_the_prediction():
    def verdict(pseudocount, **wrong):
        """Class 1 leads by the pseudocount, and the port gives the other answer."""
        request = {"op": "posterior", "data": [[0, 0], [0, 1], [1, 1]], "cardinalities": [3, 2]}
        request |= {"graph": [[1], []], "queries": [[0]], "pseudocount": pseudocount}
        result = oracle.answer(request)["result"]
        result |= {"predicted": [1 - result["predicted"][0]], **wrong}
        port = Function(lambda _: {"result": result})
        return compare.literally(compare.attempt(port, cases.generated("", request))).verdict

    assert [verdict(a) for a in (1e-10, 1e-9, 1e-8)] == ["disagrees", "on the edge", "disagrees"]
    assert verdict(1e-9, posterior=[[0.4, 0.6]]) == "disagrees"


def test_two_scores_a_tolerance_apart_are_on_the_edge():
    """The one move that matters gains in IM and loses a row, so some alpha makes it all but tie."""
    data = ladders._alphas(3, None)["data"]
    fields = ladders.problem(data, np.arange(12) % 2, measure="im_alpha")
    scorer = bnc_ref.Scorer(data, fields["folds"])
    empty = bnc_ref.search.empty_graph(3)
    matrices = [scorer.confusions([empty])[0], *scorer.after(empty, bnc_ref.search.moves(empty))]
    im, acc = bnc_ref.measures.im(matrices), bnc_ref.measures.acc(matrices)
    i = acc.argmax()
    j = im.argmin()
    for gap, expected in [(1e-12, True), (1e-9, False)]:
        alpha = float(np.exp((im[i] - im[j] + gap) / (acc[i] - acc[j])))
        request = protocol.request_for("hill_climb", fields | {"alpha": alpha})
        assert edges.is_on_edge(request) == expected
