# Every target sets up what it needs. uv is installed into .tools when the machine has none.
PYTHON ?= python3
DEMO ?= learn
UV := $(shell command -v uv || echo .tools/bin/uv)
SYNC := $(UV) sync --inexact --python $(PYTHON)
BIN := .venv/bin

.PHONY: demo test lint test-slow verify bench studio setup setup-all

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

test-slow: setup-all  ## The LangGraph server, the notebooks, and short runs of the real model.
	$(BIN)/pytest -m slow

verify: setup-all  ## The long real-model measurements, the simulation and the crash soak.
	$(BIN)/python -m benchmarks.learning
	$(BIN)/python -m benchmarks.policy
	$(BIN)/python -m benchmarks.policy --controls
	$(BIN)/python -m benchmarks.building
	$(BIN)/python -m benchmarks.evolving verdicts
	SOAK=60 $(BIN)/pytest tests/runtime/test_crashes.py

bench: setup  ## Timings. SKILLS=folder uses real skills in place of generated ones.
	$(BIN)/python -m benchmarks.serving $(if $(SKILLS),--skills $(SKILLS))
	$(BIN)/python -m benchmarks.library
	$(BIN)/python -m benchmarks.evolving wall
	$(BIN)/python -m benchmarks.building --overhead

studio: setup-all
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGSMITH_TRACING=$${LANGSMITH_TRACING:-false} $(BIN)/langgraph dev --no-reload

setup: $(UV)
	$(SYNC)

setup-all: $(UV)
	$(SYNC) --all-extras --all-groups

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
