"""Each saved problem with all that is known of it, one at a time, for tables and exports."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lm_eval_tasks.benchmarks.base import Description
from lm_eval_tasks.methods.accounting import grade_logged, with_ending
from lm_eval_tasks.methods.transcript import Transcript
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.replies import Reply


@dataclass(frozen=True)
class Answered:
    sample: Sample
    about: Description
    gold: str
    grade: Grade
    transcript: Transcript

    @property
    def reply(self) -> Reply:
        """The one whose answer counts, or else the last."""
        turns, final = self.transcript.turns, self.transcript.final
        return turns[-1 if final is None else final].reply if turns else Reply("")

    @property
    def answer(self) -> str | None:
        """What was read from the reply, as text."""
        answer = self.grade.answer
        if isinstance(answer, (list, dict)):
            return json.dumps(answer, ensure_ascii=False, default=str)
        return None if answer is None else str(answer)

    def tokens(self, key: str = "tokens") -> int | None:
        """Of all its replies, or with `input_tokens` of all its prompts. None if not known."""
        counts: list[Any] = [e.get(key) for e in self.sample.endings if e["finish"] != "refused"]
        return sum(counts) if counts and None not in counts else None


def answered(task: SavedTask) -> Iterator[Answered]:
    """Call `grade_tasks` first: it is what reports a damaged file."""
    method = task.method
    for sample in task.samples():
        problem = sample.problem
        yield Answered(
            sample,
            method.benchmark.describe(problem),
            method.benchmark.target(problem),
            grade_logged(method, problem, sample.response, sample.endings),
            method.transcript(problem, with_ending(sample.response, sample.endings)),
        )
