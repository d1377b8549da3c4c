"""Write a question as a program in the constraints language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lm_eval_tasks.generators.ar_lsat.games import Game
from lm_eval_tasks.generators.ar_lsat.questions import (
    Acceptable,
    CompleteList,
    Extreme,
    Partial,
    Question,
    Substitution,
)
from lm_eval_tasks.generators.ar_lsat.statements import Rule, Statement, placed
from lm_eval_tasks.generators.ar_lsat.themes import Theme

LETTERS = "ABCDE"
QUERIES = {"could": "is_sat", "must": "is_valid", "cannot": "is_unsat"}


@dataclass(frozen=True)
class Coder:
    game: Game
    theme: Theme
    names: Sequence[str]

    def program(self, question: Question, glosses: Sequence[str], asked: str) -> str:
        """`glosses` are the texts of the rules, and then of the question's condition."""
        declarations, sizes = self._board()
        rules = [*self.game.rules, *map(Rule, question.condition)]
        lines = ["# Declarations", f"people = EnumSort([{', '.join(self.names)}])", *declarations]
        lines += ["", "# Constraints", sizes]
        constraints = [f"{self._rule(r)} ::: {g}" for r, g in zip(rules, glosses, strict=True)]
        if isinstance(question, Substitution):
            del constraints[question.rule]
        lines += constraints
        lines += ["", "# Options", f"Question ::: {asked}"]
        queries = zip(self._queries(question), LETTERS, strict=True)
        return "\n".join(lines + [f"{query} ::: ({letter})" for query, letter in queries])

    def _board(self) -> tuple[list[str], str]:
        board, function = self.game.board, self._function
        least, most = board.sizes[-1]
        if self.game.kind == "selection":
            return (
                [f"{function} = Function([people] -> [bool])"],
                f"{least} <= Count([p:people], {function}(p)) <= {most} ::: how many are chosen",
            )
        declarations = [
            f"{function}s = EnumSort([{', '.join(map(self._slot, range(board.slots)))}])",
            f"{function} = Function([people] -> [{function}s])",
        ]
        if self.game.kind == "ordering":
            return declarations, f"Distinct([p:people], {function}(p)) ::: one at a time"
        size = f"{least} <= Count([p:people], {function}(p) == g) <= {most}"
        return declarations, f"ForAll([g:{function}s], {size}) ::: how many each {function} gets"

    def _queries(self, question: Question) -> list[str]:
        if isinstance(question, Acceptable):
            return [self._possible(enumerate(option)) for option in question.options]
        if isinstance(question, Partial):
            return [self._possible(zip(o, question.slots, strict=True)) for o in question.options]
        if isinstance(question, CompleteList):
            return [self._exactly_these(option, question.slot) for option in question.options]
        if isinstance(question, Substitution):
            old = self._rule(self.game.rules[question.rule])
            return [f"is_valid(Iff({old}, {self._statement(new)}))" for new in question.options]
        if not isinstance(question, Extreme):
            query = QUERIES[question.modality]
            return [f"{query}({self._statement(option)})" for option in question.options]
        if isinstance(question.of, int):
            term, values = self._term(question.of), [n + 1 for n in question.options]
        else:
            term = f"Sum({', '.join(f'If({self._statement(one)}, 1, 0)' for one in question.of)})"
            values = list(question.options)
        # The value is reached, and no solution goes past it.
        within = "<=" if question.greatest else ">="
        return [f"is_accurate_list([{term} == {n}, {term} {within} {n}])" for n in values]

    def _possible(self, placings: Iterable[tuple[int, int]]) -> str:
        return f"is_sat(And({', '.join(self._placed(*placing) for placing in placings)}))"

    def _exactly_these(self, people: Sequence[int], slot: int) -> str:
        queries = (
            f"{'is_sat' if person in people else 'is_unsat'}({self._placed(person, slot)})"
            for person in range(self.game.board.people)
        )
        return f"And({', '.join(queries)})"

    def _placed(self, person: int, slot: int) -> str:
        return self._statement(placed(person, slot, selection=self.game.kind == "selection"))

    def _rule(self, rule: Rule) -> str:
        code = ", ".join(map(self._statement, rule.statements))
        return f"Implies({code})" if rule.premise else code

    def _statement(self, statement: Statement) -> str:
        form, a, b, number = statement
        slot = self._slot(number) if form.number == "slot" else ""
        return form.code.format(a=self._term(a), b=self._term(b), slot=slot, distance=number + 1)

    def _term(self, person: int) -> str:
        return f"{self._function}({self.names[person]})"

    def _slot(self, slot: int) -> str:
        return self.theme.groups[slot].split()[1] if self.theme.groups else str(slot + 1)

    @property
    def _function(self) -> str:
        names = {"ordering": "position", "assignment": self.theme.group}
        return names.get(self.game.kind, self.theme.done)
