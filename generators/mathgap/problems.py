"""Whole problems, and the examples that go before them."""

from typing import Any

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import LATEST, check_generator
from lm_eval_tasks.generators.mathgap.distractors import irrelevant_facts, scatter
from lm_eval_tasks.generators.mathgap.families import (
    FAMILIES,
    PAPER_STYLE,
    Style,
    check_examples,
    check_request,
    range_levels,
)
from lm_eval_tasks.generators.mathgap.forms import Step, depth_of, post_order
from lm_eval_tasks.generators.mathgap.mixed import write_mixed
from lm_eval_tasks.generators.mathgap.trees import Builder
from lm_eval_tasks.generators.mathgap.vocabulary import (
    Item,
    draw_names,
    draw_topic,
    unrelated_items,
)
from lm_eval_tasks.generators.mathgap.wording import Writer

VERSION = 1


def generate_problem(
    family: str,
    level: int,
    *,
    seed: int = 0,
    index: int = 0,
    style: Style = PAPER_STYLE,
    generator: int = LATEST,
) -> dict[str, Any]:
    """Problem number `index` of a level.

    `order` and `distractors` leave its facts, words and answer as they are, so runs that differ
    in those can be compared problem by problem. Only the mixed family has a second `generator`.
    """
    check_request(family, [level], style)
    check_generator(generator)
    key = _key(family, level, seed, index)
    if family == "mixed":
        written = write_mixed(
            key if generator == 1 else f"{key}/{generator}", level, style, generator
        )
    else:
        written = _write(key, family, level, style)
    return {
        "id": f"mathgap-s{seed}-{family}-{level}-{index}",
        "family": family,
        "level": level,
        **written,
    }


def draw_examples(
    family: str,
    level: int,
    regime: str,
    shots: int,
    *,
    seed: int = 0,
    index: int = 0,
    style: Style = PAPER_STYLE,
) -> list[dict[str, Any]]:
    """Fresh examples for one test problem. None counts the same item, so none can be it."""
    check_request(family, [level], style)
    check_examples(family, regime, shots)
    key = _key(family, level, seed, index)
    tested, _ = draw_topic(Draws(key), category=family == "partwhole")
    levels: list[int | None] = [None if regime == "primitive" else level] * shots
    if regime == "range":
        draws, shown = Draws(key, regime), range_levels(FAMILIES[family], level)
        more = [draws.pick(shown) for _ in range(shots - len(shown))]
        levels = [*draws.sample(shown + more, shots)]
    return [
        _write(f"{key}/{regime}/{shot}", family, example_level, style, unlike=tested)
        for shot, example_level in enumerate(levels)
    ]


def _key(family: str, level: int, seed: int, index: int) -> str:
    return f"mathgap/{VERSION}/{seed}/{family}/{level}/{index}"


def _write(
    key: str, family: str, level: int | None, style: Style, unlike: Item | None = None
) -> dict[str, Any]:
    """A problem of `level`, or the family's primitive if that is None."""
    spec, draws = FAMILIES[family], Draws(key)
    category, timed = family == "partwhole", family == "transfer"
    bare, topic = draw_topic(draws, category=category, unlike=unlike)
    builder = Builder(draws, style.numbers)
    if level is not None:
        assert spec.build is not None, "each of the paper's families has one"
        root = spec.build(builder, level)
    else:
        assert spec.primitive is not None, "check_examples refuses this"
        root = spec.primitive(builder)
    names = draw_names(Draws(key, "names"), builder.people, style.distractors)
    writer = Writer(draws, names, timed)

    facts, trace, steps = [], [], []
    for node in post_order(root):
        if isinstance(node, Step):
            sentence, step = writer.conclude(node, topic.whole)
            steps.append(step)
        else:
            sentence = writer.state(node, draws.pick(topic.parts) if category else topic.whole)
            facts.append(sentence)
        trace.append(sentence)
    question = writer.ask(root.conclusion, topic.whole)
    width = len(facts)

    # These draws come last, so that they change nothing above.
    if spec.measure == "distance" and level:
        facts.insert(0, facts.pop(level))
    if style.distractors:
        others = unrelated_items(bare, category=category)
        extras = irrelevant_facts(draws, style, builder.people, topic, others, timed=timed)
        facts = scatter(draws, facts, [writer.state(*extra) for extra in extras])
    if style.order == "shuffled" and spec.shuffles:
        facts = draws.shuffled(facts)
    return {
        "depth": depth_of(root),
        "width": width,
        "problem": " ".join([*facts, question]),
        "reasoning_trace": " ".join(trace),
        "answer": root.conclusion.quantity,
        "steps": steps,
    }
