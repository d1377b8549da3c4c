"""Read a declaration or an expression."""

from collections.abc import Callable
from typing import Any

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.constraints.tree import (
    Binders,
    Call,
    Chain,
    Declaration,
    Expression,
    FunctionDeclaration,
    Items,
    Name,
    Number,
    SortDeclaration,
)
from lm_eval_tasks.solvers.programs.limits import MAX_DIGITS
from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_WORD = r"""
word: WORD
WORD: /[0-9][\w.]*(:[0-9][\w.]*)?|\w+(['’]\w+)?|"[^"]+"|'[^']+'/
"""
_DECLARATION = r"""
?start: WORD "=" SORT "(" "[" _member ("," _member)* ","? "]" ")" -> sort
    | WORD "=" "Function" "(" "[" (union ("," union)*)? "]" "->" _result ")" -> function
_member: word | negative
negative: "-" word
_result: union | "[" union "]"
union: WORD ("+" WORD)*
SORT: "EnumSort" | "IntSort"
"""
# Python's precedence, but `&` and `|` are as loose as `and` and `or`: nothing here is bitwise.
_EXPRESSION = r"""
?start: expression ","?
?expression: implication
    | implication _IFF implication -> iff
    | implication _IF implication _ELSE expression -> conditional
?implication: disjunction (_IMPLIES implication)?
?disjunction: conjunction (_OR conjunction)*
?conjunction: negation (_AND negation)*
?negation: comparison | _NOT negation -> negated
?comparison: sum (COMPARISON sum)*
?sum: product ((PLUS | MINUS) product)*
?product: factor (TIMES factor)*
?factor: word
    | MINUS factor -> minus
    | WORD "(" _expressions? ")" -> call
    | "(" expression ")"
    | "[" _expressions? "]" -> items
    | "[" binder ("," binder)* "]" -> binders
_expressions: expression ("," expression)* ","?
binder: WORD ":" WORD

_IFF.3: /<[-=]>|↔/
_IMPLIES.3: /[-=]>|→|(implies|Implies)\b/
_IF.2: /if\b/
_ELSE.2: /else\b/
_OR.2: /\|\|?|∨|(or|Or|OR)\b/
_AND.2: /&&?|∧|(and|And|AND)\b/
_NOT.2: /[~¬]|!(?!=)|not\b/
COMPARISON.2: /[=!<>]=|[<>≠≤≥]|(not\s+)?in\b/
PLUS: "+"
MINUS: "-"
TIMES.2: /[*%]|mod\b/
"""
_SPELLINGS = {"≠": "!=", "≤": "<=", "≥": ">=", "mod": "%"}


def _call(name: str) -> Callable[[Any, list[Expression]], Call]:
    return lambda _, arguments: Call(name, tuple(arguments))


class _Builder(Transformer[Token, Any]):
    iff = _call("Iff")
    implication = _call("Implies")
    disjunction = _call("Or")
    conjunction = _call("And")
    negated = _call("Not")

    def word(self, tokens: list[Token]) -> Name | Number:
        (text,) = tokens
        if not (text.isascii() and text.isdigit()):
            return Name(text[1:-1] if text[0] in "\"'" else str(text))
        if len(text) > MAX_DIGITS:
            raise NoVerdict("limit reached", f"a number has over {MAX_DIGITS} digits.")
        return Number(int(text))

    def negative(self, children: list[Name | Number]) -> Name | Number:
        (word,) = children
        return Number(-word.value) if isinstance(word, Number) else Name(f"-{word.text}")

    def union(self, names: list[Token]) -> tuple[str, ...]:
        return tuple(map(str, names))

    def sort(self, children: list[Any]) -> SortDeclaration:
        name, kind, *members = children
        return SortDeclaration(str(name), tuple(members), kind == "IntSort")

    def function(self, children: list[Any]) -> FunctionDeclaration:
        name, *domain, result = children
        return FunctionDeclaration(str(name), tuple(domain), result)

    def conditional(self, children: list[Expression]) -> Call:
        then, condition, otherwise = children
        return Call("If", (condition, then, otherwise))

    def comparison(self, children: list[Any]) -> Chain:
        signs = (" ".join(sign.split()) for sign in children[1::2])
        return Chain(tuple(children[::2]), tuple(_SPELLINGS.get(sign, sign) for sign in signs))

    sum = product = comparison

    def minus(self, children: list[Any]) -> Expression:
        _, operand = children
        if isinstance(operand, Number):
            return Number(-operand.value)
        return Chain((Number(0), operand), ("-",))

    def call(self, children: list[Any]) -> Call:
        return Call(str(children[0]), tuple(children[1:]))

    def items(self, children: list[Expression]) -> Items:
        return Items(tuple(children))

    def binder(self, names: list[Token]) -> tuple[str, str]:
        return str(names[0]), str(names[1])

    def binders(self, pairs: list[tuple[str, str]]) -> Binders:
        return Binders(tuple(pairs))


parse_declaration: Parser[Declaration] = Parser(
    _DECLARATION + _WORD,
    _Builder(),
    "Declare `s = EnumSort([a, b])` or `f = Function([s1, s2] -> [r])`, where `r` is one "
    "declared sort, `bool` or `int`. Write `==` for equality.",
)
parse_expression: Parser[Expression] = Parser(
    _EXPRESSION + _WORD,
    _Builder(),
    "Use == != < <= > >= + - %, Abs, And, Or, Not, Implies, Xor, If and, with a list such as "
    "[x:sort], ForAll, Exists, Count, Sum and Distinct.",
)
