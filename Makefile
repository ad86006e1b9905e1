# Each target makes the virtual environment that it needs. The project itself runs from this folder.
PYTHON ?= python3

.PHONY: demo spec test lint mistakes mutation reproduce table24 benchmark defaults everyday noise intervals

demo: .venv-demo/ready
	.venv-demo/bin/python -m bnc_tools demo

spec: .venv-spec/ready
	.venv-spec/bin/python -m pytest test_properties.py test_lemmas.py $(ARGS)

# The tests run in one process for each core, so numpy gets one thread in each. They start Python
# hundreds of times, so it keeps its bytecode even where the machine's settings say otherwise.
test: .venv/ready
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	.venv/bin/python -m pytest -n auto --dist worksteal $(ARGS)

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

mistakes: .venv/ready .venv-stryker/ready
	.venv/bin/python -m tests.porting.hunt $(ARGS)

# mutmut reads setup.cfg. The limit on memory ends a mutant that asks for all of it.
mutation: .venv/ready
	.venv/bin/python -m pip install --quiet --disable-pip-version-check mutmut==3.10.0
	rm -rf mutants
	ulimit -v 6000000; PYTEST_ADDOPTS="$(ARGS)" .venv/bin/mutmut run

reproduce benchmark defaults everyday noise intervals: .venv/ready
	.venv/bin/python -m experiments.$@ $(ARGS)

table24: .venv/ready
	.venv/bin/python -m experiments.table_24 $(ARGS)

.venv-demo/ready:
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --disable-pip-version-check "numpy>=1.26"
	touch $@

.venv-spec/ready:
	$(PYTHON) -m venv .venv-spec
	.venv-spec/bin/python -m pip install --quiet --disable-pip-version-check "numpy>=1.26" pytest hypothesis
	touch $@

.venv-stryker/ready:
	npm install --silent --prefix .venv-stryker @stryker-mutator/instrumenter@9.6.1
	touch $@

# The installed copy of the project would go stale, so only its dependencies stay.
.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile ".[test]"
	.venv/bin/python -m pip uninstall --quiet --yes bnc-ref
	touch $@
