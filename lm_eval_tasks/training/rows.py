"""Training rows in the layouts of TRL and verl. Each has one schema for all benchmarks."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.textfiles import replacing, writing
from lm_eval_tasks.training.held_out import task_of, training_problems
from lm_eval_tasks.training.subjects import subject_of

TRAINERS = ("trl", "verl")
ROW_GROUP = 1000

Row = dict[str, Any]


def training_rows(benchmarks: Iterable[Scalable], trainer: str) -> Iterator[Row]:
    rows = (row for benchmark in benchmarks for row in _trl_rows(benchmark))
    return rows if trainer == "trl" else (_for_verl(row, at) for at, row in enumerate(rows))


def write_rows(rows: Iterator[Row], path: Path | None) -> None:
    """JSON Lines, or Parquet if the name says so: verl goes by the name."""
    if path and path.suffix.lower() == ".parquet":
        _write_parquet(rows, path)
        return
    with writing(path) as output:
        output.writelines(json.dumps(row) + "\n" for row in rows)


def _trl_rows(benchmark: Scalable) -> Iterator[Row]:
    task = task_of(benchmark)
    subject = subject_of(task)
    for problem in training_problems(benchmark):
        about = benchmark.describe(problem)
        # TRL cannot load a row whose completion is null or empty.
        completion = about.solution or subject.bare_answer(problem)
        yield {
            "id": problem["id"],
            "data_source": task,
            "level": about.level,
            "prompt": [{"role": "user", "content": benchmark.prompt(problem).text}],
            "completion": [{"role": "assistant", "content": completion}],
            "worked": about.solution is not None,
            "ground_truth": subject.ground_truth(problem),
        }


def _for_verl(row: Row, index: int) -> Row:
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


def _write_parquet(rows: Iterator[Row], path: Path) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    groups = map(pyarrow.Table.from_pylist, iter(lambda: list(islice(rows, ROW_GROUP)), []))
    first = next(groups)
    with replacing(path.resolve()) as draft, ParquetWriter(draft, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)
