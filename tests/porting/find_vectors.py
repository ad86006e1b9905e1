"""Search for rare cases once, and add them to vectors.json. It needs node and rustc.

    python -m tests.porting.find_vectors [CANDIDATES]

It adds what is lacking, and never changes a vector that is there:

- a request on each side of each rule of section 10;
- a search in which each alpha of the default grid wins, and one for each place in a list of starts;
- a case for each patch in mistakes/rules that names no vector yet. The name is written into it.

The Rust port only steers the search. A vector's result is the literal code's.
"""

import itertools
import json
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from bnc_ref import search
from bnc_tools.porting import cases, compare, edges, oracle, protocol, shrink, tiny, validity
from bnc_tools.porting.cases import Case
from bnc_tools.porting.draws import Draw
from bnc_tools.porting.process import Process
from tests.porting import planted

FILE = planted.ROOT / "bnc_tools" / "vectors.json"
CLASS_COUNTS = (2, 3, 4, 5, 9)
START_COUNTS = (2, 3, 4)


def add(name, request, source, catches):
    document = json.loads(FILE.read_text("utf-8"))
    op = request["op"]
    vector = {
        "id": name,
        "op": op,
        "source": source,
        "catches": catches,
        "tolerance": 1e-10,
        "request": request,
        "result": oracle.answer(request).get("result"),
    }
    if vector["result"] and is_large(request):
        vector["large"] = True
    document["vectors" if op in protocol.OPERATIONS else "optional_vectors"].append(vector)
    parts = []
    for key, value in document.items():  # one vector on each line
        lines = ",\n".join(map(json.dumps, value)) if isinstance(value, list) else None
        parts.append(f'"{key}": ' + (f"[\n{lines}\n]" if lines else json.dumps(value)))
    FILE.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")


def is_large(request):
    """Past the sizes that the first release demanded of every port."""
    fields = protocol.read_fields(request)
    return "data" in fields and (len(fields["data"]) > 60 or fields["cardinalities"][-1] > 5)


def known():
    return {case.id for case in cases.vectors(protocol.ALL_OPERATIONS)}


# Section 10


def kinds_of_validity():
    """The cases of each kind: one change to one field at one depth, in any operation and place.
    For each operation, each field's wrong types are a kind too, and so are its wrong values."""
    kinds = defaultdict(list)
    for op in protocol.ALL_OPERATIONS:
        for change in validity.changes(op):
            if "infinite" in change.how:  # many a reader of JSON would refuse the whole file
                continue
            case = change.case(op)
            depth = change.where.count("[")
            kinds[bool(case.expected), change.field, depth, change.how].append(case)
            if not case.expected:
                is_of_type = change.how.startswith(("as ", "in a list", "missing"))
                kinds[op, change.field, is_of_type].append(case)
    return list(kinds.values())


def lacking_validity():
    """A case of each kind that has no vector. The operations and the places take turns."""
    there = {protocol.dumps(case.request) for case in cases.vectors(protocol.ALL_OPERATIONS)}
    for turn, own in enumerate(kinds_of_validity()):
        if not any(protocol.dumps(case.request) in there for case in own):
            case = own[-1 - turn % len(own)]
            there.add(protocol.dumps(case.request))
            yield case


def add_validity():
    for case in lacking_validity():
        words = f"{'valid' if case.expected else 'invalid'} {case.op} {case.id}"
        name = "-".join(re.findall("[a-z0-9]+", words.lower()))
        while name in known():
            name += "-again"
        catches = f"{case.id}, {'refused' if case.expected else 'accepted'}"
        add(name, case.request, "docs/spec.md, section 10", catches)


# Winners of Algorithm 1


def winners():
    """The names of the vectors in which an alpha or a start must win."""
    alphas = [f"alpha-{a}-wins-of-{m}-classes" for m in CLASS_COUNTS for a in search.alpha_grid(m)]
    starts = [f"start-{i}-wins-of-{n}" for n in START_COUNTS for i in range(n)]
    return [*alphas, *starts, "alpha-16-would-win-of-2-classes"]


def who_wins(answer, request):
    """The names among `winners` that this request would serve for. A start wins if the result is
    another without it."""
    result = answer(request).get("result")
    if not result:
        return
    if request["alphas"] is None:
        yield f"alpha-{result['alpha']:g}-wins-of-{request['cardinalities'][-1]}-classes"
        if request["cardinalities"][-1] == 2:
            beyond = answer(request | {"alphas": [*search.alpha_grid(2), 16]})["result"]
            yield f"alpha-{beyond['alpha']:g}-would-win-of-2-classes"
    starts = request["starts"]
    for i in range(len(starts) if len(starts) > 1 else 0):
        without = answer(request | {"starts": starts[:i] + starts[i + 1 :]})["result"]
        if without["confusion"] != result["confusion"]:
            yield f"start-{i}-wins-of-{len(starts)}"


def add_winners(right, is_off_the_edge, count):
    def wins(name, request):
        return name in who_wins(right, request)

    wanted = set(winners()) - known()
    near_misses = []  # in which an alpha other than the lowest won
    for number in range(count):
        if not wanted:
            break
        draw = Draw(f"winner {number}")
        near_misses = [
            q for q in near_misses[-20:] if f"of-{q['cardinalities'][-1]}-" in str(wanted)
        ]
        if near_misses and draw.chance(0.7):
            request = with_one_code_changed(draw, draw.pick(*near_misses))
        else:
            request = tiny.request("algorithm_1", draw, most_rows=70, most_features=4)
            starts = [*request["starts"], [[] for _ in request["cardinalities"]]]
            starts = starts if "start" in str(wanted) else starts[:1]
            request |= {"alphas": None, "max_parents": None, "starts": starts}
            if draw.chance(0.3):  # more classes than the rows have
                request["cardinalities"][-1] = CLASS_COUNTS[-1]
        if right(request)["result"]["alpha"] > 2:
            near_misses.append(request)
        for name in wanted.intersection(who_wins(right, request)):
            least = smallest(request, partial(wins, name))
            if is_off_the_edge(least):
                what = "another default grid" if "alpha" in name else "that start left out"
                add(name, least, "Algorithm 1", what)
                wanted.remove(name)
                print(f"{name}: candidate {number}", flush=True)
    return wanted


def with_one_code_changed(draw, request):
    data = [list(row) for row in request["data"]]
    column = draw.below(len(data[0]))
    draw.pick(*data)[column] = draw.below(request["cardinalities"][column])
    return request | {"data": data}


# Misreadings


def candidates(op, right, at_a_tolerance):
    """Tiny cases first. Later ones are larger, with long colonies, and alphas that matter."""
    if op == "tan":  # two features that are all but independent, so that their arc weighs 3e-10
        rows = [[0, 0, 0]] * 100 + [[0, 1, 0]] * 99 + [[1, 0, 0]] * 101 + [[1, 1, 0]] * 100
        yield {"op": op, "data": rows, "cardinalities": [2, 2, 2]}
    for number in itertools.count():
        sizes = (16, 3) if number < 300 else (8, 6) if op == "tan" else (40, 4)
        request = tiny.request(op, Draw(f"candidate {number}, {op}"), *sizes)
        if at_a_tolerance and op in protocol.SEARCHES and number % 3:
            alpha = 1 + (5e-14 if number % 3 == 1 else 3e-10)  # see tiny.py
            near = {"measure": "im_alpha", "alpha": alpha, "alphas": [alpha, 99], "ordinal": False}
            yield protocol.request_for(op, request | near)
            continue
        if op == "abc_miner" and number >= 300:
            request |= {"iterations": 20, "patience": 20, "max_parents": 3}
        if op == "algorithm_1" and number >= 300:
            low, high = (right(request | {"alphas": [a]})["result"] for a in (2, 10**6))
            if low["graph"] == high["graph"]:
                continue
        yield request


def add_for(patch, wrong, right, is_off_the_edge, count):
    """The name of a vector that catches this misreading, or None if none was found."""

    def is_caught(request):
        case = Case("", request, right(request).get("result"))
        return compare.attempt(wrong, case).verdict != "agrees"

    about = planted.about(patch)
    op = about["Operation"]
    vectors = sorted(cases.vectors([op]), key=lambda case: len(str(case.request)))
    is_of_validity = about["Section"] in ("9", "10")
    if is_of_validity:
        requests = [case.request for case in validity.small_cases(op) if "infinite" not in case.id]
    else:
        vectors = [case for case in vectors if not case.id.startswith(("valid-", "invalid-"))]
        requests = itertools.islice(candidates(op, right, "tolerance" in patch.stem), count)
    for case in vectors:
        if is_caught(case.request):
            return case.id
    for request in requests:
        if is_caught(request):
            if not is_of_validity:
                request = smallest(request, lambda q: "result" in right(q) and is_caught(q))
            if is_off_the_edge(request):
                source = f"docs/spec.md, section {about['Section']}"
                add(patch.stem, request, source, about["Mistake"])
                return patch.stem
    return None


def smallest(request, holds):
    while less := next(filter(holds, shrink.smaller(request)), None):
        request = less
    return request


def main(count=3000):
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def port(command):
            return stack.enter_context(closing(Process(command, timeout=30)))

        right = port(planted.rust_port(scratch))
        others = [
            port(planted.plain_port(scratch / name, planted.patches("right")[name]))
            for name in ("narrow-tolerances", "wide-tolerances")
        ]

        def is_off_the_edge(request):
            case = Case("", request, oracle.answer(request).get("result"))
            agree = all(compare.attempt(other, case).verdict == "agrees" for other in others)
            return agree and not (case.expected and edges.is_on_edge(request))

        add_validity()
        lacking = add_winners(right, is_off_the_edge, 100 * count)
        for name, patch in planted.patches("rules").items():
            if "Vector" in planted.about(patch):
                continue
            is_of_section_8 = planted.about(patch)["Section"] == "8"  # the fast port shares that
            build = planted.fast_port if is_of_section_8 else planted.plain_port
            with closing(Process(build(scratch, patch), timeout=30)) as wrong:
                vector = add_for(patch, wrong, right, is_off_the_edge, count)
            print(f"{name}: {vector}", flush=True)
            if vector:
                text = patch.read_text("utf-8").replace("\n\n", f"\nVector: {vector}\n\n", 1)
                patch.write_text(text, "utf-8")
            else:
                lacking.add(name)
    if lacking:
        sys.exit(f"Nothing was found for {', '.join(sorted(lacking))}. Try more candidates.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
