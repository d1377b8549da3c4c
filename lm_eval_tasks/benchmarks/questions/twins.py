"""The official ProofWriter items, each with a twin."""

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Twinned
from lm_eval_tasks.benchmarks.questions.published import Questions
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.generators.twins import proofwriter
from lm_eval_tasks.settings import Settings


class ProofWriterTwins(Twinned, Questions):
    class Options(Questions.Options):
        seed: options.Seed = 0
        generator: options.Generator = proofwriter.VERSION

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, "proofwriter")
        self.twin_version = self.options.generator

    def twin(self, problem: Problem) -> Problem:
        return proofwriter.twin_of(
            problem, seed=self.options.seed, generator=self.options.generator
        )
