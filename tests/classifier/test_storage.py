"""A saved model loads as it was, from every format. A damaged file is refused."""

import hashlib
import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import ORDER, PAPER, STORED, VERSION_1, heights, patients, quick, survey

ANSWERS = json.loads((STORED / "answers.json").read_text())


@pytest.mark.filterwarnings("ignore:column")
@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_model_of_each_format_gives_the_answers_that_its_release_gave(name, bnc):
    """Never rewrite these files: each was written by the release that brought its format."""
    then = ANSWERS["models"][name]
    hours = np.array([5, 60, 30, 12, 45, 22], "m8[h]")
    asked = ANSWERS["asked"] | {"stay": hours.astype("m8[ns]")}
    assert json.loads((STORED / f"{name}.json").read_text())["version"] == int(name[7])
    load(STORED / f"{name}.json").save("again.json")
    assert json.loads(Path("again.json").read_text())["version"] == 7
    for path in (STORED / f"{name}.json", "again.json"):
        model = load(path)
        assert repr(model.classes_.tolist()) == repr(then["classes"])
        assert list(map(list, model.arcs_)) == then["arcs"]
        assert model.feature_importances_.tolist() == then["importances"]
        assert model.predict_proba(asked) == close(np.array(then["probabilities"]))
        assert model.predict_proba(asked, what_if=True) == close(np.array(then["what_if"]))
        assert model.predict(asked).tolist() == then["predicted"]
        if "printed" in then:  # format 1 does not remember how its file was read
            out = bnc("predict", path, STORED / "new.csv", *["--missing=-999"] * (name[7] == "1"))[
                1
            ]
            printed = [line.split(",")[1:] for line in out.splitlines()[1:]]
            assert np.array(printed, float) == close(np.array(then["printed"]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("1_file", ("im_alpha", False, 10)), ("4_tuned", ("im_alpha", True, 10)),
     ("5_cll", ("cll", False, None))],
)  # fmt: skip
def test_an_older_model_keeps_the_parameters_that_fit_it_in_the_same_way(name, expected):
    model = load(STORED / f"format_{name}.json")
    assert (model.measure, model.tune, model.folds, model.start) == (*expected, None)


def test_a_version_1_file_opens_whole(tmp_path):
    """Never rewrite this fixture: naive Bayes on eight rows, with pseudocount 1."""
    model = load(VERSION_1)
    assert (model.class_order_, model.left_out_) == (ORDER, {"site": "constant"})
    assert model.get_params()["required"] == [("severity", n) for n in ("age", "dose", "smoker")]
    prior = np.array([3, 5, 3]) / 11  # of high, low, medium: 2, 4 and 2 rows
    smoker_missing = np.array([2 / 5, 1 / 7, 1 / 5])
    dose_2 = np.array([3 / 4, 1 / 6, 2 / 4])
    oldest_bin = np.array([3 / 5, 1 / 7, 1 / 5])
    joint = prior * smoker_missing * dose_2 * oldest_bin
    assert model.predict_proba([[90, 2, None, "A"]])[0] == close(joint / joint.sum())
    model.save(tmp_path / "again.json")
    assert load(tmp_path / "again.json").export() == model.export()


def test_a_version_2_file_opens_whole(bnc):
    """Never rewrite this fixture: naive Bayes on six rows, with decimal commas and durations."""
    Path("q.csv").write_text("age;stay;smoker\n1.234;1 days 00:00:00;yes\n")
    row = bnc("predict", VERSION_1.with_name("model_v2.json"), "q.csv")[1].splitlines()[1]
    rows = np.array([3, 1, 2])  # of low, medium and high
    age, stay_or_smoker = np.array([0.5, 1.5, 0.5]) / (rows + 1.5), [0.5, 1.5, 2.5] / (rows + 1)
    joint = (rows + 0.5) * age * stay_or_smoker**2
    assert list(map(float, row.split(",")[1:])) == close(joint / joint.sum())


@pytest.mark.parametrize("labels", [[1, 2], ["1", "2"], [1.0, 2.5], [False, True], np.int8([1, 2])])
def test_a_model_and_its_label_type_survive_saving_and_pickling(labels, tmp_path):
    X, y = patients()
    model = BNClassifier(random_state=np.random.RandomState(0), class_order=labels[::-1])
    model.fit(X, np.take(labels, (y == "low") * 1)).save(tmp_path / "m.json")
    for copy in (load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert repr(copy.classes_.tolist()) == repr(np.array(labels).tolist())
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert copy.export() == model.export()
        assert copy.fit(X, model.predict(X)).class_order_ == model.class_order_


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-40], "truncated"),
        (lambda text: "", "truncated"),
        (lambda text: text.replace('"pseudocount": 1.0', '"pseudocount": 2.0'), "was altered"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "version 99, newer.*upgrade"),
        (lambda text: "[1, 2]", "no model file"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(damage, cause, tmp_path):
    (tmp_path / "m.json").write_text(damage(VERSION_1.read_text()))
    with pytest.raises(ValueError, match=cause):
        load(tmp_path / "m.json")


def test_a_file_may_be_indented_again(tmp_path):
    text = json.dumps(json.loads(VERSION_1.read_text()), indent=2, sort_keys=True)
    (tmp_path / "m.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert load(tmp_path / "m.json").export() == load(VERSION_1).export()


def save_as_version_1(path):
    """Write a model again, as release 0.1.0 would have."""
    first = json.loads(VERSION_1.read_text())["model"]
    body = {key: json.loads(path.read_text())["model"][key] for key in first}
    body["parameters"] = {key: body["parameters"][key] for key in first["parameters"]}
    network = body["network"]
    for key in ("states", "counts"):
        network[key] = [family[key] for family in network["families"]]
    del network["format"], network["families"]
    for v in body["variables"]:
        v["kind"] = "bins" if v["is_binned"] else v["schema"]["kind"]
    body["variables"] = [{key: v[key] for key in first["variables"][0]} for v in body["variables"]]
    digest = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    document = {"format": "bnc-ref model", "version": 1, "sha256": digest, "model": body}
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("labels", [[1, 2], [1.0, 2.0], [1.0, 2.5], ["1.0", "2"], [False, True]])
@pytest.mark.parametrize("version", [1, 7])
def test_a_file_that_passed_through_jq_opens_as_it_was(version, labels, tmp_path, need):
    need("jq")
    X = {"dose": [-0.0, 2.0, 1e17, 2.0] * 5, "ppm": np.arange(20.0) ** 2}
    model = BNClassifier(alpha=[2.0, 3.0], pseudocount=1.0, class_order=labels, **PAPER)
    model.set_params(required=[("class", "dose"), ("class", "ppm")])
    model.fit(X, labels * 10).save(tmp_path / "m.json")
    if version == 1:
        save_as_version_1(tmp_path / "m.json")
    whole = 'walk(if type == "number" then . * 1 else . end)'  # newer jq keeps 1.0 otherwise
    text = subprocess.check_output(["jq", "-S", whole, tmp_path / "m.json"])
    assert b'"pseudocount": 1,' in text
    (tmp_path / "jq.json").write_bytes(text)
    copy = load(tmp_path / "jq.json")
    assert repr(copy.classes_) == repr(model.classes_)
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))


def test_format_1_still_knows_the_states_that_it_made_of_bytes_and_durations(tmp_path):
    states = ["b''", "b'?'", "b'Z\\xc3\\xbcrich'", "2 days 00:00:00"]
    BNClassifier(**PAPER).fit({"v": states * 5}, [0, 1, 2, 3] * 5).save(tmp_path / "m.json")
    save_as_version_1(tmp_path / "m.json")
    asked = {"v": [b"", b"?", "Zürich".encode(), pd.Timedelta(days=2)]}
    assert load(tmp_path / "m.json").predict(asked).tolist() == [0, 1, 2, 3]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "value", [None, 3, object(), [None], {1: 2}, np.nan, 1j, 10**5000, "x"], ids=type
)
def test_whatever_is_set_after_a_fit_save_writes_what_loads_or_refuses(value, tmp_path):
    X, y = heights()
    for name in BNClassifier().get_params():
        model = quick().fit(X[:30], y[:30]).set_params(**{name: value})
        try:
            model.save(tmp_path / name)
        except ValueError:
            assert not (tmp_path / name).exists()
        else:
            assert load(tmp_path / name).arcs_ == model.arcs_


def test_a_tuned_model_and_its_decision_survive_saving_and_pickling(tuned_model, tmp_path):
    X, model = survey(300, 2)[0], pickle.loads(pickle.dumps(tuned_model))
    for decision in ("im", "balanced", {0: {2: 30}, 1: {2: 5}}):
        model.set_params(decision=decision).save(tmp_path / "m.json")
        copy = load(tmp_path / "m.json")
        assert np.array_equal(copy.predict_proba(X), tuned_model.predict_proba(X))
        assert (
            copy.predict(X).tolist() == model.predict(X).tolist() != tuned_model.predict(X).tolist()
        )
    assert (clone(copy).measure, clone(copy).tune) == ("im_alpha", True)
