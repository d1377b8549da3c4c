"""Put a game and its questions into English."""

from collections.abc import Sequence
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
"""The first is stilted, and only generator 1 has it."""
PARTIAL = {
    "ordering": "which one of the following could be the {person}s who are {done} {slots}, in that "
    "order",
    "assignment": "which one of the following could be three of the {person}s who are "
    "{done}{where}",
    "selection": "which one of the following could be three of the {person}s who are {done}",
}
COMPLETE_LIST = (
    "which one of the following is a complete and accurate list of the {person}s any one of whom "
    "could be {done}{where}"
)
SUBSTITUTION = (
    'which one of the following, if substituted for the rule "{rule}", would allow exactly the '
    "same outcomes"
)


@dataclass(frozen=True)
class Writer:
    draws: Draws
    game: Game
    theme: Theme
    names: Sequence[str]
    generator: int

    def setup(self) -> str:
        """The sentences before the rules."""
        theme, board = self.theme, self.game.board
        people = f"{theme.person}s"
        least, most = (NUMBERS[size] for size in board.sizes[-1])
        if self.game.kind == "ordering":
            frame = f"They are {theme.done} one at a time, and each exactly once."
        elif self.game.kind == "selection":
            size = f"Exactly {most}" if least == most else f"At least {least} and at most {most}"
            frame = f"{size} of them are {theme.done}."
        else:
            groups = listed(theme.groups[: board.slots], "or")
            size = f"at least {least} and at most {most} of the {people}"
            if not board.sizes[-1][0]:
                size = f"at most {most} of the {people}, and possibly none"
            frame = (
                f"Each is {theme.done} exactly one {theme.group}: {groups}. "
                f"Each {theme.group} gets {size}."
            )
        return (
            f"{theme.opening} {NUMBERS[board.people]} {people}: {listed(self.names)}. {frame} "
            f"{self.draws.pick(RULES_FOLLOW)}"
        )

    def rule(self, rule: Rule) -> str:
        text = self.clause(rule.then)
        if rule.premise:
            # "Ada or Ben, or both, are hired if ..." would leave the scope of its "if" open.
            compound = self.game.kind == "selection" and len(rule.people) > 2
            frame = self.draws.pick(IF_THEN[:1] if compound else IF_THEN)
            text = frame.format(premise=self.clause(rule.premise), then=text)
        return f"{capitalized(text)}."

    def clause(self, statement: Statement) -> str:
        form, a, b, number = statement
        return self._fill(
            form.wordings,
            a=self.names[a],
            b=self.names[b],
            slot=self.slot(number) if form.number == "slot" else "",
            some=f"{NUMBERS[number]} {self.theme.person}{'s' * (number != 1)}",
            are="is" if number == 1 else "are",
        )

    def question(
        self, question: Question, supposed: Sequence[str], rules: Sequence[str]
    ) -> tuple[str, list[str]]:
        """The question and its options, given the words of its condition and of the rules."""
        if isinstance(question, Acceptable):
            text = self._fill(ACCEPTABLE[self.game.kind])
            options = list(map(self.arrangement, question.options))
        elif isinstance(question, Extreme):
            text, options = self._extreme(question)
        elif isinstance(question, (Partial, CompleteList)):
            if isinstance(question, Partial):
                slots = listed([ORDINALS[slot] for slot in question.slots])
                where = self.where(question.slots[0])
                text = self._fill([PARTIAL[self.game.kind]], slots=slots, where=where)
            else:
                text = self._fill([COMPLETE_LIST], where=self.where(question.slot))
            options = [", ".join(self.names[p] for p in option) for option in question.options]
        else:
            if isinstance(question, Substitution):
                text = self._fill([SUBSTITUTION], rule=rules[question.rule].removesuffix("."))
            else:
                text = self._fill(WHICH[question.modality])
            options = [f"{capitalized(self.clause(option))}." for option in question.options]
        if supposed:
            text = f"if {' and '.join(supposed)}, {text}"
        return f"{capitalized(text)}?", options

    def _extreme(self, question: Extreme) -> tuple[str, list[str]]:
        if isinstance(question.of, int):
            extreme = "latest" if question.greatest else "earliest"
            text = self._fill(POSITION, extreme=extreme, a=self.names[question.of])
            return text, [ORDINALS[position] for position in question.options]
        _, _, other, slot = question.of[0]
        ordering = self.game.kind == "ordering"
        where = f" earlier than {self.names[other]}" if ordering else self.where(slot)
        text = self._fill(
            HOW_MANY if self.generator == 1 else HOW_MANY[1:],
            extreme="largest" if question.greatest else "smallest",
            names=listed([self.names[statement.a] for statement in question.of]),
            where=where,
        )
        return text, [NUMBERS[number] for number in question.options]

    def arrangement(self, arrangement: Arrangement) -> str:
        slots = [
            ", ".join(name for name, at in zip(self.names, arrangement, strict=True) if at == slot)
            for slot in range(self.game.board.slots)
        ]
        if self.game.kind == "assignment":
            return "; ".join(
                f"{self.slot(slot).removeprefix('the ')}: {names or 'nobody'}"
                for slot, names in enumerate(slots)
            )
        return slots[1] if self.game.kind == "selection" else ", ".join(slots)

    def where(self, slot: int) -> str:
        """What follows "is interviewed", "is sent to" or "is hired"."""
        return "" if self.game.kind == "selection" else f" {self.slot(slot)}"

    def slot(self, slot: int) -> str:
        return (self.theme.groups or ORDINALS)[slot]

    def _fill(self, wordings: Sequence[str], **slots: str) -> str:
        return self.draws.pick(wordings).format(**vars(self.theme), **slots)


def listed(words: Sequence[str], last: str = "and") -> str:
    if len(words) < 3:
        return f" {last} ".join(words)
    return f"{', '.join(words[:-1])}, {last} {words[-1]}"


def capitalized(text: str) -> str:
    return text[0].upper() + text[1:]
