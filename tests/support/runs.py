"""Run tasks through the real harness, with a model whose replies a test writes."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import lm_eval.evaluator
from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.solvers.zebra import Size

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
lm_eval.evaluator.add_env_info = lambda results: None  # it runs `pip list`: a second for each run
FEW = {"sizes": ["2x2", "3x3"], "count": 2}


class Scripted(LM):
    """Answers each request with `script(request)`, and keeps the calls that it got."""

    tokenizer_name = "scripted"

    def __init__(self, script, reply_starts_with=""):
        super().__init__()
        self.script = script
        self.opening = reply_starts_with
        self.calls = []

    @property
    def requests(self):
        return [request for call in self.calls for request in call]

    @property
    def prompts(self):
        return [request.args[0] for request in self.requests]

    def generate_until(self, requests):
        self.calls.append(requests)
        return [self.script(request) for request in requests]

    loglikelihood = generate_until

    def loglikelihood_rolling(self, requests):
        raise NotImplementedError

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        turns = "".join(f"<|{turn['role']}|>{turn['content']}" for turn in chat_history)
        return f"{turns}<|assistant|>{self.opening}"


class Templated(Scripted):
    """Renders its chats through transformers, with the given Jinja template."""

    def __init__(self, script, template):
        super().__init__(script)
        from transformers import ByT5Tokenizer  # slow, and few tests need it

        self.tokenizer = ByT5Tokenizer(chat_template=template)

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        return self.tokenizer.apply_chat_template(chat_history, tokenize=False)


class Run:
    def __init__(self, output, task):
        self.output = output
        self.scores = {
            key.removesuffix(",none"): value
            for key, value in output["results"][task].items()
            if key.endswith(",none") and "stderr" not in key
        }
        self.usage = {key: self.scores.pop(key, None) for key in ("output_tokens", "truncated")}
        self.input_tokens = self.scores.pop("input_tokens", None)
        self.config = output["configs"].get(task)
        self.samples = output["samples"].get(task, [])
        self.responses = [sample["resps"][0][0] for sample in self.samples]

    @property
    def transcripts(self):
        return list(map(json.loads, self.responses))


def run(model, task, logic=None, *, model_args=None, include_path=None, **options):
    """`model` is a back end's name, an LM, or a script for a Scripted one."""
    tasks = task.split(",")
    metadata = {**(model_args or {}), "logic": logic or {}}
    output = simple_evaluate(
        model=model if isinstance(model, (str, LM)) else Scripted(model),
        model_args=model_args,
        tasks=tasks,
        task_manager=TaskManager(
            include_path=include_path, include_defaults=False, metadata=metadata
        ),
        **options,
    )
    return Run(output, tasks[0])


def execute(command, *, env=None, check=True, **options):
    done = subprocess.run(
        list(map(str, command)),
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )
    assert done.returncode == 0 or not check, done.stdout[-2000:] + done.stderr[-4000:]
    return done


@cache
def puzzle_with_id(identifier):
    _, seed, size, index = identifier.split("-")
    return generate_puzzle(Size.parse(size), seed=int(seed[1:]), index=int(index))


def grid_reply(problem, *, swap=False):
    """A reply with the right grid, or with the first two houses' names swapped."""
    rows = [row[1:] for row in problem["solution"]["rows"]]
    if swap:
        rows[0][0], rows[1][0] = rows[1][0], rows[0][0]
    solution = write_grid(rows, problem["solution"]["header"][1:])
    return json.dumps({"reasoning": "As follows.", "solution": solution}, indent=2)


def right(request):
    return grid_reply(puzzle_with_id(request.doc["id"]))


def wrong(request):
    return grid_reply(puzzle_with_id(request.doc["id"]), swap=True)
