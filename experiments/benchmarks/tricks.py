"""What each trick of the fast search gains: the time without it, over the time with it."""

import shutil
import tempfile
import timeit
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bnc_ref
from experiments.benchmarks import copies
from experiments.benchmarks.workloads import sample


class Edit(NamedTuple):
    """Put `new` in place of `old`, and the file gives the same answers without a trick."""

    file: str
    old: str
    new: str


TRICKS = {
    "moves, not graphs": Edit(
        "bnc_ref.py",
        "scorer.after(graph, part)",
        "scorer.confusions(search.apply(graph, move) for move in part)",
    ),
    "leads": Edit("bnc_ref.py", ">= lead - ", ">= -"),
    "batches": Edit("bnc_ref.py", ", log_joint.size)", ", 2**30)"),
    "cells": Edit(
        "bnc_ref.py",
        "_Cells(all_folds - own_fold, small_cell, examples)",
        "_Cells((all_folds - own_fold).take(cell, 1), *[np.arange(len(cell), dtype='i')] * 2)",
    ),
    "cache of steps": Edit("bnc_ref.py", '"steps": 96', '"steps": 0'),
    "cache of changes": Edit("bnc_ref.py", '"changes": 672', '"changes": 0'),
    "cache of counts": Edit("bnc_ref.py", '"counts": 24', '"counts": 0'),
    "cache of factors": Edit("bnc_ref.py", '"factors": 24', '"factors": 0'),
    "a large block for glibc": Edit("bnc_ref.py", "np.empty(2**21)", "pass"),
}
WORKLOADS = ("learn", "one IM search on 50 variables", "learn_abc_miner")


def copy_without(trick: str, folder: Path) -> None:
    """Write the four modules into the folder, without this trick."""
    for name in ("bnc_ref.py", "measures.py", "search.py", "datasets.py"):
        shutil.copy(copies.ROOT / name, folder)
    file, old, new = TRICKS[trick]
    source = (folder / file).read_text("utf-8")
    if source.count(old) != 1:
        raise ValueError(f"{file} no longer holds {old!r} once")
    (folder / file).write_text(source.replace(old, new), "utf-8")


def gains() -> None:
    print(f"Time without a trick / with it: {', '.join(WORKLOADS)}")
    for trick in TRICKS:
        with tempfile.TemporaryDirectory() as name:
            copy_without(trick, Path(name))
            ratios = [copies.compare(Path(name), copies.ROOT, work, 3).ratio for work in WORKLOADS]
        print(f"  {trick}: {', '.join(f'{ratio:.2f}' for ratio in ratios)}")
    learn = partial(bnc_ref.learn, sample(2000)[:, 10:], measure="im")
    fast = timeit.timeit(learn, number=1)
    literal = timeit.timeit(partial(learn, literal=True), number=1)
    print(f"literal=True / Scorer, one IM search on 10 variables: {literal / fast:.0f}")
