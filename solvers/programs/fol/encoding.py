"""Write formulas as SMT-LIB over one sort, of any size or of a given one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

from lm_eval_tasks.solvers.programs.fol import shallow
from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Constant,
    Equal,
    Formula,
    Not,
    Quantified,
    Term,
    parts_of,
)
from lm_eval_tasks.solvers.programs.limits import MAX_MODEL_TEXT
from lm_eval_tasks.solvers.programs.smt import undecided
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

Statement = tuple[Line, Formula]
_LIKE_A_VARIABLE = re.compile(r"[u-z]_?\d*|[XYZ]")
_OPERATORS = {"∧": "and", "∨": "or", "⊕": "xor", "→": "=>", "∀": "forall", "∃": "exists"}


class Encoding:
    """A symbol is a name without its case, spaces and underscores, an arity and a result.

    With a `size`, the sort has that many individuals and each quantifier is written out.
    """

    def __init__(self, statements: Sequence[Statement], size: int = 0) -> None:
        self._size = size
        self._symbols: dict[tuple[str, int, str], str] = {}
        self._spellings: dict[tuple[str, int, str], Line] = {}
        self._variables: dict[str, str] = {}
        self._free: dict[str, None] = {}
        self._line = Line(0, "")
        self._text = 0
        self.has_free_variables = False
        # `Band(u2)` and `Vitamin(w)` are facts about something so named.
        stated = {name for _, formula in statements for name in _named_in_facts(formula)}
        self.constants = stated - {"x", "y", "z"}
        self._bound_somewhere = {
            part.variable
            for _, formula in statements
            for part in parts_of(formula)
            if isinstance(part, Quantified) and len(part.variable) == 1
        }
        _check_no_stray_variable(statements[:-1], self.constants)
        self.statements = [(line, self._closed(line, formula)) for line, formula in statements]
        self.declarations = self._declare()

    def _closed(self, line: Line, formula: Formula) -> str:
        self._line, self._free = line, {}
        text = self._formula(formula, {})
        for variable in self._free:
            self.has_free_variables = True
            text = self._quantified("∀", variable, text)
        return text

    def _declare(self) -> str:
        for (name, arity, result), line in self._spellings.items():
            if arity and result == "U" and (name, arity, "Bool") in self._spellings:
                why = f"`{name}` is a predicate, so it cannot be an argument or a side of `=`."
                raise NoVerdict("sort mismatch", why, [line])
        individuals = "".join(f"(e{number})" for number in range(self._size))
        sort = f"(declare-datatype U ({individuals}))" if self._size else "(declare-sort U 0)"
        return sort + "".join(
            f"(declare-fun {symbol} ({'U ' * arity}) {result})"
            for (_, arity, result), symbol in self._symbols.items()
        )

    def _formula(self, formula: Formula, bound: Mapping[str, str]) -> str:
        match formula:
            case Atom(name, ()) if name in bound:
                raise NoVerdict("syntax", f"`{name}` is not a formula.", [self._line])
            case Atom(name, (*rest, Term("True" | "False" as sign, ()))) if rest:
                atom = self._apply(name, tuple(rest), "Bool", bound)  # as in the rules language
                return atom if sign == "True" else f"(not {atom})"
            case Atom(name, arguments):
                return self._apply(name, arguments, "Bool", bound)
            case Equal(left, right):
                return f"(= {self._term(left, bound)} {self._term(right, bound)})"
            case Constant(value):
                return str(value).lower()
            case Not(body):
                return f"(not {self._formula(body, bound)})"
            case Compound(connective, parts):
                texts = [self._formula(part, bound) for part in parts]
                if connective == "↔":
                    return reduce("(= {} {})".format, texts)
                return f"({_OPERATORS[connective]} {' '.join(texts)})"
            case Quantified(quantifier, name, body):
                variable = self._variable(name)
                text = self._formula(body, {**bound, name: variable})
                match body:
                    case Compound("→", (Atom(shallow.MET) as guard, _)):
                        text = f"(! {text} :pattern ({self._formula(guard, {name: variable})}))"
                return self._quantified(quantifier, variable, text)

    def _quantified(self, quantifier: str, variable: str, body: str) -> str:
        if quantifier == "∃!":
            only = self._quantified("∀", variable, f"(= (= {variable} only) {body})")
            return self._quantified("∃", "only", only)
        if not self._size:
            return f"({_OPERATORS[quantifier]} (({variable} U)) {body})"
        self._text += self._size * len(body)
        if self._text > MAX_MODEL_TEXT:
            raise undecided()
        cases = " ".join(f"(let (({variable} e{number})) {body})" for number in range(self._size))
        return f"({'and' if quantifier == '∀' else 'or'} {cases})"

    def _term(self, term: Term, bound: Mapping[str, str]) -> str:
        name = term.name
        if term.arguments:
            return self._apply(name, term.arguments, "U", bound)
        if name in bound:
            return bound[name]
        if len(name) == 1 and name.swapcase() in bound and name not in self.constants:
            why = f"`{name}` and the variable `{name.swapcase()}` differ only in case."
            raise NoVerdict("syntax", why, [self._line])
        usual = _LIKE_A_VARIABLE.fullmatch(name)
        if name in self.constants or not (usual or name in self._bound_somewhere):
            return self._apply(name, (), "U", bound)
        if len(name) > 1 or not usual:
            why = f"`{name}` may be a variable or a name. Give it a quantifier, or a longer name."
            raise NoVerdict("syntax", why, [self._line])
        self._free[self._variable(name)] = None
        return self._variable(name)

    def _variable(self, name: str) -> str:
        return self._variables.setdefault(name, f"v{len(self._variables)}")

    def _apply(
        self, name: str, arguments: tuple[Term, ...], result: str, bound: Mapping[str, str]
    ) -> str:
        self._spellings.setdefault((name, len(arguments), result), self._line)
        key = (name.casefold().replace("_", "").replace(" ", ""), len(arguments), result)
        symbol = self._symbols.setdefault(key, f"s{len(self._symbols)}")
        texts = [self._term(argument, bound) for argument in arguments]
        return f"({symbol} {' '.join(texts)})" if texts else symbol


def _check_no_stray_variable(premises: Sequence[Statement], constants: set[str]) -> None:
    """After `∃x Owl(x)`, the premise `Bird(x)` may be about that owl, and not about everything."""
    someone: set[str] = set()
    for line, formula in premises:
        if strays := someone.intersection(_named_in_facts(formula)) - constants:
            why = (
                f"`{min(strays)}` may mean all, or the one of an earlier `∃`. Give it a quantifier."
            )
            raise NoVerdict("syntax", why, [line])
        inner = formula
        while isinstance(inner, Quantified) and inner.quantifier != "∀":
            someone.add(inner.variable)
            inner = inner.body


def _named_in_facts(formula: Formula) -> Iterator[str]:
    """The arguments of a literal, or of a conjunction of literals."""
    match formula:
        case Atom(_, arguments) | Not(Atom(_, arguments)):
            yield from (term.name for term in arguments if not term.arguments)
        case Equal(left, right) | Not(Equal(left, right)):
            yield from (term.name for term in (left, right) if not term.arguments)
        case Compound("∧", parts):
            for part in parts:
                yield from _named_in_facts(part)
