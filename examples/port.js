// A port of the classifier to plain JavaScript (Node 18+, no dependencies), written from
// docs/spec.md alone. It has every operation of sections 1-11, the four optional ones too, and
// follows their wording at the cost of speed. Check it with:
//
//     bnc check -- node examples/port.js
"use strict";

const PREDICTION_TOLERANCE = 1e-9; // Section 4: log-likelihoods this close are tied.
const SCORE_TOLERANCE = 1e-12; // Section 7: scores this close are tied.

// Section 1: conventions. A model is {data, cardinalities, pseudocount}.

const range = (n) => Array.from({ length: n }, (_, i) => i);
const sum = (xs) => xs.reduce((a, b) => a + b, 0);
const mean = (xs) => sum(xs) / xs.length;
const least = (xs) => xs.reduce((a, b) => Math.min(a, b));
const greatest = (xs) => xs.reduce((a, b) => Math.max(a, b));
const distinct = (xs) => [...new Set(xs)];
const rising = (xs) => [...xs].sort((a, b) => a - b);
const ratio = (a, b) => (a === 0 && b === 0 ? 0 : a / b);
const xLogX = (x) => (x === 0 ? 0 : x * Math.log(x));
const classNode = (graph) => graph.length - 1;
const sortParents = (graph) => graph.map(rising);

// Section 1: a graph is acyclic if its nodes can be placed one by one, each after its parents.
function isAcyclic(graph) {
  const placed = new Set();
  const isReady = (parents, i) => !placed.has(i) && parents.every((p) => placed.has(p));
  while (placed.size < graph.length) {
    const next = graph.findIndex(isReady);
    if (next < 0) return false;
    placed.add(next);
  }
  return true;
}

// Section 1: rows are predicted classes, columns are true ones.
function confusionMatrix(yTrue, yPred, M) {
  const C = range(M).map(() => Array(M).fill(0));
  yTrue.forEach((y, row) => (C[yPred[row]][y] += 1));
  return C;
}

// Section 2: P, its margins, and each class's TP, FP, FN and TN (added up, never subtracted).
function proportions(C) {
  const largest = greatest(C.map(greatest)); // Scale first, or huge cells overflow the sum.
  const scaled = C.map((row) => row.map((cell) => cell / largest));
  const total = sum(scaled.map(sum));
  const P = scaled.map((row) => row.map((cell) => cell / total));
  const column = (y) => P.map((row) => row[y]);
  const sumWithout = (xs, m) => xs.reduce((a, b, i) => (i === m ? a : a + b), 0);
  const classes = P.map((row, m) => ({
    TP: row[m],
    FP: sumWithout(row, m),
    FN: sumWithout(column(m), m),
    TN: sumWithout(P.map((other) => sumWithout(other, m)), m),
  }));
  return { P, Px: P.map(sum), Py: range(P.length).map((y) => sum(column(y))), classes };
}

// Section 2: cen.
function confusionEntropy(P, Px, Py) {
  const M = P.length;
  const h = (p) => xLogX(p) / Math.log(2 * M - 2);
  return -sum(range(M).map((m) => {
    const D = Px[m] + Py[m];
    const others = range(M).filter((k) => k !== m);
    return (D / 2) * sum(others.map((k) => h(ratio(P[m][k], D)) + h(ratio(P[k][m], D))));
  }));
}

// Section 2: mcc. The roots are taken apart, as the product of two tiny sums can underflow.
function matthewsCorrelation(classes) {
  const covariance = sum(classes.map(({ TP, FP, FN, TN }) => TP * TN - FP * FN));
  const trueSpread = sum(classes.map(({ TP, FP, FN, TN }) => (TP + FN) * (FP + TN)));
  const predictedSpread = sum(classes.map(({ TP, FP, FN, TN }) => (TP + FP) * (FN + TN)));
  return ratio(covariance, Math.sqrt(trueSpread) * Math.sqrt(predictedSpread));
}

// Section 2: the eight measures. mi subtracts logs, as Px Py can underflow.
function measures(C, alpha, ordinal) {
  const { P, Px, Py, classes } = proportions(C);
  const expected = (f) => sum(P.map((row, x) => sum(row.map((p, y) => (p ? p * f(x, y) : 0)))));
  const acc = sum(P.map((row, x) => row[x]));
  const mae = expected((x, y) => Math.abs(x - y));
  const mi = expected((x, y) => Math.log(P[x][y]) - Math.log(Px[x]) - Math.log(Py[y]));
  const es = expected((x, y) => Math.log(1 + Math.abs(x - y)));
  const im = ordinal ? -mi + es : -mi;
  const cen = confusionEntropy(P, Px, Py);
  const mcc = matthewsCorrelation(classes);
  return { acc, mae, mi, es, im, im_alpha: im - Math.log(alpha) * acc, cen, mcc };
}

// Section 2: the four class measures. Their means go over the classes that occur.
function classMeasures(C) {
  const classes = proportions(C).classes.filter(({ TP, FP, FN }) => TP + FP + FN > 0);
  const precision = ({ TP, FP }) => ratio(TP, TP + FP);
  const recall = ({ TP, FN }) => ratio(TP, TP + FN);
  const specificity = ({ TN, FP }) => ratio(TN, TN + FP);
  const p = mean(classes.map(precision));
  const q = mean(classes.map(recall));
  return {
    f_of_means: ratio(2 * p * q, p + q),
    mean_f: mean(classes.map(({ TP, FP, FN }) => ratio(2 * TP, 2 * TP + FP + FN))),
    jaccard: mean(classes.map(({ TP, FP, FN }) => ratio(TP, TP + FP + FN))),
    sensitivity_specificity: mean(classes.map((m) => recall(m) * specificity(m))),
  };
}

// Section 2: the "Better" column, as the sign that makes a measure a score in section 7.
const SIGN = {
  acc: -1, mae: 1, mi: -1, es: 1, im: 1, im_alpha: 1, cen: 1, mcc: -1,
  f_of_means: -1, mean_f: -1, jaccard: -1, sensitivity_specificity: -1,
};

// Section 2: auc.
function auc(yTrue, proba) {
  const rowsOf = (k) => proba.filter((_, row) => yTrue[row] === k);
  const win = (a, b) => (a > b ? 1 : a === b ? 0.5 : 0);
  function A(i, j) {
    const rivals = rowsOf(j);
    return mean(rowsOf(i).map((first) => mean(rivals.map((second) => win(first[i], second[i])))));
  }
  const present = distinct(yTrue);
  return mean(present.flatMap((i) => present.filter((j) => j !== i).map((j) => A(i, j))));
}

// Section 3: the rows in each state of some nodes. Keys are text, as an index could exceed 2^64.
const stateKey = (row, nodes) => nodes.map((i) => row[i]).join();
function countStates(data, nodes) {
  const counts = new Map();
  for (const row of data) {
    const key = stateKey(row, nodes);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

// Section 3: the counts of node i's family, in lexicographic order.
function familyCounts(data, parents, i) {
  const counts = countStates(data, [...parents, i]);
  const lexicographic = (a, b) => a.map((code, k) => code - b[k]).find((d) => d !== 0) ?? 0;
  const states = [...counts.keys()].map((key) => key.split(",").map(Number)).sort(lexicographic);
  return { states, counts: states.map((state) => counts.get(state.join())) };
}

// Section 3: theta of node i, as a function of a full row.
function fitTheta({ data, cardinalities: r, pseudocount: a }, graph, i) {
  const family = [...graph[i], i];
  const totals = countStates(data, graph[i]);
  const counts = countStates(data, family);
  return (v) => {
    const total = totals.get(stateKey(v, graph[i])) ?? 0;
    const count = counts.get(stateKey(v, family)) ?? 0;
    return total === 0 ? 1 / r[i] : (count + a) / (total + r[i] * a);
  };
}

// Section 4: the class and its children.
function classFactors(graph) {
  const c = classNode(graph);
  return range(graph.length).filter((i) => i === c || graph[i].includes(c));
}

// Section 4: the classes that never remain. With a pseudocount there are none.
function ruledOut({ data, cardinalities, pseudocount }) {
  const seen = new Set(data.map((v) => v.at(-1)));
  return pseudocount > 0 ? [] : range(cardinalities.at(-1)).filter((k) => !seen.has(k));
}

// Section 4: a function from features to their posterior and predicted class.
function fitClassifier(model, graph) {
  const thetas = classFactors(graph).map((i) => fitTheta(model, graph, i));
  const out = ruledOut(model);
  return (x) => {
    const factors = range(model.cardinalities.at(-1)).map((k) => thetas.map((t) => t([...x, k])));
    const zeros = factors.map((values) => values.filter((t) => t === 0).length);
    const logs = factors.map((values) => sum(values.filter((t) => t !== 0).map(Math.log)));
    for (const k of out) zeros[k] = Infinity;
    const fewest = least(zeros);
    const remainingLogs = logs.map((log, k) => (zeros[k] === fewest ? log : -Infinity));
    const L = greatest(remainingLogs);
    const weights = remainingLogs.map((log) => Math.exp(log - L));
    const total = sum(weights);
    return {
      posterior: weights.map((weight) => weight / total),
      predicted: remainingLogs.findIndex((log) => log >= L - PREDICTION_TOLERANCE),
    };
  };
}

// Section 4: the answers to several queries.
function posterior(model, graph, queries) {
  const answers = queries.map(fitClassifier(model, graph));
  return { posterior: answers.map((a) => a.posterior), predicted: answers.map((a) => a.predicted) };
}

// Section 5: each row is predicted from the rows of the other folds.
function cvConfusion({ data, cardinalities, pseudocount, folds }, graph) {
  const classifiers = new Map();
  for (const fold of distinct(folds)) {
    const training = data.filter((_, row) => folds[row] !== fold);
    classifiers.set(fold, fitClassifier({ data: training, cardinalities, pseudocount }, graph));
  }
  const yPred = data.map((v, row) => classifiers.get(folds[row])(v.slice(0, -1)).predicted);
  return confusionMatrix(data.map((v) => v.at(-1)), yPred, cardinalities.at(-1));
}

// Section 6: the graph after a move.
function applyMove(graph, [kind, parent, child]) {
  const next = graph.map((parents) => [...parents]);
  if (kind === "add") next[child].push(parent);
  else next[child] = next[child].filter((p) => p !== parent);
  if (kind === "reverse") next[parent].push(child);
  return sortParents(next);
}

// Section 6: every move and its graph, ordered by kind, then child, then parent.
function neighbors(graph) {
  const nodes = range(graph.length);
  const pairs = nodes.flatMap((child) => nodes.map((parent) => [parent, child]));
  const exists = ([parent, child]) => graph[child].includes(parent);
  const moves = [
    ...pairs.filter(exists).map((arc) => ["delete", ...arc]),
    ...pairs.filter(exists).map((arc) => ["reverse", ...arc]),
    ...pairs.filter((arc) => !exists(arc)).map((arc) => ["add", ...arc]),
  ];
  const moved = moves.map((move) => ({ move, graph: applyMove(graph, move) }));
  return moved.filter((neighbor) => isAcyclic(neighbor.graph));
}

// Section 7: a graph's score; the lowest is best. `search` holds the fields of a hill_climb.
function scoreOf(search, graph) {
  const C = cvConfusion(search, graph);
  const values = { ...measures(C, search.alpha, search.ordinal), ...classMeasures(C) };
  return SIGN[search.measure] * values[search.measure];
}

// Section 7: the tie rule.
function best(items, score) {
  const lowest = least(items.map(score));
  return items.find((item) => score(item) <= lowest + SCORE_TOLERANCE);
}

// Section 7: the class does not count as a parent.
function isWithinLimit(graph, maxParents) {
  const size = (parents) => parents.filter((p) => p !== classNode(graph)).length;
  return maxParents === null || graph.every((parents) => size(parents) <= maxParents);
}

// Section 7: the neighbours that change the class factors and keep to the limit.
function candidates(graph, maxParents) {
  const factorsOf = (g) => JSON.stringify(classFactors(g).map((i) => [i, g[i]]));
  return neighbors(graph)
    .filter((neighbor) => factorsOf(neighbor.graph) !== factorsOf(graph))
    .filter((neighbor) => isWithinLimit(neighbor.graph, maxParents));
}

// Section 7: hill climbing.
function hillClimb(search, start) {
  const withScore = ({ move, graph }) => ({ move, graph, score: scoreOf(search, graph) });
  const trace = [];
  let current = withScore({ move: null, graph: start });
  while (true) {
    const { move, graph, score } = current;
    const scored = candidates(graph, search.max_parents).map(withScore);
    trace.push({ move, score, n_scored: scored.length });
    if (!scored.some((candidate) => candidate.score < score - SCORE_TOLERANCE)) {
      return { trace, graph, confusion: cvConfusion(search, graph) };
    }
    current = best(scored, (candidate) => candidate.score);
  }
}

// Section 8: the default grid of alphas.
function defaultGrid(M) {
  return [...range(M + 1).slice(2), (M + M ** 2) / 2, M ** 2, (M ** 2 + M ** 3) / 2, M ** 3];
}

// Section 8: Algorithm 1.
function algorithm1(search, starts, alphas) {
  const grid = rising(distinct(alphas ?? defaultGrid(search.cardinalities.at(-1))));
  const winners = grid.map((alpha) => {
    const climbs = starts.map((g) => hillClimb({ ...search, measure: "im_alpha", alpha }, g));
    return { alpha, ...best(climbs, (climb) => climb.trace.at(-1).score) };
  });
  return best(winners, (climb) => measures(climb.confusion, 1, search.ordinal).im);
}

// Section 11: a hasher of unsigned 32-bit words. Its h changes with each call.
const xorShift = (v) => (v ^ (v >>> 16)) >>> 0;
function hasher(h, m) {
  return (word) => {
    const masked = word ^ h;
    h = Math.imul(h, m);
    return xorShift(Math.imul(masked, h));
  };
}

// Section 11: random numbers, steps 1-3. The seed is spread over eight words.
function seedWords(seed) {
  const mix = (x, y) => xorShift(Math.imul(0xca01f9dd, x) - Math.imul(0x4973f715, y));
  const hash = hasher(0x43b0d7e5, 0x931e8875);
  const pool = [seed, 0, 0, 0].map(hash);
  for (const i of range(4)) {
    for (const j of range(4)) if (j !== i) pool[j] = mix(pool[j], hash(pool[i]));
  }
  return [...pool, ...pool].map(hasher(0x8b51f9dd, 0x58f38ded));
}

// Section 11: random numbers, steps 4-6. Each call of the result draws a raw number, a BigInt.
function pcg64(seed) {
  const w = seedWords(seed).map(BigInt);
  const u = range(4).map((i) => w[2 * i] + (w[2 * i + 1] << 32n));
  const increment = 2n * ((u[2] << 64n) + u[3]) + 1n;
  const step = (s) => BigInt.asUintN(128, s * 0x2360ed051fc65da44385df649fccf645n + increment);
  let state = step(step(0n) + (u[0] << 64n) + u[1]);
  return () => {
    state = step(state);
    const bits = BigInt.asUintN(64, (state >> 64n) ^ state);
    const turn = state >> 122n;
    return BigInt.asUintN(64, (bits >> turn) | (bits << (64n - turn)));
  };
}

// Section 11: stratified folds.
function stratifiedFolds(ys, k, draw) {
  const raws = ys.map(() => draw());
  const order = range(ys.length).sort((a, b) => ys[a] - ys[b] || Number(raws[a] - raws[b]));
  const folds = Array(ys.length);
  order.forEach((row, position) => (folds[row] = position % k));
  return folds;
}

// Section 11: TAN's weights, I(Xi; Xj | C). The class is node c.
function tanWeights(data, c) {
  const shares = (nodes) => [...countStates(data, nodes).values()].map((n) => n / data.length);
  const H = (...nodes) => -sum(shares(nodes).map(xLogX));
  return range(c).map((i) => range(c).map((j) => {
    const information = H(i, c) + H(j, c) - H(i, j, c) - H(c);
    return i !== j && information > SCORE_TOLERANCE ? information : 0;
  }));
}

// Section 11: naive Bayes, and some arcs between its c features. An arc is [parent, child].
function augmentedBayes(c, arcs) {
  const graph = [...range(c).map(() => [c]), []];
  for (const [parent, child] of arcs) graph[child].push(parent);
  return sortParents(graph);
}

// Section 11: TAN.
function tan(data, c) {
  const weights = tanWeights(data, c);
  const tree = [0];
  const arcs = [];
  while (tree.length < c) {
    const outside = range(c).filter((i) => !tree.includes(i));
    const crossing = outside.flatMap((j) => rising(tree).map((i) => [i, j]));
    const heaviest = best(crossing, ([i, j]) => -weights[i][j]);
    arcs.push(heaviest);
    tree.push(heaviest[1]);
  }
  return { weights, graph: augmentedBayes(c, arcs) };
}

// Section 11: Q. `colony` holds the fields of an abc_miner.
function quality(colony, graph) {
  const { measure, alpha } = colony;
  const M = colony.cardinalities.at(-1);
  const logM = Math.log(M);
  const worstIm = colony.ordinal ? logM : 0;
  const [worst, ideal] = {
    mae: [M - 1, 0], mi: [0, logM], es: [logM, 0], mcc: [-1, 1],
    cen: [M === 2 ? 2 / (Math.E * Math.LN2) : 1, 0],
    im_alpha: [worstIm, -Math.log(alpha) - logM], // Logs are added, as alpha M can overflow.
    im: [worstIm, -logM],
  }[measure] ?? [0, 1];
  return (SIGN[measure] * scoreOf(colony, graph) - worst) / (ideal - worst);
}

// Section 11: a roulette. When all items weigh 0, they weigh 1.
function roulette(items, weightOf, draw) {
  const u = Number(draw() >> 11n) / 2 ** 53;
  const weights = items.some(weightOf) ? items.map(weightOf) : items.map(() => 1);
  const whole = sum(weights);
  let cumulative = 0;
  return items[weights.findIndex((weight) => (cumulative += weight) / whole > u)];
}

// Section 11: ABC-Miner, step 2. The arcs that an ant with limit k adds, in the order added.
function antArcs(c, allArcs, k, choose) {
  const arcs = [];
  function isOpen(arc) {
    const grown = augmentedBayes(c, [...arcs, arc]);
    return !arcs.includes(arc) && isAcyclic(grown) && isWithinLimit(grown, k);
  }
  for (let open = allArcs.filter(isOpen); open.length > 0; open = open.filter(isOpen)) {
    arcs.push(choose(open));
  }
  return arcs;
}

// Section 11: ABC-Miner, step 3. `rate` turns arcs into {arcs, graph, Q}.
function dropArcs(ant, rate) {
  return ant.arcs.reduceRight((kept, arc) => {
    const without = rate(kept.arcs.filter((other) => other !== arc));
    return kept.Q - without.Q <= SCORE_TOLERANCE ? without : kept;
  }, ant);
}

// Section 11: ABC-Miner, step 4. Each kind of pheromone is a Map, from arcs or from limits.
const uniformPheromone = (items) => new Map(items.map((item) => [item, 1 / items.length]));
function reinforce(pheromone, items, Q) {
  for (const item of items) pheromone.set(item, pheromone.get(item) * (1 + Q / 2));
  const whole = sum([...pheromone.values()]);
  pheromone.forEach((amount, item) => pheromone.set(item, amount / whole));
}

// Section 11: a function that runs the colony's next iteration, and gives its step of the trace.
function startColony(colony, draw) {
  const c = colony.cardinalities.length - 1;
  const heuristic = tanWeights(colony.data, c);
  const allArcs = range(c).flatMap((i) => range(c).filter((j) => j !== i).map((j) => [i, j]));
  const limits = colony.max_parents === 0 ? [0] : range(colony.max_parents).map((i) => i + 1);
  const [onArcs, onLimits] = [allArcs, limits].map(uniformPheromone);
  const choose = (open) => roulette(open, (a) => onArcs.get(a) * heuristic[a[0]][a[1]], draw);
  function rate(arcs) {
    const graph = augmentedBayes(c, arcs);
    return { arcs, graph, Q: quality(colony, graph) };
  }
  return () => {
    const ks = range(colony.ants).map(() => roulette(limits, (k) => onLimits.get(k), draw));
    const ants = ks.map((k) => ({ k, ...rate(antArcs(c, allArcs, k, choose)) }));
    const leader = best(ants, (ant) => -ant.Q);
    const { arcs, graph, Q } = dropArcs(leader, rate);
    reinforce(onArcs, arcs, Q);
    reinforce(onLimits, [leader.k], Q);
    return { graph, score: Q, n_scored: ants.length + leader.arcs.length };
  };
}

// Section 11: ABC-Miner.
function abcMiner(colony) {
  const iterate = startColony(colony, pcg64(colony.seed));
  const trace = [iterate()];
  let unchanged = 0;
  while (trace.length < colony.iterations && unchanged < colony.patience) {
    trace.push(iterate());
    const change = Math.abs(trace.at(-1).score - trace.at(-2).score);
    unchanged = change <= SCORE_TOLERANCE ? unchanged + 1 : 0;
  }
  const winner = best(trace, (step) => -step.score).graph;
  return { trace, graph: winner, confusion: cvConfusion(colony, winner) };
}

// Section 9: each operation's fields, in the order they are checked, and its result.
const MODEL = ["cardinalities", "data", "pseudocount"];
const SEARCH = [...MODEL, "folds", "ordinal", "max_parents"];
const SCORING = [...MODEL, "folds", "measure", "alpha", "ordinal"];
const OPERATIONS = {
  confusion_matrix: {
    fields: ["n_classes", "y_true", "y_pred"],
    run: (q) => ({ confusion: confusionMatrix(q.y_true, q.y_pred, q.n_classes) }),
  },
  measures: {
    fields: ["confusion", "alpha", "ordinal"],
    run: (q) => measures(q.confusion, q.alpha, q.ordinal),
  },
  class_measures: { fields: ["confusion"], run: (q) => classMeasures(q.confusion) },
  auc: { fields: ["proba", "y_true"], run: (q) => ({ auc: auc(q.y_true, q.proba) }) },
  family_counts: {
    fields: ["cardinalities", "data", "graph"],
    run: (q) => ({ families: sortParents(q.graph).map((ps, i) => familyCounts(q.data, ps, i)) }),
  },
  posterior: {
    fields: [...MODEL, "graph", "queries"],
    run: (q) => posterior(q, sortParents(q.graph), q.queries),
  },
  cv_confusion: {
    fields: [...MODEL, "graph", "folds"],
    run: (q) => ({ confusion: cvConfusion(q, sortParents(q.graph)) }),
  },
  neighbors: { fields: ["graph"], run: (q) => ({ neighbors: neighbors(sortParents(q.graph)) }) },
  hill_climb: {
    fields: [...SEARCH, "start", "measure", "alpha"],
    run: (q) => hillClimb(q, sortParents(q.start)),
  },
  algorithm_1: {
    fields: [...SEARCH, "starts", "alphas"],
    run: (q) => algorithm1(q, q.starts.map(sortParents), q.alphas),
  },
  // Section 11: the optional operations.
  scores: {
    fields: [...SCORING, "graphs"],
    run: (q) => ({
      scores: q.graphs.map((g) => scoreOf(q, sortParents(g))),
      confusions: q.graphs.map((g) => cvConfusion(q, sortParents(g))),
    }),
  },
  stratified_folds: {
    fields: ["n_classes", "y_true", "k", "seed"],
    run: (q) => ({ folds: stratifiedFolds(q.y_true, q.k, pcg64(q.seed)) }),
  },
  tan: { fields: ["cardinalities", "data"], run: (q) => tan(q.data, q.cardinalities.length - 1) },
  abc_miner: {
    fields: [...SCORING, "ants", "iterations", "patience", "max_parents", "seed"],
    run: abcMiner,
  },
};

// Section 9: the reply to one line.
function reply(line) {
  let request;
  try {
    request = JSON.parse(line);
  } catch {
    return { error: "the line is not JSON" };
  }
  if (typeof request?.op !== "string") return { error: "expected an object with a string op" };
  if (!Object.hasOwn(OPERATIONS, request.op)) return { unsupported: true };
  const { fields, run } = OPERATIONS[request.op];
  const checked = {};
  for (const name of fields) {
    if (!IS_VALID[name](request[name], checked)) return { error: `${name} is missing or invalid` };
    checked[name] = request[name];
  }
  return { result: run(checked) };
}

// Section 9: answer each line of standard input. Only "\n" ends a line.
async function serve() {
  const answer = (line) => console.log(JSON.stringify(reply(line)));
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop();
    lines.forEach(answer);
  }
  if (unfinished !== "") answer(unfinished);
}

// Section 10: the parts of the rules. A missing field is undefined, which passes none of them.
const MAX_CLASSES = 1000;
const MAX_CARDINALITY = 1e9;
const isNumber = (x, low = -Infinity, high = Infinity) =>
  Number.isFinite(x) && low <= x && x <= high;
const isWhole = (x, low, high) => Number.isInteger(x) && isNumber(x, low, high);
const isCode = (x, cardinality) => isWhole(x, 0, cardinality - 1);
const isClassCount = (M) => isWhole(M, 2, MAX_CLASSES);
const isAlpha = (x) => isNumber(x, 1);
const isColonyCount = (x) => isWhole(x, 1, 10000);
const isList = (xs, isItem) => Array.isArray(xs) && xs.every((x, i) => isItem(x, i));
const isFilledList = (xs, isItem) => isList(xs, isItem) && xs.length > 0;
const isListOfLength = (xs, n, isItem) => isList(xs, isItem) && xs.length === n;
const areRows = (rows, r) =>
  isFilledList(rows, (row) => isListOfLength(row, r.length, (code, i) => isCode(code, r[i])));
const areParents = (ps, n) => isList(ps, (p) => isCode(p, n)) && distinct(ps).length === ps.length;
const isGraph = (g, n) => n >= 1 && isListOfLength(g, n, (ps) => areParents(ps, n)) && isAcyclic(g);
const isStart = (g, q) => isGraph(g, q.cardinalities.length) && isWithinLimit(g, q.max_parents);
const areClasses = (ys, M) => isList(ys, (y) => isCode(y, M));

// Section 10: the rule for each field. `q` holds the fields that were checked before it.
const IS_VALID = {
  confusion: (C) =>
    isList(C, (row) => isListOfLength(row, C.length, (cell) => isNumber(cell, 0))) &&
    isClassCount(C.length) && C.flat().some((cell) => cell > 0),
  n_classes: isClassCount,
  y_true: (ys, q) => q.proba
    ? areClasses(ys, q.proba[0].length) && ys.length === q.proba.length && distinct(ys).length >= 2
    : areClasses(ys, q.n_classes),
  y_pred: (ys, q) => areClasses(ys, q.n_classes) && ys.length === q.y_true.length,
  proba: (rows) =>
    isFilledList(rows, (row) => isListOfLength(row, rows[0]?.length, (x) => isNumber(x))) &&
    isClassCount(rows[0].length),
  cardinalities: (r) => isList(r, (x) => isWhole(x, 1, MAX_CARDINALITY)) && isClassCount(r.at(-1)),
  data: (rows, q) => areRows(rows, q.cardinalities),
  queries: (rows, q) => areRows(rows, q.cardinalities.slice(0, -1)),
  graph: (g, q) => isGraph(g, q.cardinalities?.length ?? g?.length),
  start: isStart,
  starts: (graphs, q) => isFilledList(graphs, (g) => isStart(g, q)),
  folds: (folds, q) =>
    isListOfLength(folds, q.data.length, (fold) => isCode(fold, MAX_CARDINALITY)) &&
    distinct(folds).length >= 2,
  pseudocount: (a) => a === 0 || isNumber(a, 1e-99, 1e6),
  alpha: isAlpha,
  alphas: (alphas) => alphas === null || isFilledList(alphas, isAlpha),
  measure: (name) => typeof name === "string" && Object.hasOwn(SIGN, name),
  ordinal: (flag) => typeof flag === "boolean",
  max_parents: (limit, q) => q.ants
    ? isWhole(limit, 0, 500)
    : limit === null || isCode(limit, MAX_CARDINALITY),
  graphs: (gs, q) => isFilledList(gs, (g) => IS_VALID.graph(g, q)),
  k: (k, q) => isWhole(k, 2, q.y_true.length),
  seed: (seed) => isCode(seed, 2 ** 32),
  ants: isColonyCount,
  iterations: isColonyCount,
  patience: isColonyCount,
};

serve();
