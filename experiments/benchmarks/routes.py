"""Each job through each interface, beside a forest of 100 trees that pandas feeds."""

import contextlib
import io
import pickle
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bnc_tools import BNClassifier, cli, im_score
from experiments.benchmarks.workloads import seconds, write_table


def routes() -> None:
    """20 mixed columns. `explain` is set beside the forest's prediction, since it has no such job.
    From a file, both sides read the table, load or save the model, and write their answers."""
    warnings.simplefilter("ignore", UserWarning)
    for n_rows in (1000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            for job, (ours, peer) in _jobs(Path(folder), n_rows).items():
                a, b = (seconds(work, 5 if n_rows <= 1000 else 1) for work in (ours, peer))
                print(
                    f"{job}, {n_rows} rows / a forest: {a / b:.2f} ({a:.4f} / {b:.4f} s)",
                    flush=True,
                )


def _jobs(folder: Path, n_rows: int) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    import pandas
    from sklearn import compose, ensemble, metrics, model_selection, pipeline, preprocessing

    table, row, saved, pickled = (
        folder / name for name in ("t.csv", "1.csv", "m.json", "m.pickle")
    )
    write_table(str(table), n_rows)
    read = partial(pandas.read_csv, dtype={f"x{i}": object for i in range(1, 20, 2)})
    frame = pandas.read_csv(table)
    frame[:1].to_csv(row, index=False)
    X, y = frame.drop(columns="y"), frame["y"]
    words = (preprocessing.OrdinalEncoder(), list(X.columns[1::2]))
    forest = pipeline.make_pipeline(
        compose.make_column_transformer(words, remainder="passthrough"),
        ensemble.RandomForestClassifier(random_state=0),
    )
    ours = BNClassifier()

    def bnc(*command: object) -> None:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            assert cli.main(list(map(str, command))) == 0

    def forest_fit() -> None:
        pickled.write_bytes(pickle.dumps(forest.fit(read(table)[X.columns], y)))

    def forest_predict(path: Path) -> None:
        answers = pickle.loads(pickled.read_bytes()).predict_proba(read(path))
        pandas.DataFrame(answers).to_csv(io.StringIO())

    jobs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "fit, frame": (partial(ours.fit, X, y), partial(forest.fit, X, y)),
        "fit, file": (partial(bnc, "fit", table, "--target", "y", "-o", saved), forest_fit),
    }
    for size, rows, path in [("", X, table), (" one row of a model", X[:1], row)]:
        on_frame = partial(forest.predict_proba, rows)
        on_file = partial(forest_predict, path)
        jobs[f"predict{size}, frame"] = partial(ours.predict_proba, rows), on_frame
        jobs[f"predict{size}, file"] = partial(bnc, "predict", saved, path), on_file
        jobs[f"explain{size}, frame"] = partial(ours.explain, rows), on_frame
        jobs[f"explain{size}, file"] = partial(bnc, "predict", saved, path, "--why"), on_file
    return jobs | {
        "evaluate, file": (
            partial(bnc, "evaluate", table, "--target", "y"),
            lambda: model_selection.cross_val_predict(forest, read(table)[X.columns], y),
        ),
        "score, frame": (lambda: im_score(y, ours.predict(X)), partial(forest.score, X, y)),
        "score, file": (
            partial(bnc, "score", table, "--true", "y", "--predicted", "y"),
            lambda: metrics.classification_report(read(table)["y"], y),
        ),
    }
