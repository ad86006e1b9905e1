"""BNClassifier in scikit-learn's world, and on awkward tables."""

import itertools
import math
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import bnc_ref
from bnc_ref import datasets, measures, search
from bnc_tools import BNClassifier, im_scorer
from bnc_tools.classifier import inference, parameters, structure
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.variables import Variable, cut_points
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.schema import Schema
from test_properties import (
    close,
    exact_theta,
    for_all,
    lists,
    plain_climb,
    problems,
)  # fmt: skip

ORDER = ["low", "medium", "high"]
PAPER = {"measure": "im_alpha", "tune": False}


def patients(n=240, seed=0):
    """Severity follows age and smoking; the town is noise."""
    rng = np.random.default_rng(seed)
    age, smoker = rng.uniform(20, 80, n).round(1), rng.choice(["no", "yes"], n)
    X = pd.DataFrame({"age": age, "smoker": smoker, "town": rng.choice(["a", "b", "c"], n)})
    return X, pd.Series(np.take(ORDER, (age > 50) + (smoker == "yes") * 1), name="severity")


def fitted(X=None, y=None, **params):
    X, y = (X, y) if X is not None else patients()
    return BNClassifier(**{"class_order": ORDER} | params).fit(X, y)


def untuned(network):
    """A network of the reference, as a model holds it."""
    return TunedNetwork(network, [0] * len(network.graph), [None] * len(network.graph))


def as_coded(data, r):
    """Codes with so many ordered states each, though some may be in no row."""
    names = [f"x{i}" for i in range(len(r) - 1)]
    variables = [Variable(name, Schema("numbers"), range(r[i])) for i, name in enumerate(names)]
    book = Codebook(names, False, Dialect(), variables, {}, "y", list(range(r[-1])), True)
    return Coded(book, data, None, {})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_check_estimator_with_no_exception():
    results = check_estimator(BNClassifier())  # scikit-learn 1.5 raises too, but returns None
    assert results is None or sum(result["status"] == "passed" for result in results) > 50


def test_scikit_learn_gives_it_stratified_folds():
    assert (
        cross_validate(BNClassifier(), *load_iris(return_X_y=True), cv=3)["test_score"].min() > 0.9
    )


def test_it_works_in_pipelines_and_searches():
    X, y = patients()
    pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"), BNClassifier(class_order=ORDER)
    )
    grid = {"bnclassifier__measure": ["acc", "im"]}
    best = GridSearchCV(pipeline, grid, scoring=im_scorer(ORDER), cv=3, n_jobs=2).fit(X, y)
    assert best.best_score_ > 0.8
    assert cross_validate(clone(fitted()), X, y, cv=3)["test_score"].min() > 0.9
    assert repr(BNClassifier("acc", folds=3)) == "BNClassifier(measure='acc', folds=3)"


def test_im_scores_any_classifier_in_the_right_order():
    def es(labels, guess, order=None):
        dummy = DummyClassifier(strategy="constant", constant=guess).fit([[0]] * 3, labels)
        return -pickle.loads(pickle.dumps(im_scorer(order)))(dummy, [[0]] * 3, labels)

    middle = 2 / 3 * math.log(2)  # an end class would give (log 2 + log 3) / 3
    assert es(ORDER, "medium", ORDER) == close(middle)
    assert es(pd.Series(pd.Categorical(ORDER, ORDER, ordered=True)), "medium") == close(middle)
    assert es(["1", "2", "10"], "2") == close(middle) == es([1, 2, 10], 2)
    with pytest.warns(UserWarning, match="nominal"):
        assert es(ORDER, "medium") == close(0) == es([1, 2, 10], 2, "nominal")


def test_labels_may_be_intervals_or_a_table_of_one_column():
    X = patients()[0]
    y = pd.cut(X["age"], [0, 40, 100, 200])
    model = BNClassifier().fit(X, y)
    assert model.class_order_ == ["(0, 40]", "(40, 100]", "(100, 200]"]
    assert model.score(X, y.to_frame()) == 1
    with pytest.raises(ValueError, match="all text or all numbers"):
        model.score(X, y.cat.codes)


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (np.float32([0.1, 0.2]), [0.1, 0.2]),
        (["Z\xfcrich", "Ko\u0308ln"], ["Zu\u0308rich", "K\xf6ln"]),
        ([False, True], [0, 1]),
        ([0, 1], [False, True]),
        (["01", "02"], np.array(["01", "02"])),
        (pd.to_datetime(["2020-01-01", "2021-01-01"]), np.array(["2020", "2021"], "M8[ns]")),
    ],
)
def test_a_value_is_known_again_in_another_dtype(trained, asked):
    model = BNClassifier().fit(pd.DataFrame({"v": trained}).iloc[[0, 1] * 5], ["a", "b"] * 5)
    assert model.predict({"v": asked}).tolist() == ["a", "b"]


@pytest.mark.parametrize("names", [["p", 2020], [7, 3]])
def test_columns_named_by_numbers_are_matched_too(names):
    X = pd.DataFrame([[0, 1], [1, 0]] * 5, columns=names)
    assert BNClassifier().fit(X, ["a", "b"] * 5).predict(X[names[::-1]][:2]).tolist() == ["a", "b"]


def test_stray_text_among_numbers_is_named():
    X = pd.DataFrame({"v": [*range(62), "many"]})
    for table in (X, X.astype(str)):
        with pytest.raises(ValueError, match=r"row 62 holds 'many' in column 'v'.*categorical"):
            BNClassifier().fit(table, [0, 1, 1] * 21)
    X = pd.DataFrame({"v": [*range(20), "many"] * 3})
    assert BNClassifier().fit(X.astype(str).astype("category"), [0, 1, 1] * 21).left_out_ == {}


def test_python_s_strings_stay_text_though_a_file_would_make_numbers_or_gaps_of_them():
    model = BNClassifier().fit({"v": ["1,234", "1234"] * 6, "w": ["NA", "EU"] * 6}, [0, 1] * 6)
    assert [v.states for v in model._fitted.variables] == [["1,234", "1234"], ["EU", "NA"]]


def test_the_reference_does_the_learning():
    rows = datasets.artificial(20)[:400, 8:]
    ours = BNClassifier(start="naive_bayes", folds=4, pseudocount=1, **PAPER)
    ours.fit(rows[:, :-1], rows[:, -1])
    network = bnc_ref.learn(rows, pseudocount=1).network
    assert ours.predict_proba(rows[:, :-1]) == close(network.predict_proba(rows[:, :-1]))
    ants = BNClassifier("jaccard", search="abc_miner", folds=4, pseudocount=1, random_state=2)
    network = bnc_ref.learn_abc_miner(rows, measure="jaccard", pseudocount=1, seed=2).network
    assert ants.fit(rows[:, :-1], rows[:, -1])._fitted.network.graph == network.graph


def test_every_kind_of_table_gives_the_same_model():
    X, y = patients()
    X.loc[::7, "age"], X.loc[::9, "smoker"] = np.nan, None
    plain = {name: [None if pd.isna(v) else v for v in X[name]] for name in X}
    rows = list(zip(*plain.values(), strict=True))
    tables = [
        X.convert_dtypes(), X.astype({"town": "category"}), pl.DataFrame(plain), plain, rows,
        X.to_numpy(), X.to_dict("records"), np.array([[str(v or "") for v in r] for r in rows]),
        X.set_index(X.index[::-1]),
    ]  # fmt: skip
    expected = fitted(X, y).predict_proba(X)
    for table in tables:
        assert fitted(table, y.tolist()).predict_proba(table) == close(expected)


def test_classes_are_sorted_and_their_order_is_kept_apart():
    X, y = patients()
    ordered = [
        y.astype(pd.CategoricalDtype(ORDER, True)),
        pl.Series(y.tolist(), dtype=pl.Enum(ORDER)),
    ]
    for model in [fitted(), *(BNClassifier().fit(X, labels) for labels in ordered)]:
        assert (model.classes_.tolist(), model.class_order_) == (sorted(ORDER), ORDER)
        assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
        assert model.score(X, y) > 0.95
    numerals = y.map({"low": "1", "medium": "2", "high": "10"})
    assert BNClassifier().fit(X, numerals).class_order_ == ["1", "2", "10"]
    with pytest.warns(UserWarning, match="nominal.*class_order"):
        assert BNClassifier().fit(X, y).class_order_ is None


def test_columns_are_matched_by_name():
    (X, _), model = patients(), fitted()
    assert model.feature_names_in_.tolist() == ["age", "smoker", "town"]
    assert model.predict_proba(X.iloc[:, ::-1].assign(extra=1)) == close(model.predict_proba(X))
    with pytest.raises(ValueError, match=r"lacks the column.* 'smoker'"):
        model.predict(X.drop(columns="smoker"))


@pytest.mark.parametrize("unknown", ["ex-smoker", None])
def test_an_unseen_value_is_summed_out_with_a_warning(unknown):
    X, y = patients()
    model = fitted(start="naive_bayes", required=[("severity", "smoker")], max_parents=0)
    with pytest.warns(UserWarning, match="column 'smoker': 1 missing or new") as caught:
        posterior = model.predict_proba(X[:2].assign(smoker=[unknown, "no"]))
    assert caught[0].filename == __file__
    assert posterior[:1] == close(model.predict_proba(X[:1][["age", "town"]], what_if=True))
    prior = (y.value_counts().sort_index() + 0.5) / (len(y) + 1.5)
    assert model.predict_proba([{"age": None}], what_if=True)[0] == close(prior.to_numpy())


def test_a_gap_that_training_had_is_evidence_except_in_a_what_if_query():
    model = BNClassifier().fit(
        [[None], [1.5], [2.5], [1.5]] * 10, ["ill", "well", "well", "well"] * 10
    )
    assert model.predict([[None]]).tolist() == ["ill"]
    assert model.predict([[None]], what_if=True).tolist() == ["well"]


@for_all(problems(), st.data())
def test_summing_out_equals_the_sum_over_the_full_joint(problem, data):
    graph, rows, _, options = problem
    options["pseudocount"] += 0.25
    r, n = options["cardinalities"], len(graph)
    queries = np.array((rows * 2)[:4])[:, :-1]
    hidden = np.array(data.draw(lists(st.booleans(), queries.size)), bool)
    queries[hidden.reshape(queries.shape)] = -1
    ours = inference.posterior(untuned(bnc_ref.fit(graph, rows, **options)), queries, [""] * n)
    for query, posterior in zip(queries.tolist(), ours, strict=True):
        joint = [0] * r[-1]
        for v in itertools.product(
            *([x] if x >= 0 else range(k) for x, k in zip([*query, -1], r, strict=True))
        ):
            joint[v[-1]] += math.prod(exact_theta(graph, rows, i, v, **options) for i in range(n))
        assert posterior == close([float(p / sum(joint)) for p in joint])


@pytest.mark.parametrize("n_towns", [2000, 100_000])  # past a million cells, no table is dense
def test_a_column_of_many_states_is_summed_out_exactly(n_towns):
    rng, r = np.random.default_rng(0), (2, n_towns, 3, 3)
    rows = rng.integers((2, 30, 3, 3), size=(200, 4))
    graph = ((1, 3), (3,), (0, 1, 3), ())
    network = bnc_ref.fit(graph, rows, cardinalities=r, pseudocount=0.01)
    queries = np.array([[0, -1, 0], [1, -1, 0], [0, -1, 2], [0, -1, 0], [-1, -1, 1]])
    for query, ours in zip(
        queries, inference.posterior(untuned(network), queries, "abcd"), strict=True
    ):
        joint = np.zeros(3)
        for a, c in itertools.product([query[0]] if query[0] >= 0 else [0, 1], range(3)):
            v = np.tile([a, 0, query[2], c], (31, 1))
            v[:, 1] = range(31)  # the last stands for all the towns never seen
            p = np.prod([network.theta(i, v[:, [*graph[i], i]]) for i in range(4)], axis=0)
            joint[c] += p[:30].sum() + (n_towns - 30) * p[30]
        assert ours == close(joint / joint.sum())


def test_many_towns_and_many_classes_give_a_model():
    town = np.arange(36_000) % 12_000
    model = BNClassifier("im", start="naive_bayes", folds=2, pseudocount=1e-6, tune=False)
    model.fit({"town": [f"t{k}" for k in town]}, town % 100)
    assert model.predict({"town": ["t11907"]}).tolist() == [7]
    # A town's other rows are both in the same fold one time in 25, and then it tells nothing.
    assert 0.85 * math.log(100) < model.feature_importances_[0] < 0.98 * math.log(100)


def wide_model():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 12, (200, 7)), columns=list("abcdefg"))
    return fitted(X, ORDER[:2] * 100, required=[(name, "class") for name in X], start="empty"), X


def test_past_its_limit_summing_out_refuses_and_names_the_columns():
    model, X = wide_model()
    assert model.predict_proba(X[:1][["a", "b", "c"]], what_if=True).sum() == close(1)
    with pytest.raises(ValueError, match=r"unknown 'b', 'c', 'd', 'e', 'f', 'g' in row 0.*limit"):
        model.predict(X[["a"]], what_if=True)


def test_ids_and_constants_are_left_out_and_reported():
    X, y = patients()
    ids = {"row": range(240), "name": [f"p{i}" for i in range(240)], "site": "A", "notes": None}
    wide = X.assign(**ids, caseID=np.arange(240) ** 2).sample(frac=0.8, random_state=0)
    with pytest.warns(UserWarning, match="left out 'row'.*'name'.*'site' .constant.*'notes'"):
        model = fitted(wide, y[wide.index])
    assert list(model.left_out_) == [*ids, "caseID"]
    assert model.score(X, y) > 0.95
    assert fitted(X.assign(row=range(240)), y, required=[("severity", "row")]).left_out_ == {}
    with pytest.warns(UserWarning, match="left out 'x0'"):
        assert BNClassifier().fit([[1]] * 5, [7, 7, 7, 8, 8]).predict([[2]]).tolist() == [7]


def test_key_factors_rank_what_matters():
    """The class is the sum of two fair coins. Without one, two classes are equally likely."""
    arcs = [("age", "severity"), ("smoker", "severity")]
    age, smoker, town = fitted(*patients(1000), required=arcs, **PAPER).feature_importances_
    assert ([age, smoker], town) == (close([math.log(2)] * 2, 0.03), 0)
    copy = BNClassifier(pseudocount=1e-9, **PAPER).fit([["a"], ["b"]] * 20, [0, 1] * 20)
    assert copy.feature_importances_ == close([math.log(2)], 1e-6)


@pytest.mark.filterwarnings("ignore:.*far outside")
def test_bins_come_from_the_training_rows_and_do_not_collapse():
    x, y = np.array([0.0] * 8 + [1, 2]), np.array([0, 1] * 5)
    assert cut_points(x, y, 2) == (0.5,)
    assert cut_points(np.arange(200.0), np.arange(200) % 2, 4) == (49.5, 99.5, 149.5)
    x = np.arange(1000) / 10
    assert pytest.approx(cut_points(x, (x >= 98) * 1, 16)[-1], abs=0.02) == 97.95  # a rare class
    assert fitted().predict([[-1e9, "no", "a"], [1e9, "yes", "a"]]).tolist() == ["low", "high"]


@for_all(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True))
def test_every_bin_holds_a_training_value(x):
    cuts = cut_points(np.array(x), np.arange(len(x)) % 2, 16)
    assert set(np.searchsorted(cuts, x).tolist()) == set(range(len(cuts) + 1)) != {0}


@pytest.mark.parametrize("name", ["balance_scale", "lev"])
def test_numbers_with_few_values_stay_states(name, data_folder):
    table = pd.read_csv(data_folder / "ordinal" / f"{name}.csv")
    model = BNClassifier(class_order="nominal").fit(table.iloc[:, :-1], table["class"])._fitted
    assert [(v.is_binned, v.n_ordered) for v in model.variables] == [(False, 5)] * 4


def test_required_and_forbidden_arcs_hold_from_every_start():
    required = [("town", "severity"), ("town", "age")]
    forbidden = [("severity", "smoker"), ("smoker", "age"), ("age", "smoker")]
    for start in parameters.STARTS:
        arcs = set(fitted(required=required, forbidden=forbidden, start=start).arcs_)
        assert set(required) <= arcs
        assert not arcs & set(forbidden)
    ants = fitted(search="abc_miner", measure="acc", forbidden=forbidden[1:])
    assert not set(ants.arcs_) & set(forbidden[1:])


@for_all(problems())
def test_the_bic_start_is_a_hill_climb_by_bic(problem):
    _, rows, _, options = problem
    r, n = options["cardinalities"], len(rows[0])

    def bic(graph):
        fit = sum(math.log(exact_theta(graph, rows, i, v, r, 0)) for v in rows for i in range(n))
        free = sum((r[i] - 1) * math.prod(r[p] for p in graph[i]) for i in range(n))
        return (free * math.log(len(rows)) / 2 - fit) / len(rows)

    rules = structure.Rules([""] * n, [], [], None)
    found = structure.by_bic(search.empty_graph(n), np.array(rows), r, rules)
    assert found == plain_climb(search.empty_graph(n), bic)[-1]


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"pseudocount": 0}, "pseudocount must be above 0"),
        ({"measure": measures.acc}, "measure must be a name"),
        ({"search": "ants"}, "search must be one of"),
        ({"start": "full"}, "start must be among"),
        ({"start": "tan", "search": "abc_miner"}, "start is for hill climbing"),
        ({"max_candidates": -1}, "max_candidates must be None or a whole number from 0"),
        ({"max_candidates": 2.5}, "max_candidates must be"),
        ({"alpha": [2, 0.5]}, "alpha must be a finite number of at least 1, not 0.5"),
        ({"alpha": []}, "grid of alphas is empty"),
        ({"alpha": 2, "measure": "acc"}, "alpha is for the measure im_alpha alone"),
        ({"required": [("age", "age")]}, "'age' -> 'age' closes a cycle"),
        ({"folds": 1}, "folds must be"),
        ({"class_order": ORDER[:2]}, "lacks 'high'"),
        ({"class_order": [*ORDER, "low"]}, "names a class twice"),
        ({"class_order": "low,medium,high"}, "must be a list of labels"),
        ({"class_order": set(ORDER)}, "must be a list of labels, not a set"),
        ({"forbidden": zip(["age"], ["town"], strict=True)}, "names, not a zip"),
        ({"required": ("age", "town")}, "list of .parent, child. names"),
        ({"forbidden": [("age", "class")]}, "names 'class': no column, nor the class 'severity'"),
        ({"required": [("age", "town"), ("town", "age")]}, "'town' -> 'age' closes a cycle"),
        ({"required": [("age", "town")], "forbidden": [("age", "town")]}, "also forbidden"),
        ({"required": [("age", "town")], "max_parents": 0}, "past max_parents=0"),
        ({"required": [("age", "town")], "search": "abc_miner"}, "ABC-Miner can neither"),
    ],
)
def test_a_bad_parameter_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**params)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [2]], [0, None], "no label .* in row 1"),
        ([[1], [2]], [1, "1"], "all text or all numbers"),
        ([[1], [2]], [1, 1], "needs 2 classes"),
        ([[1], [2]], [0, 1, 1], "one label for each of 2 rows"),
        ({"a": {0: 5, 1: 6}}, [0, 1], "each column of X must be a list"),
        ([[1], [2, 3]], [0, 1], "row 1 of X is not as long"),
        ([[1], [math.inf]], [0, 1], "row 1 holds inf in column 'x0'; a number must be finite"),
        (pd.DataFrame([[1, 2]] * 2, columns=["a", "a"]), [0, 1], "more than one column named 'a'"),
        (np.zeros((2, 500)), [0, 1], "500 columns, and the limit is 499"),
        (np.zeros((101, 1)), range(101), "101 classes, and the limit is 100"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(X, y, cause):
    with warnings.catch_warnings(), pytest.raises(ValueError, match=cause):
        warnings.simplefilter("error")
        BNClassifier().fit(X, y)
