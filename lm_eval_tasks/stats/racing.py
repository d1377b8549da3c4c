"""A race: runs answer growing shares of the same problems, and those shown to be worse drop out."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from hashlib import blake2b
from typing import NamedTuple

from lm_eval_tasks.scorers.grades import Score, Share, as_share
from lm_eval_tasks.stats.intervals import ALPHA
from lm_eval_tasks.stats.standings import Part, Standings

FIRST_STAGE = 64
SMALLEST_STAGE = 16
LEAST_OF_A_TASK = 8  # every rank of a run needs a problem of each task
GROWTH = 1.8  # less saves few generations, and each stage loads every model again
FEWEST_RIVALS = 4  # so that a small field leaves most of ALPHA to the final verdict

Stage = Mapping[str, Mapping[int, float]]
"""For each task, the places of its problems, each with its weight in the task's score."""
Answers = Mapping[str, Mapping[int, Score]]
"""A run's scores, by task and place."""


class Pool(NamedTuple):
    """The problems of a task, by their places in it."""

    benchmark: str
    levels: Sequence[Sequence[int]]
    cluster: Callable[[int], Hashable]
    weight: float = 1.0
    """Of each problem in its benchmark. A task with 0 is run, but decides nothing."""


class Look(NamedTuple):
    """The outcome of a stage."""

    standings: Standings
    """Of the runs that answered it."""
    dropped: list[str]

    @property
    def scores(self) -> dict[str, float]:
        """Best first."""
        return {run: self.standings.scores[run].value for run in self.standings.ranking}


def size_of(stage: Stage) -> int:
    return sum(map(len, stage.values()))


def plan_stages(pools: Mapping[str, Pool]) -> list[Stage]:
    """Nested samples that each cover every task and level. The last one is all the problems.

    Benchmarks weigh the same, so they give as many problems each, until the small ones run out.
    """
    sizes = {task: sum(map(len, pool.levels)) for task, pool in pools.items()}
    available: Counter[str] = Counter()
    covering: Counter[str] = Counter()
    for task, pool in pools.items():
        available[pool.benchmark] += sizes[task]
        covering[pool.benchmark] += max(len(pool.levels), min(LEAST_OF_A_TASK, sizes[task]))
    total = available.total()

    def counts(each: int) -> dict[str, list[int]]:
        """From each level, if each benchmark is to give `each` problems."""
        found = {}
        for task, pool in pools.items():
            share = Fraction(each, available[pool.benchmark])
            share = min(Fraction(1), max(share, Fraction(LEAST_OF_A_TASK, sizes[task])))
            found[task] = [math.ceil(share * len(level)) for level in pool.levels]
        return found

    def size(each: int) -> int:
        return sum(map(sum, counts(each).values()))

    def reaching(wanted: float) -> int:
        return bisect_left(range(total), round(wanted), key=size)

    least = reaching(min(FIRST_STAGE, max(SMALLEST_STAGE, total / 4)))
    first = size(max(least, *covering.values()))
    steps = round(math.log(total / first, GROWTH))
    wanted = [first * (total / first) ** (step / steps) for step in range(steps)]
    orders = {task: list(map(_shuffled, pool.levels)) for task, pool in pools.items()}
    budgets = {size(each): each for each in map(reaching, [*wanted, total])}
    return [_stage(orders, counts(each)) for each in budgets.values()]


def drop_level(runs: int, stages: int) -> float:
    """The one-sided p under which the leader drops a run.

    Any rival could outscore the best by luck, at any look. After the last stage there is no look,
    as nothing is left to save.
    """
    return ALPHA / max(runs - 1, FEWEST_RIVALS) / max(stages - 1, 1)


def race(
    runs: Sequence[str],
    pools: Mapping[str, Pool],
    stages: Sequence[Stage],
    answer: Callable[[Sequence[str], Stage], Mapping[str, Answers]],
) -> Iterator[Look]:
    """Until one run is left or the problems are used up. `answer` leaves out a run that fails."""
    level = drop_level(len(runs), len(stages))
    for stage in stages:
        if not (answers := answer(runs, stage)):
            return
        standings = _standings(stage, pools, answers)
        leads = {} if stage is stages[-1] else standings.leads
        dropped = [run for run, lead in leads.items() if lead.p / 2 < level]
        yield Look(standings, dropped)
        if len(runs := [run for run in answers if run not in dropped]) < 2:
            return


def _standings(
    stage: Stage, pools: Mapping[str, Pool], answers: Mapping[str, Answers]
) -> Standings:
    benchmarks: dict[str, list[tuple[str, int, float]]] = {}
    for task, pool in pools.items():
        if pool.weight:
            problems = benchmarks.setdefault(pool.benchmark, [])
            problems += [(task, at, weight * pool.weight) for at, weight in stage[task].items()]

    def part(problems: Sequence[tuple[str, int, float]]) -> Part:
        most = max(weight for *_, weight in problems)  # equal weights become 1, for an exact test
        scores = {
            run: [
                _weighted(own[task][place], round(weight / most, 12))
                for task, place, weight in problems
            ]
            for run, own in answers.items()
        }
        return Part(scores, [pools[task].cluster(place) for task, place, _ in problems])

    return Standings([[part(problems)] for problems in benchmarks.values()])


def _stage(orders: Mapping[str, list[list[int]]], counts: Mapping[str, list[int]]) -> Stage:
    """The weights undo the rounding, which gives a rare level more than its share."""
    return {
        task: {
            place: len(order) / count
            for order, count in zip(levels, counts[task], strict=True)
            for place in order[:count]
        }
        for task, levels in orders.items()
    }


def _shuffled(places: Sequence[int]) -> list[int]:
    """The same way for every task, so that methods on one benchmark meet the same problems."""
    return sorted(places, key=lambda place: blake2b(str(place).encode()).digest())


def _weighted(score: Score, weight: float) -> Share:
    share = as_share(score)
    return share if weight == 1 else Share(share.value * weight, share.weight * weight)
