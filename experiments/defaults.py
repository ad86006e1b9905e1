"""The estimator beside a forest and logistic regression: its defaults, and tuned."""

import argparse
import json
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from bnc_ref import datasets, measures
from bnc_tools import BNClassifier
from bnc_tools.classifier import decisions
from bnc_tools.tables import files, labels
from experiments import data
from experiments.tables import markdown

IM = ["defaults", "tuned", "tuned, im", "forest", "forest, im"]
LOG_LOSS = ["defaults", "tuned", "forest", "logistic"]
RECALL = ["tuned, balanced", "defaults, balanced", "balanced forest"]


def tables() -> Iterator[tuple[str, dict[str, Any], Any]]:
    """The 14 ordinal sets, and then the authors' three own problems."""
    folder = data.folder("ordinal")
    for name, entry in json.loads((folder / "index.json").read_text("utf-8")).items():
        table = files.read(str(folder / f"{name}.csv"), files.Dialect(), lambda _: None)
        y = labels.encode(table.text("class").tolist(), entry["class_order"])
        yield name, {name: table.typed(name) for name in table.cells if name != "class"}, y
    for own in data.load(*data.OWN_PROBLEMS):
        yield own.name, {f"v{i}": x for i, x in enumerate(own.rows.T[:-1])}, own.rows[:, -1]


def one_fold(X: dict[str, Any], y: Any, test: Any) -> dict[str, Any]:
    """By learner, its confusion matrix; and by "log loss of" a learner, that, clipped at 0.001."""
    warnings.simplefilter("ignore", UserWarning)  # values unseen in training
    m, found, posteriors = y.max() + 1, {}, {}
    known, asked = ({name: X[name][rows] for name in X} for rows in (~test, test))
    for name, tune in (("defaults", False), ("tuned", True)):
        model = BNClassifier(class_order=range(m), tune=tune).fit(known, y[~test])
        posteriors[name] = model.predict_proba(asked)
        for rule in ("im", "balanced"):
            found[f"{name}, {rule}"] = model.set_params(decision=rule).predict(asked)

    hot = np.column_stack(
        [c[:, None] == sorted({*c}, key=str) if c.dtype == object else c for c in X.values()]
    )
    forest = RandomForestClassifier(200, random_state=0, oob_score=True)
    rivals = {
        "forest": forest,
        "logistic": make_pipeline(
            SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000)
        ),
        "balanced forest": RandomForestClassifier(
            200, random_state=0, class_weight="balanced", min_samples_leaf=10
        ),
    }
    widen = np.eye(m)[np.unique(y[~test])]
    for name, rival in rivals.items():
        posteriors[name] = rival.fit(hot[~test], y[~test]).predict_proba(hot[test]) @ widen
    costs = decisions.im_costs(forest.oob_decision_function_ @ widen, y[~test], ordinal=True)
    found["forest, im"] = (posteriors["forest"] @ costs.T).argmin(axis=1)
    found |= {name: p.argmax(axis=1) for name, p in posteriors.items()}
    losses = {
        k: -np.log(p[range(len(p)), y[test]].clip(1e-3)).mean() for k, p in posteriors.items()
    }
    matrices = {name: measures.confusion_matrix(y[test], x, m) for name, x in found.items()}
    return matrices | {f"log loss of {name}": loss for name, loss in losses.items()}


def show(title: str, header: list[str], rows: dict[str, Any]) -> None:
    rows = rows | {"**mean**": np.mean(list(rows.values()), axis=0)}
    cells = [[name, *(f"{x:.3f}" for x in row)] for name, row in rows.items()]
    print(markdown([title, *header], cells), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of 5-fold cross-validation (3)")
    repeats, sets = parser.parse_args().repeats, list(tables())
    jobs = [
        delayed(one_fold)(X, y, datasets.stratified_folds(y, 5, seed=repeat) == k)
        for _, X, y in sets
        for repeat in range(repeats)
        for k in range(5)
    ]
    done = iter(list(tqdm(Parallel(-1, return_as="generator")(jobs), total=len(jobs))))
    im, loss, recall = {}, {}, {}
    for number, (name, _, y) in enumerate(sets):
        folds = [next(done) for _ in range(5 * repeats)]
        if number < len(sets) - 3:
            im[name] = [np.mean([measures.im(fold[k]) for fold in folds]) for k in IM]
            loss[name] = [np.mean([fold[f"log loss of {k}"] for fold in folds]) for k in LOG_LOSS]
        sizes = np.bincount(y)
        if sizes[rare := np.where(sizes >= 15, sizes, np.inf).argmin()] < 0.05 * len(y):
            recalls = measures.recall([sum(fold[k] for fold in folds) for k in RECALL])
            recall[name] = [*recalls[:, rare], *recalls.mean(axis=1)]
    show("IM, nats", IM, im)
    show("Log loss", LOG_LOSS, loss)
    show("Recall", [f"{of}: {k}" for of in ("rare", "mean") for k in RECALL], recall)


if __name__ == "__main__":
    main()
