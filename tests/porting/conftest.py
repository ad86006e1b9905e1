import tempfile

import pytest


@pytest.fixture(autouse=True)
def saved_cases_go_to_the_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
