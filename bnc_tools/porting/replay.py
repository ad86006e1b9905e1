"""A failure is saved in a file with one request on each line, and the failing one last."""

import tempfile
from pathlib import Path

from bnc_tools.porting import protocol
from bnc_tools.porting.protocol import Json


def save(requests: list[Json]) -> str:
    with tempfile.NamedTemporaryFile("w", prefix="bnc-", suffix=".json", delete=False) as file:
        for request in requests:
            print(protocol.line_of(request), file=file)
    return file.name


def load(path: str) -> list[Json]:
    """Read the requests of a saved failure. A file of one request may spread it over many lines."""
    content = Path(path).read_bytes()
    try:
        requests = [protocol.parse(content)]
    except ValueError:
        try:
            requests = [protocol.parse(line) for line in content.strip().split(b"\n")]
        except ValueError as error:
            raise ValueError(f"{path} is no JSON request: {error}") from None
    for request in requests:
        if not isinstance(request, dict) or request.get("op") not in list(protocol.ALL_OPERATIONS):
            raise ValueError(f'{path} is no valid request: it needs the "op" of an operation')
    return requests
