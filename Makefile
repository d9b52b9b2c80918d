PYTHON ?= python3
BIN := .venv/bin
# A .venv/bin/uv of our own, so that nothing but Python and make is needed.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: run setup test lock

run: setup
	$(BIN)/toolglass

setup: .venv/.app

test: .venv/.checks
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.prepare
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --group dev -c requirements.txt -o tests/requirements.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit("Toolglass needs Python 3.11 or newer. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/uv
	@echo "Installing Toolglass. This takes a minute or two, once."
	$(INSTALL) -r requirements.txt -e .
	@touch $@

.venv/.checks: tests/requirements.txt .venv/.app
	$(INSTALL) -r tests/requirements.txt
	@touch $@
