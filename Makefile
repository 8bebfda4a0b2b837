PYTHON ?= python3
BIN := .venv/bin
BENCH := .venv-bench/bin

.PHONY: demo test lint reference notebooks bench bench-commands bench-classifiers

demo: .venv/installed
	$(BIN)/qlogic compare examples/choose_late.json examples/choose_early.json || [ $$? -eq 1 ]

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/installed
	$(BIN)/python docs/make_reference.py

# It serves the whole project, since the notebooks link to the manual. The settings render Markdown.
notebooks: .venv/installed
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.app_settings_dir=notebooks/.jupyter \
		--LabApp.default_url=/lab/tree/notebooks/README.md

bench: .venv-bench/installed
	$(BENCH)/python -m benchmarks.speed

bench-commands: .venv/installed
	$(BIN)/python -m benchmarks.commands

bench-classifiers: .venv-bench/installed
	$(BENCH)/pip install --quiet torch==2.13.0 torch-geometric
	$(BENCH)/python -m benchmarks.classification_peers

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The peers get an environment of their own, since some pin or replace our dependencies.
.venv-bench/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	$(BENCH)/pip install --quiet --editable '.[chem]' --requirement benchmarks/requirements.txt
	touch $@
