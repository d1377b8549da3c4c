"""Output folders in the harness's format, of simulated models. It takes no model and no harness."""

import json
import math
import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lm_eval_tasks.recipe import build_method, settings_in_force
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks.table import files

DATE = "2025-01-01T00-00-00"
REASONING = "The next clue rules out one more case. " * 25


class Model(NamedTuple):
    name: str
    ability: float
    """In logits. At 0 it solves half the problems."""
    tokens: int | None = 800
    seed: int = 0


@cache
def _recipes() -> dict[str, Any]:
    return {Path(path).stem: yaml.safe_load(text).get("recipe") for path, text in files().items()}


def write_runs(
    folder: Path, models: Sequence[Model], tasks: Sequence[str], limit: int, /, **logic: Any
) -> None:
    """A folder for each model, with the first `limit` problems of each one-turn task."""
    own = [folder / f"{model.name.replace('/', '__')}-{model.seed}" for model in models]
    configs, counts = {}, {}
    for path in own:
        path.mkdir(parents=True)
    for task in tasks:
        method = build_method(_recipes()[task], Settings(**logic))
        benchmark, problems = method.benchmark, method.benchmark.problems()
        metadata = {"recipe": _recipes()[task], "logic": settings_in_force(method)}
        configs[task] = {"metadata": metadata}
        counts[task] = {"original": len(problems), "effective": min(limit, len(problems))}
        asked = [_asked(benchmark, problem) for problem in problems[:limit]]
        levels = sorted({item.level for item in asked})
        for model, path in zip(models, own, strict=True):
            draws = random.Random(f"{model} {task}")
            with (path / f"samples_{task}_{DATE}.jsonl").open("w") as file:
                for item in asked:
                    hardness = (levels.index(item.level) + 0.5) / len(levels)
                    print(json.dumps(_sample(item, hardness, model, draws)), file=file)
    for model, path in zip(models, own, strict=True):
        results = {"results": {}, "configs": configs, "n-samples": counts}
        results |= {"model_name": model.name, "config": {"random_seed": model.seed}}
        (path / f"results_{DATE}.json").write_text(json.dumps(results))


class _Asked(NamedTuple):
    problem: Mapping[str, Any]
    prompt: str
    right: str
    wrong: str
    level: float


def _asked(benchmark: Any, problem: Mapping[str, Any]) -> _Asked:
    right = benchmark.target(problem)
    if right.startswith("{"):
        wrong = right.replace('"House 1"', '"_"').replace('"House 2"', '"House 1"')
        wrong = wrong.replace('"_"', '"House 2"')
    else:
        wrong = f"{right}1" if right.isdigit() else "AB"[right == "A"]
    level = benchmark.describe(problem).difficulty or 0
    return _Asked(problem, benchmark.prompt(problem).text, right, wrong, level)


def _sample(item: _Asked, hardness: float, model: Model, draws: random.Random) -> dict[str, Any]:
    luck = random.Random(item.problem["id"]).gauss(0, 1.5)
    solved = draws.random() < 1 / (1 + math.exp(6 * (hardness - 0.5) + luck - model.ability))
    reply, doc = f"{REASONING}\nAnswer: {item.right if solved else item.wrong}", dict(item.problem)
    if model.tokens:
        cut_off = not solved and draws.random() < 0.05
        reply = f"<think>{REASONING}" if cut_off else reply
        tokens = round(model.tokens * (0.5 + hardness) * draws.uniform(0.8, 1.2))
        doc["replies"] = [{"tokens": tokens, "finish": "length" if cut_off else "stop"}]
    return {"doc": doc, "arguments": {"gen_args_0": {"arg_0": item.prompt}}, "resps": [[reply]]}
