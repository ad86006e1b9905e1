"""In a swarm (Groce and others, 2012), all the sizes and settings of a case are drawn together.

A round is one table. It has a case of its main operation, then siblings of that case, and then
other operations on the results so far. A round depends on the seed and its own name alone.
"""

import itertools
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import bnc_ref
from bnc_tools.porting import draws, protocol, sizes
from bnc_tools.porting.cases import Case, Round, generated
from bnc_tools.porting.draws import CodedTable, Draw, Style
from bnc_tools.porting.protocol import Ints, Json, Op
from bnc_tools.porting.sizes import Shape


class Region(NamedTuple):
    """A region is where a swarm draws one operation's cases. Its sizes are (least, most).

    Shapes are drawn until their work adds up to `work`, in millions of the units of `sizes.work`.
    A shape that takes more than `work_each` is passed over.
    """

    op: Op
    work: float
    work_each: float
    rows: tuple[int, int] = (8, 120_000)
    variables: tuple[int, int] = (2, 140)
    classes: tuple[int, int] = (2, 300)
    states: tuple[int, int] = (2, 2000)
    style: Style = "any"


# The climbs get most of the work, since a mistake there shows only if it changes a winner.
REGIONS = [
    Region("confusion_matrix", 0.25, 0.02, rows=(8, 5000), variables=(1, 1)),
    Region("measures", 0.1, 0.05, rows=(8, 8), variables=(1, 1)),
    Region("class_measures", 0.1, 0.05, rows=(8, 8), variables=(1, 1)),
    Region("auc", 0.5, 0.05, variables=(1, 1)),
    Region("family_counts", 0.5, 0.1),
    Region("posterior", 0.8, 0.15),
    Region("cv_confusion", 2.5, 0.3),
    Region("neighbors", 0.2, 0.1, rows=(8, 8)),
    Region("hill_climb", 5.5, 0.4, rows=(30, 30_000), variables=(3, 60)),
    Region("hill_climb", 2, 0.6, rows=(5000, 120_000), variables=(3, 9), states=(8, 200)),
    Region("hill_climb", 8.5, 3, (1200, 6000), (14, 30), (3, 9), (3, 6), "rugged"),
    Region("hill_climb", 4, 12, (100, 300), (70, 110), (2, 4), (2, 3), "rugged"),
    Region("algorithm_1", 4, 0.4, rows=(30, 30_000), variables=(3, 60)),
    Region("algorithm_1", 10, 0.4, (100, 3000), (5, 20), (3, 20), (2, 6), "rugged"),
    Region("scores", 0.5, 0.1),
    Region("stratified_folds", 0.1, 0.05, variables=(1, 1)),
    Region("tan", 0.3, 0.1),
    Region("abc_miner", 2, 0.3, rows=(30, 30_000), variables=(3, 60)),
    Region("abc_miner", 4, 0.3, rows=(30, 500), variables=(6, 16), classes=(2, 6), states=(2, 4)),
    Region("cv_confusion", 1.5, 1, rows=(30_000, 120_000), variables=(3, 20), classes=(2, 6)),
]
_PER_ROW = ("data", "folds", "queries", "y_true", "y_pred", "proba", "confusion")


def small_rounds(count: int, seed: int, ops: Collection[Op]) -> Iterator[Round]:
    """Yield rounds of the ten operations in turn, and then a tenth as many of each optional one.
    They are so small that ties, zero counts and absent classes are common, and that no port may
    decline them."""
    turns = [*zip(range(count), itertools.cycle(protocol.OPERATIONS))]
    turns += itertools.product(range(count // 10), protocol.OPTIONAL)
    for number, op in turns:
        if op in ops:
            yield Round(op, 0, partial(_small_cases, op, f"random case {number} of seed {seed}"))


def rounds(seed: int, ops: Collection[Op]) -> list[Round]:
    """Return the rounds at real sizes, on tables from random networks."""
    found = []
    for index, region in enumerate(REGIONS):
        if region.op in ops:
            for name, shape in _shapes(region, f"{index}.{{}} of seed {seed}", lambda shape: shape):
                cases = partial(_cases, region, name, shape, draws.table)
                found.append(Round(region.op, sizes.work(region.op, shape), cases))
    return found


def own_table(data: ArrayLike) -> CodedTable:
    """Check the user's codes, and return them as a table."""
    network = bnc_ref.learn_tan(data)  # checks the codes
    rows = np.array(data, dtype=np.int64)
    bnc_ref.Scorer(rows, min(2, len(rows)))  # checks the size
    return CodedTable(rows, list(network.cardinalities))


def whole_table_rounds(own: CodedTable, seed: int, ops: Collection[Op]) -> list[Round]:
    """Return one case on the user's whole table for each operation that reads a table."""
    shape = Shape(len(own.data), len(own.cardinalities), own.cardinalities[-1])

    def cases(op: Op) -> Iterator[Case]:
        name = f"your data, {op} of seed {seed}"
        yield generated(name, _request(op, draws.fields(Draw(name), own, shape, "any")))

    return [Round(op, sizes.work(op, shape), partial(cases, op)) for op in ops if _reads_table(op)]


def own_rounds(own: CodedTable, seed: int, ops: Collection[Op]) -> list[Round]:
    """Return rounds on the user's table or, to bound the work, on some of its rows and columns."""
    n_rows, n = own.data.shape

    def within(shape: Shape) -> Shape:
        return shape._replace(
            rows=min(2 * shape.rows, n_rows),
            variables=min(2 * shape.variables, n),
            classes=own.cardinalities[-1],
            states=int(np.median(own.cardinalities)),
        )

    def part(draw: Draw, shape: Shape, style: Style) -> CodedTable:
        rows = np.sort(draw.order(n_rows)[: shape.rows])
        columns = [*np.sort(draw.order(n - 1)[: shape.variables - 1]), n - 1]
        return CodedTable(own.data[np.ix_(rows, columns)], [own.cardinalities[i] for i in columns])

    found = []
    for op in filter(_reads_table, ops):
        region = Region(op, 4, 1) if op in protocol.CLIMBS else Region(op, 0.2, 0.2)
        shapes = _shapes(region, f"{{}} on your data, of seed {seed}", within)
        for name, shape in itertools.islice(shapes, 40):  # a small table would allow hundreds
            found.append(
                Round(op, sizes.work(op, shape), partial(_cases, region, name, shape, part))
            )
    return found


def _reads_table(op: Op) -> bool:
    return "data" in protocol.ALL_OPERATIONS[op].fields


def _shapes(
    region: Region, pattern: str, adjust: Callable[[Shape], Shape]
) -> Iterator[tuple[str, Shape]]:
    """Yield each round's name, which is the pattern with a number, and its shape."""
    left = region.work
    for number in range(1000):
        name = f"swarm case {pattern.format(number)}"
        shape = adjust(_shape(Draw(f"{name}, shape of {region.op}"), region))
        work = sizes.work(region.op, shape) / 1e6
        if work <= region.work_each:
            yield name, shape
            left -= work
        if left < 0:
            break


def _shape(draw: Draw, region: Region) -> Shape:
    def mostly_few(least: int, most: int) -> int:
        return draw.size(least, draw.size(min(least + 2, most), most))

    return Shape(
        rows=draw.size(*region.rows),
        variables=draw.size(*region.variables),
        classes=(draw.size if region.style == "rugged" else mostly_few)(*region.classes),
        states=mostly_few(*region.states),
        starts=draw.pick(1, 1, 2, draw.size(1, 5)),
        alphas=draw.pick(None, None, draw.size(1, 12)),
    )


def _small_cases(op: Op, name: str) -> Iterator[Case]:
    draw = Draw(f"{name}, {op}")
    shape = Shape(
        rows=2 + draw.below(draw.pick(8, 58)),
        variables=1 + draw.below(6),
        classes=2 + draw.below(4),
        states=draw.pick(2, 3),
        starts=1 + draw.below(2),
        alphas=draw.pick(None, None, 4),
    )
    redraw = partial(_fields, draw, op, draws.table(draw, shape, "small"), shape, "small")
    request = _request(op, redraw())
    yield generated(name, request)
    yield generated(f"a sibling of {name}", _sibling(draw, request, redraw))


def _cases(
    region: Region, name: str, shape: Shape, make_table: Callable[[Draw, Shape, Style], CodedTable]
) -> Iterator[Case]:
    op = region.op
    draw = Draw(f"{name}, {op}")
    redraw = partial(_fields, draw, op, make_table(draw, shape, region.style), shape, region.style)
    fields = redraw()

    def ask(op: Op) -> Case:
        case = generated(name, _request(op, fields))
        fields.update(_as_input(case))
        return case

    if op in protocol.SEARCHES and draw.chance(0.2):
        yield ask(draw.pick("tan", "stratified_folds"))
    first = ask(op)
    yield first
    request = first.request
    for _ in range(0 if region.style == "rugged" else 2):
        request = _sibling(draw, request, redraw)
        if "start" in request and draw.chance(0.15):  # from where the first search ended
            request = _request(op, request | {"start": fields["start"]})
        yield generated(f"a sibling of {name}", request)
    if region.style != "rugged" and draw.chance(0.15 if op in protocol.SEARCHES else 0.4):
        yield generated(f"a spoilt sibling of {name}", _spoilt(draw, request))
        yield first
    for follower in _followers(draw, op, shape):
        yield ask(follower)


def _fields(draw: Draw, op: Op, table: CodedTable, shape: Shape, style: Style) -> Json:
    fields = draws.fields(draw, table, shape, style)
    if _reads_table(op):
        return fields
    return fields | draws.labels_and_matrix(draw, table.data[:, -1], shape.classes)


def _request(op: Op, fields: Json) -> Json:
    """Make a request of these fields, and raise `max_parents` where it would be invalid."""
    request = protocol.request_for(op, fields)
    limit = request.get("max_parents")
    if op == "abc_miner" and limit is None:
        request["max_parents"] = 3
    if op in protocol.CLIMBS and limit is not None:
        for start in request.get("starts") or [request["start"]]:
            limit = max(limit, *(len(set(parents) - {len(start) - 1}) for parents in start))
        request["max_parents"] = limit
    return request


def _as_input(case: Case) -> Json:
    """Return the fields that later requests of the round take from this case's result."""
    result = case.expected or {}
    fields: Json = {
        name: result[name] for name in ("graph", "confusion", "folds") if name in result
    }
    if "graph" in result:
        fields["start"] = result["graph"]
        fields["graphs"] = [result["graph"], *case.request.get("starts", [])]
    if "posterior" in result:  # any labels will do for the truth
        fields["y_true"] = np.resize(case.request["data"][:, -1], len(result["predicted"]))
        fields["y_pred"] = result["predicted"]
        fields["proba"] = result["posterior"]
    return fields


def _followers(draw: Draw, op: Op, shape: Shape) -> list[Op]:
    """Draw some operations that can take this one's result as their input."""
    options: list[list[Op]] = [[]]
    if op in (*protocol.SEARCHES, "cv_confusion"):
        options += [["measures", "class_measures"], ["posterior"], ["family_counts"]]
    if op in (*protocol.SEARCHES, "tan"):
        options += [["cv_confusion"], ["scores"]]
    if op in protocol.SEARCHES and shape.variables < 20:
        options += [["neighbors"]]
    if op == "posterior" and shape.classes < 20:
        options += [["auc"], ["confusion_matrix"]]
    return draw.pick(*options)


def _sibling(draw: Draw, request: Json, redraw: Callable[[], Json]) -> Json:
    """Return the request with one small change, which a cache between requests must notice."""
    names = [name for name in request if name != "op"]
    names += ["data", "data", "data", "data", "folds"] if "folds" in request else []
    for _ in range(20):
        name = draw.pick(*names)
        if name in _PER_ROW:
            value = _with_rows_changed(draw, np.array(request[name]))
        elif name == "cardinalities":
            value = np.add(request[name], draw.codes(2, len(request[name]))).tolist()
        else:
            value = redraw()[name]
        sibling = _request(request["op"], request | {name: value})
        before, after = request[name], sibling[name]
        is_same = np.array_equal(before, after) if name in _PER_ROW else before == after
        if not is_same:
            return sibling
    return request


def _with_rows_changed(draw: Draw, values: Ints) -> Ints:
    """Let a few rows in the middle exchange values, which keeps every sum, or copy other rows."""
    n_rows = len(values)
    middle = np.arange(n_rows // 4, n_rows - n_rows // 4)
    rows = middle[draw.order(len(middle))[: draw.size(1, draw.pick(4, len(middle)))]]
    source = draw.pick(np.roll(rows, 1), draw.codes(n_rows, len(rows)))
    if values.ndim == 1 or not values.shape[1]:
        values[rows] = values[source]
    else:
        options: list[int | slice] = [-1, -1, draw.below(values.shape[1]), slice(None, -1)]
        columns = draw.pick(*options)
        values[rows, columns] = values[source, columns]
    return values


def _spoilt(draw: Draw, request: Json) -> Json:
    """Return the request with one number out of range. That number is late in a list, so that the
    port is well into its work. The port must refuse the request, and be none the worse for that."""
    names = [name for name in request if name in _PER_ROW and name != "proba"]
    if not names:
        return request | {"graph": [*request["graph"], [-1]]}
    name = draw.pick(*names)
    values = np.array(request[name])
    if values.size:
        place = values.size - 1 - draw.below(values.size) // 2
        too_high = request["cardinalities"][place % values.shape[1]] if name == "data" else -1
        values.flat[place] = draw.pick(-1, too_high)
    return request | {name: values}
