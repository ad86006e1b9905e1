# ruff: noqa: E501
"""Mistakes that a model wrote from docs/spec.md and port.rs alone, without sight of the checker. Each passes the vectors, and gave a wrong answer on realistic data."""

BLIND_MISTAKES = {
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
