"""Models as versioned JSON. docs/models.md describes the format."""

import hashlib
import json
import os
import secrets
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bnc_ref import Network, search
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.variables import Variable

FORMAT, VERSION = "bnc-ref model", 1


def write(path: str | os.PathLike[str], model: Model, parameters: dict[str, Any]) -> None:
    if isinstance(parameters["random_state"], np.random.RandomState):
        parameters = parameters | {"random_state": None}
    body = json.loads(json.dumps({"parameters": parameters, **asdict(model)}, default=_plain))
    document = {"format": FORMAT, "version": VERSION, "sha256": _digest(body), "model": body}
    target = writable(path)
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("x", encoding="ascii") as file:
            file.write(json.dumps(document) + "\n")
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        os.replace(temporary, target)  # the old file or the new one, never a part
    finally:
        temporary.unlink(missing_ok=True)


def writable(path: str | os.PathLike[str]) -> Path:
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    return target


def read(path: str | os.PathLike[str]) -> tuple[Model, dict[str, Any]]:
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is no model file, or is truncated: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'{path} is no model file: it lacks "format": "{FORMAT}"')
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, newer than this release's {VERSION}; "
            "upgrade bnc-ref to open it"
        )
    if version != VERSION or document.get("sha256") != _digest(document.get("model")):
        raise ValueError(f"{path} was altered after it was saved: its version or checksum is wrong")
    try:
        return _version_1(**document["model"])
    except (TypeError, ValueError, KeyError) as error:
        raise ValueError(f"{path} does not hold a whole model: {error}") from None


def _version_1(
    parameters: dict[str, Any], variables: list[Any], network: dict[str, Any], **rest: Any
) -> tuple[Model, dict[str, Any]]:
    states, counts = (
        tuple(np.array(table, dtype=np.int64) for table in network[key])
        for key in ("states", "counts")
    )
    graph, r = search.check_graph(network["graph"]), tuple(network["cardinalities"])
    model = Model(
        variables=[Variable(**{**v, "values": tuple(v["values"])}) for v in variables],
        network=Network(graph, r, network["pseudocount"], states, counts),
        **rest,
    )
    if r != (*(len(variable.states) for variable in model.variables), len(model.classes)):
        raise ValueError("its network does not fit its columns and classes")
    for name in ("required", "forbidden"):
        parameters[name] = [tuple(arc) for arc in parameters[name]] or ()
    if isinstance(parameters["start"], list):
        parameters["start"] = tuple(parameters["start"])
    return model, parameters


def _digest(body: Any) -> str:
    """Of the content, so that a file may be indented again or have its line ends changed."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)
