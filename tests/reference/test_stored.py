"""`Network.to_dict` and `Network.from_dict`."""

import copy
import json

import pytest

import bnc_ref
from bnc_ref import Network
from test_properties import close

ROWS = [[0, 0, 0], [0, 1, 0], [0, 1, 0], [1, 1, 1], [2, 0, 1]]
FORMAT_1 = {
    "format": 1,
    "graph": [[2], [0, 2], []],
    "cardinalities": [3, 2, 2],
    "pseudocount": 1.0,
    "families": [
        {"states": [[0, 0], [1, 1], [1, 2]], "counts": [3, 1, 1]},
        {"states": [[0, 0, 0], [0, 0, 1], [1, 1, 1], [2, 1, 0]], "counts": [1, 2, 1, 1]},
        {"states": [[0], [1]], "counts": [3, 2]},
    ],
}


def test_format_1_is_written_in_plain_types_and_read():
    written = bnc_ref.fit(FORMAT_1["graph"], ROWS, pseudocount=1).to_dict()
    assert repr(written) == repr(FORMAT_1)
    joint = [4 / 7 * 4 / 6 * 3 / 5, 3 / 7 * 1 / 5 * 1 / 2]
    posterior = Network.from_dict(FORMAT_1).predict_proba([[0, 1]])[0]
    assert posterior == close([p / sum(joint) for p in joint])


def test_another_writer_may_spell_whole_numbers_as_it_likes_and_add_keys():
    respelt = FORMAT_1 | {"pseudocount": 1, "names": ["a", "b", "class"]}
    respelt["families"] = json.loads(json.dumps(FORMAT_1["families"]), parse_int=float)
    assert Network.from_dict(respelt).to_dict() == FORMAT_1


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*place, key))


def damaged(place, value):
    """With this value at that place, or for `...` without the item there."""
    holder = {"all": copy.deepcopy(FORMAT_1)}
    *way, last = ("all", *place)
    inner = holder
    for key in way:
        inner = inner[key]
    if value is ...:
        del inner[last]
    else:
        inner[last] = value
    return holder.get("all")


@pytest.mark.parametrize(
    "junk",
    [..., None, "1", -1, 10**30, float("nan"), float("inf"), {}, [[[]]], [None], ""],
    ids=repr,
)
def test_junk_or_a_gap_at_any_place_is_refused(junk):
    for place in places(FORMAT_1):
        with pytest.raises(ValueError, match=r"this dict is not from Network\.to_dict: "):
            Network.from_dict(damaged(place, junk))


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["format"], 2, "its format is 2, and this release reads 1"),
        (["format"], True, "format is True"),
        (["graph"], ..., "the key 'graph' is missing"),
        (["graph", 1], [2, 0], "parents for each node, in rising order"),
        (["graph", 2], [0], "cycle"),
        (["graph", 0], [], "node 0's list of states has 2 columns"),
        (["cardinalities", 0], 2, "node 0's list of states holds 2"),
        (["cardinalities", 2], 1001, "2 to 1000 classes"),
        (["families", 2, "counts", 0], 0, "node 2's counts must be a list of whole numbers from 1"),
        (["families", 2, "counts", 0], 2.5, "node 2's counts must be a list of whole numbers"),
        (["families", 1, "counts", 0], 2, "nodes 0 and 1 have different totals"),
        (["families", 2, "counts"], [2, 3], "node 0 and its parent 2 disagree"),
        (["families", 2, "states"], [[1], [0]], "node 2's states must be distinct and sorted"),
        (["families", 2, "states"], [[0], [0]], "node 2's states must be distinct and sorted"),
    ],
)
def test_damage_is_named(place, value, cause):
    with pytest.raises(ValueError, match=cause):
        Network.from_dict(damaged(place, value))


def test_swapped_counts_load_where_no_other_family_disagrees():
    """The docs say so, since a reader must not take `from_dict` for a checksum."""
    swapped = damaged(["families", 1, "counts"], [2, 1, 1, 1])
    assert Network.from_dict(swapped).to_dict() == swapped
