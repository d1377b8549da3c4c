"""The official ZebraLogic puzzles with the leaderboard's prompt."""

from collections.abc import Callable, Sequence
from functools import cached_property

from lm_eval_tasks.benchmarks.grids import BUDGET, GridBenchmark, answer_template
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.zebra import OFFICIAL_SIZES
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size

PUZZLES = "zebralogic/grid_mode.parquet"
ALL_SIZES = tuple(map(str, sorted(OFFICIAL_SIZES)))


class ZebraLogic(GridBenchmark):
    uses = ("sizes",)

    def __init__(self, settings: Settings) -> None:
        super().__init__(with_official_sizes(settings))

    def problems(self) -> Sequence[Problem]:
        return of_sizes(files.read_rows(PUZZLES), self.settings, lambda row: row["size"])

    def digest(self) -> str:
        return files.digest(PUZZLES)

    def prompt(self, problem: Problem) -> Prompt:
        text = self._template.replace("{json_template}", answer_template(problem))
        return Prompt(text.replace("{puzzle}", problem["puzzle"]), BUDGET)

    @cached_property
    def _template(self) -> str:
        return files.read_text("zebralogic/prompt.txt")


def with_official_sizes(settings: Settings) -> Settings:
    for size in settings.sizes:
        if size not in ALL_SIZES:
            raise LogicError(
                f"sizes: the official puzzles run from 2x2 to 6x6; zebralogic_generated has {size}"
            )
    return settings.with_defaults(sizes=ALL_SIZES)


def of_sizes(
    rows: Sequence[Problem], settings: Settings, size_of: Callable[[Problem], str]
) -> list[Problem]:
    return [row for row in rows if str(Size.parse(size_of(row))) in settings.sizes]


BENCHMARK = ZebraLogic
