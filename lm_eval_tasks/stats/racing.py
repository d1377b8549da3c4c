"""A race: runs answer growing shares of the same problems, and those shown to be worse drop out."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from hashlib import blake2b
from typing import NamedTuple, Protocol

from lm_eval_tasks.scorers.grades import Score, Share, as_share
from lm_eval_tasks.stats.intervals import ALPHA
from lm_eval_tasks.stats.standings import Part, Standings

FIRST_STAGE = 64
SMALLEST_STAGE = 16
LEAST_OF_A_TASK = 8  # every rank of a run needs a problem of each task
GROWTH = 1.8  # more looks would each need a stricter test
FEWEST_RIVALS = 4  # so that a small field leaves most of ALPHA to the final verdict
_LEAN = 1.0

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


class Answered(Protocol):
    @property
    def stages(self) -> int:
        """How many the run has answered whole."""

    @property
    def scores(self) -> Answers: ...


class Rules:
    """What decides a race. Any process that has the same pools comes to the same decisions."""

    def __init__(self, pools: Mapping[str, Pool]) -> None:
        self.pools, self.stages = pools, plan_stages(pools)

    def standings(self, stage: int, runs: Mapping[str, Answered]) -> Standings:
        answers = {run: own.scores for run, own in runs.items()}
        return _standings(self.stages[stage], self.pools, answers)

    def scores(self, run: Answered) -> list[float]:
        """On each stage that it has answered."""
        return [self.standings(at, {"": run}).scores[""].value for at in range(run.stages)]

    def beaten_by(self, run: str, field: Mapping[str, Answered], rivals: int) -> str | None:
        """A rival that is shown to be better, on the last stage that both have answered.

        Any rival could outscore the best by luck at any look, and the level allows for them all.
        So it does not matter who has come how far. After the last stage nothing is left to save.
        """
        own = field[run]
        if own.stages == len(self.stages):
            return None
        shared: dict[int, dict[str, Answered]] = {}
        for rival, theirs in field.items():
            if rival != run:
                shared.setdefault(min(own.stages, theirs.stages), {})[rival] = theirs
        level = drop_level(rivals, len(self.stages))
        for stages in sorted(shared, reverse=True):
            standings = self.standings(stages - 1, {run: own, **shared[stages]})
            for rival in standings.ranking[: standings.ranking.index(run)]:
                if standings.difference(rival, run).p / 2 < level:
                    return rival
        return None


def next_to_run(order: Sequence[str], waiting: Collection[str], leader: str | None) -> str:
    """The latest checkpoint, and then the one farthest from those tried, but near the leader.

    The sooner a good one has answered, the sooner the others stop.
    """
    tried = [at for at, run in enumerate(order) if run not in waiting]

    def promise(at: int) -> tuple[float, int]:
        gap = min((abs(at - other) for other in tried), default=1)
        away = 0 if leader is None else abs(at - order.index(leader))
        return gap / (1 + away) ** _LEAN, at

    return order[max((at for at, run in enumerate(order) if run in waiting), key=promise)]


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


def drop_level(rivals: int, stages: int) -> float:
    """The one-sided p under which a rival drops a run."""
    return ALPHA / max(rivals, FEWEST_RIVALS) / max(stages - 1, 1)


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
