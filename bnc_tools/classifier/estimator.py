"""BNClassifier: from a table of text, numbers and gaps to the reference, and back."""

import inspect
import numbers
import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_tools.classifier import (
    decisions,
    export,
    forecast,
    inference,
    prediction,
    progress,
    scoring,
    storage,
    structure,
    tuning,
    variables,
)
from bnc_tools.classifier.model import Model
from bnc_tools.tables import frames, labels, values
from bnc_tools.tables.notes import warn

MAX_COLUMNS = 499
SEARCHES = ("hill_climb", "abc_miner")


class BNClassifier:
    """One Bayesian network, learned by a cross-validated measure. Follows scikit-learn's ways.

    measure       a name from `bnc_ref.measures.NAMES`
    class_order   the labels from lowest to highest, or "nominal". By default that of an ordered
                  categorical or of numeric labels; other text is nominal
    search        "hill_climb" or "abc_miner"
    start         for hill climbing, any of "empty", "naive_bayes", "tan" and "bic"; the best wins
    required, forbidden   arcs, as (parent, child) column names; the class goes by y's name,
                  or "class"
    max_states    numbers with more distinct values than this are binned
    alpha, folds, pseudocount, max_parents   as in `bnc_ref.learn`, but the pseudocount is above 0
    max_candidates   K lets a feature take parents only from the class and the K features that
                  tell most about it, which makes a wide table far faster
    tune          True fits better tables to the graph found, and finer bins
    decision      how `predict` chooses: "likeliest", "im", "balanced", or costs by label as
                  {predicted: {true: cost}}. It can be changed after `fit`
    random_state  seeds the folds and the ants; None is a fresh seed for each fit

    >>> X = [["sun", 30], ["sun", 28], ["rain", None], ["rain", 12]] * 5
    >>> model = BNClassifier().fit(X, ["dry", "dry", "wet", "wet"] * 5)
    >>> model.predict([["rain", 12]]).tolist()
    ['wet']
    """

    def __init__(
        self,
        measure: str = "im_alpha",
        *,
        class_order: Sequence[Any] | str | None = None,
        search: str = "hill_climb",
        start: Sequence[str] | str = ("naive_bayes", "tan", "bic"),
        required: Sequence[tuple[str, str]] = (),
        forbidden: Sequence[tuple[str, str]] = (),
        max_states: int = 16,
        alpha: float | Sequence[float] | None = None,
        folds: int = 10,
        pseudocount: float = 0.5,
        max_parents: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        tune: bool = False,
        decision: Any = "likeliest",
        max_candidates: int | None = None,
    ) -> None:
        self.measure, self.class_order = measure, class_order
        self.search, self.start = search, start
        self.required, self.forbidden, self.max_states = required, forbidden, max_states
        self.alpha, self.folds, self.pseudocount = alpha, folds, pseudocount
        self.max_parents, self.random_state = max_parents, random_state
        self.tune, self.decision, self.max_candidates = tune, decision, max_candidates

    def fit(self, X: Any, y: Any) -> "BNClassifier":
        self._check_parameters()
        keys, columns = frames.read(X)
        names, named = frames.names(keys), frames.are_named(keys)
        if len(columns) > MAX_COLUMNS:
            raise ValueError(f"there are {len(columns)} columns, and the limit is {MAX_COLUMNS}")
        target, classes, ordinal, y_codes = self._target(y, len(columns[0]), names)

        decisions.storable(self.decision, classes)  # refuses a bad one before any work
        in_arcs = values.match([name for arc in _pairs(self.required) for name in arc], names)
        in_required = {names[place] for place in in_arcs if place != values.UNKNOWN}
        table = dict(zip(names, columns, strict=True))
        used, codes, left_out = variables.of_table(table, y_codes, self.max_states, in_required)

        data = np.column_stack([*codes, y_codes])
        r = [*(len(variable.states) for variable in used), len(classes)]
        rules = self._rules([*(variable.name for variable in used), target], names)
        seed: Any = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = (seed or np.random.RandomState()).randint(2**31 - 1)
        learned = self._learn(data, r, ordinal, rules, seed)

        network, a = learned.network, self.pseudocount
        progress.report("tuning the tables" if self.tune else "fitting the tables")
        if self.tune:
            finer = variables.refined(used, table, network.graph, len(classes), self.max_states)
            for i, (variable, own_codes) in finer.items():
                used[i], data[:, i], r[i] = variable, own_codes, len(variable.states)
            network = bnc_ref.fit(network.graph, data, cardinalities=r, pseudocount=a)
            ordered = [*(variable.n_ordered for variable in used), len(classes) * ordinal]
            network, posterior, true = tuning.tune(network, ordered, data, seed)
        else:
            posterior, true = tuning.held_out(network, data, seed)
        self._fitted = Model(
            names, named, used, left_out, target, classes, ordinal, network, self.measure,
            learned.alpha, inference.importances(network, data[:, :-1], rules.names).tolist(),
            im_costs=decisions.im_costs(posterior, true, ordinal).tolist(),
        )  # fmt: skip
        return self

    def predict_proba(self, X: Any, *, what_if: bool = False) -> NDArray[np.float64]:
        """The posterior of each of `classes_`. Values that training never saw are summed out.

        With `what_if`, named columns may be absent, and a gap means "not known" even in a column
        where gaps were a state of their own in training.
        """
        model = fitted_model(self)
        return prediction.posterior(model, X, what_if)[:, np.argsort(model.classes)]

    def predict(self, X: Any, *, what_if: bool = False) -> NDArray[Any]:
        """Each row's class, by the `decision` rule. Of tied classes, the lowest in order."""
        model = fitted_model(self)
        codes = decisions.decide(model, prediction.posterior(model, X, what_if), self.decision)
        return np.asarray(np.array(model.classes)[codes])

    def explain(self, X: Any, *, what_if: bool = False) -> NDArray[np.float64]:
        """For each row and column, how the predicted class's probability changes if that value
        were unknown. A negative number is a reason for the prediction, and a positive one is
        against it. The columns are those of `fit`, in their order."""
        model = fitted_model(self)
        codes = prediction.encode(model, X, what_if)
        posterior = inference.posterior(model.network, codes, model.nodes)
        found = np.zeros((len(codes), len(model.columns)))
        used = list(map(model.columns.index, model.nodes[:-1]))
        x = decisions.decide(model, posterior, self.decision)
        found[:, used] = prediction.changes(model, codes, posterior, x)
        return found

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, as scikit-learn expects. `im_scorer` scores by IM."""
        table = labels.cross(y, self.predict(X), "nominal", sample_weight, self.classes_)
        return float(table.confusion.trace() / table.confusion.sum())

    def export(self, format: str = "text") -> str:
        """The network as "text", Graphviz's "dot", or "xmlbif"."""
        if format not in export.FORMATS:
            raise ValueError(f"format must be one of {', '.join(export.FORMATS)}; not {format!r}")
        return export.FORMATS[format](fitted_model(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON that every later release can `load`."""
        storage.write(path, fitted_model(self), self.get_params())

    # What a fit found

    @property
    def classes_(self) -> NDArray[Any]:
        return np.sort(fitted_model(self).classes)

    @property
    def class_order_(self) -> list[Any] | None:
        """The classes from lowest to highest, or None if they are nominal."""
        return list(fitted_model(self).classes) if fitted_model(self).ordinal else None

    @property
    def n_features_in_(self) -> int:
        return len(fitted_model(self).columns)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if not fitted_model(self).named:
            raise AttributeError("the columns of X had no names")
        return np.array(fitted_model(self).columns, dtype=object)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """For each column, the nats of information about the class that go if it is unknown."""
        model = fitted_model(self)
        lost = dict(zip(model.nodes, model.importances, strict=False))
        return np.array([lost.get(name, 0.0) for name in model.columns])

    @property
    def arcs_(self) -> list[tuple[str, str]]:
        model = fitted_model(self)
        return [
            (model.nodes[p], model.nodes[c]) for p, c in bnc_ref.search.arcs(model.network.graph)
        ]

    @property
    def left_out_(self) -> dict[str, str]:
        """Each column that was not used, and why."""
        return dict(fitted_model(self).left_out)

    # scikit-learn's protocol

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> "BNClassifier":
        if unknown := set(params) - set(self.get_params()):
            raise ValueError(f"Invalid parameter {min(unknown)!r} for {type(self).__name__}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = {
            k: v for k, v in self.get_params().items() if repr(v) != repr(defaults[k].default)
        }
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"

    _estimator_type = "classifier"  # before scikit-learn 1.6

    def set_score_request(self, *, sample_weight: bool | str | None) -> "BNClassifier":
        self._metadata_request = scoring.weight_routing(type(self).__name__, sample_weight)
        return self  # scikit-learn's `clone` keeps an attribute of that name

    def get_metadata_routing(self) -> Any:
        unset = scoring.weight_routing(type(self).__name__, None)
        return getattr(self, "_metadata_request", unset)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, string=True),
        )

    # The steps of fit and predict

    def _check_parameters(self) -> None:
        for name in ("folds", "max_states"):
            if not isinstance(value := getattr(self, name), numbers.Integral) or int(value) < 2:
                raise ValueError(f"{name} must be a whole number of at least 2, not {value!r}")
        for name in ("max_parents", "max_candidates"):
            limit = getattr(self, name)
            if limit is not None and (not isinstance(limit, numbers.Integral) or int(limit) < 0):
                raise ValueError(f"{name} must be None or a whole number from 0, not {limit!r}")
        if not values.is_number(self.pseudocount) or not self.pseudocount > 0:
            raise ValueError(f"pseudocount must be above 0, not {self.pseudocount!r}")
        if not isinstance(self.tune, bool | np.bool_):
            raise ValueError(f"tune must be True or False, not {self.tune!r}")
        if self.search not in SEARCHES:
            raise ValueError(f"search must be one of {', '.join(SEARCHES)}; not {self.search!r}")
        if not frames.is_list(starts := _starts(self)) or not len(starts):
            raise ValueError(f"start must name at least one of {', '.join(structure.STARTS)}")
        bnc_ref.measures.bounds(self.measure, 2)  # checks the name

    def _target(self, y: Any, n_rows: int, names: list[str]) -> tuple[str, list[Any], bool, Any]:
        """(name, classes in order, whether they are ordinal, codes)"""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        if not isinstance(y, list | tuple) and not hasattr(y, "shape"):
            y = np.asarray(y)
        if np.shape(y)[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected"
            warn(message, _from_sklearn("DataConversionWarning", UserWarning))
            y = labels.flat(y)
        if len(np.shape(y)) != 1 or len(y) != n_rows:
            raise ValueError(f"y must be one label for each of {n_rows} rows, not {np.shape(y)}")
        found, index = labels.read(y)
        seen = set(found)
        if any(isinstance(v, float) and v % 1 for v in seen) and len(seen) > min(20, n_rows / 2):
            raise ValueError("Unknown label type: the target is continuous; group it into classes")
        if len(seen) < 2:
            raise ValueError(f"learning needs 2 classes, but the rows have {len(seen)} class(es)")
        classes, ordinal = labels.order(found, self.class_order, y)
        if not ordinal and self.class_order is None:
            warn(labels.NOMINAL)
        if unused := [label for label in classes if label not in seen]:
            warn(
                f"the class {unused[0]!r} is in the order but not in y. It is among classes_, so "
                "scorers such as neg_log_loss and roc_auc fail or give NaN. Drop it from the order "
                "(in pandas, y.cat.remove_unused_categories()), or give the metric labels=classes_",
                UnusedClassWarning,
            )
        name = getattr(y, "name", None)
        name = name if name and isinstance(name, str) else "class"
        while name in names:
            name += "_"
        return name, classes, ordinal, labels.encode(found, classes)[index]

    def _rules(self, nodes: list[str], columns: list[str]) -> structure.Rules:
        def numbered(arcs: Any) -> list[tuple[int, int]]:
            known, pairs = [*columns, nodes[-1]], []
            for arc in _pairs(arcs):
                if values.UNKNOWN in (places := values.match(arc, known)):
                    name = arc[places.index(values.UNKNOWN)]
                    raise ValueError(
                        f"an arc names {name!r}: no column, nor the class {nodes[-1]!r}"
                    )
                pairs.append([known[place] for place in places])
            return [(nodes.index(p), nodes.index(c)) for p, c in pairs if {p, c} <= {*nodes}]

        required, forbidden = numbered(self.required), numbered(self.forbidden)
        return structure.Rules(nodes, required, forbidden, self.max_parents)

    def _learn(
        self, data: Any, r: list[int], ordinal: bool, rules: structure.Rules, seed: int
    ) -> bnc_ref.Learned:
        job = job_of(self, len(data), r)
        forecast.warn_if_slow([job])

        @cache
        def information() -> Any:
            progress.report("comparing each pair of columns")
            return bnc_ref.conditional_mi(data, cardinalities=r)

        if self.max_candidates is not None:
            rules = rules.narrowed(information(), self.max_candidates)
        has_rules = rules.required or rules.forbidden or rules.candidates
        options: dict[str, Any] = {
            "measure": self.measure, "alpha": None if self.alpha is None else job.alphas,
            "folds": job.folds, "cardinalities": r, "pseudocount": self.pseudocount,
            "ordinal": ordinal, "seed": seed, "allowed": rules.allows if has_rules else None,
            "watch": progress.watcher(job.starts, job.alphas),
        }  # fmt: skip
        if self.max_parents is not None:
            options["max_parents"] = self.max_parents
        if self.search == "hill_climb":
            graphs = [structure.start(name, data, r, rules, information) for name in job.starts]
            narrow = rules.moves if rules.candidates else None
            return bnc_ref.learn(data, start=graphs, neighborhood=narrow, **options)
        if rules.required or any(parent == len(r) - 1 for parent, _ in rules.forbidden):
            raise ValueError("ABC-Miner can neither require an arc nor forbid one from the class")
        return bnc_ref.learn_abc_miner(data, **options)


def _starts(classifier: BNClassifier) -> Sequence[str]:
    return [classifier.start] if isinstance(classifier.start, str) else classifier.start


def job_of(classifier: BNClassifier, n_rows: int, r: list[int]) -> forecast.Job:
    """The searches that a fit will run. A bad start or alpha is refused before any of them."""
    classifier._check_parameters()
    starts = list(_starts(classifier)) if classifier.search == "hill_climb" else []
    if bad := [name for name in starts if name not in structure.STARTS]:
        raise ValueError(f"start must be among {', '.join(structure.STARTS)}; not {bad[0]!r}")
    given: Any = classifier.alpha
    if given is None:
        given = bnc_ref.search.alpha_grid(r[-1]) if classifier.measure == "im_alpha" else []
    elif classifier.measure != "im_alpha":
        raise ValueError("alpha is for the measure im_alpha alone")
    alphas = list(given) if np.iterable(given) else [given]
    for alpha in alphas:
        bnc_ref.measures.bounds("im_alpha", 2, alpha=alpha)
    limits = classifier.max_candidates, classifier.max_parents
    return forecast.Job(
        n_rows, r, min(classifier.folds, n_rows), starts, sorted({*alphas}), *limits
    )


def fitted_model(classifier: BNClassifier) -> Model:
    if not classifier.__sklearn_is_fitted__():
        error = _from_sklearn("NotFittedError", _NotFittedError)
        raise error(f"this {type(classifier).__name__} is not fitted yet; call fit first")
    return classifier._fitted


def load(path: str | os.PathLike[str]) -> BNClassifier:
    """A classifier from the file that `BNClassifier.save` or `bnc fit` wrote."""
    model, parameters = storage.read(path)
    classifier = BNClassifier().set_params(**parameters)
    classifier._fitted = model
    return classifier


class UnusedClassWarning(UserWarning):
    """It matters to scikit-learn's scorers, and so not on the command line."""


class _NotFittedError(ValueError, AttributeError):
    pass


def _from_sklearn(name: str, otherwise: type) -> Any:
    """scikit-learn's exception or warning, if the program uses scikit-learn."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def _pairs(arcs: Any) -> list[tuple[str, str]]:
    if not hasattr(arcs, "__len__"):
        raise ValueError(f"arcs are a list of (parent, child) names, not a {type(arcs).__name__}")
    for arc in arcs:
        if not frames.is_list(arc) or [isinstance(name, str) for name in arc] != [True, True]:
            raise ValueError(f"arcs are a list of (parent, child) names, but one is {arc!r}")
    return [(str(parent), str(child)) for parent, child in arcs]
