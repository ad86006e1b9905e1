"""The way to check one kernel: `valid_only`, examples/port.py, and the docs' property test."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from bnc_tools import check_port
from bnc_tools.porting import confirm, ladders, oracle, protocol, swarm
from examples import port as example
from tests.conftest import ROOT

REFUSALS = "refusals, as only valid requests were sent"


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


def test_the_example_passes_the_default_check():
    example.test_the_port_agrees_with_the_reference()


def test_the_example_has_no_code_to_refuse_a_request():
    with pytest.raises(AssertionError, match="This request is invalid"):
        check_port(example.port, ops=["cv_confusion"])


def test_no_stage_sends_an_invalid_request_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(ladders, "LADDERS", [])
    options = {"ops": ["confusion_matrix", "stratified_folds"], "random": 10}
    usual, spared = Strict(), Strict()
    whole = check_port(usual, **options)
    report = check_port(spared, **options, valid_only=True)
    assert (spared.invalid, whole.unchecked) == ([], [])
    n_cases = [r.passed.total() + r.large.total() for r in (whole, report)]
    assert n_cases[0] - n_cases[1] >= len(usual.invalid) * 0.9 > 100  # siblings are not counted
    assert report.to_json()["unchecked"] == [REFUSALS]
    assert f"Not checked: {REFUSALS}." in str(report)


@pytest.mark.parametrize("op", ["cv_confusion", "hill_climb", "algorithm_1"])
def test_none_is_sent_while_a_failure_is_confirmed_shrunk_and_replayed(op, monkeypatch):
    monkeypatch.setattr(confirm, "SECONDS_TO_REPEAT", 0)
    port = Strict(is_wrong=lambda request: len(request["data"]) > 1)
    with pytest.raises(AssertionError, match=r"replay=.*, valid_only=True\)") as caught:
        check_port(port, ops=[op], valid_only=True)
    assert REFUSALS in str(caught.value)
    saved = Path(caught.value.report.replay)
    request = json.loads(saved.read_text())
    assert len(request["data"]) == 2

    invalid = json.dumps(request | {"folds": [0, 0]})
    saved.write_text(f"{invalid}\n{json.dumps(request)}\n")
    with pytest.raises(AssertionError, match="is missing"):
        check_port(port, replay=saved, valid_only=True)
    saved.write_text(invalid)
    with pytest.raises(ValueError, match="is invalid, and only valid ones may be sent"):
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
    assert (status, f"Not checked: {REFUSALS}." in out) == (0, True)
    assert bnc(*words[:-1], "--", sys.executable, "-c", TRUSTING)[0] == 1

    Path("wrong.py").write_text(TRUSTING.replace("(x, y)", "(y, x)"))
    status, out, _ = bnc(*words, "--json", "--", sys.executable, "wrong.py")
    verdict = json.loads(out)
    assert (status, verdict["unchecked"]) == (1, [REFUSALS])
    replay = re.search(r"^bnc (check --valid-only --replay .*)", verdict["failure"]["text"], re.M)
    assert bnc(*shlex.split(replay[1]))[0] == 1


@pytest.mark.parametrize("tolerance", ["1e-9", "0", "1e-12", "1e-6"])
def test_the_docs_property_test_finds_a_tolerance_that_is_missing_or_wrong(tolerance):
    page = (ROOT / "docs" / "porting.md").read_text("utf-8")
    (test,) = (code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "@given" in code)
    names = {}
    exec(Path(example.__file__).read_text("utf-8").replace("- 1e-9", f"- {tolerance}"), names)
    test = test.replace("from port import port", "")
    repeatable = "derandomize=True, database=None, phases=['generate'], deadline"
    exec(test.replace("deadline", repeatable), names)
    if tolerance == "1e-9":
        names["test_my_kernel"]()
    else:
        with pytest.raises(AssertionError):
            names["test_my_kernel"]()
