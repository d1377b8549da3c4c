"""A theory's facts and rules, in English and as lines of a program."""

from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.proofwriter.theory import Literal, State

# "Everyone" and "all" never come before a "not", where they would have two readings.
_RULES = (
    "If someone {condition}, then they {results}.",
    "If a person {condition}, then that person {result}.",
    "Anyone who {condition} {result}.",
    "People who {conditions} {results}.",
)
_HAND_OVERS = {
    1: (
        "If someone {condition}, then anyone they {verb} {result}.",
        "If a person {condition}, then anyone whom that person {verb}s {result}.",
    ),
    -1: (
        "If someone {condition}, then anyone who {verb}s them {result}.",
        "If a person {condition}, then anyone who {verb}s that person {result}.",
    ),
}


class Statement(NamedTuple):
    text: str
    code: str


def fact(person: str, state: State) -> Statement:
    lines = (_atom(person, literal) for literal in state)
    return Statement(f"{person} {phrase(state)}.", "\n".join(lines))


def tie(person: str, verb: str, other: str) -> Statement:
    return Statement(f"{person} {verb}s {other}.", _tie(person, verb, other))


def rule(
    condition: State, result: State, verb: str, shift: int, draws: Draws, generator: int
) -> Statement:
    body = [_atom("$x", literal) for literal in condition]
    if shift:
        body.append(_tie("$x", verb, "$y") if shift == 1 else _tie("$y", verb, "$x"))
    head = (_atom("$y" if shift else "$x", literal) for literal in result)
    wording = draws.pick(_HAND_OVERS[shift] if shift else _wordings(condition, result))
    code = f"{' && '.join(body)} >>> {' && '.join(head)}"
    if generator > 1 and shift and len(result) == 1 and not result[0].sign:
        wording, result = wording.replace("anyone", "no one"), (result[0].negated(),)
    text = wording.format(
        condition=phrase(condition),
        conditions=phrase(condition, plural=True),
        result=phrase(result),
        results=phrase(result, plural=True),
        verb=verb,
    )
    return Statement(text, code)


def phrase(state: State, *, plural: bool = False) -> str:
    """What is said of a subject. A denial comes last, so that its "not" covers nothing else."""
    if len(state) == 1:
        return _phrase(state[0], plural)
    first, second = state if state[0].sign else reversed(state)
    if first.animal or second.animal:
        return f"{_phrase(first, plural)} and {_phrase(second, plural)}"
    if first.sign:
        return f"{_phrase(first, plural)} {'and' if second.sign else 'but not'} {second.word}"
    return f"{'are' if plural else 'is'} neither {first.word} nor {second.word}"


def _wordings(condition: State, result: State) -> tuple[str, ...]:
    # Without "then", two conjunctions in a row are hard to tell apart.
    wordings: tuple[str, ...] = _RULES[:2] if len(condition) > 1 else _RULES
    (word, animal, sign), *more = condition
    if more or animal or not sign:
        return wordings
    wordings += (f"{word.capitalize()} people {{results}}.",)
    if all(literal.sign for literal in result):
        wordings += (f"Every {word} person {{result}}.",)
    return wordings


def _phrase(literal: Literal, plural: bool) -> str:
    word, animal, sign = literal
    if animal is None:
        return f"{'are' if plural else 'is'} {'' if sign else 'not '}{word}"
    if sign:
        return f"{word}{'' if plural else 's'} the {animal}"
    return f"{'do' if plural else 'does'} not {word} the {animal}"


def _atom(subject: str, literal: Literal) -> str:
    word, animal, sign = literal
    if animal is None:
        return f"{word.capitalize()}({subject}, {sign})"
    return f"{word.capitalize()}s({subject}, {animal.capitalize()}, {sign})"


def _tie(subject: str, verb: str, other: str) -> str:
    return f"{verb.capitalize()}s({subject}, {other}, True)"
