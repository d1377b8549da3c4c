"""Read a problem of MathGAP's mixed family into linear relations, apart from the generator."""

import re
from collections import Counter
from typing import NamedTuple

from lm_eval_tasks.solvers.mathgap.system import Holding, Relation, WordProblem

NAME = "[A-Z][a-z]+(?: [A-Z][a-z]+)?"
ITEM = "(?!more|fewer|exactly)[a-z]+(?: of [a-z]+)?"
SLOTS = {
    **{person: f"(?P<{person}>{NAME})" for person in "abcd"},
    **{item: f"(?P<{item}>{ITEM})" for item in ("x", "y", "one_y")},
    "parts": f"(?P<parts>{NAME}(?:, {NAME})? and {NAME})",
    "n": "(?P<n>[1-9][0-9]*)",
    "way": "(?P<way>more|fewer)",
    "has": "(?:has|owns)",
    "have": "(?:have|own)",
    "then": "(?:Then|Next,|After that,)",
}


def _patterns(**shapes):
    return [(form, re.compile(shape.format(**SLOTS))) for form in shapes for shape in shapes[form]]


FACTS = _patterns(
    container=["{a} {has} (?:exactly )?{n} {x}"],
    comparison=["{a} {has} {n} {way} {x} than {b}(?: does| has {y})?"],
    transfer=[
        "{then} {a} gives {b} {n} {x}",
        "{then} {a} gives {n} {x} to {b}",
        "{then} {b} (?:gets|receives) {n} {x} from {a}",
    ],
    rate=[
        "[Ee]ach of {a}'s {y} holds {n} {x}, and (?P=a) has no other (?P=x)",
        "[Ee]very {one_y} that {a} owns holds {n} {x}, and those are all of (?P=a)'s (?P=x)",
        "{a}'s {y} hold all of (?P=a)'s {x}, with {n} in each {one_y}",
    ],
    partwhole=[
        "{a} has exactly as many {x} as {parts} have together",
        "{parts} together own exactly as many {x} as {a} does",
    ],
    comp_eq=[
        "{a} has {way} {x} than {b} by the same amount that {c} has (?P=way)(?: {y})? than {d}",
        "[Hh]owever many {way} {y} {c} has than {d}, {a} has exactly that many (?P=way)(?: {x})? "
        "than {b}",
    ],
)
QUESTIONS = _patterns(
    container=["[Hh]ow many {x} does {a} {have}", "[Ww]hat is the number of {x} that {a} has"],
    comparison=["[Hh]ow many {way} {x} does {a} have than {b}"],
    partwhole=["[Hh]ow many {x} do {parts} (?:have together|own in total)"],
)


class Reading(NamedTuple):
    problem: WordProblem
    forms: list[str]
    """Of each fact, and last of the question."""

    def slice(self):
        """The holdings that the answer rests on, each with the relation that settles it."""
        settled, size = {}, -1
        while size < (size := len(settled)):
            for relation in self.problem.relations:
                if len(unknown := [h for h in relation.terms if h not in settled]) == 1:
                    settled[unknown[0]] = relation
        needed = set(self.problem.asked)
        for holding, relation in reversed(settled.items()):
            needed |= relation.terms.keys() if holding in needed else set()
        return {holding: relation for holding, relation in settled.items() if holding in needed}

    def steps(self):
        """Each rule is a step, as is each difference or total that no sentence states."""
        cost, places = {"container": 0, "comp_eq": 2}, [r.sentence for r in self.slice().values()]
        return sum(cost.get(self.forms[place], 1) for place in [*places, -1])

    def depth(self):
        depths = {}
        for holding, relation in self.slice().items():
            # The last two of equal differences are subtracted in a step of their own.
            later = [*relation.terms][2:] if self.forms[relation.sentence] == "comp_eq" else []
            premises = [depths[h] + (h in later) for h in relation.terms if h != holding]
            depths[holding] = max(premises, default=-1) + 1
        return max(map(depths.get, self.problem.asked)) + (self.forms[-1] != "container")


def read_mixed(text):
    text = text.removeprefix("The statements are in the order of time. ")
    """Sentences are in the order of time, and must say so where a transfer makes it matter."""
    *sentences, question = text.removesuffix("?").split(". ")
    changes, relations, forms, positive = Counter(), [], [], []

    def held(person, item):
        return Holding(person, item, changes[person, item])

    def lead(slots, first, second, item):
        sign = 1 if slots["way"] == "more" else -1
        return {held(slots[first], item[0]): sign, held(slots[second], item[-1]): -sign}

    for place, sentence in enumerate(sentences):
        untimed = re.sub("^(?:Now|At this point,) ", "", sentence)
        form, slots = _parse(untimed, FACTS)
        forms.append(form)
        a, n, x, y = slots["a"], int(slots.get("n", 0)), slots["x"], slots["y"]
        if form == "transfer":
            for person, gain in ((a, -n), (slots["b"], n)):
                before = held(person, x)
                changes[person, x] += 1
                relations.append(Relation(place, {held(person, x): 1, before: -1}, gain))
            continue
        if form == "container":
            terms = {held(a, x): 1}
        elif form == "comparison":
            terms = lead(slots, "a", "b", (x, y))
        elif form == "rate":
            terms, n = {held(a, x): 1, held(a, y): -n}, 0
        elif form == "partwhole":
            terms = {held(a, x): 1} | {held(person, x): -1 for person in slots["parts"]}
        else:
            positive.append(lead(slots, "a", "b", [x]))
            terms = positive[-1] | lead(slots, "d", "c", [y])
        assert (untimed != sentence) == any(holding.changes for holding in terms), sentence
        relations.append(Relation(place, terms, n))

    assert question.startswith("In the end, ") == ("transfer" in forms)
    form, slots = _parse(question.removeprefix("In the end, "), QUESTIONS)
    if form == "comparison":
        asked = lead(slots, "a", "b", [slots["x"]])
        positive.append(asked)
    else:
        asked = {held(person, slots["x"]): 1 for person in slots.get("parts") or [slots["a"]]}
    problem = WordProblem(tuple(sentences), tuple(relations), asked, tuple(positive))
    return Reading(problem, [*forms, form])


def _parse(sentence, patterns):
    """The one reading, with items in the singular. `x` and `y` stand in for each other."""
    ((form, found),) = [(f, m) for f, pattern in patterns if (m := pattern.fullmatch(sentence))]
    slots = {key: value for key, value in found.groupdict().items() if value}
    for key in slots.keys() & {"x", "y"}:
        slots[key] = _singular(slots[key], plural=(key, slots.get("n")) != ("x", "1"))
    if one := slots.get("one_y"):
        assert slots.setdefault("y", one) == one
    slots = {"x": slots.get("y"), "y": slots.get("x"), **slots}
    people = [slots[person] for person in "abcd" if person in slots]
    if "parts" in slots:
        slots["parts"] = re.split(", | and ", slots["parts"])
        people += slots["parts"]
    assert len(set(people)) == len(people), sentence
    return form, slots


def _singular(phrase, *, plural):
    singular = re.sub(r"^(\w+?)(?:(?<=ch|sh)es|(?<=x)es|s)\b", r"\1", phrase)
    assert plural == (singular != phrase), phrase
    return singular
