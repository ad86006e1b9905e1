"""The paper's point in a few seconds: one imbalanced database, learned by ACC and by IM_alpha."""

import bnc_ref
from bnc_ref import datasets, measures
from bnc_tools.classifier import export
from bnc_tools.cli import report
from bnc_tools.evaluation import results

DATABASE = 20
TRAINING_ROWS = 1600


def run() -> None:
    data = datasets.artificial(DATABASE)
    train = data[:TRAINING_ROWS]
    test = data[TRAINING_ROWS:]
    sizes = datasets.TABLE_14[DATABASE][1]
    print(
        f"Database {DATABASE} of Table 14: 19 features, and 4 ordered classes of about "
        f"{'/'.join(map(str, sizes))}%.\n{len(train)} rows to learn from, starting at the empty "
        f"graph, and {len(test)} to test on.\nThis is one draw; docs/results.md has the averages.\n"
    )
    names = [*(f"x{i}" for i in range(1, 20)), "class"]
    summaries = {}
    for measure in ("acc", "im_alpha"):
        learned = bnc_ref.learn(train, measure=measure, start="empty")
        confusion = measures.confusion_matrix(test[:, -1], learned.network.predict(test[:, :-1]), 4)
        summaries[f"by {measure}"] = results.summary(confusion, ordinal=True, alpha=4)
        chosen = f" (Algorithm 1 chose alpha = {learned.alpha})" if learned.alpha else ""
        print(f"The graph learned by {measure}{chosen}\n{export.outline(learned.graph, names)}\n")
    for title, summary in summaries.items():
        print(f"{title}\n{report.matrix(summary, range(4))}\n")
    print(report.all_measures(summaries, ordinal=True, alpha=4))
