"""Logic-LM++: the model reflects on its program, then judges whether its revision is any better.

The paper published no prompts, so the words are ours.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from lm_eval_tasks.conversation import Conversation, Problem, Prompt, ask
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.logic_lm import Attempt, LogicLM
from lm_eval_tasks.methods.transcript import Turn
from lm_eval_tasks.scorers.choice import read_choice

REFINE = """\
A program should say in logic exactly what a problem says in words. {guide}

Problem:
{statement}

Current program:
{program}

Solver's report:
{message}
{rejected}
Reflect briefly: what made the program fail, if it did, and where does it say more, less or \
something other than the problem? Then end with the whole program in one code block, mended. If \
nothing needs mending, give it unchanged."""
REJECTED = """
This revision was tried and set aside, because {why}. Do not repeat it:
{program}
"""
JUDGE = """\
Two programs try to say in logic what a problem says in words. {guide}

Problem:
{statement}

Program A:
{first}

Program B:
{second}

Which program is more faithful to the problem? Compare the lines in which they differ with the \
problem's words; do not solve the problem.
{options}
End with a line of the form "Answer: X", where X is one of these letters."""
JUDGE_OPTIONS = ("A) Program A", "B) Program B", "C) They are equally faithful")


class LogicLMPlusPlus(LogicLM):
    class Options(LogicLM.Options):
        backtrack: bool = True
        refine: Literal["all", "failed"] = "all"

    budgets_in_a_round = (2, 1)  # a reflection with its program, and a judgement

    def refine(
        self, problem: Problem, current: Attempt, turns: list[Turn]
    ) -> Conversation[Attempt]:
        rejected: list[str] = []
        for number in range(1, self.options.rounds + 1):
            if current.answer is not None and self.options.refine == "failed":
                break
            prompt = self._refine_prompt(problem, current, rejected)
            new = yield from self.attempt(problem, prompt, number, turns)
            if new is None:
                break
            unchanged = new.read.same_as(current.read)
            if unchanged and current.answer is not None:
                new.keep(False)
                break
            why = (
                "it changed nothing"
                if unchanged
                else (yield from self._objection(problem, current, new, turns))
            )
            if new.keep(why is None):
                current, rejected = new, []
            else:  # or greedy decoding would write it again
                rejected.append(REJECTED.format(why=why, program=new.program))
        return current

    def _objection(
        self, problem: Problem, old: Attempt, new: Attempt, turns: list[Turn]
    ) -> Conversation[str | None]:
        """Why the revision should not replace the old program, if there is a reason."""
        if not new.program or (old.answer is not None and new.answer is None):
            return f"the solver gave no verdict on it ({new.reason})"
        if not self.options.backtrack or not old.program:
            return None
        new_first = Draws("judge", self.options.seed, problem["id"], new.round).coin()
        first, second = (new, old) if new_first else (old, new)
        prompt = self._prompt(
            problem,
            JUDGE,
            first=first.program,
            second=second.program,
            options="\n".join(JUDGE_OPTIONS),
        )
        if (reply := (yield from ask(prompt))) is not None:
            new_is = "A" if new_first else "B"
            choice = read_choice(reply, JUDGE_OPTIONS)
            notes = {"round": new.round, "new_is": new_is, "choice": choice}
            turns.append(Turn("judge", prompt.text, reply, notes))
            if choice in (new_is, "C"):
                return None
        return "it was not judged to be as faithful to the problem"

    def _refine_prompt(self, problem: Problem, current: Attempt, rejected: Sequence[str]) -> Prompt:
        slots = {
            "program": current.program,
            "message": current.message,
            "rejected": "".join(rejected),
        }
        prompt = self._prompt(problem, REFINE, **slots)
        return replace(prompt, budget=2 * prompt.budget)  # the reflection comes before the program

    def _prompt(self, problem: Problem, template: str, **slots: str) -> Prompt:
        benchmark = self.benchmark
        guide, statement = benchmark.language_guide(), benchmark.statement(problem)
        text = template.format(guide=guide, statement=statement, **slots)
        return Prompt(text, benchmark.program_budget(problem))
