"""What each of Scorer's tricks gains: the time without it, over the time with it."""

import sys
import timeit
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import bnc_ref

# Trick: (some text of bnc_ref.py, what takes the trick out when put in its place)
TRICKS = {
    "cache of counts": ("= 24, 24, 672, 96", "= 0, 24, 672, 96"),
    "cache of factors": ("= 24, 24, 672, 96", "= 24, 0, 672, 96"),
    "cache of changes": ("= 24, 24, 672, 96", "= 24, 24, 0, 96"),
    "cache of steps": ("= 24, 24, 672, 96", "= 24, 24, 672, 0"),
    "cells": (
        "all_folds - own_fold, cell.astype(np.min_scalar_type(len(row))), row",
        "(all_folds - own_fold).take(cell, 1), *[np.arange(len(cell), dtype=np.int32)] * 2",
    ),
    "leads": ("most_lost >= lead -", "most_lost >= -"),
    "batches": (", log_joint.size)", ", 2**20)"),
    "cache of moves": ("lru_cache(64 if", "lru_cache(0 if"),
    "moves, not graphs": (
        "score_moves=None if literal else",
        "score_moves=(lambda g, moves: losses(scorer.confusions([search.apply(g, m) for m in "
        "moves]))) if True else",
    ),
    "argmax by countdown": (
        "m - np.asarray((tied * countdown).max(axis=0), np.int64)",
        "tied.argmax(axis=0)",
    ),
}


def without(trick: str) -> Any:
    """A copy of bnc_ref that gives the same answers without this trick."""
    source, (old, new) = Path(bnc_ref.__file__).read_text("utf-8"), TRICKS[trick]
    if source.count(old) != 1:
        raise ValueError(f"bnc_ref.py no longer holds {old!r} once")
    module = sys.modules["edited_bnc_ref"] = ModuleType("edited_bnc_ref")
    exec(source.replace(old, new), vars(module))
    return module


def gains(data: Any, wide: Any) -> None:
    def seconds(module: Any) -> list[float]:
        searches = [
            partial(module.learn, data),
            partial(module.learn, wide, measure="im", folds=10),
            partial(module.learn_abc_miner, data, iterations=10),
        ]
        return [timeit.timeit(search, "gc.enable()", number=1) for search in searches]

    print("Time without a trick / with it: learn, a wide IM search, and learn_abc_miner")
    for trick in TRICKS:
        ratios = [a / b for a, b in zip(seconds(without(trick)), seconds(bnc_ref), strict=True)]
        print(f"  {trick}: {', '.join(f'{ratio:.1f}' for ratio in ratios)}")
    learn = partial(bnc_ref.learn, data[:, 10:], measure="im")
    fast, literal = (timeit.timeit(partial(learn, literal=x), number=1) for x in (False, True))
    print(f"literal=True / Scorer, one IM search on 10 variables: {literal / fast:.0f}")
