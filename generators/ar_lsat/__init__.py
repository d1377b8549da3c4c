"""Fresh LSAT logic games, in the shape of the official AR-LSAT items."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypedDict

from lm_eval_tasks.generators.ar_lsat.games import GRAMMARS, Game, draw_game
from lm_eval_tasks.generators.ar_lsat.program import LETTERS, Coder
from lm_eval_tasks.generators.ar_lsat.questions import OPTIONS, Aim, Asker, Question
from lm_eval_tasks.generators.ar_lsat.themes import THEMES, draw_names
from lm_eval_tasks.generators.ar_lsat.wording import Writer
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import check_range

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

VERSION = 1
MIN_LEVEL, MAX_LEVEL = 5, 16
# They differ modulo 5, so that the problems of one index have their answers in all five places.
LEVELS = (5, 7, 9, 11, 13)
COUNT = 40
QUESTIONS_PER_GAME = 5

Ask = Callable[[Asker, Aim], Question | None]

_KINDS = tuple(GRAMMARS)
_QUESTIONS: tuple[Ask, ...] = (
    Asker.acceptable,
    lambda asker, aim: asker.which("could", aim, supposing=False),
    lambda asker, aim: asker.which("must", aim, supposing=True),
    lambda asker, aim: asker.which("cannot", aim, supposing=False),
    Asker.how_many,
    lambda asker, aim: asker.which("could", aim, supposing=True),
    lambda asker, aim: asker.which("must", aim, supposing=False),
    lambda asker, aim: asker.which("cannot", aim, supposing=True),
    Asker.earliest_or_latest,
)


class GameProblem(TypedDict):
    id: str
    level: int
    context: str
    """The same text in all questions about one game."""
    question: str
    options: list[str]
    answer: str
    program: str


def check_level(level: int) -> None:
    check_range(level, MIN_LEVEL, MAX_LEVEL, "the number of people in a game")


def token_budget(level: int) -> int:
    """Room for a chain of thought that splits into cases for each option."""
    check_level(level)
    return 512 * level


def program_budget(level: int) -> int:
    """Room for the longest programs, which spell out five arrangements or five counts."""
    check_level(level)
    return 1024 + 128 * level


def generate_problem(level: int, *, seed: int = 0, index: int = 0) -> GameProblem:
    """Question number `index` of a level.

    The three kinds of game take turns, so questions that share a game are three apart.
    """
    check_level(level)
    run, within = divmod(index, len(_KINDS) * QUESTIONS_PER_GAME)
    number, turn = divmod(within, len(_KINDS))
    problem = _related_problems(level, seed, run, turn)[number]
    return {**problem, "options": list(problem["options"])}


@lru_cache(maxsize=len(_KINDS) * MAX_LEVEL)
def _related_problems(level: int, seed: int, run: int, turn: int) -> list[GameProblem]:
    draws = Draws("ar_lsat", VERSION, seed, level, run, turn)
    kind = _KINDS[(level + turn) % len(_KINDS)]
    rounds = range(run * QUESTIONS_PER_GAME, (run + 1) * QUESTIONS_PER_GAME)
    indexes = [round_ * len(_KINDS) + turn for round_ in rounds]
    ids = [f"ar_lsat-s{seed}-{level}-{index}" for index in indexes]
    aims = [Aim(_place(level, seed, index), draws.below(OPTIONS)) for index in indexes]
    # Only an ordering has an earliest and a latest.
    asks = _QUESTIONS if kind == "ordering" else _QUESTIONS[:-1]
    first = (level + 3 * turn + rounds[0]) % len(asks)
    unasked = list(asks[first:] + asks[:first])
    problems: list[GameProblem] = []
    # A small game may lack the options for five kinds of question. Then another takes over.
    while len(problems) < QUESTIONS_PER_GAME:
        if game := draw_game(draws, kind, level):
            done = len(problems)
            questions = _ask(Asker(draws, game), unasked, aims[done:])
            problems += _write(draws, game, zip(ids[done:], questions, aims[done:], strict=False))
    return problems


def _place(level: int, seed: int, index: int) -> int:
    """Where the right option stands: once in each place for every five indexes."""
    block, within = divmod(index, OPTIONS)
    places = Draws("ar_lsat places", VERSION, seed, block).shuffled(range(OPTIONS))
    return (places[within] + level) % OPTIONS


def _ask(asker: Asker, unasked: list[Ask], aims: Sequence[Aim]) -> list[Question]:
    """Questions of the first kinds that the game has the options for, which leave `unasked`."""
    questions: list[Question] = []
    for ask in list(unasked):
        if len(questions) < len(aims) and (question := ask(asker, aims[len(questions)])):
            questions.append(question)
            unasked.remove(ask)
    return questions


def _write(
    draws: Draws, game: Game, asked: Iterable[tuple[str, Question, Aim]]
) -> list[GameProblem]:
    theme, names = draws.pick(THEMES[game.kind]), draw_names(draws, game.board.people)
    writer, coder = Writer(draws, game, theme, names), Coder(game, theme, names)
    rules = [writer.rule(rule) for rule in game.rules]
    context = " ".join([writer.setup(), *rules])
    problems: list[GameProblem] = []
    for id_, question, aim in asked:
        supposed = [writer.clause(statement) for statement in question.condition]
        text, options = writer.question(question, supposed)
        glosses = [*rules, *(f"the question supposes that {clause}" for clause in supposed)]
        problems.append(
            {
                "id": id_,
                "level": game.board.people,
                "context": context,
                "question": text,
                "options": [f"{x}) {option}" for x, option in zip(LETTERS, options, strict=True)],
                "answer": LETTERS[aim.place],
                "program": coder.program(question, glosses, text),
            }
        )
    return problems
