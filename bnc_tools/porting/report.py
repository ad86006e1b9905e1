"""This module presents what a check found, as a `Report`, as JSON and as text."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from bnc_tools.porting import oracle, protocol, sizes
from bnc_tools.porting.compare import Judgement, Verdict, difference
from bnc_tools.porting.confirm import Cause, Finding
from bnc_tools.porting.lines import Fault
from bnc_tools.porting.process import Port, Process
from bnc_tools.porting.protocol import Json, Op

_COLUMNS = ("family_counts", "posterior", "cv_confusion", "hill_climb", "algorithm_1", "others")
_LONGEST_LINE = 1000
_CAUSES: dict[Cause, str] = {
    "wrong alone": "The case is wrong alone.",
    "depends on earlier requests": (
        "The answer depends on earlier requests, which section 9 forbids. "
        "Look for a cache or a buffer that outlives its request."
    ),
    "not repeatable": "The failure is not repeatable, as with a race or memory that is not set.",
}
_NO_FRESH_PROCESS = (
    "A function cannot be started afresh, so earlier requests may still be the cause. "
    "They are, if the replay passes in a new Python process."
)


class Failure(TypedDict):
    """A failure says what went wrong, and on which case.

    Where the port supports no operation, there is no case, and only `text` is not None. A line that
    is mishandled as text has no `op` and no `cause`.
    """

    op: Op | None
    verdict: Verdict | None
    cause: Cause | None
    case: str | None  # its name
    seed: int | None
    text: str


@dataclass(frozen=True)
class Report:
    """A report says what a port was checked on.

    passed, skipped   for each operation, the vectors and small cases that it passed, or
                      did not support. An optional operation that it lacks is in neither
    sizes             for each dimension and operation, the largest size that agreed
    seconds           for each operation, the port's time and the reference's on the large cases
    unchecked         a sentence for each thing that could not be checked
    large             for each operation, the large cases that it passed
    seeds             the seed given, and then those that `minutes` went on with
    failure, replay   what failed, and the file that repeats it; None if the port passed
    """

    passed: Counter[str]
    skipped: Counter[str]
    sizes: dict[str, dict[str, int]] = field(default_factory=dict, compare=False)
    seconds: dict[str, tuple[float, float]] = field(default_factory=dict, compare=False)
    unchecked: list[str] = field(default_factory=list, compare=False)
    large: Counter[str] = field(default_factory=Counter, compare=False)
    seeds: list[int] = field(default_factory=list, compare=False)
    failure: Failure | None = field(default=None, compare=False)
    replay: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        parts = [operations(self), size_table(self)]
        if self.failure:
            parts[1:] = ["\n".join(_not_checked(self)), self.failure["text"]]
        return "\n\n".join(filter(None, parts))

    def to_json(self) -> Json:
        """Return what `bnc check --json` prints."""
        return {
            "ok": self.failure is None,
            "failure": self.failure,
            "replay": self.replay,
            "seeds": self.seeds,
            "passed": dict(self.passed),
            "skipped": dict(self.skipped),
            "large": dict(self.large),
            "sizes": self.sizes,
            "seconds": {op: {"port": a, "reference": b} for op, (a, b) in self.seconds.items()},
            "unchecked": self.unchecked,
        }


def operations(report: Report) -> str:
    lines = []
    for op in protocol.ALL_OPERATIONS:
        line = f"{report.passed[op]:6} passed" if report.passed[op] else ""
        if report.skipped[op]:
            line += f"{report.skipped[op]:6} skipped: not supported"
        if op in report.seconds:
            theirs, ours = report.seconds[op]
            line += f"; {report.large[op]} large cases took {theirs:.2f} s"
            line += f", and the reference {ours:.2f} s"
        if line:
            lines.append(f"{op:17}{line}")
    return "\n".join(lines)


def _not_checked(report: Report) -> list[str]:
    return [f"Not checked: {sentence}." for sentence in report.unchecked]


def size_table(report: Report) -> str:
    lines = _not_checked(report)
    header = f"{'Largest size checked':20}" + "".join(f"{op:>15}" for op in _COLUMNS)
    lines += ["", header] if lines else [header]
    for dimension in sizes.DIMENSIONS:
        by_op = dict(report.sizes.get(dimension, {}))
        by_op["others"] = max((n for op, n in by_op.items() if op not in _COLUMNS), default=0)
        cells = [f"{by_op[op]:,}" if by_op.get(op) else "-" for op in _COLUMNS]
        lines.append(f"{dimension:20}" + "".join(f"{cell:>15}" for cell in cells))
    return "\n".join(lines)


def failed_vectors(outcomes: list[Judgement]) -> list[str]:
    """Return a line for each operation in which some vectors failed, and any possible causes."""
    failures = [outcome for outcome in outcomes if outcome.verdict in ("disagrees", "declined")]
    by_op: dict[Op, list[Judgement]] = {}
    for failure in failures:
        by_op.setdefault(failure.case.op, []).append(failure)
    lines = []
    for op, own in by_op.items():
        names = ", ".join(failure.case.id for failure in own[:4])
        lines.append(f"{op} failed {names}" + (f" and {len(own) - 4} more" if own[4:] else ""))
    if n := sum(failure.by_rounding for failure in failures):
        lines.append(f"In {n} of these only the last digits differ. Are there 32-bit floats?")
    if causes := possible_causes(outcomes):
        lines.append(
            "Possible causes, among others. Each gives the port's answer to the named vector:"
        )
    return lines + [f"  {mistake} ({name})" for mistake, name in causes.items()]


def possible_causes(outcomes: list[Judgement]) -> dict[str, str]:
    """Find each mistake whose result the port gave on all the vectors that list it. Return the name
    of the first such vector for each."""
    found: dict[str, str] = {}
    refuted = set()
    for outcome in outcomes:
        for mistake, result in outcome.case.mistakes.items():
            found.setdefault(mistake, outcome.case.id)
            if difference(result, outcome.result, outcome.case.tolerance):
                refuted.add(mistake)
    return {mistake: name for mistake, name in found.items() if mistake not in refuted}


def failure_text(finding: Finding, port: Port, saved: str) -> str:
    """Describe a failure: its verdict, what the fresh processes showed, and how to see it again."""
    command = port.command if isinstance(port, Process) else None
    outcome = finding.outcome
    case = outcome.case
    verdict = "disagrees" if outcome.verdict == "declined" else outcome.verdict
    section = protocol.ALL_OPERATIONS[case.op].section if case.expected else 10
    if verdict != "disagrees" or finding.cause != "wrong alone":
        section = 9
    lines = [
        f"FAILED: the port {verdict} on {case.op}. See docs/spec.md, section {section}.",
        outcome.detail,
    ]
    if case.expected is None:
        option = "valid_only=True" if command is None else "--valid-only"
        lines.append(f"This request is invalid. With {option}, the port gets no such request.")
    if finding.cause:
        lines.append(f"\n{_CAUSES[finding.cause]} {finding.evidence}")
    if command is None and finding.cause == "wrong alone":
        lines.append(_NO_FRESH_PROCESS)

    lines.append(f"\nThe smallest failing case found, from {case.id}:")
    request = protocol.line_of(case.request)
    answer = {"result": case.expected} if case.expected else oracle.draft(case.request)
    reply = protocol.dumps(answer)
    is_short = max(len(request), len(reply)) <= _LONGEST_LINE and not finding.earlier
    if is_short and command and os.name != "nt":  # cmd.exe's echo cannot print every line as it is
        lines.append(f"echo {shlex.quote(request)} | {_line(command)}")
    elif is_short:
        lines.append(request)
    elif case.expected:
        measured = sizes.measure(case.request, case.expected)
        lines.append(", ".join(f"{name} {size:,}" for name, size in measured.items()))

    earlier = f", after the {len(finding.earlier)} sent before it" if finding.earlier else ""
    lines.append(f"Its request is in {saved}{earlier}. To replay it:")
    if command is None:
        lines.append(f"check_port(port, replay={saved!r}{', valid_only=True' * port.valid_only})")
    else:
        flags = ["--valid-only"] if port.valid_only else []
        lines.append(_line(["bnc", "check", *flags, "--replay", saved, "--", *command]))
    if is_short:
        lines += ["\nThe reference's reply:", reply]
    return "\n".join(lines)


def line_failure_text(fault: Fault, command: Sequence[str]) -> str:
    """Describe a failure on a line of text, which `--replay` could not send as it is."""
    line = fault.line
    return "\n".join(
        [
            f"FAILED: the port {fault.verdict} on {line.name}. See docs/spec.md, section 9.",
            fault.detail,
            f"\nThe input to {_line(command)}, as a JSON string:",
            protocol.dumps(line.text),
            "\nThe reference's reply:",
            protocol.dumps(line.reply),
        ]
    )


def _line(words: Sequence[str]) -> str:
    """Join the words of a command, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
