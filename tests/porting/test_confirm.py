"""Fresh processes tell a wrong case from a stale cache, and from a failure that comes and goes."""

import json
import pickle
import shlex
from pathlib import Path

import pytest

from bnc_tools import check_port
from bnc_tools.porting import oracle, shrink
from tests.porting.helpers import failing
from tests.porting.planted import fast_port, patches

pytestmark = pytest.mark.usefixtures(
    "no_tiny_cases", "few_vectors", "no_ladders_and_little_patience"
)

FAULTS = patches("reports")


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
def test_a_failure_that_comes_and_goes_is_not_shrunk(wrong_in, bnc, tmp_path, need, monkeypatch):
    need("node")
    shrunk = []
    monkeypatch.setattr(shrink, "smaller", lambda request: shrunk.append(request) or iter([]))
    port = fast_port(tmp_path, FAULTS[f"wrong-in-{wrong_in}-process"])
    verdict = failing(bnc, port, "--op", "cv_confusion")
    assert verdict["failure"]["cause"] == "not repeatable"
    saved = json.loads(Path(verdict["replay"]).read_text().splitlines()[-1])
    assert len(saved["data"]) > 99
    assert shrunk == []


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
