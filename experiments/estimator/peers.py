"""The estimator beside a forest, gradient boosting and logistic regression, on 17 data sets."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from bnc_ref import datasets, measures
from bnc_tools import BNClassifier
from bnc_tools.classifier import decisions
from bnc_tools.tables import files, guessing, labels
from bnc_tools.tables.arrays import Ints, Mask
from bnc_tools.tables.columns import Dialect
from experiments.papers import data
from experiments.papers.tables import markdown

NETWORKS: dict[str, Callable[..., BNClassifier]] = {
    "defaults": BNClassifier,
    "paper": partial(BNClassifier, "im_alpha", tune=False),
}
IM = ["paper", "defaults", "defaults, im", "forest", "forest, im", "boosting"]
LOG_LOSS = ["paper", "defaults", "forest", "boosting", "logistic"]
ACCURACY = ["paper", "defaults", "defaults, im"]
RECALL = ["defaults, balanced", "balanced forest"]
LEGEND = """# The estimator beside other classifiers

Written by `make defaults`. The figures are means over repeats of 5-fold cross-validation, with the
same folds for every column. IM is that of each repeat's pooled matrix. For the log loss,
probabilities are clipped at 0.001.

"defaults" is `BNClassifier()`, and "paper" is `BNClassifier("im_alpha", tune=False)`. A word after
a comma is a decision rule. The forests have 200 trees, and the balanced one has leaves of 10 and
`class_weight="balanced"`. "boosting" is scikit-learn's `HistGradientBoostingClassifier` with its
defaults. The folds do not keep copies of a row together, which on winequality_red flatters a
classifier that memorises them.

The last table has the sets whose rarest class of 15 rows or more has a share under 5%, with the
paper's three own problems. It gives that class's recall, and the mean recall of all classes.

The sets are autompg, bostonhousing, machinecpu and stocksdomain (ordinal versions by W. Chu and
Z. Ghahramani); era, esl, lev and swd (A. Ben-David); car (M. Bohanec, V. Rajkovic and B. Zupan);
winequality_red (P. Cortez and others); balance_scale (R. S. Siegler); cmc (T.-S. Lim);
new_thyroid (D. Coomans); and eucalyptus (B. Bulloch).
"""


class DataSet(NamedTuple):
    name: str
    X: Mapping[str, NDArray[np.generic]]
    y: Ints
    is_ordinal_set: bool  # and not one of the authors' three own problems


class Fold(NamedTuple):
    """By learner. A name such as "forest, im" has a decision rule after the comma."""

    confusion: dict[str, Ints]
    log_loss: dict[str, float]  # the sum, with probabilities clipped at 0.001


def data_sets() -> Iterator[DataSet]:
    folder = data.folder("ordinal")
    for name, entry in json.loads((folder / "index.json").read_text("utf-8")).items():
        path = str(folder / f"{name}.csv")
        columns = files.read(path, files.load(path), Dialect()).columns
        y = labels.encode(columns.pop("class").cells, entry["class_order"])
        X = {own.name: own.values[own.index] for own in guessing.typed(columns.values())}
        yield DataSet(name, X, y, is_ordinal_set=True)
    for own in data.load(*data.OWN_PROBLEMS):
        codes = {f"v{i}": x for i, x in enumerate(own.rows.T[:-1])}
        yield DataSet(own.name, codes, own.rows[:, -1], is_ordinal_set=False)


def one_fold(X: Mapping[str, NDArray[np.generic]], y: Ints, test: Mask) -> Fold:
    warnings.simplefilter("ignore", UserWarning)  # values unseen in training
    m = y.max() + 1
    predicted = {}
    posteriors = {}
    known, asked = ({name: X[name][rows] for name in X} for rows in (~test, test))
    for name, network in NETWORKS.items():
        model = network(class_order=range(m)).fit(known, y[~test])
        posteriors[name] = model.predict_proba(asked)
        for rule in ("im", "balanced"):
            predicted[f"{name}, {rule}"] = model.set_params(decision=rule).predict(asked)

    hot = np.column_stack(
        [c[:, None] == sorted({*c}, key=str) if c.dtype == object else c for c in X.values()]
    )
    forest = RandomForestClassifier(200, random_state=0, oob_score=True)
    rivals = {
        "forest": forest,
        "boosting": HistGradientBoostingClassifier(random_state=0),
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
    predicted["forest, im"] = (posteriors["forest"] @ costs.T).argmin(axis=1)
    predicted |= {name: p.argmax(axis=1) for name, p in posteriors.items()}
    return Fold(
        {name: measures.confusion_matrix(y[test], x, m) for name, x in predicted.items()},
        {k: -np.log(p[range(len(p)), y[test]].clip(1e-3)).sum() for k, p in posteriors.items()},
    )


def pooled(folds: list[Fold], learners: list[str]) -> Ints:
    """Each learner's matrix of these folds together."""
    return np.array([sum(fold.confusion[name] for fold in folds) for name in learners])


def _table(title: str, header: list[str], rows: Mapping[str, ArrayLike]) -> str:
    figures = np.array(list(rows.values()))
    named = zip([*rows, "**mean**"], [*figures, figures.mean(axis=0)], strict=True)
    return markdown([title, *header], [[name, *(f"{x:.3f}" for x in row)] for name, row in named])


def page(repeats: int) -> str:
    sets = list(data_sets())
    jobs = [
        delayed(one_fold)(own.X, own.y, datasets.stratified_folds(own.y, 5, seed=repeat) == k)
        for own in sets
        for repeat in range(repeats)
        for k in range(5)
    ]
    done = iter(list(tqdm(Parallel(-1, return_as="generator")(jobs), total=len(jobs))))
    im = {}  # by data set, for each repeat and learner
    loss = {}
    accuracy = {}
    recall = {}
    for own in sets:
        name = own.name
        y = own.y
        by_repeat = [[next(done) for _ in range(5)] for _ in range(repeats)]
        folds = [fold for repeat in by_repeat for fold in repeat]
        if own.is_ordinal_set:
            im[name] = np.array([measures.im(pooled(repeat, IM)) for repeat in by_repeat])
            loss[name] = [sum(f.log_loss[k] for f in folds) / len(y) / repeats for k in LOG_LOSS]
            accuracy[name] = measures.acc(pooled(folds, ACCURACY))
        sizes = np.bincount(y)
        rare = np.where(sizes >= 15, sizes, np.inf).argmin()
        if sizes[rare] < 0.05 * len(y):
            recalls = measures.recall(pooled(folds, RECALL))
            recall[name] = [*recalls[:, rare], *recalls.mean(axis=1)]
    by_seed = np.mean(list(im.values()), axis=0)
    parts = [
        LEGEND.rstrip(),
        _table("IM, nats", IM, {name: own.mean(axis=0) for name, own in im.items()}),
        _table("Mean IM of each repeat", IM, {f"seed {i}": row for i, row in enumerate(by_seed)}),
        _table("Log loss", LOG_LOSS, loss),
        _table("Accuracy", ACCURACY, accuracy),
        _table("Recall", [f"{of}: {k}" for of in ("rare", "mean") for k in RECALL], recall),
    ]
    return "\n\n".join(parts)
