# `make demo` and `make test` install all that they need. They want Python 3.11 or later, git and Node.js.
PYTHON ?= python3
DEMO ?= demo
BIN := .venv/bin

.PHONY: bench demo test test-full lint install database lock

demo: install
	$(BIN)/hora demo $(DEMO)

test: lint database
	$(BIN)/pytest -n 2 --dist loadgroup -m "not full"

test-full: lint database
	$(BIN)/pytest -n 2 --dist loadgroup

bench: install
	PYTHONPATH=tests $(BIN)/python -m benchmarks

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: .venv/installed
	@sh scripts/system-tools.sh $(BIN)

database: install
	@sh scripts/system-tools.sh $(BIN) test

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) scripts/bootstrap.py
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements.lock --editable .
	@touch $@

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev --output-file requirements.lock
