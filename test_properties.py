# bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""The paper's properties, and the reference's own invariants. A test's name is its claim.

Runs are seeded and quick. HYPOTHESIS_PROFILE=deep tries 40 times as many cases, at random.
"""

import functools
import itertools
import math
import os
import tracemalloc
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

if __spec__ and __spec__.parent:
    from . import bnc_ref
else:
    import bnc_ref

datasets, measures, search = bnc_ref.datasets, bnc_ref.measures, bnc_ref.search
SEVEN = measures.NAMES[:7]
HIGHER_IS_BETTER = {
    "acc",
    "mi",
    "mcc",
    "f_of_means",
    "mean_f",
    "jaccard",
    "sensitivity_specificity",
}


def for_all(*strategies):
    """Hypothesis's `given`, with settings that leave a host project's own untouched."""
    deep = os.environ.get("HYPOTHESIS_PROFILE") == "deep"
    profile = settings(
        max_examples=2000 if deep else 50,
        derandomize=not deep,
        deadline=None,
        phases=[Phase.generate] if "MUTANT_UNDER_TEST" in os.environ else Phase,  # under mutmut
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.differing_executors],
    )
    return lambda test: profile(given(*strategies)(test))


def close(expected, tolerance=1e-12):
    return pytest.approx(expected, rel=0, abs=tolerance)


def value(name, confusion, alpha=10):
    return measures.evaluate(name, confusion, alpha=alpha)


# Strategies

class_counts = st.integers(2, 40)
alphas = st.floats(1, 1e6) | st.integers(1, 10**400)
seeds = st.integers(0, 2**32)


def lists(elements, size):
    return st.lists(elements, min_size=size, max_size=size)


@st.composite
def matrices(draw, sizes=(2, 6)):
    m = draw(st.integers(*sizes))
    cells = draw(lists(st.just(0) | st.integers(0, 4) | st.integers(0, 1000), m * m))
    cells[draw(st.integers(0, m * m - 1))] += 1
    return np.reshape(cells, (m, m))


@st.composite
def graphs(draw, n=None):
    order = draw(st.permutations(range(n or draw(st.integers(1, 6)))))
    parents = {
        node: tuple(sorted(p for p in order[:i] if draw(st.booleans())))
        for i, node in enumerate(order)
    }
    return tuple(parents[node] for node in sorted(order))


@st.composite
def problems(draw):
    """(graph, rows, folds, options): small enough for zero counts, ties and absent classes."""
    r = [*draw(st.lists(st.integers(1, 4), max_size=4)), draw(st.integers(2, 4))]
    rows = draw(st.lists(st.tuples(*(st.integers(0, k - 1) for k in r)), min_size=2, max_size=30))
    folds = [5, 0, *draw(lists(st.sampled_from([0, 1, 5]), len(rows) - 2))]
    pseudocount = draw(st.sampled_from([0, 0, 0.5, 1, 0.001]))
    return draw(graphs(len(r))), rows, folds, {"cardinalities": r, "pseudocount": pseudocount}


# The oracle: plain loops over exact fractions


def exact_theta(graph, rows, node, row, cardinalities, pseudocount):
    given = [other for other in rows if all(other[p] == row[p] for p in graph[node])]
    count, a = sum(other[node] == row[node] for other in given), Fraction(pseudocount)
    if not given:
        return Fraction(1, cardinalities[node])
    return (count + a) / (len(given) + cardinalities[node] * a)


def exact_posterior(graph, rows, x, cardinalities, pseudocount):
    c = len(graph) - 1
    nodes = [node for node in range(c) if c in graph[node]] + [c]
    factors = [
        [exact_theta(graph, rows, node, (*x, k), cardinalities, pseudocount) for node in nodes]
        for k in range(cardinalities[c])
    ]
    fewest = min(f.count(0) for f in factors)
    joint = [math.prod(filter(None, f), start=Fraction(f.count(0) == fewest)) for f in factors]
    return [p / sum(joint) for p in joint]


def exact_prediction(posterior):
    floor = max(posterior) * Fraction(math.exp(-1e-9))
    return next(k for k, p in enumerate(posterior) if p >= floor)


def exact_confusion(graph, rows, folds, cardinalities, pseudocount):
    confusion = [[0] * cardinalities[-1] for _ in range(cardinalities[-1])]
    for (*x, y), fold in zip(rows, folds, strict=True):
        train = [row for row, other in zip(rows, folds, strict=True) if other != fold]
        posterior = exact_posterior(graph, train, x, cardinalities, pseudocount)
        confusion[exact_prediction(posterior)][y] += 1
    return confusion


def plain_measures(confusion, alpha):
    """Each measure as the papers write it, one cell at a time."""
    c = [[Fraction(cell) for cell in row] for row in np.asarray(confusion).tolist()]
    n, m, classes = sum(map(sum, c)), len(c), range(len(c))
    px, py = [sum(row) / n for row in c], [sum(column) / n for column in zip(*c, strict=True)]
    cells = [(x, y, c[x][y] / n) for x in classes for y in classes if c[x][y]]
    acc = sum(p for x, y, p in cells if x == y)
    mi = sum(p * math.log(p / px[x] / py[y]) for x, y, p in cells)
    es = sum(p * math.log(1 + abs(x - y)) for x, y, p in cells)
    errors = [(k, p) for x, y, p in cells if x != y for k in (x, y)]
    spread = (1 - sum(p * p for p in px)) * (1 - sum(p * p for p in py))

    def mean(formula):  # of (TP, predicted, true) for each class
        ratios = [formula(c[k][k] / n, px[k], py[k]) for k in classes]
        return sum(a / b for a, b in ratios if b) / m

    precision, recall = mean(lambda tp, x, y: (tp, x)), mean(lambda tp, x, y: (tp, y))
    return {
        "acc": acc, "mi": mi, "es": es, "im": es - mi, "im_alpha": es - mi - math.log(alpha) * acc,
        "mae": sum(p * abs(x - y) for x, y, p in cells),
        "cen": -sum(p / 2 * math.log(p / (px[k] + py[k]), 2 * m - 2) for k, p in errors),
        "mcc": spread and (acc - sum(px[k] * py[k] for k in classes)) / math.sqrt(spread),
        "f_of_means": acc and 2 * precision * recall / (precision + recall),
        "mean_f": mean(lambda tp, x, y: (2 * tp, x + y)),
        "jaccard": mean(lambda tp, x, y: (tp, x + y - tp)),
        "sensitivity_specificity": mean(lambda tp, x, y: (tp * (1 - x - y + tp), y * (1 - y))),
    }  # fmt: skip


def is_acyclic(graph):
    left = set(range(len(graph)))
    while roots := {node for node in left if not left & set(graph[node])}:
        left -= roots
    return not left


def from_arcs(n, arcs):
    return tuple(tuple(sorted(p for p, c in arcs if c == child)) for child in range(n))


def plain_neighbors(graph):
    n, arcs = len(graph), {(p, c) for c, parents in enumerate(graph) for p in parents}
    pairs = [(p, c) for c in range(n) for p in range(n) if p != c]
    found = [(("delete", p, c), arcs - {(p, c)}) for p, c in pairs if (p, c) in arcs]
    found += [(("reverse", p, c), arcs - {(p, c)} | {(c, p)}) for p, c in pairs if (p, c) in arcs]
    found += [(("add", p, c), arcs | {(p, c)}) for p, c in pairs if (p, c) not in arcs]
    return [(move, from_arcs(n, a)) for move, a in found if is_acyclic(from_arcs(n, a))]


def plain_climb(graph, loss, keep=lambda move, graph: True):
    """The graphs on the way, over the full, unpruned neighbourhood."""
    way = [graph]
    while True:
        options = [(loss(g), g) for move, g in plain_neighbors(way[-1]) if keep(move, g)]
        best = min((score for score, _ in options), default=math.inf)
        if loss(way[-1]) - best <= 1e-12:
            return way
        way.append(next(g for score, g in options if score <= best + 1e-12))


def literal_loss(name, rows, folds, options, alpha=1, ordinal=True):
    def loss(graph):
        confusion = bnc_ref.cv_confusion(graph, rows, folds, **options)
        score = measures.evaluate(name, confusion, alpha=alpha, ordinal=ordinal)
        return -score if name in HIGHER_IS_BETTER else score

    return loss


def uniforms(seed):
    bits = np.random.PCG64(seed)
    while True:
        yield Fraction(int(bits.random_raw()) // 2**11, 2**53)


def plain_colony(eta, quality, seed, ants, iterations, patience, max_parents):
    """Each iteration's (graph, Q, graphs scored)."""
    n, draws = len(eta), uniforms(seed)
    tau = {(i, j): 1.0 for i in range(n) for j in range(n) if i != j}
    tau_k, history = dict.fromkeys(range(1, max_parents + 1) or [0], 1.0), []

    def spin(weights):
        weights = weights if any(weights.values()) else dict.fromkeys(weights, 1)
        edges = list(itertools.accumulate(weights.values()))
        u = next(draws) * edges[-1]
        return next(key for key, edge in zip(weights, edges, strict=True) if u < edge)

    def graph(path):
        return from_arcs(n + 1, [*path, *((n, i) for i in range(n))])

    def walk(k):
        path = []
        while valid := {
            arc: tau[arc] * eta[arc[0]][arc[1]]
            for arc in tau
            if arc not in path and len(graph(path)[arc[1]]) <= k and is_acyclic(graph([*path, arc]))
        }:
            path.append(spin(valid))
        return path

    while len(history) < iterations:
        ks = [spin(tau_k) for _ in range(ants)]
        k, path = max([(k, walk(k)) for k in ks], key=lambda ant: quality(graph(ant[1])))
        n_scored = ants + len(path)
        for arc in path[::-1]:
            if quality(graph(set(path) - {arc})) >= quality(graph(path)):
                path.remove(arc)
        q = quality(graph(path))
        tau.update({arc: tau[arc] * (1 + q / 2) for arc in path})
        tau_k[k] *= 1 + q / 2
        history.append((graph(path), q, n_scored))
        if [step[1] for step in history[-patience - 1 :]] == [q] * (patience + 1):
            break
    return history


def plain_database(n_rows, sizes, seed):
    """Each node has a stream of uniforms: for its table, state by state, then for the rows."""
    m, streams = len(sizes), np.random.SeedSequence(seed).spawn(20)
    shares, bins = np.divide(sizes, sum(sizes)), sorted(datasets.eq_29_bins(m), reverse=True)

    def class_row(u):
        likeliest = sum(edge <= u for edge in itertools.accumulate(shares))
        nearest_first = sorted(range(m), key=lambda k: abs(k - likeliest))
        return [bins[nearest_first.index(k)] for k in range(m)]

    @functools.cache
    def column(node):
        draws, parents = map(float, uniforms(streams[node])), datasets.FIG_7[node]
        states = list(itertools.product(*(range(m if p == 19 else 3) for p in parents)))
        seen = [states.index(tuple(column(p)[i] for p in parents)) for i in range(n_rows)]
        if node == 19:
            table = np.array([class_row(next(draws)) for _ in states])
            for _ in range(100):
                table = table * sizes / (np.bincount(seen, minlength=len(states)) @ table)
                table = table / table.sum(axis=1)[:, None]
            cuts = table.cumsum(axis=1).tolist()
        else:
            cuts = [(next(draws), next(draws)) for _ in states]
        return [sum(cut <= u for cut in cuts[s]) for s, u in zip(seen, draws, strict=False)]

    return np.transpose([column(node) for node in range(20)])


# Measures (Sect. 3 and 4)


@for_all(matrices(), st.floats(1, 1e6))
def test_every_measure_equals_its_formula_cell_by_cell(c, alpha):
    expected = {name: float(v) for name, v in plain_measures(c, alpha).items()}
    assert {name: value(name, c, alpha) for name in measures.NAMES} == close(expected)
    assert measures.recall(c) == close([c[k, k] / max(c[:, k].sum(), 1) for k in range(len(c))])


@for_all(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_table_1_has_predictions_in_rows(pairs):
    c = measures.confusion_matrix([y for y, _ in pairs], [x for _, x in pairs], 4)
    assert c.tolist() == [[pairs.count((y, x)) for y in range(4)] for x in range(4)]


@for_all(lists(matrices((3, 3)), 6), st.sampled_from(measures.NAMES))
def test_a_batch_gives_a_batch(batch, name):
    for f in (value, measures.normalize_range):
        each = [f(name, c) for c in batch]
        for shape in [(2, 3), (6, 1)]:
            assert f(name, np.reshape(batch, (*shape, 3, 3))) == close(np.reshape(each, shape))
    stacked = np.reshape(batch, (2, 3, 3, 3))
    assert measures.recall(stacked)[1, 2] == close(measures.recall(batch[5]))
    assert isinstance(value(name, batch[0].tolist()), float)


@for_all(matrices(), st.sampled_from([10**10, 0.1, 1e-300, 1.7e305]))
def test_measures_ignore_scale(c, scale):
    for name in measures.NAMES:
        assert value(name, c * scale) == close(value(name, c))


@for_all(matrices(), st.sampled_from(SEVEN))
def test_the_seven_ignore_transposition_and_reversed_class_order(c, name):
    assert [value(name, c.T), value(name, c[::-1, ::-1])] == close([value(name, c)] * 2)


@for_all(matrices(), st.floats(1.5, 10))
def test_the_base_only_rescales(c, base):
    for f in (measures.mi, measures.es, measures.im, lambda c, **k: measures.im_alpha(c, 3, **k)):
        assert f(c, base=base) * math.log(base) == close(f(c))


@for_all(matrices())
def test_eq_6_is_a_difference_of_the_entropies_of_eq_5(c):
    h_x, h_y = measures.entropy([c.sum(axis=1), c.sum(axis=0)])
    assert measures.mi(c) == close(h_x + h_y - measures.entropy(c.ravel()))
    assert measures.entropy([1, 1, 2], base=2) == close(1.5)


def test_mcc_keeps_its_digits_and_is_0_for_one_class():
    assert measures.mcc(np.array([[3, 1], [1, 3]]) * 10**10) == close(0.5)
    assert measures.mcc([[10**15, 1], [1, 1]]) == close(0.5)
    assert measures.mcc([[1, 0], [0, 1e-200]]) == close(1)
    assert measures.mcc([[4, 0], [0, 0]]) == 0
    assert measures.mcc([[0.1, 0.7, 0.3], [0, 0, 0], [0, 0, 0]]) == 0


def test_any_real_type_serves_as_a_count_a_score_or_a_weight():
    assert measures.acc([[Fraction(1, 2), 0], [Fraction(1, 6), Fraction(1, 3)]]) == close(5 / 6)
    assert search.hill_climb(((),), lambda batch: [Fraction(1, 4)]).score == 0.25
    weights = np.array([[0, 0, 5], [0, 0, 3], [5, 3, 0]], dtype=np.uint8)
    assert search.tan(weights) == ((3,), (2, 3), (0, 3), ())


def test_an_absent_class_keeps_its_place():
    assert measures.mae(measures.confusion_matrix([0, 3], [3, 3], 4)) == 1.5


@for_all(st.lists(st.tuples(st.integers(0, 3), lists(st.integers(0, 3), 4))))
def test_auc_is_the_share_of_pairs_ranked_rightly(samples):
    samples = [*samples, (0, [1, 2, 3, 0]), (2, [1, 1, 0, 0])]
    y, proba = zip(*samples, strict=True)
    shares = [
        np.mean([np.sign(p[i] - q[i]) for a, p in samples for b, q in samples if (a, b) == (i, j)])
        for i, j in itertools.permutations(set(y), 2)
    ]
    assert measures.auc(y, proba) == close((1 + np.mean(shares)) / 2)


@for_all(class_counts)
def test_table_2_extremes(m):
    corner = np.zeros((m, m))
    corner[-1, 0] = 7
    uniform_es = 2 / m**2 * sum(math.lgamma(k + 1) for k in range(2, m + 1))  # see the errata
    for c, es, mi in [
        (np.eye(m), 0, math.log(m)),
        (corner, math.log(m), 0),
        (np.ones((m, m)), uniform_es, 0),
    ]:
        assert [measures.es(c), measures.mi(c), measures.im(c)] == close([es, mi, es - mi])


@for_all(matrices(), alphas)
def test_im_and_im_alpha_stay_in_their_ranges(c, alpha):
    log_m = math.log(len(c))
    assert -measures.entropy(c.sum(axis=0)) - 1e-12 <= measures.im(c) <= log_m + 1e-12
    assert -math.log(alpha * len(c)) - 1e-9 <= measures.im_alpha(c, alpha) <= log_m + 1e-9


@for_all(matrices(), alphas, st.booleans())
def test_eq_18_im_alpha_is_im_less_log_alpha_times_acc(c, alpha, ordinal):
    expected = measures.im(c, ordinal=ordinal) - math.log(alpha) * measures.acc(c)
    assert measures.im_alpha(c, alpha, ordinal=ordinal) == close(expected, 1e-11)
    assert measures.im(c, ordinal=False) == -measures.mi(c)


@for_all(class_counts, st.integers(0, 1000), st.integers(1, 1000))
def test_eq_13_links_cen_and_mcc(m, t, f):
    c = datasets.t_f_matrix(m, t, f)
    log = math.log((t + (m - 1) * f) / ((m - 1) * f), 2 * m - 2)
    assert measures.cen(c) == close((1 - measures.mcc(c)) * (1 + log) * (1 - 1 / m))


@for_all(class_counts, st.integers(1, 1000), st.integers(1, 1000))
def test_eq_14_links_mi_and_mcc_where_t_exceeds_f(m, excess, f):
    t = f + excess
    c, size = datasets.t_f_matrix(m, t, f), t + (m - 1) * f
    second = (t * math.log(t) + (m - 1) * f * math.log(f)) / size
    third = math.log(m * size / (t**2 + (m - 2) * t * f - (m - 1) * f**2))
    assert measures.mi(c) == close(math.log(measures.mcc(c)) + second + third, 1e-10)


@for_all(matrices(), st.sampled_from(measures.NAMES), st.floats(1, 1e6), st.booleans())
def test_eq_19_maps_every_range_into_0_1(c, name, alpha, ordinal):
    assert -1e-12 <= measures.normalize_range(name, c, alpha=alpha, ordinal=ordinal) <= 1 + 1e-12


@pytest.mark.parametrize("m", range(2, 7))
@pytest.mark.parametrize("name", measures.NAMES)
def test_eq_19_attains_both_ends(m, name):
    corner, swap = np.zeros((2, m, m))
    corner[-1, 0] = swap[0, 1] = swap[1, 0] = 1
    confused = datasets.t_f_matrix(m, math.e - 2 if m == 2 else 0, 2)
    worst = {"mcc": swap, "cen": confused}.get(name, corner)
    for options in ({}, {"alpha": 5, "ordinal": True}, {"alpha": 5, "ordinal": False}):
        assert measures.normalize_range(name, [worst, np.eye(m)], **options) == close([0, 1])


def test_by_default_alpha_is_1_and_classes_are_ordinal():
    c, log_2 = [[3, 1], [2, 4]], math.log(2)
    im = plain_measures(c, 1)["im"]
    assert measures.evaluate("im_alpha", c) == close(im)
    assert measures.bounds("im_alpha", 2) == close((log_2, -log_2))
    assert measures.normalize_range("im_alpha", c) == close((log_2 - im) / (2 * log_2))


def test_eq_19_over_a_sweep():
    assert measures.normalize_sweep([5, 1, 2]) == close([1, 0, 0.25])
    assert measures.normalize_sweep([0.1 + 0.2, 0.3]).tolist() == [0, 0]
    assert measures.normalize_sweep([7]).tolist() == [0]
    assert measures.normalize_sweep([0, 1e-12]).tolist() == [0, 0]
    assert measures.normalize_sweep([0, 2e-12]).tolist() == [0, 1]


def test_fig_1_im_alpha_approaches_acc():
    c = datasets.t_f_matrix(3, 3, 1)
    shares = [measures.normalize_range("im_alpha", c, alpha=a) / 0.6 for a in (1, 9, 81, 10**5)]
    assert shares == close([0.695, 0.847, 0.898, 0.951], 5e-4)


# The experiments of Sect. 5


def flat(sweep):
    return {name for name in SEVEN if np.ptp([value(name, c) for c in sweep]) < 1e-12}


def test_sect_5_1_only_information_sees_imbalance():
    sweep = datasets.imbalance_matrices()
    assert sweep.tolist() == [np.diag([100 - m, m]).tolist() for m in range(101)]
    assert flat(sweep[1:-1]) == {"acc", "mae", "cen", "mcc"}  # MCC is 0/0 at both ends
    mi = measures.normalize_sweep(measures.mi(sweep))
    assert mi.argmax() == 50
    for alpha in (1, 10, 100, 1000):
        assert measures.normalize_sweep(-measures.im_alpha(sweep, alpha)) == close(mi)


def test_sect_5_2_only_information_sees_the_number_of_classes():
    sweep = datasets.class_count_matrices()
    assert [c.tolist() for c in sweep] == [(10 * np.eye(m)).tolist() for m in range(2, 101)]
    assert flat(sweep) == {"acc", "mae", "cen", "mcc"}
    assert [measures.im(c) for c in sweep] == close(-np.log(range(2, 101)))


def test_sect_5_3_im_and_mae_see_severity_but_mi_does_not():
    sweep, s = datasets.severity_matrices(), np.arange(1, 100)
    assert sweep.shape == (99, 100, 100)
    assert sweep[:, 1:, 0].tolist() == (100 * np.eye(99)).tolist()
    assert flat(sweep) == {"acc", "cen", "mcc", "mi"}
    assert measures.mae(sweep) == close(s)
    assert value("im", sweep) == close(np.log(1 + s)) == value("im_alpha", sweep)


def test_sect_5_4_im_and_cen_see_the_error_distribution():
    sweep, m = datasets.distribution_matrices(), np.arange(34)
    assert sweep[5].tolist() == [[0, 0, 0, 5], [0, 0, 0, 89], [0, 0, 0, 5], [0, 0, 0, 0]]
    assert flat(sweep) == {"acc", "mae", "mcc", "mi"}
    assert 99 * measures.mae(sweep) == close(198)
    assert measures.im(sweep) == close(math.log(3) + m / 99 * math.log(8 / 9))
    assert (np.diff(measures.cen(sweep)) > 0).all()


def test_sect_5_5_accuracy_and_information_part_at_m_25():
    sweep, m = datasets.tradeoff_matrices(), np.arange(51)
    assert sweep[7].tolist() == [[43, 7], [7, 43]]
    assert measures.acc(sweep) == close(1 - m / 50) == 1 - measures.mae(sweep)
    assert measures.mcc(sweep) == close(1 - m / 25)
    assert measures.mi(sweep) == close(measures.mi(sweep)[::-1])
    assert measures.mi(sweep)[25] == close(0)
    im, im_10, acc = (
        measures.normalize_range(name, sweep[:36], alpha=10) for name in ("im", "im_alpha", "acc")
    )
    assert ((im_10 - im) * (im_10 - acc) <= 1e-12).all()


@pytest.mark.parametrize(("right", "printed_mi"), [(59, 0.31), (60, 0.32)])
def test_tables_9_and_10_im_prefers_the_informative_classifier(right, printed_mi):
    u1, u2 = [[80, 20, 0], [0] * 3, [0] * 3], [[right, 0, 0], [80 - right, 20, 0], [0] * 3]
    assert measures.mi([u1, u2], base=2) == close([0, printed_mi], 0.005)
    assert measures.acc(u2) <= measures.acc(u1)
    assert measures.im(u2) < measures.im(u1)


# Table 13. An invariance changes a matrix in the column's respect; a witness is a pair.


def new_diagonal(c, rng):
    return c, c + np.diag(rng.multinomial(c.trace(), rng.dirichlet([1] * len(c))) - c.diagonal())


def both_perfect(c, rng, extra=0):
    return np.diag(c.sum(axis=0) + 1), np.diag(rng.integers(1, 99, len(c) + extra))


def perfect_with_more_classes(c, rng):
    return both_perfect(c, rng, extra=rng.integers(1, 5))


def class_split_without_errors(c, rng):
    whole, split = c.copy(), np.pad(c, (0, 1))
    whole[0, 0] += 3
    split[-1, -1] = 3
    return whole, split


def errors_moved(c, rng):
    errors = ~np.eye(len(c), dtype=bool)
    other = c.copy()
    other[errors] = rng.multinomial(c[errors].sum(), rng.dirichlet([1] * errors.sum()))
    return c, other


def errors_moved_at_equal_distance(c, rng):
    other = np.zeros_like(c)
    for (x, y), count in np.ndenumerate(c):
        other[(abs(x - y), 0) if rng.integers(2) else (0, abs(x - y))] += count
    return c, other


def errors_moved_with_equal_margins(c, rng):
    first = c[0] + 1
    second = [first[0], *rng.multinomial(first[1:].sum(), rng.dirichlet([1] * (len(c) - 1)))]
    return [[np.roll(row, k) for k in range(len(c))] for row in (first, second)]


def classes_reordered(c, rng):
    order = rng.permutation(len(c))
    return c, c[order][:, order]


def predictions_relabelled(c, rng):
    return c, rng.permutation(c)


S1 = [[1, 0, 0], [1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
S2 = [[1, 0, 0], [1, 2, 0], [0, 0, 1]], [[1, 0, 0], [0, 2, 0], [1, 0, 1]]
I1, I2 = (np.diag([2, 2]), np.diag([3, 1])), ([[3, 1], [1, 3]], [[5, 1], [1, 1]])
I3 = [[2, 0], [2, 4]], [[1, 0], [1, 6]]
K1, K2 = (np.eye(3), np.diag([2, 1])), ([[2, 1, 0], [1, 2, 1], [0, 1, 2]], [[6, 1], [1, 2]])
D1 = tuple(np.outer([m, 99 - 2 * m, m, 0], [0, 0, 0, 1]) for m in (0, 33))
D2 = [[1, 2, 0], [0, 1, 0], [0, 0, 1]], [[1, 1, 0], [0, 1, 0], [0, 1, 1]]
B2, B3 = (np.eye(2), 1 - np.eye(2)), ([[3, 1], [1, 3]], [[4, 2], [0, 2]])
COLUMNS = ("imbalance", "classes", "distribution", "severity", "tradeoff")
TABLE_13 = {  # "no": an invariance; "yes": witnesses; "partly", or a "no" that fails: both
    "acc": ([new_diagonal], [class_split_without_errors, K2], [errors_moved], [errors_moved],
            [errors_moved, new_diagonal]),
    "mae": ([new_diagonal, I3], [class_split_without_errors, K2],
            [errors_moved_at_equal_distance, S1], [S1], [new_diagonal]),
    "mcc": ([both_perfect, I2], [perfect_with_more_classes, K2],
            [errors_moved_with_equal_margins, D2], [classes_reordered, S2],
            [errors_moved_with_equal_margins, B2, B3]),
    "cen": ([both_perfect, I2], [perfect_with_more_classes, K2], [D1, D2], [classes_reordered, S2],
            [B2, B3]),
    "mi": ([I1], [K1], [predictions_relabelled, D2], [classes_reordered, S2], [B3]),
    "im": ([I1], [K1], [D1], [S1], [B2, B3]),
    "im_alpha": ([I1], [K1], [D1], [S1], [B2, B3]),
}  # fmt: skip


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("name", SEVEN)
def test_table_13(name, column):
    @for_all(matrices(), seeds)
    def is_blind(change, c, seed):
        a, b = change(c, np.random.default_rng(seed))
        assert value(name, a) == close(value(name, b))

    for evidence in TABLE_13[name][COLUMNS.index(column)]:
        if callable(evidence):
            is_blind(evidence)
        else:
            assert abs(value(name, evidence[0]) - value(name, evidence[1])) > 1e-3


# The classifier (Eq. 1 and 4)


@for_all(problems())
def test_counts_and_parameters_equal_the_oracle(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    everything = list(itertools.product(*map(range, options["cardinalities"])))[::3]
    for node, parents in enumerate(graph):
        family = [*parents, node]
        seen = Counter(tuple(row[i] for i in family) for row in rows)
        stored = zip(map(tuple, network.states[node].tolist()), network.counts[node], strict=True)
        assert list(stored) == sorted(seen.items())
        expected = [float(exact_theta(graph, rows, node, row, **options)) for row in everything]
        assert network.theta(node, np.array(everything)[:, family]) == close(expected)


@for_all(problems())
def test_posterior_and_prediction_equal_the_oracle(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    xs = list(itertools.product(*map(range, options["cardinalities"][:-1])))[::5]
    expected = [exact_posterior(graph, rows, x, **options) for x in xs]
    assert network.predict_proba(xs) == close(np.array(expected, dtype=float))
    assert network.predict(xs).tolist() == [exact_prediction(p) for p in expected]
    assert network.predict(np.zeros((0, len(graph) - 1))).shape == (0,)


@for_all(problems())
def test_eq_4_equals_the_oracle(problem):
    graph, rows, folds, options = problem
    expected = exact_confusion(graph, rows, folds, **options)
    assert bnc_ref.cv_confusion(graph, rows, folds, **options).tolist() == expected
    assert bnc_ref.rmcv(graph, rows, folds, **options) == close(1 - np.trace(expected) / len(rows))


@for_all(problems())
def test_incremental_scorer_equals_the_literal_one_on_every_neighbour(problem):
    graph, rows, folds, options = problem
    scorer = bnc_ref._check_search(rows, options["cardinalities"], folds, options["pseudocount"], 0)
    batch = [graph, *(g for _, g in search.neighbors(graph))]
    far = [search.naive_bayes(len(graph)), search.empty_graph(len(graph)), graph]
    for graphs in (far, batch, batch[::-1]):
        literal = [bnc_ref.cv_confusion(g, rows, folds, **options).tolist() for g in graphs]
        assert scorer.confusions(graphs).tolist() == literal


@pytest.mark.parametrize(("number", "pseudocount"), [(8, 0), (22, 0.5), (9, 1e-99)])
def test_incremental_scorer_is_right_at_full_size_with_no_room_to_cache(number, pseudocount):
    rows, graph = datasets.artificial(number), search.naive_bayes(20)
    scorer = bnc_ref._check_search(rows, None, 4, pseudocount, 0)
    caches = [scorer.matrices, scorer.changes, scorer.factors, scorer.counts]
    for cache in caches:
        cache.budget = 10_000
    batch = [g for _, g in search.neighbors(graph)]
    literal = [bnc_ref.cv_confusion(g, rows, 4, pseudocount=pseudocount) for g in batch[::38]]
    assert np.array_equal(scorer.confusions(batch)[::38], literal)
    assert max(map(len, caches)) < 15


@pytest.mark.parametrize(("pseudocount", "predicted"), [(0.9e-9, 0), (1.1e-9, 1)])
def test_a_class_within_1e_9_of_the_best_is_tied(pseudocount, predicted):
    """P(c) P(x=0 | c) is in proportion 1 - a for class 0, and 1 for class 1."""
    rows, options = [[0, 0], [0, 1], [1, 1]], {"pseudocount": pseudocount, "cardinalities": [3, 2]}
    assert bnc_ref.fit(((1,), ()), rows, **options).predict([[0]]).tolist() == [predicted]
    learned = bnc_ref.learn(rows * 2, folds=[0, 0, 0, 1, 1, 1], allowed=lambda _: False, **options)
    assert learned.confusion[predicted, 0] == 2


def test_a_class_exactly_at_the_tolerance_is_tied():
    assert bnc_ref._argmax(np.array([[-5, -6], [0, 0]]), 5).tolist() == [0, 1]


@pytest.mark.parametrize("lead", [1 / 16 - 5e-10, 1 / 16, 1 / 16 + 5e-10])
def test_incremental_scorer_sees_a_swap_that_just_cancels_a_lead(lead):
    """The prior favours class 1 by log((2 + a) / (1 + a)) = lead. Given x = 0, the classes tie."""
    rows, folds = [[0, 0], [0, 1], [1, 1]] * 2, [0, 0, 0, 1, 1, 1]
    a, batch = 1 / math.expm1(lead) - 1, [((), ()), ((), (0,))]
    confusions = bnc_ref._check_search(rows, None, folds, a, 0).confusions(batch)
    assert confusions.tolist() == [[[0, 0], [2, 4]], [[2, 2], [0, 2]]]


def test_parameters_are_by_maximum_likelihood_unless_given_a_pseudocount():
    rows = [[0, 0], [0, 0], [1, 0], [1, 1]]
    for network in (bnc_ref.fit(((1,), ()), rows), bnc_ref.learn_tan(rows)):
        assert network.theta(0, [[0, 0], [1, 0]]) == close([2 / 3, 0])


def test_classes_with_equally_many_zero_factors_share_the_posterior():
    network = bnc_ref.fit(search.naive_bayes(3), [[0, 0, 0], [1, 1, 1]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_2000_features_do_not_underflow():
    rows = np.random.default_rng(0).integers(0, 2, (40, 2001))
    posterior = bnc_ref.fit(search.naive_bayes(2001), rows).predict_proba(rows[:, :-1])
    assert posterior.sum(axis=1) == close(1)
    assert (posterior.argmax(axis=1) == rows[:, -1]).all()


def test_an_unlikely_row_does_not_underflow_beside_a_likely_one():
    """Each class gives the second row a likelihood of 1e-396."""
    rows = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, cardinalities=[2] * 5, pseudocount=1e-99)
    assert network.predict_proba([[0] * 4, [1] * 4]) == close(0.5)


def test_memory_does_not_grow_with_the_product_of_cardinalities():
    rows = np.random.default_rng(0).integers(0, 20, (30, 17))
    rows[0, :3] = 10**9 - 1
    graph = (*[()] * 15, (*range(15), 16), tuple(range(15)))
    tracemalloc.start()
    predicted = bnc_ref.fit(graph, rows).predict(rows[:, :-1])
    learned = bnc_ref.learn(rows, start=graph, measure="acc", folds=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == rows[:, -1]).all()
    assert (learned.confusion == bnc_ref.cv_confusion(learned.graph, rows, 30)).all()
    assert peak < 20 * 2**20


def test_a_thousand_classes_work():
    rows = [[k % 2, 999 - k % 2] for k in range(8)]
    assert bnc_ref.learn(rows, measure="acc", start="empty").confusion[998:, 998:].trace() == 8


# Hill climbing and Algorithm 1


@for_all(graphs())
def test_neighbours_are_all_dags_one_move_away_in_order(graph):
    assert search.neighbors([list(reversed(p)) for p in graph]) == plain_neighbors(graph)
    assert from_arcs(len(graph), search.arcs(graph)) == graph


@for_all(graphs(), seeds)
def test_hill_climbing_serves_any_score(graph, seed):
    n = len(graph)
    rng = np.random.default_rng(seed)
    weight = rng.integers(-3, 3, (n, n)) + rng.integers(0, 3, (n, n)) * 1e-13  # ties, but for noise

    def loss(g):
        return sum(weight[arc] for arc in search.arcs(g))

    found = search.hill_climb(graph, lambda batch: [loss(g) for g in batch])
    way = plain_climb(graph, loss)
    assert [step[1:] for step in found.trace] == [
        (g, loss(g), len(plain_neighbors(g))) for g in way
    ]
    assert (found.graph, found.score, found.trace[0].move) == (way[-1], loss(way[-1]), None)
    for before, after in itertools.pairwise(found.trace):
        assert (after.move, after.graph) in plain_neighbors(before.graph)


@pytest.mark.parametrize(("gain", "steps"), [(1e-12, 1), (1.1e-12, 2)])
def test_a_step_must_gain_more_than_1e_12(gain, steps):
    found = search.hill_climb(((), ()), lambda batch: [-gain * len(search.arcs(g)) for g in batch])
    assert len(found.trace) == steps
    assert search.first_best([gain, 0]) == steps - 1


@for_all(problems(), st.sampled_from(measures.NAMES), st.booleans())
def test_learn_takes_the_unpruned_search_s_way_to_a_local_optimum(problem, name, ordinal):
    graph, rows, folds, options = problem
    alpha = 3 if name == "im_alpha" else None
    loss = literal_loss(name, rows, folds, options, 3, ordinal)
    learned = bnc_ref.learn(
        rows, measure=name, alpha=alpha, start=graph, folds=folds, ordinal=ordinal, **options
    )
    way = plain_climb(graph, loss)
    assert [step.graph for step in learned.trace] == way
    assert [step.score for step in learned.trace] == close([loss(g) for g in way])
    assert (learned.graph, learned.alpha, learned.folds.tolist()) == (way[-1], alpha, folds)
    assert learned.confusion.tolist() == exact_confusion(way[-1], rows, folds, **options)
    posterior = exact_posterior(way[-1], rows, rows[0][:-1], **options)
    assert learned.network.predict_proba([rows[0][:-1]])[0] == close(list(map(float, posterior)))


@for_all(problems(), st.none() | st.integers(0, 2))
def test_learn_scores_just_the_allowed_moves_that_change_a_class_factor(problem, slack):
    graph, rows, folds, options = problem
    c = len(graph) - 1

    def most_parents(g):
        return max(len(set(parents) - {c}) for parents in g)

    def class_factors(g):
        return {(i, parents) for i, parents in enumerate(g) if i == c or c in parents}

    def allowed(move):
        return move[1:] != (0, 1)

    limit = None if slack is None else most_parents(graph) + slack
    learned = bnc_ref.learn(
        rows, measure="im", start=graph, folds=folds, max_parents=limit, allowed=allowed, **options
    )
    for step in learned.trace:
        assert step.n_scored == sum(
            allowed(move)
            and class_factors(g) != class_factors(step.graph)
            and (limit is None or most_parents(g) <= limit)
            for move, g in plain_neighbors(step.graph)
        )


@pytest.mark.parametrize(
    "start", [((3,), (0, 3), (1,), ()), ((), (0,), (3,), (1,)), ((1,), (), (1, 3), (0,))]
)
def test_max_parents_bars_just_the_moves_that_would_exceed_it(start):
    free, limited = [], []
    bnc_ref.learn(np.eye(4), measure="acc", start=start, allowed=free.append)
    bnc_ref.learn(np.eye(4), measure="acc", start=start, allowed=limited.append, max_parents=1)
    after = dict(plain_neighbors(start))
    assert limited == [move for move in free if all(len({*p} - {3}) <= 1 for p in after[move])]
    assert limited != free


def test_the_empty_graph_of_20_nodes_has_38_scored_neighbours():
    learned = bnc_ref.learn(datasets.artificial(9), measure="cen", start="empty")
    assert (learned.trace[0].graph, learned.trace[0].n_scored) == (((),) * 20, 38)


def test_algorithm_1_grid():
    assert search.alpha_grid(2) == [2, 3, 4, 6, 8]
    assert search.alpha_grid(5) == [2, 3, 4, 5, 15, 25, 75, 125]
    assert {type(alpha) for alpha in search.alpha_grid(5)} == {int}


@pytest.mark.parametrize(("seed", "ordinal"), list(itertools.product(range(4), [True, False])))
def test_algorithm_1_picks_the_start_by_im_alpha_and_alpha_by_im(seed, ordinal):
    rows = datasets.artificial(21, seed=seed)[:150, [7, 8, 10, 11, 12, 18, 19]]
    starts, options = ["empty", search.naive_bayes(7)], {"ordinal": ordinal, "seed": seed}
    best = []
    for alpha in search.alpha_grid(4):
        runs = [bnc_ref.learn(rows, alpha=alpha, start=start, **options) for start in starts]
        best.append(min(runs, key=lambda run: round(run.trace[-1].score, 10)))
    expected = min(best, key=lambda run: round(measures.im(run.confusion, ordinal=ordinal), 10))
    for grid in (None, [64, 40, 16, 10, 4, 3, 2, 2]):
        learned = bnc_ref.learn(rows, alpha=grid, start=starts, **options)
        assert (learned.alpha, learned.trace) == (expected.alpha, expected.trace)


@pytest.mark.parametrize(
    ("colony", "ordinal", "seed"),
    [(False, True, 30), (False, False, 5), (True, True, 22), (True, False, 22)],
)
def test_algorithm_1_s_plain_im_has_severity_only_for_ordinal_classes(colony, ordinal, seed):
    """On these rows, IM with severity and IM without it prefer different alphas."""
    rows = datasets.artificial(9, seed=seed)[:60, [7, 8, 10, 11, 12, 19]]
    learn = bnc_ref.learn_abc_miner if colony else bnc_ref.learn
    options = {"measure": "im_alpha", "ordinal": ordinal}
    options |= {"ants": 2, "iterations": 2} if colony else {}
    found = {alpha: learn(rows, alpha=alpha, **options).confusion for alpha in (1, 64)}
    best = {o: min(found, key=lambda a: measures.im(found[a], ordinal=o)) for o in (True, False)}
    assert learn(rows, alpha=[1, 64], **options).alpha == best[ordinal] != best[not ordinal]


def test_the_defaults_are_the_paper_s():
    rows = datasets.artificial(9, seed=1)[:120, 10:]
    folds = datasets.stratified_folds(rows[:, -1], 4, seed=0)
    spelled_out = bnc_ref.learn(
        rows, measure="im_alpha", alpha=search.alpha_grid(4), start=search.naive_bayes(10),
        folds=folds, cardinalities=[3] * 9 + [4], pseudocount=0, ordinal=True,
    )  # fmt: skip
    learned = bnc_ref.learn(rows)
    assert learned.trace == spelled_out.trace
    scorer = bnc_ref._check_search(rows, None, 4, 0, 0)
    assert bnc_ref._learn(scorer, "im_alpha", "naive_bayes").trace == spelled_out.trace
    assert (datasets.stratified_folds(rows[:, -1], 4) == folds).all()
    assert (bnc_ref.cv_confusion(learned.graph, rows, 4) == learned.confusion).all()
    assert bnc_ref.rmcv(learned.graph, rows, 4) == close(1 - measures.acc(learned.confusion))
    other = datasets.stratified_folds(rows[:, -1], 4, seed=1)
    assert (bnc_ref.learn(rows, seed=1).folds == other).all()
    assert bnc_ref.rmcv(learned.graph, rows, 4, seed=1) == bnc_ref.rmcv(learned.graph, rows, other)


@for_all(problems())
def test_a_user_s_loss_sees_predictions_in_rows(problem):
    graph, rows, folds, options = problem

    def missed(confusion):
        return np.triu(confusion, 1).sum()

    way = plain_climb(graph, lambda g: missed(bnc_ref.cv_confusion(g, rows, folds, **options)))
    learned = bnc_ref.learn(rows, loss=missed, start=graph, folds=folds, **options)
    assert (learned.graph, learned.alpha) == (way[-1], None)


def test_the_first_of_two_perfect_features_wins_and_a_rare_class_learns():
    learned = bnc_ref.learn([[k, k, k] for k in [0] * 8 + [1] * 8 + [2] * 2], start="empty")
    assert (learned.graph, learned.alpha) == (((2,), (), ()), 2)
    assert learned.confusion.trace() == 18


# TAN and ABC-Miner


@for_all(problems())
def test_tan_is_a_maximum_spanning_tree_of_conditional_mutual_information(problem):
    _, rows, _, options = problem
    n = len(rows[0]) - 1
    information = bnc_ref.conditional_mi(rows, cardinalities=options["cardinalities"])

    def count(row, *columns):
        return sum(all(other[i] == row[i] for i in (*columns, n)) for other in rows)

    for i, j in itertools.product(range(n), repeat=2):
        terms = [count(r, i, j) * count(r) / count(r, i) / count(r, j) for r in rows]
        assert information[i, j] == close(np.log(terms).mean() if i != j else 0)

    def weight(graph):
        return sum(information[p, c] for p, c in search.arcs(graph) if p < n)

    trees = [
        from_arcs(n + 1, [*zip(parents, range(1, n), strict=True), *((n, i) for i in range(n))])
        for parents in itertools.product(range(n), repeat=max(n - 1, 0))
    ]
    trees = list(filter(is_acyclic, trees))
    network = bnc_ref.learn_tan(rows, **options)
    assert network.graph in trees
    assert weight(network.graph) == close(max(map(weight, trees)), 1e-11)
    assert [list(network.cardinalities), network.pseudocount] == list(options.values())


def test_tan_breaks_ties_by_child_then_parent():
    assert search.tan(np.zeros((3, 3))) == ((3,), (0, 3), (0, 3), ())
    assert search.tan([[0, 1, 1], [1, 0, 2], [1, 2, 0]]) == ((3,), (0, 3), (1, 3), ())


heuristics = st.integers(0, 4).flatmap(
    lambda n: lists(st.sampled_from([0, 0.3, 1, 2.5]), n * n).map(lambda w: np.reshape(w, (n, n)))
)


def rugged(graph):
    """A quality with no pattern, and many ties."""
    return sum((3 * p + 5 * c + 1) ** 2 for p, c in search.arcs(graph)) % 7 / 6


@for_all(
    heuristics, seeds, st.integers(1, 4), st.integers(1, 8), st.integers(1, 3), st.integers(0, 3)
)
def test_the_colony_equals_a_plain_one_with_the_same_seed(eta, seed, ants, iterations, patience, k):
    found = search.abc_miner(
        eta, lambda batch: [rugged(g) for g in batch],
        ants=ants, iterations=iterations, patience=patience, max_parents=k, seed=seed,
    )  # fmt: skip
    history = plain_colony(eta, rugged, seed, ants, iterations, patience, k)
    assert found.trace == tuple((None, *step) for step in history)
    assert found[:2] == max(history, key=lambda step: step[1])[:2]


def test_the_colony_s_defaults_are_5_ants_3_parents_and_patience_10():
    eta = np.ones((5, 5))
    found = search.abc_miner(eta, lambda batch: [len(search.arcs(g)) > 11 for g in batch])
    history = plain_colony(eta, lambda g: len(search.arcs(g)) > 11, 0, 5, 500, 10, 3)
    assert found.trace == tuple((None, *step) for step in history)


def test_a_colony_that_never_settles_stops_after_500_iterations():
    assert len(search.abc_miner([[0]], zeros, ants=1, patience=999).trace) == 500
    assert len(bnc_ref.learn_abc_miner([[0], [1]], folds=2, ants=1, patience=999).trace) == 500


@pytest.mark.parametrize(("step", "tied"), [(1e-12, True), (1.1e-12, False)])
def test_to_the_colony_qualities_within_1e_12_are_equal(step, tied):
    q = itertools.cycle([0, step])
    found = search.abc_miner([[0]], lambda _: [next(q)], ants=1, iterations=9, patience=2)
    assert len(found.trace) == (3 if tied else 9)
    found = search.abc_miner(EYE, lambda batch: [step * (len(search.arcs(g)) - 2) for g in batch])
    assert (found.graph == BAYES) == tied


@for_all(seeds)
def test_a_roulette_takes_the_first_item_whose_cumulative_share_exceeds_u(seed):
    u = float(next(uniforms(seed)))
    assert search._roulette(np.array([u, 0, 1 - u]), np.random.PCG64(seed)) == 2


@pytest.mark.parametrize("arc", [(0, 1), (1, 0)])
def test_the_colony_adds_just_the_allowed_arcs(arc):
    found = search.abc_miner(
        np.ones((3, 3)), lambda batch: [len(search.arcs(g)) / 6 for g in batch],
        allowed=lambda move: move == ("add", *arc),
    )  # fmt: skip
    assert found.graph == from_arcs(4, [arc, (3, 0), (3, 1), (3, 2)])


@for_all(heuristics, seeds, st.integers(0, 3))
def test_an_ant_builds_an_augmented_naive_bayes_that_admits_no_further_arc(eta, seed, k):
    n = len(eta)
    path = search._construct(eta, ~np.eye(n, dtype=bool), k, np.random.PCG64(seed))

    def valid(arcs):
        graph = from_arcs(n, arcs)
        return is_acyclic(graph) and all(len(parents) <= k for parents in graph)

    assert valid(path)
    assert len(set(path)) == len(path)
    assert not any(valid([*path, a]) for a in itertools.permutations(range(n), 2) if a not in path)
    assert search._augmented(n, path) == from_arcs(n + 1, [*path, *((n, i) for i in range(n))])


@for_all(st.lists(st.tuples(st.sets(st.integers(0, 5)), st.floats(0, 1)), max_size=30))
def test_pheromone_stays_a_distribution(deposits):
    tau = np.full(6, 1 / 6)
    for used, q in deposits:
        tau = search._deposit(tau, sorted(used), q)
        assert tau.sum() == close(1)
        assert tau.min() > 0


@for_all(graphs())
def test_local_search_never_worsens(graph):
    n, path = len(graph), search.arcs(graph)
    before = rugged(search._augmented(n, path))
    kept, after = search._local_search(n, path, before, lambda batch: [rugged(g) for g in batch])
    assert set(kept) <= set(path)
    assert after == rugged(search._augmented(n, kept)) >= before


@pytest.mark.parametrize("name", ["acc", "mean_f", "jaccard", "sensitivity_specificity", "im"])
@pytest.mark.parametrize("seed", range(3))
def test_on_a_tiny_problem_the_colony_finds_the_enumerated_optimum(name, seed):
    rows = datasets.artificial(9, seed=seed)[:200, [7, 10, 11, 19]]
    pairs, bayes = list(itertools.permutations(range(3), 2)), [(3, 0), (3, 1), (3, 2)]
    subsets = [arcs for k in range(4) for arcs in itertools.combinations(pairs, k)]
    every = list(filter(is_acyclic, (from_arcs(4, [*arcs, *bayes]) for arcs in subsets)))
    assert len(every) == 25  # the number of DAGs on three nodes
    best = measures.normalize_range(name, [bnc_ref.cv_confusion(g, rows, 4) for g in every]).max()
    learned = bnc_ref.learn_abc_miner(rows, measure=name)
    assert measures.normalize_range(name, learned.confusion) == close(best)


@for_all(problems(), st.sampled_from(measures.NAMES), st.booleans(), seeds)
def test_abc_miner_is_the_colony_on_the_literal_score(problem, name, ordinal, seed):
    """These problems have one feature or none, constant features, and absent classes."""
    _, rows, folds, options = problem
    colony = {"ants": 2, "iterations": 4, "patience": 2, "max_parents": 2, "seed": seed}
    colony["allowed"] = lambda move: move != ("add", 0, 1)

    def quality(batch):
        confusions = [bnc_ref.cv_confusion(g, rows, folds, **options) for g in batch]
        return measures.normalize_range(name, confusions, alpha=7, ordinal=ordinal)

    eta = bnc_ref.conditional_mi(rows, cardinalities=options["cardinalities"])
    alpha = 7 if name == "im_alpha" else None
    learned = bnc_ref.learn_abc_miner(
        rows, measure=name, alpha=alpha, folds=folds, ordinal=ordinal, **options, **colony
    )
    assert (learned.graph, learned.trace) == search.abc_miner(eta, quality, **colony)[::2]
    assert all((0, 1) not in search.arcs(step.graph) for step in learned.trace)


def test_a_seed_fixes_the_colony_and_its_defaults_are_the_author_s():
    rows = datasets.artificial(9)[:100, 13:]
    spelled_out = bnc_ref.learn_abc_miner(
        rows, measure="sensitivity_specificity", folds=4, pseudocount=0, ants=5, iterations=500,
        patience=10, max_parents=3, seed=0,
    )  # fmt: skip
    assert bnc_ref.learn_abc_miner(rows).trace == spelled_out.trace
    assert bnc_ref.learn_abc_miner(rows, seed=1).trace != spelled_out.trace
    by_im = functools.partial(bnc_ref.learn_abc_miner, rows, measure="im", iterations=1)
    assert by_im().trace == by_im(ordinal=True).trace != by_im(ordinal=False).trace


# Data


@for_all(st.lists(st.integers(0, 3), min_size=5, max_size=40), st.integers(2, 5), seeds)
def test_folds_deal_out_each_shuffled_class_in_turn(y, k, seed):
    keys = np.random.PCG64(seed).random_raw(len(y)).tolist()
    order = sorted(range(len(y)), key=lambda i: (y[i], keys[i]))
    folds = datasets.stratified_folds(y, k, seed=seed)
    assert folds.tolist() == [order.index(i) % k for i in range(len(y))]
    for rows in [folds, *(folds[np.equal(y, label)] for label in range(4))]:
        assert np.ptp(np.bincount(rows, minlength=k)) <= 1


@for_all(class_counts)
def test_eq_29_bins_are_the_integral_of_its_density(m):
    x = (np.arange(1000 * m) + 0.5) / (1000 * m) * 1.112
    mass = (x**3 + x).reshape(m, -1).sum(axis=1)
    assert datasets.eq_29_bins(m) == close(mass / mass.sum(), 1e-4)
    assert datasets.eq_29_bins(m).sum() == close(1)


@pytest.mark.parametrize("number", range(1, 24))
def test_table_14_sizes_and_balance(number):
    data = datasets.artificial(number, seed=number)
    n_rows = {9: 500, 10: 1000, 11: 1500, 13: 2500, 14: 3000}.get(number, 2000)
    m = number + 1 if number <= 8 else 4
    assert data.shape == (n_rows, 20)
    assert data.max(axis=0).tolist() == [2] * 19 + [m - 1]
    sizes = np.array(datasets.TABLE_14[number][1]) if number >= 15 else np.ones(m)
    assert np.bincount(data[:, -1]) / n_rows == close(sizes / sizes.sum(), 1.8 / n_rows**0.5)


def test_fig_7_is_the_network_behind_the_databases():
    """By BIC, summed over several draws, no neighbour of Fig. 7 with fewer or more arcs fits."""
    assert (datasets.FIG_7[19], len(search.arcs(datasets.FIG_7))) == ((7, 8, 10, 15), 22)
    samples = [datasets.artificial(14, seed=seed) for seed in range(4)]

    def bic(data, node, parents):
        network = bnc_ref.fit(from_arcs(20, [(p, node) for p in parents]), data)
        r = network.cardinalities
        free = (r[node] - 1) * math.prod(r[p] for p in parents)
        return np.log(network.theta(node, data[:, [*parents, node]])).sum() - free * 4

    for node in (6, 11, 12, 18):
        parents = datasets.FIG_7[node]
        rivals = [sorted({*parents} ^ {p}) for p in (*parents, 0, 4)]
        fits = [sum(bic(data, node, p) for data in samples) for p in (parents, *rivals)]
        assert np.argmax(fits) == 0


@pytest.mark.parametrize(
    ("number", "n_rows", "sizes"),
    [(9, 500, [1] * 4), (6, 2000, [1] * 7), (21, 2000, [68, 21, 8, 3])],
)
def test_a_database_equals_a_plain_draw_with_the_same_seed(number, n_rows, sizes):
    assert np.array_equal(datasets.artificial(number, seed=5), plain_database(n_rows, sizes, 5))


def test_fig_7_and_the_class_shares_are_those_of_the_authors_files():
    arcs = """1>3 2>4 3>9 3>11 4>7 4>9 5>8 6>7 7>14 7>15 8>7 8>20 9>10 9>20 11>12 11>20 16>20
        17>19 18>19 20>12 20>13 20>19"""
    shares = """29/24/23/24 31/30/21/17 36/36/14/14 46/34/12/8 49/33/11/7 57/25/11/7 68/21/8/3
        72/18/9/1 85/9/3/3"""
    assert [f"{p + 1}>{c + 1}" for p, c in search.arcs(datasets.FIG_7)] == arcs.split()
    assert ["/".join(map(str, datasets.TABLE_14[k][1])) for k in range(15, 24)] == shares.split()


def test_the_matrices_of_sect_5_hold_whole_counts():
    for name in ("imbalance", "class_count", "severity", "distribution", "tradeoff"):
        assert getattr(datasets, f"{name}_matrices")()[0].dtype.kind == "i"


def test_a_seed_fixes_a_database():
    assert np.array_equal(datasets.artificial(3), datasets.artificial(12, seed=0))
    assert not np.array_equal(datasets.artificial(3), datasets.artificial(3, seed=1))


# Bad input

ROWS, BAYES, EYE = [[0, 0, 0], [1, 1, 1]] * 2, ((2,), (2,), ()), [[1, 0], [0, 1]]


def predict(x):
    return bnc_ref.fit(BAYES, ROWS).predict(x)


def zeros(batch):
    return [0] * len(batch)


REFUSALS = {
    "X holds 2 in column 1, row 0; .* from 0 to 1$": lambda: predict([[0, 2]]),
    "X holds -1 in column 0, row 1": lambda: predict([[0, 0], [-1, 0]]),
    "holds 0.9 in column 1": lambda: predict([[0, 0.9]]),
    "holds nan in column 1": lambda: predict([[0, math.nan]]),
    "holds inf in column 1": lambda: predict([[0, math.inf]]),
    "holds None in column 1": lambda: predict([[0, None]]),
    "X holds 2 in column 0": lambda: predict(np.array([[2, 0]], dtype=object)),
    "states holds 2 in column 1": lambda: bnc_ref.fit(BAYES, ROWS).theta(0, [[0, 2]]),
    "holds '1' in column 1": lambda: predict([[0, "1"]]),
    "X has 3 columns, but there are 2": lambda: predict(ROWS),
    r"X must have shape \(rows, columns\), not \(2,\)": lambda: predict([0, 1]),
    "rows of X differ in length": lambda: predict([[0, 1], [0]]),
    "data holds 1000000000000 in column 0": lambda: bnc_ref.learn([[10**12, 0], [0, 1]]),
    "holds 1(0{30}) in column 0": lambda: bnc_ref.learn([[10**30, 0], [0, 1]]),
    "2 to 1000 classes, not 1000000": lambda: bnc_ref.learn([[0, 0], [0, 10**6 - 1]]),
    r"classes, not 1 \(its highest code .*cardinalities": lambda: bnc_ref.learn([[0, 1, 0]] * 4),
    "data is empty": lambda: bnc_ref.learn(np.zeros((0, 3))),
    "up to 500 variables, not 501": lambda: bnc_ref.learn(np.ones((4, 501))),
    "up to 500 variables, not 502": lambda: bnc_ref.learn_tan(np.ones((4, 502))),
    "up to 33554432, not 40000 x 1000": lambda: bnc_ref.learn(np.full((40_000, 1), 999)),
    "rows x classes .* not 65537 x 512": lambda: bnc_ref.learn(np.full((65537, 1), 511), folds=1),
    r"cardinalities must .* not \[2, 0, 2\]": lambda: bnc_ref.learn(ROWS, cardinalities=[2, 0, 2]),
    "cardinalities must .* not 2$": lambda: bnc_ref.learn(ROWS, cardinalities=2),
    r"cardinalities must .* not \[2, \[2\]\]": lambda: bnc_ref.learn(EYE, cardinalities=[2, [2]]),
    "cardinalities must .*1000000001": lambda: bnc_ref.learn(EYE, cardinalities=[10**9 + 1, 2]),
    "data holds 1 in column 1": lambda: bnc_ref.learn(ROWS, cardinalities=[2, 1, 2]),
    "pseudocount .* not -1": lambda: bnc_ref.fit(BAYES, ROWS, pseudocount=-1),
    "pseudocount .* not nan": lambda: bnc_ref.learn(ROWS, pseudocount=math.nan),
    "pseudocount .* not 1000000.5": lambda: bnc_ref.learn(ROWS, pseudocount=1e6 + 0.5),
    r"cycle .* nodes \[1, 2\]": lambda: bnc_ref.fit(((1,), (2,), (1,)), ROWS),
    r"self-loop through nodes \[1\]": lambda: bnc_ref.fit(((), (1,), ()), ROWS),
    "node 0 has parent 3, which is out of range": lambda: bnc_ref.fit(((3,), (), ()), ROWS),
    "parent of node 1 .* not -1": lambda: bnc_ref.fit(((), (-1,), ()), ROWS),
    "node 0 has a parent twice": lambda: bnc_ref.fit(((2, 2), (), ()), ROWS),
    "graph has 2 nodes, but data has 3": lambda: bnc_ref.fit(((), ()), ROWS),
    "a list of parents for each node": lambda: bnc_ref.fit([2, 2, 0], ROWS),
    "folds for 4 rows .* not 5": lambda: bnc_ref.learn(ROWS, folds=5),
    "folds for 4 rows .* not 1": lambda: bnc_ref.learn(ROWS, folds=1),
    "folds has 2 numbers, but data has 4": lambda: bnc_ref.learn(ROWS, folds=[0, 1]),
    "folds holds -1": lambda: bnc_ref.learn(ROWS, folds=[0, 1, 0, -1]),
    "at least 2 different folds": lambda: bnc_ref.learn(ROWS, folds=[1] * 4),
    "seed .* not None": lambda: bnc_ref.learn(ROWS, seed=None),
    "measure must be a name, one of im,": lambda: bnc_ref.learn(ROWS, measure=measures.acc),
    "measure must be .* not 'accuracy'": lambda: bnc_ref.learn_abc_miner(ROWS, measure="accuracy"),
    "instead of a measure": lambda: bnc_ref.learn(ROWS, measure="acc", loss=measures.mae),
    "loss must be a function": lambda: bnc_ref.learn(ROWS, loss="mae"),
    "is NaN": lambda: bnc_ref.learn(ROWS, loss=lambda c: math.nan),
    "one score for each of 1 graphs": lambda: bnc_ref.learn(ROWS, loss=measures.recall),
    "alpha is for the measure im_alpha": lambda: bnc_ref.learn(ROWS, measure="im", alpha=2),
    "alpha must .* not 0.5": lambda: bnc_ref.learn(ROWS, alpha=[2, 0.5]),
    "alpha must .* not '2'": lambda: bnc_ref.learn(ROWS, alpha=[3, "2"]),
    "grid of alphas is empty": lambda: bnc_ref.learn(ROWS, alpha=[]),
    "start must be .* not 'tan'": lambda: bnc_ref.learn(ROWS, start=["empty", "tan"]),
    "max_parents must .* not -1": lambda: bnc_ref.learn(ROWS, max_parents=-1),
    "node 2 starts with more": lambda: bnc_ref.learn(ROWS, start=((), (), (0, 1)), max_parents=1),
    "ants must .* at least 1, not 0": lambda: bnc_ref.learn_abc_miner(ROWS, ants=0),
    "ants must .* not True": lambda: search.abc_miner(EYE, zeros, ants=True),
    "ants must .* not 1.5": lambda: search.abc_miner(EYE, zeros, ants=1.5),
    "patience must .* at least 1, not 0": lambda: search.abc_miner(EYE, zeros, patience=0),
    "iterations must .* at least 1, not 0": lambda: search.abc_miner(EYE, zeros, iterations=0),
    "max_parents must .* 0, not -1": lambda: search.abc_miner(EYE, zeros, max_parents=-1),
    "seed must .* at least 0, not -1": lambda: search.abc_miner(EYE, zeros, seed=-1),
    "n must .* at least 1, not 0": lambda: search.empty_graph(0),
    "n must .* at least 1, not -1": lambda: search.naive_bayes(-1),
    "n_classes must .* at least 2, not 1": lambda: search.alpha_grid(1),
    "information must be a square": lambda: search.tan([[0, 1]]),
    "information must be a square matrix": lambda: search.tan([0, 1]),
    "heuristic must be a square": lambda: search.abc_miner([[0, -1], [1, 0]], zeros),
    r"quality must lie in \[0, 1\]": lambda: search.abc_miner(EYE, lambda b: [2] * len(b)),
    r"must be square, not of shape \(1, 2\)": lambda: measures.acc([[1, 2]]),
    "matrix must not be negative, but holds -1": lambda: measures.im([[1, -1], [0, 1]]),
    "matrix must be finite, but holds NaN": lambda: measures.mcc([[1, math.nan], [0, 1]]),
    "matrix must not be all zero": lambda: measures.mi([EYE, [[0, 0], [0, 0]]]),
    "2 to 1000 classes, not 1$": lambda: measures.cen([[5]]),
    "rectangular array of numbers: .*U1": lambda: measures.acc([["1", "0"], ["0", "1"]]),
    "counts must be finite": lambda: measures.entropy([1, math.inf]),
    "counts must not be all zero": lambda: measures.entropy([]),
    "values must be finite": lambda: measures.normalize_sweep([1, math.nan]),
    "values is empty": lambda: measures.normalize_sweep([]),
    "alpha must .* not inf": lambda: measures.im_alpha(EYE, math.inf),
    "base must .* not 1": lambda: measures.mi(EYE, base=1),
    "base must .* not inf": lambda: measures.mi(EYE, base=math.inf),
    "y_true must be finite": lambda: measures.confusion_matrix([math.nan], [0], 2),
    r"y_true must be one label .* \(2, 2\)": lambda: measures.auc(EYE, EYE),
    "y_pred holds 2, but the classes are 0 to 1": lambda: measures.confusion_matrix([0], [2], 2),
    "y_true has 2 labels, but y_pred has 1": lambda: measures.confusion_matrix([0, 1], [0], 2),
    "AUC needs at least 2 classes in y_true": lambda: measures.auc([0, 0], EYE),
    "proba must be finite": lambda: measures.auc([0, 1], [[1, 0], [0, math.nan]]),
    r"proba must have shape \(N, M\), not \(2,\)": lambda: measures.auc([0, 1], [0.2, 0.8]),
    "y_true has 3 labels, but proba has 2": lambda: measures.auc([0, 1, 1], EYE),
    "n_classes must .* 2 to 1000, not 1001": lambda: datasets.t_f_matrix(1001, 1, 0),
    "n_classes must .* 2 to 1000, not 1": lambda: datasets.eq_29_bins(1),
    r"y must be one label .* \(2, 2\)": lambda: datasets.stratified_folds(EYE, 2),
    "seed must .* not -1": lambda: datasets.artificial(1, seed=-1),
    "seed must .* not True": lambda: bnc_ref.learn(ROWS, seed=True),
    "a move is to .* not to 'flip'": lambda: search.apply(BAYES, search.Move("flip", 2, 0)),
    "number must .* from 1 to 23, not 24": lambda: datasets.artificial(24),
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
