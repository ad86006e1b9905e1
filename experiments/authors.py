"""The authors' demo.zip, as they publish it."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

SOURCE = "demo.zip from github.com/halbersb/Information-measure"


def rows(archive: Path, folder: str) -> Any:
    """A database's training rows and then its test rows, with codes from 0 and the class last."""
    try:
        with zipfile.ZipFile(archive) as files:
            (name,) = (n for n in files.namelist() if f"/{folder}/" in n and n.endswith(".mat"))
            stored = loadmat(io.BytesIO(files.read(name)))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise SystemExit(f"{archive} must be {SOURCE}, with DBs/{folder}: {error}") from None
    cells = np.hstack([stored["mytrain_data"], stored["mytest_data"]])
    codes = np.array([[cell.item() for cell in variable] for variable in cells], dtype=np.int64) - 1
    c = stored["CLASS"].item() - 1
    return np.vstack([np.delete(codes, c, axis=0), codes[c]]).T
