"""Fresh LSAT logic games, in the shape of the official AR-LSAT items."""

from collections.abc import Iterable
from functools import lru_cache

from lm_eval_tasks.generators.ar_lsat import deck
from lm_eval_tasks.generators.ar_lsat.games import GRAMMARS, Game
from lm_eval_tasks.generators.ar_lsat.program import LETTERS, Coder
from lm_eval_tasks.generators.ar_lsat.questions import OPTIONS, Aim, Question
from lm_eval_tasks.generators.ar_lsat.solutions import worked_solution
from lm_eval_tasks.generators.ar_lsat.themes import THEMES, draw_names
from lm_eval_tasks.generators.ar_lsat.wording import Writer
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import LATEST, check_generator, check_range
from lm_eval_tasks.generators.three_way import Question as GameProblem

__all__ = [
    "COUNT",
    "LEVELS",
    "VERSION",
    "GameProblem",
    "check_level",
    "generate_problem",
    "program_budget",
    "token_budget",
]

VERSION = LATEST
MIN_LEVEL, MAX_LEVEL = 5, 16
# They differ modulo 5, so that the problems of one index have their answers in all five places.
LEVELS = (5, 7, 9, 11, 13)
COUNT = 40
QUESTIONS_PER_GAME = 5

_KINDS = tuple(GRAMMARS)


def check_level(level: int) -> None:
    check_range(level, MIN_LEVEL, MAX_LEVEL, "the number of people in a game")


def token_budget(level: int) -> int:
    """Room for a chain of thought that splits into cases for each option."""
    check_level(level)
    return 512 * level


def program_budget(level: int, generator: int = VERSION) -> int:
    """Room for the longest programs, which spell out five arrangements or five counts."""
    check_level(level)
    return 1024 + (128 if generator == 1 else 160) * level


def generate_problem(
    level: int, *, seed: int = 0, index: int = 0, generator: int = VERSION
) -> GameProblem:
    """Question number `index` of a level.

    The three kinds of game take turns, so questions that share a game are three apart.
    """
    check_level(level)
    check_generator(generator)
    run, within = divmod(index, len(_KINDS) * QUESTIONS_PER_GAME)
    number, turn = divmod(within, len(_KINDS))
    problem = _related_problems(level, seed, run, turn, generator)[number]
    return {**problem, "options": list(problem["options"])}


@lru_cache(maxsize=len(_KINDS) * MAX_LEVEL)
def _related_problems(
    level: int, seed: int, run: int, turn: int, generator: int
) -> list[GameProblem]:
    draws = Draws("ar_lsat", generator, seed, level, run, turn)
    kind = _KINDS[(level + turn) % len(_KINDS)]
    rounds = range(run * QUESTIONS_PER_GAME, (run + 1) * QUESTIONS_PER_GAME)
    indexes = [round_ * len(_KINDS) + turn for round_ in rounds]
    ids = [f"ar_lsat-s{seed}-{level}-{index}" for index in indexes]
    aims = [Aim(_place(level, seed, index, generator), draws.below(OPTIONS)) for index in indexes]
    if generator == 1:
        wishes = deck.every_kind_in_turn(kind, level + 3 * turn + rounds[0])
    else:
        wishes = deck.as_in_the_test(draws, kind, level, 2 * level + 3 * run + turn)
    problems: list[GameProblem] = []
    for game, questions in deck.deal(draws, kind, level, generator, wishes, aims):
        done = len(problems)
        asked = zip(ids[done:], questions, aims[done:], strict=False)
        problems += _write(draws, game, asked, generator)
    return problems


def _place(level: int, seed: int, index: int, generator: int) -> int:
    """Where the right option stands: once in each place for every five indexes."""
    block, within = divmod(index, OPTIONS)
    places = Draws("ar_lsat places", generator, seed, block).shuffled(range(OPTIONS))
    return (places[within] + level) % OPTIONS


def _write(
    draws: Draws, game: Game, asked: Iterable[tuple[str, Question, Aim]], generator: int
) -> list[GameProblem]:
    theme, names = draws.pick(THEMES[game.kind]), draw_names(draws, game.board.people)
    writer, coder = Writer(draws, game, theme, names, generator), Coder(game, theme, names)
    rules = [writer.rule(rule) for rule in game.rules]
    context = " ".join([writer.setup(), *rules])
    problems: list[GameProblem] = []
    for id_, question, aim in asked:
        supposed = [writer.clause(statement) for statement in question.condition]
        text, options = writer.question(question, supposed, rules)
        glosses = [*rules, *(f"the question supposes that {clause}" for clause in supposed)]
        problem: GameProblem = {
            "id": id_,
            "level": game.board.people,
            "context": context,
            "question": text,
            "options": [f"{x}) {option}" for x, option in zip(LETTERS, options, strict=True)],
            "answer": LETTERS[aim.place],
            "program": coder.program(question, glosses, text),
        }
        if generator > 1:
            problem["reasoning_trace"] = worked_solution(writer, question, aim.place)
        problems.append(problem)
    return problems
