"""Short stories in three arms that differ in one sentence, so that an answer shows a fallacy.

In `valid` that sentence completes the proof. In `lure` it only seems to, and in `gap` it has the
same form but names something else, so that it plainly does not. Every other step is a plain rule
that is used forwards, and so tempts nobody.
"""

from collections.abc import Callable, Iterator
from itertools import cycle, groupby, pairwise
from typing import Any, NamedTuple

from lm_eval_tasks.generators import folio, three_way
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio import wording
from lm_eval_tasks.generators.folio.vocabulary import ACTIVITIES, RELATIONS
from lm_eval_tasks.generators.folio.wording import Literal, Phrase, Statement, just
from lm_eval_tasks.generators.levels import check_range

VERSION = 1
LEVELS = (3,)
COUNT = 40
MAX_LEVEL = 50
ARMS = ("valid", "lure", "gap")
_BY_VERB = [list(own) for _, own in groupby(ACTIVITIES, lambda activity: activity[0].split()[0])]


class _Words(NamedTuple):
    """What the step in question may name. The subject is known to have `start` and `also`."""

    start: Literal
    end: Literal
    also: Literal
    one: Literal
    other: Literal
    unknown: Literal
    stranger: Literal
    relation: str


class Fallacy(NamedTuple):
    does: str
    """As said of a model that commits it."""
    arms: Callable[[_Words], tuple[Any, Any, Any]]
    """The parts of its sentence in each arm."""
    sentence: Callable[[Any, Draws], Statement]
    signs: tuple[bool | None, bool | None] = (None, None)
    """Of the step's start and end, where the fallacy settles them."""


def _if_then(parts: tuple[Phrase | Literal, Phrase | Literal], draws: Draws) -> Statement:
    condition, result = (just(part) if isinstance(part, Literal) else part for part in parts)
    return wording.implication(condition, result, draws)


def _each_either(parts: tuple[Literal, Literal, bool], draws: Draws) -> Statement:
    *sides, exclusive = parts
    return wording.everyone(wording.either(draws.shuffled(sides), exclusive=exclusive), draws)


def _all_or_some(parts: tuple[Literal, Literal, bool], draws: Draws) -> Statement:
    start, end, of_all = parts
    return _if_then((start, end), draws) if of_all else wording.some(start, end)


def _like(literal: Literal, model: Literal) -> Literal:
    return literal._replace(sign=model.sign)


def _forks(w: _Words) -> tuple[Any, Any, Any]:
    pairs = ((w.one, w.other), (w.one, w.unknown), (w.stranger, w.unknown))
    valid, lure, gap = ((w.start, wording.either(pair)) for pair in pairs)
    return valid, lure, gap


def _conjunctions(w: _Words) -> tuple[Any, Any, Any]:
    pairs = ((w.start, w.also), (w.start, w.unknown), (_like(w.stranger, w.start), w.unknown))
    valid, lure, gap = ((wording.all_of(pair), w.end) for pair in pairs)
    return valid, lure, gap


FALLACIES = {
    "converse": Fallacy(
        "affirms the consequent",
        lambda w: ((w.start, w.end), (w.end, w.start), (w.end, _like(w.stranger, w.start))),
        _if_then,
    ),
    "inverse": Fallacy(
        "denies the antecedent",
        lambda w: ((w.start, w.end), (~w.start, ~w.end), (w.stranger, ~w.end)),
        _if_then,
        (False, False),
    ),
    "negation": Fallacy(
        'overlooks a "not"',
        lambda w: ((w.start, w.end), (~w.start, w.end), (~_like(w.stranger, w.start), w.end)),
        _if_then,
    ),
    "conjunct": Fallacy("takes one of two conditions for both", _conjunctions, _if_then),
    "case": Fallacy("closes one case of two", _forks, _if_then),
    "disjunct": Fallacy(
        'takes an inclusive "or" as exclusive',
        lambda w: ((w.start, ~w.end, True), (w.start, ~w.end, False), (w.stranger, ~w.end, False)),
        _each_either,
        (True, False),
    ),
    "quantifier": Fallacy(
        'takes "some" for "all"',
        lambda w: ((w.start, w.end, True), (w.start, w.end, False), (w.stranger, w.end, False)),
        _all_or_some,
        (True, True),
    ),
    "witness": Fallacy(
        "gives the subject what holds of a related person",
        lambda w: (
            (w.start, w.end),
            (w.start, wording.related(w.relation, w.end)),
            (w.start, wording.related(w.relation, _like(w.stranger, w.end))),
        ),
        _if_then,
    ),
}
PER_COUNT = len(FALLACIES) * len(ARMS)


def check_level(level: int) -> None:
    check_range(level, 1, MAX_LEVEL, "the steps of a story")


def token_budget(level: int) -> int:
    return folio.token_budget(level)


def program_budget(level: int) -> int:
    return 768 + 96 * level


def generate_problem(level: int, *, seed: int = 0, index: int = 0) -> dict[str, Any]:
    """Three in a row are one triplet, and the triplets take the fallacies in turn."""
    check_level(level)
    triplet, arm = divmod(index, len(ARMS))
    number, turn = divmod(triplet, len(FALLACIES))
    name, fallacy = list(FALLACIES.items())[turn]
    draws = Draws("fallacies", VERSION, seed, level, triplet)
    fresh, at = _literals(draws), draws.below(level)
    if name == "inverse":  # with a step after it, whoever overlooks "not" would reach the bait too
        at = level - 1
    chain = [next(fresh)._replace(sign=draws.below(3) > 0) for _ in range(at)]
    signs = (draws.below(3) > 0 if sign is None else sign for sign in fallacy.signs)
    chain += [next(fresh)._replace(sign=sign) for sign in signs]
    words = _Words._make([*chain[at:], *(next(fresh) for _ in range(5)), draws.pick(RELATIONS)])
    chain += [next(fresh)._replace(sign=draws.below(3) > 0) for _ in range(level - 1 - at)]

    subject = draws.pick(three_way.NAMES)
    links = [link for step, link in enumerate(pairwise(chain)) if step != at]
    links += [(words.one, words.end), (words.other, words.end)] * (name == "case")
    premises = [_if_then(link, draws) for link in links]
    premises += [wording.about_person(subject, [fact]) for fact in (chain[0], words.also)]
    # Draws of its own, so that the arms share every other one.
    premises.append(fallacy.sentence(fallacy.arms(words)[arm], Draws(draws.unit())))
    premises = draws.shuffled(premises)

    bait = (number + turn + seed) % 2
    conclusion = wording.about_person(subject, [~chain[-1] if bait else chain[-1]])
    return {
        "id": f"fallacies-s{seed}-{level}-{index}",
        "level": level,
        "fallacy": name,
        "arm": ARMS[arm],
        "triplet": f"{name}-s{seed}-{level}-{number}",
        **folio.posed(premises, conclusion, three_way.UNDECIDED if arm else bait),
        "bait": three_way.LETTERS[bait],
    }


def _literals(draws: Draws) -> Iterator[Literal]:
    """No eight in a row share a verb."""
    for activities in cycle([draws.shuffled(own) for own in draws.shuffled(_BY_VERB)]):
        yield Literal(*activities.pop(), True)
