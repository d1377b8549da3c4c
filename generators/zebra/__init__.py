"""Fresh zebra puzzles, in the shape of the official ZebraLogic table."""

from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.zebra.clues import minimal_clues
from lm_eval_tasks.generators.zebra.vocabulary import NAME, THEMES
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Attribute, Clue, Puzzle, Size

VERSION = 1
MAX_SIDE = 12
# Along the diagonals, so that any five in a row have every house and attribute count.
OFFICIAL_SIZES = tuple(Size(2 + n % 5, 2 + (n + n // 5) % 5) for n in range(25))


def check_size(size: Size) -> None:
    if not (min(size) >= 2 and max(size) <= MAX_SIDE):
        raise LogicError(f"sizes: {size} is outside 2x2 to {MAX_SIDE}x{MAX_SIDE}")


def generate_puzzle(size: Size, *, seed: int = 0, index: int = 0) -> dict[str, Any]:
    """Puzzle number `index` of a size, as `id`, `size`, `puzzle` and `solution`."""
    check_size(size)
    draws = Draws("zebra", VERSION, seed, size, index)
    themes = [NAME, *draws.sample(THEMES, size.attributes - 1)]
    attributes = [Attribute(t.label, tuple(draws.sample(t.values, size.houses))) for t in themes]
    phrases = [
        theme.phrase.format(value)
        for theme, attribute in zip(themes, attributes, strict=True)
        for value in attribute.values
    ]
    solution = [house for _ in themes for house in draws.shuffled(range(size.houses))]
    clues = minimal_clues(size, solution, Draws("zebra clues", VERSION, seed, size, index))
    puzzle = Puzzle(size.houses, tuple(attributes), tuple(draws.shuffled(clues)))
    return {
        "id": f"zebra-s{seed}-{size}-{index}",
        "size": f"{size.houses}*{size.attributes}",
        "puzzle": _text(puzzle, phrases),
        "solution": {
            "header": ["House", *(theme.label for theme in themes)],
            "rows": [[str(house), *row] for house, row in enumerate(puzzle.rows(solution), 1)],
        },
    }


def _text(puzzle: Puzzle, phrases: Sequence[str]) -> str:
    lines = [
        f"There are {puzzle.houses} houses in a row, with house 1 on the far left and house "
        f"{puzzle.houses} on the far right. One resident lives in each. Every value below belongs "
        "to exactly one resident, and every resident has one value from each list:"
    ]
    for attribute in puzzle.attributes:
        lines.append(f" - {attribute.label}: " + ", ".join(f"`{v}`" for v in attribute.values))
    lines += ["", "## Clues:"]
    lines += [f"{n}. {_sentence(clue, phrases)}" for n, clue in enumerate(puzzle.clues, 1)]
    return "\n".join(lines) + "\n"


def _sentence(clue: Clue, phrases: Sequence[str]) -> str:
    second = (ORDINALS if clue.form.names_house else phrases)[clue.second]
    sentence: str = clue.form.value.format(phrases[clue.first], second)
    return f"{sentence[0].upper()}{sentence[1:]}."
