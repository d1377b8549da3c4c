"""Further turns in which the model checks its grid. Subclasses say what it is told."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.grids import GridBenchmark, attributes_of
from lm_eval_tasks.conversation import Conversation, Problem, ask
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import read_transcript, write_transcript
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.grid import Grid, read_grid
from lm_eval_tasks.scorers.lenient_grid import read_grid_leniently
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size, cached_puzzle

RECHECK = "Go through the clues one by one, test your grid against each, and correct any mistake."
RESTATE = "End with your complete final answer in the same JSON format, even if nothing changes."


class Verification(Method[GridBenchmark]):
    uses = ("rounds",)

    def __init__(self, benchmark: GridBenchmark, settings: Settings) -> None:
        super().__init__(benchmark, settings.with_defaults(rounds=1))

    @property
    def metrics(self) -> Sequence[Metric]:
        return (*self.benchmark.metrics, Metric("first_turn_acc"))

    @abstractmethod
    def feedback(self, problem: Problem, reply: str) -> str | None:
        """What to tell the model about its standing answer; None ends the conversation."""

    def converse(self, problem: Problem) -> Conversation[str]:
        prompt = self.benchmark.prompt(problem)
        turns: list[dict[str, str]] = []
        while (reply := (yield from ask(prompt))) is not None:
            turns.append({"prompt": prompt.text, "reply": reply})
            if len(turns) > self.settings.rounds:
                break
            if (feedback := self.feedback(problem, standing_reply(problem, turns))) is None:
                break
            # Thinking is not sent back, and some APIs refuse an empty turn.
            said = answer_text(reply).strip() or "(no answer)"
            history = (*prompt.history, (prompt.text, said))
            prompt = replace(prompt, text=f"{feedback} {RESTATE}", history=history)
        return write_transcript(turns=turns)

    def grade(self, problem: Problem, response: str) -> Grade:
        turns = read_transcript(response)["turns"]
        first = self.benchmark.grade(problem, turns[0]["reply"])
        last = self.benchmark.grade(problem, standing_reply(problem, turns))
        return replace(last, scores={**last.scores, "first_turn_acc": first.scores["puzzle_acc"]})


def standing_reply(problem: Problem, turns: Sequence[dict[str, str]]) -> str:
    """The latest reply with a grid: "Yes, that is right" leaves the earlier answer standing."""
    replies = [turn["reply"] for turn in reversed(turns)]
    return next((reply for reply in replies if _has_grid(problem, reply)), replies[0])


def _has_grid(problem: Problem, reply: str) -> bool:
    """Even one that cannot be scored: the model has withdrawn its earlier answer."""
    text, puzzle = answer_text(reply), cached_puzzle(problem["puzzle"])
    return '"solution"' in text or bool(read_grid_leniently(text, puzzle, attributes_of(problem)))


def grid_of(problem: Problem, reply: str) -> Grid | None:
    return read_grid(answer_text(reply), Size.parse(problem["size"]).houses, attributes_of(problem))
