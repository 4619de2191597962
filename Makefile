PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint smoke bench clean

run: .venv/ready
	@$(BIN)/thales-tui $(ARGS) || [ $$? = 3 ]  # 3: a run is parked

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

bench: .venv/ready .cache/peers/ready
	$(BIN)/python -m benchmarks $(ARGS)

.cache/peers/ready: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/pip install --quiet --requirement $<
	@touch $@

clean:
	rm -rf .venv .cache
