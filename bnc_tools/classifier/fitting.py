"""The steps of a fit: code the table, search for a graph, fit its tables, and describe it."""

from functools import cache
from typing import Any

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import (
    decisions,
    folds,
    inference,
    likelihood,
    progress,
    size,
    structure,
    target,
    tuning,
    variables,
)
from bnc_tools.classifier.held_out import Coded, HeldOut
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.structure import Rules
from bnc_tools.tables import frames, values


def fit(settings: Settings, X: Any, y: Any, groups: Any) -> Model:
    keys, columns = frames.read(X)
    names = frames.names(keys)
    table = dict(zip(names, columns, strict=True))
    n_rows = len(columns[0])
    size.check(n_rows, len(names))
    goal = target.read(y, n_rows, settings.class_order, names)
    m = len(goal.classes)
    size.check(n_rows, len(names), m)
    decisions.storable(settings.decision, goal.classes)  # refuses a bad one before any work
    group = None if groups is None else folds.read_groups(groups, n_rows)

    in_arcs = values.match([name for arc in settings.required for name in arc], names)
    keep = {names[place] for place in in_arcs if place != values.UNKNOWN}
    used, codes, left_out = variables.of_table(table, goal.codes, settings.max_states, keep)
    rules = _rules(settings, [*(variable.name for variable in used), goal.name], names)
    size.warn_if_large([settings], n_rows, len(used), m)

    def coded() -> Coded:
        return Coded(
            data=np.asfortranarray(np.column_stack([*codes, goal.codes])),
            cardinalities=[*(len(variable.states) for variable in used), m],
            ordered=[*(variable.n_ordered for variable in used), m * goal.ordinal],
            groups=group,
            pseudocount=settings.pseudocount,
        )

    def bin_finely(graph: search.Graph) -> None:
        for i, finer in variables.refined(used, table, graph, m, settings.max_states).items():
            used[i], codes[i] = finer

    starts, rules = _starts(settings, coded(), rules)
    if settings.measure == "cll":
        if settings.tune:
            bin_finely(rules.conform(search.naive_bayes(len(used) + 1)))
        named = dict(zip(settings.starts, starts, strict=True))
        graph = likelihood.learn(HeldOut(coded(), settings.seed), named, rules, settings.tune)
        alpha = None
    else:
        learned = _by_measure(settings, coded(), starts, rules, goal.ordinal)
        graph = learned.graph
        alpha = learned.alpha
        if settings.tune:
            bin_finely(graph)

    progress.report("tuning the tables" if settings.tune else "fitting the tables")
    final = coded()
    data, r, _, _, a = final
    network = bnc_ref.fit(graph, data, cardinalities=r, pseudocount=a)
    held_out = HeldOut(final, settings.seed + 1)  # not the search's folds
    if settings.tune:
        network, posterior = tuning.tune(network, held_out)
    else:
        posterior = held_out.posterior(graph)
    return Model(
        columns=names,
        named=frames.are_named(keys),
        variables=used,
        left_out=left_out,
        target=goal.name,
        classes=goal.classes,
        ordinal=goal.ordinal,
        network=network,
        measure=settings.measure,
        alpha=alpha,
        importances=inference.importances(network, data[:, :-1], rules.names).tolist(),
        im_costs=decisions.im_costs(posterior, held_out.y, goal.ordinal).tolist(),
    )


def _rules(settings: Settings, nodes: list[str], columns: list[str]) -> Rules:
    known = [*columns, nodes[-1]]

    def numbered(arcs: list[tuple[str, str]]) -> list[tuple[int, int]]:
        found = []
        for arc in arcs:
            places = values.match(arc, known)
            if values.UNKNOWN in places:
                name = arc[places.index(values.UNKNOWN)]
                raise ValueError(f"an arc names {name!r}: no column, nor the class {nodes[-1]!r}")
            parent, child = (known[place] for place in places)
            if parent in nodes and child in nodes:  # a forbidden one's column may be left out
                found.append((nodes.index(parent), nodes.index(child)))
        return found

    rules = Rules(
        nodes, numbered(settings.required), numbered(settings.forbidden), settings.max_parents
    )
    from_class = any(parent == len(nodes) - 1 for parent, _ in rules.forbidden)
    if settings.search == "abc_miner" and (rules.required or from_class):
        raise ValueError("ABC-Miner can neither require an arc nor forbid one from the class")
    return rules


def _starts(settings: Settings, coded: Coded, rules: Rules) -> tuple[list[search.Graph], Rules]:
    """The graphs to climb from, and the rules with `max_candidates` in them."""
    data, r, *_ = coded

    @cache
    def information() -> Any:
        progress.report("comparing each pair of columns")
        return bnc_ref.conditional_mi(data, cardinalities=r)

    if settings.max_candidates is not None:
        rules = rules.narrowed(information(), settings.max_candidates)
    return [structure.start(name, data, r, rules, information) for name in settings.starts], rules


def _by_measure(
    settings: Settings, coded: Coded, starts: list[search.Graph], rules: Rules, ordinal: bool
) -> bnc_ref.Learned:
    data, r, _, groups, _ = coded
    has_rules = rules.required or rules.forbidden or rules.candidates
    options: dict[str, Any] = {
        "measure": settings.measure,
        "alpha": settings.alphas,
        "folds": folds.draw(data[:, -1], groups, settings.folds, settings.seed),
        "cardinalities": r,
        "pseudocount": settings.pseudocount,
        "ordinal": ordinal,
        "seed": settings.seed,
        "allowed": rules.allows if has_rules else None,
        "watch": progress.watcher(settings.starts, settings.grid(r[-1])),
    }
    if settings.max_parents is not None:
        options["max_parents"] = settings.max_parents
    if settings.search == "abc_miner":
        return bnc_ref.learn_abc_miner(data, **options)
    narrow = rules.moves if rules.candidates else None
    return bnc_ref.learn(data, start=starts, neighborhood=narrow, **options)
