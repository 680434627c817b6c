PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test score lint

demo: .venv/installed-demo
	$(BIN)/webharvest demo

# Tests start many interpreters. Where Python writes no bytecode, each would compile the package again.
test: .venv/installed-test
	$(BIN)/python -m compileall -q webharvest
	$(BIN)/pytest -n auto

score: .venv/installed-test
	$(BIN)/pytest -n auto -m score -rsP

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

EXTRAS_demo := [ui]
EXTRAS_test := [test]
EXTRAS_lint := [test,lint]

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(EXTRAS_$*)'
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "webharvest needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
