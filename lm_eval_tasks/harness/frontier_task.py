"""The task class for a method that chooses its problems during the run."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lm_eval_tasks.benchmarks.base import Generated
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.engine.backend import Backend
from lm_eval_tasks.engine.diagnostics.progress import Extent
from lm_eval_tasks.engine.jobs import Job, Workload
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.task import LogicTask
from lm_eval_tasks.methods.accounting import grade_logged
from lm_eval_tasks.methods.frontier import (
    FRONTIER_METRICS,
    FrontierSearch,
    frontier_scores,
    trial_of,
)
from lm_eval_tasks.stats.frontier import BY_BUDGET, Frontier, Trial, estimate

logger = logging.getLogger(__name__)


class FrontierTask(LogicTask):
    """The harness wants all requests before the run, so it gets blanks, filled stage by stage."""

    method: FrontierSearch
    adaptive = True

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        blank = cache(lambda: self.benchmark.problems()[0])
        self.dataset = {"test": Generated([None], self.method.options.count, lambda *_: blank())}
        self.config.metric_list[:0] = [
            {"metric": name, "aggregation": "frontier", "higher_is_better": True}
            for name in FRONTIER_METRICS
        ]
        self._frontier: Frontier | None = None

    def build_all_requests(
        self, *, samples: list[int] | None = None, world_size: int = 1, **options: Any
    ) -> None:
        if samples:
            raise LogicError(f"{self.task_name} chooses its own problems, so it takes no --samples")
        if world_size > 1:
            raise LogicError(
                f"{self.task_name} chooses each stage from all replies so far, so it runs on one "
                "rank. To use several GPUs, use vLLM, a server or parallelize=True."
            )
        super().build_all_requests(**options)

    def work(self, backend: Backend) -> Workload:
        work = super().work(backend)
        return replace(work, stages=self._stages(work))

    def extent(self) -> Extent:
        """As if every problem were of the highest level."""
        assert self.decoding
        benchmark, count = self.method.benchmark, len(self.instances)
        hardest = max(benchmark.levels, key=benchmark.difficulty)
        prompt = self._start(benchmark.generate(hardest, 0, benchmark.options.seed))[1]
        return Extent(count, tokens=count * self.decoding.wanted(prompt.budget))

    def process_results(self, doc: dict[str, Any], results: Sequence[str]) -> dict[str, Any]:
        scores = super().process_results(doc, results)
        return scores if self._predict_only else frontier_scores(self._frontier) | scores

    def aggregation(self) -> dict[str, Callable[..., float | str | None]]:
        """Each problem carries the whole task's value."""
        return super().aggregation() | dict.fromkeys(FRONTIER_METRICS, lambda values: values[0])

    def higher_is_better(self) -> dict[str, bool]:
        return dict.fromkeys(FRONTIER_METRICS, True) | super().higher_is_better()

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config()
        if found := self._frontier:
            config["metadata"]["frontier"] = {
                "scale": self.benchmark.scale,
                "in_words": str(found),
                "output_tokens": found.tokens,
                "by_budget": found.by_budget,
            }
        return config

    def _stages(self, work: Workload) -> Iterator[list[Job]]:
        places = iter(range(work.size))
        trials: list[Trial] = []
        fits = work.decoding.fits
        for problems in self.method.stages(work.size, trials, lambda p: fits(self._start(p)[1])):
            jobs = [self._fill(next(places), problem) for problem in problems]
            yield jobs
            trials += filter(None, map(self._trial, problems, jobs))
        self._frontier = found = estimate(trials) if trials else None
        if found:
            logger.info(
                "%s: the frontier is %s.", self.task_name, found.in_full(self.benchmark.scale)
            )
        if found and found.by_budget:
            logger.warning("%s: %s", self.task_name, BY_BUDGET)

    def _fill(self, place: int, problem: Problem) -> Job:
        self._made[place] = problem
        request, (job, _) = self.instances[place], self._start(problem)
        request.doc, request.job = problem, job
        return job

    def _trial(self, problem: Problem, job: Job) -> Trial | None:
        grade = grade_logged(self.method, problem, job.response, job.endings)
        return trial_of(self.method, self.benchmark.describe(problem), grade)
