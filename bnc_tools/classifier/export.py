"""A model for people and other programs: text, Graphviz's DOT, and XMLBIF.

DOT shades each node by its importance. Bins are named like (1.5, 3]. A name with control
characters or unusual white space is in Python's quoted form, so that it stays distinct.

For another program's inference to match ours, give it no evidence for a value that we sum out,
the state (missing) for a gap where the variable has that state, and the nearest state for a new
number. The state (other) stands for values that are not kept, and is never evidence. If training
lacked a class, we hold its probability down to its prior, and only the others' ratios match.
"""

import math
from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from bnc_ref import search
from bnc_tools.classifier import inference, key_factors
from bnc_tools.classifier.model import Model
from bnc_tools.tables import labels, values
from bnc_tools.tables.arrays import Floats
from bnc_tools.tables.printing import aligned, distinct

MAX_EXPORTED_CELLS = 10**6  # in one node's dense table
_MOST_STATES = 6  # of one column, in the text
_MAX_DOT_STRING = 3000  # Graphviz reads 16,384 bytes, and an escaped character takes up to five


def text(model: Model) -> str:
    names, states = _names(model)
    c = len(names) - 1
    alpha = f" (alpha = {model.alpha})" * (model.alpha is not None)
    tuned = ", with tuned tables" if any(model.network.recipes) else ""
    n_rows = model.network.state_counts(c).sum()
    lines = [
        f"{names[c]}: {(' < ' if model.ordinal else ', ').join(states[c])}",
        *[labels.NOMINAL] * (not model.ordinal),
        f"Learned by {model.measure}{alpha} from {n_rows} rows{tuned}.",
        "\nKey factors, by the information about the class (nats) that goes if one is unknown:",
    ]
    importances, repeats = model.key_factors
    ranked = sorted(range(c), key=lambda i: -importances.get(model.nodes[i], 0))
    key = [i for i in ranked if importances.get(model.nodes[i], 0) > 0]
    rows = [[names[i], f"{importances[model.nodes[i]]:.4f}", _some(states[i])] for i in key]
    lines.append(aligned(rows, "<><", "  ") if key else "  none has a clear effect")
    lines += repeated(repeats)
    if idle := [names[i] for i in ranked[len(key) :] if model.nodes[i] not in model.left_out]:
        lines.append(f"No clear effect beside the key factors: {', '.join(idle)}")
    for name, reason in model.left_out.items():
        lines.append(f"Left out: {distinct([name])[0]} ({reason})")
    if key:
        lines.append("\nThe model's probability of each class, when just one value is known:")
        lines.append(_directions(model, key))
    links = model.network.links
    found = [arc for arc in search.arcs(model.network.graph) if arc not in links]
    lines += ["\nGraph:", outline(found, names)]
    if links:
        lines.append(
            "\nLinks, through which a column speaks when the one that it repeats is unknown:"
        )
        lines.append(outline(sorted(links), names))
    return "\n".join([*lines, ""])


def repeated(repeats: dict[str, str]) -> list[str]:
    """A line for each key factor that other columns repeat."""
    lines = []
    for factor in dict.fromkeys(repeats.values()):
        first, *others = distinct([factor, *(k for k in repeats if repeats[k] == factor)])
        lines.append(f"  What {first} tells is repeated by: {', '.join(others)}")
    return lines


def _directions(model: Model, factors: list[int]) -> str:
    names, states = _names(model)
    network = model.network
    table: list[list[object]] = [["", "rows", *states[-1]]]
    remarks = []

    def add(title: str, n_rows: int, posterior: Floats) -> None:
        table.append([title, n_rows, *(f"{p:.3f}" for p in posterior)])

    for i in factors:
        try:
            pointers = key_factors.pointers(network, i, model.nodes, _MOST_STATES)
        except inference.TooLargeError:
            remarks.append(
                f"  {names[i]} is not shown: summing out all other columns is too large."
            )
            continue
        if len(table) == 1:
            n_rows = int(network.state_counts(-1).sum())
            add("nothing known", n_rows, key_factors.without_evidence(network, model.nodes))
        sizes = network.state_counts(i)
        for state, posterior in pointers.items():
            add(f"{names[i]} = {states[i][state]}", int(sizes[state]), posterior)
        if len(pointers) < len(states[i]):
            shown = f"{len(pointers)} most telling of {len(states[i])}"
            remarks.append(f"  For {names[i]}, these are the {shown} states.")
    return "\n".join([aligned(table, "<", "  "), *remarks] if len(table) > 1 else remarks)


def outline(arcs: list[tuple[int, int]], names: Sequence[str]) -> str:
    """Each node's children, the class first."""
    lines = []
    for node in (len(names) - 1, *range(len(names) - 1)):
        children = [names[child] for parent, child in arcs if parent == node]
        lines += [f"  {names[node]} -> {', '.join(children)}"] * bool(children)
    return "\n".join(lines) or "  no arcs"


def dot(model: Model) -> str:
    """The graph in DOT. Key factors are shaded, links are dashed, and a tooltip lists the
    states."""

    def quoted(label: str) -> str:
        if len(label) > _MAX_DOT_STRING:
            label = label[:_MAX_DOT_STRING].rstrip("\\") + "..."
        return '"' + label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    names, states = _names(model)
    importances = [model.key_factors.importances.get(name, 0) for name in model.nodes[:-1]]
    most = max(importances, default=0) or 1
    fills = [*(f"0.58 {0.6 * lost / most:.2f} 1" for lost in importances), "0.12 0.6 1"]
    lines = ["digraph bnc {", '  node [shape=box, style="rounded,filled", fontname=Helvetica];']
    for i, name in enumerate(names):
        tip = quoted(_some(states[i], 50).replace("\\", "\\\\"))  # a tooltip is unescaped twice
        lines.append(f'  n{i} [label={quoted(name)}, tooltip={tip}, fillcolor="{fills[i]}"];')
    styles = dict.fromkeys(model.network.links, " [style=dashed]")
    for parent, child in search.arcs(model.network.graph):
        lines.append(f"  n{parent} -> n{child}{styles.get((parent, child), '')};")
    return "\n".join([*lines, "}\n"])


def xmlbif(model: Model) -> str:
    network = model.network
    (names, states) = _names(model)
    shapes = [[len(states[i]) for i in (*parents, n)] for n, parents in enumerate(network.graph)]
    for name, shape in zip(names, shapes, strict=True):
        if math.prod(shape) > MAX_EXPORTED_CELLS:
            raise ValueError(
                f"the dense table of {name!r} would have {math.prod(shape)} cells, and the limit "
                f"is {MAX_EXPORTED_CELLS}; fit with a lower max_parents"
            )

    def tags(tag: str, contents: Sequence[str]) -> str:
        return "".join(f"  <{tag}>{escape(content, quote=False)}</{tag}>\n" for content in contents)

    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>\n']
    parts.append(tags("NAME", ["bnc"]))
    for name, outcomes in zip(names, states, strict=True):
        content = tags("NAME", [name]) + tags("OUTCOME", outcomes)
        parts.append(f'<VARIABLE TYPE="nature">\n{content}</VARIABLE>\n')
    for node, shape in enumerate(shapes):
        table = np.exp(network.logs(node, list(np.indices(shape).reshape(len(shape), -1))))
        content = tags("FOR", [names[node]]) + tags(
            "GIVEN", [names[p] for p in network.graph[node]]
        )
        content += tags("TABLE", [" ".join(map(repr, table.tolist()))])
        parts.append(f"<DEFINITION>\n{content}</DEFINITION>\n")
    return "".join([*parts, "</NETWORK>\n</BIF>\n"])


FORMATS: dict[str, Callable[[Model], str]] = {"text": text, "dot": dot, "xmlbif": xmlbif}


def _names(model: Model) -> tuple[list[str], list[list[str]]]:
    classes = distinct([values.text(label) for label in model.classes])
    return distinct(model.nodes), [*(variable.states for variable in model.variables), classes]


def _some(states: list[str], most: int = _MOST_STATES) -> str:
    return " | ".join(states[:most]) + f" | and {len(states) - most} more" * (len(states) > most)
