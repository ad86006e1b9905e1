"""`make mistakes`: plain `bnc check` on each planted mistake. Name some to run just those.

It needs node and rustc, and about an hour. ARGS=blind2 runs one of the SETS.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.porting.blind_mistakes import FIRST_BLIND_SET, SECOND_BLIND_SET
from tests.porting.helpers import rust_port
from tests.porting.size_mistakes import SIZE_MISTAKES, fast_port
from tests.porting.tuned_mistakes import TUNED_MISTAKES


def in_rust(mistakes):
    return {name: partial(rust_port, edits=edits) for name, edits in mistakes.items()}


SETS = {
    "right": {"the JavaScript port": fast_port, "the Rust port": rust_port},
    "sizes": {name: partial(fast_port, mistake=name) for name in SIZE_MISTAKES},
    "tuned": in_rust(TUNED_MISTAKES),
    "blind1": in_rust(FIRST_BLIND_SET),
    "blind2": in_rust(SECOND_BLIND_SET),
}


KNOWN_TO_PASS = {
    "the softmax is shifted only when every term underflows, so subnormal terms lose digits",
    "on large tables, a climb by accuracy drops candidates that trail on the first block of rows",
}


def is_caught(name, build):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "bnc_tools", "check", "--json", "--", *build(Path(folder))]
        began = time.monotonic()
        verdict = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    found = "OK"
    if failure := verdict["failure"]:
        found = f"caught by {failure['op']} on {failure['case']}; {failure['cause']}"
        Path(verdict["replay"]).unlink()
    print(f"{name}: {found} ({time.monotonic() - began:.0f} s)", flush=True)
    return bool(failure)


def main():
    wanted = set(sys.argv[1:])
    if unknown := wanted.difference(SETS, *SETS.values()):
        sys.exit(f"there is no set or mistake {min(unknown)!r}; the sets are {', '.join(SETS)}")
    wrong = 0
    for title, ports in SETS.items():
        chosen = [name for name in ports if not wanted or wanted & {title, name}]
        caught = {name for name in chosen if is_caught(name, ports[name])}
        if chosen:
            print(f"{title}: {len(caught)} of {len(chosen)} failed the check\n")
        wrong += len(caught if title == "right" else set(chosen) - caught - KNOWN_TO_PASS)
    sys.exit(f"{wrong} wrong verdict(s)" if wrong else 0)


if __name__ == "__main__":
    main()
