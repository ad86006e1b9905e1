"""What a check found, as a `Report` and as text."""

import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

import bnc_ref
from bnc_tools.porting import oracle
from bnc_tools.porting.cases import Case
from bnc_tools.porting.compare import Outcome

_COLUMNS = ("family_counts", "posterior", "cv_confusion", "hill_climb", "algorithm_1", "others")
_DIMENSIONS = (
    "rows", "rows in a cell", "variables", "classes", "states", "folds", "parents", "factors",
    "candidates", "steps",
)  # fmt: skip
_LONGEST_LINE = 1000


@dataclass(frozen=True)
class Report:
    """What a port was checked on.

    passed, skipped   for each operation, the vectors and small random cases that it passed, or
                      did not support. An optional operation that it lacks is in neither
    sizes             for each dimension and operation, the largest size that agreed
    seconds           for each operation, the port's time and the reference's on the large cases
    unchecked         a sentence for each thing that could not be checked
    """

    passed: Counter[str]
    skipped: Counter[str]
    sizes: dict[str, dict[str, int]] = field(default_factory=dict, compare=False)
    seconds: dict[str, tuple[float, float]] = field(default_factory=dict, compare=False)
    unchecked: list[str] = field(default_factory=list, compare=False)

    def __str__(self) -> str:
        return f"{operations(self)}\n\n{sizes(self)}".strip()


def operations(report: Report) -> str:
    lines = []
    for op in oracle.ALL_OPERATIONS:
        line = f"{report.passed[op]:6} passed" if report.passed[op] else ""
        if report.skipped[op]:
            line += f"{report.skipped[op]:6} skipped: not supported"
        if op in report.seconds:
            line += "; large cases took {:.2f} s, and the reference {:.2f} s"
        if line:
            lines.append(f"{op:17}{line.format(*report.seconds.get(op, ()))}")
    return "\n".join(lines)


def sizes(report: Report) -> str:
    lines = [f"Not checked: {sentence}." for sentence in report.unchecked]
    header = f"{'Largest size checked':20}" + "".join(f"{op:>15}" for op in _COLUMNS)
    lines += ["", header] if lines else [header]
    for dimension in _DIMENSIONS:
        by_op = dict(report.sizes.get(dimension, {}))
        by_op["others"] = max((n for op, n in by_op.items() if op not in _COLUMNS), default=0)
        cells = [f"{by_op[op]:,}" if by_op.get(op) else "-" for op in _COLUMNS]
        lines.append(f"{dimension:20}" + "".join(f"{cell:>15}" for cell in cells))
    return "\n".join(lines)


def measure(case: Case) -> dict[str, int]:
    """A valid case's size in each dimension that it has."""
    fields = (case.expected or {}) | case.request
    found = {"rows": len(fields["data"] if "data" in fields else fields.get("y_true", ()))}
    if "cardinalities" in fields:
        data, c = np.array(fields["data"], dtype=np.int64), len(fields["cardinalities"]) - 1
        graph = fields["graph"] if "graph" in fields else fields["graphs"][-1]
        factors = [i for i, parents in enumerate(graph) if i == c or c in parents]
        network = bnc_ref.fit(graph, data, cardinalities=fields["cardinalities"])
        found["rows in a cell"] = max(int(network.counts[i].max()) for i in factors)
        found["classes"], found["factors"] = network.cardinalities[-1], len(factors)
        found["states"] = max((len(np.unique(column)) for column in data.T[:-1]), default=0)
        found["variables"], found["parents"] = c + 1, max(map(len, graph))
        found["folds"] = len(np.unique(fields.get("folds", [])))
    elif "graph" in fields:
        found["variables"], found["candidates"] = len(fields["graph"]), len(fields["neighbors"])
    else:
        matrix = fields.get("proba", fields.get("confusion"))
        found["classes"] = fields["n_classes"] if matrix is None else len(matrix[0])
    if "trace" in fields:
        found["candidates"] = max(step["n_scored"] for step in fields["trace"])
        found["steps"] = len(fields["trace"]) - 1
    return {dimension: found[dimension] for dimension in _DIMENSIONS if found.get(dimension)}


def failed_vectors(failures: list[Outcome]) -> list[str]:
    """A line for each operation. What a vector is there to catch is a good guess at the cause only
    where it fails nearly alone, by more than rounding, and in the first operation that fails."""
    by_op: dict[str, list[Outcome]] = {}
    for failure in failures:
        by_op.setdefault(failure.case.request["op"], []).append(failure)
    lines = []
    for op, own in by_op.items():
        names = ", ".join(failure.case.id for failure in own[:4])
        lines.append(f"{op} failed {names}" + (f" and {len(own) - 4} more" if own[4:] else ""))
    first = by_op[min(by_op, key=list(oracle.ALL_OPERATIONS).index)]
    if n := sum(failure.by_rounding for failure in failures):
        return [*lines, f"In {n} of these only the last digits differ. Are there 32-bit floats?"]
    hints = [f.case for f in first if f.case.catches and len(first) <= 3]
    return lines + [f"{case.id} is there to catch: {case.catches}" for case in hints]


def failure_text(failure: Outcome, command: str | None, saved: str | None = None) -> str:
    """The verdict, the cause, and how to see it again. A long case goes to a file."""
    case, op = failure.case, failure.case.request["op"]
    verdict = {"declined": "disagrees"}.get(failure.verdict, failure.verdict)
    section = oracle.ALL_OPERATIONS[op].section if case.expected else 10
    lines = [
        f"FAILED: the port {verdict} on {op}. "
        f"See docs/spec.md, section {section if verdict == 'disagrees' else 9}.",
        failure.detail,
        f"\nThe smallest failing case found, from {case.id}:",
    ]
    request = oracle.dumps(case.request)
    answer = {"result": case.expected} if case.expected else oracle.answer(case.request)
    reply = oracle.dumps(answer)
    if max(len(request), len(reply)) <= _LONGEST_LINE:
        lines += [f"echo {shlex.quote(request)} | {command}" if command else request]
        return "\n".join([*lines, "\nThe reference's reply:", reply])
    if saved is None:
        with tempfile.NamedTemporaryFile("w", prefix="bnc-", suffix=".json", delete=False) as file:
            print(request, file=file)
        saved = file.name
    lines.append(", ".join(f"{name} {size:,}" for name, size in measure(case).items()))
    lines.append(f"Its request is in {saved}. To replay it:")
    if command is None:
        return "\n".join([*lines, f"check_port(port, replay={saved!r})"])
    return "\n".join([*lines, f"bnc check --replay {shlex.quote(saved)} -- {command}"])
