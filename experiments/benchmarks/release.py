"""This checkout beside the release before it, which comes from the git history."""

import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

from experiments.benchmarks import copies

RELEASE = "4a6744e"


def side_by_side() -> None:
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=copies.ROOT)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        for work in copies.WORK:
            times = copies.compare(copies.ROOT, Path(folder), work, 7)
            print(f"{work}, now / {RELEASE}: {times.ratio:.2f} ", end="")
            print(f"({times.first:.2f} / {times.second:.2f} s)")
