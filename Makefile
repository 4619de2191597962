PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint smoke clean

run: .venv/ready
	@$(BIN)/thales-tui $(ARGS)

test: .venv/ready
	$(BIN)/pytest -q -n auto $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

smoke: .venv/ready
	scripts/smoke/run $(ARGS)

clean:
	rm -rf .venv
