"""The first release beside this checkout, on the same work. It comes from the git history."""

import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

from experiments import workloads

RELEASE = "1a8f407"
_ROOT = Path(__file__).parents[1]
_LEARN = "import sys, numpy, bnc_ref; print(bnc_ref.learn(numpy.load(sys.argv[1])).graph)"


def side_by_side(letters: Path | None) -> None:
    """`letters` has no header, and the class first, as UCI's letter-recognition.data has."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=_ROOT)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder / "release")
        wide, model = folder / "wide.npy", folder / "model.json"
        np.save(wide, workloads.sample(2000, 200))
        np.savetxt(folder / "letters.csv", workloads.letters(), "%d", ",")
        table = (letters or folder / "letters.csv").resolve()
        fit = ["-m", "bnc_tools", "fit", table, "--no-header", "--target", "1", "-o", model]
        for title, words in [("learn, 2000 x 200", ["-c", _LEARN, wide]), (table.name, fit)]:
            times, graphs = [], []
            for tree in (folder / "release", _ROOT):
                began = time.perf_counter()
                printed = subprocess.check_output([sys.executable, *map(str, words)], cwd=tree)
                times.append(time.perf_counter() - began)
                graphs.append(
                    printed or json.loads(model.read_bytes())["model"]["network"]["graph"]
                )
            same = "the same graph" if graphs[0] == graphs[1] else "ANOTHER GRAPH"
            then, now = times
            print(f"{title}, release / now: {then / now:.1f} ({then:.0f} / {now:.0f} s), {same}")
