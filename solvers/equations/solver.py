"""From the lines of a program to the asked quantity, or to the reason why there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from lm_eval_tasks.solvers.equations.limits import MAX_LINE
from lm_eval_tasks.solvers.equations.notation import ASKS
from lm_eval_tasks.solvers.equations.parser import (
    Operation,
    Tree,
    name_of,
    names_in,
    parse,
    quantities_in,
)
from lm_eval_tasks.solvers.equations.system import Equation, System
from lm_eval_tasks.solvers.programs.limits import CUT
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Verdict, shorten

_UPDATE = re.compile(r"([^=]*[^= ]) ?([-+*/])=([^=]+)")
_NUMBER_FIRST = re.compile(r"(\d+) (?:- )?[^\W\d]")
_NUMBER_LAST = re.compile(r"(?<=[\w)\]%'|])(?<!abs)(?<!sum)( ?)[(\[](\d+)[)\]]$")
_NUMBER_AFTER_DASH = re.compile(r"- ?[(\[](\d+)[)\]]$")
_LABEL_OR_FACTOR = "these numbers may count the lines or belong to the equations. Number no line."
_NAMED = 5


class _Reader:
    """Turns lines into equations, in order: after `n = n + 3`, n is the new value."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._quantities = quantities_in(line.code for line in lines)
        self._versions: dict[str, int] = {}
        self._unstated: set[Tree] = set()
        self.equations: list[Equation] = []

    def read(self, line: Line) -> list[Tree]:
        """The sides of the line."""
        code = ASKS.sub("", line.code)
        if update := _UPDATE.fullmatch(code):
            code = update.expand(r"\1 = \1 \2 (\3)")
        try:
            written = parse(code, self._quantities)
        except NoVerdict as fault:
            raise fault.at(line) from None
        first, *others = written
        reused = {name for side in others for name in names_in(side)}
        is_new = first not in self._versions
        updates = first in reused and (not is_new or _changes(first, others[0]))
        if updates and is_new:
            self._unstated.add(first)
        elif first in self._unstated and others and not updates:
            why = f"`{first}` was changed above. Is this its value before or after? Use two names."
            raise NoVerdict("syntax", why, [line])
        sides = [self._current(side) for side in written]
        if updates and isinstance(first, str):
            self._versions[first] += 1
            sides[0] = self._current(first)
        self.equations += [Equation(left, right, line) for left, right in pairwise(sides)]
        return sides

    def _current(self, tree: Tree) -> Tree:
        if isinstance(tree, Operation):
            return Operation(tree.symbol, tuple(map(self._current, tree.operands)))
        if isinstance(tree, str) and (version := self._versions.setdefault(tree, 0)):
            return f"{tree} (after change {version})"
        return tree


def _changes(name: Tree, side: Tree) -> bool:
    """Whether it is `n + 6` or `n * 2`. Nobody means `n = n + 6` as an equation to solve."""
    return (
        isinstance(side, Operation)
        and name in side.operands
        and names_in(side).count(str(name)) == 1
    )


def solve(stated: Sequence[Line], asking: Sequence[Line]) -> Verdict:
    """Raises NoVerdict if the equations do not give the query one value."""
    if any(line.code.endswith(CUT) for line in (*stated, *asking)):
        raise NoVerdict("limit reached", f"a line is over {MAX_LINE} characters long.")
    words = [Line(line.number, line.gloss) for line in stated if not line.code]
    stated = _unnumbered([line for line in stated if line.code])
    reader = _Reader([*stated, *asking])
    for line in stated:
        if len(reader.read(line)) == 1:
            raise NoVerdict("syntax", "an equation needs an = between two sides.", [line])
    asked, query = _query(reader, asking)
    system = System(reader.equations)
    value = system.value(asked, query)
    if value is None:
        raise _not_determined(asked, query, reader.equations, system, words)
    message = f"The query equals {value}."
    if words:
        numbers = shorten(", ".join(str(line.number) for line in words))
        message += f" Lines read as comments: {numbers}."
    return Verdict(answer=str(value), message=message)


def _unnumbered(lines: Sequence[Line]) -> list[Line]:
    """Without the numbers at the ends of lines, as in `ada = 5 (1)`, if they count up from 1."""
    opening = [match[1] for line in lines if (match := _NUMBER_FIRST.match(line.code))]
    if len(opening) == len(lines) > 1 and _count_up(opening):
        raise NoVerdict("syntax", _LABEL_OR_FACTOR, lines)
    dashed = {line: match[1] for line in lines if (match := _NUMBER_AFTER_DASH.search(line.code))}
    if len(dashed) > 1 and _count_up([*dashed.values()]):
        raise NoVerdict("syntax", _LABEL_OR_FACTOR, dashed)
    ends = {line: match for line in lines if (match := _NUMBER_LAST.search(line.code))}
    bare = {line: line.code[: match.start()] for line, match in ends.items()}
    quantities = quantities_in(bare.get(line, line.code) for line in lines)
    # In `ben = ada (1)`, the number may be a part of the name.
    ends = {
        line: match
        for line, match in ends.items()
        if name_of(re.split(r"[-+*/=]", line.code)[-1]) not in quantities
    }
    if not _count_up([match[2] for match in ends.values()]):
        return list(lines)
    if len(ends) > 1 and not all(match[1] for match in ends.values()):
        raise NoVerdict("syntax", _LABEL_OR_FACTOR, ends)
    return [
        line._replace(code=bare[line]) if line in ends and ends[line][1] else line for line in lines
    ]


def _count_up(numbers: Sequence[str]) -> bool:
    return all(number == str(place) for place, number in enumerate(numbers, 1))


def _query(reader: _Reader, lines: Sequence[Line]) -> tuple[Tree, Line]:
    """An expression, or else the left of an equation. To choose among several would be a guess."""
    read = [(reader.read(line), line) for line in lines]
    asked = {sides[0]: line for sides, line in read if len(sides) == 1 or ASKS.search(line.code)}
    asked = asked or {sides[0]: line for sides, line in read}
    if len(asked) != 1 or not names_in(next(iter(asked))):
        why = "the program must end with `Query:` and one line that names the asked quantity."
        raise NoVerdict("syntax", why, lines)
    return asked.popitem()


def _not_determined(
    asked: Tree, query: Line, equations: Sequence[Equation], system: System, words: Sequence[Line]
) -> NoVerdict:
    """Name the loose ends: the open quantities that no equation has alone on its left."""
    uses = [(set(names_in(Operation("+", each[:2]))), each.line) for each in equations]
    counts = Counter(name for names, _ in uses for name in names)
    if unused := [name for name in names_in(asked) if name not in counts]:
        why = f"{_listed(unused)} is in the query but in no equation. Use the same names in both."
        return NoVerdict("not determined", why, [query])
    unknown = sorted(name for name in counts if system.value(name, query) is None)
    defined = {each.left for each in equations}
    loose = {name for name in unknown if name not in defined} or set(unknown)
    why = "the equations do not fix the query."
    if loose:
        why += f" Nothing settles {_listed(sorted(loose, key=lambda name: (counts[name], name)))}."
    why += " Write an equation for every sentence, and spell each name one way."
    if system.waiting or not loose:
        why += " A product needs all factors but one to be known, and roots are not taken."
    lines = [line for names, line in uses if names & loose]
    numbered = [line for line in words if any(map(str.isdigit, line.code))]
    return NoVerdict("not determined", why, [query, *lines, *numbered])


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(f"`{shorten(name, 30)}`" for name in names[:_NAMED])
    return listed + (" and others" if names[_NAMED:] else "")
