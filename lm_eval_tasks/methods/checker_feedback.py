"""The model is told what its answer breaks. The checker reads the problem, not the gold."""

from lm_eval_tasks.benchmarks.abilities import Checkable
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import Verification


class CheckerFeedback(Verification[Checkable]):
    requires = (Checkable,)
    assisted = True

    def check(self, problem: Problem) -> None:
        super().check(problem)
        self.benchmark.check_solvable(problem)

    def feedback(self, problem: Problem, reply: str) -> str | None:
        return self.benchmark.feedback(problem, reply)


METHOD = CheckerFeedback
