"""Logic-LM: the model writes a program, a solver runs it, and the model mends it if it must."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.formalizable import Formalizable
from lm_eval_tasks.conversation import Conversation, Problem, Prompt, Solve, ask
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import Turn
from lm_eval_tasks.scorers.grades import Grade, Metric, Share, outcome_of
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.programs import Program, read_program


@dataclass(frozen=True)
class Attempt:
    """A program that the model wrote, and what the solver made of it."""

    turn: Turn
    round: int
    program: str
    answer: str | None
    """The verdict, written as a reply to the plain task."""
    reason: str | None
    message: str
    read: Program
    """The program as the solver took it."""

    def keep(self, kept: bool) -> bool:
        self.turn.notes["kept"] = kept
        return kept


class LogicLM(Method[Formalizable]):
    class Options(options.Options):
        seed: options.Seed = 0
        rounds: options.Rounds = 3
        backup: Literal["cot", "random", "none"] = "cot"

    requires = (Formalizable,)
    logs_verdicts = True
    counted_notes = ("solver_failure",)
    budgets_in_a_round: ClassVar[tuple[int, ...]] = (1,)
    """Of each request, as multiples of a program's."""

    def __init__(self, benchmark: Formalizable, settings: Settings) -> None:
        super().__init__(benchmark, settings)
        if settings.given.get("prompt"):
            note = "a solver loop uses the setting 'prompt' only for its backup"
            if self.options.backup != "cot":
                raise LogicError(f"{note}, and backup is {self.options.backup!r}")
            benchmark.caveats = (*benchmark.caveats, f"{note}, and not to ask for a program.")

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.benchmark.loop_metrics

    def check(self, problem: Problem) -> None:
        self.benchmark.check_solvable(problem)
        if self.options.backup == "cot":  # or a prompt that cannot be made would fail much later
            self.benchmark.prompt(self.benchmark.without_gold(problem))

    def follow_ups(self, problem: Problem) -> Sequence[int]:
        budgets = [self.benchmark.program_budget(problem) * n for n in self.budgets_in_a_round]
        backup = [self.benchmark.prompt(problem).budget] if self.options.backup == "cot" else []
        return [*budgets * self.options.rounds, *backup]

    def converse(self, problem: Problem) -> Conversation[str]:
        turns: list[Turn] = []
        first = yield from self.attempt(problem, self.benchmark.program_prompt(problem), 0, turns)
        assert first, "an opening prompt is always answered"
        if first.turn.reply.finish != "refused":
            last = yield from self.refine(problem, first, turns)
            if last.answer is None:
                yield from self._back_up(problem, turns)
        return self.log(problem, turns)

    def refine(
        self, problem: Problem, current: Attempt, turns: list[Turn]
    ) -> Conversation[Attempt]:
        for number in range(1, self.options.rounds + 1):
            if current.answer is not None:
                break
            prompt = self.benchmark.repair_prompt(problem, current.program, current.message)
            new = yield from self.attempt(problem, prompt, number, turns)
            if new is None:
                break
            if new.keep(bool(new.program)):  # a blank reply leaves nothing to mend next time
                current = new
        return current

    def attempt(
        self, problem: Problem, prompt: Prompt, number: int, turns: list[Turn]
    ) -> Conversation[Attempt | None]:
        """Ask for a program, run it and log it."""
        reply = yield from ask(prompt)
        if reply is None:
            return None
        language, examples = self.benchmark.language, self.benchmark.program_examples()
        program = read_program(
            answer_text(reply),
            language,
            prompt=examples,
            problem=problem.get("context", ""),
            cut_off=reply.cut_off,
        )
        solved = yield Solve(program.text, problem, language, program)
        verdict = solved.verdict
        notes = {
            "round": number,
            "program": program.text,
            "answer": None if verdict.reason else self.benchmark.reply_from(problem, solved),
            "reason": verdict.reason,
            "message": verdict.message,
        }
        step = "refine" if number else "formulate"
        turns.append(Turn(step, prompt.text, reply, notes | {"kept": True}))
        return Attempt(turns[-1], read=program, **notes)

    def _back_up(self, problem: Problem, turns: list[Turn]) -> Conversation[None]:
        if self.options.backup == "cot":
            prompt = self.benchmark.prompt(problem)
            if (reply := (yield from ask(prompt))) is not None:
                turns.append(Turn("backup", prompt.text, reply))
        elif self.options.backup == "random":
            guess = self.benchmark.guess(problem, Draws("guess", self.options.seed, problem["id"]))
            turns.append(Turn("backup", None, Reply(guess)))

    def final(self, problem: Problem, turns: Sequence[Turn]) -> int:
        """The backup, which is asked only if there is no verdict; or else the last kept program."""
        return len(turns) - 1 if turns[-1].step == "backup" else self._kept(turns)

    def grade(self, problem: Problem, response: str) -> Grade:
        transcript = self.transcript(problem, response)
        program = transcript.turns[self._kept(transcript.turns)]
        grade = self.benchmark.grade(problem, transcript.final_text)
        ran = program.notes["answer"] is not None
        failure = None if ran else _failure(program)
        scores = {
            **grade.scores,
            "solver_acc": float(ran and grade.right),
            "exec_rate": float(ran),
            "exec_acc": Share.when(ran, grade.right),
        }
        outcome = failure if failure and not grade.right else grade.outcome
        notes = {"solver_failure": failure}
        return replace(grade, scores=scores, outcome=outcome, notes=notes).only(self.metrics)

    def by_round(self, problem: Problem, response: str) -> list[bool | None]:
        turns = self.transcript(problem, response).turns
        kept = (turns[self._kept(turns, number)] for number in range(self.options.rounds + 1))
        return [
            None if answer is None else self.benchmark.grade_primary(problem, answer).right
            for answer in (turn.notes["answer"] for turn in kept)
        ]

    @staticmethod
    def _kept(turns: Sequence[Turn], last_round: float = float("inf")) -> int:
        """The index of the program that is in force after a round."""
        notes = enumerate(turn.notes for turn in turns)
        return max(at for at, note in notes if note.get("kept") and note["round"] <= last_round)


def _failure(program: Turn) -> str:
    outcome = outcome_of(program.reply, answered=False, right=False)
    return f"no verdict: {program.notes['reason']}" if outcome == "unreadable" else outcome
