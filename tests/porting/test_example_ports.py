"""The ports in examples/ pass the check, and the property test of docs/porting.md works."""

import re
import shutil
from pathlib import Path

import pytest

from bnc_tools import check_port
from bnc_tools.porting import ladders, protocol, swarm, validity
from examples import port as example
from tests.helpers import ROOT
from tests.porting.planted import plain_port, rust_port


def test_the_example_passes_the_default_check():
    example.test_the_port_agrees_with_the_reference()


def test_the_example_has_no_code_to_refuse_a_request():
    with pytest.raises(AssertionError, match=r"invalid.*valid_only=True"):
        check_port(example.port, ops=["cv_confusion"])


@pytest.mark.parametrize("tolerance", ["1e-9", "0", "1e-12", "1e-6"])
def test_the_docs_property_test_finds_a_tolerance_that_is_missing_or_wrong(tolerance):
    page = (ROOT / "docs" / "porting.md").read_text("utf-8")
    (test,) = (code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "@given" in code)
    names = {}
    exec(Path(example.__file__).read_text("utf-8").replace("- 1e-9", f"- {tolerance}"), names)
    test = test.replace("from port import port", "")
    repeatable = "derandomize=True, database=None, phases=['generate'], deadline"
    exec(test.replace("deadline", repeatable), names)
    if tolerance == "1e-9":
        names["test_my_kernel"]()
    else:
        with pytest.raises(AssertionError):
            names["test_my_kernel"]()


def test_the_port_written_from_the_specification_passes(tmp_path, need):
    need("node")
    report = check_port(plain_port(tmp_path), sizes="small")
    assert (report.skipped.total(), report.unchecked) == (0, [])
    for op in protocol.ALL_OPERATIONS:
        assert report.passed[op] > len(list(validity.changes(op))) + 200 + 20  # tiny and small


@pytest.mark.usefixtures("no_tiny_cases", "few_vectors")
@pytest.mark.skipif(not shutil.which("rustc"), reason="rustc is not installed")
def test_a_tuned_port_agrees_at_every_size(tmp_path, monkeypatch):
    """It gets every ladder, but just the top of each integer ladder, and a third of the swarm.
    `make mistakes` gives it the whole check."""
    tops = [way._replace(sizes=way.sizes[-2:]) for way in ladders.INTEGER_LADDERS]
    monkeypatch.setattr(ladders, "INTEGER_LADDERS", tops)
    monkeypatch.setattr(swarm, "REGIONS", [r._replace(work=r.work / 3) for r in swarm.REGIONS])
    report = check_port(rust_port(tmp_path), random=0, sizes="all", timeout=300)
    assert report.unchecked == []
    for op in ("cv_confusion", "hill_climb"):
        size = {dimension: by_op.get(op, 0) for dimension, by_op in report.sizes.items()}
        assert min(size[d] for d in ("rows", "rows in a cell", "states")) > 2**16
        assert min(size[d] for d in ("variables", "classes", "folds", "factors")) > 2**8
        assert size["parents"] > 64
    assert size["candidates"] > 2**16 and size["steps"] > 2**7
