import tempfile

import pytest

from bnc_tools.porting import cases, confirm, ladders, protocol, shrink, swarm, tiny, validity


@pytest.fixture(autouse=True)
def saved_cases_go_to_the_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(autouse=True)
def node_starts_quickly(monkeypatch):
    """Loading extra certificates triples its time to start, and a port has no use for them."""
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)


@pytest.fixture
def no_tiny_cases(monkeypatch):
    """For tests of the other stages. The requests of section 10 go too."""
    monkeypatch.setattr(tiny, "cases", lambda *_: [])
    monkeypatch.setattr(validity, "small_cases", lambda _: [])
    monkeypatch.setattr(validity, "large_cases", lambda _: [])


@pytest.fixture
def few_vectors(monkeypatch):
    """A dozen valid ones of each operation, which are enough for a test of sizes or of reports."""
    valid = [case for case in cases.vectors(protocol.ALL_OPERATIONS) if case.expected]
    by_op = [[case for case in valid if case.op == op] for op in protocol.ALL_OPERATIONS]
    kept = [case for own in by_op for case in own[:12]]
    monkeypatch.setattr(cases, "vectors", lambda ops: [case for case in kept if case.op in ops])


@pytest.fixture
def no_ladders(monkeypatch):
    monkeypatch.setattr(ladders, "LADDERS", [])
    monkeypatch.setattr(ladders, "INTEGER_LADDERS", [])


@pytest.fixture
def no_ladders_and_little_patience(no_ladders, monkeypatch):
    monkeypatch.setattr(shrink, "SECONDS_TO_SHRINK", 0.5)
    monkeypatch.setattr(confirm, "SECONDS_TO_REPEAT", 1)


@pytest.fixture
def only(monkeypatch):
    """Keep to the ladders of one dimension, up to some size, and leave out the swarm."""

    def keep(dimension, most=10**9):
        kept = [
            ladders.Ladder(way.dimension, way.problem, tuple(sizes), way.ops)
            for way in ladders.LADDERS
            if way.dimension == dimension and (sizes := [s for s in way.sizes if s <= most])[1:]
        ]
        monkeypatch.setattr(ladders, "LADDERS", kept)
        monkeypatch.setattr(ladders, "INTEGER_LADDERS", [])
        monkeypatch.setattr(swarm, "REGIONS", [])

    return keep
