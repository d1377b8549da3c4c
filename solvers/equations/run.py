"""From a reply to the asked quantity, or to the reason why there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from lm_eval_tasks.solvers.equations.extraction import (
    ASKS,
    EQUATIONS,
    QUERY,
    TOO_LONG,
    extract_equations,
)
from lm_eval_tasks.solvers.equations.limits import MAX_LINE, MAX_REPLY
from lm_eval_tasks.solvers.equations.parser import Operation, Tree, names_in, parse, quantities_in
from lm_eval_tasks.solvers.equations.system import Equation, System
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Verdict, shorten

_UPDATE = re.compile(r"([^=]*[^= ]) ?([-+*/])=([^=]+)")
_NAMED = 5


def run_equations(text: str, *, cut_off: bool | None = None) -> Verdict:
    """Solve the program in a reply. Whatever the text, the result is a verdict or a reason."""
    try:
        return _solve(extract_equations(text, cut_off=cut_off))
    except NoVerdict as fault:
        return fault.verdict


class _Reader:
    """Turns lines into equations, in order: after `n = n + 3`, n is the new value."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._quantities = quantities_in(line.code for line in lines)
        self._versions: dict[str, int] = {}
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
        updates = first in reused and first in self._versions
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


def _solve(program: str) -> Verdict:
    stated, asking = _sections(program)
    words = [Line(line.number, line.gloss) for line in stated if not line.code]
    stated = [line for line in stated if line.code]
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


def _sections(program: str) -> tuple[list[Line], list[Line]]:
    """The lines under each heading."""
    if not program:
        why = f"the reply holds no program for this problem. Write `{EQUATIONS}` and `{QUERY}`."
        raise NoVerdict("syntax", why)
    sections: list[list[Line]] = []
    for number, text in enumerate(program.split("\n"), 1):
        code, _, gloss = text.partition(":::")
        if text == TOO_LONG:
            why = f"a reply may have {MAX_REPLY} characters, and a line {MAX_LINE}."
            raise NoVerdict("limit reached", why)
        if number == 1 or (text == QUERY and len(sections) == 1):
            sections.append([])
        else:
            sections[-1].append(Line(number, code.strip(), gloss.strip()))
    return sections[0], sections[1] if sections[1:] else []


def _query(reader: _Reader, lines: Sequence[Line]) -> tuple[Tree, Line]:
    """An expression, or else the left of an equation. To choose among several would be a guess."""
    read = [(reader.read(line), line) for line in lines]
    asked = {sides[0]: line for sides, line in read if len(sides) == 1 or ASKS.search(line.code)}
    asked = asked or {sides[0]: line for sides, line in read}
    if len(asked) != 1 or not names_in(next(iter(asked))):
        why = f"the program must end with `{QUERY}` and one line that names the asked quantity."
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
