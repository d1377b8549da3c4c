"""A program's sorts and functions, and the unknowns that stand for the functions' values."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import product

from lm_eval_tasks.solvers.programs.constraints import terms
from lm_eval_tasks.solvers.programs.constraints.tree import (
    Call,
    Chain,
    Declaration,
    Expression,
    FunctionDeclaration,
    Name,
    Number,
    SortDeclaration,
    Union,
    union_name,
)
from lm_eval_tasks.solvers.programs.limits import MAX_UNKNOWNS
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

Member = int | str


@dataclass(frozen=True, eq=False)
class Sort:
    name: str
    members: tuple[Member, ...] = ()
    """All numbers or all names. `int` and `bool` list none."""

    @cached_property
    def named(self) -> bool:
        return any(isinstance(member, str) for member in self.members)

    @cached_property
    def codes(self) -> dict[Member, int]:
        """The integer that stands for each member: a number itself, a name its position."""
        return {m: m if isinstance(m, int) else place for place, m in enumerate(self.members)}

    def contains(self, term: terms.Term) -> terms.Term:
        return terms.any_of(terms.binary("=", term, code) for code in self.codes.values())


INT, BOOL = Sort("int"), Sort("bool")
_BUILT_IN = {"int": INT, "bool": BOOL}


@dataclass(frozen=True)
class Function:
    name: str
    domain: tuple[Sort, ...]
    result: Sort
    unknowns: dict[tuple[Member, ...], str]
    """The Z3 symbol for each tuple of arguments."""


class Signature:
    def __init__(
        self, declarations: Sequence[tuple[Line, Declaration]], constraints: Iterable[Expression]
    ) -> None:
        self.sorts: dict[str, Sort] = {}
        self.functions: dict[str, Function] = {}
        self.homes: dict[str, list[Sort]] = defaultdict(list)
        """The sorts that list each named member."""
        self.numbers: dict[str, int] = {}
        """The number of each named member of an `IntSort`."""
        self._stated = dict(pair for constraint in constraints for pair in _numberings(constraint))
        self._unknowns = 0
        self._unions: dict[tuple[str, ...], Sort] = {}
        self._built_in = dict(_BUILT_IN)
        seen: dict[tuple[type, str], Declaration] = {}
        sorts_first = sorted(declarations, key=lambda d: isinstance(d[1], FunctionDeclaration))
        for line, declaration in sorts_first:
            earlier = seen.setdefault((type(declaration), declaration.name), declaration)
            try:
                if earlier != declaration:
                    raise NoVerdict("syntax", f"`{declaration.name}` is declared twice.")
                if earlier is declaration and isinstance(declaration, SortDeclaration):
                    self._add_sort(declaration)
                elif earlier is declaration and isinstance(declaration, FunctionDeclaration):
                    self._add_function(declaration)
            except NoVerdict as fault:
                raise fault.at(line) from None

    def finite_sort(self, name: str) -> Sort:
        if name in self.sorts:
            return self.sorts[name]
        if name.lower() in self._built_in:
            why = f"only a result can be `{name}`. Declare a sort such as `EnumSort([1, 2, 3])`."
            raise NoVerdict("sort mismatch", why)
        raise undeclared("sort", name, self.sorts)

    def preamble(self) -> str:
        """Declare the unknowns to Z3, each within its sort."""
        parts = []
        for function in self.functions.values():
            sort, codes = function.result, function.result.codes.values()
            for symbol in function.unknowns.values():
                parts.append(f"(declare-const {symbol} {'Bool' if sort is BOOL else 'Int'})")
                if codes:
                    bounds = f"(<= {terms.text(min(codes))} {symbol} {terms.text(max(codes))})"
                    parts.append(f"(assert {bounds})(assert {sort.contains(symbol)})")
        return "".join(parts)

    def _add_sort(self, declaration: SortDeclaration) -> None:
        if not declaration.members:
            self._built_in[declaration.name.lower()] = INT
            return
        members = [m.value if isinstance(m, Number) else m.text for m in declaration.members]
        if len(set(members)) < len(members):
            raise NoVerdict("syntax", f"`{declaration.name}` lists a member twice.")
        names = [member for member in members if isinstance(member, str)]
        if declaration.numbered and all(name in self._stated for name in names):
            self.numbers |= {name: self._stated[name] for name in names}
            members = [self._stated[m] if isinstance(m, str) else m for m in members]
            if len(set(members)) < len(members):
                raise NoVerdict("sort mismatch", "two members are given the same number.")
        sort = self.sorts[declaration.name] = _sort(declaration.name, members)
        for member in sort.members if sort.named else ():
            self.homes[str(member)].append(sort)

    def _add_function(self, declaration: FunctionDeclaration) -> None:
        domain = tuple(map(self._union, declaration.domain))
        name = union_name(declaration.result)
        built_in = None if name in self.sorts else self._built_in.get(name.lower())
        result = built_in or self._union(declaration.result)
        first = self._unknowns
        self._unknowns += math.prod(len(sort.members) for sort in domain) * (
            len(result.members) or 1
        )
        if self._unknowns > MAX_UNKNOWNS:
            why = f"the functions have over {MAX_UNKNOWNS} pairs of arguments and results."
            raise NoVerdict("limit reached", why)
        tuples = product(*(sort.members for sort in domain))
        unknowns = {arguments: f"u{number}" for number, arguments in enumerate(tuples, first)}
        self.functions[declaration.name] = Function(declaration.name, domain, result, unknowns)

    def _union(self, union: Union) -> Sort:
        names = tuple(union_name((part,)) for part in union)
        for name, part in zip(names, union, strict=True):
            if not isinstance(part, str) and name not in self.sorts:
                self._add_sort(SortDeclaration(name, part))
        if len(names) == 1:
            return self.finite_sort(names[0])
        if names not in self._unions:
            sorts = [self.finite_sort(name) for name in dict.fromkeys(names)]
            self._unions[names] = _sort(" + ".join(names), [m for s in sorts for m in s.members])
        return self._unions[names]


def undeclared(what: str, name: str, known: Iterable[str]) -> NoVerdict:
    spellings = {other.lower()[:50]: other for other in known}
    close = get_close_matches(name.lower()[:50], spellings, n=2)
    longer = [other for other in spellings if other.startswith(f"{name.lower()}_")][:2]
    guesses = " or ".join(f"`{spellings[other]}`" for other in longer or close)
    advice = f" Did you mean {guesses}?" if guesses else ""
    return NoVerdict("undeclared name", f"there is no {what} `{name}`.{advice}")


def _sort(name: str, members: Sequence[Member]) -> Sort:
    named = any(isinstance(member, str) for member in members)
    return Sort(name, tuple(dict.fromkeys(map(str, members) if named else members)))


def _numberings(constraint: Expression) -> Iterator[tuple[str, int]]:
    """What `And(Monday == 1, Tuesday == 2)` says."""
    match constraint:
        case Call("And", parts):
            for part in parts:
                yield from _numberings(part)
        case Chain((Name(name), Number(number)) | (Number(number), Name(name)), ("==",)):
            yield name, number
