# Each target sets up its own environment in .venv.
PYTHON ?= python3
BIN := .venv/bin
# Pinned here, and only a floor in pyproject.toml, so that checks are repeatable.
TORCH := torch==2.13.0

.PHONY: demo test lint test-integrations

demo: .venv/.installed
	$(BIN)/python scripts/demo.py build/demo

test: .venv/.installed
	$(BIN)/pytest

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-integrations: .venv/.installed
	scripts/install_llama_cpp.sh $(BIN)/python
	$(BIN)/pytest -m integration

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable '.[dev]'
	touch $@
