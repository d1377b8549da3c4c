"""Training rows in the layouts of TRL and verl. Each has one schema for all benchmarks."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Explained
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.datasets import Dataset
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.textfiles import write_parquet, writing
from lm_eval_tasks.training.ground_truth import Grader
from lm_eval_tasks.training.held_out import training_problems

TRAINERS = ("trl", "verl")

TrainingRow = dict[str, Any]


def training_rows(
    datasets: Iterable[Dataset], settings: Settings, trainer: str
) -> Iterator[TrainingRow]:
    built = [(dataset, dataset.build(settings)) for dataset in datasets]  # bad settings fail first
    rows = (row for pair in built for row in _trl_rows(*pair))
    return rows if trainer == "trl" else (_for_verl(row, at) for at, row in enumerate(rows))


def write_rows(rows: Iterator[TrainingRow], path: Path | None) -> None:
    """JSON Lines, or Parquet if the name says so: verl goes by the name."""
    if path and path.suffix.lower() == ".parquet":
        write_parquet(rows, path)
        return
    with writing(path) as output:
        output.writelines(json.dumps(row) + "\n" for row in rows)


def _trl_rows(dataset: Dataset, benchmark: Benchmark) -> Iterator[TrainingRow]:
    grader = Grader(dataset)
    for problem in training_problems(dataset, benchmark):
        about = benchmark.describe(problem)
        # TRL cannot load a row whose completion is null or empty.
        solution = about.solution
        completion = solution or grader.bare_answer(problem)
        if isinstance(benchmark, Explained):
            solution = benchmark.worked_solution(problem)
            completion = benchmark.worked_reply(problem, solution or "")
        yield {
            "id": problem["id"],
            "data_source": dataset.name,
            "level": about.level or "",  # a column of nulls would not load beside other rows
            "prompt": [
                {"role": "user", "content": benchmark.prompt(benchmark.without_gold(problem)).text}
            ],
            "completion": [{"role": "assistant", "content": completion}],
            "worked": solution is not None,
            "ground_truth": grader.ground_truth(problem),
        }


def _for_verl(row: TrainingRow, index: int) -> TrainingRow:
    return {
        "data_source": row["data_source"],
        "prompt": row["prompt"],
        "ability": "logic",
        "reward_model": {"style": "rule", "ground_truth": row["ground_truth"]},
        "extra_info": {
            "index": index,
            "id": row["id"],
            "level": row["level"],
            "completion": row["completion"][0]["content"],
            "worked": row["worked"],
        },
    }
