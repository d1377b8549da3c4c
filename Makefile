PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: install demo test test-gpu lint bench fuzz

install: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# The first run downloads the model, of 270 MB.
demo: $(READY)
	rm -rf runs/demo
	$(BIN)/lm_eval run --config docs/demo.yaml
	$(BIN)/lm-eval-logic compare runs/demo --output runs/demo/report.html
	@echo "The page is runs/demo/report.html"

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# vLLM pins its own torch, so it gets an environment of its own.
test-gpu:
	$(PYTHON) -m venv $(VENV)-gpu
	$(VENV)-gpu/bin/pip install --quiet --editable ".[dev,vllm]"
	LM_EVAL_LOGIC_REAL_VLLM=1 $(VENV)-gpu/bin/pytest tests/harness/test_conformance.py

bench: $(READY)
	$(BIN)/pip install --quiet reasoning-gym reasoning-core==0.5.0
	$(BIN)/python -m perf

fuzz: $(READY)
	$(BIN)/python -m fuzz

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
