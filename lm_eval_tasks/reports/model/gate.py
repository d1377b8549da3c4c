"""Whether a candidate is shown to have lost less than a margin against a baseline."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.reports.model.comparison import Comparison, compare
from lm_eval_tasks.reports.model.overall import Weighted
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import listed, rounded_up
from lm_eval_tasks.runs.saved import Doubt, Run
from lm_eval_tasks.scorers.grades import Share, as_share
from lm_eval_tasks.stats import gate
from lm_eval_tasks.stats.gate import Gaps, Verdict
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.stats.standings import Part, Standings

BASELINE, CANDIDATE = "baseline", "candidate"


@dataclass(frozen=True)
class Check:
    """Of the overall score, or of one benchmark."""

    name: str
    benchmarks: Sequence[Sequence[Weighted]]
    margin: float

    @property
    def tasks(self) -> list[TaskComparison]:
        return [task for own in self.benchmarks for task, _ in own]

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        return self._standings(None).scores

    @cached_property
    def difference(self) -> Estimate:
        """The candidate less the baseline."""
        return gate.bounds(self._gaps(None))

    @cached_property
    def verdict(self) -> Verdict:
        """It must hold however the refused prompts would have been answered."""
        low = gate.lower_bound(self._gaps(favoured=BASELINE))
        high = gate.bounds(self._gaps(favoured=CANDIDATE)).high
        assert high is not None
        return gate.verdict(low, high, self.margin)

    @property
    def hangs_on_refusals(self) -> bool:
        _, low, high = self.difference
        assert low is not None and high is not None
        return self.verdict != gate.verdict(low, high, self.margin)

    @cached_property
    def growth(self) -> float | None:
        if self.verdict != "undecided" or self.hangs_on_refusals:
            return None
        return gate.growth(self._gaps(None), self.margin)

    def _gaps(self, favoured: str | None) -> list[Gaps]:
        clusters = self._standings(favoured).cluster_gaps(CANDIDATE, BASELINE)
        return [Gaps.of(*own) for own in clusters]

    def _standings(self, favoured: str | None) -> Standings:
        return Standings([[_part(*task, favoured) for task in own] for own in self.benchmarks])


@dataclass(frozen=True)
class Gate:
    comparison: Comparison
    checks: Sequence[Check]
    """The overall score first."""

    @property
    def doubts(self) -> list[str]:
        """Reasons why the runs may not have had the same test."""
        flags = ((task, flag) for task in self.checks[0].tasks for flag in task.flags)
        return [f"{task.title}: {flag}" for task, flag in flags if isinstance(flag, Doubt)]

    @property
    def verdict(self) -> Verdict:
        found = {check.verdict for check in self.checks}
        if "fail" in found:
            return "fail"
        return "pass" if found == {"pass"} and not self.doubts else "undecided"

    @cached_property
    def sizes(self) -> dict[str, int]:
        """For each task, about how many problems would decide. Empty if more would not help."""
        open_ = [check for check in self.checks if check.verdict == "undecided"]
        sizes: dict[str, int] = {}
        if self.verdict == "undecided" and all(check.growth for check in open_):
            for check in open_:
                for task in check.tasks:
                    size = math.ceil(len(task.problems) * (check.growth or 1))
                    sizes[task.name] = max(size, sizes.get(task.name, 0))
        return sizes

    @property
    def more_problems(self) -> int | None:
        tasks = (task for task in self.checks[0].tasks if task.name in self.sizes)
        more = sum(self.sizes[task.name] - len(task.problems) for task in tasks)
        return rounded_up(more) if self.sizes else None

    def settings(self) -> Iterator[tuple[str, dict[str, int | None]]]:
        """What gives each task so many: `count`, and a `limit` or none. Empty if nothing does."""
        for task in self.checks[0].tasks:
            if (size := self.sizes.get(task.name)) is None:
                continue
            benchmark, available = task.method.benchmark, task.first.saved.available
            if size <= available:
                yield task.name, {"limit": size}
            elif isinstance(benchmark, Scalable) and "own problems" not in benchmark.labels:
                count = math.ceil(size * benchmark.options.count / available)
                no_limit: dict[str, int | None] = {"limit": None}
                yield (
                    task.name,
                    {"count": count, **(no_limit if len(task.problems) < available else {})},
                )
            else:
                yield task.name, {}


def gate_of(baseline: Run, candidate: Run, margin: float, *, each: bool) -> Gate:
    """`margin` is a share, as scores are."""
    if odd := sorted(baseline.tasks.keys() ^ candidate.tasks.keys()):
        raise LogicError(
            f"only one of the runs has {listed(odd)}: run the same tasks, or name some with --tasks"
        )
    comparison = compare(
        [replace(baseline, label=BASELINE), replace(candidate, label=CANDIDATE)], baseline=BASELINE
    )
    overall = comparison.overall
    if not (overall.tasks and overall.percent and overall.tasks[0].metric.higher_is_better):
        raise LogicError(
            "the gate needs an accuracy on the same problems, from a task that is neither "
            "assisted nor a frontier search"
        )
    checks = [Check(overall.name, list(overall.benchmarks.values()), margin)]
    if each and len(overall.benchmarks) > 1:
        checks += [Check(title, [own], margin) for title, own in overall.benchmarks.items()]
    return Gate(comparison, checks)


def _part(task: TaskComparison, weight: float, favoured: str | None) -> Part:
    """With one run's refused problems all right, and the other's all wrong."""

    def column(label: str) -> Iterable[Share]:
        for key, score in zip(task.problems, map(as_share, task.part.scores[label]), strict=True):
            attempts = task.runs[label].grades[key].attempts
            if favoured and any(a.refused or a.outcome == "refused" for a in attempts):
                score = Share(score.weight * (label == favoured), score.weight)
            yield score

    return Part({label: list(column(label)) for label in task.runs}, task.part.clusters, weight)
