"""`bnc check` at real sizes, and on the user's own table."""

import math
import re
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from bnc_ref import datasets
from bnc_tools import check_port
from bnc_tools.porting import compare, ladders, oracle, protocol, schedule, swarm
from bnc_tools.porting.process import Process
from tests.porting.planted import about, fast_port, patches, rust_port

pytestmark = pytest.mark.usefixtures("no_tiny_cases", "few_vectors")

SIZE_MISTAKES = patches("sizes") | patches("integers")
BY_A_LADDER = {name for name, patch in SIZE_MISTAKES.items() if "Rung" in about(patch)}
ONLY_IN_MAKE_MISTAKES = {"a-candidates-index-in-16-bits", "100-steps-at-most"}  # the dearest


@pytest.fixture
def only(monkeypatch):
    """Keep to the ladders of one dimension, up to some size, and leave out the swarm."""

    def keep(dimension, most=10**9):
        kept = [
            ladders.Ladder(way.dimension, way.problem, tuple(sizes), way.ops)
            for way in ladders.LADDERS
            if way.dimension == dimension and (sizes := [s for s in way.sizes if s <= most])[1:]
        ]
        monkeypatch.setattr(ladders, "LADDERS", kept)
        monkeypatch.setattr(swarm, "REGIONS", [])

    return keep


@pytest.mark.skipif(not shutil.which("rustc"), reason="rustc is not installed")
def test_a_tuned_port_agrees_at_every_size(tmp_path, monkeypatch):
    """On every ladder, and a third of the swarm. `make mistakes` gives it the whole check."""
    monkeypatch.setattr(swarm, "REGIONS", [r._replace(work=r.work / 3) for r in swarm.REGIONS])
    report = check_port(rust_port(tmp_path), random=0, sizes="all", timeout=300)
    assert report.unchecked == []
    for op in ("cv_confusion", "hill_climb"):
        size = {dimension: by_op.get(op, 0) for dimension, by_op in report.sizes.items()}
        assert min(size[d] for d in ("rows", "rows in a cell", "states")) > 2**16
        assert min(size[d] for d in ("variables", "classes", "folds", "factors")) > 2**8
        assert size["parents"] > 64
    assert size["candidates"] > 2**16 and size["steps"] > 2**7


@pytest.mark.parametrize("mistake", sorted(BY_A_LADDER - ONLY_IN_MAKE_MISTAKES))
def test_a_mistake_of_size_is_caught_by_its_rung_and_not_by_the_one_below(mistake, tmp_path, need):
    need("node")
    patch = SIZE_MISTAKES[mistake]
    every = ladders.rungs(0, protocol.ALL_OPERATIONS)
    named = [rung for rung in every if f"{rung.op} at {rung.name}" == about(patch)["Rung"]]
    with closing(Process(fast_port(tmp_path, patch), timeout=60)) as port:

        def verdict(rung):
            return compare.literally(compare.attempt(port, rung.case())).verdict

        verdicts = ((verdict(r._replace(size=r.size_below)), verdict(r)) for r in named)
        assert ("agrees", "disagrees") in verdicts


def test_every_ladder_asks_a_valid_request_of_each_of_its_operations():
    for ladder in ladders.LADDERS:
        for op in ladder.ops:
            assert ladders.Rung(ladder, op, ladder.sizes[0], 0, seed=0).case().expected, ladder


def sides(numbers, bits):
    """For each number, how many limits it is past: none, the signed one, or the unsigned too."""
    return {(n >= 2 ** (bits - 1)) + (n >= 2**bits) for n in numbers}


def rungs_of(op, dimension):
    return [rung for rung in ladders.rungs(0, [op]) if rung.ladder.dimension == dimension]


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


def test_a_failure_names_where_agreement_ends_and_one_command_replays_it(bnc, only, tmp_path, need):
    need("node")
    only("rows in a cell")
    port = fast_port(tmp_path, SIZE_MISTAKES["counts-that-stick-at-255"])
    status, out, _ = bnc("check", "--random", 0, "--op", "cv_confusion", "--", *port)
    assert status == 1
    assert "It agrees at 255 rows in a cell, not at 257." in out
    assert max(map(len, out.splitlines())) < 400
    replay = shlex.split(out.splitlines()[-1])[1:]
    status, again, _ = bnc(*replay)
    assert (status, again.splitlines()[-1]) == (1, out.splitlines()[-1])
    fast_port(tmp_path)
    assert bnc(*replay)[0] == 0


def limited(reply):
    return lambda request: reply if len(request.get("data", ())) > 300 else oracle.draft(request)


@pytest.mark.parametrize("reply", [{"too_large": "rows"}, {"error": "rows"}, {"unsupported": True}])
def test_a_port_may_decline_a_size_unless_all_are_demanded(reply, only):
    only("rows")
    options = {"random": 0, "ops": ["cv_confusion"]}
    report = check_port(limited(reply), **options)
    assert report.sizes["rows"] == {"cv_confusion": 257}
    assert re.match("cv_confusion from 1,025 rows, as it ", *report.unchecked)
    with pytest.raises(AssertionError, match="It agrees at 299 rows, not at 301"):
        check_port(limited(reply), sizes="all", **options)


def test_a_small_case_may_not_be_declined():
    with pytest.raises(AssertionError, match="refused a valid request"):
        check_port(lambda request: {"too_large": "all"}, random=0)


SLOW = """
import json, sys, time
from bnc_tools.porting import oracle
for line in sys.stdin:
    time.sleep(600 * (line.count("[") > 1000))  # rows
    print(json.dumps(oracle.draft(json.loads(line))), flush=True)
"""


def test_a_port_that_is_too_slow_for_a_size_has_not_failed(only):
    only("rows")
    report = check_port([sys.executable, "-c", SLOW], random=0, ops=["family_counts"], timeout=4)
    (sentence,) = report.unchecked
    assert sentence.startswith("family_counts from 1,025 rows, as the port gave no reply in time")


@pytest.mark.parametrize(("slowness", "largest"), [(0, 65_537), (1, 16_385)])
def test_a_port_is_spared_the_rest_once_it_has_used_its_time(slowness, largest, only, monkeypatch):
    only("rows")
    clock = [0.0]
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])

    def quadratic(request):
        clock[0] += slowness * (len(request.get("data", ())) / 1000) ** 2
        return oracle.draft(request)

    report = check_port(quadratic, random=0, ops=["family_counts"])
    assert 4.097**2 < schedule.PORT_SECONDS < 16.385**2
    assert report.sizes["rows"] == {"family_counts": largest}
    assert (
        report.unchecked == ["family_counts from 65,537 rows, as the port is too slow"] * slowness
    )


@pytest.mark.parametrize(
    "unknown", [lambda: {"error": "what?"}, lambda: {}["op"], sys.exit, lambda: None]
)
def test_a_port_that_never_heard_of_the_optional_operations_passes_as_it_did(unknown):
    def port(request):
        return oracle.draft(request) if request["op"] in protocol.OPERATIONS else unknown()

    report = check_port(port, random=10, sizes="small")
    assert (set(report.passed), report.skipped) == (set(protocol.OPERATIONS), {})
    with pytest.raises(AssertionError):
        check_port(port, ops=["tan"])


def test_the_verdict_ends_with_the_sizes_and_has_both_times(bnc, only):
    only("classes", 17)
    port = [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path[:9]}\n{SLOW}"]
    status, out, _ = bnc("check", "--random", 0, "--op", "measures,neighbors", "--", *port)
    assert status == 0
    assert re.search(r"^measures .* took [\d.]+ s, and the reference [\d.]+ s$", out, re.M)
    assert re.search(r"OK: .*\n\nLargest size checked(.|\n)*\nclasses( +-){5} +\d+\n", out)
    assert out.splitlines()[-1].startswith("steps")


def test_a_fault_on_the_user_s_table_alone_is_found_and_shrunk(bnc):
    rows = datasets.artificial(9)[:200, 14:]
    rows[77, 2] = 6

    def port(request):
        reply = oracle.draft(request)
        if request["op"] == "cv_confusion" and any(6 in row for row in request["data"]):
            reply["result"]["confusion"][0][0] += 1
        return reply

    options = {"random": 0, "sizes": "small"}
    options["ops"] = ["cv_confusion"]
    with pytest.raises(AssertionError, match=r'your data.*:\n.*"data": ..\d, \d., .\d, \d..\}'):
        check_port(port, data=rows, **options)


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


def test_the_command_reads_the_user_s_table_as_fit_does(bnc, tmp_path, need):
    need("node")
    lines = [f"{i};{i % 7},5;{'abc'[i % 3]};{['no', 'yes'][i % 7 > 2]}" for i in range(433)]
    Path("t.csv").write_text("\n".join(["id;dose;town;ill", *lines]))
    words = ["check", "--random", 0, "--sizes", "small", "--data", "t.csv"]
    words += ["--op", "family_counts,posterior,cv_confusion,hill_climb,algorithm_1,tan"]
    status, out, err = bnc(*words, "--target", "ill", "--", *fast_port(tmp_path))
    assert (status, "left out 'id'" in err) == (0, True)
    assert re.search(r"^rows( +433){6}$", out, re.M)
    assert "go together" in bnc(*words, "--", "port")[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": "big"}, "sizes must be one of"),
        ({"ops": ["climb"]}, "'climb' is none of"),
        ({"data": [["a", "b"]]}, "holds 'a' in column 0"),
        ({"replay": __file__}, "is no JSON request"),
        ({"minutes": -1}, "minutes must be 0 or more"),
        ({"minutes": 1, "replay": __file__}, "takes no minutes"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        check_port(oracle.draft, **options)
