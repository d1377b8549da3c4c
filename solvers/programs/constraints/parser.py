"""Read a statement: an expression, a declaration or a helper's definition."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lark import Token, Transformer

from lm_eval_tasks.solvers.programs.constraints.declarations import assignment
from lm_eval_tasks.solvers.programs.constraints.tree import (
    Binders,
    Call,
    Chain,
    Clause,
    Comprehension,
    Definition,
    Expression,
    Items,
    Name,
    Number,
    Statement,
)
from lm_eval_tasks.solvers.programs.limits import MAX_DIGITS
from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

# Python's precedence, but `&` and `|` are as loose as `and` and `or`: nothing here is bitwise.
_GRAMMAR = r"""
?start: _statement (";" | ".")?
_statement: conditions | assigned | defined | loop
conditions: _expressions
assigned: _expressions _ASSIGN (expression | function)
loop: (clause ":")+ expression
function: _LAMBDA WORD ("," WORD)* ":" expression
defined: _DEF WORD "(" _items? ")" ":" "return" expression

?expression: implication
    | implication _IFF implication -> iff
    | implication _IF implication _ELSE expression -> conditional
    | BINDER _REACH expression -> quantified
?implication: disjunction (_IMPLIES implication)?
?disjunction: exclusive (_OR exclusive)*
?exclusive: conjunction | exclusive _XOR conjunction
?conjunction: negation (_AND negation)*
?negation: comparison | _NOT negation -> negated
?comparison: sum (COMPARISON sum)*
?sum: product ((PLUS | MINUS) product)*
?product: factor (TIMES factor)*
?factor: WORD -> word
    | MEMBER -> member
    | MINUS factor -> minus
    | WORD "(" _items? ")" -> call
    | WORD "(" comprehension ")" -> call
    | WORD ("[" _expressions "]")+ -> call
    | "(" expression ")"
    | BINDER "(" expression ")" -> quantified
    | "(" expression "," _expressions ")" -> items
    | "[" _items? "]" -> items
    | "{" _expressions "}" -> items
    | "[" comprehension "]"
_expressions: expression ("," expression)* ","?
_items: _item ("," _item)* ","?
_item: expression | equation | typed | "*" factor
equation: sum _ASSIGN sum
typed: WORD ":" sum
comprehension: expression clause+
clause: _FOR WORD _IN sum (_IF implication)*

WORD: /[0-9](\w|\.+(?=\w)|(?<=[A-Za-z])\.)*(:[0-9][\w.]*)?|\w+(['’]\w+)?|"[^"]+"|'[^']+'/
MEMBER.2: /[^\W\d]\w+\.[^\W\d]\w+\b(?![.(])/
BINDER: /[∀∃]\s*\w+(\s*,\s*\w+)*(\s*[∈:]\s*|\s+in\s+)\w+/
_REACH: /[.:,]/
_ASSIGN: /:?=(?![=>])/
_DEF.2: /def\s/
_LAMBDA.2: /lambda\s/
_FOR.2: /for\b/
_IN.2: /in\b/
_IFF.3: /<[-=]>|[↔⇔⟺]|iff\b/
_IMPLIES.3: /(-|==?)>|>>>?|[→⇒⟹]|(implies|Implies)\b/
_IF.2: /if\b/
_ELSE.2: /else\b/
_OR.2: /\|\|?|∨|(or|Or|OR)\b/
_XOR.2: /⊕|xor\b/
_AND.2: /&&?|∧|(and|And|AND)\b/
_NOT.2: /[~¬]|!(?!=)|not\b/
COMPARISON.2: /[=!<>]=|[<>≠≤≥∈∉]|(not\s+)?in\b/
PLUS: "+"
MINUS: /[-−]/
TIMES.2: /[*%×]|mod\b/
"""
_SPELLINGS = {
    "≠": "!=", "≤": "<=", "≥": ">=", "mod": "%", "∈": "in", "∉": "not in", "−": "-", "×": "*",
}  # fmt: skip
_SPAN = re.compile(r"([0-9]+)\.\.\.?([0-9]+)")


class _Typed(NamedTuple):
    variable: str
    sort: Expression


def _call(name: str) -> Callable[[Any, list[Expression]], Call]:
    return lambda _, arguments: Call(name, tuple(arguments))


class _Builder(Transformer[Token, Statement]):
    iff = _call("Iff")
    implication = _call("Implies")
    disjunction = _call("Or")
    conjunction = _call("And")
    exclusive = _call("Xor")
    negated = _call("Not")

    def conditions(self, parts: list[Expression]) -> Expression:
        return parts[0] if len(parts) == 1 else Call("And", tuple(parts))

    def assigned(self, children: list[Any]) -> Statement:
        *targets, value = children
        if not isinstance(value, Definition):
            return assignment(targets, value)
        if len(targets) > 1 or not isinstance(targets[0], Name):
            raise NoVerdict("syntax", "write a helper as `name(a, b) = expression`.")
        return Definition(targets[0].text, value.parameters, value.body)

    def function(self, children: list[Any]) -> Definition:
        return Definition("", tuple(Name(str(name)) for name in children[:-1]), children[-1])

    def defined(self, children: list[Any]) -> Statement:
        return assignment([self.call(children[:-1])], children[-1])

    def loop(self, children: list[Any]) -> Call:
        return Call("And", (Comprehension(children[-1], tuple(children[:-1])),))

    def equation(self, sides: list[Expression]) -> Chain:
        return Chain(tuple(sides), ("==",))

    def member(self, tokens: list[Token]) -> Name:
        return Name(str(tokens[0]))

    def word(self, tokens: list[Token]) -> Expression:
        (text,) = tokens
        if span := _SPAN.fullmatch(text):
            return Call("range", (Number(_integer(span[1])), Number(_integer(span[2]) + 1)))
        if text.isascii() and text.isdigit():
            return Number(_integer(text))
        return Name(text[1:-1] if text[0] in "\"'" else str(text))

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
        """`ForAll(x:sort, ...)` has lost the brackets of its binder list."""
        name, *arguments = children
        typed = max(
            (n for n, item in enumerate(arguments, 1) if isinstance(item, _Typed)), default=0
        )
        binders = [_binders(arguments[:typed])] if typed else []
        return Call(str(name), (*binders, *arguments[typed:]))

    def quantified(self, children: list[Any]) -> Call:
        binder, body = children
        *variables, sort = (word for word in re.findall(r"\w+", binder) if word != "in")
        binders = Binders(tuple((variable, sort) for variable in variables))
        return Call("ForAll" if binder[0] == "∀" else "Exists", (binders, body))

    def items(self, children: list[Any]) -> Items | Binders:
        typed = any(isinstance(child, _Typed) for child in children)
        return _binders(children) if typed else Items(tuple(children))

    def typed(self, children: list[Any]) -> _Typed:
        return _Typed(str(children[0]), children[1])

    def comprehension(self, children: list[Any]) -> Comprehension:
        return Comprehension(children[0], tuple(children[1:]))

    def clause(self, children: list[Any]) -> Clause:
        return Clause(str(children[0]), children[1], tuple(children[2:]))


def _integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise NoVerdict("limit reached", f"a number has over {MAX_DIGITS} digits.")
    return int(text)


def _binders(items: Sequence[Expression | _Typed]) -> Binders:
    """In `[a, b:sort]`, both variables have the sort."""
    pairs: list[tuple[str, str | Expression]] = []
    for item in reversed(items):
        if isinstance(item, _Typed):
            pairs.append(
                (item.variable, item.sort.text if isinstance(item.sort, Name) else item.sort)
            )
        elif pairs and isinstance(item, Name):
            pairs.append((item.text, pairs[-1][1]))
        else:
            raise NoVerdict("syntax", "write a binder list as `[x:sort, y:sort]`.")
    return Binders(tuple(reversed(pairs)))


parse_statement: Parser[Statement] = Parser(
    _GRAMMAR,
    _Builder(),
    "Declare `s = EnumSort([a, b])` or `f = Function([s1, s2] -> [r])`. Use == != < <= > >= + - %, "
    "Abs, And, Or, Not, Implies, Xor, If and, with a list such as [x:sort], ForAll, Exists, Count, "
    "Sum and Distinct.",
)
