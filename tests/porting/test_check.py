"""`bnc oracle`, and the verdicts of `bnc check`."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from bnc_ref import measures
from bnc_tools import check_port
from bnc_tools.porting import oracle, protocol
from tests.conftest import ROOT
from tests.porting.helpers import small_requests
from tests.porting.planted import patches, plain_port

pytestmark = pytest.mark.usefixtures("few_vectors")

BNC = [sys.executable, "-m", "bnc_tools"]
MISTAKES = patches("rules") | patches("reports")


def test_the_oracle_serves_on_after_any_malformed_line():
    good = b'{"op": "neighbors", "graph": [[]]}'
    bad = [
        b"", b"{", b"[1]", b'{"op": 1}', b"\xff\xfe{", b"[" * 10**5, b'{"op": "neighbors"}',
        b'{"op": "neighbors", "graph": [[]], "x": NaN}', b'{"op": "neighbors", "graph": [[1e999]]}',
        b'{"op": "neighbors", "graph": [[1e30]]}', b'{"op": "neighbors", "graph": {"a": 1}}',
        b'{"op": "confusion_matrix", "y_true": [], "y_pred": [], "n_classes": 1000000}',
        b'{"op": "measures", "confusion": [[1, 0], [0, 1]], "ordinal": true, "alpha": 1%s}'
        % (b"0" * 400),
    ]  # fmt: skip
    lines = b"".join(line + b"\n" + good + b"\n" for line in bad) + b'{"op": "sort"}'
    printed = subprocess.check_output([*BNC, "oracle"], input=lines, cwd=ROOT)
    *replies, last = map(json.loads, printed.splitlines())
    assert [list(reply) for reply in replies[::2]] == [["error"]] * len(bad)
    assert replies[1::2] == [{"result": {"neighbors": []}}] * len(bad)
    assert last == {"unsupported": True}


def test_the_oracle_says_too_large_when_memory_runs_out_and_serves_on():
    """The second request's posterior takes 8 GB, and the oracle may have 2."""
    resource = pytest.importorskip("resource")
    small = {"op": "posterior", "data": [[0]], "cardinalities": [1000], "graph": [[]]}
    small |= {"pseudocount": 0, "queries": [[]]}
    lines = "".join(json.dumps(q) + "\n" for q in (small, small | {"queries": [[]] * 10**6}, small))
    printed = subprocess.check_output(
        [*BNC, "oracle"],
        input=lines.encode(),
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    first, second, third = map(json.loads, printed.splitlines())
    assert (list(second), first["result"]["predicted"], third) == (["too_large"], [0], first)


@pytest.mark.parametrize(
    "junk", [None, True, "x", -1, 0.5, 1e300, [], [[]], [[[]]], [0], [[0]], {}]
)
def test_the_oracle_answers_whatever_a_field_holds(junk):
    for request in small_requests(20):
        for field in set(request) - {"op"}:
            reply = oracle.answer(request | {field: junk})
            assert list(json.loads(json.dumps(reply, allow_nan=False))) in (["error"], ["result"])


def only_measures(request):
    if request["op"] != "class_measures":
        return {"unsupported": True}
    try:
        confusion = protocol.read_fields(request)["confusion"]
        return {"result": {k: measures.evaluate(k, confusion) for k in measures.NAMES}}
    except ValueError as error:
        return {"error": str(error)}


def test_an_unsupported_operation_is_skipped_and_never_passed():
    report = check_port(only_measures, random=50)
    assert (
        set(report.passed) == {"class_measures"} == set(protocol.OPERATIONS) - set(report.skipped)
    )
    assert re.search(r"^hill_climb +\d+ skipped", str(report), re.MULTILINE)


def raises(request):
    raise KeyError("oops")


def dodges(request):
    return {"unsupported": True} if request.get("alpha") == 1e300 else oracle.draft(request)


def with_mi(value):
    def port(request):
        reply = oracle.draft(request)
        if "mi" in reply.get("result", ()):
            reply["result"]["mi"] = value(reply["result"]["mi"])
        return reply

    return port


@pytest.mark.parametrize(
    ("port", "verdict"),
    [
        (lambda _: {"unsupported": True}, "supports no operation"),
        (lambda _: {"error": "no"}, "refused a valid request"),
        (lambda _: {"result": {}}, "is missing"),
        (lambda _: {"result": [], "error": "no"}, "printed rubbish"),
        (lambda _: None, "printed rubbish"),
        (lambda _: object(), "printed rubbish"),
        (raises, "crashed(.|\n)*KeyError"),
        (dodges, "supports measures only some of the time"),
        (with_mi(lambda _: np.float64("nan")), "result.mi is NaN"),
        (with_mi(lambda mi: mi + 2e-10), "result.mi is"),
        (with_mi(str), 'result.mi is "'),
        (with_mi(lambda _: 10**400), "result.mi is 1000"),
    ],
)
def test_a_wrong_python_port_fails_with_a_verdict(port, verdict):
    with pytest.raises(AssertionError, match=verdict):
        check_port(port, random=0)


def test_a_fault_that_the_vectors_miss_is_found_at_random_and_shrunk():
    def port(request):
        reply = oracle.draft(request)
        if request["op"] == "cv_confusion" and len(request["data"]) >= 9:
            reply["result"]["confusion"][0][0] += 1
        return reply

    assert not check_port(port, random=0, sizes="small").skipped
    with pytest.raises(
        AssertionError, match=r"section 5(.|\n)*random case \d+ of seed 3"
    ) as failure:
        check_port(port, seed=3)
    (request,) = re.findall(r'^\{"op".*', str(failure.value), re.MULTILINE)
    assert np.shape(json.loads(request)["data"]) == (9, 1)


def test_a_wrong_search_is_shown_at_its_first_step_ready_to_replay(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, MISTAKES["best-not-first-improvement"])
    status, out, _ = bnc("check", "--op", "hill_climb", "--", *port)
    assert status == 1
    assert re.search(r"section 7\.\nthe search first differs at step [1-9]", out)
    scores = dict(re.findall(r"after the (\w+)'s move: +(\S+)", out))
    assert float(scores["reference"]) < float(scores["port"])
    (replay,) = re.findall(r"^echo .*", out, re.MULTILINE)
    theirs, ours = subprocess.check_output(replay, shell=True), out.splitlines()[-1]
    assert json.loads(theirs)["result"]["trace"] != json.loads(ours)["result"]["trace"]


def test_where_another_alpha_wins_each_alpha_is_compared_alone(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, MISTAKES["alpha-by-plain-im"])
    out = bnc("check", "--op", "algorithm_1", "--", *port)[1]
    assert len(re.findall(r"alpha \d+: +reference \S+ +port \S+ +agrees", out)) >= 5
    assert "the fault is in combining them: result.alpha is" in out
    assert "step 0" not in out


def test_logs_in_32_bits_are_reported_as_rounding_and_get_no_other_hint(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, MISTAKES["logs-in-32-bits"])
    out = bnc("check", "--", *port)[1]
    assert "32-bit floats?" in out and "Possible causes" not in out
    assert out.count("hill_climb failed") == 1


def alive(pid):
    stat = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(stat) and not stat.strip().startswith("Z")


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("echo broken >&2; exit 3", "crashed(.|\n)*status 3(.|\n)*broken"),
        ("sleep 600", "hung(.|\n)*no reply in 0.2 s"),
        ("printf '{'; sleep 600", "hung"),
        ("yes noise >&2", "hung"),
        ("yes", "printed rubbish(.|\n)*b'y"),
        ("cat", "printed rubbish"),
        ('yes \'{"result": {"confusion": NaN}}\'', "printed rubbish(.|\n)*it holds NaN"),
    ],
)
@pytest.mark.parametrize("holds_pipes", [False, True])
def test_a_broken_port_gets_a_verdict_and_leaves_no_process(
    script, verdict, holds_pipes, bnc, need, monkeypatch
):
    need("ps")
    monkeypatch.setattr("bnc_tools.porting.confirm.SECONDS_TO_REPEAT", 0)  # so two tries each
    helper = f"sleep 600 {'' if holds_pipes else '>/dev/null 2>&1'} & echo $$ $! >> pids; "
    timeout = 0.2 if verdict.startswith("hung") else 1  # the others need time to say something
    status, out, _ = bnc("check", "--timeout", timeout, "--", "sh", "-c", helper + script)
    assert status == 1
    assert re.search(verdict, out)
    assert not any(map(alive, Path("pids").read_text().split()))


def test_ending_the_checker_ends_the_port(tmp_path, need):
    need("ps")
    pid = tmp_path / "pid"
    port = ["sh", "-c", f"read line; echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 600"]
    with subprocess.Popen([*BNC, "check", "--", *port], cwd=ROOT) as checker:
        while not pid.exists() and checker.poll() is None:
            time.sleep(0.05)
        checker.terminate()
    assert not alive(pid.read_text().strip())


def test_a_command_that_cannot_run_is_the_user_s_mistake(bnc):
    status, _, err = bnc("check", "--", "./no-such-port")
    assert (status, err) == (
        2,
        "bnc: error: cannot run ./no-such-port: No such file or directory\n",
    )
