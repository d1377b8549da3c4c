"""The mixed family: several proof trees of one size are told at once, and one of them is asked."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.distractors import scatter
from lm_eval_tasks.generators.mathgap.families import Style
from lm_eval_tasks.generators.mathgap.mixed.timed import TimedGrower
from lm_eval_tasks.generators.mathgap.mixed.trees import (
    ITEMS,
    Cast,
    Fact,
    Finding,
    Grower,
    Holding,
    Tree,
)
from lm_eval_tasks.generators.mathgap.mixed.wording import IN_ORDER, TRANSFERS, Writer, as_earlier
from lm_eval_tasks.generators.mathgap.vocabulary import (
    CONTENTS,
    GOODS,
    HOLDERS,
    OBJECTS,
    draw_names,
)

TREES = 3
LOOKALIKES = 1 / 3
"""The least share of the irrelevant facts that have only the real tree's people and items."""


def write_mixed(key: str, steps: int, style: Style, generator: int) -> dict[str, Any]:
    draws = Draws(key)
    people, opening, trees = _forest(draws, steps, style, Grower if generator == 1 else TimedGrower)
    lines, depth, _ = trees[0]
    root = lines[-1]
    assert isinstance(root, Finding)

    items = [draws.pick(HOLDERS), *draws.sample(CONTENTS, len(ITEMS) - 1)]
    unrelated = [item for item in OBJECTS + GOODS if item not in items]
    writer = Writer(draws, draw_names(draws, people, 0), items + unrelated)
    stated = [tree.facts for tree in trees]
    facts = [opening, *_interleaved(draws, stated)]
    sentences = {fact: writer.state(fact) for fact in facts}
    question = writer.ask(root, timed=any(fact.form in TRANSFERS for fact in facts))
    findings = {line: writer.conclude(line) for line in lines if isinstance(line, Finding)}
    trace = [
        sentences[line] if isinstance(line, Fact) else findings[line][0]
        for line in (opening, *lines)
    ]
    for at, line in enumerate(lines):
        if line.form == "earlier":  # the sentence before it is a transfer that is undone
            trace[at] = as_earlier(trace[at])

    # These draws come last, so that they change nothing above.
    extras = _unrelated_facts(draws, people, len(unrelated), style)
    sentences |= {fact: writer.state(fact) for fact in extras}
    facts = scatter(draws, facts, extras)
    equations = [f"{code} ::: {sentences[f]}" for f in facts for code in writer.equations(f)]
    convention = [IN_ORDER] if generator > 1 else []
    query = f"{writer.query(root)} ::: {question}"
    return {
        "depth": depth,
        "width": 1 + len(stated[0]),
        "problem": " ".join([*convention, *map(sentences.__getitem__, facts), question]),
        "reasoning_trace": " ".join(trace),
        "answer": root.quantity,
        "steps": [step for _, step in findings.values()],
        "program": "\n".join(["Equations:", *equations, "Query:", query]),
    }


def _forest(
    draws: Draws, steps: int, style: Style, kind: type[Grower]
) -> tuple[int, Fact, list[Tree]]:
    """The number of people, the opening fact, and the trees, with the one to ask first."""
    while True:
        cast = Cast(draws, steps + 1)
        grower = kind(draws, cast, style.numbers)
        trees = draws.shuffled([grower.tree(steps) for _ in range(TREES)])
        # One step names so few people and items that there is seldom more to say of them.
        if steps == 1 or _share_of_lookalikes(grower.opening, trees) >= LOOKALIKES:
            return cast.people, grower.opening, trees


def _share_of_lookalikes(opening: Fact, trees: Sequence[Tree]) -> float:
    real = [held for fact in (opening, *trees[0].facts) for held in fact.holdings]
    people, items = {held.person for held in real}, {held.item for held in real}
    return fmean(
        all(held.person in people and held.item in items for held in fact.holdings)
        for tree in trees[1:]
        for fact in tree.facts
    )


def _interleaved(draws: Draws, trees: Sequence[Sequence[Fact]]) -> list[Fact]:
    """Each tree keeps its own order, which is that of time."""
    pending = [iter(tree) for tree in trees]
    turns = [number for number, tree in enumerate(trees) for _ in tree]
    return [next(pending[number]) for number in draws.shuffled(turns)]


def _unrelated_facts(draws: Draws, people: int, items: int, style: Style) -> list[Fact]:
    """What the `distractors` setting adds: holdings of items that no tree is about."""
    facts = []
    for pair in draws.sample(range(people * items), style.distractors):
        held = Holding(pair % people, len(ITEMS) + pair // people, draws.between(*style.numbers))
        facts.append(Fact("container", (held,), held.quantity))
    return facts
