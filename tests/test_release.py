"""What each release promised: its names, its signatures, its flags and its answers.

A file in releases/ holds what the functions below gave on the commit that it is named for. Never
rewrite an entry. `python -m tests.test_release` prints what no file pins yet, for a new one.
"""

import argparse
import inspect
import json
import sys
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import bnc_ref
import bnc_tools
from bnc_ref import datasets, measures, search
from bnc_tools import BNClassifier
from bnc_tools.cli import main

FILES = sorted(Path(__file__).with_name("releases").glob("*.json"))
RELEASES = [json.loads(path.read_text("utf-8")) for path in FILES]
MODULES = {module.__name__: module for module in (bnc_ref, datasets, measures, search, bnc_tools)}

ROWS = datasets.artificial(21, seed=2)[:300, [2, 7, 8, 10, 11, 12, 15, 18, 19]]
X, Y = ROWS[:, :-1], ROWS[:, -1]
GRAPH = ((), (0,), (8,), (2, 8), (), (4, 8), (), (8,), (1, 6))
C = [[50, 3, 1], [7, 20, 4], [0, 6, 9]]
TABLE = {
    "age": [None if i % 17 == 0 else 20 + 9 * y + i % 23 / 2 for i, y in enumerate(Y.tolist())],
    "town": np.take(["Bern", "Oslo", "Rome"], X[:, 4]).tolist(),
    "smoker": (X[:, 5] > 0).tolist(),
    "dose": X[:, 7].tolist(),
}
ORDER = ["none", "mild", "severe", "fatal"]


def pinned(part):
    return [entry for release in RELEASES for entry in release[part].items()]


def public_names():
    """Each name of an `__all__`, and the public members of the classes among them."""
    names = []
    for prefix, module in MODULES.items():
        for name in module.__all__:
            names.append(f"{prefix}.{name}")
            if inspect.isclass(owner := getattr(module, name)) and name != "Graph":
                members = [*vars(owner), *getattr(owner, "__dataclass_fields__", ())]
                names += [f"{prefix}.{name}.{m}" for m in members if not m.startswith("_")]
    return list(dict.fromkeys(names))


def signature(name):
    """Each parameter's name, kind and default; None for what cannot be called."""
    module, *path = name.split(".")
    owner = reduce(getattr, path[:-1], MODULES[module])
    if path[-1] in getattr(owner, "__dataclass_fields__", ()):
        return None
    found = getattr(owner, path[-1])
    if not callable(found) or path[-1] == "Graph":
        return None
    return [
        [p.name, p.kind.name, None if p.default is p.empty else describe(p.default)]
        for p in inspect.signature(found).parameters.values()
    ]


def describe(default):
    return getattr(default, "__name__", repr(default))


def flags(monkeypatch):
    """Each command's arguments, with their defaults."""
    parsers = []
    monkeypatch.setattr(
        argparse.ArgumentParser, "parse_args", lambda self, _: parsers.append(self) or sys.exit()
    )
    with pytest.raises(SystemExit):
        main([])
    return {
        f"{command} {name}": repr(action.default)
        for command, parser in parsers[0]._subparsers._group_actions[0].choices.items()
        for action in parser._actions
        for name in action.option_strings or [action.dest]
    }


def searched(learn=bnc_ref.learn, rows=ROWS, **options):
    learned = learn(rows, **options)
    steps = [(step.move, step.score, step.n_scored) for step in learned.trace]
    return learned.graph, learned.alpha, learned.confusion, learned.folds[:9], steps


def fitted(network):
    posterior, theta = network.predict_proba(X[:5]), network.theta(8, np.eye(3, dtype=int))
    return network.states[3], network.counts[3], posterior, theta, network.predict(X[:40])


def estimated(**parameters):
    model = BNClassifier(class_order=ORDER, **parameters).fit(TABLE, np.take(ORDER, Y))
    few = {name: column[:6] for name, column in TABLE.items()}
    what_if = model.predict_proba({"town": ["Oslo", None]}, what_if=True)
    score = bnc_tools.im_scorer()(model, TABLE, np.take(ORDER, Y))
    return model.arcs_, score, model.predict(few), model.predict_proba(few), what_if


def explained(**parameters):
    model = BNClassifier(class_order=ORDER, **parameters).fit(TABLE, np.take(ORDER, Y))
    few = {name: column[:6] for name, column in TABLE.items()}
    score = model.score(TABLE, np.take(ORDER, Y), sample_weight=1 + Y)
    return model.explain(few), model.predict(TABLE)[:60], score


def described(**parameters):
    model = BNClassifier(class_order=ORDER, **parameters).fit(TABLE, np.take(ORDER, Y))
    return model.feature_importances_, model.export("text"), model.export("dot")


def watched(learn, **options):
    seen = []
    learned = learn(ROWS, watch=lambda alpha, trace: seen.append((alpha, len(trace))), **options)
    return seen, learned.searches


def scored(**options):
    scorer = bnc_ref.Scorer(ROWS, **options)
    near = [graph for _, graph in search.neighbors(GRAPH)[::7]]
    return scorer.confusions(near), scorer.confusions([search.naive_bayes(9), GRAPH])


def additions(graph):
    return [move for move in search.moves(graph)[::-1] if move.kind == "add"]


def climbed_by_moves():
    seen = []
    found = search.hill_climb(
        search.empty_graph(4),
        arc_count,
        neighborhood=additions,
        score_moves=lambda graph, moves: arc_count([search.apply(graph, m) for m in moves]),
        watch=seen.append,
    )
    return found, list(map(len, seen))


def arc_count(graphs):
    return [abs(len(search.arcs(graph)) - 3) / 9 for graph in graphs]


ANSWERS = {
    **{f"learn by {m}": lambda m=m: searched(measure=m) for m in measures.NAMES},
    "learn, 20 variables": lambda: searched(rows=datasets.artificial(9)),
    "learn, two starts": lambda: searched(start=["empty", GRAPH], folds=7, seed=3),
    "learn, smoothed": lambda: searched(pseudocount=0.5, alpha=[9, 1.5], ordinal=False),
    "learn, tiny pseudocount": lambda: searched(pseudocount=1e-99, measure="im"),
    "learn, leave one out": lambda: searched(rows=ROWS[:60], folds=range(60), measure="mae"),
    "learn, own loss": lambda: searched(loss=lambda c: np.triu(c, 1).sum(), start="empty"),
    "learn, limits": lambda: searched(
        max_parents=1, allowed=lambda move: move.child != 8, cardinalities=[5] * 9
    ),
    "abc_miner": lambda: searched(bnc_ref.learn_abc_miner, seed=1),
    "abc_miner, im_alpha": lambda: searched(
        bnc_ref.learn_abc_miner, measure="im_alpha", ants=2, iterations=3, max_parents=2
    ),
    "tan": lambda: (bnc_ref.conditional_mi(ROWS), bnc_ref.learn_tan(ROWS).graph),
    "fit": lambda: [fitted(bnc_ref.fit(GRAPH, ROWS[:50], pseudocount=a)) for a in (0, 1)],
    "eq. 4": lambda: (bnc_ref.cv_confusion(GRAPH, ROWS, 5), bnc_ref.rmcv(GRAPH, ROWS, 3, seed=1)),
    "measures": lambda: [
        (measures.evaluate(m, C, alpha=4), measures.normalize_range(m, C), measures.bounds(m, 3))
        for m in measures.NAMES
    ],
    "other measures": lambda: (
        measures.recall(C), measures.entropy(C, base=2), measures.auc(Y, X[:, :4]),
        measures.normalize_sweep([3, 1, 2]), measures.confusion_matrix(Y, X[:, 0], 4),
    ),
    "graphs": lambda: (search.neighbors(((), (0,), (0, 1))), search.alpha_grid(6)),
    "searches": lambda: (
        search.hill_climb(search.empty_graph(4), arc_count),
        search.abc_miner(np.ones((3, 3)), arc_count, iterations=3),
    ),
    "datasets": lambda: (
        [datasets.artificial(k, seed=k).sum(axis=0) for k in datasets.TABLE_14],
        datasets.stratified_folds(Y[:30], 4, seed=5), datasets.eq_29_bins(5), datasets.FIG_7,
    ),
    "estimator": estimated,
    "estimator, bic": lambda: estimated(measure="acc", start="bic", max_states=4, folds=3),
    "estimator, ants": lambda: estimated(search="abc_miner", measure="im", random_state=4),
    "estimator, arcs": lambda: estimated(required=[("dose", "class")], max_parents=1),
    "scorer": lambda: scored(folds=4),
    "scorer, options": lambda: scored(folds=3, cardinalities=[4] * 9, pseudocount=0.5, seed=2),
    "count and theta": lambda: (
        bnc_ref.count(ROWS[:9, :2], ROWS[:, :2], Y), bnc_ref.theta(np.arange(3), Y[:3], 3, 0.5),
    ),
    "table and cll": lambda: (
        bnc_ref.fit(GRAPH, ROWS).table(3), bnc_ref.CLASS_TOLERANCE,
        bnc_ref.cll(bnc_ref.fit(GRAPH, ROWS[:50], pseudocount=1), ROWS[50:60]),
    ),
    "learn, literal": lambda: searched(rows=ROWS[:80, 4:], literal=True),
    "learn, neighborhood": lambda: searched(neighborhood=additions, max_parents=1),
    "learn, watched": lambda: [watched(bnc_ref.learn, measure=m) for m in ("im_alpha", "mi")],
    "abc_miner, watched": lambda: watched(
        bnc_ref.learn_abc_miner, measure="im_alpha", alpha=[5, 2], iterations=3
    ),
    "abc_miner, own loss": lambda: searched(
        bnc_ref.learn_abc_miner, loss=lambda c: np.triu(c, 1).sum() / 300, iterations=4,
        allowed=lambda move: move.child != 2, literal=True,
    ),
    "moves among": lambda: search.moves(GRAPH, among=[(7, 0), (8, 1), (0, 7)]),
    "climb by moves": climbed_by_moves,
    "im_score": lambda: (
        bnc_tools.im_score(Y, X[:, 0]),
        bnc_tools.im_score(Y, X[:, 0], labels="nominal", sample_weight=X[:, 1], alpha=3),
    ),
    "estimator, tuned": lambda: estimated(tune=True, decision="im"),
    "estimator, narrow": lambda: estimated(max_candidates=1, alpha=3, decision="balanced"),
    "estimator, explained": explained,
    "estimator, costs": lambda: explained(tune=True, decision={"none": {"fatal": 30}}),
    "key factors": described,
    "key factors, tuned": lambda: described(measure="cll", tune=True),
}  # fmt: skip


def leaves(answer):
    """Its numbers and words in order, with brackets to keep the shape."""
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if isinstance(answer, list | tuple):
        return ["[", *(leaf for item in answer for leaf in leaves(item)), "]"]
    return [answer]


def without_key_factors(call, answer):
    """Release 1.1.0 corrected the importances, which the text and DOT show too. They are pinned
    again in calls of their own, and all else that these calls gave must stay."""
    if call in ("estimator, explained", "estimator, costs"):
        return [*answer[:2], *answer[3:]]
    return [answer[0], *answer[3:]] if call.startswith("estimator") else answer


@pytest.mark.parametrize("module", MODULES)
def test_every_released_name_takes_the_calls_that_it_took(module):
    released = [entry for entry in pinned("signatures") if entry[0].startswith(f"{module}.")]
    assert {name.split(".")[1] for name, _ in released} <= set(MODULES[module].__all__)
    for name, old in released:
        new = signature(name)
        if old is not None:
            by_position = [p for p in old if p[1] != "KEYWORD_ONLY"]
            assert new[: len(by_position)] == by_position, name
            assert [p for p in old if p not in new] == [], name
            assert [p for p in new if p not in old and p[2] is None] == [], name


def test_every_released_flag_stays_with_its_default(monkeypatch):
    assert set(pinned("flags")) <= flags(monkeypatch).items()


@pytest.mark.parametrize("call", dict(pinned("answers")))
def test_a_released_call_gives_the_same_answer(call):
    expected = leaves(without_key_factors(call, dict(pinned("answers"))[call]))
    assert leaves(ANSWERS[call]()) == pytest.approx(expected, abs=1e-13)


def not_yet_pinned(monkeypatch):
    signatures = {name: signature(name) for name in public_names()}
    answered = dict(pinned("answers"))
    return {
        "signatures": {k: v for k, v in signatures.items() if (k, v) not in pinned("signatures")},
        "flags": {k: v for k, v in flags(monkeypatch).items() if (k, v) not in pinned("flags")},
        "answers": {call: answer() for call, answer in ANSWERS.items() if call not in answered},
    }


if __name__ == "__main__":
    parts = []
    for part, entries in not_yet_pinned(pytest.MonkeyPatch()).items():
        lines = [
            json.dumps({name: entry}, separators=(",", ":"), default=lambda a: a.tolist())[1:-1]
            for name, entry in entries.items()
        ]
        parts.append(f'"{part}": {{\n' + ",\n".join(lines) + "\n}")
    print("{\n" + ",\n".join(parts) + "\n}")
