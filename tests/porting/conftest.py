import tempfile

import pytest

from bnc_tools.porting import cases, protocol, tiny, validity


@pytest.fixture(autouse=True)
def saved_cases_go_to_the_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def no_tiny_cases(monkeypatch):
    """For tests of the other stages. The requests of section 10 go too."""
    monkeypatch.setattr(tiny, "cases", lambda *_: [])
    monkeypatch.setattr(validity, "small_cases", lambda _: [])
    monkeypatch.setattr(validity, "large_cases", lambda _: [])


@pytest.fixture
def no_vectors_of_validity(monkeypatch, vectors_of_results):
    """They are most of the vectors, and nothing to a test of sizes or of reports."""
    monkeypatch.setattr(
        cases, "vectors", lambda ops: [c for c in vectors_of_results if c.op in ops]
    )


@pytest.fixture(scope="session")
def vectors_of_results():
    every = cases.vectors(protocol.ALL_OPERATIONS)
    return [case for case in every if not case.catches.endswith((", accepted", ", refused"))]
