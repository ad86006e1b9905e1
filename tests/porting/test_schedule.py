"""A port may decline a large case, or be too slow for it, unless every size is demanded."""

import re
import sys

import pytest

from bnc_tools import check_port
from bnc_tools.porting import ladders, oracle, schedule, swarm
from tests.porting.helpers import SLOW


def limited(reply):
    return lambda request: reply if len(request.get("data", ())) > 300 else oracle.draft(request)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
@pytest.mark.parametrize("reply", [{"too_large": "rows"}, {"error": "rows"}, {"unsupported": True}])
def test_a_port_may_decline_a_size_unless_all_are_demanded(reply, only):
    only("rows")
    options = {"random": 0, "ops": ["cv_confusion"]}
    report = check_port(limited(reply), **options)
    assert report.sizes["rows"] == {"cv_confusion": 257}
    assert re.match("cv_confusion .*1,025 rows", *report.unchecked)
    with pytest.raises(AssertionError, match=r"\b299 rows\b.*\b301\b"):
        check_port(limited(reply), sizes="all", **options)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
def test_a_port_that_is_too_slow_for_a_size_has_not_failed(only):
    only("rows")
    report = check_port([sys.executable, "-c", SLOW], random=0, ops=["family_counts"], timeout=4)
    (sentence,) = report.unchecked
    assert re.match("family_counts .*1,025 rows.*--sizes all", sentence)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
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
    assert len(report.unchecked) == slowness
    assert all(re.match("family_counts .*65,537 rows.*slow", own) for own in report.unchecked)


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
def test_a_port_that_uses_up_its_time_on_sizes_still_gets_the_integer_ladders(monkeypatch):
    rows = ladders.LADDERS[0]._replace(sizes=(5, 257, 1025))
    monkeypatch.setattr(ladders, "LADDERS", [rows])
    monkeypatch.setattr(ladders, "INTEGER_LADDERS", [rows._replace(sizes=(5, 301))])
    monkeypatch.setattr(swarm, "REGIONS", [])
    clock = [0.0]
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])

    def port(request):
        clock[0] += schedule.PORT_SECONDS
        return oracle.draft(request)

    report = check_port(port, random=0, ops=["family_counts"])
    assert report.sizes["rows"] == {"family_counts": 301}


@pytest.mark.usefixtures("no_ladders")
def test_the_valid_side_of_a_large_bound_may_be_declined_unless_all_are_demanded(monkeypatch):
    monkeypatch.setattr(swarm, "REGIONS", [])

    def port(request):
        return {"error": "no"} if request.get("n_classes") == 1000 else oracle.answer(request)

    options = {"ops": ["stratified_folds"], "random": 1}
    assert check_port(port, sizes="small", **options).unchecked == []
    (sentence,) = check_port(port, **options).unchecked
    assert re.match("stratified_folds .*n_classes.*1,000.*refused", sentence)
    with pytest.raises(AssertionError, match="refused a valid request"):
        check_port(port, sizes="all", **options)
