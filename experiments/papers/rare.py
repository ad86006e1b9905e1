"""Who finds the rare classes, as Markdown: Table 22, and the end of Sect. 6.3."""

import numpy as np

from bnc_ref import measures
from bnc_tools.tables.arrays import Floats, Ints
from experiments.jobs.trial import Database
from experiments.papers.study import Study
from experiments.papers.tables import PRINTED, markdown
from experiments.papers.toolkit import TUNED
from experiments.papers.trials import STARTS

# A name in the tables: its name in the trials
LEARNERS = {
    **{name: name for name in ("NN", "RF", "SVM", "SVM-smt")},
    **{name: f"naive_bayes/{name}" for name in ("acc", "im_alpha")},
    **{name: name for name in TUNED},
}
MATRICES = {"motorcycle": 37, "als": 38}
CLASS_NAMES = {"motorcycle": ("fatal", "severe", "minor")}


def table_22(study: Study, database: Database) -> str:
    """The paper prints one test set of Database 22. We show all of them, from both starts."""
    folds = study.results[database.name]
    rows = []
    counts = []
    for start in STARTS:
        found = {}
        for measure, printed in PRINTED["22"].items():
            found[measure] = np.array([fold[f"{start}/{measure}"].confusion for fold in folds])
            cells = _table_22_cells(found[measure])
            if start == "naive_bayes":  # as printed
                theirs = _table_22_cells(np.array([printed]))
                cells = [f"{ours} ({paper})" for ours, paper in zip(cells, theirs, strict=True)]
            rows.append([f"{measure}, from {start}", *cells])
        by_acc = measures.recall(found["acc"])[:, -1]
        by_im_alpha = measures.recall(found["im_alpha"])[:, -1]
        outcomes = [
            by_im_alpha > by_acc,
            by_im_alpha < by_acc,
            by_acc == 0,
            (by_acc == 0) & (by_im_alpha >= 0.5),
        ]
        counts.append([f"from {start}", *map(np.sum, outcomes)])
    sizes = np.bincount(database.rows[:, -1])
    classes = [f"C{k + 1}: {n} rows" for k, n in enumerate(sizes)]
    names = [
        "im_alpha finds more",
        "acc finds more",
        "acc finds none",
        "acc finds none, and im_alpha half or more",
    ]
    return "\n\n".join(
        [
            f"Each class's recall, in %, is of all {len(folds)} test folds of {database.name} "
            "together. MAE and MI are means over them.",
            markdown(["learned by", *classes, "MAE", "MI, bits"], rows),
            "The number of test folds, by who finds the rows of C4.",
            markdown(["", *names], counts),
        ]
    )


def _table_22_cells(matrices: Ints) -> list[str]:
    recalls = [f"{100 * recall:.1f}" for recall in measures.recall(matrices.sum(axis=0))]
    mae = measures.mae(matrices).mean()
    mi = measures.mi(matrices, base=2).mean()
    return [*recalls, f"{mae:.3f}", f"{mi:.3f}"]


def classes(study: Study) -> str:
    parts = [f"{study} A matrix is the mean of a fold, with predicted rows and true columns."]
    for database in study.databases:
        folds = study.results[database.name]
        found = {k: np.array([f[name].confusion for f in folds]) for k, name in LEARNERS.items()}
        parts += [f"### Recall of each class: {database.name}", _recalls(database, found)]
        if number := MATRICES.get(database.name):
            parts.append(f"### Table {number}: confusion matrices of {database.name}")
            parts.append(_matrices(database, found, PRINTED[str(number)]))
    return "\n\n".join(parts)


def _recalls(database: Database, found: dict[str, Ints]) -> str:
    """Recall is of all folds together, since a fold may lack a class."""
    printed = PRINTED.get(str(MATRICES.get(database.name)), {})
    sizes, rows = np.bincount(database.rows[:, -1]), []
    for name, matrices in found.items():
        cells = _percent(measures.recall(matrices.sum(axis=0)))
        if name in printed:
            theirs = _percent(measures.recall(printed[name]))
            cells = [f"{ours} ({paper})" for ours, paper in zip(cells, theirs, strict=True)]
        accuracy, im = 100 * measures.acc(matrices).mean(), measures.im(matrices, base=2).mean()
        rows.append([name, *cells, f"{accuracy:.2f}", f"{im:.3f}"])
    header = [f"{name}: {n} rows" for name, n in zip(_names(database), sizes, strict=True)]
    return markdown(["%", *header, "mean recall", "accuracy", "IM, bits"], rows)


def _percent(recalls: Floats) -> list[str]:
    return [f"{100 * recall:.1f}" for recall in (*recalls, recalls.mean())]


def _matrices(
    database: Database, found: dict[str, Ints], printed: dict[str, list[list[float]]]
) -> str:
    rows = [
        [learner, name, *(f"{a:.1f} ({b:.1f})" for a, b in zip(ours, theirs, strict=True))]
        for learner, matrix in printed.items()
        for name, ours, theirs in zip(
            _names(database), found[learner].mean(axis=0), matrix, strict=True
        )
    ]
    return markdown(["", "predicted", *_names(database)], rows)


def _names(database: Database) -> tuple[str, ...]:
    numbered = tuple(f"class {k}" for k in range(database.cardinalities[-1]))
    return CLASS_NAMES.get(database.name, numbered)
