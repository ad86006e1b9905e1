"""Each part imports only what lies below it, and no private name of another part. The tests
mirror the source."""

import ast
import subprocess
import sys
from collections import Counter

import pytest

import bnc_ref
from tests.helpers import ROOT

MAY_IMPORT = {
    "measures.py": set(),
    "search.py": set(),
    "datasets.py": set(),
    "bnc_ref.py": {"datasets", "measures", "search"},
    "bnc_tools/porting": {"bnc_ref"},
    "bnc_tools/tables": set(),
    "bnc_tools/classifier": {"bnc_ref", "bnc_tools/tables"},
    "bnc_tools/evaluation": {"bnc_ref", "bnc_tools/tables", "bnc_tools/classifier"},
    "bnc_tools/cli": {
        "bnc_ref",
        *(f"bnc_tools/{name}" for name in ("porting", "tables", "classifier", "evaluation")),
    },
}
OPTIONAL = {"sklearn", "matplotlib"}  # imported inside the functions that serve them


def nodes(part):
    paths = [ROOT / part] if part.endswith(".py") else sorted((ROOT / part).rglob("*.py"))
    assert paths
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def imports(part):
    """Dotted names, such as bnc_ref.measures for `from bnc_ref import measures`."""
    for node in nodes(part):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            yield from (f"{module}.{alias.name}" if module else alias.name for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_point_downward(part):
    paths = [name.split(".") for name in imports(part)]
    used = {"/".join(path[:2]) if path[0] == "bnc_tools" else path[0] for path in paths}
    used -= {"bnc_tools/notes"}  # any folder may warn and log
    outside = {"numpy", *sys.stdlib_module_names, *(OPTIONAL if "/" in part else ())}
    assert used - outside - {part} == MAY_IMPORT[part]


@pytest.mark.parametrize("part", [*MAY_IMPORT, "experiments"])
def test_no_private_name_of_another_part_is_used(part):
    defined, used = set(), {name.split(".")[-1] for name in imports(part)}
    for node in nodes(part):
        if isinstance(node, ast.Attribute):
            (defined if isinstance(node.ctx, ast.Store) else used).add(node.attr)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
    private = {name for name in used - defined if name[0] == "_" and not name.endswith("__")}
    assert private <= {"_exit", "_getframe", "_replace", "_asdict"}  # the standard library's own


@pytest.mark.parametrize("part", [*(part for part in MAY_IMPORT if "/" in part), "experiments"])
def test_just_the_public_names_of_the_reference_are_used(part):
    used = {name.split(".")[1] for name in imports(part) if name.startswith("bnc_ref.")}
    for node in nodes(part):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "bnc_ref":
            used.add(node.attr)
    assert used <= {*bnc_ref.__all__, "__version__", "__file__"}


def test_evaluation_knows_no_flag_and_prints_nothing():
    part = "bnc_tools/evaluation"
    assert not {"argparse", "sys"} & {name.split(".")[0] for name in imports(part)}
    for node in nodes(part):
        assert getattr(node, "id", None) != "print"
        assert not (isinstance(node, ast.Constant) and "--" in str(node.value))


@pytest.mark.parametrize(
    ("name", "spared"),
    [("BNClassifier", "bnc_tools.porting"), ("check_port", "bnc_tools.classifier")],
)
def test_the_estimator_and_the_checker_load_apart(name, spared):
    code = f"import sys; from bnc_tools import {name}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "bnc_ref" in loaded and not {spared, "sklearn"} & set(loaded)


def test_no_two_classes_have_one_name():
    defined = [n for part in ("bnc_tools", "experiments") for n in nodes(part)]
    names = Counter(n.name for n in defined if isinstance(n, ast.ClassDef) and n.name[0] != "_")
    assert [name for name, count in names.items() if count > 1] == []


def test_no_test_file_imports_from_another():
    """What they share belongs in helpers.py. The root's test_properties.py has the oracles."""
    found = [
        f"{path.relative_to(ROOT)}: {name}"
        for path in sorted(ROOT.glob("tests/**/*.py"))
        for name in imports(path.relative_to(ROOT).as_posix())
        if any(part.startswith("test_") for part in name.removeprefix("test_properties").split("."))
    ]
    assert found == []


@pytest.mark.parametrize(
    "folder",
    [
        *(f"bnc_tools/{name}" for name in ("tables", "classifier", "evaluation", "cli")),
        "experiments",
    ],
)
def test_each_test_file_is_named_after_a_module(folder):
    """test_init.py is that of `__init__.py`."""
    tests = ROOT / "tests" / folder.removeprefix("bnc_tools/")
    paths = [path.relative_to(tests) for path in sorted(tests.rglob("test_*.py"))]
    modules = [path.with_stem(path.stem.removeprefix("test_")) for path in paths]
    modules = [path.with_stem("__init__") if path.stem == "init" else path for path in modules]
    assert modules
    assert [path for path in modules if not (ROOT / folder / path).is_file()] == []
