"""Logic-LM: the model writes a program, a solver runs it, and the model mends it if it must."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from lm_eval_tasks.benchmarks.formalizable import Formalizable
from lm_eval_tasks.conversation import Conversation, Problem, Prompt, Solve, ask
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import read_transcript, write_transcript
from lm_eval_tasks.scorers.grades import Grade, Metric, Score, Share
from lm_eval_tasks.scorers.thinking import answer_text, is_unfinished
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.programs import extract_program


@dataclass
class Attempt:
    """A turn in which the model wrote a program."""

    step: str
    round: int
    prompt: str
    reply: str
    program: str
    answer: str | None
    """The verdict, written as a reply to the plain task."""
    reason: str | None
    message: str
    kept: bool = True


@dataclass
class Backup:
    step: str
    prompt: str | None
    reply: str


class LogicLM(Method[Formalizable]):
    uses: ClassVar[tuple[str, ...]] = ("seed", "rounds", "backup")

    def __init__(self, benchmark: Formalizable, settings: Settings) -> None:
        super().__init__(benchmark, settings.with_defaults(rounds=3))

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.benchmark.loop_metrics

    def converse(self, problem: Problem) -> Conversation[str]:
        turns: list[Any] = []
        first = yield from self.attempt(problem, self.benchmark.program_prompt(problem), 0, turns)
        assert first, "the driver stops the run if an opening prompt does not fit"
        final = yield from self.refine(problem, first, turns)
        if final.answer is None and self.settings.backup == "cot":
            prompt = self.benchmark.prompt(problem)
            if (reply := (yield from ask(prompt))) is not None:
                turns.append(Backup("backup", prompt.text, reply))
        elif final.answer is None and self.settings.backup == "random":
            guess = self.benchmark.guess(problem, Draws("guess", self.settings.seed, problem["id"]))
            turns.append(Backup("backup", None, guess))
        return write_transcript(turns=list(map(asdict, turns)))

    def refine(self, problem: Problem, current: Attempt, turns: list[Any]) -> Conversation[Attempt]:
        for number in range(1, self.settings.rounds + 1):
            if current.answer is not None:
                break
            prompt = self.benchmark.repair_prompt(problem, current.program, current.message)
            new = yield from self.attempt(problem, prompt, number, turns)
            if new is None:
                break
            new.kept = bool(new.program)  # a blank reply leaves nothing to mend next time
            current = new if new.kept else current
        return current

    def attempt(
        self, problem: Problem, prompt: Prompt, number: int, turns: list[Any]
    ) -> Conversation[Attempt | None]:
        """Ask for a program, run it and log it."""
        reply = yield from ask(prompt)
        if reply is None:
            return None
        language = self.benchmark.language
        program = extract_program(answer_text(reply), language)
        solved = yield Solve(program, problem, language)
        verdict = solved.verdict
        answer = None if verdict.reason else self.benchmark.reply_from(problem, solved)
        step = "refine" if number else "formulate"
        attempt = Attempt(
            step, number, prompt.text, reply, program, answer, verdict.reason, verdict.message
        )
        turns.append(attempt)
        return attempt

    def grade(self, problem: Problem, response: str) -> Grade:
        turns = read_transcript(response)["turns"]
        final = _standing(turns, self.settings.rounds)
        grade = self.benchmark.grade(problem, self.graded_reply(turns))
        ran, right = final.answer is not None, grade.outcome == "right"
        scores: dict[str, Score] = {
            **grade.scores,
            "solver_acc": float(ran and right),
            "exec_rate": float(ran),
            "exec_acc": Share.when(ran, right),
        }
        outcome = grade.outcome if ran or right else _failure(final)
        return Grade({metric.name: scores[metric.name] for metric in self.metrics}, outcome)

    def graded_reply(self, turns: Sequence[dict[str, Any]]) -> str:
        """The standing verdict, or else the backup's reply."""
        backup: str = turns[-1]["reply"] if turns[-1]["step"] == "backup" else ""
        return _standing(turns, self.settings.rounds).answer or backup

    def by_round(self, problem: Problem, response: str) -> list[bool | None]:
        """After each round from 0, whether the verdict was right; None where there was none."""
        turns = read_transcript(response)["turns"]
        answers = (_standing(turns, number).answer for number in range(self.settings.rounds + 1))
        return [
            None if answer is None else self.benchmark.grade(problem, answer).outcome == "right"
            for answer in answers
        ]


def _standing(turns: Sequence[dict[str, Any]], number: int) -> Attempt:
    kept = [turn for turn in turns if turn.get("kept") and turn["round"] <= number]
    return Attempt(**kept[-1])


def _failure(attempt: Attempt) -> str:
    if is_unfinished(attempt.reply):
        return "unfinished thinking"
    return f"no verdict: {attempt.reason}" if attempt.reply.strip() else "empty"


METHOD = LogicLM
