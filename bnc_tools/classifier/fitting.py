"""The steps of a fit: code the table, search for a graph, fit its tables, and describe it."""

from functools import cache
from typing import Any

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import (
    decisions,
    finishing,
    folds,
    progress,
    size,
    sklearn_support,
    structure,
    target,
    variables,
)
from bnc_tools.classifier.held_out import Coded, HeldOut
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.problem import Problem
from bnc_tools.classifier.structure import Rules
from bnc_tools.classifier.target import Target
from bnc_tools.classifier.variables import Features
from bnc_tools.tables import frames, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.notes import warn


def fit(settings: Settings, X: Any, y: Any, groups: Any) -> Model:
    learner = settings.learner

    # Read and check all that was given, before any long work.
    keys, columns = frames.read(X)
    names = frames.names(keys)
    table = dict(zip(names, columns, strict=True))
    n_rows = len(columns[0])
    size.check(n_rows, len(names))
    goal = target.read(y, n_rows, settings.class_order, names)
    m = len(goal.classes)
    size.check(n_rows, len(names), m)
    decisions.check(settings.decision, goal.classes)
    group = _groups(groups, n_rows)
    frames.doubt_order(X=X, y=y, groups=groups)

    in_arcs = values.match([name for arc in settings.required for name in arc], names)
    keep = {names[place] for place in in_arcs if place != values.UNKNOWN}
    features = variables.of_table(table, goal.codes, settings.max_states, keep)
    n = len(features.variables)
    rules = _rules(settings, [*(v.name for v in features.variables), goal.name], names)
    learner.check_rules(rules)
    size.warn_if_large([settings], n_rows, n, m)

    # Search for the graph.
    starts, rules = _starts(settings, _coded(features, goal, group, settings), rules)
    if settings.tune and learner.fine_bins_first:
        naive_bayes = rules.conform(search.naive_bayes(n + 1))
        features = variables.refined(features, table, naive_bayes, m, settings.max_states)
    problem = Problem(
        coded=_coded(features, goal, group, settings),
        ordinal=goal.ordinal,
        rules=rules,
        starts=starts,
        start_names=settings.starts,
        measure=settings.measure,
        alphas=settings.grid(m),
        folds=settings.folds,
        tune=settings.tune,
        seed=settings.seed,
    )
    found = learner.learn(problem)
    if settings.tune and not learner.fine_bins_first:
        features = variables.refined(features, table, found.graph, m, settings.max_states)

    # Fit its tables, and judge it on other folds than the search's.
    progress.report("tuning the tables" if settings.tune else "fitting the tables")
    held_out = HeldOut(_coded(features, goal, group, settings), settings.seed + 1)
    finished = finishing.finish(found.graph, held_out, rules, settings.tune, settings.seed)
    return Model(
        columns=names,
        named=frames.are_named(keys),
        variables=features.variables,
        left_out=features.left_out,
        target=goal.name,
        classes=goal.classes,
        ordinal=goal.ordinal,
        network=finished.network,
        measure=settings.measure,
        alpha=found.alpha,
        importances=finished.importances.tolist(),
        im_costs=decisions.im_costs(finished.posterior, held_out.y, goal.ordinal).tolist(),
        nearest_numbers=learner.nearest_numbers,
    )


def _groups(groups: Any, n_rows: int) -> Ints | None:
    """Metadata routing also brings groups that were meant for a splitter alone."""
    if groups is None:
        return None
    try:
        return folds.read_groups(groups, n_rows)
    except ValueError as error:
        if not sklearn_support.is_routing():
            raise
        warn(
            "the fit cannot use the routed groups, so its own folds do not keep them whole: "
            f"{error}. If they are for the splitter alone, call set_fit_request(groups=False)"
        )
        return None


def _coded(features: Features, goal: Target, groups: Ints | None, settings: Settings) -> Coded:
    m = len(goal.classes)
    return Coded(
        data=np.asfortranarray(np.column_stack([*features.codes, goal.codes])),
        cardinalities=[*(len(variable.states) for variable in features.variables), m],
        ordered=[*(variable.n_ordered for variable in features.variables), m * goal.ordinal],
        groups=groups,
        pseudocount=settings.pseudocount,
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

    return Rules(
        nodes, numbered(settings.required), numbered(settings.forbidden), settings.max_parents
    )


def _starts(settings: Settings, coded: Coded, rules: Rules) -> tuple[list[search.Graph], Rules]:
    """The graphs to climb from, and the rules with `max_candidates` in them."""
    data = coded.data
    r = coded.cardinalities

    @cache
    def information() -> Floats:
        progress.report("comparing each pair of columns")
        return bnc_ref.conditional_mi(data, cardinalities=r)

    if settings.max_candidates is not None:
        rules = rules.narrowed(information(), settings.max_candidates)
    return [structure.start(name, data, r, rules, information) for name in settings.starts], rules
