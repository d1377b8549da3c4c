"""Whose quantity a word problem asks for, as far as its last sentence says."""

import re
from typing import NamedTuple

from lm_eval_tasks.scorers.number.clauses import is_difference

_NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_OPENERS = re.compile(r"\b(?:So|In|At|If|The|How|What|Then|Next|After|Thus|Therefore)\b")
_HOLDS = re.compile(
    r"\W?(?:(?:(?: (?:now|finally|will|must|therefore|people|all|together)){0,2}"
    r" (?:has|have|owns?|holds|possesses|ends(?: up)? with|is left with)"
    r"(?: now| exactly| a total of)?\b)"
    r"|(?:'s [a-z ]{1,30}?)?(?: ?[:=]| is\b))"
)
_EVERYBODY = ("they", "They", "these people", "These people")
_COMPARES = re.compile(r"\b(?:more|fewer|less)\b")
_PAST_EVENT = re.compile(r"\b(?:started|began|gave|received|got|gained|lost|came)\b")
_RESULT = re.compile(r"=|\b(?:so|now|left|leav\w+|remain\w*|end\w*|total|ma[kd]\w+|has|had)\b")
_COUNTED = re.compile(
    r"(?P<noun> [a-z]+)(?P<verb>(?: [a-z]+){0,3} (?:cost|weigh|take|hold|contain)s? (?=\d))?"
)
_DIGITS = re.compile(r"\d+")
_TIMED = re.compile(r"\b(?:end|now|left|remain\w*|after)\b")


class Question(NamedTuple):
    asked: tuple[str, ...] = ()
    facts: str = ""
    compares: bool = False
    """Whether it asks for a difference."""
    timed: bool = False
    """Whether the asked quantity changes, so that a value of it need not be the answer."""
    asking: str = ""

    def is_given(self, number: re.Match[str]) -> bool:
        """Whether a number only repeats the problem, as the 6 does in "6 melons cost $18"."""
        counted = _COUNTED.match(number.string, number.end())
        if not counted or number.string.endswith("= ", 0, number.start()):
            return False
        # An answer may happen to equal one of the facts, so those count only as a subject.
        words = f"{self.facts} {self.asking}" if counted["verb"] else self.asking
        return f" {number[0]}{counted['noun']}" in f" {words}"

    def last_holding(self, sentence: str) -> int:
        """Where words such as "Ben has" end, for the asked person; 0 if there are none."""
        ends = [0]
        for name in self.asked:
            start = -1
            while (start := sentence.find(name, start + 1)) >= 0:
                # "4 more than Ben has" and "Ada - Ben = 4" give Ben nothing.
                is_subject = not sentence.endswith(("than ", "- ", "+ "), 0, start)
                if is_subject and (holds := _HOLDS.match(sentence, start + len(name))):
                    ends.append(holds.end())
        return max(ends)

    def takes(self, number: re.Match[str]) -> bool:
        """Whether a number is of the asked kind: a holding, or a difference."""
        return self.compares == is_difference(number)

    def is_retold(self, sentence: str) -> bool:
        """Whether the sentence only recalls a stated event, as "He gave away 2" does."""
        if not _PAST_EVENT.search(sentence) or _RESULT.search(sentence.lower()):
            return False
        return set(_DIGITS.findall(sentence)) <= set(_DIGITS.findall(self.facts))

    def is_about_another(self, sentence: str) -> bool:
        """Whether the first of the problem's people in the sentence is not the asked one."""
        people = (name for name in _names(sentence) if name in self.facts)
        return next(people, None) not in (None, *self.asked)


def read_question(statement: str) -> Question:
    facts, _, asking = statement.strip().rpartition(". ")
    asked = tuple(name for name in _names(asking) if name in facts)
    compares = bool(_COMPARES.search(asking))
    if not facts or len(asked) not in (0, 1 + compares):
        return Question(asking=asking)
    return Question(asked or _EVERYBODY, facts, compares, bool(_TIMED.search(asking)), asking)


def _names(text: str) -> list[str]:
    return _NAME.findall(_OPENERS.sub("", text))
