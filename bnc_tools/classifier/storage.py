"""Models as JSON. Format 7 is written, and `_migrated` turns each older one into it.

The top level has `format`, `version`, `sha256` and `model`. The checksum is of Python's
`json.dumps(model, sort_keys=True)`, after every whole float has become an integer. So indenting
the file again, or passing it through `jq`, does not alter it. The checksum guards against
accidents, and is no signature. The fields of `model` are:

parameters     the estimator's, for refitting, and its `decision`
columns        all columns of X; `named` says whether the names were the user's
dialect        how `bnc fit` read its file: the `separator`, and each option that was given, or null
variables      the columns in use, as nodes 0 to n - 2, with the fields of `variables.Variable`.
               Each one's `schema` has those of `schema.Schema`
left_out       each column that changes no probability, with its reason
target         the last node's name; `classes` are its labels, in order and with their JSON
               types, and `ordinal` says whether that order counts
float_classes  whether numeric labels are floats, which JSON does not tell
network        as `bnc_ref.Network.to_dict` gives it
tuning         null for plain counts. Else `ordered`, how many of each node's first states have an
               order, and `tables`: for each node null, or the fields of `smoothing.Recipe`
measure        what it was learned by, with `alpha`
importances    of each variable. Releases before 1.1.0 found them on training rows
repeats        for each column that repeats a key factor, that factor's name
im_costs       the costs of decision="im", with predicted classes in rows; null for a model that
               was first saved in format 1 or 2
most_without_rows   the highest probability of a class that training lacked; 1 if it is absent
"""

import enum
import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from bnc_ref import Network
from bnc_tools.classifier import decisions
from bnc_tools.classifier.key_factors import KeyFactors
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.smoothing import Recipe, Smoothing
from bnc_tools.classifier.variables import Variable
from bnc_tools.tables import labels, values, writing
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.schema import Schema

FORMAT = "bnc-ref model"
VERSION = 7
START = json.dumps({"format": FORMAT})[:-1].encode()  # of every model file


def write(path: str | os.PathLike[str], model: Model, parameters: dict[str, Any]) -> None:
    """Save a model. A parameter that could not be loaded again is refused, and nothing is lost."""
    if isinstance(parameters["random_state"], np.random.RandomState):
        parameters = parameters | {"random_state": None}
    parameters = parameters | {"decision": decisions.check(parameters["decision"], model.classes)}
    for name, value in parameters.items():
        try:
            _restored(name, json.loads(json.dumps(value, default=_plain)))
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"cannot save the parameter {name}={value!r:.80}") from None

    network = model.network
    importances, repeats = model.key_factors
    tuning = {"ordered": network.ordered, "tables": network.recipes}
    body = {
        "parameters": parameters,
        **vars(model),
        "dialect": model.dialect._asdict(),
        "variables": list(map(asdict, model.variables)),
        "float_classes": any(isinstance(label, float) for label in model.classes),
        "network": network.plain.to_dict(),
        "tuning": tuning if any(network.recipes) else None,
        "importances": [importances.get(variable.name, 0.0) for variable in model.variables],
        "repeats": repeats,
    }
    del body["pending_key_factors"]
    body = json.loads(json.dumps(body, default=_plain))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "sha256": _digest(_whole(body)),
        "model": body,
    }
    writing.write(path, f"{json.dumps(document)}\n".encode("ascii"), START)


def read(path: str | os.PathLike[str]) -> tuple[Model, dict[str, Any]]:
    try:
        raw = Path(path).read_bytes()
        document = json.loads(raw, parse_int=lambda word: -0.0 if word == "-0" else int(word))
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
    try:
        for body in _as_saved(document["model"], version):
            if document["sha256"] == _digest(body if version == 1 else _whole(body)):
                return _model(**_migrated(body, document["version"]))
    except (
        TypeError,
        ValueError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise ValueError(f"{path} was altered, and holds no whole model: {error!r}") from None
    raise ValueError(f"{path} was altered after it was saved: its version or checksum is wrong")


def _as_saved(body: dict[str, Any], version: Any) -> Iterator[dict[str, Any]]:
    """What the model may have been, before a tool such as jq wrote 1 for 1.0. Format 1 does not
    say which of its labels and alphas were floats, so the checksum must tell."""
    for holder, name in [(body, "importances"), (body["network"], "pseudocount")]:
        holder[name] = _floats(holder[name])
    for variable in body["variables"]:
        variable["values"] = _floats(variable["values"])
    if version != 1:
        yield from [body] if version in range(2, VERSION + 1) else []
        return
    parameters = body["parameters"]
    unclear = [(body, "classes"), (body, "alpha")]
    unclear += [(parameters, name) for name in ("class_order", "alpha", "pseudocount")]
    for choice in itertools.product(*[(holder[k], _floats(holder[k])) for holder, k in unclear]):
        for (holder, name), value in zip(unclear, choice, strict=True):
            holder[name] = value
        yield body


def _migrated(body: dict[str, Any], version: int) -> dict[str, Any]:
    """A model in today's format, which predicts as it always did. Format 6 lacks `repeats`, and
    calls `matches_loosely` `nearest`. Its tables have no link and no prior rows, and are weakened
    toward the uniform table. Its dates, and its numbers with a word as their unit, are text."""
    if version < 6:
        body = _as_format_6(body)
    if version < 7:
        body["repeats"] = {}
        for variable in body["variables"]:
            variable["matches_loosely"] = variable.pop("nearest")
        for table in filter(None, body["tuning"]["tables"] if body["tuning"] else ()):
            table += [None, True]
    return body


def _as_format_6(body: dict[str, Any]) -> dict[str, Any]:
    """The older formats differ from format 6 as follows.

    5  has `reading` in place of the dialect and the schemas: the options, and in `marks` each
       column's decimal mark. A variable has a `kind` (text, numbers or bins), and a `unit` ("s" for
       durations). With the measure "cll", a new number goes by the nearest. The network has lists
       of `states` and `counts`, and the fields of `tuning`.
    4  is the same, without that measure.
    3  lacks the parameter `max_candidates`.
    2  also lacks `im_costs` and tuning.
    1  also lacks `float_classes`, `reading` and `unit`. It took numpy's durations as nanoseconds.
    """
    reading = body.pop("reading", None) or {}
    marks = reading.pop("marks", {})
    for variable in body["variables"]:
        kind = variable.pop("kind")
        of_unit = {"": "numbers", "s": "seconds", None: "nanoseconds"}[variable.pop("unit", None)]
        variable["is_binned"] = kind == "bins"
        variable["nearest"] = body["measure"] == "cll" and kind != "text"
        variable["schema"] = {
            "kind": "text" if kind == "text" else of_unit,
            "decimal": marks.get(variable["name"]),
            "gaps": reading.get("missing", []),
        }

    network = body["network"]
    families = zip(network["states"], network["counts"], strict=True)
    network.update(format=1, families=[{"states": s, "counts": n} for s, n in families])
    body["tuning"] = network if "tables" in network else None

    parameters = body["parameters"]  # those that a search passed over would now count
    parameters.setdefault("tune", False)
    if parameters["measure"] == "cll":
        parameters["folds"] = None
    if parameters["search"] == "abc_miner" or parameters["start"] == ["naive_bayes", "tan", "bic"]:
        parameters["start"] = None
    return {"im_costs": None, "float_classes": False, "dialect": reading} | body


def _model(
    parameters: dict[str, Any],
    dialect: dict[str, Any],
    variables: list[dict[str, Any]],
    classes: list[Any],
    float_classes: bool,
    network: dict[str, Any],
    tuning: dict[str, Any] | None,
    importances: list[float],
    repeats: dict[str, str],
    **rest: Any,
) -> tuple[Model, dict[str, Any]]:
    n = len(variables) + 1
    tuning = tuning or {"ordered": [0] * n, "tables": [None] * n}
    recipes = [t and Recipe(t[0], Smoothing(*t[1]), *t[2:]) for t in tuning["tables"]]
    fitted = TunedNetwork(Network.from_dict(network), tuning["ordered"], recipes)
    by_name = {v["name"]: x for v, x in zip(variables, importances, strict=True) if x}
    for variable in variables:
        variable.update(schema=Schema(**variable["schema"]), values=tuple(variable["values"]))
    model = Model(
        dialect=Dialect(**dialect),
        variables=[Variable(**variable) for variable in variables],
        classes=_floats(classes) if float_classes else classes,
        network=fitted,
        pending_key_factors=KeyFactors(by_name, repeats),
        **rest,
    )
    r = (*(len(variable.states) for variable in model.variables), len(model.classes))
    if fitted.cardinalities != r:
        raise ValueError("its network does not fit its columns and classes")
    return model, {name: _restored(name, value) for name, value in parameters.items()}


def _restored(name: str, value: Any) -> object:
    """A parameter, with tuples where JSON has made lists of them."""
    if name in ("required", "forbidden"):
        return [tuple(arc) for arc in value] or ()
    return tuple(value) if name == "start" and isinstance(value, list) else value


def _floats(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_floats, value))
    return float(value) if type(value) is int else value


def _whole(value: object) -> object:
    """The value with 1 for 1.0, so that the checksum does not depend on how a number is written."""
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _digest(body: object) -> str:
    """The checksum of the content, so that a file may be indented again."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> object:
    """What stands in JSON for a value of another type."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, bytes) or labels.is_interval(value):
        return values.text(value)
    if isinstance(value, np.floating | Decimal | Fraction):
        return float(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)
