"""A report names a possible cause only where that cause gives the port's own answer."""

import subprocess

import pytest

from bnc_tools import check_port
from bnc_tools.porting import oracle, shrink
from tests.porting.planted import patches, plain_port

RULES = patches("rules")


@pytest.fixture(autouse=True)
def no_shrinking(monkeypatch):
    monkeypatch.setattr(shrink, "SECONDS_TO_SHRINK", 0)


def failure(port, **options):
    with pytest.raises(AssertionError) as caught:
        check_port(port, random=0, sizes="small", valid_only=True, **options)
    return str(caught.value)


def test_a_port_of_format_1_fails_with_both_rules_named(tmp_path, need):
    need("node")
    port = plain_port(tmp_path, RULES["absent-class-never-wins"])
    second = ["git", "--git-dir=none", "apply", RULES["mean-over-absent-classes"]]
    subprocess.run(second, cwd=tmp_path, check=True)
    text = failure(port)
    assert "a class without training rows can remain, as in format 1" in text
    assert "a mean over all M classes, as in format 1" in text


def test_a_mistake_is_named_where_the_port_gives_its_answer(tmp_path, need):
    need("node")
    text = failure(plain_port(tmp_path, RULES["auc-by-bits"]), ops=["auc"])
    assert "Possible causes" in text
    assert "so that -0.0 is below 0 (auc-by-bits)" in text


def test_no_mistake_is_named_for_another_wrong_answer_to_the_same_vector():
    def port(request):
        return {"result": {"auc": 7}} if "-0.0" in str(request) else oracle.draft(request)

    text = failure(port, ops=["auc"])
    assert text.count("auc failed auc-by-bits") == 1
    assert "Possible causes" not in text
