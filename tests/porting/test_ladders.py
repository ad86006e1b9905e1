"""The ladders reach past the limits of integers and buffers, and catch mistakes of size."""

import math
from contextlib import closing

import numpy as np
import pytest

from bnc_tools.porting import compare, ladders, protocol
from bnc_tools.porting.process import Process
from tests.porting.planted import about, fast_port, patches

EVERY_LADDER = ladders.LADDERS + ladders.INTEGER_LADDERS
SIZE_MISTAKES = patches("sizes") | patches("integers")
BY_A_LADDER = {name for name, patch in SIZE_MISTAKES.items() if "Rung" in about(patch)}
ONLY_IN_MAKE_MISTAKES = {"a-candidates-index-in-16-bits", "100-steps-at-most"}  # the dearest


@pytest.mark.parametrize("mistake", sorted(BY_A_LADDER - ONLY_IN_MAKE_MISTAKES))
def test_a_mistake_of_size_is_caught_by_its_rung_and_not_by_the_one_below(mistake, tmp_path, need):
    need("node")
    patch = SIZE_MISTAKES[mistake]
    every = ladders.rungs(EVERY_LADDER, 0, protocol.ALL_OPERATIONS)
    named = [rung for rung in every if f"{rung.op} at {rung.name}" == about(patch)["Rung"]]
    with closing(Process(fast_port(tmp_path, patch), timeout=60)) as port:

        def verdict(rung):
            return compare.literally(compare.attempt(port, rung.case())).verdict

        verdicts = ((verdict(r._replace(size=r.size_below)), verdict(r)) for r in named)
        assert ("agrees", "disagrees") in verdicts


def test_every_ladder_asks_a_valid_request_of_each_of_its_operations():
    for ladder in EVERY_LADDER:
        for op in ladder.ops:
            assert ladders.Rung(ladder, op, ladder.sizes[0], 0, seed=0).case().expected, ladder


def sides(numbers, bits):
    """For each number, how many limits it is past: none, the signed one, or the unsigned too."""
    return {(n >= 2 ** (bits - 1)) + (n >= 2**bits) for n in numbers}


def rungs_of(op, dimension):
    named = [ladder for ladder in ladders.INTEGER_LADDERS if ladder.dimension == dimension]
    return list(ladders.rungs(named, 0, [op]))


def products(confusion):
    """Those that the measures of two classes form: of two counts, and of four."""
    (a, b), (c, d) = np.array(confusion).tolist()
    n = a + b + c + d
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    return [n * a, a * d, (a + b) * (a + c)], [margins, 4 * margins]


@pytest.mark.parametrize("op", ["measures", "class_measures"])
@pytest.mark.parametrize("bits", [32, 64])
def test_each_product_of_a_matrix_s_counts_lies_on_every_side_of_an_integer_s_limits(op, bits):
    rungs = rungs_of(op, "rows in a matrix of 2 classes")
    of_two, of_four = zip(*(products(rung.request()["confusion"]) for rung in rungs), strict=True)
    for product in [*zip(*of_two, strict=True), *zip(*of_four, strict=True)]:
        assert sides(product, bits) == {0, 1, 2}


@pytest.mark.parametrize(
    ("op", "dimension", "n_counts", "widths"),
    [("hill_climb", "rows under mcc", 4, [32, 64]), ("algorithm_1", "rows of 2 classes", 2, [32])],
)
def test_each_product_inside_a_search_lies_on_every_side_of_an_integer_s_limits(
    op, dimension, n_counts, widths
):
    matrices = [rung.case().expected["confusion"] for rung in rungs_of(op, dimension)]
    for product in zip(*(products(matrix)[n_counts == 4] for matrix in matrices), strict=True):
        assert [sides(product, bits) for bits in widths] == [{0, 1, 2}] * len(widths)


@pytest.mark.parametrize(
    "op", [op for op, own in protocol.ALL_OPERATIONS.items() if "data" in own.fields]
)
@pytest.mark.parametrize("bits", [16, 32, 64])
def test_the_greatest_key_of_a_table_lies_on_every_side_of_an_integer_s_limits(op, bits):
    keys = []
    for rung in rungs_of(op, "bits in a key"):
        request = rung.request()
        r = request["cardinalities"].tolist()
        assert [size - 1 for size in r[:2]] in request["data"][:, :2].tolist()
        keys.append(math.prod(r) - 1)
    assert {2 ** (bits - 1) - 1, 2**bits - 1, 2 ** (bits + 1) - 1} <= set(keys)


def test_one_climb_takes_dozens_of_reversals_between_features():
    way = next(way for way in ladders.LADDERS if way.dimension == "reversals")
    trace = ladders.Rung(way, "hill_climb", 27, 9, seed=0).case().expected["trace"]
    assert [step["move"] for step in trace[1:]] == [["reverse", 27 + i, i] for i in range(27)]
