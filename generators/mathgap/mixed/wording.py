"""Put the lines of mixed trees into words, and into the language of equations."""

from collections.abc import Sequence
from dataclasses import dataclass

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap import wording as paper
from lm_eval_tasks.generators.mathgap.mixed.trees import Fact, Finding, Holding
from lm_eval_tasks.generators.mathgap.vocabulary import Item

# `items` are what `a` holds, and `others` what the last person named holds.
COMPARISON_ACROSS = (
    "{a} has {n} more {items} than {b} has {all_others}.",
    "{b} has {n} fewer {others} than {a} has {all_items}.",
)
COMP_EQ_ACROSS = (
    "However many more {others} {c} has than {d}, {a} has exactly that many more {items} than {b}.",
    "{b} has fewer {items} than {a} by the same amount that {d} has fewer {others} than {c}.",
)
RATE = (
    "Each of {a}'s {all_others} holds {n} {items}, and {a} has no other {items}.",
    "Every {other} that {a} owns holds {n} {items}, and those are all of {a}'s {items}.",
    "{a}'s {all_others} hold all of {a}'s {items}, with {n} in each {other}.",
)
PART_WHOLE = (
    "{a} has exactly as many {items} as {rest} have together.",
    "{rest} together own exactly as many {items} as {a} does.",
)
ASK_TOTAL = (
    "How many {items} do {a} and {b} have together?",
    "How many {items} do {a} and {b} own in total?",
)
TRANSFERS = ("gives", "gets", "exchange")
NOW = ("Now ", "At this point, ")
IN_ORDER = "The statements are in the order of time."
"""It opens a problem in which a statement may no longer hold at the end."""


def as_earlier(transfer: str) -> str:
    openings = (template.partition("{")[0] for template in paper.TRANSFER)
    return "Earlier, " + transfer.removeprefix(next(filter(transfer.startswith, openings)))


@dataclass(frozen=True)
class Writer:
    draws: Draws
    names: Sequence[str]
    items: Sequence[Item]

    def state(self, fact: Fact) -> str:
        form, holdings, number = fact
        if form in TRANSFERS:
            parties = holdings[:0:-1] if form == "gets" else holdings[1:3]
            return self._fill(paper.TRANSFER, parties, number)
        across = holdings[0].item != holdings[-1].item
        wordings = {
            "container": paper.CONTAINER,
            "comparison": COMPARISON_ACROSS if across else paper.COMPARISON,
            "comp_eq": COMP_EQ_ACROSS if across else paper.COMP_EQ,
            "rate": RATE,
            "partwhole": PART_WHOLE,
        }[form]
        changed = any(holding.changes for holding in holdings)
        return self._fill(wordings, holdings, number, self.draws.pick(NOW) if changed else "")

    def ask(self, root: Finding, *, timed: bool) -> str:
        wordings = {
            "container": paper.ASK_CONTAINER,
            "comparison": paper.ASK_COMPARISON,
            "partwhole": ASK_TOTAL,
        }[root.form]
        return self._fill(wordings, root.holdings, 0, "In the end, " if timed else "")

    def conclude(self, finding: Finding) -> tuple[str, str]:
        """A step as a sentence, and in short, as in the paper's families."""
        first, last = finding.holdings[0], finding.holdings[-1]
        a, b = self.names[first.person], self.names[last.person]
        equation = f"{finding.expression} = {finding.quantity}"
        items = self.items[first.item].counted(finding.quantity)
        if finding.form == "container":
            has = "now has" if first.changes else "has"
            return f"So {a} {has} {equation} {items}.", f"{a}: {equation}"
        if finding.form == "earlier":
            return f"So before that, {a} had {equation} {items}.", f"{a}: {equation}"
        if finding.form == "comparison":
            return f"So {a} has {equation} more {items} than {b}.", f"{a} - {b}: {equation}"
        return f"So {a} and {b} together have {equation} {items}.", f"total: {equation}"

    def equations(self, fact: Fact) -> list[str]:
        if fact.form != "exchange":
            return [self._equation(fact)]
        sides = (fact._replace(form="gives"), Fact("gets", fact.holdings[::-1], fact.number))
        return list(map(self._equation, sides))

    def _equation(self, fact: Fact) -> str:
        first, *rest = map(self._variable, fact.holdings)
        if fact.form == "container":
            return f"{first} = {fact.number}"
        if fact.form == "partwhole":
            return f"{first} = {' + '.join(rest)}"
        if fact.form == "comp_eq":
            return f"{first} - {rest[0]} = {rest[1]} - {rest[2]}"
        sign = {"rate": "*", "gives": "-"}.get(fact.form, "+")
        return f"{first} = {rest[0]} {sign} {fact.number}"

    def query(self, root: Finding) -> str:
        sign = " - " if root.form == "comparison" else " + "
        return sign.join(map(self._variable, root.holdings))

    def _variable(self, holding: Holding) -> str:
        words = f"{self.names[holding.person]} {self.items[holding.item].many}".lower().split()
        return "_".join([*words, str(holding.changes)] if holding.changes else words)

    def _fill(
        self, wordings: Sequence[str], holdings: Sequence[Holding], number: int, opening: str = ""
    ) -> str:
        template = self.draws.pick(wordings)
        if opening:
            template = opening + template[0].lower() + template[1:]
        names = [self.names[holding.person] for holding in holdings]
        item, other = self.items[holdings[0].item], self.items[holdings[-1].item]
        return template.format(
            **dict(zip("abcd", names, strict=False)),
            rest=f"{', '.join(names[1:-1])} and {names[-1]}",
            n=number,
            items=item.counted(number),
            all_items=item.many,
            others=other.counted(number),
            all_others=other.many,
            other=other.one,
        )
