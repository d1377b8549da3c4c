"""The model is told whether its answer was right."""

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import Verification


class OracleVerify(Verification[Benchmark]):
    assisted = True
    sees_gold = True

    def feedback(self, problem: Problem, reply: str) -> str:
        if self.benchmark.grade_primary(problem, reply).right:
            return "Your answer is right."
        return f"Your answer is wrong. {self.benchmark.recheck}"


METHOD = OracleVerify
