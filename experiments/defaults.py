"""The estimator's defaults on the 14 ordinal sets: beside a forest, and undone one by one."""

import argparse
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from tqdm import tqdm

from bnc_ref import datasets, measures
from bnc_tools import BNClassifier
from bnc_tools.tables import files, labels
from experiments import data
from experiments.tables import markdown

VARIANTS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "naive Bayes start": {"start": "naive_bayes"},
    "4 folds": {"folds": 4},
    "pseudocount 0.01": {"pseudocount": 0.01},
    "max_states 5": {"max_states": 5},
}


def mean_im(path: Path, order: list[str], repeat: int) -> list[float]:
    """Over the five folds: the forest's, with text one-hot, and each variant's."""
    table = files.read(str(path), files.Dialect(), lambda _: None)
    y = labels.encode(table.text("class").tolist(), order)
    X = {name: table.typed(name) for name in table.cells if name != "class"}
    hot = np.column_stack(
        [c[:, None] == sorted({*c}, key=str) if c.dtype == object else c for c in X.values()]
    )
    folds, confusions = datasets.stratified_folds(y, 5, seed=repeat), []
    for test in (folds == k for k in range(5)):
        forest = RandomForestClassifier(200, random_state=0).fit(hot[~test], y[~test])
        predictions = [forest.predict(hot[test])]
        known, asked = ({name: X[name][rows] for name in X} for rows in (~test, test))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # values unseen in training
            for options in VARIANTS.values():
                predictions.append(BNClassifier(**options).fit(known, y[~test]).predict(asked))
        confusions.append([measures.confusion_matrix(y[test], p, len(order)) for p in predictions])
    return list(np.mean(measures.im(confusions), axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of 5-fold cross-validation (3)")
    repeats, folder = parser.parse_args().repeats, data.folder("ordinal")
    index = json.loads((folder / "index.json").read_text("utf-8"))
    jobs = [
        delayed(mean_im)(folder / f"{name}.csv", entry["class_order"], repeat)
        for name, entry in index.items()
        for repeat in range(repeats)
    ]
    done = list(tqdm(Parallel(-1, return_as="generator")(jobs), total=len(jobs)))
    means = np.reshape(done, (len(index), repeats, -1)).mean(axis=1)
    rows = zip([*index, "**mean**"], [*means, means.mean(axis=0)], strict=True)
    cells = [[name, *(f"{im:.3f}" for im in row)] for name, row in rows]
    print(markdown(["IM, nats", "forest", *VARIANTS], cells))


if __name__ == "__main__":
    main()
