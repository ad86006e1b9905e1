"""What a report holds. It names a possible cause only where that gives the port's own answer."""

import json
import re
import subprocess
import sys

import pytest

from bnc_tools.porting import oracle, report, shrink
from tests.porting.helpers import SLOW, failure_of
from tests.porting.planted import about, fast_port, patches, plain_port

RULES = patches("rules")


@pytest.fixture
def text_on(monkeypatch):
    """Give the text of a wrong port's failure on the vectors, without the time to shrink it."""
    monkeypatch.setattr(shrink, "SECONDS_TO_SHRINK", 0)
    options = {"random": 0, "sizes": "small", "valid_only": True}
    return lambda port, ops=None: failure_of(port, ops=ops, **options)["text"]


def causes_in(text):
    """The names of the patches whose mistakes a report gives as possible causes."""
    return {name for name, patch in RULES.items() if f"  {about(patch)['Mistake']} (" in text}


def test_a_port_of_format_1_fails_with_both_rules_named(text_on, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, RULES["absent-class-never-wins"])
    second = ["git", "--git-dir=none", "apply", RULES["mean-over-absent-classes"]]
    subprocess.run(second, cwd=tmp_path, check=True)
    assert causes_in(text_on(port)) >= {"absent-class-never-wins", "mean-over-absent-classes"}


def test_a_mistake_is_named_where_the_port_gives_its_answer(text_on, tmp_path, need):
    need("node")
    text = text_on(plain_port(tmp_path, RULES["auc-by-bits"]), ops=["auc"])
    assert causes_in(text) == {"auc-by-bits"}
    assert "(auc-by-bits)" in text  # the vector


def test_no_mistake_is_named_for_another_wrong_answer_to_the_same_vector(text_on):
    def port(request):
        return {"result": {"auc": 7}} if "-0.0" in str(request) else oracle.draft(request)

    text = text_on(port, ops=["auc"])
    assert text.count("auc failed auc-by-bits") == 1
    assert causes_in(text) == set()


@pytest.mark.usefixtures("few_vectors")
def test_logs_in_32_bits_are_reported_as_rounding_and_get_no_other_hint(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, patches("reports")["logs-in-32-bits"])
    out = bnc("check", "--", *port)[1]
    assert "32-bit floats" in out
    assert causes_in(out) == set()
    assert out.count("hill_climb failed") == 1


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
def test_the_verdict_ends_with_the_sizes_and_has_both_times(bnc, only):
    only("classes", 17)
    port = [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path[:9]}\n{SLOW}"]
    status, out, _ = bnc("check", "--random", 0, "--op", "measures,neighbors", "--", *port)
    assert status == 0
    assert re.search(r"^measures .* [\d.]+ s\b.*reference [\d.]+ s$", out, re.M)
    assert re.search(r"OK: .*\n\nLargest size checked(.|\n)*\nclasses( +-){5} +\d+\n", out)
    assert out.splitlines()[-1].startswith("steps")


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors", "no_ladders_and_little_patience")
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
