PYTHON ?= python3
TORCH ?= torch==2.16.0
BIN := .venv/bin
LINKS := build/editor/perceptron_lab

.PHONY: run play test lint setup

run: setup
	$(BIN)/python scripts/fit_mackey.py --layers 8 6

play: setup
	$(BIN)/python scripts/play.py

# Without the two variables, idle threads spin on the core that the other test process needs.
test: .venv/.dev setup
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/.installed $(LINKS)

# Torch goes in first, so that nothing else pulls in another version.
.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# Editors and type checkers cannot follow the package-dir mapping. They can follow a .pth file to
# links that have the installed shape.
$(LINKS): lab .venv/.installed
	rm -rf $@ && mkdir -p $@
	ln -s "$(CURDIR)"/lab/* "$(CURDIR)"/datamodules "$(CURDIR)"/docs "$(CURDIR)"/models "$(CURDIR)"/scripts $@
	echo "$(CURDIR)/$(@D)" >"$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/perceptron_lab_links.pth"
