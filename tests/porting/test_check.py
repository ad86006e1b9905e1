"""`check_port` and `bnc check`: their options, and what a port may leave out."""

import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bnc_ref import measures
from bnc_tools import check_port
from bnc_tools.porting import confirm, oracle, protocol, swarm
from tests.helpers import ROOT
from tests.porting import find_vectors
from tests.porting.helpers import BNC, VECTORS, alive, failure_of
from tests.porting.planted import fast_port, patches, plain_port


def only_measures(request):
    if request["op"] != "class_measures":
        return {"unsupported": True}
    try:
        confusion = protocol.read_fields(request)["confusion"]
        return {"result": {k: measures.evaluate(k, confusion) for k in measures.NAMES}}
    except ValueError as error:
        return {"error": str(error)}


@pytest.mark.usefixtures("few_vectors")
def test_an_unsupported_operation_is_skipped_and_never_passed():
    report = check_port(only_measures, random=50)
    assert (
        set(report.passed) == {"class_measures"} == set(protocol.OPERATIONS) - set(report.skipped)
    )
    assert re.search(r"^hill_climb +\d+ skipped", str(report), re.MULTILINE)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
@pytest.mark.parametrize(
    "unknown", [lambda: {"error": "what?"}, lambda: {}["op"], sys.exit, lambda: None]
)
def test_a_port_that_never_heard_of_the_optional_operations_passes_as_it_did(unknown):
    def port(request):
        return oracle.draft(request) if request["op"] in protocol.OPERATIONS else unknown()

    report = check_port(port, random=10, sizes="small")
    assert (set(report.passed), report.skipped) == (set(protocol.OPERATIONS), {})
    assert failure_of(port, ops=["tan"])["op"] == "tan"


def test_a_port_that_errs_on_the_optional_operations_may_err_on_unknown_ones(
    tmp_path, need, no_tiny_cases, few_vectors
):
    need("node")
    port = plain_port(tmp_path, patches("right")["never-heard-of-section-11"])
    assert set(check_port(port, random=1, sizes="small").passed) == set(protocol.OPERATIONS)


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


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": "big"}, "sizes.*small, most, all.*'big'"),
        ({"ops": ["climb"]}, "'climb'.*hill_climb"),
        ({"data": [["a", "b"]]}, "'a'.*column 0"),
        ({"replay": __file__}, "test_check.py.*JSON"),
        ({"minutes": -1}, "minutes.*-1"),
        ({"minutes": 1, "replay": __file__}, "replay.*minutes"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        check_port(oracle.draft, **options)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors", "no_ladders_and_little_patience")
def test_minutes_go_on_with_fresh_seeds_and_name_the_one_that_fails():
    options = {"random": 20, "sizes": "small", "ops": ["class_measures"]}
    seen = []
    usual = check_port(lambda request: seen.append(request) or oracle.draft(request), **options)
    longer = check_port(oracle.draft, minutes=0.01, **options)
    assert len(longer.seeds) > 1 == len(usual.seeds)
    assert longer.passed.total() > usual.passed.total()

    def port(request):
        return oracle.draft(request) if request in seen else {"result": {}}

    with pytest.raises(AssertionError, match=r"Found with seed \d+") as caught:
        check_port(port, minutes=1, **options)
    with pytest.raises(AssertionError) as again:
        check_port(port, seed=caught.value.report.failure["seed"], **options)
    assert again.value.report.failure["case"] == caught.value.report.failure["case"]


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
def test_the_command_reads_the_user_s_table_as_fit_does(bnc, tmp_path, need):
    need("node")
    lines = [f"{i};{i % 7},5;{'abc'[i % 3]};{['no', 'yes'][i % 7 > 2]}" for i in range(433)]
    Path("t.csv").write_text("\n".join(["id;dose;town;ill", *lines]))
    words = ["check", "--random", 0, "--sizes", "small", "--data", "t.csv"]
    words += ["--op", "family_counts,posterior,cv_confusion,hill_climb,algorithm_1,tan"]
    status, out, err = bnc(*words, "--target", "ill", "--", *fast_port(tmp_path))
    assert (status, "left out 'id'" in err) == (0, True)
    assert re.search(r"^rows( +433){6}$", out, re.M)
    status, _, err = bnc(*words, "--", "port")
    assert (status, "--data" in err, "--target" in err) == (2, True, True)


@pytest.mark.usefixtures("few_vectors")
def test_ending_the_checker_ends_the_port(tmp_path, need):
    need("ps")
    pid = tmp_path / "pid"
    port = ["sh", "-c", f"read line; echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 600"]
    with subprocess.Popen([*BNC, "check", "--", *port], cwd=ROOT) as checker:
        while not pid.exists() and checker.poll() is None:
            time.sleep(0.05)
        checker.terminate()
    assert not alive(pid.read_text().strip())


class Strict:
    """A right port, but for `is_wrong`, which notes each invalid request that it gets."""

    def __init__(self, is_wrong=lambda request: False):
        self.is_wrong = is_wrong
        self.invalid = []

    def __call__(self, request):
        reply = oracle.draft(request)
        if "result" not in reply:
            self.invalid.append(request)
        return {"result": {}} if self.is_wrong(request) else reply


def test_no_stage_sends_an_invalid_request_and_the_report_says_so(no_ladders):
    options = {"ops": ["confusion_matrix", "stratified_folds"], "random": 10}
    usual, spared = Strict(), Strict()
    whole = check_port(usual, **options)
    report = check_port(spared, **options, valid_only=True)
    assert (spared.invalid, whole.unchecked) == ([], [])
    n_cases = [r.passed.total() + r.large.total() for r in (whole, report)]
    assert n_cases[0] - n_cases[1] >= len(usual.invalid) * 0.9 > 100  # siblings are not counted
    (sentence,) = report.to_json()["unchecked"]
    assert "refusals" in sentence and sentence in str(report)


@pytest.mark.parametrize("op", ["cv_confusion", "hill_climb", "algorithm_1"])
def test_none_is_sent_while_a_failure_is_confirmed_shrunk_and_replayed(op, monkeypatch):
    monkeypatch.setattr(confirm, "SECONDS_TO_REPEAT", 0)
    port = Strict(is_wrong=lambda request: len(request["data"]) > 1)
    with pytest.raises(AssertionError, match=r"replay=.*, valid_only=True\)") as caught:
        check_port(port, ops=[op], valid_only=True)
    assert "refusals" in str(caught.value)
    saved = Path(caught.value.report.replay)
    request = json.loads(saved.read_text())
    assert len(request["data"]) == 2

    invalid = json.dumps(request | {"folds": [0, 0]})
    saved.write_text(f"{invalid}\n{json.dumps(request)}\n")
    with pytest.raises(AssertionError, match="is missing"):
        check_port(port, replay=saved, valid_only=True)
    saved.write_text(invalid)
    with pytest.raises(ValueError, match=f"{saved.name} is invalid"):
        check_port(port, replay=saved, valid_only=True)
    assert port.invalid == []


TRUSTING = """
import json, sys
for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["op"] != "confusion_matrix":
        assert request["op"] in OPERATIONS
        print('{"unsupported": true}', flush=True)
        continue
    pairs = list(zip(request["y_pred"], request["y_true"]))
    classes = range(int(request["n_classes"]))
    confusion = [[pairs.count((x, y)) for y in classes] for x in classes]
    print(json.dumps({"result": {"confusion": confusion}}), flush=True)
""".replace("OPERATIONS", repr(list(protocol.ALL_OPERATIONS)))


def test_a_command_gets_no_line_that_it_must_refuse(bnc, monkeypatch):
    monkeypatch.setattr(swarm, "small_rounds", lambda *_: [])
    words = ["check", "--sizes", "small", "--random", 5, "--valid-only"]
    status, out, _ = bnc(*words, "--", sys.executable, "-c", TRUSTING)
    assert (status, "refusals" in out) == (0, True)
    assert bnc(*words[:-1], "--", sys.executable, "-c", TRUSTING)[0] == 1

    Path("wrong.py").write_text(TRUSTING.replace("(x, y)", "(y, x)"))
    status, out, _ = bnc(*words, "--json", "--", sys.executable, "wrong.py")
    verdict = json.loads(out)
    (sentence,) = verdict["unchecked"]
    assert (status, "refusals" in sentence) == (1, True)
    replay = re.search(r"^bnc (check --valid-only --replay .*)", verdict["failure"]["text"], re.M)
    assert bnc(*shlex.split(replay[1]))[0] == 1
