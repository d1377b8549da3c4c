"""A zebra puzzle's side of a constraints program: the declarations, and the grid of a solution."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from lm_eval_tasks.solvers.programs.constraints.tree import KEYWORDS
from lm_eval_tasks.solvers.zebra.puzzle import Puzzle

_RESERVED = KEYWORDS | {"house", "houses", "int", "bool"}


def zebra_declarations(puzzle: Puzzle) -> str:
    """Declare `house(value)`: a number from 1, different for each value of an attribute."""
    sorts = _identifiers(puzzle)
    numbers = ", ".join(str(house + 1) for house in range(puzzle.houses))
    return "\n".join(
        [
            "# Declarations",
            f"houses = EnumSort([{numbers}])",
            *(f"{sort} = EnumSort([{', '.join(members)}])" for sort, members in sorts.items()),
            f"house = Function([{' + '.join(sorts)}] -> [houses])",
            *(f"Distinct([v:{sort}], house(v))" for sort in sorts),
        ]
    )


def zebra_premises(puzzle: Puzzle) -> str:
    """The declarations, and that no house lacks a value: implied, but it speeds the search up."""
    filled = (f"ForAll([h:houses], Exists([v:{s}], house(v) == h))" for s in _identifiers(puzzle))
    return "\n".join([zebra_declarations(puzzle), *filled])


def value_names(puzzle: Puzzle) -> list[str]:
    """The identifier of each of `puzzle.values`."""
    return [name for members in _identifiers(puzzle).values() for name in members]


def solution_rows(puzzle: Puzzle, solution: Mapping[str, int | str | bool]) -> list[list[str]]:
    return puzzle.rows([int(solution[f"house({name})"]) - 1 for name in value_names(puzzle)])


def _identifiers(puzzle: Puzzle) -> dict[str, list[str]]:
    """Each attribute's sort and members. A word that two attributes share gets the sort's name."""
    labels = (_word(attribute.label).lower() for attribute in puzzle.attributes)
    sorts = _unique((label if _usable(label) else f"the_{label}" for label in labels), set())
    uses = Counter(_word(value).lower() for value in puzzle.values)
    taken: set[str] = set()

    def name(word: str, sort: str) -> str:
        if not word[:1].isalpha():
            return f"{sort}_{word}"
        return word if _usable(word) and uses[word.lower()] == 1 else f"{word}_{sort}"

    return {
        sort: _unique((name(_word(value), sort) for value in attribute.values), taken)
        for sort, attribute in zip(sorts, puzzle.attributes, strict=True)
    }


def _word(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text)))


def _usable(word: str) -> bool:
    return word[:1].isalpha() and word.lower() not in _RESERVED


def _unique(names: Iterable[str], taken: set[str]) -> list[str]:
    found = []
    for name in names:
        candidate, number = name, 1
        while candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken.add(candidate)
        found.append(candidate)
    return found
