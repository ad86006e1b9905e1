# ruff: noqa: E501
"""Mistakes that show only at real sizes, each as an edit of the fast port, with the dimension whose
ladder must catch it, or None if that is left to the swarm."""

from pathlib import Path

from tests.porting.mistakes import PORT, edited_port

FAST = PORT.read_text("utf-8") + Path(__file__).with_name("fast_port.js").read_text("utf-8")
COUNTING = "for (let row = 0; row < N; row++) counts["
KEY = "const key = `${node}|${parents}`;"
STATE = "const state = group(p.N, features.map((i) => p.columns[i]));"
IN_SEARCH = "const p = prepare(search),"


def mask_key(bits):
    return KEY, f"const key = `${{node}}|${{parents.filter((i) => i < {bits} || i === p.c)}}`;"


def radix_key(bits):
    """The family's state as one number, which wraps."""
    index = f"BigInt.asUintN({bits}, features.reduce((s, i) => s * BigInt(p.r[i]) + BigInt(p.columns[i][row]), 0n))"
    return (
        STATE,
        f"const index = range(p.N).map((row) => {index}), ids = new Map(index.map((s, row) => [s, row])), state = group(p.N, [index.map((s) => ids.get(s))]);",
    )


SIZE_MISTAKES = {
    "counts in 8 bits": ("rows in a cell", "Count = Uint32Array", "Count = Uint8Array"),
    "counts that stick at 255": ("rows in a cell", "Count = Uint32Array", "Count = Uint8ClampedArray"),
    "counts in 15 bits": ("rows in a cell", "Count = Uint32Array", "Count = Int16Array"),
    "counts in 16 bits": ("rows in a cell", "Count = Uint32Array", "Count = Uint16Array"),
    "a table of 1,024 logs": ("rows in a cell", "Math.log(top) - Math.log(bottom)", "Math.log(top > 1023 && top < 1e6 ? 1023 : top) - Math.log(bottom)"),
    "a confusion matrix in 16 bits": ("rows in a cell", "Matrix = Uint32Array", "Matrix = Uint16Array"),
    "family_counts in 16 bits": ("rows in a cell", "counts.get(state.join())", "counts.get(state.join()) % 65536"),
    "blocks of 64 rows, without the remainder": ("rows", COUNTING, "for (let row = 0; row < (N > 64 ? N - (N % 64) : N); row++) counts["),
    "blocks of 4,096 rows, without the remainder": ("rows", COUNTING, "for (let row = 0; row < (N > 4096 ? N - (N % 4096) : N); row++) counts["),
    "a row index of 16 bits": ("rows", "counts[id[row] * M + y[row]]", "counts[id[row & 65535] * M + y[row & 65535]]"),
    "a search on the first 10,000 rows": ("rows", IN_SEARCH, "const p = prepare({ ...search, data: search.data.slice(0, 10000) }),"),
    "a product of counts in 31 bits": ("rows in a cell", "Math.log((n * N) /", "Math.log(Math.abs((n * N) | 0) /"),
    "1,024 queries at most": ("rows", "queries.map(fitClassifier(model, graph))", "queries.slice(0, 1024).map(fitClassifier(model, graph))"),
    "pairs of AUC in 24 bits": ("rows", "wins += below + notAbove;", "wins = Math.fround(wins + below + notAbove);"),
    "a cache key of 8 bits": ("variables", *mask_key(8)),
    "a cache key of 32 bits": ("variables", *mask_key(32)),
    "a cache key of 64 bits": ("variables", *mask_key(64)),
    "a node index of 8 bits in the cache key": ("variables", KEY, "const key = `${node & 255}|${parents}`;"),
    "ancestors in a mask of 64 bits": ("variables", "[parent, ...of(parent)]", "[parent, ...of(parent)].filter((k) => k < 64)"),
    "classes in 8 bits": ("classes", "Label = Uint16Array", "Label = Uint8Array"),
    "an argmax over 8 lanes": ("classes", "for (let k = 1; k < M; k++) {", "for (let k = 1; k < Math.min(M, 8); k++) {"),
    "an argmax over 64 lanes": ("classes", "for (let k = 1; k < M; k++) {", "for (let k = 1; k < Math.min(M, 64); k++) {"),
    "codes in 8 bits": ("states", "Code.from(data, (row) => row[i])", "(i < c ? Uint8Array : Code).from(data, (row) => row[i])"),
    "codes in 16 bits": ("states", "Code = Uint32Array", "Code = Uint16Array"),
    "ids of cells in 16 bits": ("states", "Id = Uint32Array", "Id = Uint16Array"),
    "folds in a mask of 64 bits": ("folds", "fold: Fold.from(folds)", "fold: ((ids) => Fold.from(folds, (k) => ids.indexOf(k) & 63))(distinct(folds))"),
    "folds in 8 bits": ("folds", "fold: Fold.from(folds)", "fold: ((ids) => Uint8Array.from(folds, (k) => ids.indexOf(k)))(distinct(folds))"),
    "fold numbers in 16 bits, in a search": (None, IN_SEARCH, "const p = prepare({ ...search, folds: Uint16Array.from(search.folds) }),"),
    "8 parents at most": ("parents", "const features = parents.filter((i) => i !== p.c);", "const features = parents.filter((i) => i !== p.c).slice(0, 8);"),
    "a family's index in 32 bits": ("parents", *radix_key(32)),
    "a family's index in 64 bits": ("parents", *radix_key(64)),
    "a product that underflows, in cross-validation alone": ("factors", "const C = range(M).map(() => new Matrix(M));", "const C = range(M).map(() => new Matrix(M)); logs = logs.map((x) => Math.log(Math.exp(x)));"),
    "512 factors at most": ("factors", "const nodes = classFactors(graph);", "const nodes = classFactors(graph).slice(0, 512);"),
    "zero factors counted in 8 bits": ("zero factors", "Zeros = Int32Array", "Zeros = Uint8Array"),
    "-700 for the log of 0": ("zero factors", "else zeros[row * p.M + k] = 1;", "else logs[row * p.M + k] = -700;"),
    "1,024 candidates at most": ("candidates", "const scores = options.map(", "const scores = options.slice(0, 1024).map("),
    "a candidate's index in 16 bits": ("candidates", "s <= lowest + SCORE_TOLERANCE);", "s <= lowest + SCORE_TOLERANCE) & 65535;"),
    "32 steps at most": ("steps", "if (!(lowest < score", "if (trace.length > 32 || !(lowest < score"),
    "100 steps at most": ("steps", "if (!(lowest < score", "if (trace.length > 100 || !(lowest < score"),
    "sums left stale by a late reversal": ("reversals", "sums = after(sums, options[chosen].changes);", "sums = after(sums, options[chosen].changes.slice(0, trace.length > 16 ? 1 : 2));"),
    "16 alphas at most": ("alphas", "const winners = grid.map(", "const winners = grid.slice(0, 16).map("),
    "8 starts at most": ("starts", "const climbs = starts.map(", "const climbs = starts.slice(0, 8).map("),
    "a large table keeps its own fold": (None, "- own[cell.id[row] * p.M + k];", "- (features.reduce((s, i) => s * p.r[i], 1) > 2 ** 20 ? 0 : own[cell.id[row] * p.M + k]);"),
    "a cache key of the last 8 parents": ("parents", KEY, "const key = `${node}|${parents.slice(-8)}`;"),
    "logs rounded to 1e-5 under light smoothing": ("digits in a near tie", "Math.log(top) - Math.log(bottom)", "p.a > 0 && p.a < 0.1 ? Math.round(Math.log(top / bottom) * 1e5) / 1e5 : Math.log(top / bottom)"),
}  # fmt: skip


def fast_port(folder, mistake=None):
    edits = [SIZE_MISTAKES[mistake][1:]] if mistake else []
    return edited_port(folder, *edits, source=FAST)
