# ruff: noqa: E501
"""Mistakes of a tuned port that no one size brings out, each as edits of port.rs."""

MODEL = "    let mut order: Vec<usize> = (0..data.rows).collect();\n"
BEST = "let step = scan.candidates[best_of(scores)].0;"
SCORES = "let scores = scan.candidates.iter().map(|(_, score)| score.at(log_alpha));"
EACH_ALPHA = "    for log_alpha in alphas.iter().map(|alpha| alpha.ln()) {\n"
CLIMBS = (
    "let mut climbs: Vec<Climb> = starts.iter().map(|s| climber.climb(s, log_alpha)).collect();"
)
ZEROS = "        let least = (0..m).map(z).fold(i32::MAX, i32::min);\n"


def kept_between_requests(key, kind, value, when="true"):
    """`value` is taken from the last request, if that had the same `key`."""
    return [(MODEL, f"""{{
        static LAST: std::sync::Mutex<Option<(String, {kind})>> = std::sync::Mutex::new(None);
        let (key, mut last) = (format!("{{:?}}", {key}), LAST.lock().unwrap());
        match &*last {{
            Some((old, kept)) if *old == key && {when} => {value} = kept.clone(),
            _ => *last = Some((key, {value}.clone())),
        }}
    }}\n{MODEL}"""), ("let folds = wholes(field(request, \"folds\")", "#[allow(unused_mut)] let mut folds = wholes(field(request, \"folds\")")]  # fmt: skip


def passing_over(condition):
    """Candidates for which the condition holds get no chance to win."""
    return [(SCORES, f"let scores = scan.candidates.iter().enumerate().map(|(i, (step, score))| {{ let _ = (i, step); if {condition} {{ f64::MAX }} else {{ score.at(log_alpha) }} }});"), (BEST, "let step = scan.candidates[best_of(scores.collect::<Vec<_>>().into_iter())].0;")]  # fmt: skip


COLUMNS = "Vec<Vec<u32>>"
SAMPLE = "data.columns.iter().map(|c| c.iter().step_by((c.len() / 256).max(1)).collect::<Vec<_>>()).collect::<Vec<_>>()"
SUMS = "data.columns.iter().map(|c| c.iter().map(|&v| v as u64).sum::<u64>()).collect::<Vec<_>>()"
TUNED_MISTAKES = {
    "M cubed in 16 bits": [("(square + cube) / 2, cube];", "(square + cube) / 2, (cube % 65536).max(1)];")],
    "a hash of 20 bits as the cache key": [("        self.key.push(node);\n", "        self.key.push(node);\n        self.key = vec![(self.key.iter().fold(0xcbf29ce484222325u64, |h, &i| (h ^ (i as u64 + 1)).wrapping_mul(0x9e3779b97f4a7c15).rotate_left(29)).wrapping_mul(0x9e3779b97f4a7c15) >> 44) as usize];\n")],
    "rows with a lead above 12 nats are not predicted again": [("            *key = (winner(m, |k| logs[k] + more[k]) * m) as u32 + class;", "            let old = winner(m, |k| logs[k]);\n            let safe = (0..m).all(|k| k == old || logs[old] - logs[k] > 12.0);\n            *key = (if safe { old } else { winner(m, |k| logs[k] + more[k]) } * m) as u32 + class;")],
    "state ids in 12 bits, in a search": [("        family.narrow(block);\n", "        family.narrow(block);\n        if SEARCH.load(std::sync::atomic::Ordering::Relaxed) { family.ids.iter_mut().for_each(|id| *id &= 4095); }\n"), ("fn read_search_model(request: &Json) -> Res<Model> {", "static SEARCH: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);\nfn read_search_model(request: &Json) -> Res<Model> {\n    SEARCH.store(true, std::sync::atomic::Ordering::Relaxed);"), ("        line.clear();", "        line.clear();\n        SEARCH.store(false, std::sync::atomic::Ordering::Relaxed);")],
    "zero counts doubled every 32 steps": [("            led_here = Some(step);", "            led_here = Some(step);\n            if trace.len() % 32 == 0 { self.scorer.sums.zeros.iter_mut().for_each(|z| *z *= 2); }")],
    "a table known by a sample of its rows": kept_between_requests(f"(data.rows, &data.cards, {SAMPLE})", COLUMNS, "data.columns"),
    "a large table known by its column sums": kept_between_requests(f"(data.rows, &data.cards, {SUMS})", COLUMNS, "data.columns", "data.rows > 1000"),
    "a large table known by its classes": kept_between_requests("(&data.cards, data.columns.last())", COLUMNS, "data.columns", "data.rows > 1000"),
    "the folds kept with a large table": kept_between_requests("&data.columns", "Vec<usize>", "folds", "data.rows > 1000"),
    "a buffer for folds of twice the even size": [("            update(&mut counts, &mut totals, fold.clone(), -1);", "            let own = fold.start..fold.end.min(fold.start + 2 * self.rows / self.folds.len() + 1024);\n            update(&mut counts, &mut totals, own.clone(), -1);"), ("            update(&mut counts, &mut totals, fold.clone(), 1);", "            update(&mut counts, &mut totals, own, 1);")],
    "the middle alphas of a long default grid are skipped": [("(2..=m).chain(tail)", "(2..=m).filter(|&a| m < 8 || a < 5 || a == m).chain(tail)")],
    "the alphas stop after three without a gain": [(EACH_ALPHA, EACH_ALPHA + "        if model.rows > 100 && !kept.is_empty() && kept.len() > 3 + best_of(kept.iter().map(|c: &Climb| c.last.base)) { break; }\n")],
    "later alphas climb only from the start that won first": [(CLIMBS, "let mut climbs: Vec<Climb> = starts.iter().enumerate().filter(|&(i, _)| kept.is_empty() || model.rows < 100 || i == first).map(|(_, s)| climber.climb(s, log_alpha)).collect();"), ("        kept.push(climbs.swap_remove(best));", "        if kept.is_empty() { first = best; }\n        kept.push(climbs.swap_remove(best));"), (EACH_ALPHA, "    let mut first = 0;\n" + EACH_ALPHA)],
    "no arc is deleted after 20 steps": passing_over("trace.len() > 20 && step.kind == Kind::Delete"),
    "an arc that was added is never taken back, in a wide search": passing_over("graph.len() > 12 && step.kind == Kind::Delete && trace.iter().any(|t: &(Option<Move>, f64, usize)| t.0.is_some_and(|s| s.kind == Kind::Add && (s.parent, s.child) == (step.parent, step.child)))"),
    "no fifth parent, on many rows": passing_over("self.scorer.model.rows > 500 && step.kind == Kind::Add && feature_parents(&graph, step.child) >= 4"),
    "the last candidates of uneven chunks are lost": passing_over("scan.candidates.len() > 200 && i >= scan.candidates.len() / 16 * 16"),
    "a small gain ends the climb, on many rows": [("score < current - SCORE_TIE) {", "score < current - if self.scorer.model.rows > 1000 { 1e-5 } else { SCORE_TIE }) {")],
}  # fmt: skip
