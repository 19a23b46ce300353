PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder
# Which tests `make test` runs, as for pytest's -m. With MARKED= it runs all.
MARKED = not slow
# The tests start Florp many times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint lint-python lint-pages docs fuzz replicate chromium browsers

demo: .venv/installed
	$(BIN)/florp demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev chromium
	$(PYTEST) -m "$(MARKED)"

test-slow: .venv/installed-dev chromium browsers
	$(PYTEST) -m slow

lint: lint-python lint-pages

lint-python: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-pages: node_modules/.package-lock.json
	npx eslint .
	npx prettier --check "**/*.{js,css}"

docs: .venv/installed-docs
	$(BIN)/python -m zensical build --clean --strict

fuzz: .venv/installed-dev
	$(BIN)/pip install -q -e '.[stress]'
	$(BIN)/python -m tests.fuzz.api $(FLAGS)

replicate: .venv/installed-dev
	$(BIN)/python -m replications $(SUBJECT)

chromium: .venv/installed-dev
	@sh .ci/install-chromium $(BIN)

browsers: chromium
	@sh .ci/install-browsers

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Florp needs Python 3.11 or newer, as in: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Florp into .venv…"
	$(BIN)/pip install -q -e .
	touch $@

# Most of torch and transformers is never imported, so only what is gets compiled, at its first use.
.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Florp and its test tools into .venv…"
	$(BIN)/pip install -q --no-compile -e '.[dev]'
	touch $@ .venv/installed .venv/installed-docs

.venv/installed-docs: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[docs]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
