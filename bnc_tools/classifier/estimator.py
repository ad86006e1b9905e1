"""BNClassifier: a fit and its predictions, behind scikit-learn's protocol."""

import inspect
import os
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_tools.classifier import (
    decisions,
    encoding,
    export,
    fitting,
    grouping,
    parameters,
    preparation,
    searches,
    storage,
)
from bnc_tools.classifier.model import Model
from bnc_tools.notes import warn
from bnc_tools.tables import frames, labels, pairing
from bnc_tools.tables.arrays import Ints

Request: TypeAlias = bool | str | None  # to pass it on, under another name, or not yet said


class BNClassifier:
    """One Bayesian network, learned by a cross-validated measure. Follows scikit-learn's ways.

    measure       "cll", for a climb by Eq. 2 of held-out rows under the tables that the model will
                  have; or a name from `bnc_ref.measures.NAMES`, for the papers' searches. None is
                  "cll", or "im_alpha" if `alpha` or ABC-Miner is asked for
    class_order   the labels from lowest to highest, or "nominal". By default that of an ordered
                  categorical or of numeric labels; other text is nominal
    search        "hill_climb" or "abc_miner"
    start         for hill climbing, any of "empty", "naive_bayes", "tan" and "bic"; the best wins.
                  None is the last three. For "cll" it is naive Bayes, and a start gives just
                  the arcs between features
    required, forbidden   arcs, as (parent, child) column names; the class goes by y's name,
                  or "class"
    max_states    numbers with more distinct values than this are binned
    alpha         as in `bnc_ref.learn`
    max_parents   the most parents of a node, not counting the class. None is 3 for "cll" and for
                  ABC-Miner, and no limit for the paper's hill climbing
    folds         of the search. None is 10, or for "cll" 5
    pseudocount   above 0. Tuning may add less to a table's counts, down to a 25th of it
    max_candidates   K lets a feature take parents only from the class and the K features that
                  tell most about it, which makes a wide table far faster. None is 8 for "cll",
                  and all features for the papers' searches
    tune          True fits smoothed tables on finer bins, and under "cll" links each column to one
                  that repeats it. False keeps plain counts
    decision      how `predict` chooses: "likeliest", "im", "balanced", or costs by label as
                  {predicted: {true: cost}}. It can be changed after `fit`
    random_state  seeds the folds and the ants; None is a fresh seed for each fit

    >>> X = [["sun", 30], ["sun", 28], ["rain", None], ["rain", 12]] * 5
    >>> model = BNClassifier().fit(X, ["dry", "dry", "wet", "wet"] * 5)
    >>> model.predict([["rain", 12]]).tolist()
    ['wet']
    """

    _estimator_type = "classifier"  # how scikit-learn 1.5 tells one

    def __init__(
        self,
        measure: str | None = None,
        *,
        class_order: Sequence[Any] | str | None = None,
        search: str = "hill_climb",
        start: Sequence[str] | str | None = None,
        required: Sequence[tuple[str, str]] = (),
        forbidden: Sequence[tuple[str, str]] = (),
        max_states: int = 16,
        alpha: float | Sequence[float] | None = None,
        folds: int | None = None,
        pseudocount: float = 0.5,
        max_parents: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        tune: bool = True,
        decision: Any = "likeliest",
        max_candidates: int | None = None,
    ) -> None:
        self.measure = measure
        self.class_order = class_order
        self.search = search
        self.start = start
        self.required = required
        self.forbidden = forbidden
        self.max_states = max_states
        self.alpha = alpha
        self.folds = folds
        self.pseudocount = pseudocount
        self.max_parents = max_parents
        self.random_state = random_state
        self.tune = tune
        self.decision = decision
        self.max_candidates = max_candidates

    def fit(self, X: Any, y: Any, groups: Any = None) -> "BNClassifier":
        """`groups` labels rows that belong together, such as one patient's visits. The folds of
        the search and of the tuning then keep each group whole. By default, copies of a row are one
        group; `range(len(y))` says that all rows are separate cases."""
        settings = parameters.check(self._own_params())
        frames.check_order(X=X, y=y, groups=groups)
        y = _flat(y)
        groups = _groups(groups, len(y))
        table = preparation.prepare(X, y, groups, settings.class_order, settings.required)
        decisions.check(settings.decision, table.classes)
        if settings.class_order is None and not table.ordinal:
            warn(labels.NOMINAL)
        coded = encoding.encode(table, settings.max_states)
        self._fitted = fitting.fit_tables(coded, searches.find(coded, settings), settings)
        return self

    def predict_proba(self, X: Any, *, what_if: bool = False) -> NDArray[np.float64]:
        """The posterior of each of `classes_`. Values that training never saw are summed out.

        With `what_if`, named columns may be absent, and a gap means "not known" even in a column
        where gaps were a state of their own in training.
        """
        model = fitted_model(self)
        return model.posterior(model.codes(X, what_if))[:, np.argsort(model.classes)]

    def predict(self, X: Any, *, what_if: bool = False) -> NDArray[Any]:
        """Each row's class, by the `decision` rule. Of tied classes, the lowest in order."""
        model = fitted_model(self)
        posterior = model.posterior(model.codes(X, what_if))
        return np.asarray(np.array(model.classes)[model.decide(posterior, self.decision)])

    def explain(self, X: Any, *, what_if: bool = False) -> NDArray[np.float64]:
        """For each row and column, how the predicted class's probability changes if that value
        were unknown. A negative number is a reason for the prediction, and a positive one is
        against it. The columns are those of `fit`, in their order.

        Where summing a value out would pass the limit on a table's size, the number is NaN.
        """
        model = fitted_model(self)
        changes = model.changes(model.codes(X, what_if), self.decision)
        found = np.zeros((len(changes), len(model.columns)))
        found[:, list(map(model.columns.index, model.nodes[:-1]))] = changes
        return found

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, as scikit-learn expects. `im_scorer` scores by IM."""
        frames.check_order(X=X, y=y, sample_weight=sample_weight)
        paired = pairing.pair(y, self.predict(X), "nominal", self.classes_)
        if paired.mismatch:
            warn(paired.mismatch)
        confusion = paired.confusion(sample_weight)
        return float(confusion.trace() / confusion.sum())

    def export(self, format: str = "text") -> str:
        """The network as "text", Graphviz's "dot", or "xmlbif"."""
        if format not in export.FORMATS:
            raise ValueError(f"format must be one of {', '.join(export.FORMATS)}; not {format!r}")
        return export.FORMATS[format](fitted_model(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON that every later release can `load`."""
        storage.write(path, fitted_model(self), self._own_params())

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
        """For each column, how much the log loss of held-out rows rises if it is unknown, in nats.
        It is 0 unless the rise is clear. Of columns that say the same, one has their joint rise."""
        model = fitted_model(self)
        return np.array([model.key_factors.importances.get(name, 0.0) for name in model.columns])

    @property
    def arcs_(self) -> list[tuple[str, str]]:
        model = fitted_model(self)
        return [
            (model.nodes[p], model.nodes[c]) for p, c in bnc_ref.search.arcs(model.network.graph)
        ]

    @property
    def left_out_(self) -> dict[str, str]:
        """Each column that the model does not use, with the reason and a way to keep it."""
        return dict(fitted_model(self).left_out)

    # scikit-learn's protocol

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        listed = inspect.signature(type(self)).parameters.values()
        names = [p.name for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        return {name: getattr(self, name) for name in names}

    def _own_params(self) -> dict[str, Any]:
        """The parameters of this class. A subclass may list others."""
        return {name: getattr(self, name) for name in inspect.signature(BNClassifier).parameters}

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

    def set_fit_request(self, *, groups: Request) -> "BNClassifier":
        return self._request("fit", "groups", groups)

    def set_predict_request(self, *, what_if: Request) -> "BNClassifier":
        return self._request("predict", "what_if", what_if)

    def set_predict_proba_request(self, *, what_if: Request) -> "BNClassifier":
        return self._request("predict_proba", "what_if", what_if)

    def set_score_request(self, *, sample_weight: Request) -> "BNClassifier":
        return self._request("score", "sample_weight", sample_weight)

    def _request(self, method: str, argument: str, request: Request) -> "BNClassifier":
        routing = self.get_metadata_routing()
        getattr(routing, method).add_request(param=argument, alias=request)
        self._metadata_request = routing  # scikit-learn's `clone` keeps an attribute of that name
        return self

    def get_metadata_routing(self) -> Any:
        if hasattr(self, "_metadata_request"):
            return self._metadata_request
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        routing.fit.add_request(param="groups", alias=True)
        routing.predict.add_request(param="what_if", alias=True)
        routing.predict_proba.add_request(param="what_if", alias=True)
        routing.score.add_request(param="sample_weight", alias=None)
        return routing

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def _more_tags(self) -> dict[str, object]:
        """The tags in scikit-learn 1.5's form."""
        return {"allow_nan": True, "requires_y": True, "X_types": ["2darray", "string", "sparse"]}

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, string=True, sparse=True),
        )


def fitted_model(classifier: BNClassifier) -> Model:
    """A classifier's model, for the other folders, which need more than its public attributes."""
    if not classifier.__sklearn_is_fitted__():
        error = _of_sklearn("NotFittedError", _NotFittedError)
        raise error(f"this {type(classifier).__name__} is not fitted yet; call fit first")
    return classifier._fitted


def load(path: str | os.PathLike[str]) -> BNClassifier:
    """A classifier from the file that `BNClassifier.save` or `bnc fit` wrote."""
    model, saved = storage.read(path)
    classifier = BNClassifier().set_params(**saved)
    classifier._fitted = model
    return classifier


class _NotFittedError(ValueError, AttributeError):
    pass


def _of_sklearn(name: str, otherwise: type[Exception]) -> Any:
    """scikit-learn's exception or warning, if the program has imported scikit-learn."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def _flat(y: Any) -> Any:
    """The labels in one dimension. The errors are in the words that scikit-learn's checks seek."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if not isinstance(y, list | tuple) and not hasattr(y, "shape") and not hasattr(y, "to_pylist"):
        y = np.asarray(y)
    if np.shape(y)[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected"
        warn(message, _of_sklearn("DataConversionWarning", UserWarning))
        return labels.flat(y)
    if len(np.shape(y)) != 1:
        raise ValueError(f"y must be one label for each row, not of shape {np.shape(y)}")
    return y


def _groups(groups: Any, n_rows: int) -> Ints | None:
    """Each row's group, if any. Routing also brings groups that were meant for a splitter alone."""
    if groups is None:
        return None
    try:
        found = grouping.read(groups, n_rows)
        if not found.any():
            raise ValueError("cross-validation needs at least 2 groups, but all rows are of one")
    except ValueError as error:
        sklearn = sys.modules.get("sklearn")
        if not sklearn or not sklearn.get_config()["enable_metadata_routing"]:
            raise
        warn(
            "the fit cannot use the routed groups, so its own folds do not keep them whole: "
            f"{error}. If they are for the splitter alone, call set_fit_request(groups=False)"
        )
        return None
    return found
