"""The official ZebraLogic puzzles with the leaderboard's prompt."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import field_validator

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.zebra.base import BUDGET, GridBenchmark, answer_template, scaled
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.generators.zebra import OFFICIAL_SIZES
from lm_eval_tasks.solvers.zebra import Size

PUZZLES = "zebralogic/grid_mode.parquet"
ALL_SIZES = tuple(map(str, sorted(OFFICIAL_SIZES)))


class OfficialOptions(options.Options):
    sizes: options.Sizes = ALL_SIZES

    @field_validator("sizes")
    @classmethod
    def _are_official(cls, sizes: tuple[str, ...]) -> tuple[str, ...]:
        if other := [size for size in sizes if size not in ALL_SIZES]:
            raise ValueError(
                f"the official puzzles run from 2x2 to 6x6; zebralogic_generated has {other[0]}"
            )
        return sizes


class ZebraLogic(GridBenchmark):
    Options = OfficialOptions

    def problems(self) -> Sequence[Problem]:
        rows = files.read_rows(PUZZLES)
        return [row for row in rows if str(Size.parse(row["size"])) in self.options.sizes]

    def digest(self) -> str:
        return files.digest(PUZZLES)

    def prompt(self, problem: Problem) -> Prompt:
        text = self._template.replace("{json_template}", answer_template(problem))
        return Prompt(text.replace("{puzzle}", problem["puzzle"]), scaled(BUDGET, problem))

    @cached_property
    def _template(self) -> str:
        return files.read_text("zebralogic/prompt.txt")
