"""Grade saved replies again. Only what a report needs is kept, so long replies cost no memory."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import zip_longest
from statistics import fmean

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.accounting import grade_logged, logged_metrics
from lm_eval_tasks.methods.best_of_n import BestOfN
from lm_eval_tasks.methods.logic_lm import LogicLM
from lm_eval_tasks.methods.single_turn import SingleTurn
from lm_eval_tasks.methods.transcript import read_transcript
from lm_eval_tasks.runs.reward_model import RewardModel, reward_metrics, reward_scores
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.grades import Metric, Score, pool


@dataclass(frozen=True, slots=True)
class Graded:
    scores: Mapping[str, Score]
    outcome: str
    length: float
    """Characters that the model wrote, thinking included; for best-of-N, in a sample on average."""
    rounds: Sequence[bool | None]
    problem_digest: bytes
    prompt_digest: bytes | None
    wrapped: bool


@dataclass
class GradedTask:
    saved: SavedTask
    metrics: Sequence[Metric]
    grades: dict[str, Graded] = field(default_factory=dict)

    def totals(self) -> dict[str, float | None]:
        return {
            metric.name: pool(grade.scores[metric.name] for grade in self.grades.values())
            for metric in self.metrics
        }

    def notes(self) -> Iterator[str]:
        """What a reader of these scores should know."""
        yield from self.saved.notes
        if len(self.grades) < self.saved.available:
            yield f"a partial run, of {len(self.grades):,} of {self.saved.available:,} problems"
        for name, now in self.totals().items():
            then = self.saved.reported.get(name)
            if isinstance(then, (int, float)) and not math.isclose(then, now or 0, abs_tol=1e-9):
                yield f"{name} is {now or 0:.4f} when graded again, but was saved as {then:.4f}"


def grade_tasks(
    tasks: Sequence[SavedTask], reward: RewardModel | None = None
) -> tuple[list[GradedTask], dict[str, Problem]]:
    """Several runs of one task, and the problems that any of them had."""
    rewards = [reward if isinstance(task.method, BestOfN) else None for task in tasks]
    graded = [
        GradedTask(
            task, [*logged_metrics(task.method), *(reward_metrics(task.method) if judge else ())]
        )
        for task, judge in zip(tasks, rewards, strict=True)
    ]
    problems: dict[str, Problem] = {}
    # Side by side, so that a puzzle that was parsed for one run is still cached for the next.
    for samples in zip_longest(*(task.samples() for task in tasks)):
        for task, sample, judge in zip(graded, samples, rewards, strict=True):
            if sample is not None:
                task.grades[sample.id] = _grade(task, sample, judge)
                problems.setdefault(sample.id, sample.problem)
    return graded, problems


def groups_of(tasks: Iterable[GradedTask]) -> dict[str, GradedTask]:
    """Each complete group among a run's tasks as one task, with the metrics that it averages."""
    members: dict[str, list[GradedTask]] = {}
    for task in tasks:
        if task.saved.group:
            members.setdefault(task.saved.group, []).append(task)
    return {
        name: GradedTask(
            parts[0].saved,
            [metric for metric in parts[0].metrics if not metric.pooled],
            {key: grade for part in parts for key, grade in part.grades.items()},
        )
        for name, parts in members.items()
        if len(parts) == parts[0].saved.group_size
    }


def _grade(task: GradedTask, sample: Sample, reward: RewardModel | None) -> Graded:
    method, problem, response = task.saved.method, sample.problem, sample.response
    place = f"{task.saved.path}, problem {sample.id}"
    try:
        grade = grade_logged(method, problem, response, sample.endings)
        rounds = method.by_round(problem, response) if isinstance(method, LogicLM) else ()
        length = len(response) if isinstance(method, SingleTurn) else _length(response)
    except LogicError as error:
        raise LogicError(f"{place}: {error}") from None
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
        # No reply can raise these: the problem or the transcript around it is damaged.
        raise LogicError(f"{place} is not as {task.saved.name} logs it ({error!r})") from None
    if set(grade.scores) != {metric.name for metric in logged_metrics(method)}:
        raise LogicError(f"{place} does not fit the settings in its results file")
    asked = {key: value for key, value in problem.items() if key not in grade.notes}
    return Graded(
        {**grade.scores, **(reward_scores(reward, method, sample) if reward else {})},
        grade.outcome,
        length,
        rounds,
        _digest(asked),
        None if sample.prompt is None else _digest(sample.prompt),
        sample.wrapped,
    )


def _length(response: str) -> float:
    transcript = read_transcript(response)
    if "samples" in transcript:
        return fmean(map(len, transcript["samples"]))
    turns = transcript.get("turns", ())
    return sum(len(turn["reply"]) for turn in turns if turn["prompt"] is not None)


def _digest(content: object) -> bytes:
    return blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=16).digest()
