"""Read a formula."""

import re
from typing import Any

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.fol.scope import Group, Leaf, Prefix, Unit, resolve
from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Connective,
    Constant,
    Equal,
    Formula,
    Not,
    Quantifier,
    Term,
)
from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

# A group is parsed flat, because how far a binder reaches depends on where its variable is used.
# A quantifier in words takes short variables only, or "all owls fly" would be a formula.
_GRAMMAR = r"""
start: _clause ("," group)* ("." | "?" | ";" | ",")?
group: unit ((AND | OR | XOR | IMPLIES | IFF) unit)*
_clause: group | conditional | converse
conditional: (NOT | QUANTIFIER)* _IF group _THEN group
converse: group _IMPLIED group
unit: (NOT | QUANTIFIER)* primary
?primary: term -> atom
    | TRUTH -> truth
    | term (EQUAL | UNEQUAL) term -> equation
    | CONNECTIVE group ("," group)+ ")" -> applied
    | BINDER group ")" -> bound
    | "(" _clause ")"
    | "[" group "]"
    | "{" group "}"
term: NAME ("(" (_argument ("," _argument)*)? ")")?
_argument: term | words
words: NAME ("."? NAME)+ "."?

AND: /[∧^⋀]|&&?|\/\\|(?i:and)\b/
OR: /[∨⋁]|\|\|?|\\\/|(?i:or)\b|v\s/
XOR: /[⊕⊻]|(?i:xor)\b/
IMPLIES.2: /[→⇒⟶⟹⊃]|(--?|==?)>|>>>|(?i:implies)\b/
IFF: /[↔⇔⟷⟺≡]|<(--?|==?)>|(?i:iff|if and only if)\b/
_IF.2: /(?i:if)\s(?!and only)/
_THEN.2: /(,\s*)?(?i:then)\b/
_IMPLIED: /[←⇐⟵⟸]/
NOT.2: /[¬~∼!￢]|(?i:not)\b(?!\s*[,)])/
    | /-(?=[A-Za-z]\w*\(|[(∀∃]|(?i:all|forall|exists?|some)\s)|(?<=.)-(?=\s*-?[A-Za-z(\[∀∃¬])/
EQUAL: /==?/
UNEQUAL: /≠|!=/
TRUTH: /[⊤⊥]/
CONNECTIVE.3: /(And|Or|Xor|Implies|Iff|AND|OR|XOR|IMPLIES|IFF)\(/
BINDER.4: /(?i:forall|exists)\(\s*(\[[\w\s,]+\]|\w+)\s*,(?=\s*[¬~(]|\s*\w+\s*[(=])/
QUANTIFIER.3: ((SIGN (SHORT | /[^\W\d]\w*/) | WORDS SHORT) MORE* RANGE? | BRACKETED) END
BRACKETED: "(" SIGN SHORT MORE* ")" | SIGN "(" SHORT MORE* ")"
SIGN: /(∀|∃!?|∄)\s*/
WORDS: /(?i:for ?all|for every|for each|all|there exists|exists?|some)\s+/
SHORT: /(([a-z]\d*|[u-z]{2,4})(?=[A-Z])|[A-Za-z]_?\d*\b)/
MORE: /((\s*,\s*|\s+)[u-z]_?\d*\b(?!\s*[=≠])|\s*,\s*[a-z]_?\d*\b(?!\(|\s*[=≠]))/
RANGE: /\s*∈\s*(\w+\b(?!\()|\{\s*\w+(\s*,\s*\w+)*\s*\})/
END: /\s*(such that\b|[.:,·•])?/
NAME: /\w([\w’']|[.-](?=\w))*|"[^"]+"|'[^']+'/
"""
_HINT = (
    "Use only predicates, = and ≠, the connectives ¬ ∧ ∨ ⊕ → ↔ and the quantifiers ∀ ∃. "
    "An argument is a name, not a formula or a list. State comparisons as predicates."
)
_CONNECTIVES: dict[str, Connective] = {
    "AND": "∧",
    "OR": "∨",
    "XOR": "⊕",
    "IMPLIES": "→",
    "IFF": "↔",
}
_OPENING = re.compile(
    r"(?P<all>∀|for ?all|for every|for each|all)|(?P<one>∃!)|(?P<none>∄)"
    r"|∃|there exists|exists?|some",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"(?<!\S)(?:[a-zU-Z]|(?i:and|or|not|xor|implies|iff?|is|all|some|no(?! \d)))(?!\S)|^\w \w$"
)
_ANSWERS = {"true": True, "false": False, "unknown": None, "uncertain": None}


class _Builder(Transformer[Token, Formula]):
    def start(self, groups: list[Group | Leaf]) -> Formula:
        formulas = tuple(map(resolve, groups))
        match formulas:
            case [Constant()]:
                raise NoVerdict("syntax", "a truth value is not a formula.")
            case [formula]:
                return formula
        if not all(isinstance(f.body if isinstance(f, Not) else f, Atom | Equal) for f in formulas):
            raise NoVerdict("syntax", "a comma can only join atoms. Write one formula a line.")
        return Compound("∧", formulas)

    def term(self, children: list[Any]) -> tuple[Term, frozenset[str]]:
        name, *arguments = children
        term = Term(name[1:-1] if name[0] in "\"'" else str(name), tuple(t for t, _ in arguments))
        names = [free for _, free in arguments] or [frozenset([term.name])]
        return term, frozenset().union(*names)

    def words(self, tokens: list[Token]) -> tuple[Term, frozenset[str]]:
        """`New York` and `Pier No. 4` are names, but `x y` and `tea or milk` are not."""
        if _NO_NAME.search(" ".join(tokens)):
            raise NoVerdict("syntax", f"`{' '.join(tokens)}` is not a name. {_HINT}")
        return Term(" ".join(tokens)), frozenset()

    def atom(self, children: list[tuple[Term, frozenset[str]]]) -> Leaf:
        term, free = children[0]
        if not term.arguments and " " in term.name:
            raise NoVerdict("syntax", "a sentence in quotes is not a formula.")
        if term.arguments or term.name.lower() not in _ANSWERS:
            return Leaf(Atom(term.name, term.arguments), free if term.arguments else frozenset())
        if (value := _ANSWERS[term.name.lower()]) is None:
            raise NoVerdict("syntax", f"`{term.name}` is not a formula.")
        return Leaf(Constant(value), frozenset())

    def truth(self, tokens: list[Token]) -> Leaf:
        return Leaf(Constant(tokens[0] == "⊤"), frozenset())

    def equation(self, children: list[Any]) -> Leaf:
        (left, left_free), sign, (right, right_free) = children
        formula: Formula = Equal(left, right)
        holds = sign.type == "EQUAL"
        if not right.arguments and (value := _ANSWERS.get(right.name.lower())) is not None:
            formula, holds = Atom(left.name, left.arguments), holds == value
        return Leaf(formula if holds else Not(formula), left_free | right_free)

    def applied(self, children: list[Any]) -> Group:
        name, *parts = children
        joints = [_CONNECTIVES[name[:-1].upper()]] * (len(parts) - 1)
        return Group([Unit([], part) for part in parts], joints)

    def conditional(self, children: list[Any]) -> Group | Leaf:
        *tokens, condition, result = children
        implication = Group([Unit([], condition), Unit([], result)], ["→"])
        return self.group([self.unit([*tokens, implication])])

    def converse(self, children: list[Any]) -> Group:
        if isinstance(children[0], Group) and any(
            p.quantifier for p in children[0].units[0][0].prefixes
        ):
            raise NoVerdict("syntax", "write `→`, or put the whole implication in brackets.")
        return Group([Unit([], side) for side in reversed(children)], ["→"])

    def bound(self, children: list[Any]) -> Group:
        return Group([Unit(_prefixes(children[0]), children[1])], [])

    def unit(self, children: list[Any]) -> Unit:
        return Unit(
            [prefix for token in children[:-1] for prefix in _prefixes(token)], children[-1]
        )

    def group(self, children: list[Any]) -> Group | Leaf:
        if len(children) == 1 and not children[0].prefixes:
            body: Group | Leaf = children[0].body
            return body
        return Group(children[::2], [_CONNECTIVES[token.type] for token in children[1::2]])


def _prefixes(token: Token) -> list[Prefix]:
    if not (opening := _OPENING.search(token)):
        return [Prefix(None)]
    quantifier: Quantifier = "∀" if opening["all"] else "∃!" if opening["one"] else "∃"
    variables, _, limit = token[opening.end() :].removesuffix("such that").partition("∈")
    names = tuple(re.findall(r"\w+", limit))
    within = names if "{" in limit else "".join(names)
    dotted = token.type == "QUANTIFIER" and token.endswith(("such that", *".:,·•"))
    binders = [Prefix(quantifier, name, dotted, within) for name in re.findall(r"\w+", variables)]
    if quantifier == "∃!" and len(binders) > 1:
        raise NoVerdict("syntax", "`∃!` takes one variable.")
    return [Prefix(None), *binders] if opening["none"] else binders


parse_formula = Parser(_GRAMMAR, _Builder(), _HINT)
