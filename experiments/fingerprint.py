"""A digest of everything that a function can reach: its code, its settings and its data.

Installed libraries count by their name and version, and all other code by its content. So a
closure's values, a global, a default and a helper in another file all count, while comments and
paths do not. What lives outside Python, such as a file that is read during a call, is not seen.
"""

import dis
import hashlib
import importlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

_LITERALS = (str, bytes, int, float, complex, bool, type(None))
LIBRARIES = (
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *site.getsitepackages(),
    "<frozen ",
)


def fingerprint(value: object) -> str:
    """Sixteen hexadecimal digits, which are the same in every process.

    >>> def adder(n):
    ...     return lambda x: x + n
    >>> fingerprint(adder(1)) == fingerprint(adder(1)) != fingerprint(adder(2))
    True
    """
    digest = hashlib.sha256()
    met: dict[int, tuple[int, object]] = {}  # by id; holding the object keeps its id its own
    waiting = [value]
    while waiting:
        thing = waiting.pop()
        if type(thing) in _LITERALS:
            line = repr(thing)
        elif id(thing) in met:
            line = f"object {met[id(thing)][0]} again"
        else:
            if not isinstance(thing, tuple | frozenset | CodeType):  # those form no cycles
                met[id(thing)] = (len(met), thing)
            parts = _parts(thing)
            waiting += parts
            line = f"{type(thing).__name__} of {len(parts)}"
        digest.update(f"{line}\n".encode())
    return digest.hexdigest()[:16]


def _parts(thing: Any) -> list[object]:
    """What a thing is made of, one level down."""
    if type(thing) in (tuple, list):
        return list(thing)
    if type(thing) in (dict, MappingProxyType):
        return list(thing.items())
    if type(thing) in (set, frozenset):
        return sorted(thing, key=repr)
    if isinstance(thing, np.ndarray):
        cells = (
            thing.tolist() if thing.dtype.hasobject else hashlib.sha256(thing.tobytes()).digest()
        )
        return [str(thing.dtype), thing.shape, cells]
    if isinstance(thing, ModuleType):
        return [_library(thing.__name__) or _attributes(thing)]
    if isinstance(thing, type):
        content = _library(thing.__module__) or (thing.__bases__, _attributes(thing))
        return [thing.__qualname__, content]
    if isinstance(thing, FunctionType):
        return _function_parts(thing)
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
    if isinstance(thing, classmethod | staticmethod):
        return [thing.__func__]
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    state = _pickled_state(thing)
    if isinstance(state, tuple) and _library(type(thing).__module__):
        return [state]  # a library knows best which attributes are only caches
    return [type(thing), state, _attributes(thing)]


def _function_parts(function: FunctionType) -> list[object]:
    parts: list[object] = [function.__defaults__, function.__kwdefaults__, _attributes(function)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            parts.append(cell.cell_contents)
    if function.__code__.co_filename.startswith(LIBRARIES):
        return [function.__qualname__, _library(function.__module__), *parts]
    return [function.__code__, *parts, *_used(function.__code__, function.__globals__)]


def _used(code: CodeType, names: dict[str, object]) -> Iterator[object]:
    """The globals that the code reads, and the modules that it imports when it runs."""
    imported = ""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield names.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            imported = step.argval
            yield _imported(imported)
        elif step.opname == "IMPORT_FROM":
            yield _imported(f"{imported}.{step.argval}")
        elif isinstance(step.argval, CodeType):
            yield from _used(step.argval, names)


def _imported(name: str) -> ModuleType | None:
    with suppress(ImportError, TypeError, ValueError):  # optional, relative, or no module
        return importlib.import_module(name)
    return None


def _attributes(thing: object) -> list[tuple[str, object]]:
    """Without Python's own notes, such as __file__ and __doc__."""
    own = getattr(thing, "__dict__", {})
    return [(k, own[k]) for k in sorted(own) if not k.startswith("__") or callable(own[k])]


def _pickled_state(thing: Any) -> object:
    try:
        return thing.__reduce_ex__(4)
    except TypeError:  # such as a lock, which holds no setting
        return None


def _library(module: str | None) -> str | None:
    """A module's name and its package's version, if it is installed or a part of Python."""
    top = (module or "").partition(".")[0]
    package = sys.modules.get(top)
    file = getattr(package, "__file__", None) or ""
    if top in sys.builtin_module_names or file.startswith(LIBRARIES):
        return f"{module} {getattr(package, '__version__', '')}"
    return None
