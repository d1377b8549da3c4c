"""A row's `ground_truth`: how it is written, and the reward that it gives a reply."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from lm_eval_tasks.benchmarks.custom.rows import Row
from lm_eval_tasks.benchmarks.datasets import Dataset, dataset_of
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError, named
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.settings import Settings


class Grader:
    def __init__(self, dataset: Dataset) -> None:
        self._family, self._benchmark = dataset.family, dataset.build(Settings())
        # A package may grade in its own way, and by any key of a problem.
        self._kind = None if dataset.packaged else self._benchmark.answers
        self._read_text = lru_cache(maxsize=1024)(self._read)  # a row is sampled many times

    def ground_truth(self, problem: Problem) -> str:
        """As text, so that every benchmark's rows have one schema."""
        keys = self._kind.keys if self._kind else problem
        return json.dumps({key: problem[key] for key in keys})

    def bare_answer(self, problem: Problem) -> str:
        return self._kind.write(problem) if self._kind else self._benchmark.target(problem)

    def reward(self, reply: str, ground_truth: object, partial_credit: bool) -> float:
        problem = (self._read_text if isinstance(ground_truth, str) else self._read)(ground_truth)
        benchmark = self._benchmark
        grade = benchmark.grade_primary(problem, reply)
        if self._kind and partial_credit:
            return self._kind.partial_credit(problem, grade.answer)
        if self._kind or not benchmark.metrics[0].higher_is_better:
            return float(grade.right)
        return pool([grade.scores[benchmark.primary]]) or 0.0

    def _read(self, truth: object) -> Problem:
        """From a problem, or its gold alone, as it is or as JSON."""
        if isinstance(truth, str) and truth.lstrip().startswith("{"):
            with suppress(ValueError):
                truth = json.loads(truth)
        truth = _without_numpy(truth)
        with named(f"a ground_truth of {self._family}"):
            if self._kind is None:
                if not isinstance(truth, Mapping):
                    raise LogicError("it must be the whole problem, as an object or its JSON")
                return truth
            *others, gold = self._kind.keys
            if isinstance(truth, Mapping) and gold in truth:
                cells = [(key, truth.get(key)) for key in (*others, gold)]
            else:
                cells = [(gold, truth)]
            return self._kind.parse_gold(Row.of("the row", cells))


def grader_of(data_source: object) -> Grader:
    return _grader_of(data_source if isinstance(data_source, str) else repr(data_source))


@lru_cache(maxsize=256)
def _grader_of(data_source: str) -> Grader:
    return Grader(dataset_of(data_source))


def _without_numpy(value: object) -> object:
    """pandas reads the lists and numbers of a Parquet file as NumPy's."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _without_numpy(item) for key, item in value.items()}
    return list(map(_without_numpy, value)) if isinstance(value, (list, tuple)) else value
