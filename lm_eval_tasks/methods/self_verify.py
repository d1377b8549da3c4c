"""The model rechecks its answer, with no word on whether it was right."""

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import Verification


class SelfVerify(Verification[Benchmark]):
    def feedback(self, problem: Problem, reply: str) -> str:
        return f"Your answer may or may not be right. {self.benchmark.recheck}"


METHOD = SelfVerify
