"""Read the text of a generated MathGAP problem. It knows English, and nothing of the generator."""

import re
from collections import Counter
from functools import lru_cache

from lm_eval_tasks.solvers.mathgap.system import Holding, ProblemError, Relation, Sum, WordProblem

KINDS = {
    "animal": "cat dog goat hamster pig rabbit",
    "book": "atlas cookbook novel storybook textbook",
    "flower": "carnation daffodil orchid rose sunflower tulip",
    "garment": "coat dress jacket shirt skirt sweater",
    "hand tool": "chisel hammer saw screwdriver trowel wrench",
    "musical instrument": "cello drum flute guitar trumpet violin",
    "piece of fruit": "apple banana lemon peach pear plum",
    "piece of furniture": "bed chair desk sofa table",
    "vegetable": "cabbage carrot leek onion radish turnip",
    "vehicle": "bus car motorcycle tractor truck van",
}
SLOTS = {
    **{person: rf"(?P<{person}>[A-Z][a-z]+(?: [A-Z][a-z]+)?)" for person in "abcd"},
    "n": r"(?P<n>[1-9][0-9]{0,17})",
    "item": r"(?P<item>(?!more |fewer )[a-z]+(?: [a-z]+){0,3})",
    "way": "(?P<way>more|fewer)",
    "has": "(?:has|owns)",
    "have": "(?:have|own)",
}


def _patterns(*shapes: tuple[str, str]) -> list[tuple[str, re.Pattern[str]]]:
    return [(form, re.compile(shape.format(**SLOTS))) for form, shape in shapes]


FACTS = _patterns(
    ("holds", "{a} {has} (?:exactly )?{n} {item}"),
    ("differs", "{a} {has} {n} {way} {item} than {b}(?: does)?"),
    ("starts", "(?:At first|In the beginning), {a} {has} {n} {item}"),
    ("starts", "{a} starts with {n} {item}"),
    ("gives", "(?:Then|Next,|After that,) {a} gives {b} {n} {item}"),
    ("gives", "(?:Then|Next,|After that,) {a} gives {n} {item} to {b}"),
    ("gives", "(?:Then|Next,|After that,) {b} (?:gets|receives) {n} {item} from {a}"),
    ("alike", "{a} has {way} {item} than {b} by the same amount that {c} has (?P=way) than {d}"),
    (
        "alike",
        "However many {way} {item} {c} has than {d}, {a} has exactly that many (?P=way) than {b}",
    ),
)
QUESTIONS = _patterns(
    ("holds", "How many {item} does {a} {have}"),
    ("holds", "What is the number of {item} that {a} has"),
    ("ends", "How many {item} does {a} {have} in the end"),
    ("ends", "In the end, how many {item} does {a} {have}"),
    ("differs", "How many {way} {item} does {a} have than {b}"),
    ("total", "How many {item} do these people {have} in total"),
    ("total", "Altogether, how many {item} do these people {have}"),
)


def read_problem(text: str) -> WordProblem:
    """Raises `ProblemError` on a sentence that is unknown, ungrammatical or vague about time."""
    if not text.endswith("?"):
        raise ProblemError("the text does not end with a question")
    *sentences, question = text[:-1].split(". ")
    facts = [_parse(sentence, FACTS) for sentence in sentences]
    timed = any(form == "gives" for form, _ in facts)
    changes: Counter[tuple[str, str]] = Counter()
    relations, positive = [], []
    for place, (form, slots) in enumerate(facts):
        if timed and form not in ("starts", "gives"):
            raise ProblemError(f"{sentences[place]!r} does not say when it holds")
        number = int(slots.get("n", 0))
        item = _singular(slots["item"], plural=number != 1)
        if form == "gives":
            for person, gain in ((slots["a"], -number), (slots["b"], number)):
                before = Holding(person, item, changes[person, item])
                changes[person, item] += 1
                after = Holding(person, item, changes[person, item])
                relations.append(Relation(place, {after: 1, before: -1}, gain))
        elif form == "differs":
            relations.append(Relation(place, _lead(slots, item, "a", "b"), number))
        elif form == "alike":
            positive.append(_lead(slots, item, "a", "b"))
            relations.append(Relation(place, {**positive[-1], **_lead(slots, item, "d", "c")}, 0))
        else:
            relations.append(Relation(place, {Holding(slots["a"], item): 1}, number))

    form, slots = _parse(question, QUESTIONS)
    if timed and form != "ends":
        raise ProblemError(f"{question!r} does not say when")
    item = _singular(slots["item"], plural=True)
    if form == "total":
        asked = _whole(item, relations)
    elif form == "differs":
        asked = _lead(slots, item, "a", "b")
        positive.append(asked)
    else:
        asked = {Holding(slots["a"], item, changes[slots["a"], item]): 1}
    return WordProblem(tuple(sentences), tuple(relations), asked, tuple(positive))


def _parse(
    sentence: str, patterns: list[tuple[str, re.Pattern[str]]]
) -> tuple[str, dict[str, str]]:
    for form, pattern in patterns:
        if found := pattern.fullmatch(sentence):
            slots = found.groupdict()
            people = [slots[person] for person in "abcd" if person in slots]
            if len(set(people)) < len(people):
                raise ProblemError(f"{sentence!r} names one person twice")
            return form, slots
    raise ProblemError(f"cannot read {sentence!r}")


def _lead(slots: dict[str, str], item: str, first: str, second: str) -> Sum:
    """How many more, or fewer, the first person has than the second."""
    sign = 1 if slots["way"] == "more" else -1
    return {Holding(slots[first], item): sign, Holding(slots[second], item): -sign}


def _whole(category: str, relations: list[Relation]) -> Sum:
    """Every holding in a category such as "small vehicle". Everybody must have one."""
    members = {
        category.removesuffix(kind) + member
        for kind, names in KINDS.items()
        if category.endswith(kind)
        for member in names.split()
    }
    holdings = [holding for relation in relations for holding in relation.terms]
    parts = {holding: 1 for holding in holdings if holding.item in members}
    if silent := {holding.person for holding in holdings} - {part.person for part in parts}:
        raise ProblemError(f"nothing says whether {min(silent)} has any {category}")
    return parts


@lru_cache(maxsize=4096)
def _singular(phrase: str, *, plural: bool) -> str:
    """Turn "boxes of chalk" into "box of chalk", and insist that it agrees with its number."""
    head, of, rest = phrase.partition(" of ")
    ending = re.search(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=\bbus)es$|(?<=atlas)es$|(?<!s)s$", head)
    if re.search(r"\b(?:bus|atlas)$", head):
        ending = None
    if plural != bool(ending):
        raise ProblemError(f"{phrase!r} should be {'plural' if plural else 'singular'}")
    return head[: ending.start()] + of + rest if ending else phrase
