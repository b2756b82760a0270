PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
CLIENT := $(MAKE) -C client-vscode PYTHON=$(abspath $(BIN)/python)
export PATH := $(abspath .tools/node/bin):$(abspath .tools/jdk/bin):$(PATH)

.PHONY: demo test lint test-server test-client test-windows vsix

demo: .venv/core
	@$(BIN)/python scripts/demo.py

test: lint test-server test-client

lint: .venv/dev .tools/node/fetched
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(CLIENT) lint

test-server: .venv/dev .tools/llama/fetched .tools/jdk/fetched
	$(BIN)/pytest -q -n 2

test-client: .venv/dev .tools/node/fetched .tools/code-server/fetched .tools/llama/fetched
	$(CLIENT) test

# Needs Wine, under which a process is slow to start. TESTS picks some of the tests.
test-windows: .tools/windows/fetched
	$(BIN)/python scripts/windows.py -m pytest -q -n 2 --timeout 1200 $(TESTS)

vsix: .venv/core .tools/node/fetched
	$(CLIENT) vsix

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# TORCH picks a build, such as a small one for the CPU. Without it pip takes its default.
.venv/dev: .venv/core
	$(if $(TORCH),$(BIN)/python -m pip install --quiet $(TORCH))
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv/rattler: | .venv/core
	$(BIN)/python -m pip install --quiet "py-rattler>=0.30,<0.31"
	touch $@

# Node, the JDK, VS Code, an LLM server and Python for Windows, each from conda-forge.
.tools/%/fetched: | .venv/rattler
	$(BIN)/python scripts/fetch_tool.py $*
