PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
DEMO_MODEL := HuggingFaceTB/SmolLM2-135M-Instruct

.PHONY: install demo test test-gpu lint bench fuzz

install: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: $(READY)
	$(BIN)/lm_eval --model hf --model_args pretrained=$(DEMO_MODEL),dtype=float32 --device cpu \
		--tasks zebralogic_generated,zebralogic_generated_logiclm,mathgap_comparison \
		--metadata '{"logic": {"sizes": ["2x2", "2x3"], "levels": [1, 2], "count": 2, "rounds": 1}}' \
		--apply_chat_template --gen_kwargs max_gen_toks=128 --batch_size 4 \
		--log_samples --output_path runs/demo

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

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
