"""Further turns in which the model checks its answer. Subclasses say what it is told."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks import options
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
