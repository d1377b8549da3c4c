"""Draw a game: rules that leave a few dozen solutions, and arrangements that narrowly fail."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lm_eval_tasks.generators.ar_lsat import statements as s
from lm_eval_tasks.generators.ar_lsat.search import Board, Search
from lm_eval_tasks.generators.ar_lsat.statements import Arrangement, Form, Rule, Statement, Table
from lm_eval_tasks.generators.draws import Draws

Kind = Literal["ordering", "assignment", "selection"]

MIN_RULES = 3
MIN_SOLUTIONS = 8
SOLUTIONS_PER_PERSON = 6
MISSES_TRIED_PER_PERSON = 30
COUNTED = 4
"""A "how many" question counts among this many people, so a group must be able to take all."""


@dataclass(frozen=True)
class Grammar:
    rules: tuple[Form | None, ...]
    """Each as often as it should be drawn. None stands for "if ..., then ..."."""
    clauses: tuple[Form, ...]
    """The parts of an "if ..., then ..."."""
    conditions: tuple[Form, ...]
    """What a question can suppose."""
    options: tuple[Form, ...]


GRAMMARS: dict[Kind, Grammar] = {
    "ordering": Grammar(
        rules=(
            *[s.BEFORE] * 4,
            *[s.JUST_BEFORE, s.ADJACENT, s.GAP, None] * 2,
            *(s.GAP, s.AT, s.NOT_AT, s.NOT_ADJACENT),
        ),
        clauses=(s.BEFORE, s.BEFORE, s.AT),
        conditions=(s.AT, s.BEFORE, s.JUST_BEFORE),
        options=(s.AT, s.NOT_AT, s.BEFORE, s.JUST_BEFORE),
    ),
    "assignment": Grammar(
        rules=(*[s.TOGETHER, s.APART, s.ONE_AT, None] * 2, s.APART, s.SOME_AT, s.NOT_AT, None),
        clauses=(s.AT, s.AT, s.NOT_AT),
        conditions=(s.AT, s.TOGETHER),
        options=(s.AT, s.NOT_AT, s.TOGETHER, s.APART, s.SOME_AT),
    ),
    "selection": Grammar(
        rules=(*[None] * 6, *[s.SOME, s.NOT_BOTH] * 2, s.ONE, s.BOTH_OR_NEITHER),
        clauses=(s.IN, s.IN, s.OUT),
        conditions=(s.IN, s.OUT),
        options=(s.IN, s.OUT, s.BOTH, s.NEITHER, s.WITHOUT, s.SOME, s.NOT_BOTH),
    ),
}

# Where each rule of a selection names two people, propagation finds all that follows from them.
_RICH_SELECTION = replace(
    GRAMMARS["selection"],
    rules=(*[None] * 7, s.SOME, s.NOT_BOTH, s.ONE, s.ONE, s.BOTH_OR_NEITHER),
    clauses=(s.IN, s.IN, s.OUT, s.OUT, s.BOTH, s.NEITHER, s.SOME, s.NOT_BOTH, s.ONE),
)
RICH_SELECTION_FROM = 7
"""From so many people on, generator 2 uses those rules, and says exactly how many are chosen."""


@dataclass(frozen=True)
class Game:
    kind: Kind
    board: Board
    rules: Sequence[Rule]
    solutions: Sequence[Arrangement]
    """All of them, sorted."""
    misses: Sequence[Sequence[Arrangement]]
    """For each rule, some arrangements that break it and no other."""


def board_of(kind: Kind, people: int, generator: int) -> Board:
    if kind == "ordering":
        return Board(people, ((1, 1),) * people)
    if kind == "selection":
        chosen = (people // 2 - 1, max(COUNTED, people // 2 + 1))
        if generator > 1 and people >= RICH_SELECTION_FROM:
            chosen = (people // 2, people // 2)
        return Board(people, ((0, people), chosen))
    groups = 3 if people < 13 else 4
    sizes = (people // groups - 1, max(COUNTED, -(-people // groups)))
    return Board(people, (sizes,) * groups)


def draw_game(draws: Draws, kind: Kind, people: int, generator: int) -> Game | None:
    """A game in which every rule is needed, or None if the draw left too little to ask about."""
    board = board_of(kind, people, generator)
    rich = generator > 1 and kind == "selection" and people >= RICH_SELECTION_FROM
    grammar = _RICH_SELECTION if rich else GRAMMARS[kind]
    hidden = _arrangement(draws, board)
    rules: list[Rule] = []
    with Search(board) as search:
        most = SOLUTIONS_PER_PERSON * people
        while len(rules) < max(MIN_RULES, 2 * people // 3) or search.has_over(most):
            rule = _true_rule(draws, grammar, board, hidden, rules)
            if rule is None:
                return None
            rules.append(rule)
            search.add(rule)
        solutions = sorted(search.solutions)
        if len(solutions) < MIN_SOLUTIONS:
            return None
        rules = draws.shuffled(search.needed(rules))
    if len(rules) < MIN_RULES:
        return None
    return Game(kind, board, rules, solutions, _misses(draws, board, rules, solutions))


def _arrangement(draws: Draws, board: Board) -> Arrangement:
    slots = [slot for slot, (least, _) in enumerate(board.sizes) for _ in range(least)]
    spare = [slot for slot, (least, most) in enumerate(board.sizes) for _ in range(most - least)]
    return tuple(draws.shuffled(slots + draws.sample(spare, board.people - len(slots))))


def _true_rule(
    draws: Draws, grammar: Grammar, board: Board, hidden: Arrangement, rules: Sequence[Rule]
) -> Rule | None:
    """A rule that `hidden` obeys, about other people than any one earlier rule."""
    taken = {rule.people for rule in rules}
    for _ in grammar.rules:
        form = draws.pick(grammar.rules)
        for _ in range(4 * board.people):
            a, b, c, d = draws.sample(range(board.people), 4)
            if form:
                rule = Rule(_statement(draws, form, board, a, b))
            else:
                then, premise = draws.pick(grammar.clauses), draws.pick(grammar.clauses)
                rule = Rule(
                    _statement(draws, then, board, a, b), _statement(draws, premise, board, c, d)
                )
            if rule.holds(hidden) and rule.people not in taken:
                return rule
    return None


def _statement(draws: Draws, form: Form, board: Board, a: int, b: int) -> Statement:
    number = draws.pick(form.numbers(board.slots))
    return Statement(form, a, a if form.people == "one" else b, number)


def _misses(
    draws: Draws, board: Board, rules: Sequence[Rule], solutions: Sequence[Arrangement]
) -> list[list[Arrangement]]:
    """Solutions with two people swapped or one moved, by the one rule that this breaks."""
    changed: dict[Arrangement, None] = {}
    movable = any(least < most for least, most in board.sizes)
    for _ in range(MISSES_TRIED_PER_PERSON * board.people):
        slots = list(draws.pick(solutions))
        a, b = draws.below(board.people), draws.below(board.people)
        if movable and draws.coin():
            slots[a] = draws.below(board.slots)
            sizes = Counter(slots)
            if not all(low <= sizes[n] <= high for n, (low, high) in enumerate(board.sizes)):
                continue
        else:
            slots[a], slots[b] = slots[b], slots[a]
        changed[tuple(slots)] = None
    table = Table(list(changed), board.slots)
    everywhere = (1 << len(changed)) - 1
    broken = [
        (table.where(rule.premise) if rule.premise else everywhere) & ~table.where(rule.then)
        for rule in rules
    ]
    once = twice = 0
    for bits in broken:
        once, twice = once | bits, twice | (once & bits)
    return [table.members(bits & ~twice) for bits in broken]
