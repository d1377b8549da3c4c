"""Put logical forms into words."""

from collections.abc import Sequence
from dataclasses import dataclass

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.forms import (
    Comparison,
    CompEq,
    Conclusion,
    Container,
    Fact,
    Step,
    Transfer,
)
from lm_eval_tasks.generators.mathgap.vocabulary import Item

# In a comparison `a` has more than `b`, and `c` more than `d`. In a transfer `a` gives to `b`.
CONTAINER = (
    "{a} has {n} {items}.",
    "{a} owns {n} {items}.",
    "{a} has exactly {n} {items}.",
)
OPENING = (
    "At first, {a} has {n} {items}.",
    "{a} starts with {n} {items}.",
    "In the beginning, {a} owns {n} {items}.",
)
COMPARISON = (
    "{a} has {n} more {items} than {b}.",
    "{b} has {n} fewer {items} than {a}.",
    "{a} owns {n} more {items} than {b} does.",
    "{b} owns {n} fewer {items} than {a} does.",
)
TRANSFER = (
    "Then {a} gives {b} {n} {items}.",
    "Next, {a} gives {n} {items} to {b}.",
    "Then {b} gets {n} {items} from {a}.",
    "After that, {b} receives {n} {items} from {a}.",
)
COMP_EQ = (
    "However many more {items} {c} has than {d}, {a} has exactly that many more than {b}.",
    "However many fewer {items} {d} has than {c}, {b} has exactly that many fewer than {a}.",
    "{a} has more {items} than {b} by the same amount that {c} has more than {d}.",
    "{b} has fewer {items} than {a} by the same amount that {d} has fewer than {c}.",
)
ASK_CONTAINER = (
    "How many {items} does {a} have?",
    "How many {items} does {a} own?",
    "What is the number of {items} that {a} has?",
)
ASK_ENDING = (
    "How many {items} does {a} have in the end?",
    "In the end, how many {items} does {a} own?",
)
ASK_COMPARISON = (
    "How many more {items} does {a} have than {b}?",
    "How many fewer {items} does {b} have than {a}?",
)
ASK_WHOLE = (
    "How many {items} do these people have in total?",
    "Altogether, how many {items} do these people own?",
)


@dataclass(frozen=True)
class Writer:
    draws: Draws
    names: Sequence[str]
    timed: bool
    """Whether holdings change, so that sentences have to say when they hold."""

    def state(self, fact: Fact, item: Item) -> str:
        pick, names = self.draws.pick, self.names
        if isinstance(fact, CompEq):
            return pick(COMP_EQ).format(
                a=names[fact.richer],
                b=names[fact.poorer],
                c=names[fact.like.richer],
                d=names[fact.like.poorer],
                items=item.many,
            )
        n, items = fact.quantity, item.counted(fact.quantity)
        if isinstance(fact, Container):
            template = pick(OPENING if self.timed else CONTAINER)
            return template.format(a=names[fact.agent], n=n, items=items)
        if isinstance(fact, Transfer):
            a, b = names[fact.sender], names[fact.receiver]
            return pick(TRANSFER).format(a=a, b=b, n=n, items=items)
        return pick(COMPARISON).format(a=names[fact.richer], b=names[fact.poorer], n=n, items=items)

    def ask(self, asked: Conclusion, item: Item) -> str:
        pick, names = self.draws.pick, self.names
        if isinstance(asked, Container):
            template = pick(ASK_ENDING if self.timed else ASK_CONTAINER)
            return template.format(a=names[asked.agent], items=item.many)
        if isinstance(asked, Comparison):
            a, b = names[asked.richer], names[asked.poorer]
            return pick(ASK_COMPARISON).format(a=a, b=b, items=item.many)
        return pick(ASK_WHOLE).format(items=item.many)

    def conclude(self, step: Step, item: Item) -> tuple[str, str]:
        """A step as a sentence, and in short: `Ada: 9 - 5 = 4`, `Ada - Ben: 7 - 4 = 3`."""
        found, names = step.conclusion, self.names
        equation, items = f"{step.expression} = {found.quantity}", item.counted(found.quantity)
        if isinstance(found, Container):
            a, has = names[found.agent], "now has" if self.timed else "has"
            return f"So {a} {has} {equation} {items}.", f"{a}: {equation}"
        if isinstance(found, Comparison):
            a, b = names[found.richer], names[found.poorer]
            return f"So {a} has {equation} more {items} than {b}.", f"{a} - {b}: {equation}"
        return f"So together they have {equation} {items}.", f"total: {equation}"
