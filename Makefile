# Every target sets up what it needs, in virtual environments under this folder.

PYTHON ?= python3
VENV ?= .venv
COMPILED ?= .venv-compiled
# Arguments for pytest or for the benchmark: make test ARGS="tests/cli -k split"
ARGS ?=

BIN := $(abspath $(VENV))/bin
PIP := -m pip --quiet --disable-pip-version-check
PYTEST := pytest -q -n auto --dist worksteal
SOURCES := $(shell find dfa analyses transforms -type f -not -path '*/__pycache__/*')

.PHONY: demo test lint wheel test-compiled bench reference clean
.DELETE_ON_ERROR:

demo: $(VENV)/.base
	@cat examples/demo.mlir
	@printf '\n$$ dfa opt examples/demo.mlir --mem2reg --canonicalize\n'
	@"$(BIN)/dfa" opt examples/demo.mlir --mem2reg --canonicalize

test: $(VENV)/.test
	"$(BIN)"/$(PYTEST) $(ARGS)

test-compiled: $(COMPILED)/.dev
	$(COMPILED)/bin/dfa --version | grep compiled
	$(COMPILED)/bin/$(PYTEST) $(ARGS)

# import-linter needs the package in one piece, as it is installed.
lint: $(VENV)/.dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	rm -rf .cache/layers && mkdir -p .cache/layers
	cp -R dfa pyproject.toml .cache/layers && cp -R analyses transforms .cache/layers/dfa
	cd .cache/layers && "$(BIN)/lint-imports" --no-cache

# Builds into dist/ and installs into $(COMPILED). DFA_OPT_LEVEL=0 makes it quicker.
wheel: $(COMPILED)/.base

# The plain build gets its bytecode beforehand, as an installed one would.
bench: $(VENV)/.dev $(COMPILED)/.base
	"$(BIN)/python" -m compileall -q dfa analyses transforms
	"$(BIN)/python" benchmarks/run.py --compiled $(COMPILED) --plain $(VENV) $(ARGS)

# Rewrites docs/reference/ from the docstrings.
reference:
	$(PYTHON) docs/reference.py

clean:
	rm -rf .venv .venv-compiled .cache build dist *.egg-info

$(VENV)/pyvenv.cfg $(COMPILED)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("dfa needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@D)

$(VENV)/.base: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" $(PIP) install -e .
	@touch $@

$(VENV)/.test: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" $(PIP) install -e '.[test]'
	@touch $(VENV)/.base $@

$(VENV)/.dev: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" $(PIP) install -e '.[dev]'
	@touch $(VENV)/.base $(VENV)/.test $@

$(COMPILED)/.base: $(SOURCES) setup.py pyproject.toml | $(COMPILED)/pyvenv.cfg
	rm -f dist/*.whl
	$(COMPILED)/bin/python $(PIP) wheel --no-deps --wheel-dir dist .
	$(COMPILED)/bin/python $(PIP) install --force-reinstall --no-deps dist/*.whl
	$(COMPILED)/bin/python $(PIP) install dist/*.whl
	@touch $@

$(COMPILED)/.dev: $(COMPILED)/.base
	$(COMPILED)/bin/python $(PIP) install "$$(echo dist/*.whl)[test,neighbours]"
	@touch $@
