# Each target sets up what it needs in .venv, from nothing but Python 3.15 or newer.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: help lab test course lint bench

help:
	@echo 'make lab    open the notebooks in JupyterLab   (ARGS="--no-browser --port 9999")'
	@echo 'make test   run the tests                      (ARGS="-k words")'
	@echo 'make course run the notebooks and the manual   (ARGS="-k 03")'
	@echo 'make lint   check style, types and layering'
	@echo 'make bench  time mrskel against its peers      (ONLY="NAME ...")'

lab: .venv/installed
	"$(BIN)/mrskel" lab $(ARGS)

test: .venv/installed-test
	"$(BIN)/pytest" --numprocesses=logical --maxprocesses=4 --dist=worksteal $(ARGS)

# One notebook at a time, since they measure.
course: .venv/installed-test
	"$(BIN)/pytest" tests/course tests/test_docs.py -m course --durations=0 $(ARGS)

# mypy and import-linter see mrskel.widgets only where it is installed: inside the package.
lint: .venv/installed-lint
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && \
	cp -R pyproject.toml mrskel "$$tree" && cp -R widgets "$$tree/mrskel" && cd "$$tree" && \
	"$(BIN)/mypy" --cache-dir "$(CURDIR)/.mypy_cache" mrskel && \
	"$(BIN)/lint-imports" --no-cache

bench: .venv/installed-bench
	"$(BIN)/python" -m tests.benchmarks $(ONLY)

.venv/installed: pyproject.toml | .venv/bin/pip
	"$(BIN)/python" -m pip install --disable-pip-version-check --editable ".[distributed,learn]"
	@touch $@

.venv/installed-%: pyproject.toml | .venv/bin/pip
	"$(BIN)/python" -m pip install --disable-pip-version-check --editable ".[$*]"
	@touch $@

.venv/bin/pip:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || { \
	  echo "mrskel needs Python 3.15 or newer, and $(PYTHON) is older or missing." >&2; \
	  echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.15" >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
