"""The one way in which we write a file: it appears whole or not at all, and replaces only a file of
its own kind. A kind is known by the `start` of its bytes, whatever their white space."""

import codecs
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def write(path: str | os.PathLike[str], content: bytes, start: bytes = b"") -> None:
    target = writable(path, start)
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    with _blaming(path):
        try:
            with temporary.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                old = target.stat()
                with suppress(PermissionError, AttributeError):  # only root may, and not on Windows
                    os.chown(temporary, old.st_uid, old.st_gid)
                temporary.chmod(old.st_mode)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def writable(path: str | os.PathLike[str], start: bytes = b"") -> Path:
    """The file that the path leads to. Call this first, to fail before any work."""
    target = Path(os.path.realpath(path))
    with _blaming(path):
        if path == "-":
            raise OSError("it is no name for a file, and this does not go to standard output")
        if not target.parent.is_dir():
            raise FileNotFoundError(f"there is no folder {target.parent}")
        if not os.path.basename(path) or (os.path.lexists(target) and not target.is_file()):
            raise OSError("it is not a regular file")
        if target.exists():
            if not target.stat().st_mode & 0o200 or not os.access(target, os.W_OK):
                raise PermissionError("it is read-only")
            with target.open("rb") as file:
                head = file.read(1000).removeprefix(codecs.BOM_UTF8)
            if head and not b"".join(head.split()).startswith(b"".join(start.split())):
                raise FileExistsError(
                    "it is a file of another kind; delete it, or give another name"
                )
        with tempfile.NamedTemporaryFile(dir=target.parent):
            return target


@contextmanager
def _blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """An error names the user's path, and no temporary file."""
    try:
        yield
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror or error}") from None
