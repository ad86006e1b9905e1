"""A failing case is made smaller, or narrowed to the size at which agreement ends."""

import json
import re
import shlex

import numpy as np
import pytest

from bnc_ref import datasets
from bnc_tools import check_port
from bnc_tools.porting import oracle
from tests.porting.helpers import failure_of
from tests.porting.planted import fast_port, patches

pytestmark = pytest.mark.usefixtures("few_vectors")


def test_a_fault_that_the_vectors_miss_is_found_at_random_and_shrunk():
    def port(request):
        reply = oracle.draft(request)
        if request["op"] == "cv_confusion" and len(request["data"]) >= 9:
            reply["result"]["confusion"][0][0] += 1
        return reply

    assert not check_port(port, random=0, sizes="small").skipped
    failure = failure_of(port, seed=3)
    assert (failure["op"], failure["seed"]) == ("cv_confusion", 3)
    assert "random" in failure["case"]
    assert "section 5" in failure["text"]
    (request,) = re.findall(r'^\{"op".*', failure["text"], re.MULTILINE)
    assert np.shape(json.loads(request)["data"]) == (9, 1)


@pytest.mark.usefixtures("no_tiny_cases")
def test_a_fault_on_the_user_s_table_alone_is_found_and_shrunk():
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


@pytest.mark.usefixtures("no_tiny_cases")
def test_a_failure_names_where_agreement_ends_and_one_command_replays_it(bnc, only, tmp_path, need):
    need("node")
    only("rows in a cell")
    port = fast_port(tmp_path, patches("sizes")["counts-that-stick-at-255"])
    status, out, _ = bnc("check", "--random", 0, "--op", "cv_confusion", "--", *port)
    assert status == 1
    assert re.search(r"\b255 rows in a cell\b.*\b257\b", out)
    assert max(map(len, out.splitlines())) < 400
    replay = shlex.split(out.splitlines()[-1])[1:]
    status, again, _ = bnc(*replay)
    assert (status, again.splitlines()[-1]) == (1, out.splitlines()[-1])
    fast_port(tmp_path)
    assert bnc(*replay)[0] == 0
