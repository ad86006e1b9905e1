"""What the tests of several modules share."""

import json
import subprocess
import sys

import pytest

from bnc_tools import check_port
from bnc_tools.porting import cases, protocol, swarm

BNC = [sys.executable, "-m", "bnc_tools"]
VECTORS = {case.id: case for case in cases.vectors(protocol.ALL_OPERATIONS)}

# A right port that hangs on a table of over 1,000 rows.
SLOW = """
import json, sys, time
from bnc_tools.porting import oracle
for line in sys.stdin:
    time.sleep(600 * (line.count("[") > 1000))  # rows
    print(json.dumps(oracle.draft(json.loads(line))), flush=True)
"""


def small_requests(count):
    """The small random cases of every operation, as a port reads them."""
    for turn in swarm.small_rounds(count, 0, protocol.ALL_OPERATIONS):
        yield protocol.parse(protocol.dumps(next(turn.cases()).request))


def failure_of(port, **options):
    """The `failure` in the report on a port that must fail."""
    with pytest.raises(AssertionError) as caught:
        check_port(port, **options)
    return caught.value.report.failure


def failing(bnc, port, *options):
    """The JSON that `bnc check` prints for a command that must fail."""
    status, out, _ = bnc("check", "--json", *options, "--", *port)
    verdict = json.loads(out)
    assert (status, verdict["ok"]) == (1, False)
    return verdict


def alive(pid):
    stat = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(stat) and not stat.strip().startswith("Z")
