PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: run test test-all lint evidence benchmark constraints

run: .venv/runtime
	$(BIN)/survalid serve

# Needs nothing but Python. Tests of the real cohorts skip unless SURVALID_SHARED holds them.
test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not services and not browser"

# Also needs PostgreSQL, Redis, Chromium, nginx, curl, git and docker-compose; it starts its own.
test-all: test
	$(BIN)/pytest -m "services or browser"

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

evidence: .venv/dev
	$(BIN)/python -m benchmarks.evidence

# Also needs R with survival, glmnet and maxstat, and a quiet machine.
benchmark: .venv/dev
	$(BIN)/python -m benchmarks.speed

# Pins what is installed now, by name and version alone.
constraints:
	$(BIN)/python -m uv pip freeze --quiet --exclude-editable --python $(BIN)/python > constraints.txt

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/runtime

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv
