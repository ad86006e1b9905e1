"""Bad input to any of the four modules gets an error that names the cause."""

import math

import numpy as np
import pytest

import bnc_ref
from bnc_ref import datasets, measures, search

ROWS, BAYES, EYE = [[0, 0, 0], [1, 1, 1]] * 2, ((2,), (2,), ()), [[1, 0], [0, 1]]


def predict(x):
    return bnc_ref.fit(BAYES, ROWS).predict(x)


def after(moves):
    return bnc_ref.Scorer(ROWS, 2).after(BAYES, moves)


def zeros(batch):
    return [0] * len(batch)


REFUSALS = {
    "X .* 2 .*column 1, row 0.* 0 to 1$": lambda: predict([[0, 2]]),
    "X .* -1 .*column 0, row 1": lambda: predict([[0, 0], [-1, 0]]),
    "X .* 0.9 .*column 1": lambda: predict([[0, 0.9]]),
    "X .* nan .*column 1": lambda: predict([[0, math.nan]]),
    "X .* inf .*column 1": lambda: predict([[0, math.inf]]),
    "X .* None .*column 1": lambda: predict([[0, None]]),
    "X .* 2 .*column 0": lambda: predict(np.array([[2, 0]], dtype=object)),
    "states .* 2 .*column 1": lambda: bnc_ref.fit(BAYES, ROWS).theta(0, [[0, 2]]),
    "X .* '1' .*column 1": lambda: predict([[0, "1"]]),
    "X .* 3 columns.* 2": lambda: predict(ROWS),
    r"X .* \(rows, columns\).* \(2,\)": lambda: predict([0, 1]),
    "rows of X .* length": lambda: predict([[0, 1], [0]]),
    "data .* 1000000000000 .*column 0": lambda: bnc_ref.learn([[10**12, 0], [0, 1]]),
    "data .* 1(0{30}) .*column 0": lambda: bnc_ref.learn([[10**30, 0], [0, 1]]),
    "2 to 1000 classes.* 1000000": lambda: bnc_ref.learn([[0, 0], [0, 10**6 - 1]]),
    r"classes, not 1 .*cardinalities": lambda: bnc_ref.learn([[0, 1, 0]] * 4),
    "data is empty": lambda: bnc_ref.learn(np.zeros((0, 3))),
    "500 variables.* 501": lambda: bnc_ref.learn(np.ones((4, 501))),
    "500 variables.* 502": lambda: bnc_ref.learn_tan(np.ones((4, 502))),
    "2.25.* 40000 x 1000": lambda: bnc_ref.learn(np.full((40_000, 1), 999)),
    "rows x classes .* not 65537 x 512": lambda: bnc_ref.learn(np.full((65537, 1), 511), folds=1),
    r"cardinalities must .* not \[2, 0, 2\]": lambda: bnc_ref.learn(ROWS, cardinalities=[2, 0, 2]),
    "cardinalities must .* not 2$": lambda: bnc_ref.learn(ROWS, cardinalities=2),
    r"cardinalities must .* not \[2, \[2\]\]": lambda: bnc_ref.learn(EYE, cardinalities=[2, [2]]),
    "cardinalities must .*1000000001": lambda: bnc_ref.learn(EYE, cardinalities=[10**9 + 1, 2]),
    "data .* 1 .*column 1": lambda: bnc_ref.learn(ROWS, cardinalities=[2, 1, 2]),
    "pseudocount .* not -1": lambda: bnc_ref.fit(BAYES, ROWS, pseudocount=-1),
    "pseudocount .* not nan": lambda: bnc_ref.learn(ROWS, pseudocount=math.nan),
    "pseudocount .* not 1000000.5": lambda: bnc_ref.learn(ROWS, pseudocount=1e6 + 0.5),
    r"cycle .* nodes \[1, 2\]": lambda: bnc_ref.fit(((1,), (2,), (1,)), ROWS),
    r"self-loop through nodes \[1\]": lambda: bnc_ref.fit(((), (1,), ()), ROWS),
    "node 0 .* parent 3.* range": lambda: bnc_ref.fit(((3,), (), ()), ROWS),
    "parent of node 1 .* not -1": lambda: bnc_ref.fit(((), (-1,), ()), ROWS),
    "node 0 .* twice": lambda: bnc_ref.fit(((2, 2), (), ()), ROWS),
    "graph .* 2 nodes.* data .* 3": lambda: bnc_ref.fit(((), ()), ROWS),
    "graph .* parents .*2, 2, 0": lambda: bnc_ref.fit([2, 2, 0], ROWS),
    "folds for 4 rows .* not 5": lambda: bnc_ref.learn(ROWS, folds=5),
    "folds for 4 rows .* not 1": lambda: bnc_ref.learn(ROWS, folds=1),
    "folds .* 2 numbers.* data .* 4": lambda: bnc_ref.learn(ROWS, folds=[0, 1]),
    "folds holds -1": lambda: bnc_ref.learn(ROWS, folds=[0, 1, 0, -1]),
    "2 different folds": lambda: bnc_ref.learn(ROWS, folds=[1] * 4),
    "seed .* not None": lambda: bnc_ref.learn(ROWS, seed=None),
    "measure .* im, .*function acc": lambda: bnc_ref.learn(ROWS, measure=measures.acc),
    "measure must be .* not 'accuracy'": lambda: bnc_ref.learn_abc_miner(ROWS, measure="accuracy"),
    "function mae.* loss": lambda: bnc_ref.learn(ROWS, measure=measures.mae),
    "instead of a measure": lambda: bnc_ref.learn(ROWS, measure="acc", loss=measures.mae),
    "loss .* function": lambda: bnc_ref.learn(ROWS, loss="mae"),
    "is NaN": lambda: bnc_ref.learn(ROWS, loss=lambda c: math.nan),
    "one score .* 1 graphs": lambda: bnc_ref.learn(ROWS, loss=measures.recall),
    "^alpha .* im_alpha": lambda: bnc_ref.learn(ROWS, measure="im", alpha=2),
    "alpha must .* not 0.5": lambda: bnc_ref.learn(ROWS, alpha=[2, 0.5]),
    "alpha must .* not '2'": lambda: bnc_ref.learn(ROWS, alpha=[3, "2"]),
    "neighborhood .*search.moves.* not Move": lambda: bnc_ref.learn(
        ROWS, neighborhood=lambda graph: [search.Move("add", 0, 2)]
    ),
    "neighborhood must .* -1": lambda: bnc_ref.learn(ROWS, neighborhood=lambda g: [("add", -1, 0)]),
    "neighborhood must .* not 7": lambda: bnc_ref.learn(ROWS, neighborhood=lambda graph: [7]),
    r"cycle .* nodes \[0, 1\]": lambda: bnc_ref.Scorer(ROWS, 2).confusions([((1,), (0,), ())]),
    "the moves .*search.moves.* not Move": lambda: after([search.Move("add", 0, 2)]),  # a cycle
    "the moves .*'delete'.* no such arc": lambda: after([("delete", 0, 1)]),
    "after .* search.Move.*'add', 0, 1": lambda: after(search.Move("add", 0, 1)),
    "after .* search.Move": lambda: after([("add", [0], 1)]),
    r"cycle .* nodes \[0\]": lambda: search.check_moves(((0,),), []),
    "graph has 4 nodes": lambda: bnc_ref.Scorer(ROWS, 2).posterior(search.empty_graph(4)),
    "data .* 2 columns.* 3": lambda: bnc_ref.fit(BAYES, ROWS).joint(EYE),
    "folds has 3 numbers": lambda: bnc_ref.cv_posterior(BAYES, ROWS, [0, 1, 0]),
    "max_parents must .* not 1.5": lambda: search.candidates(BAYES, 1.5),
    "node 1 .* parent 2.* range": lambda: search.candidates(((), (2,))),
    "scores .* NaN": lambda: search.first_best([1, math.nan, 0]),
    "tolerance must .* not -1": lambda: bnc_ref.Scorer(ROWS, 2, tolerance=-1),
    "the moves .*'remove'.* delete, reverse": lambda: after([("remove", 2, 0)]),
    "reverse.* it closes a cycle": lambda: bnc_ref.Scorer(ROWS, 2).after(
        ((1, 2), (2,), ()), [("reverse", 2, 0)]
    ),
    "graph has 1 nodes": lambda: bnc_ref.Scorer(ROWS, 2).confusions([BAYES, ((),)]),
    "1000002 cells.* million": lambda: bnc_ref.fit(
        ((1,), ()), EYE, cardinalities=[500_001, 2]
    ).table(0),
    "data .* 2 .*column 2": lambda: bnc_ref.cll(bnc_ref.fit(BAYES, ROWS), [[0, 0, 2]]),
    "quality must lie in": lambda: bnc_ref.learn_abc_miner(ROWS, loss=np.sum),
    "loss .* measure": lambda: bnc_ref.learn_abc_miner(ROWS, measure="im", loss=len),
    "alphas .* empty": lambda: bnc_ref.learn(ROWS, alpha=[]),
    "start must be .* not 'tan'": lambda: bnc_ref.learn(ROWS, start=["empty", "tan"]),
    "max_parents must .* not -1": lambda: bnc_ref.learn(ROWS, max_parents=-1),
    "node 2 .* max_parents=1": lambda: bnc_ref.learn(ROWS, start=((), (), (0, 1)), max_parents=1),
    "node 1 .* max_parents=0": lambda: bnc_ref.learn(
        ROWS, start=["empty", ((), (0,), ())], max_parents=0
    ),
    "ants must .* 1, not 0": lambda: bnc_ref.learn_abc_miner(ROWS, ants=0),
    "ants must .* not True": lambda: search.abc_miner(EYE, zeros, ants=True),
    "ants must .* not 1.5": lambda: search.abc_miner(EYE, zeros, ants=1.5),
    "patience must .* 1, not 0": lambda: search.abc_miner(EYE, zeros, patience=0),
    "iterations must .* 1, not 0": lambda: search.abc_miner(EYE, zeros, iterations=0),
    "max_parents must .* 0, not -1": lambda: search.abc_miner(EYE, zeros, max_parents=-1),
    "seed must .* 0, not -1": lambda: search.abc_miner(EYE, zeros, seed=-1),
    "n must .* 1, not 0": lambda: search.empty_graph(0),
    "n must .* 1, not -1": lambda: search.naive_bayes(-1),
    "n_classes must .* 2, not 1": lambda: search.alpha_grid(1),
    "information .* square": lambda: search.tan([[0, 1]]),
    "information .* square matrix": lambda: search.tan([0, 1]),
    "heuristic .* negative": lambda: search.abc_miner([[0, -1], [1, 0]], zeros),
    r"quality .* \[0, 1\]": lambda: search.abc_miner(EYE, lambda b: [2] * len(b)),
    r"square.* \(1, 2\)": lambda: measures.acc([[1, 2]]),
    "matrix .* negative.* -1": lambda: measures.im([[1, -1], [0, 1]]),
    "matrix .* finite.* NaN": lambda: measures.mcc([[1, math.nan], [0, 1]]),
    "matrix .* all zero": lambda: measures.mi([EYE, [[0, 0], [0, 0]]]),
    "2 to 1000 classes.* 1$": lambda: measures.cen([[5]]),
    "rectangular array of numbers: .*U1": lambda: measures.acc([["1", "0"], ["0", "1"]]),
    "counts must be finite": lambda: measures.entropy([1, math.inf]),
    "counts .* all zero": lambda: measures.entropy([]),
    "counts must .* zero": lambda: measures.entropy([[1, 1], [0, 0]]),
    "values must be finite": lambda: measures.normalize_sweep([1, math.nan]),
    "values is empty": lambda: measures.normalize_sweep([]),
    "alpha must .* not inf": lambda: measures.im_alpha(EYE, math.inf),
    "base must .* not 1": lambda: measures.mi(EYE, base=1),
    "base must .* not inf": lambda: measures.mi(EYE, base=math.inf),
    "y_true must be finite": lambda: measures.confusion_matrix([math.nan], [0], 2),
    r"y_true .* label .* \(2, 2\)": lambda: measures.auc(EYE, EYE),
    "y_pred .* 2.* 0 to 1": lambda: measures.confusion_matrix([0], [2], 2),
    "y_true .* 2 .* y_pred .* 1": lambda: measures.confusion_matrix([0, 1], [0], 2),
    "2 classes .* y_true": lambda: measures.auc([0, 0], EYE),
    "proba must be finite": lambda: measures.auc([0, 1], [[1, 0], [0, math.nan]]),
    r"proba .* \(N, M\).* \(2,\)": lambda: measures.auc([0, 1], [0.2, 0.8]),
    "y_true .* 3 .* proba .* 2": lambda: measures.auc([0, 1, 1], EYE),
    "n_classes must .* 2 to 1000.* 1001": lambda: datasets.t_f_matrix(1001, 1, 0),
    "n_classes must .* 2 to 1000.* 1": lambda: datasets.eq_29_bins(1),
    r"y .* label .* \(2, 2\)": lambda: datasets.stratified_folds(EYE, 2),
    "seed must .* not -1": lambda: datasets.artificial(1, seed=-1),
    "seed must .* not True": lambda: bnc_ref.learn(ROWS, seed=True),
    "a move is to .* not to 'flip'": lambda: search.apply(BAYES, search.Move("flip", 2, 0)),
    "number must .* 1 to 23.* 24": lambda: datasets.artificial(24),
}  # fmt: skip


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_is_refused_with_its_cause(cause):
    with pytest.raises(ValueError, match=rf"(?<!\w){cause}(?!\w)"):  # as whole words
        REFUSALS[cause]()


def test_input_at_a_limit_is_accepted():
    assert bnc_ref.fit(((), ()), EYE, cardinalities=[10**9, 1000]).cardinalities == (10**9, 1000)
    for a in (1e-99, 1e6):
        assert bnc_ref.fit(BAYES, ROWS, pseudocount=a).pseudocount == a
    assert predict(np.zeros((0, 2), dtype=object)).shape == (0,)
    for q in (-1e-12, 1 + 1e-12):
        assert search.abc_miner([[0]], lambda _, q=q: [q], ants=1).score == q
    for largest in (np.ones((4, 500)), np.full((2**16, 1), 2**9 - 1)):
        with pytest.raises(ValueError, match="number of folds"):  # the check after that of size
            bnc_ref.learn(largest, folds=1)


@pytest.mark.parametrize(("n_cardinalities", "ending"), [(4, "; .*class .*last"), (5, "")])
def test_data_that_lacks_one_column_gets_a_hint_about_the_class(n_cardinalities, ending):
    with pytest.raises(ValueError, match=f"there are {n_cardinalities} cardinalities{ending}$"):
        bnc_ref.fit(BAYES, ROWS, cardinalities=[2] * n_cardinalities)
    with pytest.raises(ValueError, match=r"there are 2 cardinalities$"):
        predict([[0]])


def test_a_table_of_a_million_cells_and_a_tolerance_of_1_are_the_largest():
    network = bnc_ref.fit(((1,), ()), EYE, cardinalities=[1000, 1000])
    assert network.table(0).shape == (1000, 1000)
    assert bnc_ref.Scorer(ROWS, 2, tolerance=1).confusions([BAYES]).sum() == 4
    with pytest.raises(ValueError, match=r"tolerance .* 0 to 1.* 1\.5"):
        bnc_ref.Scorer(ROWS, 2, tolerance=1.5)
