"""The ports that the tests run, and the mistakes that are planted in them.

A mistake is a patch in mistakes/, which `git apply` takes from the project's root. Its first lines
say what it is. Each folder is a set:

rules         misreadings of the specification. Each names its section, its rule, some operations
              that it changes, and a vector of each. `Among` names a kind in candidates.py
lines         misreadings of section 9 that no vector can hold. Each names the line that catches it
sizes         mistakes that show only at real sizes. Most name the rung that must catch them
integers      numbers held in an integer that is too narrow, or has a sign. Each names its rung
tuned         mistakes of a tuned port that no one size brings out
reports       faults for testing what a failure's report says
right         no mistakes: ports that differ as far as the specification lets them

A model wrote four more sets without sight of the checker, and showed each mistake to be real:

misreadings   rules misread from the specification alone, in port.js
arithmetic    numbers rounded, wrapped or compared wrongly, in port.rs
fast-paths    special cases, buffers and threads of port.rs that are not always right
skipped-work  results that port.rs reuses, or work that it leaves out, where it must not

Each patch of the last two passed the vectors of its time, and names the data that shows it.
"""

import shutil
import subprocess
from email.parser import HeaderParser
from pathlib import Path

ROOT = Path(__file__).parents[2]
MISTAKES = Path(__file__).with_name("mistakes")
PLAIN = "examples/port.js"
FAST = "tests/porting/fast_port.js"
RUST = "examples/port.rs"


def patches(folder):
    """One set's patches, by name."""
    return {path.stem: path for path in sorted((MISTAKES / folder).glob("*.patch"))}


def about(patch):
    """The lines before the diff, as a dict."""
    return dict(HeaderParser().parsestr(patch.read_text("utf-8")))


def verdicts(patch):
    """Those that show a misreading. A crash or a hang shows no other mistake than itself."""
    is_a_crash = about(patch)["Mistake"].startswith("a crash")
    return ("crashed",) if is_a_crash else ("disagrees", "declined")


def plain_port(folder, patch=None):
    """The command of examples/port.js, in a scratch folder."""
    copy_and_patch(folder, patch)
    return ["node", str(folder / PLAIN)]


def fast_port(folder, patch=None):
    copy_and_patch(folder, patch)
    (folder / "fast.js").write_bytes((folder / PLAIN).read_bytes() + (folder / FAST).read_bytes())
    return ["node", str(folder / "fast.js")]


def rust_port(folder, patch=None):
    copy_and_patch(folder, patch)
    subprocess.run(["rustc", "-O", "-Awarnings", "--edition=2021", RUST], cwd=folder, check=True)
    return [str(folder / "port")]


def copy_and_patch(folder, patch):
    for name in (PLAIN, FAST, RUST):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    if patch:  # inside some other repository, git would pass over these paths in silence
        subprocess.run(["git", "--git-dir=none", "apply", patch], cwd=folder, check=True)
