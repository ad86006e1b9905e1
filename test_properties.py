# mypy: ignore-errors
"""The claims of Halbersberg, Wienreb and Lerner (2020), as properties. Four come first:

Table 2   IM runs from -log M, for no errors, to log M, for the worst ones.      -k table_2_
Eq. 18    IM_alpha = IM - log(alpha) ACC.                                        -k eq_18
Lemma 2   As alpha grows, IM_alpha is monotone with ACC.                         -k lemma_2
Table 13  Which measure sees imbalance, classes, errors, severity, information.  -k table_13

A test's name is its claim. The oracles at the end restate the reference in plain loops.
Runs are seeded and quick. HYPOTHESIS_PROFILE=deep tries 40 times as many cases, at random.

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

import functools
import itertools
import json
import math
import os
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

if __spec__ and __spec__.parent:
    from . import bnc_ref
else:
    import bnc_ref

datasets = bnc_ref.datasets
measures = bnc_ref.measures
search = bnc_ref.search

SEVEN = measures.NAMES[:7]
HIGHER_IS_BETTER = {"acc", "mi", "mcc", *measures.NAMES[8:]}  # the last four are the class means


def for_all(*strategies):
    """Hypothesis's `given`, with settings that leave a host project's own untouched."""
    deep = os.environ.get("HYPOTHESIS_PROFILE") == "deep"
    profile = settings(
        max_examples=2000 if deep else 50,
        derandomize=not deep,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    return lambda test: profile(given(*strategies)(test))


def close(expected, tolerance=1e-12):
    return pytest.approx(expected, rel=0, abs=tolerance)


def value(name, confusion, alpha=10):
    return measures.evaluate(name, confusion, alpha=alpha)


# Strategies

counts = st.integers(1, 100)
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


# Table 2 and Eq. 18: the information measure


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


# Lemma 2: "As alpha increases, IM_alpha is monotone with ACC". test_lemmas.py has its limits.


@for_all(st.integers(2, 5), st.integers(1, 60), seeds)
def test_lemma_2_im_alpha_is_monotone_with_acc_once_alpha_is_large(m, n, seed):
    """Of matrices with N samples, the more accurate has the lower IM_alpha from alpha = M^2N on."""
    batch = np.array([scatter(n, m * m, [seed, i]).reshape(m, m) for i in range(20)])
    for alpha in (m ** (2 * n), m ** (20 * n)):
        best_first = np.argsort(measures.im_alpha(batch, alpha))
        assert (np.diff(measures.acc(batch)[best_first]) <= 0).all()


@for_all(lists(matrices(), 2), lists(alphas, 2))
def test_lemma_2_the_lead_of_the_more_accurate_is_monotone_in_alpha(pair, two_alphas):
    less, more = sorted(pair, key=measures.acc)
    low, high = (
        measures.im_alpha(less, a) - measures.im_alpha(more, a) for a in sorted(two_alphas)
    )
    assert low <= high + 1e-9


# Table 13: which measure sees what. Each column has an experiment, after one of Sect. 5, and some
# other changes of its kind. A measure sees the experiment ("yes"), just another change ("partly"),
# or neither ("no").
#
#   ?  is inferred: the paper's prose does not state it, and our copy has lost some of the marks.
#   !  is disputed: a "no" that sees another change, or a "yes" that misses one or rates it wrongly.

COLUMNS =       ("imbalance", "classes", "distribution", "severity", "tradeoff")  # fmt: skip
TABLE_13 = {
    "acc":      ("no!",       "partly",  "no",           "no",       "no"),
    "mae":      ("partly",    "partly",  "partly",       "yes",      "no"),
    "mcc":      ("partly?",   "partly?", "partly?",      "partly?",  "partly?"),
    "cen":      ("no!",       "no!",     "yes",          "no!",      "yes?!"),
    "mi":       ("yes",       "yes",     "partly",       "partly",   "yes?!"),
    "im":       ("yes",       "yes",     "yes",          "yes!",     "yes"),
    "im_alpha": ("yes",       "yes",     "yes",          "yes!",     "yes"),
}  # fmt: skip


def cell(name, column):
    return TABLE_13[name][COLUMNS.index(column)]


def marked_yes(column):
    return {name for name in TABLE_13 if cell(name, column).startswith("yes")}


@for_all(st.lists(counts, min_size=2, max_size=6), counts)
def test_table_13_imbalance_is_seen_by_those_marked_yes(sizes, moved):
    """As in Table 5: there are no errors, and the classes become more uneven."""
    small, large, *others = sorted(sizes)
    even = np.diag([small + moved, large + moved, *others])
    uneven = np.diag([small, large + 2 * moved, *others])
    assert seen_by(even, uneven) == marked_yes("imbalance")
    responses(even, uneven, worse=marked_yes("imbalance"))


@for_all(st.lists(counts, min_size=3, max_size=7))
def test_table_13_the_number_of_classes_is_seen_by_those_marked_yes(sizes):
    """As in Table 6: there are no errors, and one more class is told apart."""
    fewer = np.diag([sizes[0] + sizes[1], *sizes[2:]])
    assert seen_by(fewer, np.diag(sizes)) == marked_yes("classes")
    responses(fewer, np.diag(sizes), better=marked_yes("classes"))


@for_all(st.integers(0, 50), counts, st.integers(0, 50), st.integers(0, 50))
def test_table_13_the_distribution_of_errors_is_seen_by_those_marked_yes(right, moved, m, rest):
    """As in Table 8: errors of severity 2 are spread over 1 and 3, which keeps their sum."""
    peaked = one_class([right, m, m + 3 * moved + rest, m])
    flatter = one_class([right, m + moved, m + moved + rest, m + moved])
    assert seen_by(peaked, flatter) == marked_yes("distribution")
    responses(peaked, flatter, better=["im", "im_alpha"], worse=["cen"])


@for_all(matrices())
def test_table_13_severity_is_seen_by_those_marked_yes(c):
    """As in Table 7: errors go from a class that holds nothing else to a farther such class."""
    near = np.pad(c, (0, 2))
    far = np.pad(c, (0, 2))
    near[-2, :-2] = far[-1, :-2] = c[0] + 1
    assert seen_by(near, far) == marked_yes("severity")
    responses(near, far, worse=marked_yes("severity"))


@for_all(counts, counts)
def test_table_13_the_tradeoff_is_seen_by_those_marked_yes(rare, lead):
    """As in Table 10: at equal accuracy, one classifier finds the rare class, and one does not."""
    majority = [[rare + lead, rare], [0, 0]]
    informative = [[lead, 0], [rare, rare]]
    assert seen_by(majority, informative) == marked_yes("tradeoff")
    responses(majority, informative, better=["mi", "im", "im_alpha"], worse=["cen"])


OTHER_CHANGES = {  # each is (before, after)
    "imbalance": [
        ([[3, 1], [1, 3]], [[5, 1], [1, 1]]),  # with the same errors
        ([[2, 0], [2, 4]], [[1, 0], [1, 6]]),  # with the same recalls
    ],
    "classes": [([[2, 1, 0], [1, 2, 1], [0, 1, 2]], [[6, 1], [1, 2]])],  # two confused ones merged
    "distribution": [
        ([[1, 2, 0], [0, 1, 0], [0, 0, 1]], [[1, 1, 0], [0, 1, 0], [0, 1, 1]]),  # over two classes
        ([[1, 0, 0], [1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [1, 0, 1]]),  # to another class
    ],
    # In these last two columns, the matrix after the change ought to be rated worse.
    "severity": [
        ([[1, 0, 0], [1, 2, 0], [0, 0, 1]], [[1, 0, 0], [0, 2, 0], [1, 0, 1]]),  # to a small class
    ],
    "tradeoff": [
        ([[4, 2], [0, 2]], [[3, 1], [1, 3]]),  # less information, at equal accuracy
        ([[60, 0], [20, 20]], [[80, 20], [0, 0]]),  # the same, in Table 10
    ],
}
LESS_ACCURACY = ([[10, 0], [0, 10]], [[0, 10], [10, 0]])  # at equal information, in Table 12
# The prose denies these outright, so a change that they do see disputes them.
PRINTED_NO = {("acc", "imbalance"), ("cen", "imbalance"), ("cen", "classes"), ("cen", "severity")}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("name", SEVEN)
def test_table_13_other_changes_bear_out_each_cell_or_dispute_it(name, column):
    entry = cell(name, column).replace("?", "")
    changes = OTHER_CHANGES[column]
    if entry.startswith("yes"):
        ought_to_lose = {"severity": changes, "tradeoff": [*changes, LESS_ACCURACY]}.get(column, [])
        assert entry == ("yes" if all(gain(name, *c) < 0 for c in ought_to_lose) else "yes!")
    elif any(name in seen_by(*change) for change in changes):
        assert entry == ("no!" if (name, column) in PRINTED_NO else "partly")
    else:
        assert entry == "no"


def test_table_13_marks_as_inferred_the_row_of_mcc_and_two_cells_of_the_tradeoff():
    inferred = {(name, c) for name in SEVEN for c in COLUMNS if "?" in cell(name, c)}
    assert inferred == {*(("mcc", c) for c in COLUMNS), ("cen", "tradeoff"), ("mi", "tradeoff")}


def gain(name, before, after):
    """How much better the measure rates the matrix after a change."""
    rise = round(value(name, after) - value(name, before), 12)
    return rise if name in HIGHER_IS_BETTER else -rise


def seen_by(before, after):
    """The measures that a change moves. For a constant answer MCC is 0/0, and tells nothing."""
    is_constant = any(np.count_nonzero(np.sum(c, axis=1)) == 1 for c in (before, after))
    return {name for name in SEVEN if gain(name, before, after)} - (
        {"mcc"} if is_constant else set()
    )


def responses(before, after, better=(), worse=(), blind=()):
    """Assert which measures rate a change better, which worse, and which are blind to it."""
    for names, expected in [(better, 1), (worse, -1), (blind, 0)]:
        for name in names:
            assert np.sign(gain(name, before, after)) == expected, name


def one_class(predicted):
    """Every sample is of class 0, so there is no information, and the severity of row x is x."""
    return np.outer(predicted, np.eye(len(predicted))[0])


def circulant(row):
    """Each row is the one above, turned by one place. So all margins are equal."""
    return [np.roll(row, k) for k in range(len(row))]


def scatter(total, places, seed):
    rng = np.random.default_rng(seed)
    return rng.multinomial(total, rng.dirichlet([1] * places))


# Table 13's changes on matrices of any kind


@for_all(matrices(), seeds)
def test_table_13_imbalance_among_correct_samples_is_unseen_by_acc_and_mae(c, seed):
    other = c.copy()
    np.fill_diagonal(other, scatter(c.trace(), len(c), seed))
    responses(c, other, blind=["acc", "mae"])


@for_all(matrices(), counts)
def test_table_13_number_of_classes_one_more_told_apart_is_more_information(c, n):
    c[0, 0] += 1
    lumped = c.copy()
    apart = np.pad(c, (0, 1))
    lumped[0, 0] += n
    apart[-1, -1] = n
    responses(lumped, apart, better=["mi", "im", "im_alpha"], blind=["acc", "mae"])


@for_all(st.lists(counts, min_size=2, max_size=6), st.lists(counts, min_size=2, max_size=6))
def test_table_13_number_of_classes_is_unseen_by_the_other_four_without_errors(a, b):
    responses(np.diag(a), np.diag(b), blind=["acc", "mae", "mcc", "cen"])


@for_all(matrices((3, 6)))
def test_table_13_number_of_classes_merging_two_confused_ones_helps_acc_and_mae(c):
    c[-1, -2] += 1
    merge = np.eye(len(c) - 1)[[*range(len(c) - 1), -1]]
    responses(c, merge.T @ c @ merge, better=["acc", "mae"])


@for_all(st.lists(st.integers(0, 50), min_size=4, max_size=8), st.data())
def test_table_13_error_distribution_of_one_class_at_equal_total_severity(predicted, data):
    """As in Table 8: two errors of severity s become one of s - 1 and one of s + 1."""
    s = data.draw(st.integers(2, len(predicted) - 2))
    spread = np.array(predicted)
    spread[[s - 1, s + 1]] += 1
    predicted[s] += 2
    responses(
        one_class(predicted),
        one_class(spread),
        better=["im", "im_alpha"],
        blind=["acc", "mae", "mcc", "mi"],
    )


@for_all(st.lists(counts, min_size=3, max_size=8), counts)
def test_table_13_error_distribution_of_one_class_made_even_is_worse_by_cen(predicted, moved):
    right, *errors = predicted
    few, many, *others = sorted(errors)
    uneven = [right, few, many + 2 * moved, *others]
    even = [right, few + moved, many + moved, *others]
    responses(one_class(uneven), one_class(even), worse=["cen"], blind=["acc", "mcc", "mi"])


@for_all(matrices(), seeds)
def test_table_13_error_distribution_can_change_unseen_by_acc_mae_mcc_and_mi(c, seed):
    anywhere = c.copy()
    is_error = ~np.eye(len(c), dtype=bool)
    anywhere[is_error] = scatter(c[is_error].sum(), is_error.sum(), seed)
    responses(c, anywhere, blind=["acc"])
    same_severities = np.bincount(abs(np.subtract(*np.indices(c.shape))).ravel(), c.ravel())
    responses(c, one_class(same_severities), blind=["acc", "mae"])
    row = c[0] + 1
    same_margins = [row[0], *scatter(row[1:].sum(), len(c) - 1, seed)]
    responses(circulant(row), circulant(same_margins), blind=["mcc"])
    responses(c, np.random.default_rng(seed).permutation(c), blind=["mi"])  # predictions renamed


@for_all(matrices((3, 6)), st.data())
def test_table_13_severity_of_any_error_is_seen_by_mae_and_not_by_acc(c, data):
    x = data.draw(st.integers(1, len(c) - 2))
    y = data.draw(st.integers(0, x - 1))
    near = c.copy()
    far = c.copy()
    near[x, y] += 1
    far[x + 1, y] += 1
    responses(near, far, worse=["mae"], blind=["acc"])


@for_all(matrices(), seeds)
def test_table_13_severity_needs_an_order_which_mcc_cen_and_mi_do_not_see(c, seed):
    order = np.random.default_rng(seed).permutation(len(c))
    responses(c, c[order][:, order], blind=["acc", "mcc", "cen", "mi"])


@for_all(st.integers(0, 100), counts)
def test_table_13_tradeoff_more_accuracy_at_equal_information(few, lead):
    """As in Table 12: swapping two predictions keeps the information."""
    mostly_wrong = np.array([[few, few + lead], [few + lead, few]])
    responses(
        mostly_wrong,
        mostly_wrong[::-1],
        better=["acc", "mae", "mcc", "cen", "im", "im_alpha"],
        blind=["mi"],
    )


@for_all(counts, counts)
def test_table_13_tradeoff_more_information_at_equal_accuracy(errors, lead):
    """With all errors on one side, one of the two predictions is always right."""
    both_sides = [[errors + lead, errors], [errors, errors + lead]]
    one_side = [[2 * errors + lead, 2 * errors], [0, lead]]
    responses(
        both_sides, one_side, better=["mcc", "cen", "mi", "im", "im_alpha"], blind=["acc", "mae"]
    )


# The other claims about the measures (Sect. 3 and 4)


@for_all(matrices(), st.floats(1, 1e6))
def test_every_measure_equals_its_formula_cell_by_cell(c, alpha):
    expected = {name: float(v) for name, v in plain_measures(c, alpha).items()}
    assert {name: value(name, c, alpha) for name in measures.NAMES} == close(expected)
    assert measures.recall(c) == close([c[k, k] / max(c[:, k].sum(), 1) for k in range(len(c))])


@for_all(matrices(), st.sampled_from(measures.NAMES[8:]))
def test_a_class_that_does_not_occur_changes_no_mean_over_classes(c, name):
    assert value(name, np.pad(c, (1, 2))) == close(value(name, c))
    assert value(name, measures.confusion_matrix([1, 2, 1, 2], [1, 2, 1, 2], 3)) == 1


@pytest.mark.parametrize("wrong", [{"name": "accuracy"}, {"alpha": 0.99}, {"ordinal": "nominal"}])
def test_the_check_of_a_measure_names_the_setting_that_is_wrong(wrong):
    right = {"name": "im_alpha", "alpha": 1, "ordinal": False}
    measures.check_measure(**right)
    with pytest.raises(ValueError, match=next(iter(wrong))):
        measures.check_measure(**right | wrong)


def test_the_table_of_directions_says_where_a_higher_value_is_better():
    assert {name: name in HIGHER_IS_BETTER for name in measures.NAMES} == measures.HIGHER_IS_BETTER


@for_all(st.lists(counts, min_size=2, max_size=8), matrices())
def test_acc_mae_and_mcc_are_exact_where_the_answer_is_plain(sizes, c):
    perfect = np.diag(sizes)
    assert (measures.acc(perfect), measures.mae(perfect), measures.mcc(perfect)) == (1, 0, 1)
    assert measures.acc(np.diag([19, 20, 21])) == 1
    exact = plain_measures(c, alpha=1)
    assert (measures.acc(c), measures.mae(c)) == (float(exact["acc"]), float(exact["mae"]))


@for_all(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_table_1_has_predictions_in_rows(pairs):
    c = measures.confusion_matrix([y for y, _ in pairs], [x for _, x in pairs], 4)
    assert c.tolist() == [[pairs.count((y, x)) for y in range(4)] for x in range(4)]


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


@for_all(st.lists(st.tuples(st.integers(0, 3), lists(st.integers(0, 3), 4))))
def test_auc_is_the_share_of_pairs_ranked_rightly(samples):
    samples = [*samples, (0, [1, 2, 3, 0]), (2, [1, 1, 0, 0])]
    y, proba = zip(*samples, strict=True)
    shares = [
        np.mean([np.sign(p[i] - q[i]) for a, p in samples for b, q in samples if (a, b) == (i, j)])
        for i, j in itertools.permutations(set(y), 2)
    ]
    assert measures.auc(y, proba) == close((1 + np.mean(shares)) / 2)


@for_all(class_counts, st.integers(0, 1000), st.integers(1, 1000))
def test_eq_13_links_cen_and_mcc(m, t, f):
    c = datasets.t_f_matrix(m, t, f)
    log = math.log((t + (m - 1) * f) / ((m - 1) * f), 2 * m - 2)
    assert measures.cen(c) == close((1 - measures.mcc(c)) * (1 + log) * (1 - 1 / m))


@for_all(class_counts, st.integers(1, 1000), st.integers(1, 1000))
def test_eq_14_links_mi_and_mcc_where_t_exceeds_f(m, excess, f):
    t = f + excess
    c = datasets.t_f_matrix(m, t, f)
    size = t + (m - 1) * f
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


def test_eq_19_over_a_sweep():
    assert measures.normalize_sweep([5, 1, 2]) == close([1, 0, 0.25])
    assert measures.normalize_sweep([0.1 + 0.2, 0.3]).tolist() == [0, 0]
    assert measures.normalize_sweep([7]).tolist() == [0]
    assert measures.normalize_sweep([0, 1e-12]).tolist() == [0, 0]
    assert measures.normalize_sweep([0, 2e-12]).tolist() == [0, 1]


def test_by_default_alpha_is_1_and_classes_are_ordinal():
    c = [[3, 1], [2, 4]]
    log_2 = math.log(2)
    im = plain_measures(c, 1)["im"]
    assert measures.evaluate("im_alpha", c) == close(im)
    assert measures.bounds("im_alpha", 2) == close((log_2, -log_2))
    assert measures.normalize_range("im_alpha", c) == close((log_2 - im) / (2 * log_2))


def test_fig_1_im_alpha_approaches_acc():
    c = datasets.t_f_matrix(3, 3, 1)
    shares = [measures.normalize_range("im_alpha", c, alpha=a) / 0.6 for a in (1, 9, 81, 10**5)]
    assert shares == close([0.695, 0.847, 0.898, 0.951], 5e-4)


def chance_matrices(m, n, how_many):
    """Of n predictions that are independent of the true class, so that the true MI is 0."""
    cells = np.random.default_rng(0).multinomial(n, np.full(m * m, 1 / m**2), how_many)
    return cells.reshape(how_many, m, m)


@pytest.mark.parametrize(("m", "n"), [(2, 200), (5, 200), (5, 2000), (10, 2000)])
def test_the_bias_of_im_by_chance_is_m_less_1_squared_over_2n(m, n):
    """So matrices of different sizes do not compare: fewer rows or more classes look better."""
    im = measures.im(chance_matrices(m, n, 2000), ordinal=False)
    assert im.mean() == pytest.approx(-((m - 1) ** 2) / (2 * n), rel=0.1)


@for_all(st.integers(2, 6), st.integers(2, 10), counts, seeds)
def test_the_bias_of_im_makes_a_mean_over_stratified_folds_beat_the_pooled_matrix(m, k, size, seed):
    """Each fold has the same true classes. MI is then convex in the matrix, and ES is linear."""
    rng = np.random.default_rng(seed)
    by_class = rng.multinomial(size, rng.dirichlet([1] * m, m), (k, m))  # [fold, true, predicted]
    folds = by_class.swapaxes(1, 2)
    assert measures.im(folds).mean() <= measures.im(folds.sum(axis=0)) + 1e-12


def test_the_bias_of_im_on_noise_is_k_times_as_large_in_a_mean_over_k_folds():
    folds = chance_matrices(4, 100, 5000).reshape(500, 10, 4, 4)
    pooled = measures.mi(folds.sum(axis=1)).mean()
    assert measures.mi(folds).mean() == pytest.approx(10 * pooled, rel=0.1)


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
    sweep = datasets.severity_matrices()
    s = np.arange(1, 100)
    assert sweep.shape == (99, 100, 100)
    assert sweep[:, 1:, 0].tolist() == (100 * np.eye(99)).tolist()
    assert flat(sweep) == {"acc", "cen", "mcc", "mi"}
    assert measures.mae(sweep) == close(s)
    assert value("im", sweep) == close(np.log(1 + s)) == value("im_alpha", sweep)


def test_sect_5_4_im_and_cen_see_the_error_distribution():
    sweep = datasets.distribution_matrices()
    m = np.arange(34)
    assert sweep[5].tolist() == [[0, 0, 0, 5], [0, 0, 0, 89], [0, 0, 0, 5], [0, 0, 0, 0]]
    assert flat(sweep) == {"acc", "mae", "mcc", "mi"}
    assert 99 * measures.mae(sweep) == close(198)
    assert measures.im(sweep) == close(math.log(3) + m / 99 * math.log(8 / 9))
    assert (np.diff(measures.cen(sweep)) > 0).all()


def test_sect_5_5_accuracy_and_information_part_at_m_25():
    sweep = datasets.tradeoff_matrices()
    m = np.arange(51)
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
    u1 = [[80, 20, 0], [0] * 3, [0] * 3]
    u2 = [[right, 0, 0], [80 - right, 20, 0], [0] * 3]
    assert measures.mi([u1, u2], base=2) == close([0, printed_mi], 0.005)
    assert measures.acc(u2) <= measures.acc(u1)
    assert measures.im(u2) < measures.im(u1)


# The classifier (Eq. 1 and 4)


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
    """(graph, rows, folds, options), for `cv_confusion(graph, rows, folds, **options)`.

    They are small enough for zero counts, ties and absent classes. A tiny pseudocount makes near
    ties: it parts classes that tie on their counts by far less than 1e-9, or by a little more.
    """
    r = [*draw(st.lists(st.integers(1, 4), max_size=4)), draw(st.integers(2, 4))]
    rows = draw(st.lists(st.tuples(*(st.integers(0, k - 1) for k in r)), min_size=2, max_size=30))
    folds = [5, 0, *draw(lists(st.sampled_from([0, 1, 5]), len(rows) - 2))]
    pseudocount = draw(st.sampled_from([0, 0, 0.5, 1, 0.001]))
    graph = draw(graphs(len(r)))
    kind = draw(st.sampled_from(["any", "near tie", "any", "near tie", "any", "leave one out"]))
    if kind == "leave one out":
        folds = list(range(len(rows)))
    if kind == "near tie":
        # The rows so far become one fold, and get a new first feature, a child of the class, at 0.
        # The other fold has that 0 once in each of two classes, which so tie on their counts.
        x = rows[0][:-1]
        low, high = sorted(draw(st.permutations(range(r[-1])))[:2])
        folds = [5] * len(rows) + [0, 0, 0]
        rows = [(0, *row) for row in rows] + [(0, *x, low), (0, *x, high), (1, *x, high)]
        r = [3, *r]
        graph = ((len(r) - 1,), *(tuple(parent + 1 for parent in parents) for parents in graph))
        pseudocount = draw(st.sampled_from([1e-11, math.pi * 1e-7]))
    return graph, rows, folds, {"cardinalities": r, "pseudocount": pseudocount}


codes = st.sampled_from([0, 1, 32, 255, 256, 2**16, 2**24, 10**9 - 1])  # rows of them pass 64 bits


@for_all(st.integers(0, 4).flatmap(lambda n: st.lists(lists(codes, n), min_size=1)), st.data())
def test_counts_and_parameters_count_is_the_weight_of_the_equal_training_rows(rows, data):
    training = rows[: data.draw(st.integers(0, len(rows)))]
    times = data.draw(lists(st.sampled_from([0, 1, 3, 0.5]), len(training)))
    as_array = np.array(rows)[: len(training)]
    weights = [sum(n for v, n in zip(training, times, strict=True) if v == row) for row in rows]
    assert bnc_ref.count(rows, as_array, times).tolist() == weights
    assert bnc_ref.count(rows, as_array).tolist() == [training.count(row) for row in rows]


@for_all(st.integers(0, 9), st.integers(0, 9), st.integers(1, 5), st.sampled_from([0, 0.5, 1]))
def test_counts_and_parameters_theta_is_a_share_of_the_parents_rows(n, others, r, a):
    expected = (n + a) / (n + others + r * a) if n + others else 1 / r
    assert bnc_ref.theta(np.array([n]), np.array([n + others]), r, a) == close([expected])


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
def test_a_table_holds_theta_of_every_state_of_the_family(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    r = options["cardinalities"]
    for node, parents in enumerate(graph):
        table = network.table(node)
        family = (*parents, node)
        assert table.shape == tuple(r[i] for i in family)
        for state, p in np.ndenumerate(table):
            row = dict(zip(family, state, strict=True))
            assert p == close(float(exact_theta(graph, rows, node, row, **options)))


def test_parameters_are_by_maximum_likelihood_unless_given_a_pseudocount():
    rows = [[0, 0], [0, 0], [1, 0], [1, 1]]
    for network in (bnc_ref.fit(((1,), ()), rows), bnc_ref.learn_tan(rows)):
        assert network.theta(0, [[0, 0], [1, 0]]) == close([2 / 3, 0])


@for_all(problems())
def test_eq_1_is_the_product_of_every_node_s_theta_and_sums_to_1(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    everything = list(itertools.product(*map(range, options["cardinalities"])))
    expected = [
        math.prod(exact_theta(graph, rows, node, row, **options) for node in range(len(graph)))
        for row in everything[::7]
    ]
    assert network.joint(everything[::7]) == close([float(p) for p in expected])
    assert network.joint(everything).sum() == close(1)


@for_all(problems())
def test_eq_1_divided_by_its_sum_over_the_classes_is_predict_proba(problem):
    """Where the sum is 0, that ratio is not defined, and the next test has our rule. Without a
    pseudocount, the sum is over the classes that have rows."""
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    *features, m = options["cardinalities"]
    xs = list(itertools.product(*map(range, features)))
    joint = network.joint([(*x, c) for x in xs for c in range(m)]).reshape(-1, m)
    if options["pseudocount"] == 0:
        joint *= np.isin(range(m), [row[-1] for row in rows])
    total = joint.sum(axis=1)
    possible = total > 0
    assert possible.any()
    assert network.predict_proba(xs)[possible] == close(joint[possible] / total[possible, None])


@for_all(problems())
def test_posterior_and_prediction_equal_the_oracle(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    xs = list(itertools.product(*map(range, options["cardinalities"][:-1])))[::5]
    expected = [exact_posterior(graph, rows, x, **options) for x in xs]
    assert network.predict_proba(xs) == close(np.array(expected, dtype=float))
    assert network.predict(xs).tolist() == [exact_prediction(p) for p in expected]
    assert network.predict(np.zeros((0, len(graph) - 1))).shape == (0,)


def test_the_classes_with_the_fewest_zeros_remain():
    """Class 0 has two factors of 0, and class 1 has one."""
    rows = [[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]]
    network = bnc_ref.fit(search.naive_bayes(4), rows)
    assert network.predict_proba([[1, 1, 0]]).tolist() == [[0, 1]]


def test_a_class_without_rows_never_remains():
    """Classes 1 and 2 each have two factors of 0, and class 0 has just one, its prior."""
    network = bnc_ref.learn([[0, 0, 0, 0, 1]] * 6 + [[1, 1, 1, 1, 2]] * 6).network
    assert network.predict_proba([[0, 0, 1, 1]]).tolist() == [[0, 0.5, 0.5]]
    assert network.predict([[0, 0, 1, 1]]).tolist() == [1]


FITTERS = {
    "fit": functools.partial(bnc_ref.fit, ((1,), ())),
    "cv_confusion": functools.partial(bnc_ref.cv_confusion, ((1,), ()), folds=2),
    "cv_posterior": functools.partial(bnc_ref.cv_posterior, ((1,), ()), folds=2),
    "rmcv": functools.partial(bnc_ref.rmcv, ((1,), ()), folds=2),
    "Scorer": functools.partial(bnc_ref.Scorer, folds=2),
    "learn": bnc_ref.learn,
    "learn_tan": bnc_ref.learn_tan,
    "learn_abc_miner": bnc_ref.learn_abc_miner,
}


@pytest.mark.parametrize("name", FITTERS)
@pytest.mark.parametrize(("classes", "absent"), [((1, 2), 0), ((0, 2), 1)])
def test_a_class_without_rows_gets_a_pseudocount_only_if_it_is_declared(name, classes, absent):
    rows = list(enumerate(classes)) * 4
    with pytest.raises(ValueError, match=f"class {absent}.* from 0.* cardinalities"):
        FITTERS[name](rows, pseudocount=1e-9)
    FITTERS[name](rows, pseudocount=1, cardinalities=[2, 3])
    FITTERS[name](rows)


@for_all(problems(), st.sampled_from(["learn", "learn_abc_miner"]))
def test_classes_coded_from_1_give_the_search_of_classes_coded_from_0(problem, learner):
    graph, rows, folds, options = problem
    *r, m = options["cardinalities"]
    settings = {"measure": "mean_f", "folds": folds}
    settings |= {"start": graph} if learner == "learn" else {"iterations": 2}
    learn = functools.partial(getattr(bnc_ref, learner), **settings)
    from_0 = learn(rows, cardinalities=[*r, m])
    from_1 = learn([(*x, y + 1) for *x, y in rows], cardinalities=[*r, m + 1])
    assert from_1.graph == from_0.graph
    assert from_1.confusion.tolist() == np.pad(from_0.confusion, (1, 0)).tolist()
    xs = list(itertools.product(*map(range, r)))
    expected = np.pad(from_0.network.predict_proba(xs), ((0, 0), (1, 0)))
    assert from_1.network.predict_proba(xs) == close(expected)


@for_all(problems())
def test_a_stored_network_gives_the_same_probabilities_bit_for_bit(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    again = bnc_ref.Network.from_dict(json.loads(json.dumps(network.to_dict())))
    xs = list(itertools.product(*map(range, options["cardinalities"][:-1])))
    assert again.predict_proba(xs).tobytes() == network.predict_proba(xs).tobytes()
    assert again.to_dict() == network.to_dict()


@pytest.mark.parametrize(("pseudocount", "predicted"), [(0.9e-9, 0), (1.1e-9, 1)])
def test_a_class_within_1e_9_of_the_best_is_tied(pseudocount, predicted):
    """P(c) P(x=0 | c) is in proportion 1 - a for class 0, and 1 for class 1."""
    rows = [[0, 0], [0, 1], [1, 1]]
    options = {"pseudocount": pseudocount, "cardinalities": [3, 2]}
    assert bnc_ref.fit(((1,), ()), rows, **options).predict([[0]]).tolist() == [predicted]
    learned = bnc_ref.learn(rows * 2, folds=[0, 0, 0, 1, 1, 1], allowed=lambda _: False, **options)
    assert learned.confusion[predicted, 0] == 2


def test_an_unlikely_row_does_not_underflow_beside_a_likely_one():
    """Each class gives the second row a likelihood of 1e-396."""
    rows = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, cardinalities=[2] * 5, pseudocount=1e-99)
    assert network.predict_proba([[0] * 4, [1] * 4]) == close(0.5)


@for_all(problems())
def test_eq_2_sums_the_log_posterior_of_the_true_class(problem):
    graph, rows, _, options = problem
    posteriors = [exact_posterior(graph, rows[::2], x, **options)[y] for *x, y in rows]
    expected = sum(math.log(p) if p else -math.inf for p in posteriors)
    assert bnc_ref.cll(bnc_ref.fit(graph, rows[::2], **options), rows) == close(expected, 1e-9)


@for_all(problems())
def test_eq_4_equals_the_oracle(problem):
    graph, rows, folds, options = problem
    expected = exact_confusion(graph, rows, folds, **options)
    assert bnc_ref.cv_confusion(graph, rows, folds, **options).tolist() == expected
    assert bnc_ref.rmcv(graph, rows, folds, **options) == close(1 - np.trace(expected) / len(rows))


@for_all(problems())
def test_eq_4_takes_each_row_s_posterior_from_the_other_folds(problem):
    graph, rows, folds, options = problem
    expected = []
    for (*x, _), fold in zip(rows, folds, strict=True):
        train = [row for row, other in zip(rows, folds, strict=True) if other != fold]
        expected.append(exact_posterior(graph, train, x, **options))
    assert bnc_ref.cv_posterior(graph, rows, folds, **options) == close(np.array(expected, float))


@pytest.mark.parametrize("function", [bnc_ref.cv_confusion, bnc_ref.cv_posterior, bnc_ref.rmcv])
def test_eq_4_with_k_folds_is_by_maximum_likelihood_on_the_stratified_folds_of_a_seed(function):
    rows = datasets.artificial(21)[:300, [7, 8, 10, 11, 12, 15, 18, 19]]
    graph = search.naive_bayes(8)
    for seed, options in [(0, {}), (1, {"seed": 1})]:
        folds = datasets.stratified_folds(rows[:, -1], 4, seed=seed)
        expected = function(graph, rows, folds, pseudocount=0)
        assert np.array_equal(function(graph, rows, 4, **options), expected)


@for_all(problems())
def test_the_scorer_s_posterior_equals_cv_posterior(problem):
    graph, rows, folds, options = problem
    scorer = bnc_ref.Scorer(rows, folds, **options)
    for g in (graph, search.naive_bayes(len(graph)), search.empty_graph(len(graph)), graph):
        assert scorer.posterior(g) == close(bnc_ref.cv_posterior(g, rows, folds, **options), 1e-9)


@for_all(problems())
def test_the_scorer_s_matrix_after_a_move_equals_cv_confusion(problem):
    graph, rows, folds, options = problem
    scorer = bnc_ref.Scorer(rows, folds, **options)
    moves = search.moves(graph)
    neighbors = [g for _, g in plain_neighbors(graph)]
    literal = [bnc_ref.cv_confusion(g, rows, folds, **options).tolist() for g in neighbors]
    assert scorer.after(graph, moves).tolist() == literal
    assert scorer.after(graph, moves[::-1]).tolist() == literal[::-1]
    assert scorer.after(graph, moves).tolist() == literal


@for_all(problems())
def test_the_scorer_equals_cv_confusion_on_every_neighbour(problem):
    graph, rows, folds, options = problem
    scorer = bnc_ref.Scorer(rows, folds, **options)
    batch = [graph, *(g for _, g in search.neighbors(graph))]
    far = [search.naive_bayes(len(graph)), search.empty_graph(len(graph)), graph]
    for graphs in (far, batch, batch[::-1]):
        literal = [bnc_ref.cv_confusion(g, rows, folds, **options).tolist() for g in graphs]
        assert scorer.confusions(graphs).tolist() == literal


# Hill climbing and Algorithm 1


@for_all(graphs())
def test_neighbours_are_all_dags_one_move_away_in_order(graph):
    assert search.neighbors([list(reversed(p)) for p in graph]) == plain_neighbors(graph)
    assert from_arcs(len(graph), search.arcs(graph)) == graph


@for_all(graphs())
def test_a_graph_as_lists_in_any_order_has_the_same_moves(graph):
    as_lists = [list(reversed(parents)) for parents in graph]
    moves = search.moves(as_lists)
    assert [(move, search.apply(as_lists, move)) for move in moves] == plain_neighbors(graph)


@for_all(st.integers(1, 4).flatmap(lambda n: lists(st.sets(st.integers(0, n - 1)), n)))
def test_the_check_of_a_graph_passes_just_those_without_a_cycle(graph):
    if is_acyclic(graph):
        assert search.check_graph(graph) == tuple(tuple(sorted(parents)) for parents in graph)
    else:
        with pytest.raises(ValueError, match="cycle"):
            search.check_graph(graph)


@for_all(graphs())
def test_the_check_of_moves_passes_just_those_that_lead_to_a_neighbour(graph):
    legal = [move for move, _ in plain_neighbors(graph)]
    assert search.check_moves(graph, legal) == legal
    nodes = range(len(graph))
    for move in set(itertools.product(["delete", "reverse", "add"], nodes, nodes)) - set(legal):
        with pytest.raises(ValueError, match=move[0]):
            search.check_moves(graph, [move])


@for_all(graphs(), st.none() | st.integers(0, 3))
def test_candidates_are_the_moves_that_change_a_class_factor_within_max_parents(graph, max_parents):
    def feature_parents(g, node):
        return len(set(g[node]) - {len(g) - 1})

    def overfills(g):
        gainers = [i for i in range(len(g)) if feature_parents(g, i) > feature_parents(graph, i)]
        return max_parents is not None and any(feature_parents(g, i) > max_parents for i in gainers)

    expected = [
        move
        for move, g in plain_neighbors(graph)
        if class_factors(g) != class_factors(graph) and not overfills(g)
    ]
    assert search.candidates(graph, max_parents) == expected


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


@for_all(problems(), st.none() | st.integers(0, 2))
def test_learn_scores_just_the_allowed_moves_that_change_a_class_factor(problem, slack):
    graph, rows, folds, options = problem
    c = len(graph) - 1

    def most_parents(g):
        return max(len(set(parents) - {c}) for parents in g)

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


def test_the_empty_graph_of_20_nodes_has_38_scored_neighbours():
    learned = bnc_ref.learn(datasets.artificial(9), measure="cen", start="empty")
    assert (learned.trace[0].graph, learned.trace[0].n_scored) == (((),) * 20, 38)


@for_all(problems())
def test_a_user_s_loss_sees_predictions_in_rows(problem):
    graph, rows, folds, options = problem

    def missed(confusion):
        return np.triu(confusion, 1).sum()

    way = plain_climb(graph, lambda g: missed(bnc_ref.cv_confusion(g, rows, folds, **options)))
    learned = bnc_ref.learn(rows, loss=missed, start=graph, folds=folds, **options)
    assert (learned.graph, learned.alpha) == (way[-1], None)


@for_all(problems())
def test_a_climb_from_public_names_takes_learn_s_steps(problem):
    graph, rows, folds, options = problem
    learned = bnc_ref.learn(rows, measure="im", start=graph, folds=folds, **options)
    scorer = bnc_ref.Scorer(rows, folds, **options)
    way = [graph]
    while moves := search.candidates(graph):
        scores = measures.im(scorer.after(graph, moves))
        if scores.min() >= measures.im(scorer.confusions([graph])[0]) - search.TOLERANCE:
            break
        graph = search.apply(graph, moves[search.first_best(scores)])
        way.append(graph)
    assert way == [step.graph for step in learned.trace]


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


@for_all(problems(), st.sampled_from(measures.NAMES), st.booleans())
def test_the_literal_search_and_the_fast_one_leave_the_same_trace(problem, name, ordinal):
    graph, rows, folds, options = problem
    options |= {"measure": name, "start": graph, "folds": folds, "ordinal": ordinal}
    fast, literal = (bnc_ref.learn(rows, literal=switch, **options) for switch in (False, True))
    assert (fast.trace, fast.searches) == (literal.trace, literal.searches)
    assert fast.confusion.tolist() == literal.confusion.tolist()


def test_algorithm_1_grid():
    assert search.alpha_grid(2) == [2, 3, 4, 6, 8]
    assert search.alpha_grid(5) == [2, 3, 4, 5, 15, 25, 75, 125]
    assert {type(alpha) for alpha in search.alpha_grid(5)} == {int}


def test_algorithm_1_runs_the_searches_of_learn(monkeypatch):
    """So a wrapper that tries fewer alphas makes fewer climbs."""
    climbed = set()
    monkeypatch.setattr(search, "algorithm_1", lambda alphas, run, im: (alphas[0], run(alphas[0])))
    bnc_ref.learn([[0, 0], [1, 1]] * 4, watch=lambda alpha, trace: climbed.add(alpha))
    assert climbed == {2}


@pytest.mark.parametrize(("seed", "ordinal"), list(itertools.product(range(4), [True, False])))
def test_algorithm_1_picks_the_start_by_im_alpha_and_alpha_by_im(seed, ordinal):
    rows = datasets.artificial(21, seed=seed)[:150, [7, 8, 10, 11, 12, 18, 19]]
    starts = ["empty", search.naive_bayes(7)]
    options = {"ordinal": ordinal, "seed": seed}
    best = []
    for alpha in search.alpha_grid(4):
        runs = [bnc_ref.learn(rows, alpha=alpha, start=start, **options) for start in starts]
        best.append(min(runs, key=lambda run: round(run.trace[-1].score, 10)))
    expected = min(best, key=lambda run: round(measures.im(run.confusion, ordinal=ordinal), 10))
    for grid in (None, [64, 40, 16, 10, 4, 3, 2, 2]):
        learned = bnc_ref.learn(rows, alpha=grid, start=starts, **options)
        assert (learned.alpha, learned.trace) == (expected.alpha, expected.trace)
        assert learned.searches == tuple(
            (run.alpha, run.graph, measures.im(run.confusion, ordinal=ordinal)) for run in best
        )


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
        eta,
        lambda batch: [rugged(g) for g in batch],
        ants=ants,
        iterations=iterations,
        patience=patience,
        max_parents=k,
        seed=seed,
    )
    history = plain_colony(eta, rugged, seed, ants, iterations, patience, k)
    assert found.trace == tuple((None, *step) for step in history)
    assert found[:2] == max(history, key=lambda step: step[1])[:2]


def test_the_colony_s_defaults_are_5_ants_3_parents_and_patience_10():
    eta = np.ones((5, 5))
    found = search.abc_miner(eta, lambda batch: [len(search.arcs(g)) > 11 for g in batch])
    history = plain_colony(eta, lambda g: len(search.arcs(g)) > 11, 0, 5, 500, 10, 3)
    assert found.trace == tuple((None, *step) for step in history)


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


def test_the_quality_of_a_loss_is_1_less_that_loss():
    rows = datasets.artificial(9)[:100, 13:]
    by_acc = bnc_ref.learn_abc_miner(rows, measure="acc")
    by_loss = bnc_ref.learn_abc_miner(rows, loss=lambda c: 1 - c.trace() / c.sum())
    assert [step.graph for step in by_loss.trace] == [step.graph for step in by_acc.trace]
    assert by_loss.trace[-1].score == close(by_acc.trace[-1].score)


def test_a_seed_fixes_the_colony_and_its_defaults_are_the_author_s():
    rows = datasets.artificial(9)[:100, 13:]
    spelled_out = bnc_ref.learn_abc_miner(
        rows,
        measure="sensitivity_specificity",
        folds=4,
        pseudocount=0,
        ants=5,
        iterations=500,
        patience=10,
        max_parents=3,
        seed=0,
    )
    assert bnc_ref.learn_abc_miner(rows).trace == spelled_out.trace
    assert bnc_ref.learn_abc_miner(rows, seed=1).trace != spelled_out.trace
    by_im = functools.partial(bnc_ref.learn_abc_miner, rows, measure="im", iterations=1)
    assert by_im().trace == by_im(ordinal=True).trace != by_im(ordinal=False).trace


@pytest.mark.parametrize("name", ["acc", "mean_f", "jaccard", "sensitivity_specificity", "im"])
@pytest.mark.parametrize("seed", range(3))
def test_on_a_tiny_problem_the_colony_finds_the_enumerated_optimum(name, seed):
    rows = datasets.artificial(9, seed=seed)[:200, [7, 10, 11, 19]]
    pairs = list(itertools.permutations(range(3), 2))
    bayes = [(3, 0), (3, 1), (3, 2)]
    subsets = [arcs for k in range(4) for arcs in itertools.combinations(pairs, k)]
    every = list(filter(is_acyclic, (from_arcs(4, [*arcs, *bayes]) for arcs in subsets)))
    assert len(every) == 25  # the number of DAGs on three nodes
    best = measures.normalize_range(name, [bnc_ref.cv_confusion(g, rows, 4) for g in every]).max()
    learned = bnc_ref.learn_abc_miner(rows, measure=name)
    assert measures.normalize_range(name, learned.confusion) == close(best)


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


def test_the_four_files_are_of_one_release():
    assert {module.__version__ for module in (datasets, measures, search)} == {bnc_ref.__version__}


# The oracles: the reference again, in plain loops over exact fractions


def exact_theta(graph, rows, node, row, cardinalities, pseudocount):
    given = [other for other in rows if all(other[p] == row[p] for p in graph[node])]
    count = sum(other[node] == row[node] for other in given)
    a = Fraction(pseudocount)
    if not given:
        return Fraction(1, cardinalities[node])
    return (count + a) / (len(given) + cardinalities[node] * a)


def exact_posterior(graph, rows, x, cardinalities, pseudocount):
    nodes = [node for node, _ in class_factors(graph)]
    factors = [
        [exact_theta(graph, rows, node, (*x, c), cardinalities, pseudocount) for node in nodes]
        for c in range(cardinalities[-1])
    ]
    zeros = [f.count(0) for f in factors]
    for c in range(cardinalities[-1]):
        if pseudocount == 0 and all(row[-1] != c for row in rows):
            zeros[c] = math.inf  # a class without rows never remains
    joint = [
        math.prod(filter(None, f), start=Fraction(z == min(zeros)))
        for f, z in zip(factors, zeros, strict=True)
    ]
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
    n = sum(map(sum, c))
    m = len(c)
    classes = range(len(c))
    px = [sum(row) / n for row in c]
    py = [sum(column) / n for column in zip(*c, strict=True)]
    cells = [(x, y, c[x][y] / n) for x in classes for y in classes if c[x][y]]
    acc = sum(p for x, y, p in cells if x == y)
    mi = sum(p * math.log(p / px[x] / py[y]) for x, y, p in cells)
    es = sum(p * math.log(1 + abs(x - y)) for x, y, p in cells)
    errors = [(k, p) for x, y, p in cells if x != y for k in (x, y)]
    spread = (1 - sum(p * p for p in px)) * (1 - sum(p * p for p in py))

    def mean(formula):  # of (TP, predicted, true) for each class
        ratios = [formula(c[y][y] / n, px[y], py[y]) for y in classes if px[y] or py[y]]
        return sum(a / b for a, b in ratios if b) / len(ratios)

    precision = mean(lambda tp, x, y: (tp, x))
    recall = mean(lambda tp, x, y: (tp, y))
    return {
        "acc": acc,
        "mi": mi,
        "es": es,
        "im": es - mi,
        "im_alpha": es - mi - math.log(alpha) * acc,
        "mae": sum(p * abs(x - y) for x, y, p in cells),
        "cen": -sum(p / 2 * math.log(p / (px[k] + py[k]), 2 * m - 2) for k, p in errors),
        "mcc": spread and (acc - sum(px[k] * py[k] for k in classes)) / math.sqrt(spread),
        "f_of_means": acc and 2 * precision * recall / (precision + recall),
        "mean_f": mean(lambda tp, x, y: (2 * tp, x + y)),
        "jaccard": mean(lambda tp, x, y: (tp, x + y - tp)),
        "sensitivity_specificity": mean(lambda tp, x, y: (tp * (1 - x - y + tp), y * (1 - y))),
    }


def is_acyclic(graph):
    left = set(range(len(graph)))
    while roots := {node for node in left if not left & set(graph[node])}:
        left -= roots
    return not left


def from_arcs(n, arcs):
    return tuple(tuple(sorted(p for p, c in arcs if c == child)) for child in range(n))


def plain_neighbors(graph):
    n = len(graph)
    arcs = {(p, c) for c, parents in enumerate(graph) for p in parents}
    pairs = [(p, c) for c in range(n) for p in range(n) if p != c]
    found = [(("delete", p, c), arcs - {(p, c)}) for p, c in pairs if (p, c) in arcs]
    found += [(("reverse", p, c), arcs - {(p, c)} | {(c, p)}) for p, c in pairs if (p, c) in arcs]
    found += [(("add", p, c), arcs | {(p, c)}) for p, c in pairs if (p, c) not in arcs]
    return [(move, from_arcs(n, a)) for move, a in found if is_acyclic(from_arcs(n, a))]


def class_factors(graph):
    """The families that hold the class."""
    return {(i, parents) for i, parents in enumerate(graph) if len(graph) - 1 in (i, *parents)}


def plain_climb(graph, loss):
    """The graphs on the way, over the full, unpruned neighbourhood."""
    way = [graph]
    while True:
        options = [(loss(g), g) for _, g in plain_neighbors(way[-1])]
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
    n = len(eta)
    draws = uniforms(seed)
    tau = {(i, j): 1.0 for i in range(n) for j in range(n) if i != j}
    tau_k = dict.fromkeys(range(1, max_parents + 1) or [0], 1.0)
    history = []

    def spin(weights):
        weights = weights if any(weights.values()) else dict.fromkeys(weights, 1)
        edges = list(itertools.accumulate(weights.values()))
        u = next(draws) * edges[-1]
        return next(key for key, edge in zip(weights, edges, strict=True) if u < edge)

    def graph(path):
        return from_arcs(n + 1, [*path, *((n, i) for i in range(n))])

    def is_valid(arc, path, k):
        has_room = len(graph(path)[arc[1]]) <= k  # one of its parents is the class
        return arc not in path and has_room and is_acyclic(graph([*path, arc]))

    def walk(k):
        path = []
        while valid := [arc for arc in tau if is_valid(arc, path, k)]:
            path.append(spin({(i, j): tau[i, j] * eta[i][j] for i, j in valid}))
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
