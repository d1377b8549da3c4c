"""The mixed family: several proof trees of one size are told at once, and one of them is asked."""

from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.distractors import scatter
from lm_eval_tasks.generators.mathgap.families import Style
from lm_eval_tasks.generators.mathgap.mixed.trees import ITEMS, Cast, Fact, Finding, Grower, Holding
from lm_eval_tasks.generators.mathgap.mixed.wording import Writer
from lm_eval_tasks.generators.mathgap.vocabulary import (
    CONTENTS,
    GOODS,
    HOLDERS,
    OBJECTS,
    draw_names,
)

TREES = 3
PEOPLE_PER_STEP = 1.4
_UNRELATED = [item for item in OBJECTS + GOODS if item not in HOLDERS + CONTENTS]


def write_mixed(key: str, steps: int, style: Style) -> dict[str, Any]:
    draws = Draws(key)
    cast = Cast(draws, 2 + int(PEOPLE_PER_STEP * steps))
    grower = Grower(draws, cast, style.numbers)
    # The asked tree is drawn after all are grown, so nothing but the question sets it apart.
    trees = draws.shuffled([grower.tree(steps) for _ in range(TREES)])
    lines, depth = trees[0]
    root = lines[-1]
    assert isinstance(root, Finding)

    items = [draws.pick(HOLDERS), *draws.sample(CONTENTS, len(ITEMS) - 1), *_UNRELATED]
    writer = Writer(draws, draw_names(draws, cast.people, 0), items)
    stated = [[line for line in tree if isinstance(line, Fact)] for tree, _ in trees]
    facts = [grower.opening, *_interleaved(draws, stated)]
    sentences = {fact: writer.state(fact) for fact in facts}
    question = writer.ask(root, timed=any(fact.form in ("gives", "gets") for fact in facts))
    findings = {line: writer.conclude(line) for line in lines if isinstance(line, Finding)}
    trace = [
        sentences[line] if isinstance(line, Fact) else findings[line][0]
        for line in (grower.opening, *lines)
    ]

    # These draws come last, so that they change nothing above.
    extras = _unrelated_facts(draws, cast.people, style)
    sentences |= {fact: writer.state(fact) for fact in extras}
    facts = scatter(draws, facts, extras)
    equations = [f"{writer.equation(fact)} ::: {sentences[fact]}" for fact in facts]
    query = f"{writer.query(root)} ::: {question}"
    return {
        "depth": depth,
        "width": 1 + len(stated[0]),
        "problem": " ".join([*map(sentences.__getitem__, facts), question]),
        "reasoning_trace": " ".join(trace),
        "answer": root.quantity,
        "steps": [step for _, step in findings.values()],
        "program": "\n".join(["Equations:", *equations, "Query:", query]),
    }


def _interleaved(draws: Draws, trees: Sequence[Sequence[Fact]]) -> list[Fact]:
    """Each tree keeps its own order, which is that of time."""
    pending = [iter(tree) for tree in trees]
    turns = [number for number, tree in enumerate(trees) for _ in tree]
    return [next(pending[number]) for number in draws.shuffled(turns)]


def _unrelated_facts(draws: Draws, people: int, style: Style) -> list[Fact]:
    """What the `distractors` setting adds: holdings of items that no tree is about."""
    facts = []
    for pair in draws.sample(range(people * len(_UNRELATED)), style.distractors):
        held = Holding(pair % people, len(ITEMS) + pair // people, draws.between(*style.numbers))
        facts.append(Fact("container", (held,), held.quantity))
    return facts
