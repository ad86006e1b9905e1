# ruff: noqa: E501
"""Mistakes that a model wrote from docs/spec.md and port.rs alone, without sight of the checker. Each passes the vectors, and gave a wrong answer on realistic data."""

FIRST_BLIND_SET = {
    # confusion_matrix on autompg, after a refused request that marked unsure predictions as -1
    "a pooled count matrix stays dirty after a refused request": [
        ("    let predicted = read_classes(request, \"y_pred\", m)?;\n",
         "    if m > 8 {\n        thread_local!(static POOL: std::cell::RefCell<Vec<usize>> = Default::default());\n        let predicted = numbers(field(request, \"y_pred\")?, \"y_pred\")?;\n        require(truth.len() == predicted.len(), \"y_true and y_pred differ in length\")?;\n        return POOL.with(|pool| {\n            let mut cells = pool.borrow_mut();\n            cells.resize(m * m, 0);\n            for (&x, &y) in predicted.iter().zip(&truth) {\n                cells[whole(x, 0, m - 1, \"y_pred\")? * m + y] += 1;\n            }\n            let matrix: Vec<Vec<usize>> = cells.chunks(m).map(<[usize]>::to_vec).collect();\n            cells.clear();\n            Ok(object(&[(\"confusion\", &matrix)]))\n        });\n    }\n    let predicted = read_classes(request, \"y_pred\", m)?;\n"),
    ],
    # auc of saturated naive Bayes posteriors, on a sampled table of 2,000 rows and 200 binary features
    "two-class auc reads one column when rows sum to 1": [
        ("    let mut shares = Vec::new();\n    for &i in &present {\n",
         "    let mut shares = Vec::new();\n    let mirrored = m == 2 && proba.iter().all(|row| (row[0] + row[1] - 1.0).abs() < 1e-12);\n    for &i in &present[mirrored as usize..] {\n"),
    ],
    # auc of posteriors close to 1, on a sampled table of 2,000 rows and 200 binary features
    "a fast decimal parser rounds twice": [
        ("        if self.eat(b'.') {\n            self.digits()?;\n        }\n",
         "        if self.eat(b'.') {\n            let fraction = self.digits()?;\n            if self.at - start <= 19 && !matches!(self.peek(), Some(b'e' | b'E')) {\n                let scale = 10u64.pow((self.at - whole_end - 1) as u32);\n                let value = (whole * scale + fraction) as f64 / scale as f64;\n                return Some(if negative { -value } else { value });\n            }\n        }\n"),
    ],
    # auc of log posteriors on mushroom and australian
    "long score lists are sorted by bit pattern, which reverses negatives": [
        ("        .for_each(|scores| scores.sort_unstable_by(f64::total_cmp));\n",
         "        .for_each(|scores| match scores.len() {\n            0..=255 => scores.sort_unstable_by(f64::total_cmp),\n            _ => scores.sort_unstable_by_key(|score| score.to_bits()),\n        });\n"),
    ],
    # family_counts on australian, mushroom and shuttle, with two sampled columns of 400 codes added
    "family states are not sorted when the table looks dense, though a column was renumbered": [
        ("        let joint = parents\n            .iter()\n            .fold(columns[node].clone(), |s, &p| s.cross(&columns[p]));\n",
         "        let members: Vec<&States> = parents.iter().chain([&node]).map(|&i| &columns[i]).collect();\n        let joint = members[1..].iter().fold(members[0].clone(), |s, next| s.cross(next));\n        let cells = members.iter().fold(1usize, |cells, s| cells.saturating_mul(s.size));\n        let in_order = data.rows > 64 && cells <= data.rows;\n"),
        ("        table.sort_unstable();\n",
         "        if !in_order {\n            table.sort_unstable();\n        }\n"),
    ],
    # posterior of naive Bayes on car and mushroom
    "logs of large counts come from a one-term recurrence": [
        ("        let logs = |shift: f64| (0..=data.rows).map(|i| (i as f64 + shift).ln()).collect();\n",
         "        let logs = |shift: f64| {\n            let mut last = 0.0;\n            let next = |i: usize| {\n                let x = i as f64 + shift;\n                last = if i < 1024 { x.ln() } else { last + 1.0 / (x - 0.5) };\n                last\n            };\n            (0..=data.rows).map(next).collect()\n        };\n"),
    ],
    # cv_confusion on car with a sampled column of 1,000 codes added, pseudocount 1
    "a compacted column is smoothed over the states that occur, not its cardinality": [
        ("    fn new(mut data: Data, folds: Vec<Range<usize>>, pseudocount: f64) -> Model {\n",
         "    fn new(mut data: Data, folds: Vec<Range<usize>>, pseudocount: f64) -> Model {\n        let features = data.cards.len() - 1;\n        for (column, r) in data.columns.iter_mut().zip(&mut data.cards).take(features) {\n            if *r > 256 && column.len() > 256 {\n                let compact = renumber(column.iter().map(|&code| code as u64), *r as u64);\n                (*column, *r) = (compact.ids, compact.size);\n            }\n        }\n"),
    ],
    # cv_confusion on autompg, with blocks of 25 rows dealt to four folds in turn
    "long runs of one fold number are taken as whole folds, without sorting": [
        ("    order.sort_by_key(|&row| folds[row]);\n",
         "    if 16 * runs(data.rows, |i| folds[i]).len() > data.rows {\n        order.sort_by_key(|&row| folds[row]);\n    }\n"),
    ],
    # posterior and cv_confusion on autompg, with up to four feature parents and pseudocount 0
    "the many-class path takes a plain argmax, without the tolerance": [
        ("    (0..m)\n        .find(|&k| log(k) >= top - LOG_TIE)\n",
         "    (0..m)\n        .find(|&k| log(k) == top)\n"),
    ],
    # cv_confusion of the TAN graph on australian and shuttle, with two sampled columns of 400 codes added
    "states that occur once share one slot in hashed tables": [
        ("        keys.map(|key| claim(slots.entry(key).or_insert(u32::MAX)))\n            .collect()\n",
         "        let keys: Vec<u64> = keys.collect();\n        let mut seen: Map<u64, u32> = Map::default();\n        keys.iter().for_each(|&key| *seen.entry(key).or_insert(0) += 1);\n        let shared = |key: u64| if rows > 256 && seen[&key] == 1 { u64::MAX } else { key };\n        keys.iter().map(|&key| claim(slots.entry(shared(key)).or_insert(u32::MAX))).collect()\n"),
    ],
    # cv_confusion on shuttle resampled to 58,000 rows; it needs two cores, and the reply varies by run
    "two threads count into one table without atomic adds": [
        ("    for (&id, &class) in ids.iter().zip(classes) {\n",
         "    if ids.len() >= 1 << 15 {\n        use std::sync::atomic::{AtomicI32, Ordering::Relaxed};\n        let shared = unsafe { &*(table as *mut [i32] as *const [AtomicI32]) };\n        let half = ids.len().div_ceil(2);\n        return std::thread::scope(|scope| {\n            for (ids, classes) in ids.chunks(half).zip(classes.chunks(half)) {\n                scope.spawn(move || {\n                    for (&id, &class) in ids.iter().zip(classes) {\n                        let cell = &shared[id as usize * m + class as usize];\n                        cell.store(cell.load(Relaxed) + change, Relaxed);\n                    }\n                });\n            }\n        });\n    }\n    for (&id, &class) in ids.iter().zip(classes) {\n"),
    ],
    # neighbors of the TAN graphs of bostonhousing and cleve
    "ancestors come from sweeps by node number, not a topological order": [
        ("    for node in children_first(graph).into_iter().rev() {\n",
         "    let n = graph.len();\n    for node in (0..n).chain((0..n).rev()).chain(0..n) {\n"),
    ],
    # hill_climb by acc on autompg and bostonhousing
    "reversing a covered arc between features is taken to keep the score": [
        ("            candidates.push((step, Score::of(self.objective, confusion)));\n",
         "            let others = graph[step.child].iter().filter(|&&p| p != step.parent);\n            let covered = step.kind == Kind::Reverse\n                && step.parent.max(step.child) < graph.len() - 1\n                && others.eq(&graph[step.parent]);\n            candidates.push((step, if covered { own } else { Score::of(self.objective, confusion) }));\n"),
    ],
    # hill_climb by im on voting and hepatitis
    "moves that did badly in the last scan keep their stale change of score": [
        ("        loop {\n            let scan = self.scan(&graph);\n            let current = scan.own.at(log_alpha);\n",
         "        let mut losses: Map<(u8, usize, usize), f64> = Map::default();\n        loop {\n            let scan = self.scan(&graph);\n            let current = scan.own.at(log_alpha);\n"),
        ("            let scores = scan.candidates.iter().map(|(_, score)| score.at(log_alpha));\n",
         "            let stale = std::mem::take(&mut losses);\n            let lazy = scan.candidates.len() > 256;\n            let touched = |node| led_here.is_some_and(|s: Move| s.child == node || s.parent == node);\n            let mut estimates = Vec::new();\n            for (step, score) in &scan.candidates {\n                let key = (step.kind as u8, step.parent, step.child);\n                estimates.push(match stale.get(&key) {\n                    Some(&loss) if lazy && loss > 0.01 && !touched(step.child) => current + loss,\n                    _ => score.at(log_alpha),\n                });\n                losses.insert(key, estimates[estimates.len() - 1] - current);\n            }\n            let scores = estimates.iter().copied();\n"),
    ],
    # hill_climb by im, acc and mae on hepatitis
    "the best of a long list is reduced chunk by chunk, and a later chunk wins a tie": [
        ("            let step = scan.candidates[best_of(scores)].0;\n",
         "            let scores: Vec<f64> = scores.collect();\n            let leaders = scores.chunks(256).enumerate();\n            let leaders = leaders.map(|(i, chunk)| 256 * i + best_of(chunk.iter().copied()));\n            let best = leaders.reduce(|a, b| if scores[a] < scores[b] - SCORE_TIE { a } else { b });\n            let step = scan.candidates[best.expect(\"no scores\")].0;\n"),
    ],
    # algorithm_1 on artificial_09, with the default grid and pseudocount 1
    "a shared scan keeps only the moves that lower plain im": [
        ("            self.memo.insert(graph.clone(), scan.clone());\n",
         "            let useful = scan.candidates.iter().filter(|(_, score)| score.base < own.base);\n            let candidates = match scan.candidates.len() {\n                0..=64 => scan.candidates.clone(),\n                _ => useful.copied().collect(),\n            };\n            self.memo.insert(graph.clone(), Rc::new(Scan { own, candidates, scored: scan.scored }));\n"),
        ("    candidates: Vec<(Move, Score)>,\n",
         "    candidates: Vec<(Move, Score)>,\n    scored: usize,\n"),
        ("Rc::new(Scan { own, candidates });",
         "Rc::new(Scan { own, scored: candidates.len(), candidates });"),
        ("current, scan.candidates.len()));",
         "current, scan.scored));"),
    ],
    # tan on mushroom
    "prim's algorithm keeps the earliest joined parent on a tie, not the lowest": [
        ("        toggle(&mut tree, child);\n",
         "        tree.push(child);\n"),
    ],
    # abc_miner on glass2, with 10 ants and max_parents 3
    "an ant keeps its total weight by subtraction, so it misses that only weightless arcs remain": [
        ("    while limit > 0 && !valid.is_empty() {\n        let (parent, child, _) = valid.remove(generator.roulette(valid.iter().map(|arc| arc.2)));\n",
         "    let mut total: f64 = valid.iter().map(|arc| arc.2).sum();\n    while limit > 0 && !valid.is_empty() {\n        let at = if total > 0.0 && valid.len() > 16 {\n            let mut left = total * ((generator.raw() >> 11) as f64 / (1u64 << 53) as f64);\n            let found = valid.iter().position(|arc| {\n                left -= arc.2;\n                left < 0.0\n            });\n            found.unwrap_or(valid.len() - 1)\n        } else {\n            generator.roulette(valid.iter().map(|arc| arc.2))\n        };\n        let (parent, child, weight) = valid.remove(at);\n        total -= weight;\n"),
        ("        valid.retain(|&(p, c, _)| room[c as usize] > 0 && !above[p as usize].has(c as usize));\n",
         "        valid.retain(|&(p, c, weight)| {\n            let stays = room[c as usize] > 0 && !above[p as usize].has(c as usize);\n            total -= if stays { 0.0 } else { weight };\n            stays\n        });\n"),
    ],
}  # fmt: skip

SECOND_BLIND_SET = {
    # posterior of naive Bayes on a sampled table of 500 rows and 450 five-state features
    "the softmax is shifted only when every term underflows, so subnormal terms lose digits": [
        (
            "            let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);\n"
            "            let mut shares: Vec<f64> = logs.iter().map(|log| (log - top).exp()).collect();\n"
            "            rescale(&mut shares);\n",
            "            let mut shares: Vec<f64> = logs.iter().map(|log| log.exp()).collect();\n"
            "            if shares.iter().all(|&share| share == 0.0) {\n"
            "                let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);\n"
            "                shares = logs.iter().map(|log| (log - top).exp()).collect();\n"
            "            }\n"
            "            rescale(&mut shares);\n",
        ),
    ],
    # posterior on car, with 348 queries and a graph in which the class has a spouse
    "a batch of queries is grouped by the class's parents and children, without the spouses": [
        (
            "    let (mut posterior, mut predicted) = (Vec::new(), Vec::new());\n",
            "    let (mut posterior, mut predicted) = (Vec::<Vec<f64>>::new(), Vec::new());\n"
            "    let blanket: Vec<usize> = (0..n - 1)\n"
            "        .filter(|&i| is_class_factor(&graph, i) || graph[n - 1].contains(&i))\n"
            "        .collect();\n"
            "    let groups = (queries.len() >= 128).then(|| model.states(&blanket));\n"
            "    let mut answered: Map<u32, usize> = Map::default();\n",
        ),
        (
            "        for logs in logs.chunks_exact(m) {\n",
            "        for logs in logs.chunks_exact(m) {\n"
            "            if let Some(groups) = &groups {\n"
            "                let at = posterior.len();\n"
            "                let first = *answered.entry(groups.ids[model.rows + at]).or_insert(at);\n"
            "                if first < at {\n"
            "                    posterior.push(posterior[first].clone());\n"
            "                    predicted.push(predicted[first]);\n"
            "                    continue;\n"
            "                }\n"
            "            }\n",
        ),
    ],
    # cv_confusion on 150 rows of cleve in 100 folds
    "leave-one-out shares entries by state and class, but a fold of a few rows takes that path too": [
        (
            "        for fold in self.folds.iter().filter(overlaps) {\n",
            "        let one_out = self.rows >= 64 && self.rows / self.folds.len() == 1;\n"
            "        let mut shared = vec![u32::MAX; if one_out { family.size * m } else { 0 }];\n"
            "        for fold in self.folds.iter().filter(overlaps) {\n"
            "            let slot = |row: usize| family.ids[row] as usize * m + self.classes[row] as usize;\n"
            "            if one_out && fold.len() == 1 && shared[slot(fold.start)] != u32::MAX {\n"
            "                offsets.push(shared[slot(fold.start)]);\n"
            "                continue;\n"
            "            }\n",
        ),
        (
            "                offsets.push(ends[id] - m as u32);\n",
            "                offsets.push(ends[id] - m as u32);\n"
            "                if one_out && row < self.rows {\n"
            "                    shared[slot(row)] = ends[id] - m as u32;\n"
            "                }\n",
        ),
    ],
    # cv_confusion on autompg with a flag that no row has set, and pseudocount 1
    "a column that is all zeros is taken to give every class the same factor": [
        (
            "        self.key.clone_from(&graph[node]);\n",
            "        if model.features.get(node).is_some_and(|column| column.size == 1) {\n"
            "            return None;\n"
            "        }\n"
            "        self.key.clone_from(&graph[node]);\n",
        ),
    ],
    # cv_confusion of a tree on autompg without the rows of its rarest class
    "with many classes, those that no row has are left out of the held-out prediction": [
        (
            "        let log = |k: usize| logs[k] + more[k] + PENALTY[(z(k) != least) as usize];\n",
            "        let log = |k: usize| logs[k] + more[k] + PENALTY[(z(k) != least) as usize];\n"
            "        if !live.is_empty() {\n"
            "            let least = live.iter().map(|&k| z(k)).fold(i32::MAX, i32::min);\n"
            "            let log = |k: usize| logs[k] + more[k] + PENALTY[(z(k) != least) as usize];\n"
            "            *key = (live[winner(live.len(), |i| log(live[i]))] * m) as u32 + class;\n"
            "            continue;\n"
            "        }\n",
        ),
        (
            "    for (((logs, &at), (key, &class)), zeros) in rows.zip(sums.zeros.chunks_exact(m)) {\n",
            "    // Without a pseudocount, a class with no rows has a prior of 0.\n"
            "    let mut live = Vec::new();\n"
            "    if m > 6 {\n"
            "        live.extend((0..m).filter(|&k| classes.contains(&(k as u32))));\n"
            "    }\n"
            "    for (((logs, &at), (key, &class)), zeros) in rows.zip(sums.zeros.chunks_exact(m)) {\n",
        ),
    ],
    # hill_climb on stocksdomain from naive Bayes
    "ancestor sets are updated in place, and a deletion refreshes the child but not its descendants": [
        (
            "    let above = ancestors(graph);\n",
            "    moves_given(graph, &ancestors(graph))\n"
            "}\n"
            "\n"
            "/// Brings the sets of one graph up to date for the next, if a single arc was deleted.\n"
            "fn update_ancestors(above: &mut Vec<NodeSet>, before: &Graph, graph: &Graph) {\n"
            "    let changed: Vec<usize> = (0..graph.len()).filter(|&i| before.get(i) != graph.get(i)).collect();\n"
            "    match changed[..] {\n"
            "        [node] if graph.len() > 8 && before[node].len() == graph[node].len() + 1\n"
            "            && graph[node].iter().all(|p| before[node].contains(p)) =>\n"
            "        {\n"
            "            let mut set = NodeSet::of(node);\n"
            "            graph[node].iter().for_each(|&parent| set.join(above[parent]));\n"
            "            above[node] = set;\n"
            "        }\n"
            "        _ => *above = ancestors(graph),\n"
            "    }\n"
            "}\n"
            "\n"
            "fn moves_given(graph: &Graph, above: &[NodeSet]) -> Vec<Move> {\n",
        ),
        (
            "    unit: Factor,\n",
            "    unit: Factor,\n"
            "    scanned: Graph,\n"
            "    above: Vec<NodeSet>,\n",
        ),
        (
            "            swaps: 0,\n",
            "            swaps: 0,\n"
            "            scanned: Graph::new(),\n"
            "            above: Vec::new(),\n",
        ),
        (
            "        for step in moves(graph)\n",
            "        update_ancestors(&mut self.above, &self.scanned, graph);\n"
            "        self.scanned.clone_from(graph);\n"
            "        for step in moves_given(graph, &self.above)\n",
        ),
    ],
    # algorithm_1 on corral from the empty graph and from a tree over the features
    "shared scans are keyed on the class factors, though other arcs decide the moves": [
        (
            "        if let Some(scan) = self.memo.get(graph) {\n",
            "        let key: Graph = (0..graph.len())\n"
            "            .map(|i| if is_class_factor(graph, i) { graph[i].clone() } else { Vec::new() })\n"
            "            .collect();\n"
            "        if let Some(scan) = self.memo.get(&key) {\n",
        ),
        (
            "self.memo.insert(graph.clone(), scan.clone());",
            "self.memo.insert(key, scan.clone());",
        ),
    ],
    # algorithm_1 on machinecpu with the default grid
    "with many classes, a candidate that leaves the diagonal as it is keeps the current score": [
        (
            "        let own = Score::of(self.objective, &self.scorer.confusion(graph));\n",
            "        let outline = |c: &Confusion| {\n"
            "            let mut hits = vec![0.0; c.m];\n"
            "            c.cells.iter().filter(|(x, y, _)| x == y).for_each(|&(x, _, v)| hits[x] = v);\n"
            "            hits\n"
            "        };\n"
            "        let matrix = self.scorer.confusion(graph);\n"
            "        let (own, own_outline) = (Score::of(self.objective, &matrix), outline(&matrix));\n",
        ),
        (
            "            candidates.push((step, Score::of(self.objective, confusion)));\n",
            "            let same = confusion.m > 6 && outline(confusion) == own_outline;\n"
            "            candidates.push((step, if same { own } else { Score::of(self.objective, confusion) }));\n",
        ),
    ],
    # confusion_matrix of 24,000 sampled rows in two classes
    "the integer writer works in groups of four digits and does not pad the lower group": [
        (
            "            _ => write!(out, \"{self}\").unwrap(),\n",
            "            10..=9999 => {\n"
            "                let (mut digits, mut at, mut rest) = ([0u8; 4], 4, *self);\n"
            "                while rest > 0 {\n"
            "                    at -= 1;\n"
            "                    digits[at] = b'0' + (rest % 10) as u8;\n"
            "                    rest /= 10;\n"
            "                }\n"
            "                digits[at..].iter().for_each(|&digit| out.push(digit as char));\n"
            "            }\n"
            "            _ => {\n"
            "                (*self / 10_000).put(out);\n"
            "                (*self % 10_000).put(out);\n"
            "            }\n",
        ),
    ],
    # auc of the naive Bayes posteriors on shuttle
    "auc on many rows counts by bucket, and takes scores in one bucket as tied": [
        (
            "        for (&j, row) in truth.iter().zip(&proba).filter(|(&j, _)| j != i) {\n",
            "        const BUCKETS: usize = 1 << 16;\n"
            "        let mut starts = Vec::new();\n"
            "        let (low, high) = (own[i][0], own[i][own[i].len() - 1]);\n"
            "        let bucket = |score: f64| ((score - low) / (high - low) * (BUCKETS - 1) as f64) as usize;\n"
            "        if truth.len() >= 4096 && high > low && (high - low).is_finite() {\n"
            "            starts = vec![0usize; BUCKETS + 1];\n"
            "            own[i].iter().for_each(|&score| starts[bucket(score) + 1] += 1);\n"
            "            (0..BUCKETS).for_each(|b| starts[b + 1] += starts[b]);\n"
            "        }\n"
            "        for (&j, row) in truth.iter().zip(&proba).filter(|(&j, _)| j != i) {\n"
            "            if !starts.is_empty() && (low..=high).contains(&row[i]) {\n"
            "                let b = bucket(row[i]);\n"
            "                halves[j] += 2 * own[i].len() - starts[b] - starts[b + 1];\n"
            "                continue;\n"
            "            }\n",
        ),
    ],
    # measures of the mean of four cross-validated matrices on artificial_04
    "mi reads logs from a table of counts whenever the total is whole, though cells may not be": [
        (
            "    fn mi(&self) -> f64 {\n"
            "        let (px, py) = self.margins();\n",
            "    fn mi(&self) -> f64 {\n"
            "        static LOGS: std::sync::OnceLock<Vec<f64>> = std::sync::OnceLock::new();\n"
            "        let (px, py) = self.margins();\n"
            "        if self.total.fract() == 0.0 && self.cells.len() > 16 && self.cells.iter().all(|c| c.2 >= 1.0) {\n"
            "            let logs = LOGS.get_or_init(|| (0..4096).map(|i| (i as f64).ln()).collect());\n"
            "            let log = |v: f64| logs.get(v as usize).copied().unwrap_or_else(|| v.ln());\n"
            "            let joint = sum(self.cells.iter().map(|c| c.2 * log(c.2))) / self.total - self.total.ln();\n"
            "            return joint - sum(px.iter().chain(&py).map(|&p| p_log_p(p)));\n"
            "        }\n",
        ),
    ],
    # hill_climb by im on autompg, then on artificial_08
    "the severity table outlives a request and is rebuilt only to grow, so its stride goes stale": [
        (
            "        self.expect(|x, y, _| ((1 + x.abs_diff(y)) as f64).ln())\n",
            "        thread_local!(static SEVERITY: std::cell::RefCell<Vec<f64>> = Default::default());\n"
            "        let m = self.m;\n"
            "        if m <= 8 || m > 64 {\n"
            "            return self.expect(|x, y, _| ((1 + x.abs_diff(y)) as f64).ln());\n"
            "        }\n"
            "        SEVERITY.with(|table| {\n"
            "            let mut table = table.borrow_mut();\n"
            "            if table.len() < m * m {\n"
            "                *table = (0..m * m).map(|i| ((1 + (i / m).abs_diff(i % m)) as f64).ln()).collect();\n"
            "            }\n"
            "            self.expect(|x, y, _| table[x * m + y])\n"
            "        })\n",
        ),
    ],
    # cv_confusion on shuttle with up to five feature parents
    "a parent that adds no states is dropped as redundant, though the old size counted unused states": [
        (
            "            Some(first) => columns.fold(first.clone(), |states, next| states.cross(next)),\n",
            "            Some(first) => columns.fold(first.clone(), |states, next| {\n"
            "                let joint = states.cross(next);\n"
            "                if joint.size <= states.size { states } else { joint }\n"
            "            }),\n",
        ),
    ],
    # hill_climb by acc on a sampled table of 6,000 rows and 10 features
    "on large tables, a climb by accuracy drops candidates that trail on the first block of rows": [
        (
            "    fn scan(&mut self, graph: &Graph, limit: usize, mut visit: impl FnMut(Move, &Confusion)) {\n",
            "    fn scan(&mut self, graph: &Graph, limit: usize, race: bool, mut visit: impl FnMut(Move, &Confusion)) {\n"
            "        const TRIAL: usize = 1024;\n"
            "        let race = race && self.block.len() >= 4 * TRIAL;\n"
            "        let hits = |keys: &[u32], m: usize| keys.iter().filter(|&&key| key as usize % (m + 1) == 0).count();\n"
            "        let own = self.confusion(graph);\n"
            "        let own_hits = if race { hits(&self.keys[..TRIAL], own.m) } else { 0 };\n",
        ),
        (
            "            visit(step, &self.predict(Some(&rest), gain.as_deref()));\n",
            "            let trails = race && {\n"
            "                let (gain, keys) = (gain.as_deref().unwrap_or(&self.unit), &mut self.keys[..TRIAL]);\n"
            "                unrolled!(predict_kernel(m, &rest, gain, &model.classes, keys));\n"
            "                hits(keys, m) + TRIAL / 256 < own_hits\n"
            "            };\n"
            "            if trails {\n"
            "                visit(step, &own);\n"
            "            } else {\n"
            "                visit(step, &self.predict(Some(&rest), gain.as_deref()));\n"
            "            }\n",
        ),
        (
            "        self.scorer.scan(graph, self.limit, |step, confusion| {\n",
            "        let race = matches!(self.objective.measure, Measure::Acc);\n"
            "        self.scorer.scan(graph, self.limit, race, |step, confusion| {\n",
        ),
    ],
    # abc_miner on car with 10 ants and up to three parents
    "a winning ant reuses the pruning of an earlier ant with the same arcs in another order": [
        (
            "    let mut unchanged = 0;\n",
            "    let mut unchanged = 0;\n"
            "    let mut pruned: Map<Graph, (Graph, f64, Vec<usize>)> = Map::default();\n",
        ),
        (
            "        for &(parent, child) in walks[best].iter().rev() {\n",
            "        let built = graph.clone();\n"
            "        let mut to_try = &walks[best][..];\n"
            "        if let Some(known) = pruned.get(&built) {\n"
            "            (graph, q, kept) = known.clone();\n"
            "            to_try = &[];\n"
            "        }\n"
            "        for &(parent, child) in to_try.iter().rev() {\n",
        ),
        (
            "        // Step 4: pheromone.\n",
            "        pruned.insert(built, (graph.clone(), q, kept.clone()));\n"
            "        // Step 4: pheromone.\n",
        ),
    ],
    # hill_climb by acc on mushroom
    "a scan ends at the first candidate without errors, so the rest go uncounted": [
        (
            "            visit(step, &self.predict(Some(&rest), gain.as_deref()));\n",
            "            let matrix = self.predict(Some(&rest), gain.as_deref());\n"
            "            visit(step, &matrix);\n"
            "            if block.len() >= 1024 && matrix.cells.iter().all(|&(x, y, _)| x == y) {\n"
            "                break;\n"
            "            }\n",
        ),
    ],
}  # fmt: skip
