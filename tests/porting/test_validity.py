"""Each rule of section 10 of the specification has requests on both of its sides."""

import json
from pathlib import Path

import numpy as np
import pytest

from bnc_tools import check_port
from bnc_tools.porting import cases, confirm, oracle, protocol, shrink, validity
from tests.porting import find_vectors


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
