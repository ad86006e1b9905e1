"""A researcher's loss, named on the command line as FILE.py:NAME."""

import ast
import importlib.util
import math
import numbers
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_CLASS_COUNTS = range(2, 11)  # those of the paper's databases


class LossError(Exception):
    """The loss cannot be used, and the message says why."""


class _Samples(NamedTuple):
    """A loss's values on three fixed matrices, of the same true classes."""

    perfect: float
    constant: float  # as the empty graph predicts
    with_errors: float


class Loss:
    """A function of one confusion matrix, whose every answer is checked.

    It travels to a worker as the text of its file, so the worker needs no copy of that file.
    Its values on some fixed matrices show a fault before any job runs.
    """

    def __init__(self, path: Path, name: str, source: bytes) -> None:
        self.name = name
        self._path = path
        self._source = source
        self._function = _function_in(path, name, source)
        self._samples = [self._sample(m) for m in _CLASS_COUNTS]
        if self._samples != [self._sample(m) for m in _CLASS_COUNTS]:
            raise LossError(f"{name} gives different values for the same matrix")

    @classmethod
    def named(cls, text: str) -> "Loss":
        file, _, name = text.rpartition(":")
        if not file or not name.isidentifier():
            raise LossError(f"--loss takes FILE.py:NAME, such as kappa.py:kappa, not {text!r}")
        path = Path(file).expanduser().resolve()
        try:
            return cls(path, name, path.read_bytes())
        except OSError as error:
            raise LossError(f"cannot read {file}: {error.strerror}") from None

    def __reduce__(self) -> tuple[type["Loss"], tuple[Path, str, bytes]]:
        return Loss, (self._path, self.name, self._source)

    def __repr__(self) -> str:
        """What makes it the same loss, on a worker or after an interruption."""
        return f"Loss({self._path!s}, {self.name}, {self._source!r}, {self._samples})"

    def __call__(self, confusion: NDArray[np.int64]) -> float:
        try:
            value = self._function(confusion.copy())
        except Exception as error:
            raise LossError(f"{self.name} raised {error!r} on {_shown(confusion)}") from error
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, numbers.Real) or not math.isfinite(value):
            raise LossError(
                f"{self.name} must give one finite number, but gave {value!r:.60} "
                f"for {_shown(confusion)}"
            )
        return float(value)

    def seems_upside_down(self) -> bool:
        return all(sample.perfect > sample.with_errors for sample in self._samples)

    def _sample(self, n_classes: int) -> _Samples:
        """To ten digits, since the last ones can differ between machines."""
        sizes = np.arange(n_classes, 0, -1) * 100
        perfect = np.diag(sizes)
        constant = np.zeros_like(perfect)
        constant[0] = sizes
        errors = 1 + np.arange(n_classes**2).reshape(perfect.shape) % 7
        with_errors = errors + np.diag(sizes - errors.sum(axis=0))
        return _Samples(*(float(f"{self(c):.10g}") for c in (perfect, constant, with_errors)))


def _function_in(path: Path, name: str, source: bytes) -> Callable[[NDArray[np.int64]], object]:
    """Run the file as a module, which may import the files beside it."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = ModuleType("_loss")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        _refuse_hidden_helpers(path, source)
        with redirect_stdout(sys.stderr):  # standard output is for the report
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except LossError:
        raise
    except Exception as error:
        raise LossError(f"running {path.name} raised {type(error).__name__}: {error}") from error
    function: Callable[[NDArray[np.int64]], object] | None = getattr(module, name, None)
    if not callable(function):
        raise LossError(f"{path.name} has no function {name}")
    return function


def _refuse_hidden_helpers(path: Path, source: bytes) -> None:
    """`import measures` gives this project's module, and not a measures.py beside the loss."""
    names = []
    for node in ast.walk(ast.parse(source, path.name)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    for name in names:
        helper = path.with_name(f"{name}.py")
        spec = importlib.util.find_spec(name) if helper != path and helper.is_file() else None
        if spec and Path(spec.origin or "").resolve() != helper.resolve():
            raise LossError(f"{spec.origin} hides your {helper.name}; give yours another name")


def _shown(confusion: NDArray[np.int64]) -> str:
    return f"the matrix {confusion.tolist()}, whose rows are the predicted classes"
