"""A case is a request with its right result. The test vectors are the published ones."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from importlib import resources
from typing import NamedTuple

from bnc_tools.porting import oracle, protocol
from bnc_tools.porting.protocol import Json, Op


@dataclass(frozen=True)
class Case:
    id: str
    request: Json
    expected: Json | None  # the result; None if the request must be refused
    tolerance: float = 1e-10
    mistakes: Json = field(default_factory=dict)  # of a vector: the result that each one gives
    seconds: float = 0  # that the reference took
    is_large: bool = False  # of a vector: a port may decline it

    @property
    def op(self) -> Op:
        op: Op = self.request["op"]
        return op


class Round(NamedTuple):
    """A round is a group of related cases, which are made only when their turn comes."""

    op: Op
    work: float
    cases: Callable[[], Iterator[Case]]


def generated(name: str, request: Json) -> Case:
    """Make a case of a request, with the fast scorer's result. That result is confirmed before it
    is held against a port."""
    began = time.perf_counter()
    expected = oracle.draft(request).get("result")
    return Case(name, request, expected, seconds=time.perf_counter() - began)


def published(name: str) -> str:
    """Return the text of vectors.json or schema.json."""
    return (resources.files("bnc_tools") / name).read_text("utf-8")


def vectors(ops: Iterable[Op]) -> list[Case]:
    document = json.loads(published("vectors.json"))
    wanted = set(ops)
    return [
        Case(
            v["id"],
            v["request"],
            v["result"],
            v["tolerance"],
            v.get("mistakes", {}),
            is_large="large" in v,
        )
        for v in document["vectors"] + document["optional_vectors"]
        if v["op"] in wanted
    ]


def without_vectors(op: Op, some: Iterable[Case]) -> Iterator[Case]:
    """Yield those of an operation's cases that have not been asked as vectors."""
    asked = {protocol.dumps(case.request) for case in vectors([op])}
    return (case for case in some if protocol.dumps(case.request) not in asked)
