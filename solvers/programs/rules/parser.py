"""Read a fact or a rule. Names lose their case, spaces and underscores."""

import re
from dataclasses import replace
from typing import Any

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_GRAMMAR = r"""
start: "?-"? ALL* _statement ("." | "?" | ";")?
_statement: rule | "(" rule ")" | fact
fact: conjunction
rule: conjunction _THEN conjunction
    | _IF conjunction (_THEN | _THEN_WORD) conjunction
    | conjunction _GIVEN conjunction -> backwards
conjunction: _conjunct ((_AND | ",") _conjunct)*
_conjunct: literal | "(" literal (_AND literal)+ ")"
?literal: atom
    | atom _IS SIGN -> signed
    | _NOT literal -> negated
    | _NOT "(" literal "," "True" ")" -> negated
    | "(" literal ")"
atom: PREDICATE "(" ARGUMENT ("," ARGUMENT)* ")"

ALL.3: /(∀|(?i:for ?all)\s)\s*\$?[a-z]\d*(\s*,\s*\$?[a-z]\d*\b(?!\())*\s*[.:,]?/
_IF.2: /(?i:if)\s/
_THEN_WORD.3: /,?\s*(?i:then)\b/
_THEN.2: />>>?|[→⇒⟶⟹]|(--?|==?)>|(?i:implies)\b/
_GIVEN.2: /:-|<<<|<[-=]|[←⇐⟵⟸]/
_AND: /&&?|[∧^]|(?i:and)\b/
_IS: /==?/
_NOT.2: /[!~¬]|(not|Not|NOT)\b/
SIGN: /\w+/
PREDICATE: /\w+/
ARGUMENT: /[$?]\w+|\w[\w '’-]*|"[\w '’-]+"|'[\w -]+'|\?/
"""
_HINT = (
    "A fact is `P(a, True)` or `R(a, b, False)`. "
    "A rule is `P($x, True) && Q($x, False) >>> R($x, a, True)`."
)
_SIGNS = {"true": True, "false": False, "unknown": None, "bool": None, "?": None}
_IGNORED = str.maketrans("", "", " _\"'’")
_NAME = re.compile(r"(?<![a-z])[a-z]\d*(?![a-z])")


def _plain(name: str) -> str:
    plain = name.translate(_IGNORED).lower()
    return f"${plain[1:]}" if plain.startswith("?") and plain != "?" else plain


class _Builder(Transformer[Token, Rule]):
    def start(self, children: list[Any]) -> Rule:
        """A name that a leading `∀x` binds is a variable."""
        rule: Rule = children[-1]
        if not (quantifiers := children[:-1]):
            return rule
        variables = {name: f"${name}" for name in _NAME.findall(" ".join(quantifiers).lower())}

        def bound(atom: Atom) -> Atom:
            return replace(atom, arguments=tuple(variables.get(a, a) for a in atom.arguments))

        return Rule(tuple(map(bound, rule.body)), tuple(map(bound, rule.head)))

    def fact(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule((), sides[0])

    def rule(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule(*sides)

    def backwards(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule(*reversed(sides))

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
