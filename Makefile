PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin
TYPES := build/types/perceptron_lab

.PHONY: run test lint setup

run: setup
	$(BIN)/python scripts/fit_mackey.py --layers 8 6

test: .venv/.dev
	$(BIN)/python -m pytest

# Type checkers cannot follow the package-dir mapping, so link the folders into the installed shape.
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TYPES) && mkdir -p $(TYPES)
	ln -s "$(CURDIR)"/lab/* "$(CURDIR)"/datamodules "$(CURDIR)"/models "$(CURDIR)"/scripts $(TYPES)
	$(BIN)/mypy

setup: .venv/.installed

# Torch goes in first, so that nothing else pulls in another version.
.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
