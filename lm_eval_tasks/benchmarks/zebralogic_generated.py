"""Fresh zebra puzzles with our own vocabulary and prompt."""

from collections.abc import Sequence

from lm_eval_tasks.benchmarks.base import Generated, digest_of
from lm_eval_tasks.benchmarks.grids import BUDGET, GridBenchmark, answer_template, scaled
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.generators import zebra
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size

PROMPT = """\
Work out which values belong to which house. Exactly one arrangement fits all the clues.
"Directly left" means in the house numbered one lower; "somewhere to the left" means in any \
lower-numbered house.

# Puzzle

{puzzle}
# Answer format

End your reply with this JSON object. Put your reasoning in the first blank, and fill every other \
blank with a value spelled as in the lists above.

{template}
"""


class GeneratedZebra(GridBenchmark):
    uses = ("seed", "count", "sizes")

    def __init__(self, settings: Settings) -> None:
        sizes = tuple(map(str, zebra.OFFICIAL_SIZES))
        super().__init__(settings.with_defaults(count=40, sizes=sizes))
        self._sizes = [Size.parse(size) for size in self.settings.sizes]
        for size in self._sizes:
            zebra.check_size(size)

    def problems(self) -> Sequence[Problem]:
        seed = self.settings.seed
        return Generated(
            self._sizes,
            self.settings.count,
            lambda size, index: zebra.generate_puzzle(size, seed=seed, index=index),
        )

    def digest(self) -> str:
        return digest_of("zebra", zebra.VERSION, self.settings.model_dump(include=set(self.uses)))

    def prompt(self, problem: Problem) -> Prompt:
        text = PROMPT.format(puzzle=problem["puzzle"], template=answer_template(problem))
        return Prompt(text, scaled(BUDGET, problem))


BENCHMARK = GeneratedZebra
