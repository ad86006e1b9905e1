"""The swarm, what fresh processes tell of a failure, and the options for a port's CI."""

import json
import pickle
import re
import shlex
import zlib
from pathlib import Path

import pytest

from bnc_tools import check_port
from bnc_tools.porting import confirm, ladders, oracle, protocol, report, shrink, swarm
from tests.porting.helpers import small_requests
from tests.porting.planted import about, fast_port, patches

pytestmark = pytest.mark.usefixtures("no_tiny_cases", "few_vectors")

FAULTS = patches("reports")
BY_THE_SWARM = {k: patch for k, patch in patches("sizes").items() if "Rung" not in about(patch)}


@pytest.fixture(autouse=True)
def no_ladders_and_little_patience(monkeypatch):
    monkeypatch.setattr(ladders, "LADDERS", [])
    monkeypatch.setattr(shrink, "SECONDS_TO_SHRINK", 0.5)
    monkeypatch.setattr(confirm, "SECONDS_TO_REPEAT", 1)


def failing(bnc, port, *options):
    status, out, _ = bnc("check", "--json", *options, "--", *port)
    verdict = json.loads(out)
    assert (status, verdict["ok"]) == (1, False)
    return verdict


def test_a_seed_gives_the_same_cases_whatever_else_is_asked():
    def cases(seed, ops):
        turns = [turn for turn in swarm.rounds(seed, ops) if turn.op == "posterior"][:8]
        return [protocol.dumps(case.request) for turn in turns for case in turn.cases()]

    assert (
        cases(3, ["posterior"]) == cases(3, list(protocol.OPERATIONS)) != cases(-3, ["posterior"])
    )
    assert zlib.crc32(protocol.dumps(list(small_requests(50))).encode()) == 1041978721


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


@pytest.mark.parametrize("name", BY_THE_SWARM)
def test_the_swarm_catches_what_no_ladder_is_built_for(name, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, BY_THE_SWARM[name])
    with pytest.raises(AssertionError, match=r"wrong alone(.|\n)*swarm case"):
        check_port(port, random=0, ops=["cv_confusion", "hill_climb"])


def test_a_stale_cache_is_called_that_and_its_sequence_replays(bnc, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, FAULTS["stale-cache"])
    verdict = failing(bnc, port, "--op", "cv_confusion")
    assert verdict["failure"]["cause"] == "depends on earlier requests"
    text = verdict["failure"]["text"]
    assert "differs only in data." in text
    assert "section 9" in text
    first, last = Path(verdict["replay"]).read_text().splitlines()

    replay = shlex.split(text.splitlines()[-1])[1:]
    status, out, _ = bnc(*replay)
    assert (status, "depends on earlier requests" in out) == (1, True)
    for line in (first, last):
        Path("alone.json").write_text(line + "\n")
        assert bnc("check", "--replay", "alone.json", "--", *port)[0] == 0
    fast_port(tmp_path)
    assert bnc(*replay)[0] == 0


def test_a_fault_of_long_use_keeps_the_requests_that_it_needs(bnc, tmp_path, need):
    need("node")
    verdict = failing(bnc, fast_port(tmp_path, FAULTS["worn-out"]), "--op", "cv_confusion")
    assert verdict["failure"]["cause"] == "depends on earlier requests"
    assert len(Path(verdict["replay"]).read_text().splitlines()) == 8


@pytest.mark.parametrize("wrong_in", ["first", "every-other"])
def test_a_failure_that_comes_and_goes_is_not_explained(wrong_in, bnc, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, FAULTS[f"wrong-in-{wrong_in}-process"])
    verdict = failing(bnc, port, "--op", "cv_confusion")
    assert verdict["failure"]["cause"] == "not repeatable"
    assert "It agrees at" not in verdict["failure"]["text"]


def test_a_function_with_a_stale_cache_is_found_out_too():
    last = {}

    def port(request):
        key = json.dumps({k: v for k, v in request.items() if k != "folds"})
        if last.get("key") != key or len(request["data"]) < 15:
            last.update(key=key, reply=oracle.draft(request))
        return last["reply"]

    with pytest.raises(AssertionError, match=r"depends on earlier(.|\n)*only in folds") as caught:
        check_port(port, ops=["cv_confusion"])
    assert caught.value.report.to_json()["replay"] == caught.value.report.replay
    assert Path(caught.value.report.replay).is_file()
    assert pickle.loads(pickle.dumps(caught.value)).args == (str(caught.value),)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("stops-after-two-steps", "gets the step right"),
        ("stops-at-one-graph", "is wrong there too"),
    ],
)
def test_a_search_is_asked_again_from_where_it_parts(fault, advice, bnc, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, FAULTS[fault])
    ladder = ladders.Ladder("reversals", ladders._reversals, (), ())  # arc i turns at step i + 1
    fields = ladders.Rung(ladder, "hill_climb", 4, 4, 0).request()
    Path("case.json").write_text(protocol.dumps(fields))
    assert advice in failing(bnc, port, "--replay", "case.json")["failure"]["text"]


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


def test_json_holds_the_whole_verdict_of_a_right_port(bnc, tmp_path, need):
    need("node")
    status, out, _ = bnc("check", "--json", "--op", "auc", "--", *fast_port(tmp_path))
    verdict = json.loads(out)
    assert (status, verdict["ok"], verdict["failure"], verdict["replay"]) == (0, True, None, None)
    assert verdict["passed"]["auc"] > 20 < verdict["large"]["auc"]
    assert verdict["sizes"]["rows"]["auc"] > 1000


def test_the_command_to_replay_is_quoted_for_the_system_s_shell(monkeypatch):
    words = ["bnc", "check", "--replay", r"C:\My Files\a.json"]
    assert re.fullmatch(r"bnc check --replay '.*'", report._line(words))
    monkeypatch.setattr(report.os, "name", "nt")
    line = report._line(words)
    monkeypatch.undo()
    assert line == r'bnc check --replay "C:\My Files\a.json"'
