# ruff: noqa: E501
"""Plausible porting mistakes, each as an edit of examples/port.js, by the vector that must catch it."""

from pathlib import Path

PORT = Path(__file__).parents[2] / "examples" / "port.js"

MISTAKES = {
    "log-base": ("const es = expected((x, y) => Math.log(", "const es = expected((x, y) => Math.log2("),
    "mi-in-nats": ("- Math.log(Py[y]));", "- Math.log(Py[y])) / Math.LN2;"),
    "orientation": ("C[yPred[row]][y]", "C[y][yPred[row]]"),
    "eq-9-sign": ("return -sum(range(M)", "return sum(range(M)"),
    "cen-base": ("Math.log(2 * M - 2)", "Math.log(2)"),
    "counts-above-32-bits": ("const largest =", "C = C.map((r) => r.map((c) => (c % 1 ? c : c | 0))); const largest ="),
    "mcc-one-class": ("return ratio(covariance, Math", "return ((a, b) => a / b)(covariance, Math"),
    "mcc-negative": ("const mcc = matthews", "const mcc = ((x) => Math.abs(matthewsCorrelation(x)))(classes) ?? matthews"),
    "nominal": ("ordinal ? -mi + es : -mi", "-mi + es"),
    "mean-over-absent-classes": ("const { classes } = proportions(C);", "const classes = proportions(C).classes.filter((m) => m.TP + m.FN);"),
    "auc-ties": ("a === b ? 0.5 : 0", "0"),
    "wide-family": ("nodes.map((i) => row[i]).join();", "nodes.map((i, k) => (k < nodes.length - 15 ? 0 : row[i])).join();"),
    "states-sort-as-numbers": (".sort(lexicographic)", ".sort()"),
    "class-tie": ("remainingLogs.findIndex(", "remainingLogs.findLastIndex("),
    "class-gap-inside-tolerance": ("PREDICTION_TOLERANCE = 1e-9", "PREDICTION_TOLERANCE = 0"),
    "class-gap-outside-tolerance": ("PREDICTION_TOLERANCE = 1e-9", "PREDICTION_TOLERANCE = 1e-6"),
    "fewest-zeros": ("const fewest = least(zeros);", "const fewest = 0;"),
    "unseen-parent-state": ("total === 0 ? 1 / r[i]", "total === 0 ? 0"),
    "unseen-state-is-smoothed": ("(total + r[i] * a)", "(total + distinct(data.map((v) => v[i])).length * a)"),
    "prior-is-smoothed": ("const family = [...graph[i], i];", "const family = [...graph[i], i]; if (i === classNode(graph)) a = 0;"),
    "underflow": ("Math.exp(log - L)", "Math.exp(log)"),
    "held-out-fold": ("folds[row] !== fold", "true"),
    "move-order": ("[parent, child]));\n  const exists", "[child, parent]));\n  const exists"),
    "additions-last": ("const moved = moves.map", "const moved = moves.sort((a, b) => a[0].localeCompare(b[0])).map"),
    "reversal-closes-cycle": ("=> isAcyclic(neighbor.graph)", "=> neighbor.move[0] === 'reverse' || isAcyclic(neighbor.graph)"),
    "reversal-wins": ("...pairs.filter(exists).map((arc) => [\"reverse\", ...arc]),", ""),
    "score-tie": ("return items.find(", "return items.findLast("),
    "score-gap-inside-tolerance": ("lowest + SCORE_TOLERANCE", "lowest"),
    "gain-inside-tolerance": ("score - SCORE_TOLERANCE", "score"),
    "gain-outside-tolerance": ("SCORE_TOLERANCE = 1e-12", "SCORE_TOLERANCE = 1e-9"),
    "best-not-first-improvement": ("current = best(scored, (candidate) => candidate.score);", "current = scored.find((c) => c.score < score - SCORE_TOLERANCE);"),
    "pooled-unequal-folds": ("function scoreOf(search, graph) {", """function scoreOf(search, graph) {
        return mean(distinct(search.folds).map((fold) => {
          const part = (own) => search.data.filter((_, row) => (search.folds[row] === fold) === own);
          const classify = fitClassifier({ ...search, data: part(false) }, graph);
          const yPred = part(true).map((v) => classify(v.slice(0, -1)).predicted);
          const C = confusionMatrix(part(true).map((v) => v.at(-1)), yPred, search.cardinalities.at(-1));
          const values = { ...measures(C, search.alpha, search.ordinal), ...classMeasures(C) };
          return SIGN[search.measure] * values[search.measure];
        }));"""),
    "pruned-moves": ("factorsOf(neighbor.graph) !== factorsOf(graph)", "true"),
    "max-parents-counts-features": ("parents.filter((p) => p !== classNode(graph)).length", "parents.length"),
    "alpha-by-plain-im": ("measures(climb.confusion, 1, search.ordinal).im", "climb.trace.at(-1).score"),
    "start-by-im-alpha": ("(climb) => climb.trace.at(-1).score", "(climb) => measures(climb.confusion, 1, search.ordinal).im"),
    "alphas-rise": ("const grid = rising(", "const grid = ("),
    "default-grid": ("(M + M ** 2) / 2, M ** 2, (M ** 2 + M ** 3) / 2, M ** 3", ""),
    "invalid-cycle": (" && isAcyclic(g);", ";"),
}  # fmt: skip


def edited_port(folder, *edits, source=None):
    source = source or PORT.read_text("utf-8")
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    (folder / "port.js").write_text(source, "utf-8")
    return ["node", str(folder / "port.js")]
