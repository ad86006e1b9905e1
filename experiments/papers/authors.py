"""The authors' demo.zip, as they publish it: which folder is which database, and its rows."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

SOURCE = "demo.zip from https://github.com/halbersb/Information-measure"

_VARIABLES = ("mytrain_data", "mytest_data", "CLASS")
_REAL = (
    "als", "australian", "autompg", "bostonhousing", "car", "cleve", "corral", "glass2",
    "hepatitis", "machinecpu", "missed_due_date", "mofn", "motorcycle", "mushroom", "shuttle",
    "stocksdomain", "voting",
)  # fmt: skip
_SHAPES = (
    {k: f"2000numclass{k + 1}" for k in range(1, 9)}
    | {k: f"{500 * (k - 8)}numclass4" for k in (9, 10, 11, 13, 14)}  # 12 is the same as 3
    | {k: f"2000numclass4prop{k - 14}" for k in range(15, 24)}
)
# Our name for a database: (its row in the paper's table, its folder in the zip)
TABLE_14 = {f"artificial_{k:02}": (k, f"syntheticsize_{shape}db") for k, shape in _SHAPES.items()}
TABLE_23 = {
    name: (k, "als10db" if name == "als" else f"{name.replace('_', '')}db")
    for k, name in enumerate(_REAL, 1)
}


def stored(source: Path, folder: str) -> dict[str, Any]:
    """The MATLAB variables of one database, from the zip or from the folder it was unpacked in."""
    try:
        root = source if source.is_dir() else zipfile.Path(io.BytesIO(source.read_bytes()))
        inside = (root / "DBs" / f"{folder}/").iterdir()
        files = [file for file in inside if file.name.endswith(".mat")]
        if len(files) != 1:
            raise ValueError(f"it has {len(files)} .mat files in DBs/{folder}, and not 1")
        variables = dict(loadmat(io.BytesIO(files[0].read_bytes())))
        if lacking := [name for name in _VARIABLES if name not in variables]:
            raise ValueError(f"DBs/{folder} has no {lacking[0]}")
        return variables
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error, MatReadError) as error:
        raise SystemExit(f"{source} is not the authors' {SOURCE}: {error}") from None


def rows(source: Path, folder: str) -> NDArray[np.int64]:
    """A database's training rows and then its test rows, with codes from 0 and the class last."""
    variables = stored(source, folder)
    cells = np.hstack([variables["mytrain_data"], variables["mytest_data"]])
    codes = np.array([[cell.item() for cell in variable] for variable in cells], dtype=np.int64) - 1
    c = variables["CLASS"].item() - 1
    return np.vstack([np.delete(codes, c, axis=0), codes[c]]).T
