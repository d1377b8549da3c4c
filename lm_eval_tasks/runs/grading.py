"""Grade saved replies again. Only what a report needs is kept, so long replies cost no memory."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import zip_longest
from statistics import fmean
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Explained, Scalable
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.accounting import grade_logged, logged_metrics, with_ending
from lm_eval_tasks.methods.base import titled
from lm_eval_tasks.methods.frontier import frontier_scores, trial_of
from lm_eval_tasks.runs.checkpoints import natural_key
from lm_eval_tasks.runs.reward_model import RewardModel, reward_metrics, reward_scores
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.grades import Metric, Score, mean_score, pool
from lm_eval_tasks.stats.frontier import Frontier, Trial, estimate

logger = logging.getLogger(__name__)

PARTIAL = "a partial run"
_NAMED = 3


@dataclass(frozen=True, slots=True)
class Graded:
    scores: Mapping[str, Score]
    outcome: str
    rounds: Sequence[bool | None]
    counted: Sequence[tuple[str, str]]
    """The notes that its method wants counted, with their values."""
    refused: int
    """Requests that the server refused."""
    problem_digest: bytes
    prompt_digest: bytes | None
    wrapped: bool
    trial: Trial | None
    longest: int | None
    """The tokens of its longest reply, if all are known."""
    cut_off: bool
    """Whether any of its replies hit the token budget."""
    budget: int | None
    wrong_answer: Any
    """Kept only where it can be set against a worked solution."""
    seeds: Sequence["Graded"] = ()
    """If the scores are a mean over seeds, the grade with each. The rest is the first one's."""

    @property
    def attempts(self) -> Sequence["Graded"]:
        return self.seeds or (self,)

    @property
    def shown_outcome(self) -> str:
        """A reply that its budget ended is not to blame for giving no answer."""
        unanswered = self.outcome in ("unreadable", "unfinished thinking", "empty")
        return "cut off" if self.cut_off and unanswered else self.outcome


@dataclass
class GradedTask:
    name: str
    saved: SavedTask
    """For a group, its first task."""
    metrics: Sequence[Metric]
    primary: str
    labels: Sequence[str]
    grades: dict[str, Graded] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return titled(self.name, self.labels)

    @property
    def budget(self) -> str:
        """In words: it may grow with the level, or be lowered to fit the context."""
        own = [attempt.budget for attempt in self.attempts() if attempt.budget]
        if len(set(own)) > 1:
            return f"{min(own)} to {max(own)}"
        return str(own[0] if own else self.saved.conditions.get("max_gen_toks") or "not set")

    def is_right(self, key: str) -> bool:
        """By the primary metric, where that is an accuracy. Of several seeds, with most."""
        grade, metric = self.grades[key], next(m for m in self.metrics if m.name == self.primary)
        if metric.higher_is_better and metric.unit == "share" and not metric.pooled:
            right = [attempt.scores[self.primary] == 1 for attempt in grade.attempts]
        else:
            right = [attempt.outcome == "right" for attempt in grade.attempts]
        return fmean(right) > 0.5

    def attempts(self) -> Iterator[Graded]:
        return (attempt for grade in self.grades.values() for attempt in grade.attempts)

    def total(self, metric: str) -> float | None:
        return pool(grade.scores[metric] for grade in self.grades.values())

    def totals(self) -> dict[str, float | None]:
        searched = frontier_scores(self.frontier) if self.saved.method.adaptive else {}
        return searched | {metric.name: self.total(metric.name) for metric in self.metrics}

    @cached_property
    def trials(self) -> list[Trial]:
        """One for each problem that has a difficulty, however many seeds it was run with."""
        seeds = ([a.trial for a in grade.attempts if a.trial] for grade in self.grades.values())
        return [own[0]._replace(credit=fmean(t.credit for t in own)) for own in seeds if own]

    @cached_property
    def frontier(self) -> Frontier | None:
        """Of an ordinary task, only if its problems have several levels."""
        levels = len({trial.difficulty for trial in self.trials})
        return estimate(self.trials) if levels >= (1 if self.saved.method.adaptive else 2) else None

    def notes(self) -> Iterator[str]:
        """What a reader should know of this run."""
        if refused := [key for key, grade in self.grades.items() if _any_refused(grade)]:
            lost = sum(attempt.outcome == "refused" for attempt in self.attempts())
            more = f" and {len(refused) - _NAMED:,} more" if len(refused) > _NAMED else ""
            yield (
                f"the server refused requests for {', '.join(refused[:_NAMED])}{more}; {lost:,} "
                "got no reply and count as wrong. A rerun with the journal asks them again"
            )
        saved = (self.saved, *self.saved.repeats)
        yield from dict.fromkeys(note for task in saved for note in task.notes)
        for at, task in enumerate(saved):
            for metric in self.metrics:
                if isinstance(then := task.reported.get(name := metric.name), (int, float)):
                    now = pool(g.attempts[at].scores[name] for g in self.grades.values()) or 0
                    if not math.isclose(then, now, abs_tol=1e-9):
                        yield f"{name} is {now:.4f} when graded again, but was saved as {then:.4f}"
        benchmark = self.saved.method.benchmark
        if not isinstance(benchmark, Scalable) and "sizes" in self.saved.chosen_settings:
            yield f"only the sizes {', '.join(benchmark.options.sizes)} of the published puzzles"
        if len(self.grades) < self.saved.available:
            yield f"{PARTIAL}, of {len(self.grades):,} of {self.saved.available:,} problems"

    def cautions(self) -> Iterator[str]:
        """What a reader should know of the task, whoever runs it."""
        benchmark = self.saved.method.benchmark
        if shallow := benchmark.shallow_rule:
            yield f"a shallow rule scores {shallow.score:.0%} with no reasoning: {shallow.rule}"
        yield from benchmark.caveats


def grade_tasks(
    tasks: Sequence[SavedTask], reward: RewardModel | None = None
) -> tuple[list[GradedTask], dict[str, Problem]]:
    """Several runs of one task, and the problems that any of them had."""
    seeds = [[_ungraded(each, reward) for each in (task, *task.repeats)] for task in tasks]
    graded = [task for own in seeds for task in own]
    problems: dict[str, Problem] = {}
    # Side by side, so that a puzzle that was parsed for one run is still cached for the next.
    for samples in zip_longest(*(task.saved.samples() for task in graded)):
        for task, sample in zip(graded, samples, strict=True):
            if sample is not None:
                task.grades[sample.id], problem = _grade(task.saved, sample, reward)
                problems.setdefault(sample.id, problem)
    return [_averaged(own) if len(own) > 1 else own[0] for own in seeds], problems


def _ungraded(task: SavedTask, reward: RewardModel | None) -> GradedTask:
    method = task.method
    chosen = reward_metrics(method) if reward and method.samples > 1 else ()
    metrics = _in_numeric_order([*logged_metrics(method), *chosen])
    return GradedTask(task.name, task, metrics, method.primary, method.labels)


def _in_numeric_order(metrics: Sequence[Metric]) -> list[Metric]:
    """Those that differ only in a final number, whatever order the levels were typed in."""
    stems = [metric.name.rstrip("0123456789") for metric in metrics]
    places = {
        metric: (stems.index(stem), natural_key(metric.name))
        for metric, stem in zip(metrics, stems, strict=True)
    }
    return sorted(metrics, key=places.__getitem__)


def _grade(task: SavedTask, sample: Sample, reward: RewardModel | None) -> tuple[Graded, Problem]:
    """With the problem as it was asked: the notes of its grade were logged among its keys."""
    method, benchmark, problem = task.method, task.method.benchmark, sample.problem
    place = f"{task.path}, problem {sample.id}"
    try:
        benchmark.check_logged(problem)
        grade = grade_logged(method, problem, sample.response, sample.endings)
        rounds = method.by_round(problem, with_ending(sample.response, sample.endings))
        asked = {key: value for key, value in problem.items() if key not in grade.notes}
        about = benchmark.describe(asked)
        # Not all its keys: a later release may log more about the same problem.
        digest = _digest([about.statement, benchmark.target(problem)])
    except LogicError as error:
        raise LogicError(f"{place}: {error}") from None
    except Exception as error:
        if sample.edited():
            raise LogicError(f"{place} is not as {task.name} logs it ({error!r})") from None
        logger.error("Grading failed on %s, which shows no sign of damage.", place)
        raise
    if set(grade.scores) != {metric.name for metric in logged_metrics(method)}:
        raise LogicError(f"{place} does not fit the settings in its results file")
    chosen = reward_scores(reward, method, sample) if reward and method.samples > 1 else {}
    served = [ending for ending in sample.endings if ending["finish"] != "refused"]
    lengths = [ending["tokens"] for ending in served] if sample.endings else [None]
    graded = Graded(
        {**grade.scores, **chosen},
        grade.outcome,
        tuple(rounds),
        tuple((key, str(grade.notes[key])) for key in method.counted_notes if grade.notes.get(key)),
        sum(ending["finish"] == "refused" for ending in sample.endings),
        digest,
        None if sample.prompt is None else _digest(sample.prompt),
        sample.wrapped,
        trial_of(method, about, grade),
        None if None in lengths else max(filter(None, lengths), default=0),
        any(ending["finish"] == "length" for ending in sample.endings),
        sample.budget,
        grade.answer if isinstance(benchmark, Explained) and not grade.right else None,
    )
    return graded, asked


def _averaged(seeds: Sequence[GradedTask]) -> GradedTask:
    first, *others = seeds
    for other in others:
        if _asked(other) != _asked(first):
            raise LogicError(
                f"{first.name}: {first.saved.path} and {other.saved.path} differ in their problems "
                "or prompts, and not only in their sampling seed, so they cannot be averaged"
            )
    grades = {}
    for key, grade in first.grades.items():
        each = [task.grades[key] for task in seeds]
        scores = {m.name: mean_score([g.scores[m.name] for g in each]) for m in first.metrics}
        grades[key] = replace(grade, scores=scores, seeds=each)
    return replace(first, grades=grades)


def _asked(task: GradedTask) -> dict[str, object]:
    return {key: (grade.problem_digest, grade.prompt_digest) for key, grade in task.grades.items()}


def _any_refused(grade: Graded) -> bool:
    return any(attempt.refused for attempt in grade.attempts)


def _digest(content: object) -> bytes:
    return blake2b(json.dumps(content).encode(), digest_size=16).digest()
