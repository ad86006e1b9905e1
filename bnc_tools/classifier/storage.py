"""Models as versioned JSON.

The top level has `format`, `version`, `sha256` and `model`. The checksum is of Python's
`json.dumps(model, sort_keys=True)`, after every whole float has become an integer. So indenting
the file again, or passing it through `jq`, does not alter it. The checksum guards against
accidents, and is no signature. The fields of `model` are:

parameters     the estimator's, for refitting, and its `decision`
columns        all columns of X; `named` says whether the names were the user's
variables      the columns in use, as nodes 0 to n - 2: `name`, `kind` (text, numbers or bins),
               `values` (the states, or the cuts; a cut belongs to the bin below it), `has_gaps`
               (one more state, the last), and `unit` ("s" for durations, in seconds)
left_out       the other columns, each with its reason
target         the last node's name; `classes` are its labels, in order and with their JSON
               types, and `ordinal` says whether that order counts
float_classes  whether numeric labels are floats, which JSON does not tell
network        `graph`, `cardinalities`, `pseudocount`, and the sparse `states` and `counts` of
               docs/spec.md, section 3. A tuned one also has `ordered`, how many of each node's
               first states have an order, and `tables`: for each node null, or its groups,
               smoothing and power
measure        what it was learned by, with `alpha`
importances    of each variable. Releases before 1.1.0 found them on training rows
reading        how `bnc fit` read its file, or null: the `separator`; `header`, `encoding`,
               `missing` and `skip` if they were given; and in `marks`, each column's decimal mark
im_costs       the costs of decision="im", with predicted classes in rows

A model is written in the oldest version from 3 on that can hold it. Every version opens, and
predicts as it always did.

5  has the fields of 4. A `measure` of "cll" means that a new number goes by the nearest value.
4  has all the fields above.
3  lacks the parameter `max_candidates`.
2  also lacks `im_costs` and tuning, so fit it again to use decision="im".
1  also lacks `unit`, `float_classes` and `reading`, so it does not remember how its table was
   read. Its checksum is of the numbers as Python wrote them.
"""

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

from bnc_ref import Network, search
from bnc_tools.classifier import decisions, learners, tuned
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.variables import Variable
from bnc_tools.tables import labels, values, writing
from bnc_tools.tables.reading import Reading

FORMAT = "bnc-ref model"
VERSION = 5


def write(path: str | os.PathLike[str], model: Model, parameters: dict[str, Any]) -> None:
    """A parameter that could not be loaded again is refused, and the file is left as it was."""
    if isinstance(parameters["random_state"], np.random.RandomState):
        parameters = parameters | {"random_state": None}
    parameters = parameters | {"decision": decisions.check(parameters["decision"], model.classes)}
    for name, value in parameters.items():
        try:
            _restored(name, json.loads(json.dumps(value, default=_plain)))
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"cannot save the parameter {name}={value!r:.80}") from None

    version = _oldest_version_for(model, parameters)
    if version == 3:
        del parameters["max_candidates"]
    body = {"parameters": parameters, **asdict(model)}
    del body["nearest_numbers"]  # it follows from the measure
    body["reading"] = model.reading and model.reading.to_json()
    body["float_classes"] = any(isinstance(label, float) for label in model.classes)
    body = json.loads(json.dumps(body, default=_plain))
    document = {
        "format": FORMAT,
        "version": version,
        "sha256": _digest(_whole(body)),
        "model": body,
    }
    writing.write(path, f"{json.dumps(document)}\n".encode("ascii"))


def _oldest_version_for(model: Model, parameters: dict[str, Any]) -> int:
    """So that earlier releases open every file that they would understand."""
    versions = [3 if parameters["max_candidates"] is None else 4]
    for measure in (model.measure, parameters["measure"]):  # it may have been set after the fit
        versions.append(learners.choose(str(measure)).oldest_format)
    return max(versions)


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
                return _model(**body)
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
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


def _model(
    parameters: dict[str, Any],
    variables: list[Any],
    network: dict[str, Any],
    classes: list[Any],
    measure: str,
    float_classes: bool = False,
    reading: dict[str, Any] | None = None,
    **rest: Any,
) -> tuple[Model, dict[str, Any]]:
    """A field that an older format lacks takes its default."""
    states, counts = (
        tuple(np.array(table, dtype=np.int64) for table in network[key])
        for key in ("states", "counts")
    )
    graph = search.check_graph(network["graph"])
    r = tuple(network["cardinalities"])
    fitted = Network(graph, r, network["pseudocount"], states, counts)
    if "tables" in network:
        tables = [t and tuned.Recipe(t[0], tuned.Smoothing(*t[1]), t[2]) for t in network["tables"]]
        fitted = tuned.TunedNetwork(
            **vars(fitted), ordered=network["ordered"], tables=tuple(tables)
        )
    model = Model(
        variables=[Variable(**{**v, "values": tuple(v["values"])}) for v in variables],
        network=fitted,
        classes=_floats(classes) if float_classes else classes,
        reading=None if reading is None else Reading(**reading),
        measure=measure,
        nearest_numbers=learners.choose(measure).nearest_numbers,
        **rest,
    )
    if r != (*(len(variable.states) for variable in model.variables), len(model.classes)):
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
    """With 1 for 1.0, so that the checksum does not depend on how a number is written."""
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _digest(body: object) -> str:
    """Of the content, so that a file may be indented again or have its line ends changed."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _plain(value: Any) -> object:
    """What stands in JSON for a value of another type."""
    if isinstance(value, bytes) or labels.is_interval(value):
        return values.text(value)
    if isinstance(value, np.floating | Decimal | Fraction):
        return float(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)
