"""Further turns in which the model checks its answer. They differ in what it is told."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Checkable
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem, ask
from lm_eval_tasks.methods.base import B, Method
from lm_eval_tasks.methods.transcript import Turn
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.thinking import answer_text


class Verification(Method[B]):
    class Options(options.Options):
        rounds: options.Rounds = 1

    @property
    def metrics(self) -> Sequence[Metric]:
        return (*self.benchmark.metrics, Metric("first_turn_acc"))

    @abstractmethod
    def feedback(self, problem: Problem, reply: str) -> str | None:
        """What to tell the model about its current answer; None ends the conversation."""

    def check(self, problem: Problem) -> None:
        self.benchmark.check_readable(problem)

    def follow_ups(self, problem: Problem) -> Sequence[int]:
        rounds: int = self.options.rounds
        return [self.benchmark.prompt(problem).budget] * rounds

    def converse(self, problem: Problem) -> Conversation[str]:
        prompt = self.benchmark.prompt(problem)
        turns: list[Turn] = []
        while (reply := (yield from ask(prompt))) is not None:
            turns.append(Turn("verify" if turns else "answer", prompt.text, reply))
            if len(turns) > self.options.rounds:
                break
            if (
                feedback := self.feedback(problem, turns[self.final(problem, turns)].reply)
            ) is None:
                break
            # Thinking is not sent back, and some APIs refuse an empty turn.
            said = answer_text(reply).strip() or "(no answer)"
            history = (*prompt.history, (prompt.text, said))
            prompt = replace(prompt, text=f"{feedback} {self.benchmark.restate}", history=history)
        return self.log(problem, turns)

    def final(self, problem: Problem, turns: Sequence[Turn]) -> int:
        """The latest reply with an answer: "Yes, that is right" leaves the earlier one."""
        latest_first = range(len(turns) - 1, -1, -1)
        states = self.benchmark.states_answer
        return next(
            (at for at in latest_first if states(problem, turns[at].reply)), latest_first[0]
        )

    def grade(self, problem: Problem, response: str) -> Grade:
        transcript = self.transcript(problem, response)
        first = self.benchmark.grade_primary(problem, transcript.turns[0].reply)
        last = self.benchmark.grade(problem, transcript.final_text)
        return replace(last, scores={**last.scores, "first_turn_acc": float(first.right)})


class SelfVerify(Verification[Benchmark]):
    """The model rechecks its answer, with no word on whether it was right."""

    def feedback(self, problem: Problem, reply: str) -> str:
        return f"Your answer may or may not be right. {self.benchmark.recheck}"


class OracleVerify(Verification[Benchmark]):
    """The model is told whether its answer was right."""

    assisted = True
    sees_gold = True

    def feedback(self, problem: Problem, reply: str) -> str:
        if self.benchmark.grade_primary(problem, reply).right:
            return "Your answer is right."
        return f"Your answer is wrong. {self.benchmark.recheck}"


class CheckerFeedback(Verification[Checkable]):
    """The model is told what its answer breaks. The checker reads the problem, not the gold."""

    requires = (Checkable,)
    assisted = True

    def check(self, problem: Problem) -> None:
        super().check(problem)
        self.benchmark.check_solvable(problem)

    def feedback(self, problem: Problem, reply: str) -> str | None:
        return self.benchmark.feedback(problem, reply)
