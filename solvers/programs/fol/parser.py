"""Read a formula."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Connective,
    Equal,
    Formula,
    Not,
    Quantified,
    Quantifier,
    Term,
)
from lm_eval_tasks.solvers.programs.parsing import Parser

# A group is parsed flat, because how far a binder reaches depends on where its variable is used.
_GRAMMAR = r"""
start: group "."?
group: unit ((AND | OR | XOR | IMPLIES | IFF) unit)*
unit: (NOT | ALL | SOME)* primary
?primary: term -> atom
    | term (EQUAL | UNEQUAL) term -> equation
    | "(" group ")"
    | "[" group "]"
term: NAME ("(" term ("," term)* ")")?

AND: /∧|&&?|\\(land|wedge)\b/
OR: /∨|\|\|?|\\(lor|vee)\b/
XOR: /[⊕⊻]|\\oplus\b/
IMPLIES.2: /[→⇒⟶⟹]|[-=]>|\\([rR]ightarrow|to|implies)\b/
IFF: /[↔⇔⟷⟺]|<[-=]>|\\([lL]eftrightarrow|iff)\b/
NOT: /[¬~!]|\\(neg|lnot)\b/
EQUAL: /==?/
UNEQUAL: /≠|!=|\\neq?\b/
ALL: /(∀|\\forall\b)/ VARIABLES
SOME: /(∃|\\exists\b)/ VARIABLES
VARIABLES: /\s*([a-z]\d*(?=[A-Z])|[^\W\d]\w*)(\s*,\s*[a-z]\d*\b)*\s*[.:,]?/
NAME: /\w([\w’']|[.-](?=\w))*|"[^"]+"/
"""
_HINT = (
    "Use only predicates, = and ≠, the connectives ¬ ∧ ∨ ⊕ → ↔ and the quantifiers ∀ ∃. "
    "An argument is a name, not a formula or a list. State comparisons as predicates."
)
_LOOSEST_FIRST: dict[str, Connective] = {
    "IFF": "↔",
    "IMPLIES": "→",
    "XOR": "⊕",
    "OR": "∨",
    "AND": "∧",
}


class _Prefix(NamedTuple):
    quantifier: Quantifier | None
    """None for a negation."""
    variable: str = ""


class _Read(NamedTuple):
    tree: Any
    """A term or a formula."""
    free: frozenset[str]


class _Builder(Transformer[Token, Formula]):
    def start(self, children: list[_Read]) -> Any:
        return children[0].tree

    def term(self, children: list[Any]) -> _Read:
        name, *arguments = children
        term = Term(name.strip('"'), tuple(argument.tree for argument in arguments))
        return _Read(term, _free(arguments) if arguments else frozenset([term.name]))

    def atom(self, children: list[_Read]) -> _Read:
        term, free = children[0]
        return _Read(Atom(term.name, term.arguments), free if term.arguments else frozenset())

    def equation(self, children: list[Any]) -> _Read:
        left, sign, right = children
        equal = Equal(left.tree, right.tree)
        return _Read(equal if sign.type == "EQUAL" else Not(equal), left.free | right.free)

    def unit(self, children: list[Any]) -> tuple[list[_Prefix], _Read]:
        prefixes = []
        for token in children[:-1]:
            if token.type == "NOT":
                prefixes.append(_Prefix(None))
            else:
                names = re.findall(r"(?<![\\\w])\w+", token)
                prefixes += [_Prefix("∀" if token.type == "ALL" else "∃", name) for name in names]
        return prefixes, children[-1]

    def group(self, children: list[Any]) -> _Read:
        """Read from the right, so that each binder knows which names are free after it."""
        parts: list[_Read] = []
        joints: list[str] = []
        later: frozenset[str] = frozenset()
        for index in range(len(children) - 1, -1, -2):
            prefixes, body = children[index]
            wide = [n for n, prefix in enumerate(prefixes, 1) if prefix.variable in later]
            reach = max(wide, default=0)
            parts.insert(0, _prefixed(prefixes[reach:], body))
            if reach:
                parts, joints = [_prefixed(prefixes[:reach], _joined(parts, joints))], []
            later = parts[0].free if reach else later | parts[0].free
            if index:
                joints.insert(0, children[index - 1].type)
        return _joined(parts, joints)


def _free(parts: Sequence[_Read]) -> frozenset[str]:
    return frozenset().union(*(part.free for part in parts))


def _prefixed(prefixes: Sequence[_Prefix], body: _Read) -> _Read:
    formula, free = body
    for quantifier, variable in reversed(prefixes):
        formula = Quantified(quantifier, variable, formula) if quantifier else Not(formula)
        free -= {variable}
    return _Read(formula, free)


def _joined(parts: Sequence[_Read], joints: Sequence[str]) -> _Read:
    if not joints:
        return parts[0]
    loosest = next(joint for joint in _LOOSEST_FIRST if joint in joints)
    cuts = [0, *(n for n, joint in enumerate(joints, 1) if joint == loosest), len(parts)]
    sides = [_joined(parts[start:end], joints[start : end - 1]) for start, end in pairwise(cuts)]
    return _Read(Compound(_LOOSEST_FIRST[loosest], tuple(s.tree for s in sides)), _free(sides))


parse_formula = Parser(_GRAMMAR, _Builder(), _HINT)
