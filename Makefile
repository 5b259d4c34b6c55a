PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book test lint lab bench sync

book: $(READY)
	$(BIN)/ethobook build

test: $(READY)
	$(BIN)/pytest -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(BIN)/ethobook lab

bench: $(READY)
	$(BIN)/python tests/benchmarks/steps.py
	$(BIN)/python tests/benchmarks/features.py
	$(BIN)/python tests/benchmarks/waits.py

# Writes each .ipynb anew from its .py, which is the source.
sync: $(READY)
	$(BIN)/python -m ethobook.book.pairs

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Ethobook needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@
