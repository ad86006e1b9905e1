# mypy: ignore-errors
"""Lemmas 1-7 of Halbersberg, Wienreb and Lerner (2020), and the errata.

Where a claim is wrong as printed, one test holds the corrected claim and one pins a counterexample.

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

import itertools
import math

import numpy as np
import pytest
from hypothesis import strategies as st

if __spec__ and __spec__.parent:
    from . import test_properties as shared
    from .bnc_ref import cll, datasets, fit, learn, measures, rmcv, search
    from .measures import acc, cen, entropy, es, im, im_alpha, mae, mcc, mi
    from .test_properties import close, for_all, lists, matrices
else:
    import test_properties as shared
    from bnc_ref import cll, datasets, fit, learn, measures, rmcv, search
    from measures import acc, cen, entropy, es, im, im_alpha, mae, mcc, mi
    from test_properties import close, for_all, lists, matrices

TABLE_9 = [[80, 20, 0], [0, 0, 0], [0, 0, 0]], [[59, 0, 0], [21, 20, 0], [0, 0, 0]]
TABLE_17 = (
    [[0, 0, 0, 0], [0, 0, 0, 0], [365, 379, 406, 350], [0, 0, 0, 0]],
    [[69, 91, 2, 2], [241, 235, 6, 3], [54, 49, 385, 333], [1, 4, 13, 12]],
)
TABLE_22 = (
    [[360, 77, 15, 2], [8, 8, 0, 4], [1, 0, 19, 4], [0, 0, 2, 0]],
    [[359, 75, 7, 2], [9, 10, 0, 0], [1, 0, 27, 3], [0, 0, 2, 5]],
)


def every_matrix(m, n):
    samples = itertools.combinations_with_replacement(range(m * m), n)
    return np.array([np.bincount(cells, minlength=m * m).reshape(m, m) for cells in samples])


# Lemma 1


@for_all(matrices())
def test_lemma_1_im_is_least_where_both_its_terms_are(c):
    perfect = np.diag(c.sum(axis=0))  # on the same labels
    assert -mi(perfect) <= -mi(c) + 1e-12
    assert es(perfect) == 0 <= es(c)
    assert im(perfect) < im(c) or (c == perfect).all()


@pytest.mark.parametrize(("m", "n"), [(2, 8), (3, 6)])
def test_lemma_1_im_has_one_minimum_though_minus_mi_has_m_factorial(m, n):
    every = every_matrix(m, n)
    assert (mi(every) > math.log(m) - 1e-9).sum() == math.factorial(m)
    assert every[im(every) < -math.log(m) + 1e-9].tolist() == [(np.eye(m) * n / m).tolist()]
    assert (im(every) > math.log(m) - 1e-9).sum() == 2  # the two far corners


# Lemma 2


@for_all(st.integers(1, 50), st.integers(1, 50), st.integers(0, 1000))
def test_lemma_2_as_alpha_grows_the_accurate_overtakes_the_informative(rare, extra, more):
    """As in Table 9: U1 always answers the large class. U2 finds the rare one, with more errors."""
    errors = rare + min(extra, rare)
    large = 6 * errors + more
    u1 = [[large, rare], [0, 0]]
    u2 = [[large - errors, 0], [errors, rare]]
    assert acc(u1) > acc(u2)
    assert im(u2) < im(u1)
    one = shared.plain_measures(u1, 1)
    two = shared.plain_measures(u2, 1)
    turn = math.exp((one["im"] - two["im"]) / (one["acc"] - two["acc"]))
    for alpha in (1, turn * 0.999):
        assert im_alpha(u2, alpha) < im_alpha(u1, alpha)
    for alpha in (turn * 1.001, turn**2):
        assert im_alpha(u1, alpha) < im_alpha(u2, alpha)


def log_threshold(a, b):
    return (im(a) - im(b)) / (acc(a) - acc(b))


@for_all(st.integers(2, 5).flatmap(lambda m: lists(matrices((m, m)), 2)), st.integers(0, 3000))
def test_lemma_2_more_accurate_wins_exactly_above_threshold(pair, exponent):
    b, a = sorted(pair, key=acc)
    margin = im_alpha(b, 2**exponent) - im_alpha(a, 2**exponent)
    if acc(a) == acc(b):
        assert margin == close(im(b) - im(a), 1e-9)  # a tie is broken by IM at any alpha
    else:
        above = exponent * math.log(2) - log_threshold(a, b)
        assert margin == close(above * (acc(a) - acc(b)), 1e-9)


@pytest.mark.parametrize(("m", "n"), [(2, 20), (3, 6)])
def test_lemma_2_holds_for_all_matrices_from_alpha_m_to_the_2n(m, n):
    every = every_matrix(m, n)
    scores = im_alpha(every, m ** (2 * n))
    right = every.trace(axis1=1, axis2=2)
    assert all(scores[right == k + 1].max() < scores[right == k].min() for k in range(n))


def test_lemma_2_fails_on_the_paper_s_own_table_9_until_alpha_is_a_billion():
    u1, u2 = TABLE_9
    assert acc(u1) > acc(u2)
    assert im_alpha(u1, 1.23e9) > im_alpha(u2, 1.23e9)
    assert im_alpha(u1, 1.25e9) < im_alpha(u2, 1.25e9)


def test_lemma_2_fails_at_the_top_of_the_grid_with_four_samples():
    a = [[2, 1, 1], [0, 0, 0], [0, 0, 0]]
    b = [[0, 1, 0], [2, 0, 0], [0, 0, 1]]
    assert acc(a) > acc(b)
    assert math.exp(log_threshold(a, b)) == close(48, 1e-9)
    assert im_alpha(a, 27) > im_alpha(b, 27)


# Lemma 3


@for_all(matrices((7, 7)), st.integers(1, 6), st.data())
def test_lemma_3_symmetric_errors_of_equal_count_and_range_have_equal_mae(c, reach, data):
    pairs = data.draw(st.integers(1, 20))
    results = []
    for _ in range(2):
        half = np.bincount(data.draw(lists(st.integers(1, reach), pairs)), minlength=reach + 1)[1:]
        c[1:, 0] = np.pad(half + half[::-1], (0, 6 - reach))
        results.append(mae(c))
    assert results[0] == close(results[1])


def test_lemma_3_is_false_for_unequal_error_counts():
    assert mae([[[2, 0, 0], [1, 1, 0], [1, 0, 1]], [[0, 0, 0], [2, 1, 0], [2, 0, 1]]]) == close(
        [0.5, 1]
    )


# Lemma 4


@for_all(st.lists(st.integers(0, 50), min_size=2, max_size=7), st.data())
def test_lemma_4_mae_moves_more_than_mi_for_severity_2_and_up(row, data):
    m = len(row)
    i, j = data.draw(st.permutations(range(m)))[:2]
    row[j] += 1
    a = np.tile(row, (m, 1))
    b = a.copy()
    k = row[j]
    n = a.sum()
    b[i, j] = 2 * k
    b[j, j] = 0
    eq_22 = 2 * k / n * math.log(2 * n / (n + m * k))
    if rest := sum(row) - k:
        eq_22 += rest / n * math.log(n**2 / (n**2 - (m * k) ** 2))
    assert mi(b) - mi(a) == close(eq_22)
    assert mae(b) - mae(a) == close(k * abs(i - j) / n)
    assert eq_22 < 2 * math.log(2) * k / n
    assert mae(b) - mae(a) > eq_22 or (abs(i - j) == 1 and m * k / n < 0.3769)


def test_lemma_4_is_false_for_severity_1():
    a = [[1, 2], [1, 2]]
    b = [[0, 2], [2, 2]]
    assert [mae(b) - mae(a), mi(b) - mi(a)] == close([0.1667, 0.1744], 1e-4)


@pytest.mark.parametrize(("base", "last_to_fail"), [(math.e, 376), (2, 640)])
def test_lemma_4_for_severity_1_fails_below_a_share_that_depends_on_the_base(base, last_to_fail):
    def fails(k):  # the class has a share of k in 1000
        a = [[k, 1000 - k], [k, 1000 - k]]
        b = [[0, 1000 - k], [2 * k, 1000 - k]]
        return mi(b, base=base) - mi(a, base=base) > mae(b) - mae(a)

    assert [k for k in range(1, 1000) if fails(k)] == list(range(1, last_to_fail + 1))


# Lemmas 5 and 6


@for_all(matrices())
def test_lemma_5_the_bound_on_mi_is_the_class_entropy(c):
    sizes = c.sum(axis=0)
    assert mi(np.diag(sizes)) == close(entropy(sizes))
    assert -1e-12 <= mi(c) <= entropy(sizes) + 1e-12


@for_all(st.lists(st.integers(1, 200), min_size=2, max_size=6), st.data())
def test_lemma_5_holds_when_one_balance_majorises_the_other(sizes, data):
    sizes = np.sort(sizes)
    small, large = sorted(data.draw(st.permutations(range(len(sizes))))[:2])
    moved = data.draw(st.integers(1, sizes[small]))
    skewed = sizes.copy()
    skewed[[small, large]] += -moved, moved
    assert mi(np.diag(skewed)) < mi(np.diag(sizes))


@pytest.mark.parametrize(
    ("a", "b"), [((2, 1, 1), (1, 2, 1)), ((1, 8, 9), (3, 3, 12)), ((0, 3, 3, 4), (1, 1, 2, 6))]
)
def test_lemma_5_is_false_different_balances_share_a_bound(a, b):
    assert sum(a) == sum(b)
    assert mi(np.diag(a)) == close(mi(np.diag(b)))


@for_all(lists(lists(st.integers(1, 200), 4), 2), st.floats(0.1, 0.9))
def test_lemma_5_eq_23_is_concave_not_convex(sizes, weight):
    a, b = sizes / np.sum(sizes, axis=1, keepdims=True)
    gain = entropy(weight * a + (1 - weight) * b) - weight * entropy(a) - (1 - weight) * entropy(b)
    assert gain >= weight * (1 - weight) * abs(a - b).sum() ** 2 / 2 - 1e-12  # Pinsker's bound


@for_all(matrices())
def test_lemma_6_the_upper_bound_grows_with_m_but_mi_itself_need_not(c):
    m = len(c)
    assert mi(c) - 1e-12 <= mi(np.eye(m)) == close(math.log(m))
    assert mi(np.ones((m, m))) == close(0)
    assert mi(np.pad(c, (0, 1))) == close(mi(c))


# Lemma 7


@for_all(matrices((3, 6)), st.data())
def test_lemma_7_reversed_errors_keep_mi_when_row_sums_are_symmetric(c, data):
    j = data.draw(st.integers(0, len(c) - 1))
    rest = np.delete(np.arange(len(c)), j)
    sums = c[np.ix_(rest, rest)].sum(axis=1)
    c[rest, rest[0]] += np.maximum(sums, sums[::-1]) - sums
    reversed_errors = c.copy()
    reversed_errors[rest, j] = c[rest[::-1], j]
    assert mi(reversed_errors) == close(mi(c))


def test_lemma_7_tables_40_and_41_have_their_printed_mi_in_bits():
    table_40 = [[0, 1, 1], [1, 0, 1], [1, 1, 0]], [[1, 1, 0], [1, 0, 1], [0, 1, 1]]
    table_41 = (
        [[80, 50, 30, 100], [70, 150, 200, 50], [60, 10, 90, 0], [20, 10, 10, 100]],
        [[80, 50, 30, 0], [70, 150, 200, 50], [60, 10, 90, 100], [20, 10, 10, 100]],
    )
    for (a, b), printed in [(table_40, 0.585), (table_41, 0.316)]:
        assert mi(a, base=2) == close(printed, 5e-4)
        assert mi(b) == close(mi(a))
        assert es(b) < es(a)


def test_lemma_7_needs_the_row_sums():
    assert mi([[3, 0, 2], [0, 1, 0], [0, 0, 1]]) != close(
        mi([[3, 0, 0], [0, 1, 2], [0, 0, 1]]), 0.1
    )


# Other errata


@for_all(shared.class_counts)
def test_table_2_third_column_is_right_only_up_to_three_classes(m):
    printed = (m - 1) / m**2 * math.log(2 * math.factorial(m))
    excess = printed - es(np.ones((m, m)))
    assert excess == close(0) if m <= 3 else excess > 0.017


def test_eq_9_needs_a_minus_sign_to_give_table_17():
    assert cen(TABLE_17) == close([0.3365, 0.4138], 5e-5)
    assert cen([[1, 2], [2, 1]]) == close(1.0566, 5e-5)  # and with two classes it passes 1


def test_eq_2_takes_one_term_for_each_row_and_is_not_exponential():
    rows = datasets.artificial(9)
    network = fit(datasets.FIG_7, rows)
    terms = [cll(network, [row]) for row in rows[:20]]
    assert cll(network, rows[:20].repeat(1000, axis=0)) == close(1000 * sum(terms), 1e-6)


def test_eq_4_is_the_mean_over_folds_only_if_they_are_equal():
    rows = [[0], [0], [0], [0], [1]]
    folds = [0, 0, 1, 1, 1]  # fold error rates 0 and 1/3
    assert rmcv(((),), rows, folds) == close(1 / 5)


def test_eq_13_is_not_monotone_for_two_classes():
    sweep = datasets.tradeoff_matrices()
    assert (np.diff(mcc(sweep)) < 0).all()
    assert 0 < cen(sweep).argmax() < 50


def test_mi_is_log_mcc_plus_log_m_only_in_the_limit():
    sweep = [datasets.t_f_matrix(3, t, 1) for t in (100, 1000)]
    overshoot = np.log(mcc(sweep)) + math.log(3) - mi(sweep)
    assert overshoot == close([0.080, 0.013], 5e-4)


def test_after_eq_14_the_error_passes_the_log_mcc_term_from_t_11():
    t = np.arange(2, 1001)
    sweep = [datasets.t_f_matrix(3, own, 1) for own in t]
    log_mcc = np.log(mcc(sweep))
    error = log_mcc + math.log(3) - mi(sweep)
    assert t[abs(error) > abs(log_mcc)].tolist() == list(range(11, 1001))
    assert (error[t == 3], log_mcc[t == 3]) == (close([0.034], 5e-4), close([-0.916], 5e-4))


def test_eq_19_makes_a_constant_sweep_0_where_fig_2_shows_a_perfect_score():
    sweep = datasets.imbalance_matrices()
    assert measures.normalize_sweep(acc(sweep)).tolist() == [0] * 101
    assert measures.normalize_range("acc", sweep).tolist() == [1] * 101


def test_eq_20_s_middle_line_loses_the_sign_and_the_diagonal_of_mi():
    p = np.array([[4, 1], [1, 4]]) / 10
    terms = p * np.log(p / 0.25)  # of MI
    is_error = 1 - np.eye(2)
    rest = -math.log(9) + (is_error * p * math.log(9)).sum() + es(p)
    assert rest - terms.sum() == close(im_alpha(p, 9))
    assert rest + (is_error * terms).sum() - im_alpha(p, 9) == close(0.0095, 5e-5)  # as printed


@for_all(shared.class_counts, st.integers(1, 1000))
def test_im_alpha_attains_both_ends_of_its_range(m, alpha):
    assert im_alpha(np.eye(m), alpha) == close(-math.log(alpha * m))
    assert im_alpha(np.eye(m, k=m - 1), alpha) == close(math.log(m))  # whatever alpha is


def test_printed_mi_is_in_bits():
    assert mi(TABLE_9[1], base=2) == close(0.31, 0.005)
    assert mi(TABLE_9[1]) == close(0.2163, 5e-5)


def test_table_42_database_1_is_below_the_least_possible_im():
    assert im(every_matrix(2, 20), base=2).min() == close(-1)  # the table has -1.010


def test_sect_6_algorithm_1_must_minimise_im_where_the_prose_says_maximise():
    assert im(np.eye(3)) < im(np.ones((3, 3))) < im(np.eye(3, k=2))  # from best to worst
    learned = learn(datasets.artificial(9, seed=30)[:60, [7, 8, 10, 11, 12, 19]], alpha=[1, 64])
    tried = [plain_im for _, _, plain_im in learned.searches]
    assert im(learned.confusion) == min(tried) < max(tried)


def test_under_leave_one_out_algorithm_1_can_return_a_graph_that_is_always_wrong():
    """Without its own row, each of two equal classes is the smaller, and so is never predicted."""
    rows = [[0, 0], [1, 1]] * 3 + [[1, 0], [0, 1]]  # the feature is right on all but two rows
    leave_one_out = {"folds": range(len(rows)), "start": "empty"}
    learned = learn(rows, ordinal=False, **leave_one_out)
    assert learned.graph == ((), ())
    assert (acc(learned.confusion), mi(learned.confusion)) == (0, close(math.log(2)))
    assert acc(learn(rows, **leave_one_out).confusion) == 6 / 8


def test_sect_6_1_the_grid_has_m_plus_3_alphas_not_about_six():
    sizes = [len(search.alpha_grid(len(classes))) for _, classes in datasets.TABLE_14.values()]
    assert sizes[:8] == [m + 3 for m in range(2, 10)]
    assert np.mean(sizes) == close(7.5, 0.05)


def test_tables_17_and_22_hold_three_quarters_and_a_quarter_of_their_databases():
    assert (np.sum(TABLE_17, axis=(1, 2)) / datasets.TABLE_14[3][0]).tolist() == [0.75, 0.75]
    assert (np.sum(TABLE_22, axis=(1, 2)) / datasets.TABLE_14[22][0]).tolist() == [0.25, 0.25]


def test_sect_6_2_swaps_recall_and_precision():
    c = np.array(TABLE_9[1])[:2, :2]
    assert measures.recall(c) == close([59 / 80, 1])
    assert measures.recall(c.T) == close([1, 20 / 41])  # the printed "recall"
    assert measures.f_of_means(c) == close(measures.f_of_means(c.T))


def test_table_34_s_mean_for_the_forest_is_not_the_mean_of_its_column():
    forest = [
        50.07, 85.70, 50.20, 75.71, 97.41, 82.30, 98.50, 76.34, 86.50,
        62.44, 93.05, 99.25, 85.54, 100.00, 99.78, 90.28, 96.13,
    ]  # fmt: skip
    assert np.mean(forest) == close(84.07, 0.005)  # the table has 84.78


def test_fig_1_reaches_90_percent_after_alpha_81():
    c = datasets.t_f_matrix(3, 3, 1)
    before, after = (measures.normalize_range("im_alpha", c, alpha=a) / acc(c) for a in (91, 92))
    assert before < 0.9 < after


def test_sect_5_1_im_need_not_favour_even_errors():
    majority = [[90, 10], [0, 0]]
    even = [[63, 3], [27, 7]]
    assert im(majority) < im(even)
    assert mcc(majority) < mcc(even)


def test_sect_5_3_mi_is_zero_throughout():
    assert not mi(datasets.severity_matrices()).any()


def test_sect_5_4_im_keeps_improving_past_the_uniform_spread():
    assert im([np.outer([m, 99 - 2 * m, m, 0], [0, 0, 0, 1]) for m in range(50)]).argmin() == 49


def test_sect_5_5_turning_points():
    sweep = datasets.tradeoff_matrices()
    assert (im(sweep).argmax(), cen(sweep).argmax()) == (33, 37)
    assert [im_alpha(sweep, alpha).argmax() for alpha in (3, 10, 67, 68)] == [43, 48, 49, 50]


def test_table_13_im_can_reward_a_more_severe_error_or_miss_it():
    ((mild, severe),) = shared.OTHER_CHANGES["severity"]
    assert im(severe) - im(mild) == close(-0.0236, 5e-5)
    far, near = np.zeros((2, 6, 6))
    far[[1, 5], 0] = near[[2, 3], 0] = 1
    assert (mae(far), mae(near), im(far)) == (3, 2.5, close(im(near)))


def test_correcting_an_error_can_hurt_im_and_cen():
    assert im([[1, 0, 1], [0, 3, 0], [0, 0, 0]]) > im([[0, 0, 1], [0, 3, 0], [1, 0, 0]])
    assert cen([[0, 0, 0], [0, 1, 0], [1, 1, 1]]) > cen([[0, 0, 0], [0, 0, 0], [1, 2, 1]])


def test_merging_classes_that_are_never_confused_can_change_mae():
    three = [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    two = [[2, 0], [1, 1]]
    assert (mae(three), mae(two), acc(three)) == (0.5, 0.25, acc(two))


def test_the_blind_spots_of_mi_and_mae_overlap():
    a = [[1, 1, 0], [0, 1, 0], [0, 0, 1]]
    b = [[1, 0, 0], [0, 1, 0], [0, 1, 1]]
    shared.responses(a, b, blind=shared.SEVEN)


def test_eq_29_alone_leaves_the_classes_unbalanced():
    assert datasets.eq_29_bins(4) == close([0.0401, 0.1383, 0.2901, 0.5315], 5e-5)
