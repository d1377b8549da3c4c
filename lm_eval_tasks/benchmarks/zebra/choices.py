"""ZebraLogic's one-cell questions. No prompt was published for them, so this one is ours."""

import math
import re
from collections.abc import Sequence
from string import ascii_uppercase

from lm_eval_tasks.benchmarks.base import Description
from lm_eval_tasks.benchmarks.choices import MultipleChoice
from lm_eval_tasks.benchmarks.custom.questions import PUZZLE_QUESTION
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.benchmarks.zebra.base import BUDGET, SCALE
from lm_eval_tasks.benchmarks.zebra.official import OfficialOptions
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.scorers.shallow import SHALLOW_RULES
from lm_eval_tasks.solvers.zebra import Size

QUESTIONS = "zebralogic/mc_mode.parquet"
PROMPT = """\
Solve this logic puzzle far enough to answer the question below it.

{puzzle}
Question: {question}

Options:
{options}

Reason step by step, then end with a line of the form "Answer: X", where X is one option's \
letter."""


class ZebraLogicChoices(MultipleChoice):
    Options = OfficialOptions
    name = "zebralogic"
    scale = SCALE
    shallow_rule = SHALLOW_RULES["zebralogic_mc"]
    caveats = (
        "it cannot rank models: the right option is always a value that no clue mentions, and "
        f"picking the least mentioned one scores {shallow_rule.score:.0%}. Use zebralogic.",
    )

    def problems(self) -> Sequence[Problem]:
        return [row for row in files.read_rows(QUESTIONS) if str(_size(row)) in self.options.sizes]

    def digest(self) -> str:
        return files.digest(QUESTIONS)

    def prompt(self, problem: Problem) -> Prompt:
        return Prompt(PROMPT.format(**problem, options="\n".join(self.choices(problem))), BUDGET)

    def prompt_fields(self, problem: Problem) -> Problem:
        return {**super().prompt_fields(problem), "options": self.choices(problem)}

    def accept_own_problems(self) -> Shape:
        return PUZZLE_QUESTION

    def choices(self, problem: Problem) -> list[str]:
        return [f"{ascii_uppercase[at]}) {text}" for at, text in enumerate(problem["choices"])]

    def target(self, problem: Problem) -> str:
        return ascii_uppercase[list(problem["choices"]).index(problem["answer"])]

    def describe(self, problem: Problem) -> Description:
        size, choices = _size(problem), self.choices(problem)
        return Description(
            "\n".join([problem["puzzle"], problem["question"], *choices]),
            cluster=problem["puzzle"],
            level=str(size) if size else None,
            difficulty=math.log10(size.search_space) if size else None,
            chance=1 / len(choices),
        )


def _size(question: Problem) -> Size | None:
    """From an official id, such as lgp-test-6x4-37#mc-16."""
    official = re.match(r"lgp-test-(\dx\d)-", question["id"])
    return Size.parse(official[1]) if official else None
