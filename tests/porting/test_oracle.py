"""`bnc oracle` answers every line, whatever it holds."""

import json
import os
import subprocess

import pytest

from bnc_tools.porting import (
    oracle,
)
from tests.helpers import ROOT
from tests.porting.helpers import BNC, small_requests


def test_the_oracle_serves_on_after_any_malformed_line():
    good = b'{"op": "neighbors", "graph": [[]]}'
    bad = [
        b"", b"{", b"[1]", b'{"op": 1}', b"\xff\xfe{", b"[" * 10**5, b'{"op": "neighbors"}',
        b'{"op": "neighbors", "graph": [[]], "x": NaN}', b'{"op": "neighbors", "graph": [[1e999]]}',
        b'{"op": "neighbors", "graph": [[1e30]]}', b'{"op": "neighbors", "graph": {"a": 1}}',
        b'{"op": "confusion_matrix", "y_true": [], "y_pred": [], "n_classes": 1000000}',
        b'{"op": "measures", "confusion": [[1, 0], [0, 1]], "ordinal": true, "alpha": 1%s}'
        % (b"0" * 400),
    ]  # fmt: skip
    lines = b"".join(line + b"\n" + good + b"\n" for line in bad) + b'{"op": "sort"}'
    printed = subprocess.check_output([*BNC, "oracle"], input=lines, cwd=ROOT)
    *replies, last = map(json.loads, printed.splitlines())
    assert [list(reply) for reply in replies[::2]] == [["error"]] * len(bad)
    assert replies[1::2] == [{"result": {"neighbors": []}}] * len(bad)
    assert last == {"unsupported": True}


def test_the_oracle_says_too_large_when_memory_runs_out_and_serves_on():
    """The second request's posterior takes 8 GB, and the oracle may have 2."""
    resource = pytest.importorskip("resource")
    small = {"op": "posterior", "data": [[0]], "cardinalities": [1000], "graph": [[]]}
    small |= {"pseudocount": 0, "queries": [[]]}
    lines = "".join(json.dumps(q) + "\n" for q in (small, small | {"queries": [[]] * 10**6}, small))
    printed = subprocess.check_output(
        [*BNC, "oracle"],
        input=lines.encode(),
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    first, second, third = map(json.loads, printed.splitlines())
    assert (list(second), first["result"]["predicted"], third) == (["too_large"], [0], first)


@pytest.mark.parametrize(
    "junk", [None, True, "x", -1, 0.5, 1e300, [], [[]], [[[]]], [0], [[0]], {}]
)
def test_the_oracle_answers_whatever_a_field_holds(junk):
    for request in small_requests(20):
        for field in set(request) - {"op"}:
            reply = oracle.answer(request | {field: junk})
            assert list(json.loads(json.dumps(reply, allow_nan=False))) in (["error"], ["result"])
