"""Mechanical mutation of examples/port.js: a measure of the check that needs no imagination.

Stryker makes most of the mutants. It leaves numbers and powers alone, so those are edited here.
Running `bnc check` on each would take a day. So its requests are recorded once, and each mutant is
asked them until it fails. harmless.txt says why each survivor is no wrong port.
"""

import json
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bnc_tools import check_port
from bnc_tools.porting import cases, compare, lines, oracle, protocol, validity
from bnc_tools.porting.process import Process
from tests.porting import planted

PORT = planted.ROOT / planted.PLAIN
SOURCE = PORT.read_text("utf-8")
HARMLESS = Path(__file__).with_name("harmless.txt")
TIMEOUT = 5  # seconds; the right port needs a tenth of that for any of these requests


class Mutant(NamedTuple):
    start: int
    end: int
    new: str

    @property
    def line(self):
        return SOURCE.count("\n", 0, self.start) + 1

    def __str__(self):
        column = self.start - SOURCE.rfind("\n", 0, self.start)
        old, new = (" ".join(text.split()) for text in (SOURCE[self.start : self.end], self.new))
        return f"{self.line}:{column} {old:.70} -> {new:.70}".strip()


def by_stryker():
    script = Path(__file__).with_name("stryker.mjs").read_bytes()
    command = ["node", "--input-type=module", "-", PORT]
    printed = subprocess.check_output(command, input=script, cwd=planted.ROOT / ".venv-stryker")
    line_starts = [0, *(found.end() for found in re.finditer("\n", SOURCE))]
    for mutant in json.loads(printed):
        ends = (mutant["location"][end] for end in ("start", "end"))
        start, end = (line_starts[at["line"]] + at["column"] for at in ends)
        new = mutant["replacement"]
        is_operation = re.match("Arithmetic|Logical|Equality", mutant["mutatorName"])
        yield Mutant(start, end, f"({new})" if is_operation else new)  # it may bind less tightly


def of_numbers():
    """A whole number gains and loses 1, another is multiplied and divided by 100, and ** is *."""
    code = re.sub(r'//.*|".*?"', lambda text: " " * len(text[0]), SOURCE)
    for found in re.finditer(r"\b(0x[\da-f]+|\d+(?:\.\d+)?(?:e-?\d+)?)(n?)\b", code):
        digits, suffix = found.groups()
        if re.fullmatch(r"0x.*|\d+", digits):
            others = [int(digits, 0) + 1, int(digits, 0) - 1]
        else:
            others = [f"{float(digits) * 100:g}", f"{float(digits) / 100:g}"]
        yield from (Mutant(*found.span(), f"({other}{suffix})") for other in others)
    yield from (Mutant(*found.span(), "*") for found in re.finditer(r"\*\*", code))


def recorded():
    """The cases of `bnc check --sizes small`, with the vectors apart from the rest."""
    asked = []

    def right_port(request):
        reply = oracle.draft(request)
        asked.append(cases.Case("", request, reply.get("result")))
        return reply

    check_port(right_port, sizes="small")
    vectors = cases.vectors(protocol.ALL_OPERATIONS)
    seen = {protocol.dumps(case.request) for case in vectors}
    return vectors, [case for case in asked if protocol.dumps(case.request) not in seen]


def at_large_bounds():
    """Less the dearest, which take the right port many seconds each."""
    every = (case for op in protocol.ALL_OPERATIONS for case in validity.large_cases(op))
    return [case for case in every if "1,000 classes" not in case.id or case.op == "auc"]


def fails(port, own_cases):
    """A case that catches one mutant goes to the front, as it may catch the next one too."""
    for case in list(own_cases):
        outcome = compare.literally(compare.attempt(port, case))
        if outcome.verdict not in ("agrees", "on the edge"):
            own_cases[:] = [case, *(other for other in list(own_cases) if other is not case)]
            return True
    return False


def caught_by(vectors, small, large, mutant):
    text = SOURCE[: mutant.start] + mutant.new + SOURCE[mutant.end :]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "port.js")
        file.write_text(text, "utf-8")
        with closing(Process(["node", str(file)], TIMEOUT)) as port:
            if fails(port, vectors):
                return "the vectors"
            if fails(port, small):
                return "the small cases"
            if lines.first_fault(port, cases.vectors(["confusion_matrix"])[0], True):
                return "the odd lines"
            port.close()
            return "the large bounds, under --sizes all" if fails(port, large) else None


def hunt(only_lines=()):
    """The number of survivors that harmless.txt does not list."""
    mutants = sorted({*by_stryker(), *of_numbers()})
    mutants = [mutant for mutant in mutants if not only_lines or mutant.line in only_lines]
    judge = partial(caught_by, *recorded(), at_large_bounds())
    if judge(Mutant(0, 0, "")):
        raise SystemExit("the port fails without any mutation; is the machine too busy?")
    harmless = HARMLESS.read_text("utf-8").splitlines()
    counts = Counter()
    with ThreadPoolExecutor(2) as pool:
        for mutant, stage in zip(mutants, pool.map(judge, mutants), strict=True):
            if stage is None:
                stage = "nothing, and harmless" if str(mutant) in harmless else "nothing"
            counts[stage] += 1
            if stage != "the vectors":
                print(f"{mutant}: caught by {stage}", flush=True)
    for stage, n in counts.most_common():
        print(f"mutants: {n} of {len(mutants)} caught by {stage}")
    return counts["nothing"]
