"""Read a fact or a rule. Names lose their case, spaces and underscores."""

from dataclasses import replace
from typing import Any

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_GRAMMAR = r"""
start: (conjunction _THEN)? conjunction "."?
conjunction: _conjunct (_AND _conjunct)*
_conjunct: literal | "(" literal (_AND literal)+ ")"
?literal: atom
    | atom _IS ARGUMENT -> signed
    | _NOT literal -> negated
    | _NOT "(" literal "," "True" ")" -> negated
    | "(" literal ")"
atom: PREDICATE "(" ARGUMENT ("," ARGUMENT)* ")"

_THEN.2: />>>|→|[-=]>/
_AND: /&&?|∧|(and|AND)\b/
_IS: /==?/
_NOT.2: /[!~¬]|(not|Not|NOT)\b/
PREDICATE: /\w+/
ARGUMENT: /\$\w+|\w[\w '’-]*|"[\w '’-]+"|\?/
"""
_HINT = (
    "A fact is `P(a, True)` or `R(a, b, False)`. "
    "A rule is `P($x, True) && Q($x, False) >>> R($x, a, True)`."
)
_SIGNS = {"true": True, "false": False, "unknown": None, "bool": None, "?": None}
_IGNORED = str.maketrans("", "", ' _"')


def _plain(name: str) -> str:
    return name.translate(_IGNORED).lower()


class _Builder(Transformer[Token, Rule]):
    def start(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule(sides[0] if len(sides) == 2 else (), sides[-1])

    def conjunction(self, atoms: list[Atom]) -> tuple[Atom, ...]:
        return tuple(atoms)

    def atom(self, tokens: list[Token]) -> Atom:
        predicate, *arguments = map(_plain, tokens)
        sign = _SIGNS[arguments.pop()] if arguments[-1] in _SIGNS else True
        if not _SIGNS.keys().isdisjoint(arguments):
            raise NoVerdict("syntax", "only the last argument can be True or False.")
        return Atom(predicate, tuple(arguments), sign)

    def negated(self, children: list[Atom]) -> Atom:
        (atom,) = children
        return atom if atom.sign is None else replace(atom, sign=not atom.sign)

    def signed(self, children: list[Any]) -> Atom:
        atom, value = children
        sign = _SIGNS.get(_plain(value))
        if sign is None:
            raise NoVerdict("syntax", "an atom can only equal True or False.")
        return atom if sign else self.negated([atom])


parse_rule = Parser(_GRAMMAR, _Builder(), _HINT)
