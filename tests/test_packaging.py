"""The four files work loose, vendored and installed."""

import ast
import os
import re
import shutil
import sys
import sysconfig
import zipfile

import pytest

import bnc_ref
from tests.helpers import FOUR, ROOT, copy, run

USE = "print(bnc_ref.learn([[0, 0], [1, 1]] * 4).graph, bnc_ref.measures.acc([[3, 1], [0, 0]]))"
ANSWER = "((1,), ()) 0.75\n"
PIP = (sys.executable, "-m", "pip")
OFFLINE = ("--no-deps", "--no-build-isolation")
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")


@pytest.mark.parametrize("name", FOUR[1:])
def test_a_module_can_be_copied_alone(name, tmp_path):
    copy([name], tmp_path)
    printed = run(sys.executable, "-m", "doctest", "-v", name, cwd=tmp_path)
    assert re.search(r"\n[1-9]\d* passed", printed)


@pytest.mark.parametrize("name", FOUR)
def test_a_module_opens_with_its_docstring_and_states_its_licence_and_version(name):
    source = (ROOT / name).read_text()
    assert source.startswith('"""')
    assert ast.get_docstring(ast.parse(source)).endswith("MIT licence.")
    assert f'\n__version__ = "{bnc_ref.__version__}"\n' in source


def test_the_changelog_opens_with_this_version():
    versions = re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert versions[0] == bnc_ref.__version__


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("bnc_ref.py", "if network.pseudocount == 0:", "if False:"),
        ("search.py", "TOLERANCE = 1e-12", "TOLERANCE = 1e-10"),
        ("measures.py", '__version__ = "', '__version__ = "9'),
    ],
)
def test_an_edited_copy_fails_its_own_tests(name, old, new, tmp_path):
    copy([*FOUR, "test_properties.py"], tmp_path)
    (tmp_path / name).write_text((ROOT / name).read_text("utf-8").replace(old, new), "utf-8")
    chosen = "never_remains or 1e_12 or one_release"
    with pytest.raises(AssertionError, match="failed"):
        run(sys.executable, "-m", "pytest", "-x", "-k", chosen, cwd=tmp_path)


@pytest.mark.parametrize("package", ["", "host.vendor"])
def test_a_copy_works_and_tests_itself(package, tmp_path):
    folder = tmp_path.joinpath(*package.split("."))
    copy([*FOUR, "test_properties.py", "test_lemmas.py"], folder)
    if package:
        for level in (folder, folder.parent):
            (level / "__init__.py").touch()
        for name in FOUR:  # the host's own modules of the same names
            (tmp_path / name).write_text("raise ImportError('this is not the vendored copy')")
    imported = f"from {package} import bnc_ref" if package else "import bnc_ref"
    assert run(sys.executable, "-c", f"{imported}; {USE}", cwd=tmp_path) == ANSWER
    chosen = "lemma_6 or table_13 or eq_4"
    assert " passed" in run(sys.executable, "-m", "pytest", folder, "-k", chosen, cwd=tmp_path)


def test_a_copy_in_a_subpackage_passes_the_host_s_strict_mypy(tmp_path):
    copy([*FOUR, "test_properties.py", "test_lemmas.py"], tmp_path / "host" / "bnc")
    (tmp_path / "host" / "bnc" / "__init__.py").touch()
    (tmp_path / "host" / "__init__.py").write_text(
        "from host.bnc import bnc_ref, measures, search\n\n"
        "def im(c: list[list[int]]) -> float:\n    return measures.im(c)\n\n"
        "print(measures.acc([[[1]]]).argmax())\n"
        "bnc_ref.learn([[0]], loss=measures.mae)\n"
        "graph: list[list[int]] = [[1], []]\n"
        "bnc_ref.fit(graph, [[0]]), bnc_ref.rmcv(graph, [[0]], 2)\n"
        "bnc_ref.cv_confusion(graph, [[0]], 2), bnc_ref.cv_posterior(graph, [[0]], 2)\n"
        "bnc_ref.learn([[0]], start=graph), bnc_ref.learn([[0]], start=['empty', graph])\n"
        "scorer = bnc_ref.Scorer([[0]], 2)\n"
        "scorer.confusions([graph]), scorer.posterior(graph), scorer.after(graph, [])\n"
        "search.apply(graph, search.moves(graph)[0]), search.check_moves(graph, [])\n"
        "search.arcs(graph), search.neighbors(graph), search.candidates(graph)\n"
        "search.hill_climb(graph, lambda graphs: [0], neighborhood=search.candidates)\n"
    )
    mypy = (sys.executable, "-m", "mypy", "--strict", ".")
    assert "Success" in run(*mypy, cwd=tmp_path)
    (tmp_path / "search.py").write_text("def moves() -> None: ...\n")  # the host's own module
    for module in (tmp_path / "host").rglob("*.py"):  # so that only the libraries are cached
        module.write_text(module.read_text("utf-8") + "# edited\n", "utf-8")
    assert "Success" in run(*mypy, cwd=tmp_path)


@pytest.fixture
def project(tmp_path):
    """A copy of the files that a build needs."""
    folder = tmp_path / "project"
    copy([*FOUR, "pyproject.toml", "README.md", "LICENSE", "py.typed", ".gitignore"], folder)
    shutil.copytree(ROOT / "bnc_tools", folder / "bnc_tools")
    return folder


def wheel_of(project):
    run(*PIP, "wheel", *OFFLINE, ".", cwd=project)
    (wheel,) = project.glob("*.whl")
    return wheel


def test_an_install_from_git_has_the_files_of_the_wheel(project, tmp_path, need):
    need("git")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "copy"]):
        run(*GIT, *words, cwd=project)
    site = tmp_path / "site"
    url = f"git+{project.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, url, cwd=tmp_path)
    assert (site / "bin" / "bnc").is_file()
    with zipfile.ZipFile(wheel_of(project)) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist() if ".dist-info" not in name}
    installed = {
        path.relative_to(site).as_posix(): path.read_bytes()
        for package in ("bnc_ref", "bnc_tools")
        for path in (site / package).rglob("*")
        if path.is_file()
    }
    assert installed == packed


def test_an_install_works_outside_the_checkout_with_its_types(project, tmp_path):
    site = tmp_path / "env"
    run(sys.executable, "-m", "venv", "--without-pip", site, cwd=tmp_path)
    python = site / "bin" / "python"
    packages = next(site.glob("lib/*/site-packages"))
    run(*PIP, "install", *OFFLINE, "--target", packages, wheel_of(project), cwd=tmp_path)
    tops = {path.name for path in packages.iterdir() if path.suffix != ".dist-info"}
    assert tops == {"bin", "bnc_ref", "bnc_tools"}
    ours = sysconfig.get_path("platlib")
    for name in {"numpy", "numpy.libs"} & set(os.listdir(ours)):  # the only dependency
        (packages / name).symlink_to(os.path.join(ours, name))

    assert run(python, "-c", f"import bnc_ref, bnc_ref.search; {USE}", cwd=tmp_path) == ANSWER
    script = (python, packages / "bin" / "bnc")
    assert "by im_alpha" in run(*script, "demo", cwd=tmp_path)
    check = ("check", "--random", "0", "--sizes", "small", "--", *script, "oracle")
    assert "OK" in run(*script, *check, cwd=tmp_path)
    assert "json-schema.org" in run(*script, "schema", cwd=tmp_path)
    (tmp_path / "user.py").write_text(
        "import bnc_ref, bnc_tools\nfrom bnc_ref import search\n"
        "reveal_type(search.naive_bayes(3))\nreveal_type(bnc_ref.learn([[0]]).trace[0].n_scored)\n"
        "reveal_type(bnc_tools.load('m').arcs_)\n"
    )
    mypy = (sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "user.py")
    revealed = re.findall(r'type is "(.*)"', run(*mypy, cwd=tmp_path).replace("builtins.", ""))
    assert revealed == ["tuple[tuple[int, ...], ...]", "int", "list[tuple[str, str]]"]
