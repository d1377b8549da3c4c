"""An official ZebraLogic puzzle with the values of each attribute permuted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.solvers.zebra import read_puzzle
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Clue, Form, Puzzle

VERSION = 1

Value = tuple[str, str]
"""An attribute's label, and one of its values."""
Phrases = Mapping[Value, str]
"""How clues speak of each value inside a sentence, such as "the boba tea drinker"."""


def phrases_of(problems: Iterable[Mapping[str, Any]]) -> Phrases:
    """Learn the phrases from all the official puzzles.

    One puzzle is not enough: its twin names values that its own clues leave unnamed.
    """
    phrases = {}
    for problem in problems:
        puzzle = read_puzzle(problem["puzzle"])
        values = _values(puzzle)
        for clue, line in zip(puzzle.clues, puzzle.clue_lines, strict=True):
            # "Is" also stands inside phrases, so it does not show where one starts.
            if clue.form is not Form.SAME and not clue.form.names_house:
                _, between, after = clue.form.value.split("{}")
                phrases[values[clue.second]] = line.partition(between)[2].removesuffix(f"{after}.")
    return phrases


def twin_of(problem: Mapping[str, Any], phrases: Phrases, *, seed: int = 0) -> dict[str, Any]:
    """The same lists and clues in the same order, with each value in the place of another.

    Every value moves, so every cell of the original's solution is wrong for the twin.
    """
    puzzle = read_puzzle(problem["puzzle"])
    values = _values(puzzle)
    if missing := [value for value in values if value not in phrases]:
        raise LogicError(f"{problem['id']} has no twin: no clue has words for {missing[0][1]!r}")
    draws = Draws("zebra twin", VERSION, seed, problem["id"])
    successors = []
    for attribute in puzzle.attributes:
        ring = draws.shuffled(attribute.values)
        successors.append(dict(zip(ring, ring[1:] + ring[:1], strict=True)))
    listed = [successors[n // puzzle.houses][value] for n, (_, value) in enumerate(values)]

    old = [phrases[value] for value in values]
    new = [phrases[label, value] for (label, _), value in zip(values, listed, strict=True)]
    lines = {}
    for number, (clue, line) in enumerate(zip(puzzle.clues, puzzle.clue_lines, strict=True), 1):
        if line != _line(number, clue, old):
            raise LogicError(f"{problem['id']} has no twin: {line!r} is not in the official words")
        lines[line] = _line(number, clue, new)
    in_turn = iter(listed)
    text = re.sub("`[^`]+`", lambda _: f"`{next(in_turn)}`", problem["puzzle"])
    rows = [
        [house, *(successor[cell] for successor, cell in zip(successors, cells, strict=True))]
        for house, *cells in problem["solution"]["rows"]
    ]
    return {
        **problem,
        "id": f"{problem['id']}-twin",
        "puzzle": "\n".join(lines.get(" ".join(line.split()), line) for line in text.split("\n")),
        "solution": {**problem["solution"], "rows": rows},
    }


def _values(puzzle: Puzzle) -> list[Value]:
    return [(one.label, value) for one in puzzle.attributes for value in one.values]


def _line(number: int, clue: Clue, phrases: Sequence[str]) -> str:
    second = ORDINALS[clue.second] if clue.form.names_house else phrases[clue.second]
    sentence = clue.form.value.format(phrases[clue.first], second)
    return f"{number}. {sentence[0].upper()}{sentence[1:]}."
