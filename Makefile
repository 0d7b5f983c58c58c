PYTHON ?= python3
BIN := .venv/bin
KERNEL_SOURCES := $(shell find src -name '*.pyx' -o -name '*.pxd')

.PHONY: demo test lint sanitize packages benchmark clean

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

# Each test that reaches a kernel, under bounds checks and AddressSanitizer. It needs GCC on Linux.
SANITIZED ?= tests/boxes tests/roads tests/routes tests/tiles tests/tours
sanitize: .venv/built .venv/tools-test .venv/tools-build
	ICOSIAN_SANITIZE=1 $(BIN)/python setup.py --quiet build \
		--build-base build/sanitize --build-lib build/sanitize/lib
	LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH=$(CURDIR)/build/sanitize/lib \
		$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --capture=sys $(SANITIZED)

packages: .venv/tools-build
	$(BIN)/python .ci/packages.py $(PACKAGES)

benchmark: .venv/built .venv/tools-benchmarks
	$(BIN)/python benchmarks/classic.py
	$(BIN)/python benchmarks/tours.py
	$(BIN)/python benchmarks/proofs.py
	$(BIN)/python benchmarks/trips.py
	$(BIN)/python benchmarks/roads.py
	$(BIN)/python benchmarks/routes.py
	$(BIN)/python benchmarks/tiles.py
	$(BIN)/python benchmarks/boxes.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/limits.py
	$(BIN)/python benchmarks/jobs.py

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
