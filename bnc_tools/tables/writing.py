"""The one way in which we write a file: it appears whole, or not at all."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write(path: str | os.PathLike[str], content: bytes) -> None:
    target = writable(path)
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    with _blaming(path):
        try:
            with temporary.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def writable(path: str | os.PathLike[str]) -> Path:
    """The file that the path leads to. Call this first, to fail before any work."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    with _blaming(path), tempfile.NamedTemporaryFile(dir=target.parent):
        return target


@contextmanager
def _blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """An error names the user's path, and no temporary file."""
    try:
        yield
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror or error}") from None
