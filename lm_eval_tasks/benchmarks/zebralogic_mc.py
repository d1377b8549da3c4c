"""ZebraLogic's one-cell questions. No prompt was published for them, so this one is ours."""

from collections.abc import Sequence
from string import ascii_uppercase

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.grids import BUDGET
from lm_eval_tasks.benchmarks.zebralogic import of_sizes, with_official_sizes
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.scorers import choice
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.settings import Settings

QUESTIONS = "zebralogic/mc_mode.parquet"
PROMPT = """\
Solve this logic puzzle far enough to answer the question below it.

{puzzle}
Question: {question}

Options:
{options}

Reason step by step, then end with a line of the form "Answer: X", where X is one option's \
letter."""


class ZebraLogicChoices(Benchmark):
    uses = ("sizes",)
    metrics = choice.METRICS

    def __init__(self, settings: Settings) -> None:
        super().__init__(with_official_sizes(settings))

    def problems(self) -> Sequence[Problem]:
        rows = files.read_rows(QUESTIONS)  # with ids such as lgp-test-6x4-37#mc-16
        return of_sizes(rows, self.settings, lambda row: row["id"].split("-")[2])

    def digest(self) -> str:
        return files.digest(QUESTIONS)

    def prompt(self, problem: Problem) -> Prompt:
        options = "\n".join(lettered_choices(problem))
        return Prompt(PROMPT.format(**problem, options=options), BUDGET)

    def target(self, problem: Problem) -> str:
        return ascii_uppercase[list(problem["choices"]).index(problem["answer"])]

    def grade(self, problem: Problem, reply: str) -> Grade:
        question = {"options": lettered_choices(problem), "answer": self.target(problem)}
        return choice.grade_choice(reply, question)


def lettered_choices(problem: Problem) -> list[str]:
    return [f"{ascii_uppercase[at]}) {text}" for at, text in enumerate(problem["choices"])]


BENCHMARK = ZebraLogicChoices
