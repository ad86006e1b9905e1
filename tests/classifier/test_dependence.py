"""G of each pair of columns, against scikit-learn's mutual information."""

import itertools

import numpy as np
from sklearn.metrics import mutual_info_score

from bnc_tools.classifier import dependence
from test_properties import close


def test_g_is_the_rows_times_the_information_less_the_degrees_of_freedom():
    r = [2, 3, 4, 6, 3]
    data = np.random.default_rng(0).integers(r, size=(300, 5))
    data[::2, 1] = data[::2, 4]
    data[:, 0] = data[:, 2] % 2
    *features, y = data.T
    found = dependence.measure(data, ordered=[2, 0, 4, 0, 3])

    def g(a, b):
        return len(a) * mutual_info_score(a, b) - (len(set(a)) - 1) * (len(set(b)) - 1)

    assert found.with_class == close([g(x, y) for x in features], 1e-5)
    for (i, a), (j, b) in itertools.permutations(enumerate(features), 2):
        assert found.of_pairs[i, j] == close(g(a, b), 1e-5)
        assert found.given_class[i, j] == close(
            sum(g(a[y == c], b[y == c]) for c in range(3)), 1e-5
        )
        assert found.repeats[i, j] == ({i, j} == {0, 2})


def test_numbers_are_merged_into_four_bins_of_equal_size_and_a_gap_stays_apart():
    x = np.arange(170) % 17  # 16 bins, and a gap
    found = dependence.measure(np.column_stack([x, x % 2]), ordered=[16, 2])
    assert found.with_class == close([170 * mutual_info_score(x // 4, x % 2) - 4], 1e-5)
