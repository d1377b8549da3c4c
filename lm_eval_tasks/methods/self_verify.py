"""The model rechecks its grid, with no word on whether it was right."""

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import RECHECK, Verification


class SelfVerify(Verification):
    def feedback(self, problem: Problem, reply: str) -> str:
        return f"Your answer may or may not be right. {RECHECK}"


METHOD = SelfVerify
