// What a port looks like once it is tuned: typed arrays, cached factors and swapped logs. It goes
// at the end of examples/port.js, whose functions of the same names it replaces. It is right as it
// stands, and the patches in mistakes/sizes turn it into ports that are right only at small sizes.

const Code = Uint32Array, Label = Uint16Array, Fold = Uint32Array, Id = Uint32Array;
const Count = Uint32Array, Zeros = Int32Array, Logs = Float64Array, Matrix = Uint32Array;

function prepare({ data, cardinalities: r, pseudocount, folds }) {
  const c = r.length - 1;
  const columns = r.map((_, i) => Code.from(data, (row) => row[i]));
  const y = Label.from(columns[c]);
  const N = data.length, M = r[c];
  return { r, c, N, M, columns, y, a: pseudocount, fold: Fold.from(folds), cache: new Map() };
}

// Equal rows get equal ids, from 0.
function group(N, columns) {
  let id = new Id(N), size = 1;
  for (const column of columns) {
    const seen = new Map();
    id = id.map((before, row) => {
      const key = column[row] * size + before;
      if (!seen.has(key)) seen.set(key, seen.size);
      return seen.get(key);
    });
    size = seen.size;
  }
  return { id, size };
}

function countByClass({ N, M, y }, { id, size }) {
  const counts = new Count(size * M);
  for (let row = 0; row < N; row++) counts[id[row] * M + y[row]] += 1;
  return counts;
}

// For each row and class, the rows of the other folds that agree on these features.
function heldOut(p, features) {
  const state = group(p.N, features.map((i) => p.columns[i]));
  const cell = group(p.N, [state.id, p.fold]);
  const all = countByClass(p, state), own = countByClass(p, cell);
  return (row, k) => all[state.id[row] * p.M + k] - own[cell.id[row] * p.M + k];
}

function factor(p, node, parents) {
  const key = `${node}|${parents}`;
  if (p.cache.has(key)) return p.cache.get(key);
  const logs = new Logs(p.N * p.M), zeros = new Uint8Array(p.N * p.M);
  if (node === p.c || parents.includes(p.c)) {
    const features = parents.filter((i) => i !== p.c);
    const given = heldOut(p, features);
    const family = node === p.c ? given : heldOut(p, [...features, node]);
    for (let row = 0; row < p.N; row++) {
      let all = 0;
      for (let k = 0; k < p.M; k++) all += given(row, k);
      for (let k = 0; k < p.M; k++) {
        const total = node === p.c ? all : given(row, k);
        const top = total ? family(row, k) + p.a : 1, bottom = total ? total + p.r[node] * p.a : p.r[node];
        if (top > 0) logs[row * p.M + k] = Math.log(top) - Math.log(bottom);
        else zeros[row * p.M + k] = 1;
      }
    }
  }
  p.cache.set(key, { logs, zeros });
  return { logs, zeros };
}

// The sums with some factors added (sign 1) and some taken out (sign -1).
function swapped(sums, terms) {
  const logs = Float64Array.from(sums.logs), zeros = Zeros.from(sums.zeros);
  for (const [sign, f] of terms) {
    for (let i = 0; i < logs.length; i++) {
      logs[i] += sign * f.logs[i];
      zeros[i] += sign * f.zeros[i];
    }
  }
  return { logs, zeros };
}

// A class without rows in the other folds starts with more zeros than any other class can have.
function ruleOut(p, zeros) {
  const prior = factor(p, p.c, []);
  prior.zeros.forEach((isZero, i) => (zeros[i] = isZero * (p.c + 2)));
}

function sumsOf(p, graph) {
  const nothing = { logs: new Float64Array(p.N * p.M), zeros: new Zeros(p.N * p.M) };
  ruleOut(p, nothing.zeros);
  const nodes = classFactors(graph);
  return swapped(nothing, nodes.map((i) => [1, factor(p, i, graph[i])]));
}

function matrixOf({ N, M, y }, { logs, zeros }) {
  const C = range(M).map(() => new Matrix(M));
  for (let row = 0, at = 0; row < N; row++, at += M) {
    let top = 0, x = 0;
    for (let k = 1; k < M; k++) {
      const fewer = zeros[at + top] - zeros[at + k];
      if (fewer > 0 || (fewer === 0 && logs[at + k] > logs[at + top])) top = k;
    }
    const floor = logs[at + top] - PREDICTION_TOLERANCE;
    while (x < top && (zeros[at + x] !== zeros[at + top] || logs[at + x] < floor)) x++;
    C[x][y[row]] += 1;
  }
  return C.map((counts) => Array.from(counts));
}

function cvConfusion(request, graph) {
  const p = prepare(request);
  return matrixOf(p, sumsOf(p, graph));
}

function quickScore({ measure, alpha, ordinal }, C) {
  if (!["acc", "mi", "im", "im_alpha"].includes(measure)) {
    return SIGN[measure] * { ...measures(C, alpha, ordinal), ...classMeasures(C) }[measure];
  }
  const rows = C.map(sum), N = sum(rows), columns = C.map((_, y) => sum(C.map((row) => row[y])));
  let right = 0, mi = 0, es = 0;
  C.forEach((row, x) => row.forEach((n, y) => {
    if (n) mi += (n / N) * Math.log((n * N) / (rows[x] * columns[y]));
    if (x === y) right += n / N;
    else if (n && ordinal) es += (n / N) * Math.log(1 + Math.abs(x - y));
  }));
  return { acc: -right, mi: -mi, im: es - mi, im_alpha: es - mi - Math.log(alpha) * right }[measure];
}

// For each node, the set of its ancestors.
function ancestors(graph) {
  const above = [];
  const of = (i) => (above[i] ??= new Set(graph[i].flatMap((parent) => [parent, ...of(parent)])));
  return graph.map((_, i) => of(i));
}

// Each candidate move, with the families that it changes.
function quickCandidates(graph, limit) {
  const above = ancestors(graph), c = graph.length - 1;
  const found = { delete: [], reverse: [], add: [] };
  const matters = (node, parents) => node === c || parents.includes(c);
  const fits = ([, parents]) => limit === null || parents.filter((i) => i !== c).length <= limit;
  function offer(move, ...changes) {
    const seen = changes.some(([node, parents]) => matters(node, parents) || matters(node, graph[node]));
    if (seen && changes.every(fits)) found[move[0]].push({ move, changes });
  }
  graph.forEach((parents, child) => graph.forEach((_, parent) => {
    if (parents.includes(parent)) {
      const without = [child, parents.filter((i) => i !== parent)];
      offer(["delete", parent, child], without);
      if (parents.some((i) => above[i].has(parent))) return;
      offer(["reverse", parent, child], without, [parent, rising([...graph[parent], child])]);
    } else if (parent !== child && !above[parent].has(child)) {
      offer(["add", parent, child], [child, rising([...parents, parent])]);
    }
  }));
  return [...found.delete, ...found.reverse, ...found.add];
}

function hillClimb(search, start) {
  const p = prepare(search), graph = [...start], trace = [];
  const after = (sums, changes) => swapped(sums, changes.flatMap(([node, parents]) => [
    [-1, factor(p, node, graph[node])], [1, factor(p, node, parents)],
  ]));
  let sums = sumsOf(p, graph), move = null, score = quickScore(search, matrixOf(p, sums));
  while (true) {
    const options = quickCandidates(graph, search.max_parents);
    trace.push({ move, score, n_scored: options.length });
    const scores = options.map(({ changes }) => quickScore(search, matrixOf(p, after(sums, changes))));
    const lowest = scores.reduce((a, b) => Math.min(a, b), Infinity);
    if (!(lowest < score - SCORE_TOLERANCE)) return { trace, graph, confusion: matrixOf(p, sums) };
    const chosen = scores.findIndex((s) => s <= lowest + SCORE_TOLERANCE);
    sums = after(sums, options[chosen].changes);
    for (const [node, parents] of options[chosen].changes) graph[node] = parents;
    [move, score] = [options[chosen].move, scores[chosen]];
  }
}

function auc(yTrue, proba) {
  function A(i, j) {
    const own = proba.filter((_, row) => yTrue[row] === i).map((scores) => scores[i]);
    const rivals = rising(proba.filter((_, row) => yTrue[row] === j).map((scores) => scores[i]));
    let wins = 0, below = 0, notAbove = 0;
    for (const value of rising(own)) {
      while (rivals[below] < value) below++;
      while (rivals[notAbove] <= value) notAbove++;
      wins += below + notAbove;
    }
    return wins / (2 * own.length * rivals.length);
  }
  const present = distinct(yTrue);
  return mean(present.flatMap((i) => present.filter((j) => j !== i).map((j) => A(i, j))));
}

function scoreOf(search, graph) {
  return quickScore(search, cvConfusion(search, graph));
}
