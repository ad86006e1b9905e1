"""The report on a wrong search shows where it parts from the reference's."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from bnc_tools.porting import ladders, protocol
from tests.porting.helpers import failing
from tests.porting.planted import fast_port, patches, plain_port

pytestmark = pytest.mark.usefixtures("few_vectors")


def test_a_wrong_search_is_shown_at_its_first_step_ready_to_replay(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, patches("rules")["best-not-first-improvement"])
    status, out, _ = bnc("check", "--op", "hill_climb", "--", *port)
    assert status == 1
    assert re.search(r"section 7\.\n.*step [1-9]", out)
    scores = dict(re.findall(r"after the (\w+)'s move: +(\S+)", out))
    assert float(scores["reference"]) < float(scores["port"])
    (replay,) = re.findall(r"^echo .*", out, re.MULTILINE)
    theirs, ours = subprocess.check_output(replay, shell=True), out.splitlines()[-1]
    assert json.loads(theirs)["result"]["trace"] != json.loads(ours)["result"]["trace"]


def test_where_another_alpha_wins_each_alpha_is_compared_alone(bnc, tmp_path, need):
    need("node")
    port = plain_port(tmp_path, patches("rules")["alpha-by-plain-im"])
    out = bnc("check", "--op", "algorithm_1", "--", *port)[1]
    assert len(re.findall(r"alpha \d+: +reference \S+ +port \S+ +agrees", out)) >= 5
    assert "result.alpha" in out
    assert "step 0" not in out


@pytest.mark.usefixtures("no_tiny_cases", "no_ladders_and_little_patience")
@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("stops-after-two-steps", "gets the step right"),
        ("stops-at-one-graph", "is wrong there too"),
    ],
)
def test_a_search_is_asked_again_from_where_it_parts(fault, advice, bnc, tmp_path, need):
    need("node")
    port = fast_port(tmp_path, patches("reports")[fault])
    ladder = ladders.Ladder("reversals", ladders._reversals, (), ())  # arc i turns at step i + 1
    fields = ladders.Rung(ladder, "hill_climb", 4, 4, 0).request()
    Path("case.json").write_text(protocol.dumps(fields))
    assert advice in failing(bnc, port, "--replay", "case.json")["failure"]["text"]
