"""The estimator on the everyday tables, beside the base rates, logistic regression and a forest."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bnc_tools import BNClassifier
from bnc_tools.tables.arrays import Floats, Ints
from experiments.papers import data
from experiments.papers.tables import markdown

PEERS = {
    "base rates": DummyClassifier(),
    "logistic": LogisticRegression(max_iter=300),
    "forest": RandomForestClassifier(random_state=0),
}
LEGEND = """# The estimator on everyday tables

Written by `make everyday`. The figures are log losses of held-out rows, with probabilities clipped
at 0.001. A table of under 600 rows gets three stratified folds, and a larger one the first of them.
"gaps" is the estimator's log loss on the first 100 rows of each fold, with 30% of the cells
unknown. In a sorted table those rows are not typical, so its "gaps" may be far from "ours".

A column is *telling* if it is among its table's six best, and a frequency table of it alone gains
over 0.05 nats on the base rates. It is *flat* if a what-if query with just that column gains under
half as much. The peers get standardised numbers, a flag for each gap, and a column for each word of
three rows or more. The last column credits each table's source on GitHub.
"""


def _loss(posterior: Floats, y: Ints) -> float:
    return float(-np.log(posterior[range(len(y)), y].clip(1e-3)).mean())


def _frequency_loss(column: Any, y: Ints, train: Ints, test: Ints) -> float:
    """By the classes' shares in each state, with two prior rows. A gap gets the base rates."""
    if pd.api.types.is_float_dtype(column) or pd.api.types.is_integer_dtype(column):
        fifths = column.iloc[train].quantile([0.2, 0.4, 0.6, 0.8]).dropna().unique()
        column = pd.cut(column, [-np.inf, *fifths, np.inf]) if column.nunique() > 10 else column
    states = pd.get_dummies(column).to_numpy(float)
    classes = np.eye(y.max() + 1)[y[train]]
    counts = states[test] @ (states[train].T @ classes) + 2 * classes.mean(axis=0)
    return _loss(counts / counts.sum(axis=1, keepdims=True), y[test])


def _peer_losses(X: Any, y: Ints, train: Ints, test: Ints) -> dict[str, float]:
    numbers = list(X.select_dtypes("number"))
    words = [name for name in X if name not in numbers]
    X = X.assign(**{name: X[name].map(str) for name in words})
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()),
            numbers,
        ),
        (OneHotEncoder(min_frequency=3, max_categories=100, handle_unknown="ignore"), words),
    )
    known, asked = encoder.fit_transform(X.iloc[train]), encoder.transform(X.iloc[test])
    return {
        k: _loss(m.fit(known, y[train]).predict_proba(asked), y[test]) for k, m in PEERS.items()
    }


def one_table(path: Path, target: str) -> dict[str, float]:
    warnings.simplefilter("ignore")
    X = pd.read_csv(path).dropna(subset=target)
    classes, y = np.unique(X.pop(target), return_inverse=True)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    folds = folds if len(y) < 600 else folds[:1]
    alone = pd.DataFrame([{k: _frequency_loss(X[k], y, *fold) for k in X} for fold in folds]).mean()
    best = alone.nsmallest(6)
    losses, what_if = [], []
    for train, test in folds:
        model = BNClassifier().fit(X.iloc[train], classes[y[train]])
        new = X.iloc[test]
        holed = new[:100].astype(object)
        holed = holed.mask(np.random.default_rng(0).random(holed.shape) < 0.3)
        ours = {
            "ours": _loss(model.predict_proba(new), y[test]),
            "gaps": _loss(model.predict_proba(holed, what_if=True), y[test][:100]),
        }
        losses.append(ours | _peer_losses(X, y, train, test))
        what_if.append(
            [_loss(model.predict_proba(new[[k]], what_if=True), y[test]) for k in best.index]
        )
    means = pd.DataFrame(losses).mean()
    possible, gained = means["base rates"] - best, means["base rates"] - np.mean(what_if, axis=0)
    is_telling = possible > 0.05
    return {
        **means,
        "telling": is_telling.sum(),
        "flat": (is_telling & (gained < possible / 2)).sum(),
    }


def page(names: list[str]) -> str:
    folder = data.folder("everyday")
    index = json.loads((folder / "index.json").read_text("utf-8"))
    names = names or list(index)
    jobs = (delayed(one_table)(folder / f"{name}.csv", index[name]["target"]) for name in names)
    found = pd.DataFrame(Parallel(-1)(jobs), index=names)
    losses = found.drop(columns=["telling", "flat"])
    worse = found.index[found["ours"] > found["base rates"] + 0.02]
    behind = found.index[found["ours"] > found[list(PEERS)].min(axis=1) + 0.15]
    rows = [
        [
            name,
            *(f"{x:.3f}" for x in losses.loc[name]),
            str(found["flat"][name]),
            index[name]["source"],
        ]
        for name in names
    ]
    rows.append(["**mean**", *(f"{x:.3f}" for x in losses.mean()), "", ""])
    summary = [
        f"- {found['flat'].sum()} of {found['telling'].sum()} telling columns are flat.",
        f"- Over 0.02 worse than the base rates: {', '.join(worse) or 'none'}.",
        f"- Over 0.15 behind the best peer: {', '.join(behind) or 'none'}.",
    ]
    table = markdown(["Log loss", *losses, "flat", "source"], rows)
    return "\n\n".join([LEGEND.rstrip(), "\n".join(summary), table])
