"""Irrelevant sentences: each is about a new person or another thing, so no proof can use it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.families import Style
from lm_eval_tasks.generators.mathgap.forms import Comparison, Container, Fact, Transfer
from lm_eval_tasks.generators.mathgap.vocabulary import Item, Topic

T = TypeVar("T")


def irrelevant_facts(
    draws: Draws, style: Style, people: int, topic: Topic, others: Sequence[Item], *, timed: bool
) -> Iterator[tuple[Fact, Item]]:
    """Facts to put among those of a problem. New people are numbered from `people` upwards."""
    # Nobody is said twice to hold the same thing, which could be a contradiction.
    pairs = draws.sample(range(people * len(others)), style.distractors)
    for stranger, pair in enumerate(pairs, people):
        person, other = pair % people, others[pair // people]
        number = draws.between(*style.numbers)
        if timed and draws.coin():
            # Person 0 is the one asked about.
            yield Transfer(stranger, draws.between(1, people - 1), number), topic.whole
        elif timed:
            sender, receiver = draws.shuffled((0, stranger))
            yield Transfer(sender, receiver, number), other
        elif topic.parts or draws.coin():
            # A total is over everybody, so part-whole problems get no new people.
            yield Container(person, number), other
        elif draws.coin():
            yield Container(stranger, number), topic.whole
        else:
            # The new person is the richer one, whose holding cannot come out negative.
            yield Comparison(stranger, person, number), topic.whole


def scatter(draws: Draws, sentences: Sequence[T], extras: Sequence[T]) -> list[T]:
    """Put `extras` in random places, keeping the order of `sentences` and their opening."""
    total = len(sentences) + len(extras)
    places = set(draws.sample(range(1, total), len(extras)))
    kept, added = iter(sentences), iter(extras)
    return [next(added if place in places else kept) for place in range(total)]
