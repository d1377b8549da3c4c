"""The model is told whether its grid was right."""

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import RECHECK, Verification, grid_of
from lm_eval_tasks.scorers.zebra import gold_grid


class OracleVerify(Verification):
    assisted = True
    sees_gold = True

    def feedback(self, problem: Problem, reply: str) -> str:
        if grid_of(problem, reply) == gold_grid(problem):
            return "Your answer is right."
        return f"Your answer is wrong. {RECHECK}"


METHOD = OracleVerify
