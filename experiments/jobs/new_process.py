"""Call a function in a new Python process.

A Dask worker outlives the command. It would keep the modules that an earlier command imported,
such as a loss's helper from before an edit. So on a cluster, each job gets a process of its own.
A worker is a daemon, which `multiprocessing` does not allow to have children.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


class Call:
    """A function and its arguments. They stay pickled until they reach the new process."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._pickled = pickle.dumps((function, arguments))

    def __call__(self) -> object:
        folders = [str(Path(__file__).parents[2]), *sys.path]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "call"
            file.write_bytes(self._pickled)
            subprocess.run([sys.executable, "-m", __name__, file], env=environment, check=True)
            answer = pickle.loads(file.read_bytes())
        if isinstance(answer, Exception):
            raise answer
        return answer


def _answer(file: Path) -> None:
    """In the new process: replace the call in the file by its result, or by its error."""
    try:
        function, arguments = pickle.loads(file.read_bytes())
        answer = function(*arguments)
    except Exception as error:
        answer = error
    file.write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
