"""Put a game and its questions into English."""

from collections.abc import Sequence
from dataclasses import dataclass

from lm_eval_tasks.generators.ar_lsat.games import Game
from lm_eval_tasks.generators.ar_lsat.questions import Acceptable, Extreme, Question
from lm_eval_tasks.generators.ar_lsat.statements import Arrangement, Rule, Statement
from lm_eval_tasks.generators.ar_lsat.themes import Theme
from lm_eval_tasks.generators.draws import Draws

NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen",
)  # fmt: skip
ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth",
)  # fmt: skip
RULES_FOLLOW = ("These rules apply:", "All of the following rules hold:", "The rules are these:")
IF_THEN = ("if {premise}, then {then}", "{then} if {premise}")
ACCEPTABLE = {
    "ordering": (
        "which one of the following could be the order in which the {person}s are {done}, from "
        "first to last",
        "which one of the following orders, from first to last, obeys all the rules",
    ),
    "assignment": (
        "which one of the following could be the assignment of {person}s to {group}s",
        "which one of the following assignments obeys all the rules",
    ),
    "selection": (
        "which one of the following could be the complete list of the {person}s who are {done}",
        "which one of the following complete lists of the {person}s {done} obeys all the rules",
    ),
}
WHICH = {
    "could": ("which one of the following could be true", "which one of the following is possible"),
    "must": (
        "which one of the following must be true",
        "which one of the following is necessarily true",
    ),
    "cannot": (
        "which one of the following cannot be true",
        "which one of the following must be false",
        "all of the following could be true except for which one",
    ),
}
POSITION = (
    "what is the {extreme} position in which {a} could be {done}",
    "what is the {extreme} that {a} could be {done}",
)
HOW_MANY = (
    "what is the {extreme} possible count of those among {names} who are {done}{where}",
    "counting only {names}, what is the {extreme} possible number of {person}s {done}{where}",
)


@dataclass(frozen=True)
class Writer:
    draws: Draws
    game: Game
    theme: Theme
    names: Sequence[str]

    def setup(self) -> str:
        """The sentences before the rules."""
        theme, board = self.theme, self.game.board
        people = f"{theme.person}s"
        least, most = (NUMBERS[size] for size in board.sizes[-1])
        if self.game.kind == "ordering":
            frame = f"They are {theme.done} one at a time, and each exactly once."
        elif self.game.kind == "selection":
            frame = f"At least {least} and at most {most} of them are {theme.done}."
        else:
            groups = _listed(theme.groups[: board.slots], "or")
            size = f"at least {least} and at most {most} of the {people}"
            if not board.sizes[-1][0]:
                size = f"at most {most} of the {people}, and possibly none"
            frame = (
                f"Each is {theme.done} exactly one {theme.group}: {groups}. "
                f"Each {theme.group} gets {size}."
            )
        return (
            f"{theme.opening} {NUMBERS[board.people]} {people}: {_listed(self.names)}. {frame} "
            f"{self.draws.pick(RULES_FOLLOW)}"
        )

    def rule(self, rule: Rule) -> str:
        text = self.clause(rule.then)
        if rule.premise:
            text = self.draws.pick(IF_THEN).format(premise=self.clause(rule.premise), then=text)
        return f"{_capitalized(text)}."

    def clause(self, statement: Statement) -> str:
        form, a, b, number = statement
        return self._fill(
            form.wordings,
            a=self.names[a],
            b=self.names[b],
            slot=self._slot(number) if form.number == "slot" else "",
            some=f"{NUMBERS[number]} {self.theme.person}{'s' * (number != 1)}",
            are="is" if number == 1 else "are",
        )

    def question(self, question: Question, supposed: Sequence[str]) -> tuple[str, list[str]]:
        """The question, given the clauses of its condition, and its options."""
        if isinstance(question, Acceptable):
            text = self._fill(ACCEPTABLE[self.game.kind])
            options = list(map(self._arrangement, question.options))
        elif isinstance(question, Extreme):
            text, options = self._extreme(question)
        else:
            text = self._fill(WHICH[question.modality])
            options = [f"{_capitalized(self.clause(option))}." for option in question.options]
        if supposed:
            text = f"if {' and '.join(supposed)}, {text}"
        return f"{_capitalized(text)}?", options

    def _extreme(self, question: Extreme) -> tuple[str, list[str]]:
        if isinstance(question.of, int):
            extreme = "latest" if question.greatest else "earliest"
            text = self._fill(POSITION, extreme=extreme, a=self.names[question.of])
            return text, [ORDINALS[position] for position in question.options]
        _, _, other, slot = question.of[0]
        where = ""
        if self.game.kind == "ordering":
            where = f" earlier than {self.names[other]}"
        elif self.game.kind == "assignment":
            where = f" {self._slot(slot)}"
        text = self._fill(
            HOW_MANY,
            extreme="largest" if question.greatest else "smallest",
            names=_listed([self.names[statement.a] for statement in question.of]),
            where=where,
        )
        return text, [NUMBERS[number] for number in question.options]

    def _arrangement(self, arrangement: Arrangement) -> str:
        slots = [
            ", ".join(name for name, at in zip(self.names, arrangement, strict=True) if at == slot)
            for slot in range(self.game.board.slots)
        ]
        if self.game.kind == "assignment":
            return "; ".join(
                f"{self._slot(slot).removeprefix('the ')}: {names or 'nobody'}"
                for slot, names in enumerate(slots)
            )
        return slots[1] if self.game.kind == "selection" else ", ".join(slots)

    def _slot(self, slot: int) -> str:
        return (self.theme.groups or ORDINALS)[slot]

    def _fill(self, wordings: Sequence[str], **slots: str) -> str:
        return self.draws.pick(wordings).format(**vars(self.theme), **slots)


def _listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])}, {last} {words[-1]}"


def _capitalized(text: str) -> str:
    return text[0].upper() + text[1:]
