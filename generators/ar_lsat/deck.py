"""Which questions are asked about a game, and the search for games that can carry them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from lm_eval_tasks.generators.ar_lsat.games import Game, Kind, draw_game
from lm_eval_tasks.generators.ar_lsat.hard_questions import HardAsker
from lm_eval_tasks.generators.ar_lsat.questions import Aim, Modality, Question
from lm_eval_tasks.generators.draws import Draws

SPLIT_SHARES = {5: 0.0, 6: 0.0, 7: 0.5, 8: 0.65, 9: 0.75, 10: 0.82, 11: 0.88, 12: 0.94}
"""By level, the questions that are to need a case split. Above these levels all are."""
PATIENCE = 12
"""After so many games, a question that none could carry gives way to any other."""

Ask = Callable[[HardAsker, Aim], Question | None]


class Wish(NamedTuple):
    ask: Ask
    needs_split: bool = False


def _which(modality: Modality, *, supposing: bool) -> Ask:
    return lambda asker, aim: asker.which(modality, aim, supposing=supposing)


_COMMONEST = _which("must", supposing=True)
_IN_TURN: tuple[Ask, ...] = (
    HardAsker.acceptable,
    _which("could", supposing=False),
    _COMMONEST,
    _which("cannot", supposing=False),
    HardAsker.how_many,
    _which("could", supposing=True),
    _which("must", supposing=False),
    _which("cannot", supposing=True),
    HardAsker.earliest_or_latest,
)
_FIFTH: tuple[Ask, ...] = (
    *(HardAsker.substitution, HardAsker.complete_list, _COMMONEST, HardAsker.how_many),
    *(HardAsker.substitution, HardAsker.complete_list, _COMMONEST, HardAsker.earliest_or_latest),
    *(HardAsker.substitution, HardAsker.complete_list, _COMMONEST, _COMMONEST, _COMMONEST),
)


def _any(asker: HardAsker, aim: Aim) -> Question | None:
    asks = [ask for ask in _IN_TURN[1:-1] if ask is not HardAsker.how_many]
    asks.append(HardAsker.partial if asker.needs_split else HardAsker.acceptable)
    return next(filter(None, (ask(asker, aim) for ask in asks)), None)


def every_kind_in_turn(kind: Kind, first: int) -> list[Wish]:
    """Generator 1. Only an ordering has an earliest and a latest."""
    asks = _IN_TURN if kind == "ordering" else _IN_TURN[:-1]
    first %= len(asks)
    return [Wish(ask) for ask in asks[first:] + asks[:first]]


def as_in_the_test(draws: Draws, kind: Kind, level: int, turn: int) -> list[Wish]:
    """An arrangement, a could, a must and a cannot question, and one more."""
    splits = [draws.unit() < SPLIT_SHARES.get(level, 1) for _ in range(5)]
    fifth = _FIFTH[turn % len(_FIFTH)]
    modalities: tuple[Modality, ...] = ("could", "must", "cannot")
    asks = [
        # A whole arrangement is checked rule by rule, so it cannot need a split.
        HardAsker.partial if splits[0] else HardAsker.acceptable,
        *(_which(modality, supposing=draws.below(3) > 0) for modality in modalities),
        _COMMONEST if fifth is HardAsker.earliest_or_latest and kind != "ordering" else fifth,
    ]
    return draws.shuffled(list(map(Wish, asks, splits)))


def deal(
    draws: Draws, kind: Kind, level: int, generator: int, wishes: list[Wish], aims: Sequence[Aim]
) -> Iterator[tuple[Game, list[Question]]]:
    """A question for each aim. Where a game lacks the options for one, another takes over."""
    asked = 0
    for tried in count():
        if asked == len(aims):
            return
        if generator > 1 and tried == PATIENCE:
            wishes = [wish._replace(ask=_any) for wish in wishes]
        while not (game := draw_game(draws, kind, level, generator)):
            pass
        asker, questions = HardAsker(draws, game), []
        for wish in list(wishes):
            asker.needs_split = wish.needs_split
            if asked < len(aims) and (question := wish.ask(asker, aims[asked])):
                questions.append(question)
                wishes.remove(wish)
                asked += 1
                if wish.ask is _any:  # or it might ask the same again
                    break
        # Generator 1 drew the words of a game even if it asked nothing about it.
        if questions or generator == 1:
            yield game, questions
