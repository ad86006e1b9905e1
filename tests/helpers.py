"""What the tests of several modules share. Their fixtures are in conftest.py."""

import csv
import datetime as dt
import io
import json
import os
import re
import shutil
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnc_ref import datasets
from bnc_tools import BNClassifier, cli
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.variables import Variable
from bnc_tools.tables import files, guessing
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.schema import Schema
from experiments.jobs.trial import Database, Tested
from experiments.papers.study import Study

ROOT = Path(__file__).parents[1]

# Messages

# Some tests assert that these words are absent, and others that they are present. So a message
# that is reworded fails a test, and does not leave the first kind unable to fail.
BETTER = "better than"
WORSE = "worse than"
MISMATCH = "not match"
SUMMED_OUT = "summed out"


def naming(*parts):
    """The pattern of one line that has each of these parts in turn, and not within a longer word
    or number. It lets a test ask what a message names, whatever its wording.

    >>> [bool(naming("line 3", "'x'").search(f"line {n} holds 'x'")) for n in (3, 30)]
    [True, False]
    """
    return re.compile(".*".join(rf"(?<!\w){re.escape(str(part))}(?!\w)" for part in parts))


# Generated tables

ORDER = ["low", "medium", "high"]


def patients(n=240, seed=0):
    """Severity follows age and smoking; the town is noise."""
    rng = np.random.default_rng(seed)
    age, smoker = rng.uniform(20, 80, n).round(1), rng.choice(["no", "yes"], n)
    X = pd.DataFrame({"age": age, "smoker": smoker, "town": rng.choice(["a", "b", "c"], n)})
    return X, pd.Series(np.take(ORDER, (age > 50) + (smoker == "yes") * 1), name="severity")


def survey(n, seed):
    """Four correlated measurements and a word. The classes hold about 80, 17 and 3% of the rows."""
    rng = np.random.default_rng(seed)
    risk, word = rng.normal(size=n), rng.choice(["a", "b", "c"], n)
    X = pd.DataFrame(risk[:, None] + rng.normal(0, 1, (n, 4)), columns=list("pqrs"))
    y = np.digitize(risk + 0.5 * (word == "a") + rng.normal(0, 0.7, n), [1.2, 2.5])
    return X.assign(word=word), y


def heights():
    """300 people in metres. Each of the three classes is 5 cm taller than the last."""
    rng = np.random.default_rng(0)
    y = pd.Series(rng.choice(3, 300, p=[0.6, 0.3, 0.1]))
    return pd.DataFrame({"height": (1.65 + 0.05 * y + rng.normal(0, 0.08, 300)).round(3)}), y


SIGNS = ["fever", "cough", "rash"]


def clinic(n, seed):
    """30% are ill. A test tells that well, and three signs each repeat the test."""
    rng = np.random.default_rng(seed)
    ill = (rng.random(n) < 0.3) * 1
    lab = 3 * ill + rng.normal(size=n)
    signs = {name: np.where(lab + rng.normal(0, 0.5, n) > 1.5, "yes", "no") for name in SIGNS}
    return pd.DataFrame({"lab": lab, **signs}), ill


def visits(n_patients=60, seed=0):
    """A patient's class is luck, but each patient can be known again by height and weight."""
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame(rng.choice(12, (n_patients, 2)), columns=["height", "weight"])
    patients["y"] = rng.choice(3, n_patients)
    patients["patient_id"] = [f"p{seed}-{i}" for i in range(n_patients)]
    table = patients.loc[patients.index.repeat(6)]
    return table.assign(pulse=rng.choice(3, len(table)))


def noise(n_rows, n_classes=3):
    """Six columns of codes, which tell nothing about y."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(8, size=(n_rows, 6)), columns=list("abcdef"))
    return table.assign(y=rng.integers(n_classes, size=n_rows))


def mixed_noise(shares, seed=0, n=600):
    """A code, a measurement and 40 towns, which tell nothing about classes of these shares."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "cause": rng.integers(len(shares), size=n),
            "weight": rng.normal(70, 10, n).round(1),
            "town": [f"town {k}" for k in rng.integers(40, size=n)],
            "y": rng.choice(len(shares), n, p=shares),
        }
    )


def planted(shares, seed=0, n=600):
    """`mixed_noise`, but in 97% of the rows the cause copies the class."""
    table = mixed_noise(shares, seed, n)
    copies = np.random.default_rng([seed, 1]).random(n) < 0.97
    return table.assign(cause=table["y"].where(copies, table["cause"]))


REPLIES = np.array(["Yes", "No", "Maybe", "Never"])


def right_mostly(m, n=500):
    """True codes of m classes, and predictions that copy 80% of them."""
    rng = np.random.default_rng(0)
    true = rng.integers(m, size=n)
    return true, np.where(rng.random(n) < 0.8, true, rng.integers(m, size=n))


AGES = (18 + np.arange(300) % 70).tolist()
OVER_50 = [int(age > 50) for age in AGES]
DAYS = [
    dt.date(2020, 1, 1) + dt.timedelta(int(k))
    for k in np.random.default_rng(0).integers(900, size=300)
]
LATE = [int(day > dt.date(2021, 3, 4)) for day in DAYS]


def spelled(pattern):
    """DAYS as text."""
    return [day.strftime(pattern) for day in DAYS]


# Models

PAPER = {"measure": "im_alpha", "tune": False}
by_any_measure = pytest.mark.parametrize("params", [{}, PAPER], ids=["defaults", "paper"])
STORED = ROOT / "tests" / "classifier" / "stored"
VERSION_1 = STORED / "model_v1.json"


def fitted(X=None, y=None, **params):
    """A model with the classes of ORDER, by default of `patients`."""
    X, y = (X, y) if X is not None else patients()
    return BNClassifier(**{"class_order": ORDER} | params).fit(X, y)


def quick(**params):
    """An estimator with a short search."""
    return BNClassifier(**{"measure": "im", "start": "naive_bayes", "folds": 2} | params)


def wide_model():
    """A model whose class has seven parents of 12 states each, and its table."""
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 12, (200, 7)), columns=list("abcdefg"))
    return fitted(X, ORDER[:2] * 100, required=[(name, "class") for name in X], start="empty"), X


def as_coded(data, r):
    """Codes with so many ordered states each, though some may be in no row."""
    names = [f"x{i}" for i in range(len(r) - 1)]
    variables = [Variable(name, Schema("numbers"), range(r[i])) for i, name in enumerate(names)]
    book = Codebook(names, False, Dialect(), variables, {}, "y", list(range(r[-1])), True)
    return Coded(book, data, None, {})


def links(model):
    """The arcs that are links, by their nodes' names."""
    nodes = model._fitted.nodes
    return {(nodes[parent], nodes[child]) for parent, child in model._fitted.network.links}


def in_pyagrum(model, folder):
    """The model's XMLBIF export, as pyAgrum reads it."""
    import pyagrum

    (folder / "m.bifxml").write_text(model.export("xmlbif"), "utf-8")
    return pyagrum.loadBN(str(folder / "m.bifxml"))


def peer_posterior(network, evidence, target="class"):
    """The posterior by pyAgrum's exact inference."""
    import pyagrum

    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence)
    return engine.posterior(target).toarray().copy()


# Files

PLAIN = "x,y\n" + "a,0\nb,1\n" * 4
TOWNS = "town,dose,y\nZürich,1.5,a\nBern,NA,b\nLa Paz,1234.25,a\n"
TOWNS_AS_READ = {
    "town": ["Zürich", "Bern", "La Paz"],
    "dose": [1.5, None, 1234.25],
    "y": ["a", "b", "a"],
}


def read_file(content, **dialect):
    """Each column's values, with None for a gap, and the notes."""
    raw = content.encode() if isinstance(content, str) else content
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        columns = files.read("table", raw, Dialect(**dialect)).columns.values()
        found = guessing.typed(columns)
    typed = {own.name: [v if v == v else None for v in own.values[own.index]] for own in found}
    return typed, "\n".join(str(note.message) for note in notes)


def write(table, name="t.csv"):
    pd.DataFrame(table).to_csv(name, index=False)


def write_predictions(true, predicted):
    """The file that SCORE reads."""
    write({"t": true, "p": predicted}, "p.csv")


def rows_of(text):
    return list(csv.reader(text.splitlines()))


# The command. `bnc` is the fixture of that name.

FIT = ["fit", "t.csv", "--target", "y", "-o", "m"]
FIT_PATIENTS = ["fit", "t.csv", "--target", "severity", "--order", ",".join(ORDER), "-o", "m.json"]
EVALUATE = ["evaluate", "t.csv", "--target", "y", "--folds", 3]
EVALUATE_BY_IM = ["evaluate", "t.csv", "--target", "y", "--measure", "im", "--start", "naive_bayes"]
TEST_ON_B = ["evaluate", "a.csv", "--target", "y", "--measure", "im", "--test", "b.csv"]
SCORE = ["score", "p.csv", "--true", "t", "--predicted", "p"]


def refusal(bnc, *words):
    """The line of the error. The command must end with status 2, and print no result."""
    status, out, err = bnc(*words)
    assert (status, out) == (2, ""), err
    return err.splitlines()[-1]


def success(bnc, *words):
    """The output and the notes. A refusal prints no result, so any text is absent from that."""
    status, out, err = bnc(*words)
    assert status == 0, err
    return out, err


def fit_file(bnc, text, *options, encoding="utf-8", target="y"):
    """Write the text to the file t, fit the model m, and give the notes."""
    Path("t").write_bytes(text.encode(encoding))
    return success(bnc, "fit", "t", "--target", target, "-o", "m", *options)[1]


def predict_file(bnc, text, *options, encoding="utf-8"):
    """Write the text to the file new, and give the first column that m predicts, and the notes."""
    Path("new").write_bytes(text.encode(encoding))
    out, err = success(bnc, "predict", "m", "new", *options)
    return [row[0] for row in csv.reader(io.StringIO(out))][1:], err


def bnc_here(*words):
    """As the fixture, but in the present folder. Hypothesis's examples cannot share a fixture."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = cli.main(list(map(str, words)))
    return status, out.getvalue(), err.getvalue()


def shell(command, folder):
    """Run a line of the shell in which `bnc` is this checkout's, beside PLAIN as t.csv."""
    (folder / "t.csv").write_text(PLAIN)
    command = command.replace("bnc", f"{sys.executable} -m bnc_tools")
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


# The reference


def expected_values(data_folder, name):
    """Those that other programs gave, from the folder beside BNC_DATA."""
    path = data_folder.parent / "expected" / name
    if not path.exists():
        pytest.skip(f"there is no expected/{name} beside BNC_DATA")
    return json.loads(path.read_text())


FOUR = ["bnc_ref.py", "measures.py", "search.py", "datasets.py"]


def copy(names, folder):
    """Copy these files of the root into the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(ROOT / name, folder)


def run(*words, cwd, **env):
    """The output of a program that must succeed, and that cannot import from this checkout."""
    env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | env
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


# The experiments

KAPPA = f"{ROOT / 'examples' / 'kappa.py'}:kappa"
SMALL = Database("small", 21, datasets.artificial(21)[:200, 14:], (3, 3, 3, 3, 3, 4))
THREE_DATABASES = [
    Database(f"d{k}", k, datasets.artificial(k)[:100, [7, 8, 11, 19]], (3, 3, 3, 4))
    for k in (9, 10, 17)
]


def study_of_dicts(databases, results):
    """`results` has each database's folds, and in each fold the fields of each `Tested`."""
    typed = {
        name: [{k: Tested(**fields) for k, fields in fold.items()} for fold in folds]
        for name, folds in results.items()
    }
    return Study(databases, typed)
