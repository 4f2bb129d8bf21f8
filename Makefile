# Every target sets up what it needs. uv is installed into .tools when the machine has none.
PYTHON ?= python3
DEMO ?= learn
NEWEST ?= python3.15
UV := $(shell command -v uv || echo .tools/bin/uv)
SYNC := $(UV) sync --inexact --compile-bytecode --python $(PYTHON)
BIN := .venv/bin

.PHONY: demo test lint test-slow test-servers test-versions verify bench studio setup setup-all

demo: $(UV)  ## On a real model. DEMO=evolve or build picks another; pass options as ARGS="--clean".
ifeq ($(filter local%,$(SKILLGROVE_MODEL))$(findstring local,$(ARGS))$(if $(SKILLGROVE_MODEL)$(OPENAI_API_KEY),,local),)
	$(SYNC) --no-dev
else
	@echo "The first run compiles llama.cpp (about 4 minutes), then fetches and converts the model (3.4 GB)."
	$(SYNC) --no-dev --extra local
endif
	$(BIN)/skillgrove demo $(DEMO) $(ARGS)

test: setup  ## Needs no model, key or server.
	$(BIN)/pytest -n auto

lint: setup-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-slow: setup-all  ## The LangGraph server, the notebooks, the browser, the install, and short runs of the real model.
	$(BIN)/pytest -m slow

test-servers: setup-all  ## The store's tests again on Postgres, then Temporal and the faults. It starts both servers.
	STORE=postgres $(BIN)/pytest -n auto tests/store tests/runtime tests/curate tests/build/test_queue.py tests/evolve/test_interfaces.py tests/adapters/test_openai.py
	KILLS=20 $(BIN)/pytest -n auto -m servers
	KILLS=20 $(BIN)/pytest -n auto tests/faults/test_kills.py

test-versions: $(UV)  ## `make test` on the lowest versions that we declare, and on the Python that NEWEST names.
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV) pip install --compile-bytecode --python .venv-lowest --resolution lowest-direct -r pyproject.toml
	$(UV) venv --clear --python $(NEWEST) .venv-newest
	for env in .venv-lowest .venv-newest; do \
		$(UV) pip install --compile-bytecode --python $$env . --group dev && $$env/bin/pytest -n auto || exit 1; \
	done

verify: setup-all  ## The long real-model measurements, the simulation and the crash soak.
	$(BIN)/python -m benchmarks.learning
	$(BIN)/python -m benchmarks.versus --again evolve
	$(BIN)/python -m benchmarks.building
	$(BIN)/python -m benchmarks.recipes --model local --own-tools --families driver
	$(BIN)/python -m benchmarks.recipes
	$(BIN)/python -m benchmarks.evolving verdicts
	$(BIN)/python -m benchmarks.simulation peer noise parts
	$(BIN)/python -m benchmarks.tending trials whole rest
	KILLS=200 $(BIN)/pytest -m "not slow" tests/faults/test_kills.py

bench: setup-all  ## Timings. SKILLS=folder uses real skills in place of generated ones.
	$(BIN)/python -m benchmarks.serving $(if $(SKILLS),--skills $(SKILLS))
	$(BIN)/python -m benchmarks.rivals
	$(BIN)/python -m benchmarks.everything
	$(BIN)/python -m benchmarks.library
	$(BIN)/python -m benchmarks.evolving wall
	$(BIN)/python -m benchmarks.building --overhead
	$(BIN)/python -m benchmarks.load record workers

studio: setup-all
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGSMITH_TRACING=$${LANGSMITH_TRACING:-false} $(BIN)/langgraph dev --no-reload

setup: $(UV)
	$(SYNC)

setup-all: $(UV)
	$(SYNC) --all-extras --all-groups

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
