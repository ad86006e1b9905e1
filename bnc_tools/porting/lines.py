"""These lines of text try section 9 of docs/spec.md. Some are no request, and others are odd
spellings of one.

Only a command gets these, since a function is handed requests that are already parsed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bnc_tools.porting import compare, protocol
from bnc_tools.porting.cases import Case
from bnc_tools.porting.process import Broken, Process
from bnc_tools.porting.protocol import Json


class Line(NamedTuple):
    name: str
    text: str
    reply: Json  # of an error, only the kind counts


class Fault(NamedTuple):
    line: Line
    verdict: compare.Verdict
    detail: str


_ERROR = {"error": "any cause"}
_NUMBER = r"(?<=[\[ ])(\d+)(?=[],}])"  # a whole one, in what `dumps` writes


def _lines(case: Case) -> Iterator[Line]:
    text = protocol.dumps(case.request)
    fields = protocol.dumps({name: value for name, value in case.request.items() if name != "op"})
    op = protocol.dumps(case.op)
    no_requests = {
        "a blank line": "",
        "a line of spaces": "  ",
        "a line that is not JSON": "hello",
        "a request that is cut short": text[:-1],
        "a request with more text after it": f"{text} x",
        "two requests on one line": f"{text} {text}",
        "null for a request": "null",
        "a number for a request": "7",
        "a string for a request": op,
        "a request in a list": f"[{text}]",
        "a request without op": fields,
        "null for op": text.replace(op, "null", 1),
        "a number for op": text.replace(op, "7", 1),
        "op in a list": text.replace(op, f"[{op}]", 1),
    }
    unread = r'"note": {"op": ["}\"\\\n\ud83d\ude00", -1.5E-3, true, null, {}]}'
    spellings = {
        "a request without spaces": text.replace(" ", ""),
        "a request among spaces and tabs": " \t" + text.replace(",", " \t,") + "\t ",
        "a request with a CR inside, and one at its end": text.replace(" ", "\r") + "\r",
        "a request with op last": f'{fields[:-1]}, "op": {op}}}',
        "a request with an escape in a key": text.replace('"op"', r'"\u006fp"'),
        "a request with an escape in op": text.replace(op, f'"\\u{ord(op[1]):04x}{op[2:]}', 1),
        "whole numbers written as 2.0": re.sub(_NUMBER, r"\1.0", text),
        "whole numbers written as 2E+0": re.sub(_NUMBER, r"\1E+0", text),
        "whole numbers written as 20e-1": re.sub(_NUMBER, lambda n: f"{int(n[1]) * 10}e-1", text),
        "a request with a nested field to ignore": f"{{{unread}, {text[1:]}",
        "a request with text beyond ASCII": f'{{"note": "é\u0085\u2028😀", {text[1:]}',
    }
    yield from (Line(name, f"{line}\n", _ERROR) for name, line in no_requests.items())
    for name, line in spellings.items():
        yield Line(name, f"{line}\n", {"result": case.expected})


def _unknown_operations(case: Case) -> Iterator[Line]:
    for op in ("sort", "", case.op.upper(), "constructor"):
        text = protocol.dumps(case.request | {"op": op})
        yield Line(f"the unknown op {op!r}", f"{text}\n", {"unsupported": True})


def first_fault(port: Process, case: Case, says_unsupported: bool) -> Fault | None:
    """Send each odd line, and return the first that the port mishandles.

    `case` is a valid one, of an operation that the port supports. A port that `says_unsupported` to
    the operations that it lacks must say so to unknown ones too.
    """
    text = protocol.dumps(case.request)
    result = {"result": case.expected}
    last = Line("a request, and then the end of input", f"{text}\n", result)
    for line in [*_lines(case), *(_unknown_operations(case) if says_unsupported else ()), last]:
        is_withheld = port.valid_only and "result" not in line.reply
        if not is_withheld and (fault := _fault(port, line)):
            return fault
    try:
        port.end_input()
    except Broken as broken:
        return Fault(last, broken.verdict, str(broken))
    port.close()
    return _fault(port, Line("a last line without LF", text, result))


def _fault(port: Process, line: Line) -> Fault | None:
    try:
        reply = port.exchange(line.text.encode())
    except Broken as broken:
        return Fault(line, broken.verdict, str(broken))
    (kind,) = line.reply
    if compare.kinds_of(reply) != [kind]:
        return Fault(line, "disagrees", f"it gave {compare.short(reply)}, but {kind!r} is right")
    if kind == "result" and (wrong := compare.difference(line.reply[kind], reply[kind], 1e-10)):
        return Fault(line, "disagrees", wrong)
    return None
