PYTHON ?= python3
BIN := .venv/bin
KERNEL_SOURCES := $(shell find src -name '*.pyx' -o -name '*.pxd')

.PHONY: demo test lint benchmark clean

demo: .venv/built
	mkdir -p build
	$(BIN)/icosian tour examples/world_capitals.csv --out build/world_capitals.png

test: .venv/built .venv/tools-test
	$(BIN)/python -m compileall -q src  # Hundreds of tests start the command.
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

lint: .venv/built .venv/tools-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint $(KERNEL_SOURCES)
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/built .venv/tools-benchmarks
	$(BIN)/python benchmarks/classic.py
	$(BIN)/python benchmarks/tours.py
	$(BIN)/python benchmarks/proofs.py
	$(BIN)/python benchmarks/trips.py
	$(BIN)/python benchmarks/roads.py
	$(BIN)/python benchmarks/routes.py
	$(BIN)/python benchmarks/tiles.py
	$(BIN)/python benchmarks/boxes.py

clean:
	rm -rf .venv build src/*.egg-info
	find src -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The install builds the kernels, so any change to their sources installs again.
.venv/built: pyproject.toml setup.py $(KERNEL_SOURCES) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@

.venv/tools-%: requirements/%.txt | $(BIN)/python
	$(BIN)/pip install --quiet --requirement $<
	touch $@
