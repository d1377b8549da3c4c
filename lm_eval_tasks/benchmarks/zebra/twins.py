"""The official ZebraLogic puzzles, each with a twin."""

from functools import cached_property

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Twinned
from lm_eval_tasks.benchmarks.zebra.official import PUZZLES, OfficialOptions, ZebraLogic
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.data import files
from lm_eval_tasks.generators.twins import zebra


class ZebraTwins(Twinned, ZebraLogic):
    class Options(OfficialOptions):
        seed: options.Seed = 0

    twin_version = zebra.VERSION

    def twin(self, problem: Problem) -> Problem:
        return zebra.twin_of(problem, self._phrases, seed=self.options.seed)

    @cached_property
    def _phrases(self) -> zebra.Phrases:
        return zebra.phrases_of(files.read_rows(PUZZLES))
