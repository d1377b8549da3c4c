"""A run as a submission to the ZebraLogic leaderboard."""

from collections.abc import Iterator
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.zebra.base import BUDGET
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.saved import SYSTEM_INSTRUCTION, Run, SavedTask
from lm_eval_tasks.scorers.thinking import answer_text

OFFICIAL_RECIPE = {"benchmark": "zebralogic", "method": "single_turn"}
OFFICIAL_PUZZLES = 1000
_DECODING = ("repetition_penalty", "temperature", "top_p")


def is_official(task: SavedTask) -> bool:
    return task.recipe == OFFICIAL_RECIPE and not task.method.labels


def official_task(run: Run) -> SavedTask:
    """The one task of a run that the leaderboard takes."""
    fit = [task for task in run.tasks.values() if is_official(task)]
    if not fit:
        reasons = "; ".join(f"{name} {_unfit(task)}" for name, task in run.tasks.items())
        raise LogicError(f"the leaderboard takes only a run of the task zebralogic: {reasons}")
    if len(fit) > 1:
        raise LogicError(f"choose one of {', '.join(task.name for task in fit)} with --tasks")
    return fit[0]


def entries(run: Run, task: SavedTask, generator: str) -> list[dict[str, Any]]:
    """In the official order. The leaderboard knows no think tags, so it gets only the answers."""
    benchmark = task.method.benchmark
    samples = {sample.id: sample for sample in task.samples()}
    if len(samples) < OFFICIAL_PUZZLES:
        raise LogicError(
            f"this is a partial run, of {len(samples):,} of the {OFFICIAL_PUZZLES:,} puzzles: run "
            "zebralogic without --limit, --samples or the setting sizes"
        )
    configs = {
        "engine": run.engine,
        **{key: task.conditions.get(key) for key in _DECODING},
        "max_tokens": task.conditions.get("max_gen_toks"),
    }
    written = []
    for problem in benchmark.problems():
        sample, prompt = samples.get(problem["id"]), benchmark.prompt(problem).text
        if sample is None or sample.problem != problem:
            raise LogicError(f"{task.path} lacks the official puzzle {problem['id']}, or alters it")
        if prompt.strip() not in (sample.prompt or ""):
            raise LogicError(f"{problem['id']} was not asked with the leaderboard's prompt")
        written.append(
            {
                "session_id": problem["id"],
                "chat_history": [prompt],
                "model_input": "n/a" if sample.prompt == prompt else sample.prompt,
                "output": [answer_text(sample.response)],
                "generator": generator,
                "configs": configs,
                "dataset": "zebra-grid",
                **{key: problem[key] for key in ("id", "size", "puzzle", "created_at")},
            }
        )
    return written


def departures(task: SavedTask) -> Iterator[str]:
    """From the leaderboard's protocol, which its maintainers should be told of."""
    conditions = task.conditions
    if temperature := conditions.get("temperature"):
        yield f"the leaderboard decodes greedily, and this run at temperature {temperature}"
    if not conditions.get("thinking") and (budget := conditions.get("max_gen_toks")) != BUDGET:
        yield f"the leaderboard allows {BUDGET} new tokens, and this run {budget}"
    if task.terms.get(SYSTEM_INSTRUCTION):
        yield "the leaderboard uses no system instruction, and this run has one"


def _unfit(task: SavedTask) -> str:
    method, benchmark = task.method, task.method.benchmark
    if benchmark.labels:
        return f"is not the published task ({', '.join(benchmark.labels)})"
    if task.recipe["benchmark"] != OFFICIAL_RECIPE["benchmark"]:
        generated = ", but of generated puzzles" if isinstance(benchmark, Scalable) else ""
        return f"is not made of the official grid puzzles{generated}"
    if method.samples > 1:
        return "has many samples for a puzzle"
    return "is multi-turn and assisted" if method.assisted else "is multi-turn"


def gaps_in_the_file(task: SavedTask) -> Iterator[str]:
    if unsent := [key for key in _DECODING if task.conditions.get(key) is None]:
        yield (
            f"the file has null for {', '.join(unsent)}: the run sent none, so the default of the "
            "model or its server applied"
        )
