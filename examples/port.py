"""A port of one operation to copy: `cv_confusion` on arrays, from docs/spec.md, sections 3 to 5.

Put your own kernel, in C, numba or Rust, in the place of `cv_confusion`. Then run:

    pytest -s port.py
"""

import numpy as np

from bnc_tools import check_port


def cv_confusion(data, cardinalities, graph, folds, pseudocount):
    """`data` has shape (N, n), with the class last. The result is [predicted, true]."""
    class_node = len(graph) - 1
    y = data[:, class_node]
    m = cardinalities[class_node]

    def held_out_counts(nodes):
        """At [row, class]: the rows of that class, in other folds, that agree on these nodes."""
        features = data[:, [i for i in nodes if i != class_node]]
        own_fold = equal_rows(np.column_stack([features, folds]), y, m)
        return equal_rows(features, y, m) - own_fold

    zeros = np.zeros((len(data), m))  # how many factors are 0
    logs = np.zeros((len(data), m))  # the sum of the logs of the others
    for node, parents in enumerate(graph):
        if node != class_node and class_node not in parents:
            continue  # it is no class factor
        count = held_out_counts([*parents, node])
        total = held_out_counts(parents)
        if node == class_node:
            total = total.sum(axis=1, keepdims=True)
        a = np.where(total > 0, pseudocount, 1)  # parents that were never seen give 1 / r
        theta = (count + a) / (total + cardinalities[node] * a)
        zeros += theta == 0
        logs += np.log(np.where(theta == 0, 1, theta))

    if pseudocount == 0:
        zeros[held_out_counts([]) == 0] = np.inf  # a class without training rows never remains
    logs[zeros > zeros.min(axis=1, keepdims=True)] = -np.inf
    tied = logs >= logs.max(axis=1, keepdims=True) - 1e-9
    predicted = tied.argmax(axis=1)  # the lowest class
    return np.bincount(predicted * m + y, minlength=m * m).reshape(m, m)


def equal_rows(columns, y, m):
    """At [row, class]: how many rows of that class equal this one."""
    state = np.zeros(len(y), dtype=np.int64)
    for column in columns.T:  # numbering the states anew keeps them below N
        _, state = np.unique(state * (column.max() + 1) + column, return_inverse=True)
    counts = np.bincount(state * m + y, minlength=(state.max() + 1) * m)
    return counts.reshape(-1, m)[state]


def port(request):
    """Section 9. A whole number may come as 2.0, and parents come in any order."""
    confusion = cv_confusion(
        data=np.array(request["data"], dtype=np.int64),
        cardinalities=np.array(request["cardinalities"], dtype=np.int64),
        graph=[np.array(parents, dtype=np.int64) for parents in request["graph"]],
        folds=np.array(request["folds"], dtype=np.int64),
        pseudocount=float(request["pseudocount"]),
    )
    return {"result": {"confusion": confusion}}


def test_the_port_agrees_with_the_reference():
    print(check_port(port, ops=["cv_confusion"], valid_only=True))
