"""Read a fact or a rule. Names lose their case, spaces and underscores."""

import re
from collections.abc import Callable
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
    | conjunction (_GIVEN | _IF) conjunction -> backwards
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
_SIGNS = {
    "true": True, "yes": True, "T": True, "false": False, "no": False, "F": False,
    "unknown": None, "bool": None, "?": None,
}  # fmt: skip
_IGNORED = str.maketrans("", "", " _\"'’")
_ARTICLE = re.compile(r"^[Tt]he(?:[ _]+|(?=[A-Z]))(?=\w)")
_NAME = re.compile(r"(?<![a-z])[a-z]\d*(?![a-z])")


def _plain(name: str) -> str:
    plain = _ARTICLE.sub("", name).translate(_IGNORED).lower()
    return f"${plain[1:]}" if plain.startswith("?") else plain


def _sign_word(text: str) -> str:
    word = text.translate(_IGNORED)
    return word if len(word) == 1 else word.lower()


def _renamed(rule: Rule, rename: Callable[[str], str]) -> Rule:
    body, head = (
        tuple(Atom(_plain(a.predicate), tuple(map(rename, a.arguments)), a.sign) for a in side)
        for side in (rule.body, rule.head)
    )
    return Rule(body, head)


class _Builder(Transformer[Token, Rule]):
    def start(self, children: list[Any]) -> Rule:
        """A name that a leading `∀x` binds is a variable."""
        *quantifiers, rule = children
        variables = {name: f"${name}" for name in _NAME.findall(" ".join(quantifiers).lower())}
        return _renamed(rule, lambda name: variables.get(plain := _plain(name), plain))

    def fact(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule((), sides[0])

    def rule(self, sides: list[tuple[Atom, ...]]) -> Rule:
        return Rule(*sides)

    def backwards(self, sides: list[tuple[Atom, ...]]) -> Rule:
        """In Prolog, whose predicates are in lower case, a capital marks a variable."""
        rule = Rule(*reversed(sides))
        if all(atom.predicate[0].islower() for atom in rule.body + rule.head):
            shared = {n for a in rule.body for n in a.arguments if n[0].isupper()}
            return _renamed(rule, lambda name: f"${name}" if name in shared else name)
        return rule

    def conjunction(self, atoms: list[Atom]) -> tuple[Atom, ...]:
        return tuple(atoms)

    def atom(self, tokens: list[Token]) -> Atom:
        predicate, *arguments = map(str.strip, tokens)
        last = _sign_word(arguments[-1])
        if last in ("0", "1") and len(arguments) > 1:
            raise NoVerdict("syntax", "the last argument must be True or False.")
        signed = last in _SIGNS and (len(last) > 1 or len(arguments) > 1)
        names = arguments[:-1] if signed else arguments
        if any(_sign_word(name) in ("true", "false", "unknown", "bool", "?") for name in names):
            raise NoVerdict("syntax", "only the last argument can be True or False.")
        return Atom(predicate, tuple(names), _SIGNS[last] if signed else True)

    def negated(self, children: list[Atom]) -> Atom:
        (atom,) = children
        return atom if atom.sign is None else replace(atom, sign=not atom.sign)

    def signed(self, children: list[Any]) -> Atom:
        atom, value = children
        sign = _SIGNS.get(_sign_word(value))
        if sign is None:
            raise NoVerdict("syntax", "an atom can only equal True or False.")
        return atom if sign else self.negated([atom])


parse_rule = Parser(_GRAMMAR, _Builder(), _HINT)
