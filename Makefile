PYTHON ?= python3
BIN := .venv/bin
# A .venv/bin/uv of our own, so that nothing but Python and make is needed.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
INSTALL_UV := -m pip install --quiet --disable-pip-version-check uv
# On a Mac, reading scans needs 3.13 or older: see pyproject.toml.
PYTHON_SUITS := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13 if sys.platform == 'darwin' else 14))

.PHONY: run host setup test lock

run: setup
	$(BIN)/toolglass

host: setup
	$(BIN)/toolglass host

setup: .venv/.app

test: .venv/.checks
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.platforms
	$(BIN)/python -m tests.prepare
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --group dev -c requirements.txt -o tests/requirements.txt
	$(MAKE) .venv/.checks
	$(BIN)/python -m tests.platforms

# If this Python doesn't suit, it only runs uv, which finds or downloads one that does.
$(BIN)/uv:
	@if $(PYTHON) -c "$(PYTHON_SUITS)"; then $(PYTHON) -m venv .venv; else \
	  echo "Toolglass needs another Python than $$($(PYTHON) --version). Finding or downloading one."; \
	  scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	  $(PYTHON) -m venv "$$scratch" && "$$scratch/bin/python" $(INSTALL_UV) && \
	  "$$scratch/bin/uv" venv --quiet --clear --seed --python '>=3.11,<3.14' .venv || \
	  { echo "No suitable Python could be set up. Install Python 3.13, then run: make run PYTHON=python3.13"; exit 1; }; \
	fi
	$(BIN)/python $(INSTALL_UV)

.venv/.app: requirements.txt pyproject.toml | $(BIN)/uv
	@echo "Installing Toolglass. This takes a minute or two, once."
	$(INSTALL) -r requirements.txt -e .
	@touch $@

.venv/.checks: tests/requirements.txt .venv/.app
	$(INSTALL) -r tests/requirements.txt
	@touch $@
