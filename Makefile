# Each target does its own set-up: a virtual environment from pinned versions, and Pango.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: demo test test-heavy test-all lint pango pins reference

demo: $(VENV)/product pango
	$(BIN)/scorecard-report demo

test: $(VENV)/tests pango
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not slow and not heavy"

test-heavy: $(VENV)/tests pango
	$(BIN)/pytest -n auto --maxprocesses 4 -m "heavy and not slow"

test-all: $(VENV)/tests pango
	$(BIN)/pytest -n auto --maxprocesses 4

lint: $(VENV)/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/djlint templates

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/tests: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable ".[test]"
	touch $@ $(VENV)/product

pango: | $(BIN)/python
	@sh scripts/install-pango.sh $(BIN)/python

pins:
	uv pip compile pyproject.toml --extra test --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --no-emit-package scorecard-report --quiet --output-file constraints.txt

reference: $(VENV)/product
	$(BIN)/python scripts/write_reference.py
	$(BIN)/python scripts/write_catalogues.py
