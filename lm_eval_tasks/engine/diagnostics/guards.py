"""Stop a run whose scores would say more about the server than about the model."""

from collections.abc import Sequence

from lm_eval_tasks.engine.backend import Backend, Completion
from lm_eval_tasks.engine.diagnostics import advice
from lm_eval_tasks.engine.jobs import Job, Workload
from lm_eval_tasks.errors import LogicError

FIRST_PROBLEMS = 8
"""If this many at the start all go wrong, so will the rest."""


class Guards:
    def __init__(self) -> None:
        self._first: list[Job] = []

    def watch(self, jobs: Sequence[Job]) -> None:
        self._first += jobs[: FIRST_PROBLEMS - len(self._first)]

    def early_warning(self, work: Workload, backend: Backend) -> str | None:
        """Once for each task, so that the user can stop a run that is being wasted."""
        counts = work.decoding.tally.counts
        is_early = counts["replies"] >= FIRST_PROBLEMS and work.unfinished > 1
        if (
            work.warned_of_truncation
            or not is_early
            or 2 * counts["truncated"] <= counts["replies"]
        ):
            return None
        work.warned_of_truncation = True
        return (
            f"{counts['truncated']:,} of the first {counts['replies']:,} replies were cut off at "
            f"their token budget. {advice.on_truncation(work.decoding, backend)}"
        )

    def check(self, work: Workload, job: Job, replies: Sequence[Completion]) -> None:
        """Called with the replies to each request, once they are counted."""
        decoding = work.decoding
        if refused := [reply for reply in replies if reply.finish == "refused"]:
            lost = max(job.lost, len(refused) / len(replies))
            work.refused, job.lost = work.refused + lost - job.lost, lost
            said = f"For {job.problem_id} it said: {refused[0].refusal}"
            if all(first.refused for first in self._first):
                raise LogicError(f"{decoding.task}: the server refused the first requests. {said}")
            if work.refused > decoding.options.max_refused * work.size + 1e-9:
                raise LogicError(
                    f"{decoding.task}: the server has refused requests for {work.refused:.3g} of "
                    f"{work.size:,} problems, which is past max_refused "
                    f"({decoding.options.max_refused}). {said}"
                )
        counts = decoding.tally.counts
        all_alike = (
            counts["identical_sets"] == counts["sample_sets"] >= min(FIRST_PROBLEMS, work.size)
        )
        if all_alike and "temperature" in decoding.tally.changes:
            raise LogicError(
                f"{decoding.task}: the server refuses the temperature, and without one all samples "
                "of a problem come back the same, so best-of-N cannot run. Try temperature=1."
            )
