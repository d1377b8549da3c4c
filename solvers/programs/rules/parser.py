"""Read a fact or a rule. Names lose their case, spaces and underscores."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, product
from math import prod
from typing import Any

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.limits import MAX_RULE_CASES
from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_GRAMMAR = r"""
start: "?-"? ALL* _statement ("." | "?" | ";")?
_statement: rule | "(" rule ")" | fact
fact: either
rule: either _THEN either
    | _IF either (_THEN | _THEN? _THEN_WORD) either
    | either (_GIVEN | _IF) either -> backwards
?either: both (_OR both)*
?both: part ((_AND | ",") part)*
?part: atom
    | atom _IS SIGN -> signed
    | _NOT part -> negated
    | _NOT "(" part "," "True" ")" -> negated
    | "(" either ")"
atom: PREDICATE "(" ARGUMENT ("," ARGUMENT)* ")"

ALL.3: /(∀|(?i:for ?all)\s)\s*\$?[a-z]\d*(\s*,\s*\$?[a-z]\d*\b(?!\())*\s*[.:,]?/
_IF.2: /(?i:if)(\s|(?=\([\s!~¬(]*\w+\s*\())/
_THEN_WORD.3: /,?\s*(?i:then)\b/
_THEN.2: />>>?|[→⇒⟶⟹]|(--?|==?)>|(?i:implies)\b/
_GIVEN.2: /:-|<<<|<[-=]|[←⇐⟵⟸]/
_AND: /&&?|[∧^]|(?i:and)\b/
_OR: /\|\|?|∨|(?i:or)\b/
_IS: /==?/
_NOT.2: /[!~¬]|(not|Not|NOT)\b/
SIGN: /\w+/
PREDICATE: /\w+/
ARGUMENT: /[$?]\w+|\w([\w '’-]|\.(?!\.))*|"[\w '’-]+"|'[\w -]+'|\?/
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
_Cases = list[tuple[Atom, ...]]
"""Alternatives, each of atoms that hold together."""


def _plain(name: str) -> str:
    plain = _ARTICLE.sub("", name).translate(_IGNORED).lower()
    return f"${plain[1:]}" if plain.startswith("?") else plain


def _sign_word(text: str) -> str:
    word = text.translate(_IGNORED)
    return word if len(word) == 1 else word.lower()


def _renamed(rule: Rule, rename: Callable[[str], str]) -> Rule:
    body, head, *others = (
        tuple(Atom(_plain(a.predicate), tuple(map(rename, a.arguments)), a.sign) for a in side)
        for side in (rule.body, rule.head, *rule.other_bodies)
    )
    return Rule(body, head, tuple(others))


def _certain(cases: _Cases) -> tuple[Atom, ...]:
    if len(cases) > 1:
        raise NoVerdict("syntax", "`||` can only stand in a rule's condition.")
    return cases[0]


def _check_cases(count: int) -> None:
    if count > MAX_RULE_CASES:
        raise NoVerdict("limit reached", f"a condition has over {MAX_RULE_CASES} alternatives.")


class _Builder(Transformer[Token, Rule]):
    def start(self, children: list[Any]) -> Rule:
        """A name that a leading `∀x` binds is a variable."""
        *quantifiers, rule = children
        variables = {name: f"${name}" for name in _NAME.findall(" ".join(quantifiers).lower())}
        return _renamed(rule, lambda name: variables.get(plain := _plain(name), plain))

    def fact(self, sides: list[_Cases]) -> Rule:
        return Rule((), _certain(sides[0]))

    def rule(self, sides: list[_Cases]) -> Rule:
        (body, *others), head = sides
        return Rule(body, _certain(head), tuple(others))

    def backwards(self, sides: list[_Cases]) -> Rule:
        """In Prolog, whose predicates are in lower case, a capital marks a variable."""
        rule = self.rule(sides[::-1])
        conditions = [atom for case in sides[1] for atom in case]
        if all(atom.predicate[0].islower() for atom in (*conditions, *rule.head)):
            shared = {n for a in conditions for n in a.arguments if n[0].isupper()}
            return _renamed(rule, lambda name: f"${name}" if name in shared else name)
        return rule

    def either(self, parts: list[_Cases]) -> _Cases:
        _check_cases(sum(map(len, parts)))
        return list(chain(*parts))

    def both(self, parts: list[_Cases]) -> _Cases:
        _check_cases(prod(map(len, parts)))
        return [tuple(chain(*choice)) for choice in product(*parts)]

    def atom(self, tokens: list[Token]) -> _Cases:
        predicate, *arguments = map(str.strip, tokens)
        last = _sign_word(arguments[-1])
        if last in ("0", "1") and len(arguments) > 1:
            raise NoVerdict("syntax", "the last argument must be True or False.")
        signed = last in _SIGNS and (len(last) > 1 or len(arguments) > 1)
        names = arguments[:-1] if signed else arguments
        if any(_sign_word(name) in ("true", "false", "unknown", "bool", "?") for name in names):
            raise NoVerdict("syntax", "only the last argument can be True or False.")
        return [(Atom(predicate, tuple(names), _SIGNS[last] if signed else True),)]

    def negated(self, children: list[_Cases]) -> _Cases:
        match children[0]:
            case [(atom,)]:
                return [(atom if atom.sign is None else replace(atom, sign=not atom.sign),)]
        raise NoVerdict("syntax", "only a single atom can be negated.")

    def signed(self, children: list[Any]) -> _Cases:
        atom: _Cases = children[0]
        sign = _SIGNS.get(_sign_word(children[1]))
        if sign is None:
            raise NoVerdict("syntax", "an atom can only equal True or False.")
        return atom if sign else self.negated([atom])


parse_rule = Parser(_GRAMMAR, _Builder(), _HINT)
