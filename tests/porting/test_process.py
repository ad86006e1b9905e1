"""A port that breaks gets a verdict, and leaves no process behind."""

import errno
import os
import re
from pathlib import Path

import pytest

from tests.porting.helpers import alive

pytestmark = pytest.mark.usefixtures("few_vectors")


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("echo broken >&2; exit 3", "crashed(.|\n)*status 3(.|\n)*broken"),
        ("sleep 600", "hung(.|\n)*0.2 s"),
        ("printf '{'; sleep 600", "hung"),
        ("yes noise >&2", "hung"),
        ("yes", "printed rubbish(.|\n)*b'y"),
        ("cat", "printed rubbish"),
        ('yes \'{"result": {"confusion": NaN}}\'', "printed rubbish(.|\n)*it holds NaN"),
    ],
)
@pytest.mark.parametrize("holds_pipes", [False, True])
def test_a_broken_port_gets_a_verdict_and_leaves_no_process(
    script, verdict, holds_pipes, bnc, need, monkeypatch
):
    need("ps")
    monkeypatch.setattr("bnc_tools.porting.confirm.SECONDS_TO_REPEAT", 0)  # so two tries each
    helper = f"sleep 600 {'' if holds_pipes else '>/dev/null 2>&1'} & echo $$ $! >> pids; "
    timeout = 0.2 if verdict.startswith("hung") else 1  # the others need time to say something
    status, out, _ = bnc("check", "--timeout", timeout, "--", "sh", "-c", helper + script)
    assert status == 1
    assert re.search(verdict, out)
    assert not any(map(alive, Path("pids").read_text().split()))


def test_a_command_that_cannot_run_is_the_user_s_mistake(bnc):
    status, _, err = bnc("check", "--", "./no-such-port")
    (line,) = err.splitlines()
    assert status == 2
    assert "./no-such-port" in line and os.strerror(errno.ENOENT) in line
