"""Search for rare cases once, and add them to vectors.json. It needs node and rustc.

    python -m tests.porting.find_vectors [CANDIDATES]

It adds what is lacking:

- a request on each side of each rule of section 10;
- a search in which each alpha of the default grid wins, and one for each place in a list of starts;
- for each patch in mistakes/rules, a case that shows it in each of its operations. The patch gets
  the names of those vectors, and each vector gets the result that the patch gives.

The Rust port only steers the search. A vector's result is the literal code's.
"""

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
from tests.porting import candidates, planted

FILE = planted.ROOT / "bnc_tools" / "vectors.json"
CLASS_COUNTS = (2, 3, 4, 5, 9)
START_COUNTS = (2, 3, 4)
KEPT_WHOLE = ("widest ranges", "long search")  # a smaller case would catch fewer mistakes


def vectors():
    document = json.loads(FILE.read_text("utf-8"))
    return document["vectors"] + document["optional_vectors"]


def save(every):
    """One vector on each line."""
    document = json.loads(FILE.read_text("utf-8"))
    document["vectors"] = [v for v in every if v["op"] in protocol.OPERATIONS]
    document["optional_vectors"] = [v for v in every if v["op"] in protocol.OPTIONAL]
    parts = []
    for key, value in document.items():
        lines = ",\n".join(map(json.dumps, value)) if isinstance(value, list) else None
        parts.append(f'"{key}": ' + (f"[\n{lines}\n]" if lines else json.dumps(value)))
    FILE.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")


def add(name, request, source, catches):
    assert name not in known(), f"{name} is there; to replace it, delete its line first"
    vector = {
        "id": name,
        "op": request["op"],
        "source": source,
        "catches": catches,
        "tolerance": 1e-10,
        "request": request,
        "result": oracle.answer(request).get("result"),
    }
    if vector["result"] and is_large(request):
        vector["large"] = True
    save([*vectors(), vector])


def is_large(request):
    """Past the sizes that every port must take."""
    fields = protocol.read_fields(request)
    return "data" in fields and (len(fields["data"]) > 60 or fields["cardinalities"][-1] > 5)


def known():
    return {case.id for case in cases.vectors(protocol.ALL_OPERATIONS)}


# Section 10


def is_past_64_bits(how):
    """For such a number, many a reader of JSON would refuse the whole file."""
    return "infinite" in how or "2^64" in how


def kinds_of_validity():
    """The cases of each kind: one change to one field at one depth, in any operation and place.
    For each operation, each field's wrong types are a kind too, and so are its wrong values."""
    kinds = defaultdict(list)
    for op in protocol.ALL_OPERATIONS:
        for change in validity.changes(op):
            if is_past_64_bits(change.how):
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
            request = candidates.with_one_code_changed(draw, draw.pick(*near_misses))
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


# Misreadings


def vector_for(patch, op, wrong, right, is_off_the_edge, count):
    """The name of a vector of this operation that shows the mistake, or None if none was found."""

    def is_caught(request):
        case = Case("", request, right(request).get("result"))
        return compare.attempt(wrong, case).verdict in planted.verdicts(patch)

    about = planted.about(patch)
    is_of_validity = about["Section"] in ("9", "10")
    kind = about.get("Among", "any case")
    named = about.get("Vector", "").split()
    for case in sorted(cases.vectors([op]), key=lambda c: (c.id not in named, len(str(c.request)))):
        is_apt = is_of_validity or not case.id.startswith(("valid-", "invalid-"))
        if kind.startswith("turns"):  # one side alone would miss a port that rounds the other way
            is_apt = is_beside_a_turn(case.id)
        if (is_apt or case.id in named) and is_caught(case.request):
            return case.id

    if is_of_validity:
        tried = [(c.request,) for c in validity.small_cases(op) if not is_past_64_bits(c.id)]
    else:
        tried = candidates.of_kind(kind, op, candidates.Ports(right, wrong), count)
    for requests in tried:
        if not any(map(is_caught, requests)):
            continue
        if len(requests) == 1 and not is_of_validity and kind not in KEPT_WHOLE:
            least = smallest(requests[0], lambda q: "result" in right(q) and is_caught(q))
            requests = [least] if is_off_the_edge(least) else requests
        if all(map(is_off_the_edge, requests)):
            is_first = op == about["Operation"].split()[0]
            name = patch.stem if is_first else f"{patch.stem}-in-{op.replace('_', '-')}"
            names = [name] if len(requests) == 1 else [f"{name}-below", f"{name}-above"]
            for name, request in zip(names, requests, strict=True):
                add(name, request, f"docs/spec.md, section {about['Section']}", about["Mistake"])
            return next(name for name, q in zip(names, requests, strict=True) if is_caught(q))
    return None


def is_beside_a_turn(name):
    """Nearly any mistake moves a turn, so a wrong answer there points to none of them."""
    return name.endswith(("-below", "-above"))


def record(patch, names, wrong):
    """Write the names into the patch, and the patch's results into those vectors."""
    text = re.sub(r"^Vector: .*\n", "", patch.read_text("utf-8"), count=1, flags=re.MULTILINE)
    patch.write_text(text.replace("\n\n", f"\nVector: {' '.join(names)}\n\n", 1), "utf-8")
    mistake = planted.about(patch)["Mistake"]
    every = vectors()
    for vector in every:
        mistakes = vector.pop("mistakes", {})
        mistakes.pop(mistake, None)
        if vector["id"] in names and vector["result"] and not is_beside_a_turn(vector["id"]):
            outcome = compare.attempt(wrong, Case("", vector["request"], vector["result"]))
            if outcome.verdict == "disagrees":
                mistakes[mistake] = outcome.result
        if mistakes:
            vector["mistakes"] = dict(sorted(mistakes.items()))
    save(every)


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
            ops = planted.about(patch)["Operation"].split()
            if len(planted.about(patch).get("Vector", "").split()) == len(ops):
                continue
            is_of_section_8 = planted.about(patch)["Section"] == "8"  # the fast port shares that
            build = planted.fast_port if is_of_section_8 else planted.plain_port
            with closing(Process(build(scratch, patch), timeout=5)) as wrong:
                found = [vector_for(patch, op, wrong, right, is_off_the_edge, count) for op in ops]
                record(patch, list(filter(None, found)), wrong)
            print(f"{name}: {found}", flush=True)
            lacking |= {f"{name} in {op}" for op, own in zip(ops, found, strict=True) if not own}
    if lacking:
        sys.exit(f"Nothing was found for {', '.join(sorted(lacking))}. Try more candidates.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
