PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint bench

run: .venv/installed
	$(BIN)/python -m core $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/python -m pytest

test-slow: .venv/installed-dev
	$(BIN)/python -m pytest -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.quick_runs
	$(BIN)/python -m benchmarks.split_study
	$(BIN)/python -m benchmarks.cliff_sweep
	$(BIN)/python -m benchmarks.unlearn_grid
	$(BIN)/python -m benchmarks.first_chart

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@ .venv/installed
