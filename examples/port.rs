//! A tuned port of the Bayesian network classifier specification, written by a model from
//! docs/spec.md alone. It has all 14 operations and uses the standard library only.
//!
//! Build with `rustc -O --edition 2021 port.rs`. "Section" means a section of the specification.
//!
//! Data is held by column and sorted by fold. Held-out counts are the totals minus the row's own
//! fold. The logs of each family's factor are cached, within a budget, and a candidate is scored by
//! swapping factors in each row's sum of logs, with zero factors counted apart.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::hash::{BuildHasherDefault, Hasher};
use std::io::{self, BufRead, Write};
use std::ops::Range;
use std::rc::Rc;

/// The tolerance of a prediction (section 4).
const LOG_TIE: f64 = 1e-9;
/// The tolerance of a score (sections 7 and 11).
const SCORE_TIE: f64 = 1e-12;
const BILLION: usize = 1_000_000_000;
const MAX_CLASSES: usize = 1000;
/// The reference's limits (section 10).
const MAX_NEIGHBOR_NODES: usize = 100;
const MAX_VARIABLES: usize = 500;
const MAX_SEARCH_CELLS: usize = 1 << 25;
/// Outside a search, rows are predicted in blocks of at most this many rows × classes.
const BLOCK_CELLS: usize = 1 << 22;
/// Budgets for cached factors, and for the scored candidates that Algorithm 1's climbs share.
const FACTOR_BYTES: usize = 512 << 20;
const MEMO_BYTES: usize = 128 << 20;
/// Sums of logs are added up afresh after this many swaps, so that rounding cannot build up.
const MAX_SWAPS: usize = 1000;

type Res<T> = Result<T, String>;
/// The sorted parents of each node.
type Graph = Vec<Vec<usize>>;

// ---- Small tools ----

/// A multiplicative hasher for keys that are made of whole numbers.
#[derive(Default)]
struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    fn write_u64(&mut self, word: u64) {
        let product = (self.0 ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

type Map<K, V> = HashMap<K, V, BuildHasherDefault<WordHasher>>;

/// A compensated sum: a plain one of a million terms can err by more than the tolerances.
fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0, 0.0);
    for term in terms {
        let next = total + term;
        let kept = next - total;
        lost += (total - (next - kept)) + (term - kept);
        total = next;
    }
    total + lost
}

/// Division with 0/0 = 0 (section 1).
fn ratio(a: f64, b: f64) -> f64 {
    if b == 0.0 {
        0.0
    } else {
        a / b
    }
}

/// `p log p`, with 0 log 0 = 0 (section 1).
fn p_log_p(p: f64) -> f64 {
    if p > 0.0 {
        p * p.ln()
    } else {
        0.0
    }
}

/// The tie rule (section 7): the position of the best score. There must be at least one.
fn best_of(mut scores: impl Iterator<Item = f64> + Clone) -> usize {
    let lowest = scores.clone().fold(f64::INFINITY, f64::min);
    scores
        .position(|s| s <= lowest + SCORE_TIE)
        .expect("no scores")
}

fn require(holds: bool, cause: &str) -> Res<()> {
    if holds {
        Ok(())
    } else {
        Err(cause.to_string())
    }
}

// ---- Reading JSON (section 9) ----

enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A list of numbers only, kept flat. The empty list is one of these.
    Numbers(Vec<f64>),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// No field nests this deep. Deeper values are checked for syntax, and then read as null.
const MAX_DEPTH: usize = 16;
const NOT_JSON: &str = "the line is not JSON";

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += found as usize;
        found
    }

    fn skip_space(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
    }

    fn token(&mut self, byte: u8) -> bool {
        self.skip_space();
        self.eat(byte)
    }

    fn word(&mut self, word: &str, value: Json) -> Option<Json> {
        let found = self.text[self.at..].starts_with(word);
        self.at += word.len();
        found.then_some(value)
    }

    /// One or more digits. The value wraps if there are many.
    fn digits(&mut self) -> Option<u64> {
        let (start, mut value) = (self.at, 0u64);
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            value = value.wrapping_mul(10).wrapping_add((digit - b'0') as u64);
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    fn number(&mut self) -> Option<f64> {
        let start = self.at;
        let negative = self.eat(b'-');
        let whole = if self.eat(b'0') { 0 } else { self.digits()? };
        let whole_end = self.at;
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        if !negative && self.at == whole_end && self.at - start <= 15 {
            return Some(whole as f64);
        }
        self.text[start..self.at].parse().ok()
    }

    /// The character after a backslash. No name has a surrogate, so those become U+FFFD.
    fn escape(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.at += 1;
        Some(match letter {
            b'"' | b'\\' | b'/' => letter as char,
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let mut code = 0;
                for _ in 0..4 {
                    code = code * 16 + (self.peek()? as char).to_digit(16)?;
                    self.at += 1;
                }
                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            _ => return None,
        })
    }

    fn string(&mut self) -> Option<String> {
        self.token(b'"').then_some(())?;
        let mut string = String::new();
        loop {
            let next = self.text[self.at..].chars().next()?;
            self.at += next.len_utf8();
            match next {
                '"' => return Some(string),
                '\\' => string.push(self.escape()?),
                '\0'..='\u{1f}' => return None,
                _ => string.push(next),
            }
        }
    }

    fn key(&mut self) -> Option<String> {
        let key = self.string()?;
        self.token(b':').then_some(key)
    }

    fn scalar(&mut self) -> Option<Json> {
        match self.peek()? {
            b'"' => self.string().map(Json::Text),
            b't' => self.word("true", Json::Bool(true)),
            b'f' => self.word("false", Json::Bool(false)),
            b'n' => self.word("null", Json::Null),
            _ => self.number().map(Json::Number),
        }
    }
}

/// Adds a value to an open list, or gives it to the last key of an open object.
fn append(container: &mut Json, value: Json) {
    match (&mut *container, value) {
        (Json::Numbers(numbers), Json::Number(x)) => numbers.push(x),
        (Json::Numbers(numbers), value) => {
            let items = numbers.iter().map(|&x| Json::Number(x));
            *container = Json::List(items.chain([value]).collect());
        }
        (Json::List(items), value) => items.push(value),
        (Json::Object(fields), value) => fields.last_mut().expect("no key").1 = value,
        _ => unreachable!("only lists and objects are open"),
    }
}

/// Parses without recursion, so that no nesting can overflow the stack.
fn parse(text: &str) -> Option<Json> {
    let mut reader = Reader { text, at: 0 };
    let mut open: Vec<Json> = Vec::new();
    loop {
        if let Some(Json::Object(fields)) = open.last_mut() {
            fields.push((reader.key()?, Json::Null));
        }
        let mut value = if reader.token(b'[') {
            if !reader.token(b']') {
                open.push(Json::Numbers(Vec::new()));
                continue;
            }
            Json::Numbers(Vec::new())
        } else if reader.eat(b'{') {
            if !reader.token(b'}') {
                open.push(Json::Object(Vec::new()));
                continue;
            }
            Json::Object(Vec::new())
        } else {
            reader.scalar()?
        };
        // Store the value, and close every container that ends after it.
        loop {
            if open.len() > MAX_DEPTH {
                value = Json::Null;
            }
            let Some(container) = open.last_mut() else {
                reader.skip_space();
                return reader.peek().is_none().then_some(value);
            };
            append(container, value);
            if reader.token(b',') {
                break;
            }
            value = open.pop()?;
            let is_object = matches!(value, Json::Object(_));
            reader
                .eat(if is_object { b'}' } else { b']' })
                .then_some(())?;
        }
    }
}

// ---- Writing JSON ----

trait ToJson {
    fn put(&self, out: &mut String);
}

/// Text that is JSON already.
struct Raw(String);

impl ToJson for Raw {
    fn put(&self, out: &mut String) {
        out.push_str(&self.0);
    }
}

impl ToJson for usize {
    fn put(&self, out: &mut String) {
        match *self {
            0..=9 => out.push((b'0' + *self as u8) as char),
            _ => write!(out, "{self}").unwrap(),
        }
    }
}

impl ToJson for f64 {
    fn put(&self, out: &mut String) {
        write!(out, "{self:?}").unwrap();
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn put(&self, out: &mut String) {
        out.push('[');
        for (i, item) in self.iter().enumerate() {
            if i > 0 {
                out.push(',');
            }
            item.put(out);
        }
        out.push(']');
    }
}

impl ToJson for Option<Move> {
    fn put(&self, out: &mut String) {
        let Some(Move {
            kind,
            parent,
            child,
        }) = self
        else {
            return out.push_str("null");
        };
        let name = match kind {
            Kind::Delete => "delete",
            Kind::Reverse => "reverse",
            Kind::Add => "add",
        };
        write!(out, "[\"{name}\",{parent},{child}]").unwrap();
    }
}

fn object(fields: &[(&str, &dyn ToJson)]) -> Raw {
    let mut out = String::from("{");
    for (i, (key, value)) in fields.iter().enumerate() {
        write!(out, "{}\"{key}\":", if i > 0 { "," } else { "" }).unwrap();
        value.put(&mut out);
    }
    Raw(out + "}")
}

// ---- Fields and refusals (section 10) ----

fn field<'a>(request: &'a Json, name: &str) -> Res<&'a Json> {
    let Json::Object(fields) = request else {
        return Err("the line is not a JSON object".to_string());
    };
    let found = fields.iter().rev().find(|(key, _)| key == name);
    found
        .map(|(_, value)| value)
        .ok_or_else(|| format!("{name} is missing"))
}

fn number(request: &Json, name: &str) -> Res<f64> {
    match field(request, name)? {
        Json::Number(x) if x.is_finite() => Ok(*x),
        _ => Err(format!("{name} must be a finite number")),
    }
}

fn numbers<'a>(value: &'a Json, name: &str) -> Res<&'a [f64]> {
    match value {
        Json::Numbers(xs) if xs.iter().all(|x| x.is_finite()) => Ok(xs),
        _ => Err(format!("{name} needs a list of finite numbers")),
    }
}

/// The items of a list of lists, which may not be empty.
fn lists<'a>(value: &'a Json, name: &str) -> Res<&'a [Json]> {
    match value {
        Json::List(items) => Ok(items),
        _ => Err(format!("{name} needs a list of one or more lists")),
    }
}

fn whole(x: f64, low: usize, high: usize, name: &str) -> Res<usize> {
    let n = x as usize;
    if n as f64 == x && low <= n && n <= high {
        Ok(n)
    } else {
        Err(format!(
            "{name}: {x:?} is not a whole number from {low} to {high}"
        ))
    }
}

fn wholes(value: &Json, low: usize, high: usize, name: &str) -> Res<Vec<usize>> {
    numbers(value, name)?
        .iter()
        .map(|&x| whole(x, low, high, name))
        .collect()
}

fn read_whole(request: &Json, name: &str, low: usize, high: usize) -> Res<usize> {
    whole(number(request, name)?, low, high, name)
}

fn read_classes(request: &Json, name: &str, m: usize) -> Res<Vec<usize>> {
    wholes(field(request, name)?, 0, m - 1, name)
}

/// Rows of equal length, with one number for each class.
fn read_class_rows<'a>(request: &'a Json, name: &str) -> Res<Vec<&'a [f64]>> {
    let rows = lists(field(request, name)?, name)?.iter();
    let rows = rows
        .map(|row| numbers(row, name))
        .collect::<Res<Vec<_>>>()?;
    let m = rows[0].len();
    require(
        (2..=MAX_CLASSES).contains(&m),
        "there must be 2 to 1000 classes",
    )?;
    require(
        rows.iter().all(|row| row.len() == m),
        "rows differ in length",
    )?;
    Ok(rows)
}

fn read_confusion(request: &Json) -> Res<Confusion> {
    let rows = read_class_rows(request, "confusion")?;
    require(rows.len() == rows[0].len(), "confusion must be square")?;
    let mut cells = Vec::new();
    for (x, row) in rows.iter().enumerate() {
        require(
            row.iter().all(|&v| v >= 0.0),
            "confusion has a negative cell",
        )?;
        let positive = row.iter().enumerate().filter(|(_, &v)| v > 0.0);
        cells.extend(positive.map(|(y, &v)| (x, y, v)));
    }
    require(!cells.is_empty(), "confusion has no positive cell")?;
    // Measures do not depend on scale, so huge cells are scaled down to keep their sums finite.
    let largest = cells.iter().map(|cell| cell.2).fold(0.0, f64::max);
    if largest > 1e100 {
        cells.iter_mut().for_each(|cell| cell.2 /= largest);
        cells.retain(|cell| cell.2 > 0.0);
    }
    Ok(Confusion::new(rows.len(), cells))
}

/// Rows of codes, turned into columns.
fn read_columns(request: &Json, name: &str, cards: &[usize]) -> Res<Vec<Vec<u32>>> {
    let mut columns = vec![Vec::new(); cards.len()];
    for row in lists(field(request, name)?, name)? {
        let row = numbers(row, name)?;
        require(row.len() == cards.len(), "a row has the wrong length")?;
        for ((column, &code), &r) in columns.iter_mut().zip(row).zip(cards) {
            column.push(whole(code, 0, r - 1, name)? as u32);
        }
    }
    Ok(columns)
}

struct Data {
    cards: Vec<usize>,
    columns: Vec<Vec<u32>>,
    rows: usize,
}

fn read_data(request: &Json) -> Res<Data> {
    let cards = wholes(
        field(request, "cardinalities")?,
        1,
        BILLION,
        "cardinalities",
    )?;
    let has_class = matches!(cards.last(), Some(2..=MAX_CLASSES));
    require(has_class, "the last cardinality must be from 2 to 1000")?;
    let columns = read_columns(request, "data", &cards)?;
    let rows = columns[0].len();
    Ok(Data {
        cards,
        columns,
        rows,
    })
}

fn read_pseudocount(request: &Json) -> Res<f64> {
    let a = number(request, "pseudocount")?;
    let valid = a == 0.0 || (1e-99..=1e6).contains(&a);
    require(valid, "pseudocount must be 0, or from 1e-99 to 1e6")?;
    Ok(a)
}

/// The model and its `folds`.
fn read_cv_model(request: &Json) -> Res<Model> {
    let mut data = read_data(request)?;
    let folds = wholes(field(request, "folds")?, 0, BILLION - 1, "folds")?;
    require(
        folds.len() == data.rows,
        "folds needs one number for each row",
    )?;
    // The order of rows does not show in a confusion matrix, so each fold can be one range.
    let mut order: Vec<usize> = (0..data.rows).collect();
    order.sort_by_key(|&row| folds[row]);
    for column in &mut data.columns {
        *column = order.iter().map(|&row| column[row]).collect();
    }
    let ranges = runs(data.rows, |i| folds[order[i]]);
    require(ranges.len() >= 2, "there must be two different folds")?;
    Ok(Model::new(data, ranges, read_pseudocount(request)?))
}

fn read_search_model(request: &Json) -> Res<Model> {
    let model = read_cv_model(request)?;
    require(model.n() <= MAX_VARIABLES, "more than 500 variables")?;
    require(
        model.rows * model.m <= MAX_SEARCH_CELLS,
        "more than 2^25 rows times classes",
    )?;
    Ok(model)
}

fn read_graph(value: &Json, n: usize) -> Res<Graph> {
    let nodes = lists(value, "a graph")?;
    require(nodes.len() == n, "a graph has the wrong number of nodes")?;
    let mut graph = Graph::new();
    for node in nodes {
        let mut parents = wholes(node, 0, n - 1, "parents")?;
        parents.sort_unstable();
        require(
            parents.windows(2).all(|p| p[0] != p[1]),
            "a parent is repeated",
        )?;
        graph.push(parents);
    }
    require(children_first(&graph).len() == n, "a graph has a cycle")?;
    Ok(graph)
}

fn read_graphs(request: &Json, name: &str, n: usize) -> Res<Vec<Graph>> {
    lists(field(request, name)?, name)?
        .iter()
        .map(|g| read_graph(g, n))
        .collect()
}

fn read_max_parents(request: &Json, starts: &[Graph]) -> Res<usize> {
    let limit = match field(request, "max_parents")? {
        Json::Null => usize::MAX,
        _ => read_whole(request, "max_parents", 0, BILLION - 1)?,
    };
    let within = |g: &Graph| (0..g.len()).all(|node| feature_parents(g, node) <= limit);
    require(starts.iter().all(within), "a start is past max_parents")?;
    Ok(limit)
}

fn read_ordinal(request: &Json) -> Res<bool> {
    match field(request, "ordinal")? {
        Json::Bool(ordinal) => Ok(*ordinal),
        _ => Err("ordinal must be true or false".to_string()),
    }
}

fn read_log_alpha(request: &Json) -> Res<f64> {
    let alpha = number(request, "alpha")?;
    require(alpha >= 1.0, "alpha must be at least 1")?;
    Ok(alpha.ln())
}

/// The grid of section 8, sorted and rid of duplicates.
fn read_alphas(request: &Json, m: usize) -> Res<Vec<f64>> {
    let mut alphas = match field(request, "alphas")? {
        Json::Null => {
            let (square, cube) = (m * m, m * m * m);
            let tail = [(m + square) / 2, square, (square + cube) / 2, cube];
            (2..=m).chain(tail).map(|alpha| alpha as f64).collect()
        }
        given => numbers(given, "alphas")?.to_vec(),
    };
    alphas.sort_by(f64::total_cmp);
    alphas.dedup();
    require(!alphas.is_empty(), "alphas is empty")?;
    require(alphas[0] >= 1.0, "each alpha must be at least 1")?;
    Ok(alphas)
}

fn read_objective(request: &Json) -> Res<Objective> {
    let named = match field(request, "measure")? {
        Json::Text(text) => MEASURES.iter().find(|(name, _)| name == text),
        _ => None,
    };
    Ok(Objective {
        measure: named.ok_or("measure must be one of the twelve names")?.1,
        log_alpha: read_log_alpha(request)?,
        ordinal: read_ordinal(request)?,
    })
}

fn read_generator(request: &Json) -> Res<Pcg64> {
    Ok(Pcg64::new(
        read_whole(request, "seed", 0, u32::MAX as usize)? as u32,
    ))
}

// ---- Measures (section 2) ----

#[derive(Clone, Copy)]
enum Measure {
    Acc,
    Mae,
    Mi,
    Es,
    Im,
    ImAlpha,
    Cen,
    Mcc,
    FOfMeans,
    MeanF,
    Jaccard,
    SensitivitySpecificity,
}

/// The eight measures, then the four class measures.
const MEASURES: [(&str, Measure); 12] = [
    ("acc", Measure::Acc),
    ("mae", Measure::Mae),
    ("mi", Measure::Mi),
    ("es", Measure::Es),
    ("im", Measure::Im),
    ("im_alpha", Measure::ImAlpha),
    ("cen", Measure::Cen),
    ("mcc", Measure::Mcc),
    ("f_of_means", Measure::FOfMeans),
    ("mean_f", Measure::MeanF),
    ("jaccard", Measure::Jaccard),
    ("sensitivity_specificity", Measure::SensitivitySpecificity),
];

/// A confusion matrix, as its positive cells (predicted, true, value) in row order.
struct Confusion {
    m: usize,
    cells: Vec<(usize, usize, f64)>,
    total: f64,
}

/// One class against the rest, as shares of the total.
#[derive(Clone, Copy, Default)]
struct Outcomes {
    tp: f64,
    fp: f64,
    fn_: f64,
    tn: f64,
}

/// The ranges of `0..len` over which `key` stays the same.
fn runs<K: PartialEq>(len: usize, key: impl Fn(usize) -> K) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for end in 1..=len {
        if end == len || key(end) != key(start) {
            ranges.push(start..end);
            start = end;
        }
    }
    ranges
}

impl Confusion {
    fn new(m: usize, cells: Vec<(usize, usize, f64)>) -> Self {
        let total = sum(cells.iter().map(|cell| cell.2));
        Confusion { m, cells, total }
    }

    /// Counts rows that are given as `predicted * m + true`, by sorting if the matrix is sparse.
    fn tally(m: usize, keys: &mut [u32]) -> Self {
        let cell = |key: usize, count: usize| (key / m, key % m, count as f64);
        if m * m > 8 * keys.len() {
            keys.sort_unstable();
            let runs = runs(keys.len(), |i| keys[i]).into_iter();
            return Self::new(
                m,
                runs.map(|r| cell(keys[r.start] as usize, r.len()))
                    .collect(),
            );
        }
        let mut counts = vec![0; m * m];
        keys.iter().for_each(|&key| counts[key as usize] += 1);
        let used = (0..m * m).filter(|&key| counts[key] > 0);
        Self::new(m, used.map(|key| cell(key, counts[key])).collect())
    }

    fn dense(&self) -> Vec<Vec<usize>> {
        let mut matrix = vec![vec![0; self.m]; self.m];
        self.cells
            .iter()
            .for_each(|&(x, y, v)| matrix[x][y] = v as usize);
        matrix
    }

    /// The sum of `P(x,y) f(x, y, P(x,y))`.
    fn expect(&self, f: impl Fn(usize, usize, f64) -> f64) -> f64 {
        sum(self
            .cells
            .iter()
            .map(|&(x, y, v)| v * f(x, y, v / self.total)))
            / self.total
    }

    /// `Px` and `Py`.
    fn margins(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut px, mut py) = (vec![0.0; self.m], vec![0.0; self.m]);
        for &(x, y, v) in &self.cells {
            px[x] += v;
            py[y] += v;
        }
        px.iter_mut().chain(&mut py).for_each(|p| *p /= self.total);
        (px, py)
    }

    fn outcomes(&self) -> Vec<Outcomes> {
        let mut all = vec![Outcomes::default(); self.m];
        for &(x, y, v) in &self.cells {
            if x == y {
                all[x].tp = v;
            } else {
                all[x].fp += v;
                all[y].fn_ += v;
            }
        }
        if self.total < 1e15 && self.cells.iter().all(|c| c.2 as u64 as f64 == c.2) {
            // Counts subtract exactly.
            all.iter_mut()
                .for_each(|o| o.tn = self.total - o.tp - o.fp - o.fn_);
        } else {
            // Fractions do not, so add up what lies left and right of each column.
            for run in runs(self.cells.len(), |i| self.cells[i].0) {
                let (x, mut row) = (self.cells[run.start].0, vec![0.0; self.m]);
                self.cells[run].iter().for_each(|&(_, y, v)| row[y] = v);
                let (mut left, mut right) = (0.0, 0.0);
                for (i, j) in (0..self.m).zip((0..self.m).rev()) {
                    all[i].tn += if i == x { 0.0 } else { left };
                    all[j].tn += if j == x { 0.0 } else { right };
                    left += row[i];
                    right += row[j];
                }
            }
        }
        for o in &mut all {
            for part in [&mut o.tp, &mut o.fp, &mut o.fn_, &mut o.tn] {
                *part /= self.total;
            }
        }
        all
    }

    fn acc(&self) -> f64 {
        self.expect(|x, y, _| if x == y { 1.0 } else { 0.0 })
    }

    fn mi(&self) -> f64 {
        let (px, py) = self.margins();
        self.expect(|x, y, p| {
            let lift = p / px[x] / py[y];
            // Only a share that underflows makes this false, and its term is then negligible.
            if lift.is_normal() {
                lift.ln()
            } else {
                0.0
            }
        })
    }

    fn es(&self) -> f64 {
        self.expect(|x, y, _| ((1 + x.abs_diff(y)) as f64).ln())
    }

    fn im(&self, ordinal: bool) -> f64 {
        (if ordinal { self.es() } else { 0.0 }) - self.mi()
    }

    fn cen(&self) -> f64 {
        let (px, py) = self.margins();
        let term = |k: usize, p: f64| (px[k] + py[k]) / 2.0 * p_log_p(p / (px[k] + py[k]));
        let errors = self.cells.iter().filter(|(x, y, _)| x != y);
        let terms = errors.map(|&(x, y, v)| term(x, v / self.total) + term(y, v / self.total));
        -sum(terms) / ((2 * self.m - 2) as f64).ln()
    }

    fn mcc(&self) -> f64 {
        let all = self.outcomes();
        let covariance = sum(all.iter().map(|o| o.tp * o.tn - o.fp * o.fn_));
        let truth = sum(all.iter().map(|o| (o.tp + o.fn_) * (o.fp + o.tn)));
        let predicted = sum(all.iter().map(|o| (o.tp + o.fp) * (o.fn_ + o.tn)));
        ratio(covariance, truth.sqrt() * predicted.sqrt())
    }

    fn class_mean(&self, f: impl Fn(&Outcomes) -> f64) -> f64 {
        let mut occurring = self.outcomes();
        occurring.retain(|o| o.tp + o.fp + o.fn_ > 0.0);
        sum(occurring.iter().map(f)) / occurring.len() as f64
    }
}

#[derive(Clone, Copy)]
struct Objective {
    measure: Measure,
    log_alpha: f64,
    ordinal: bool,
}

impl Objective {
    fn value(&self, c: &Confusion) -> f64 {
        let recall = |o: &Outcomes| ratio(o.tp, o.tp + o.fn_);
        match self.measure {
            Measure::Acc => c.acc(),
            Measure::Mae => c.expect(|x, y, _| x.abs_diff(y) as f64),
            Measure::Mi => c.mi(),
            Measure::Es => c.es(),
            Measure::Im => c.im(self.ordinal),
            Measure::ImAlpha => c.im(self.ordinal) - self.log_alpha * c.acc(),
            Measure::Cen => c.cen(),
            Measure::Mcc => c.mcc(),
            Measure::FOfMeans => {
                let p = c.class_mean(|o| ratio(o.tp, o.tp + o.fp));
                let q = c.class_mean(recall);
                ratio(2.0 * p * q, p + q)
            }
            Measure::MeanF => c.class_mean(|o| ratio(2.0 * o.tp, 2.0 * o.tp + o.fp + o.fn_)),
            Measure::Jaccard => c.class_mean(|o| ratio(o.tp, o.tp + o.fp + o.fn_)),
            Measure::SensitivitySpecificity => {
                c.class_mean(|o| recall(o) * ratio(o.tn, o.tn + o.fp))
            }
        }
    }

    /// The value, negated if higher is better (section 7).
    fn score(&self, c: &Confusion) -> f64 {
        use Measure::*;
        match self.measure {
            Mae | Es | Im | ImAlpha | Cen => self.value(c),
            _ => -self.value(c),
        }
    }

    /// ABC-Miner's Q (section 11).
    fn quality(&self, c: &Confusion) -> f64 {
        use std::f64::consts::{E, LN_2};
        let log_m = (c.m as f64).ln();
        let worst_im = if self.ordinal { log_m } else { 0.0 };
        let (worst, best) = match self.measure {
            Measure::Mae => ((c.m - 1) as f64, 0.0),
            Measure::Mi => (0.0, log_m),
            Measure::Es => (log_m, 0.0),
            Measure::Mcc => (-1.0, 1.0),
            Measure::Cen if c.m == 2 => (2.0 / (E * LN_2), 0.0),
            Measure::Cen => (1.0, 0.0),
            Measure::ImAlpha => (worst_im, -self.log_alpha - log_m),
            Measure::Im => (worst_im, -log_m),
            _ => (0.0, 1.0),
        };
        (self.value(c) - worst) / (best - worst)
    }
}

// ---- Graphs and moves (sections 6 and 7) ----

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Delete,
    Reverse,
    Add,
}

#[derive(Clone, Copy)]
struct Move {
    kind: Kind,
    parent: usize,
    child: usize,
}

/// The nodes, each before its parents. Some are left out if there is a cycle.
fn children_first(graph: &Graph) -> Vec<usize> {
    let mut children = vec![0; graph.len()];
    graph
        .iter()
        .flatten()
        .for_each(|&parent| children[parent] += 1);
    let mut order: Vec<usize> = (0..graph.len()).filter(|&i| children[i] == 0).collect();
    let mut done = 0;
    while done < order.len() {
        for &parent in &graph[order[done]] {
            children[parent] -= 1;
            if children[parent] == 0 {
                order.push(parent);
            }
        }
        done += 1;
    }
    order
}

/// A set of at most `MAX_VARIABLES` nodes.
#[derive(Clone, Copy)]
struct NodeSet([u64; (MAX_VARIABLES + 63) / 64]);

impl NodeSet {
    fn of(node: usize) -> Self {
        let mut set = NodeSet(Default::default());
        set.0[node / 64] = 1 << (node % 64);
        set
    }

    fn has(&self, node: usize) -> bool {
        self.0[node / 64] >> (node % 64) & 1 == 1
    }

    fn join(&mut self, other: NodeSet) {
        self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a |= b);
    }
}

/// For each node, itself and its ancestors.
fn ancestors(graph: &Graph) -> Vec<NodeSet> {
    let mut sets: Vec<NodeSet> = (0..graph.len()).map(NodeSet::of).collect();
    for node in children_first(graph).into_iter().rev() {
        for &parent in &graph[node] {
            let above = sets[parent];
            sets[node].join(above);
        }
    }
    sets
}

/// Every move, in the order of section 6.
fn moves(graph: &Graph) -> Vec<Move> {
    let above = ancestors(graph);
    let (mut deletions, mut reversals, mut additions) = (Vec::new(), Vec::new(), Vec::new());
    for (child, parents) in graph.iter().enumerate() {
        for parent in 0..graph.len() {
            let of_kind = |kind| Move {
                kind,
                parent,
                child,
            };
            if parents.binary_search(&parent).is_ok() {
                deletions.push(of_kind(Kind::Delete));
                if parents
                    .iter()
                    .all(|&p| p == parent || !above[p].has(parent))
                {
                    reversals.push(of_kind(Kind::Reverse));
                }
            } else if !above[parent].has(child) {
                additions.push(of_kind(Kind::Add));
            }
        }
    }
    [deletions, reversals, additions].concat()
}

/// Removes the parent if it is there, and inserts it if not.
fn toggle(parents: &mut Vec<usize>, parent: usize) {
    match parents.binary_search(&parent) {
        Ok(at) => drop(parents.remove(at)),
        Err(at) => parents.insert(at, parent),
    }
}

/// Makes the move. A second call undoes it.
fn apply(graph: &mut Graph, step: Move) {
    toggle(&mut graph[step.child], step.parent);
    if step.kind == Kind::Reverse {
        toggle(&mut graph[step.parent], step.child);
    }
}

/// Whether the node is the class or one of its children (section 4).
fn is_class_factor(graph: &Graph, node: usize) -> bool {
    let class = graph.len() - 1;
    node == class || graph[node].last() == Some(&class)
}

fn feature_parents(graph: &Graph, node: usize) -> usize {
    graph[node].len() - (graph[node].last() == Some(&(graph.len() - 1))) as usize
}

/// Whether a move changes a class factor and keeps within the limit (section 7).
fn is_candidate(graph: &Graph, step: Move, limit: usize) -> bool {
    let (
        Move {
            kind,
            parent,
            child,
        },
        class,
    ) = (step, graph.len() - 1);
    let fits = |from, to| from == class || feature_parents(graph, to) < limit;
    let in_factor = is_class_factor(graph, child);
    match kind {
        Kind::Delete => in_factor,
        Kind::Reverse => (in_factor || is_class_factor(graph, parent)) && fits(child, parent),
        Kind::Add => (in_factor || parent == class) && fits(parent, child),
    }
}

// ---- Counts and factors (sections 3 and 5) ----

/// For each row, a number below `size` that stands for its state of some variables.
#[derive(Clone)]
struct States {
    ids: Vec<u32>,
    size: usize,
}

/// The most states that a count table is indexed by, unless they all occur.
fn dense_limit(rows: usize) -> usize {
    rows.max(64)
}

/// Numbers the keys that occur, all below `bound`: by a dense table if it is small, else by hashing.
fn renumber(keys: impl ExactSizeIterator<Item = u64>, bound: u64) -> States {
    let (rows, mut size) = (keys.len(), 0);
    let mut claim = |slot: &mut u32| {
        if *slot == u32::MAX {
            *slot = size;
            size += 1;
        }
        *slot
    };
    let ids = if bound <= 16 * dense_limit(rows) as u64 {
        let mut slots = vec![u32::MAX; bound as usize];
        keys.map(|key| claim(&mut slots[key as usize])).collect()
    } else {
        let mut slots = Map::with_capacity_and_hasher(rows, Default::default());
        keys.map(|key| claim(slots.entry(key).or_insert(u32::MAX)))
            .collect()
    };
    States {
        ids,
        size: size as usize,
    }
}

impl States {
    fn of_column(ids: Vec<u32>) -> States {
        let size = ids.iter().max().map_or(1, |&code| code as usize + 1);
        if size <= dense_limit(ids.len()).min(256) {
            return States { ids, size };
        }
        renumber(ids.iter().map(|&code| code as u64), size as u64)
    }

    /// The joint states. Renumbering keeps them small, whatever the product of cardinalities.
    fn cross(&self, other: &States) -> States {
        let pairs = self.ids.iter().zip(&other.ids);
        let bound = self.size as u64 * other.size as u64;
        if bound > dense_limit(self.ids.len()) as u64 {
            return renumber(
                pairs.map(|(&a, &b)| a as u64 * other.size as u64 + b as u64),
                bound,
            );
        }
        let ids = pairs.map(|(&a, &b)| a * other.size as u32 + b).collect();
        States {
            ids,
            size: bound as usize,
        }
    }

    /// Merges the states that no row of the block has into state 0, if that shrinks the tables.
    fn narrow(&mut self, block: &Range<usize>) {
        if self.size <= dense_limit(block.len()) {
            return;
        }
        let mut slots = vec![0; self.size];
        self.size = 1;
        for &id in &self.ids[block.clone()] {
            if slots[id as usize] == 0 {
                slots[id as usize] = self.size as u32;
                self.size += 1;
            }
        }
        self.ids.iter_mut().for_each(|id| *id = slots[*id as usize]);
    }
}

/// A class factor for a block of held-out rows. Rows of one fold and state share their M entries.
struct Factor {
    /// Where each row's entries start.
    offsets: Vec<u32>,
    /// `log θ`, or 0 where θ is 0.
    logs: Vec<f64>,
    /// 1 where θ is 0. Empty if there is a pseudocount, since θ is then never 0.
    zeros: Vec<u8>,
}

struct Model {
    cards: Vec<usize>,
    features: Vec<States>,
    /// The class of each training row. Queries follow these rows in `features`.
    classes: Vec<u32>,
    /// The number of training rows.
    rows: usize,
    m: usize,
    /// The ranges of rows that are held out together, in order.
    folds: Vec<Range<usize>>,
    pseudocount: f64,
    /// `log(count + a)` by count, and for each cardinality r, `log(total + r a)` by total.
    log_counts: Vec<f64>,
    log_totals: Map<usize, Vec<f64>>,
}

/// Adds `change` to the count of each row's state and class.
fn count_rows(table: &mut [i32], m: usize, ids: &[u32], classes: &[u32], change: i32) {
    for (&id, &class) in ids.iter().zip(classes) {
        table[id as usize * m + class as usize] += change;
    }
}

impl Model {
    fn new(mut data: Data, folds: Vec<Range<usize>>, pseudocount: f64) -> Model {
        let logs = |shift: f64| (0..=data.rows).map(|i| (i as f64 + shift).ln()).collect();
        let mut log_totals = Map::default();
        for &r in &data.cards {
            log_totals
                .entry(r)
                .or_insert_with(|| logs(r as f64 * pseudocount));
        }
        Model {
            log_counts: logs(pseudocount),
            log_totals,
            classes: data.columns.pop().expect("no class"),
            features: data.columns.into_iter().map(States::of_column).collect(),
            rows: data.rows,
            m: data.cards[data.cards.len() - 1],
            cards: data.cards,
            folds,
            pseudocount,
        }
    }

    fn n(&self) -> usize {
        self.cards.len()
    }

    /// How many zero counts go with `cells` logs.
    fn zero_cells(&self, cells: usize) -> usize {
        if self.pseudocount == 0.0 {
            cells
        } else {
            0
        }
    }

    /// The joint states of the features among `nodes`.
    fn states(&self, nodes: &[usize]) -> States {
        let mut columns = nodes.iter().filter_map(|&node| self.features.get(node));
        match columns.next() {
            Some(first) => columns.fold(first.clone(), |states, next| states.cross(next)),
            None => States {
                ids: vec![0; self.folds[self.folds.len() - 1].end],
                size: 1,
            },
        }
    }

    /// θ of section 3 for each row of the block and each class, from the rows of the other folds.
    fn factor(&self, node: usize, parents: &[usize], block: &Range<usize>) -> Factor {
        let (m, r) = (self.m, self.cards[node]);
        let (log_totals, log_uniform) = (&self.log_totals[&r], -(r as f64).ln());
        // A feature's totals have a table of their own. The class's are sums of its counts.
        let mut given = self.states(parents);
        given.narrow(block);
        let (mut family, given) = match self.features.get(node) {
            Some(column) => (given.cross(column), Some(given)),
            None => (given, None),
        };
        family.narrow(block);
        let mut counts = vec![0; family.size * m];
        let mut totals = vec![0; given.as_ref().map_or(m, |given| given.size * m)];
        let update = |counts: &mut [i32], totals: &mut [i32], rows: Range<usize>, change| {
            // Queries were never counted.
            let Some(classes) = self.classes.get(rows.clone()) else {
                return;
            };
            count_rows(counts, m, &family.ids[rows.clone()], classes, change);
            if let Some(given) = &given {
                count_rows(totals, m, &given.ids[rows], classes, change);
            }
        };
        update(&mut counts, &mut totals, 0..self.rows, 1);

        let mut offsets = Vec::with_capacity(block.len());
        let (mut logs, mut zeros) = (Vec::new(), Vec::new());
        // For each state, where its latest entries end in `logs`.
        let mut ends = vec![0u32; family.size];
        let overlaps = |fold: &&Range<usize>| fold.start < block.end && block.start < fold.end;
        for fold in self.folds.iter().filter(overlaps) {
            update(&mut counts, &mut totals, fold.clone(), -1);
            let fold_start = logs.len() as u32;
            for row in fold.start.max(block.start)..fold.end.min(block.end) {
                let id = family.ids[row] as usize;
                if ends[id] <= fold_start {
                    let counts = &counts[id * m..][..m];
                    let totals = match &given {
                        Some(given) => &totals[given.ids[row] as usize * m..][..m],
                        None => {
                            totals.fill(counts.iter().sum());
                            &totals[..]
                        }
                    };
                    let is_zero = |count, total| self.pseudocount == 0.0 && count == 0 && total > 0;
                    let pairs = counts.iter().zip(totals);
                    logs.extend(pairs.clone().map(|(&count, &total)| match total {
                        0 => log_uniform,
                        _ if is_zero(count, total) => 0.0,
                        _ => self.log_counts[count as usize] - log_totals[total as usize],
                    }));
                    if self.pseudocount == 0.0 {
                        zeros.extend(pairs.map(|(&count, &total)| is_zero(count, total) as u8));
                    }
                    ends[id] = logs.len() as u32;
                }
                offsets.push(ends[id] - m as u32);
            }
            update(&mut counts, &mut totals, fold.clone(), 1);
        }
        logs.shrink_to_fit();
        zeros.shrink_to_fit();
        Factor {
            offsets,
            logs,
            zeros,
        }
    }

    /// Splits rows into blocks whose sums fit in bounded memory.
    fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (len, end) = (BLOCK_CELLS / self.m, rows.end);
        rows.step_by(len)
            .map(move |start| start..end.min(start + len))
    }
}

/// Factors by family. A search scans its candidates again and again, so that evicting the least
/// recently used would never hit. A full cache drops only what two rounds in a row have not used.
#[derive(Default)]
struct FactorCache {
    /// The key is the parents and then the node. The value has the round of its last use.
    entries: Map<Vec<usize>, (Rc<Factor>, usize)>,
    key: Vec<usize>,
    budget: usize,
    bytes: usize,
    round: usize,
    swept: usize,
}

fn entry_bytes(key: &[usize], factor: &Factor) -> usize {
    256 + 8 * key.len() + 4 * factor.offsets.len() + 8 * factor.logs.len() + factor.zeros.len()
}

impl FactorCache {
    /// The node's class factor in the graph, if it has one.
    fn get(
        &mut self,
        model: &Model,
        block: &Range<usize>,
        graph: &Graph,
        node: usize,
    ) -> Option<Rc<Factor>> {
        if !is_class_factor(graph, node) {
            return None;
        }
        self.key.clone_from(&graph[node]);
        self.key.push(node);
        if let Some((factor, used)) = self.entries.get_mut(&self.key) {
            *used = self.round;
            return Some(factor.clone());
        }
        let factor = Rc::new(model.factor(node, &graph[node], block));
        let bytes = entry_bytes(&self.key, &factor);
        if self.bytes + bytes > self.budget && self.swept < self.round {
            self.swept = self.round;
            self.entries.retain(|_, (_, used)| *used + 2 >= self.round);
            self.bytes = self
                .entries
                .iter()
                .map(|(key, e)| entry_bytes(key, &e.0))
                .sum();
        }
        if self.bytes + bytes <= self.budget {
            self.bytes += bytes;
            self.entries
                .insert(self.key.clone(), (factor.clone(), self.round));
        }
        Some(factor)
    }
}

// ---- Prediction (sections 4 and 5) ----

/// `L_k` and `z_k` for each row of a block. `zeros` is empty if there is a pseudocount.
#[derive(Default)]
struct Sums {
    logs: Vec<f64>,
    zeros: Vec<i32>,
}

/// Calls an inlined kernel with a constant number of classes if there are few, to unroll its loops.
macro_rules! unrolled {
    ($kernel:ident($m:expr, $($argument:expr),*)) => {
        match $m {
            2 => $kernel(2, $($argument),*),
            3 => $kernel(3, $($argument),*),
            4 => $kernel(4, $($argument),*),
            5 => $kernel(5, $($argument),*),
            6 => $kernel(6, $($argument),*),
            m => $kernel(m, $($argument),*),
        }
    };
}

#[inline(always)]
fn add_kernel(m: usize, sums: &mut Sums, factor: &Factor, sign: i32) {
    for (row, &at) in sums.logs.chunks_exact_mut(m).zip(&factor.offsets) {
        let logs = &factor.logs[at as usize..][..m];
        (0..m).for_each(|k| row[k] += sign as f64 * logs[k]);
    }
    for (row, &at) in sums.zeros.chunks_exact_mut(m).zip(&factor.offsets) {
        let zeros = &factor.zeros[at as usize..][..m];
        (0..m).for_each(|k| row[k] += sign * zeros[k] as i32);
    }
}

/// Adds a factor to the sums, or with a sign of -1 takes it out.
fn add_factor(m: usize, sums: &mut Sums, factor: Option<Rc<Factor>>, sign: i32) {
    if let Some(factor) = factor {
        unrolled!(add_kernel(m, sums, &factor, sign));
    }
}

/// The lowest class within the tolerance of the greatest log. Classes that are out have -∞.
#[inline(always)]
fn winner(m: usize, log: impl Fn(usize) -> f64) -> usize {
    let top = (1..m)
        .map(&log)
        .fold(log(0), |a, b| if b > a { b } else { a });
    if m <= 8 {
        // With few classes, a full pass is cheaper than a mispredicted branch.
        let near = (0..m).fold(0u32, |bits, k| {
            bits | ((log(k) >= top - LOG_TIE) as u32) << k
        });
        return near.trailing_zeros() as usize;
    }
    (0..m)
        .find(|&k| log(k) >= top - LOG_TIE)
        .expect("no class remains")
}

/// Predicts each row from its sums plus one more factor, and writes `predicted * m + true`.
#[inline(always)]
fn predict_kernel(m: usize, sums: &Sums, gain: &Factor, classes: &[u32], keys: &mut [u32]) {
    const PENALTY: [f64; 2] = [0.0, f64::NEG_INFINITY];
    let rows = sums.logs.chunks_exact(m).zip(&gain.offsets);
    let rows = rows.zip(keys.iter_mut().zip(classes));
    if sums.zeros.is_empty() {
        for ((logs, &at), (key, &class)) in rows {
            let more = &gain.logs[at as usize..][..m];
            *key = (winner(m, |k| logs[k] + more[k]) * m) as u32 + class;
        }
        return;
    }
    for (((logs, &at), (key, &class)), zeros) in rows.zip(sums.zeros.chunks_exact(m)) {
        let more = &gain.logs[at as usize..][..m];
        let more_zeros = &gain.zeros[at as usize..][..m];
        let z = |k: usize| zeros[k] + more_zeros[k] as i32;
        let least = (0..m).map(z).fold(i32::MAX, i32::min);
        let log = |k: usize| logs[k] + more[k] + PENALTY[(z(k) != least) as usize];
        *key = (winner(m, log) * m) as u32 + class;
    }
}

/// Holds the sums of one graph over a block of rows, and moves them from graph to graph.
struct Scorer<'a> {
    model: &'a Model,
    block: Range<usize>,
    cache: FactorCache,
    /// The graph of `sums`. It is empty at first.
    graph: Graph,
    sums: Sums,
    swaps: usize,
    /// A factor of 1, for predicting from the sums alone.
    unit: Factor,
    /// A factor that is 0 for a class without training rows, and 1 for the others.
    no_rows: Rc<Factor>,
    keys: Vec<u32>,
}

impl<'a> Scorer<'a> {
    fn new(model: &'a Model, block: Range<usize>, budget: usize) -> Self {
        let (rows, m) = (block.len(), model.m);
        let mut no_rows = model.factor(model.n() - 1, &[], &block);
        no_rows.logs.fill(0.0);
        Scorer {
            model,
            block,
            cache: FactorCache {
                budget,
                ..Default::default()
            },
            graph: Graph::new(),
            sums: Sums {
                logs: vec![0.0; rows * m],
                zeros: vec![0; model.zero_cells(rows * m)],
            },
            swaps: 0,
            unit: Factor {
                offsets: vec![0; rows],
                logs: vec![0.0; m],
                zeros: vec![0; m],
            },
            no_rows: Rc::new(no_rows),
            keys: vec![0; rows],
        }
    }

    /// Swaps the factors that differ, or starts afresh if that is no more work.
    fn go_to(&mut self, graph: &Graph) {
        let (model, n) = (self.model, graph.len());
        let mut changed: Vec<usize> = (0..n)
            .filter(|&i| self.graph.get(i) != graph.get(i))
            .collect();
        self.swaps += changed.len();
        if 2 * changed.len() >= n || self.swaps > MAX_SWAPS {
            self.sums.logs.fill(0.0);
            self.sums.zeros.fill(0);
            self.swaps = 0;
            // Such a class never remains, so it starts with more zeros than any other can have.
            let times = n as i32 + 1;
            add_factor(model.m, &mut self.sums, Some(self.no_rows.clone()), times);
            changed = (0..n).collect();
        } else {
            for &node in &changed {
                let lost = self.cache.get(model, &self.block, &self.graph, node);
                add_factor(model.m, &mut self.sums, lost, -1);
            }
        }
        for node in changed {
            let gained = self.cache.get(model, &self.block, graph, node);
            add_factor(model.m, &mut self.sums, gained, 1);
        }
        self.graph.clone_from(graph);
    }

    /// The matrix of some sums, or else the scorer's own, plus at most one factor.
    fn predict(&mut self, sums: Option<&Sums>, gain: Option<&Factor>) -> Confusion {
        let (sums, gain) = (sums.unwrap_or(&self.sums), gain.unwrap_or(&self.unit));
        let classes = &self.model.classes[self.block.clone()];
        unrolled!(predict_kernel(
            self.model.m,
            sums,
            gain,
            classes,
            &mut self.keys
        ));
        Confusion::tally(self.model.m, &mut self.keys)
    }

    fn confusion(&mut self, graph: &Graph) -> Confusion {
        self.go_to(graph);
        self.predict(None, None)
    }

    /// Visits each candidate of section 7, in order, with its matrix.
    fn scan(&mut self, graph: &Graph, limit: usize, mut visit: impl FnMut(Move, &Confusion)) {
        self.cache.round += 1;
        self.go_to(graph);
        let (model, block, m) = (self.model, self.block.clone(), self.model.m);
        let mut next = graph.clone();
        // `rest` is the sums less the factor of the node `without`. Moves come child by child, so
        // most candidates find it ready, and cost one pass over the rows.
        let (mut rest, mut without) = (Sums::default(), None);
        for step in moves(graph)
            .into_iter()
            .filter(|&s| is_candidate(graph, s, limit))
        {
            if without != Some(step.child) || step.kind == Kind::Reverse {
                rest.logs.clone_from(&self.sums.logs);
                rest.zeros.clone_from(&self.sums.zeros);
                add_factor(
                    m,
                    &mut rest,
                    self.cache.get(model, &block, graph, step.child),
                    -1,
                );
                without = Some(step.child);
            }
            apply(&mut next, step);
            if step.kind == Kind::Reverse {
                add_factor(
                    m,
                    &mut rest,
                    self.cache.get(model, &block, graph, step.parent),
                    -1,
                );
                add_factor(
                    m,
                    &mut rest,
                    self.cache.get(model, &block, &next, step.parent),
                    1,
                );
                without = None;
            }
            let gain = self.cache.get(model, &block, &next, step.child);
            visit(step, &self.predict(Some(&rest), gain.as_deref()));
            apply(&mut next, step);
        }
    }
}

/// The matrix of section 5 for each graph, at any number of rows × classes.
fn cv_confusions(model: &Model, graphs: &[Graph]) -> Vec<Confusion> {
    let budget = if graphs.len() > 1 { FACTOR_BYTES } else { 0 };
    let mut cells = vec![Vec::new(); graphs.len()];
    for block in model.blocks(0..model.rows) {
        let mut scorer = Scorer::new(model, block, budget);
        for (graph, cells) in graphs.iter().zip(&mut cells) {
            scorer.cache.round += 1;
            cells.extend(scorer.confusion(graph).cells);
        }
    }
    let merge = |mut cells: Vec<(usize, usize, f64)>| {
        cells.sort_by_key(|&(x, y, _)| (x, y));
        cells.dedup_by(|cell, kept| {
            let same = (cell.0, cell.1) == (kept.0, kept.1);
            kept.2 += if same { cell.2 } else { 0.0 };
            same
        });
        Confusion::new(model.m, cells)
    };
    cells.into_iter().map(merge).collect()
}

// ---- Hill climbing (sections 7 and 8) ----

/// A score as a function of alpha, so that one scan serves every alpha of Algorithm 1.
#[derive(Clone, Copy)]
struct Score {
    base: f64,
    acc: f64,
}

impl Score {
    fn of(objective: Objective, c: &Confusion) -> Score {
        match objective.measure {
            Measure::ImAlpha => Score {
                base: c.im(objective.ordinal),
                acc: c.acc(),
            },
            _ => Score {
                base: objective.score(c),
                acc: 0.0,
            },
        }
    }

    fn at(self, log_alpha: f64) -> f64 {
        self.base - log_alpha * self.acc
    }
}

/// A graph's own score, and those of its candidates.
struct Scan {
    own: Score,
    candidates: Vec<(Move, Score)>,
}

struct Climb {
    /// The move, score and number of candidates of each step.
    trace: Vec<(Option<Move>, f64, usize)>,
    graph: Graph,
    last: Score,
}

struct Climber<'a> {
    scorer: Scorer<'a>,
    objective: Objective,
    limit: usize,
    /// Scans that later climbs may use again, and the bytes that are left for more.
    memo: Map<Graph, Rc<Scan>>,
    room: usize,
}

impl<'a> Climber<'a> {
    fn new(model: &'a Model, objective: Objective, limit: usize, room: usize) -> Self {
        let scorer = Scorer::new(model, 0..model.rows, FACTOR_BYTES);
        Climber {
            scorer,
            objective,
            limit,
            memo: Map::default(),
            room,
        }
    }

    fn scan(&mut self, graph: &Graph) -> Rc<Scan> {
        if let Some(scan) = self.memo.get(graph) {
            return scan.clone();
        }
        let own = Score::of(self.objective, &self.scorer.confusion(graph));
        let mut candidates = Vec::new();
        self.scorer.scan(graph, self.limit, |step, confusion| {
            candidates.push((step, Score::of(self.objective, confusion)));
        });
        candidates.shrink_to_fit();
        let graph_bytes: usize = graph.iter().map(|parents| 48 + 8 * parents.len()).sum();
        let bytes = 128 + graph_bytes + std::mem::size_of_val(&candidates[..]);
        let scan = Rc::new(Scan { own, candidates });
        if bytes <= self.room {
            self.room -= bytes;
            self.memo.insert(graph.clone(), scan.clone());
        }
        scan
    }

    fn climb(&mut self, start: &Graph, log_alpha: f64) -> Climb {
        let (mut graph, mut trace, mut led_here) = (start.clone(), Vec::new(), None);
        loop {
            let scan = self.scan(&graph);
            let current = scan.own.at(log_alpha);
            trace.push((led_here, current, scan.candidates.len()));
            let scores = scan.candidates.iter().map(|(_, score)| score.at(log_alpha));
            if !scores.clone().any(|score| score < current - SCORE_TIE) {
                return Climb {
                    trace,
                    graph,
                    last: scan.own,
                };
            }
            let step = scan.candidates[best_of(scores)].0;
            apply(&mut graph, step);
            led_here = Some(step);
        }
    }
}

fn trace_json(climb: &Climb) -> Vec<Raw> {
    let steps = climb.trace.iter();
    steps
        .map(|(step, score, n)| object(&[("move", step), ("score", score), ("n_scored", n)]))
        .collect()
}

// ---- Random numbers, TAN and ants (section 11) ----

struct Pcg64 {
    state: u128,
    increment: u128,
}

fn seed_hasher(mut h: u32, multiplier: u32) -> impl FnMut(u32) -> u32 {
    move |mut v| {
        v ^= h;
        h = h.wrapping_mul(multiplier);
        v = v.wrapping_mul(h);
        v ^ (v >> 16)
    }
}

impl Pcg64 {
    fn new(seed: u32) -> Self {
        let mut hash = seed_hasher(0x43b0_d7e5, 0x931e_8875);
        let mut pool = [hash(seed), hash(0), hash(0), hash(0)];
        for i in 0..4 {
            for j in (0..4).filter(|&j| j != i) {
                let x = pool[j].wrapping_mul(0xca01_f9dd);
                let v = x.wrapping_sub(hash(pool[i]).wrapping_mul(0x4973_f715));
                pool[j] = v ^ (v >> 16);
            }
        }
        let mut hash = seed_hasher(0x8b51_f9dd, 0x58f3_8ded);
        let w: Vec<u128> = (0..8).map(|i| hash(pool[i % 4]) as u128).collect();
        let u = |i: usize| w[2 * i] | w[2 * i + 1] << 32;
        let mut generator = Pcg64 {
            state: 0,
            increment: (u(2) << 64 | u(3)) << 1 | 1,
        };
        generator.step();
        generator.state = generator.state.wrapping_add(u(0) << 64 | u(1));
        generator.step();
        generator
    }

    fn step(&mut self) {
        const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
        self.state = self
            .state
            .wrapping_mul(MULTIPLIER)
            .wrapping_add(self.increment);
    }

    fn raw(&mut self) -> u64 {
        self.step();
        ((self.state >> 64) as u64 ^ self.state as u64).rotate_right((self.state >> 122) as u32)
    }

    /// The first item whose cumulative share exceeds a uniform. If all weigh 0, they weigh 1.
    fn roulette(&mut self, weights: impl ExactSizeIterator<Item = f64> + Clone) -> usize {
        let u = (self.raw() >> 11) as f64 / (1u64 << 53) as f64;
        let (len, total) = (weights.len(), weights.clone().sum::<f64>());
        let (lift, total) = if total > 0.0 {
            (0.0, total)
        } else {
            (1.0, len as f64)
        };
        let mut running = 0.0;
        for (i, weight) in weights.enumerate() {
            running += weight + lift;
            if running / total > u {
                return i;
            }
        }
        len - 1
    }
}

/// I(Xi; Xj | C) for each pair of features.
fn tan_weights(features: &[States], classes: &[u32]) -> Vec<Vec<f64>> {
    let rows = classes.len();
    let terms: Vec<f64> = (0..=rows)
        .map(|count| -p_log_p(count as f64 / rows as f64))
        .collect();
    let entropy = |states: &States| {
        let mut counts = vec![0u32; states.size];
        states.ids.iter().for_each(|&id| counts[id as usize] += 1);
        sum(counts.iter().map(|&count| terms[count as usize]))
    };
    let class = States::of_column(classes.to_vec());
    let class_entropy = entropy(&class);
    let mut weights = vec![vec![0.0; features.len()]; features.len()];
    let mut entropies = Vec::new();
    for (i, feature) in features.iter().enumerate() {
        let with_class = class.cross(feature);
        entropies.push(entropy(&with_class));
        for j in 0..i {
            let joint = entropy(&with_class.cross(&features[j]));
            let weight = entropies[i] + entropies[j] - joint - class_entropy;
            if weight > SCORE_TIE {
                (weights[i][j], weights[j][i]) = (weight, weight);
            }
        }
    }
    weights
}

/// Naive Bayes plus some arcs (parent, child) between features.
fn augmented(n: usize, arcs: &[(usize, usize)]) -> Graph {
    let mut graph = vec![vec![n - 1]; n];
    graph[n - 1].clear();
    arcs.iter()
        .for_each(|&(parent, child)| toggle(&mut graph[child], parent));
    graph
}

/// The arcs that one ant adds, in order. `valid` starts as every arc, with its weight.
fn walk(
    generator: &mut Pcg64,
    mut valid: Vec<(u16, u16, f64)>,
    features: usize,
    limit: usize,
) -> Vec<(usize, usize)> {
    let mut above: Vec<NodeSet> = (0..features).map(NodeSet::of).collect();
    let (mut room, mut arcs) = (vec![limit; features], Vec::new());
    while limit > 0 && !valid.is_empty() {
        let (parent, child, _) = valid.remove(generator.roulette(valid.iter().map(|arc| arc.2)));
        let (parent, child) = (parent as usize, child as usize);
        arcs.push((parent, child));
        room[child] -= 1;
        let gained = above[parent];
        above
            .iter_mut()
            .filter(|set| set.has(child))
            .for_each(|set| set.join(gained));
        // An arc that is no longer valid never becomes valid again.
        valid.retain(|&(p, c, _)| room[c as usize] > 0 && !above[p as usize].has(c as usize));
    }
    arcs
}

fn rescale(pheromone: &mut [f64]) {
    let total = sum(pheromone.iter().copied());
    pheromone.iter_mut().for_each(|p| *p = ratio(*p, total));
}

// ---- Operations (sections 9 and 11) ----

fn op_confusion_matrix(request: &Json) -> Res<Raw> {
    let m = read_whole(request, "n_classes", 2, MAX_CLASSES)?;
    let truth = read_classes(request, "y_true", m)?;
    let predicted = read_classes(request, "y_pred", m)?;
    require(
        truth.len() == predicted.len(),
        "y_true and y_pred differ in length",
    )?;
    let mut matrix = vec![vec![0usize; m]; m];
    predicted
        .iter()
        .zip(&truth)
        .for_each(|(&x, &y)| matrix[x][y] += 1);
    Ok(object(&[("confusion", &matrix)]))
}

fn measures_json(
    measures: &[(&str, Measure)],
    c: &Confusion,
    log_alpha: f64,
    ordinal: bool,
) -> Raw {
    let value = |measure| {
        Objective {
            measure,
            log_alpha,
            ordinal,
        }
        .value(c)
    };
    let fields: Vec<String> = measures
        .iter()
        .map(|&(name, m)| format!("\"{name}\":{:?}", value(m)))
        .collect();
    Raw(format!("{{{}}}", fields.join(",")))
}

fn op_measures(request: &Json) -> Res<Raw> {
    let (log_alpha, ordinal) = (read_log_alpha(request)?, read_ordinal(request)?);
    Ok(measures_json(
        &MEASURES[..8],
        &read_confusion(request)?,
        log_alpha,
        ordinal,
    ))
}

fn op_class_measures(request: &Json) -> Res<Raw> {
    Ok(measures_json(
        &MEASURES[8..],
        &read_confusion(request)?,
        0.0,
        false,
    ))
}

fn op_auc(request: &Json) -> Res<Raw> {
    let proba = read_class_rows(request, "proba")?;
    let m = proba[0].len();
    let truth = read_classes(request, "y_true", m)?;
    require(
        truth.len() == proba.len(),
        "proba needs a row for each of y_true",
    )?;
    // For each class, the sorted scores of its own rows in its own column.
    let mut own = vec![Vec::new(); m];
    truth
        .iter()
        .zip(&proba)
        .for_each(|(&class, row)| own[class].push(row[class]));
    own.iter_mut()
        .for_each(|scores| scores.sort_unstable_by(f64::total_cmp));
    let present: Vec<usize> = (0..m).filter(|&class| !own[class].is_empty()).collect();
    require(present.len() >= 2, "two classes must occur in y_true")?;
    let mut shares = Vec::new();
    for &i in &present {
        let mut halves = vec![0; m];
        for (&j, row) in truth.iter().zip(&proba).filter(|(&j, _)| j != i) {
            let below = own[i].partition_point(|&score| score < row[i]);
            let not_above = own[i].partition_point(|&score| score <= row[i]);
            halves[j] += 2 * own[i].len() - below - not_above;
        }
        let others = present.iter().filter(|&&j| j != i);
        shares.extend(others.map(|&j| halves[j] as f64 / (2 * own[i].len() * own[j].len()) as f64));
    }
    Ok(object(&[(
        "auc",
        &(sum(shares.iter().copied()) / shares.len() as f64),
    )]))
}

fn op_family_counts(request: &Json) -> Res<Raw> {
    let data = read_data(request)?;
    let graph = read_graph(field(request, "graph")?, data.cards.len())?;
    let columns: Vec<States> = data
        .columns
        .iter()
        .cloned()
        .map(States::of_column)
        .collect();
    let mut families = Vec::new();
    for (node, parents) in graph.iter().enumerate() {
        let joint = parents
            .iter()
            .fold(columns[node].clone(), |s, &p| s.cross(&columns[p]));
        // A row that has each state, and the state's count.
        let mut seen = vec![(0, 0usize); joint.size];
        for (row, &id) in joint.ids.iter().enumerate() {
            seen[id as usize] = (row, seen[id as usize].1 + 1);
        }
        let state = |row: usize| -> Vec<usize> {
            parents
                .iter()
                .chain([&node])
                .map(|&i| data.columns[i][row] as usize)
                .collect()
        };
        let used = seen.into_iter().filter(|&(_, count)| count > 0);
        let mut table: Vec<_> = used.map(|(row, count)| (state(row), count)).collect();
        table.sort_unstable();
        let (states, counts): (Vec<_>, Vec<_>) = table.into_iter().unzip();
        families.push(object(&[("states", &states), ("counts", &counts)]));
    }
    Ok(object(&[("families", &families)]))
}

fn op_posterior(request: &Json) -> Res<Raw> {
    let mut data = read_data(request)?;
    let n = data.cards.len();
    let graph = read_graph(field(request, "graph")?, n)?;
    // The queries are one more fold, whose rows have no class and are never counted.
    let queries = data.rows..data.rows + lists(field(request, "queries")?, "queries")?.len();
    let columns = read_columns(request, "queries", &data.cards[..n - 1])?;
    data.columns
        .iter_mut()
        .zip(columns)
        .for_each(|(column, more)| column.extend(more));
    let model = Model::new(data, vec![queries.clone()], read_pseudocount(request)?);
    let m = model.m;
    let (mut posterior, mut predicted) = (Vec::new(), Vec::new());
    for block in model.blocks(queries) {
        let mut scorer = Scorer::new(&model, block, 0);
        scorer.go_to(&graph);
        let Sums { mut logs, zeros } = scorer.sums;
        for (logs, zeros) in logs.chunks_exact_mut(m).zip(zeros.chunks_exact(m)) {
            let least = zeros.iter().copied().fold(i32::MAX, i32::min);
            (0..m)
                .filter(|&k| zeros[k] > least)
                .for_each(|k| logs[k] = f64::NEG_INFINITY);
        }
        for logs in logs.chunks_exact(m) {
            let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let mut shares: Vec<f64> = logs.iter().map(|log| (log - top).exp()).collect();
            rescale(&mut shares);
            posterior.push(shares);
            predicted.push(winner(m, |k| logs[k]));
        }
    }
    Ok(object(&[
        ("posterior", &posterior),
        ("predicted", &predicted),
    ]))
}

fn op_cv_confusion(request: &Json) -> Res<Raw> {
    let model = read_cv_model(request)?;
    let graph = read_graph(field(request, "graph")?, model.n())?;
    Ok(object(&[(
        "confusion",
        &cv_confusions(&model, &[graph])[0].dense(),
    )]))
}

fn op_neighbors(request: &Json) -> Res<Raw> {
    let value = field(request, "graph")?;
    let mut graph = read_graph(value, lists(value, "graph")?.len())?;
    require(graph.len() <= MAX_NEIGHBOR_NODES, "more than 100 nodes")?;
    let mut neighbors = Vec::new();
    for step in moves(&graph) {
        apply(&mut graph, step);
        neighbors.push(object(&[("move", &Some(step)), ("graph", &graph)]));
        apply(&mut graph, step);
    }
    Ok(object(&[("neighbors", &neighbors)]))
}

fn op_hill_climb(request: &Json) -> Res<Raw> {
    let model = read_search_model(request)?;
    let starts = [read_graph(field(request, "start")?, model.n())?];
    let objective = read_objective(request)?;
    let mut climber = Climber::new(&model, objective, read_max_parents(request, &starts)?, 0);
    let climb = climber.climb(&starts[0], objective.log_alpha);
    Ok(object(&[
        ("trace", &trace_json(&climb)),
        ("graph", &climb.graph),
        ("confusion", &climber.scorer.confusion(&climb.graph).dense()),
    ]))
}

fn op_algorithm_1(request: &Json) -> Res<Raw> {
    let model = read_search_model(request)?;
    let starts = read_graphs(request, "starts", model.n())?;
    let alphas = read_alphas(request, model.m)?;
    let limit = read_max_parents(request, &starts)?;
    let objective = Objective {
        measure: Measure::ImAlpha,
        log_alpha: 0.0,
        ordinal: read_ordinal(request)?,
    };
    let mut climber = Climber::new(&model, objective, limit, MEMO_BYTES);
    let mut kept = Vec::new();
    for log_alpha in alphas.iter().map(|alpha| alpha.ln()) {
        let mut climbs: Vec<Climb> = starts.iter().map(|s| climber.climb(s, log_alpha)).collect();
        let best = best_of(climbs.iter().map(|climb| climb.last.at(log_alpha)));
        kept.push(climbs.swap_remove(best));
    }
    // The base of an `im_alpha` score is the plain `im`.
    let best = best_of(kept.iter().map(|climb| climb.last.base));
    Ok(object(&[
        ("alpha", &alphas[best]),
        ("trace", &trace_json(&kept[best])),
        ("graph", &kept[best].graph),
        (
            "confusion",
            &climber.scorer.confusion(&kept[best].graph).dense(),
        ),
    ]))
}

fn op_scores(request: &Json) -> Res<Raw> {
    let model = read_cv_model(request)?;
    let objective = read_objective(request)?;
    let matrices = cv_confusions(&model, &read_graphs(request, "graphs", model.n())?);
    let scores: Vec<f64> = matrices.iter().map(|c| objective.score(c)).collect();
    let confusions: Vec<_> = matrices.iter().map(Confusion::dense).collect();
    Ok(object(&[("scores", &scores), ("confusions", &confusions)]))
}

fn op_stratified_folds(request: &Json) -> Res<Raw> {
    let m = read_whole(request, "n_classes", 2, MAX_CLASSES)?;
    let truth = read_classes(request, "y_true", m)?;
    let k = read_whole(request, "k", 2, truth.len())?;
    let mut generator = read_generator(request)?;
    let mut order: Vec<_> = (0..truth.len())
        .map(|row| (truth[row], generator.raw(), row))
        .collect();
    order.sort_unstable();
    let mut folds = vec![0; truth.len()];
    for (position, &(_, _, row)) in order.iter().enumerate() {
        folds[row] = position % k;
    }
    Ok(object(&[("folds", &folds)]))
}

fn op_tan(request: &Json) -> Res<Raw> {
    let mut data = read_data(request)?;
    let n = data.cards.len();
    require(n <= MAX_VARIABLES, "more than 500 variables")?;
    let classes = data.columns.pop().expect("no class");
    let features: Vec<States> = data.columns.into_iter().map(States::of_column).collect();
    let weights = tan_weights(&features, &classes);
    let (mut tree, mut outside, mut arcs) = (vec![0], Vec::from_iter(1..n - 1), Vec::new());
    while !outside.is_empty() {
        let costs_of = |&child: &usize| {
            let row = &weights[child];
            tree.iter().map(move |&parent| -row[parent])
        };
        let best = best_of(outside.iter().flat_map(costs_of));
        let child = outside.remove(best / tree.len());
        arcs.push((tree[best % tree.len()], child));
        toggle(&mut tree, child);
    }
    Ok(object(&[
        ("weights", &weights),
        ("graph", &augmented(n, &arcs)),
    ]))
}

fn op_abc_miner(request: &Json) -> Res<Raw> {
    let model = read_search_model(request)?;
    let objective = read_objective(request)?;
    let max_parents = read_whole(request, "max_parents", 0, MAX_VARIABLES)?;
    let ants = read_whole(request, "ants", 1, 10_000)?;
    let iterations = read_whole(request, "iterations", 1, 10_000)?;
    let patience = read_whole(request, "patience", 1, 10_000)?;
    let mut generator = read_generator(request)?;

    let (n, f) = (model.n(), model.n() - 1);
    let heuristic = tan_weights(&model.features, &model.classes);
    let limits = Vec::from_iter(max_parents.min(1)..=max_parents);
    let mut on_limits = vec![1.0; limits.len()];
    // Pheromone by `parent * f + child`. The diagonal has none.
    let mut on_arcs: Vec<f64> = (0..f * f).map(|i| (i / f != i % f) as u8 as f64).collect();
    rescale(&mut on_limits);
    rescale(&mut on_arcs);

    let mut scorer = Scorer::new(&model, 0..model.rows, FACTOR_BYTES);
    let mut trace: Vec<(Graph, f64, usize)> = Vec::new();
    let mut unchanged = 0;
    while trace.len() < iterations && unchanged < patience {
        scorer.cache.round += 1;
        let mut quality = |graph: &Graph| objective.quality(&scorer.confusion(graph));
        // Steps 1 and 2: all limits are drawn before any arc.
        let drawn: Vec<usize> = (0..ants)
            .map(|_| generator.roulette(on_limits.iter().copied()))
            .collect();
        let pairs = (0..f).flat_map(|p| (0..f).filter(move |&c| c != p).map(move |c| (p, c)));
        let all_arcs: Vec<_> = pairs
            .map(|(p, c)| (p as u16, c as u16, on_arcs[p * f + c] * heuristic[p][c]))
            .collect();
        let walks: Vec<_> = drawn
            .iter()
            .map(|&i| walk(&mut generator, all_arcs.clone(), f, limits[i]))
            .collect();
        let qualities: Vec<f64> = walks
            .iter()
            .map(|arcs| quality(&augmented(n, arcs)))
            .collect();
        // Step 3: the best ant drops the arcs that do not help.
        let best = best_of(qualities.iter().map(|q| -q));
        let (mut graph, mut q, mut kept) =
            (augmented(n, &walks[best]), qualities[best], Vec::new());
        for &(parent, child) in walks[best].iter().rev() {
            toggle(&mut graph[child], parent);
            let without = quality(&graph);
            if without >= q - SCORE_TIE {
                q = without;
            } else {
                toggle(&mut graph[child], parent);
                kept.push(parent * f + child);
            }
        }
        // Step 4: pheromone.
        kept.iter().for_each(|&arc| on_arcs[arc] *= 1.0 + q / 2.0);
        on_limits[drawn[best]] *= 1.0 + q / 2.0;
        rescale(&mut on_arcs);
        rescale(&mut on_limits);
        let same = trace
            .last()
            .is_some_and(|step| (q - step.1).abs() <= SCORE_TIE);
        unchanged = if same { unchanged + 1 } else { 0 };
        trace.push((graph, q, ants + walks[best].len()));
    }
    let graph = &trace[best_of(trace.iter().map(|step| -step.1))].0;
    let steps: Vec<Raw> = trace
        .iter()
        .map(|(g, q, n)| object(&[("graph", g), ("score", q), ("n_scored", n)]))
        .collect();
    Ok(object(&[
        ("trace", &steps),
        ("graph", graph),
        ("confusion", &scorer.confusion(graph).dense()),
    ]))
}

// ---- Protocol (section 9) ----

/// The result of a request, or `None` if its `op` is unknown.
fn answer(line: &[u8]) -> Res<Option<Raw>> {
    let request = std::str::from_utf8(line)
        .ok()
        .and_then(parse)
        .ok_or(NOT_JSON)?;
    let Json::Text(op) = field(&request, "op")? else {
        return Err("op must be a string".to_string());
    };
    let operation = match op.as_str() {
        "confusion_matrix" => op_confusion_matrix,
        "measures" => op_measures,
        "class_measures" => op_class_measures,
        "auc" => op_auc,
        "family_counts" => op_family_counts,
        "posterior" => op_posterior,
        "cv_confusion" => op_cv_confusion,
        "neighbors" => op_neighbors,
        "hill_climb" => op_hill_climb,
        "algorithm_1" => op_algorithm_1,
        "scores" => op_scores,
        "stratified_folds" => op_stratified_folds,
        "tan" => op_tan,
        "abc_miner" => op_abc_miner,
        _ => return Ok(None),
    };
    operation(&request).map(Some)
}

fn main() -> io::Result<()> {
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = io::BufWriter::new(io::stdout().lock());
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        match answer(&line) {
            Ok(Some(Raw(result))) => writeln!(output, "{{\"result\":{result}}}")?,
            Ok(None) => writeln!(output, "{{\"unsupported\":true}}")?,
            // No cause quotes text from the request, so none needs escaping.
            Err(cause) => writeln!(output, "{{\"error\":\"{cause}\"}}")?,
        }
        output.flush()?;
        line.clear();
    }
    Ok(())
}
