"""`make mistakes`: `bnc check` on each planted mistake, and on mechanical mutants.

It needs node, npm and rustc, and a few hours. ARGS names sets or single mistakes, to run just
those: ARGS="misreadings mutants". Numbers keep the mutants to those lines of examples/port.js.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from tests.porting import mutants, planted


class Set(NamedTuple):
    build: Any
    patches: dict[str, Path | None]
    sizes: str = "most"


SETS = {
    "right": Set(planted.fast_port, {"fast_port.js": None}),
    "right-rust": Set(planted.rust_port, {"port.rs": None}),
    "misreadings": Set(planted.plain_port, planted.patches("misreadings"), sizes="small"),
    "sizes": Set(planted.fast_port, planted.patches("sizes")),
    "integers": Set(planted.fast_port, planted.patches("integers")),
    "tuned": Set(planted.rust_port, planted.patches("tuned")),
    "fast-paths": Set(planted.rust_port, planted.patches("fast-paths")),
    "skipped-work": Set(planted.rust_port, planted.patches("skipped-work")),
    "arithmetic": Set(planted.rust_port, planted.patches("arithmetic")),
}
KNOWN_TO_PASS = {
    "tan-entropy-summed-plainly",  # it errs by a double's rounding, as section 1 allows
    "on-large-tables-a-climb-by-accuracy-drops-candidates",
}


def is_caught(name, own):
    with tempfile.TemporaryDirectory() as folder:
        port = own.build(Path(folder), own.patches[name])
        check = [sys.executable, "-m", "bnc_tools", "check", "--json", "--sizes", own.sizes]
        began = time.monotonic()
        verdict = json.loads(subprocess.run([*check, "--", *port], stdout=subprocess.PIPE).stdout)
    found = "OK"
    if failure := verdict["failure"]:
        found = "caught: " + ", ".join(filter(None, (failure[k] for k in ("op", "case", "cause"))))
    if verdict["replay"]:
        Path(verdict["replay"]).unlink()
    print(f"{name}: {found} ({time.monotonic() - began:.0f} s)", flush=True)
    return bool(failure)


def main():
    lines = {int(word) for word in sys.argv[1:] if word.isdigit()}
    wanted = {"mutants" if word.isdigit() else word for word in sys.argv[1:]}
    titles = [*SETS, "mutants"]
    if unknown := wanted.difference(titles, *(own.patches for own in SETS.values())):
        sys.exit(f"there is no set or mistake {min(unknown)!r}; the sets are {', '.join(titles)}")
    wrong = 0
    for title, own in SETS.items():
        chosen = [name for name in own.patches if not wanted or wanted & {title, name}]
        caught = {name for name in chosen if is_caught(name, own)}
        if chosen:
            print(f"{title}: {len(caught)} of {len(chosen)} failed the check\n")
        wrong += len(caught if title.startswith("right") else set(chosen) - caught - KNOWN_TO_PASS)
    if not wanted or "mutants" in wanted:
        wrong += mutants.hunt(lines)
    sys.exit(f"{wrong} wrong verdict(s)" if wrong else 0)


if __name__ == "__main__":
    main()
