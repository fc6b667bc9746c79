PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Compiling only the modules that are imported saves about a minute.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint requirements/constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
DEPENDENCIES := pyproject.toml requirements/constraints.txt

.PHONY: demo test test-all lint catalog translations reference trial bench bench-scale

demo: $(VENV)/.demo
	$(BIN)/slantwise demo

test: $(VENV)/.dev
	$(PYTEST) -m "not slow"

test-all: $(VENV)/.dev
	$(PYTEST)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

catalog: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m support.catalog

translations: catalog
	PYTHONPATH=tests $(BIN)/python -m support.translations

reference: $(VENV)/.dev
	PYTHONPATH=tools $(BIN)/python -m reference

trial: $(VENV)/.dev
	OMP_NUM_THREADS=1 PYTHONPATH=benchmarks:tests $(BIN)/python -m trial $(TRIAL)

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/throughput.py --inspect-python $(VENV)/inspect/bin/python

bench-scale: $(VENV)/.demo
	$(BIN)/python benchmarks/scale.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Slantwise needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: $(DEPENDENCIES) | $(BIN)/python
	@echo "Installing into $(VENV). This takes a few minutes, once."
	$(INSTALL) --editable ".[local]"
	touch $@

$(VENV)/.dev: $(DEPENDENCIES) requirements/dev.txt | $(BIN)/python
	@echo "Installing into $(VENV). This takes a few minutes, once."
	$(INSTALL) --editable ".[local,cluster,classifiers,documents]" --requirement requirements/dev.txt
	command -v chromium chromium-browser google-chrome || $(BIN)/playwright install --no-shell chromium \
		|| echo "No browser could be installed, so the browser tests will be skipped."
	touch $@

# Inspect AI gets an environment of its own, so that its dependencies do not move ours.
$(VENV)/.bench: $(VENV)/.demo requirements/bench.txt
	$(PYTHON) -m venv $(VENV)/inspect
	$(VENV)/inspect/bin/python -m pip install --quiet --requirement requirements/bench.txt
	touch $@
