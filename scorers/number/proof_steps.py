"""Find the first step of a MathGAP proof that a reply did not reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lm_eval_tasks.scorers.number.equations import Equation
from lm_eval_tasks.scorers.number.numbers import Number, last_number, value_of

SENTENCE_END = re.compile(r"[\n;!?]|\.(?!\d)|, | and ")
NAME = re.compile(r"\b[A-Z][a-z]+")
# What comes before a number that is someone's holding, not an amount given or added.
HOLDS = re.compile(r"(?:[=:]|\b(?:has|have|owns?|is|with)(?: now| exactly)?) ?$")
HOLDS_LENGTH = len(" have exactly ")
COMPARES = re.compile(r"\b(?:more|fewer|less)\b")


def first_missed_step(
    text: str, equations: Iterable[Equation], steps: Sequence[str]
) -> dict[str, object] | None:
    """The first of `steps` missing from a wrong reply, with its number from 1.

    A step such as `Ada: 9 - 5 = 4` is reached by a right calculation with those three numbers, or
    by a sentence that gives Ada 4. The last step is the answer, which a wrong reply has missed.
    """
    if not steps:
        return None
    worked = {
        tuple(sorted(max(number, -number) for number in operation))
        for equation in equations
        if equation.holds
        for operation in equation.operations
    }
    about: dict[str, set[str]] = defaultdict(set)
    for sentence in SENTENCE_END.split(text):
        for name in NAME.findall(sentence):
            about[name].add(sentence)
    claim_of = cache(_claim)
    claims_about = cache(lambda name: set(map(claim_of, about[name])))

    def reached(step: str) -> bool:
        who, _, equation = step.partition(": ")
        numbers = [int(number) for number in re.findall(r"\d+", equation)]
        return tuple(sorted(numbers)) in worked or all(
            (numbers[-1], " - " in who) in claims_about(name) for name in NAME.findall(who)
        )

    missed = next((n for n, step in enumerate(steps[:-1]) if not reached(step)), len(steps) - 1)
    return {"number": missed + 1, "of": len(steps), "step": steps[missed]}


def _claim(sentence: str) -> tuple[Number | None, bool] | None:
    """The number that a sentence gives its people, and whether that is a difference."""
    number = last_number(sentence)
    if number and HOLDS.search(sentence, max(0, number.start() - HOLDS_LENGTH), number.start()):
        compares = bool(COMPARES.search(sentence, number.end())) or "difference" in sentence
        return value_of(number), compares
    return None
