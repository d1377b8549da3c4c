"""Each form of premise, in English and in first-order logic.

"Or" always comes with "or both" or "but not both". A denial stands after anything that is
affirmed, and never straight after "every", so that its "not" has one scope.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio.vocabulary import PASSIVES

_IF_THEN = ("If a person {}, then that person {}.", "If someone {}, then that person {}.")
_ANYONE = ("Anyone who {} {}.", "Whoever {} {}.", "Everyone who {} {}.")


class Literal(NamedTuple):
    plain: str
    singular: str
    predicate: str
    sign: bool

    def __invert__(self) -> "Literal":
        return self._replace(sign=not self.sign)

    @property
    def text(self) -> str:
        return self.singular if self.sign else f"does not {self.plain}"

    def of(self, term: str) -> str:
        return f"{'' if self.sign else '¬'}{self.predicate}({term})"


class Statement(NamedTuple):
    text: str
    formula: str


class Phrase(NamedTuple):
    """What is said of a person `x`."""

    text: str
    formula: str
    frames: tuple[str, ...] = _IF_THEN
    """The sentences that can have it as their condition."""


def just(literal: Literal) -> Phrase:
    return Phrase(literal.text, literal.of("x"), _IF_THEN + _ANYONE)


def all_of(literals: Sequence[Literal], term: str = "x") -> Phrase:
    *others, last = ordered = _denials_last(literals)
    text = f"{', '.join(literal.text for literal in others)} and {last.text}"
    return Phrase(text, f"({' ∧ '.join(literal.of(term) for literal in ordered)})")


def either(literals: Sequence[Literal], *, exclusive: bool = False) -> Phrase:
    one, other = _denials_last(literals)
    ending, connective = ("but not both", "⊕") if exclusive else ("or both", "∨")
    text = f"either {one.text} or {other.text}, {ending}"
    return Phrase(text, f"({one.of('x')} {connective} {other.of('x')})")


def related(relation: str, literal: Literal) -> Phrase:
    text = f"{relation} at least one person who {literal.text}"
    # After this condition, "that person" could mean either of two people.
    return Phrase(text, f"∃y ({relation.title()}(x, y) ∧ {literal.of('y')})", _ANYONE)


def related_by(relation: str, literal: Literal) -> Phrase:
    text = f"is {PASSIVES[relation]} by at least one person who {literal.text}"
    return Phrase(text, f"∃y ({relation.title()}(y, x) ∧ {literal.of('y')})", _ANYONE)


def some(condition: Literal, result: Literal) -> Statement:
    text = f"At least one person who {condition.text} {result.text}."
    return Statement(text, f"∃x ({condition.of('x')} ∧ {result.of('x')})")


def implication(condition: Phrase, result: Phrase, draws: Draws) -> Statement:
    denies = "not " in result.text
    frames = [frame for frame in condition.frames if not (denies and frame.startswith("Every"))]
    text = draws.pick(frames).format(condition.text, result.text)
    return Statement(text, f"∀x ({condition.formula} → {result.formula})")


def everyone(phrase: Phrase, draws: Draws) -> Statement:
    subject = draws.pick(("Each person", "Every person"))
    return Statement(f"{subject} {phrase.text}.", f"∀x {phrase.formula}")


def nobody(literals: Sequence[Literal], draws: Draws) -> Statement:
    one, other = literals
    both = all_of(literals)
    wordings = [f"There is nobody who {both.text}."]
    if one.sign and other.sign:
        wordings += [f"{subject} who {one.text} {other.text}." for subject in ("Nobody", "No one")]
    return Statement(draws.pick(wordings), f"¬∃x {both.formula}")


def about_person(name: str, literals: Sequence[Literal]) -> Statement:
    if len(literals) == 1:
        return Statement(f"{name} {literals[0].text}.", literals[0].of(name.lower()))
    phrase = all_of(literals, name.lower())
    return Statement(f"{name} {phrase.text}.", phrase.formula[1:-1])


def about_group(group: str, literals: Sequence[Literal], draws: Draws) -> Statement:
    """It says that the group has members, so that "every" and "no" do not hold vacuously."""
    phrase, member = all_of(literals), f"{group.title()}(x)"
    opening = draws.pick((f"There is at least one {group}", f"Some people are {group}s"))
    return Statement(
        f"{opening}, and anyone who is a {group} {phrase.text}.",
        f"(∃x {member}) ∧ (∀x ({member} → {phrase.formula}))",
    )


def some_or_all(group: str, literal: Literal, draws: Draws) -> Statement:
    member = f"{group.title()}(x)"
    if draws.coin():
        text = f"There is at least one {group} who {literal.text}."
        return Statement(text, f"∃x ({member} ∧ {literal.of('x')})")
    text = f"{'Every' if literal.sign else 'No'} {group} {literal.singular}."
    return Statement(text, f"∀x ({member} → {literal.of('x')})")


def _denials_last(literals: Sequence[Literal]) -> list[Literal]:
    return sorted(literals, key=lambda literal: not literal.sign)
