"""Check an expression's sorts and expand its binders, which leaves a term without quantifiers."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from lm_eval_tasks.solvers.programs.constraints import terms, values
from lm_eval_tasks.solvers.programs.constraints.signature import (
    BOOL,
    INT,
    Function,
    Member,
    Signature,
    Sort,
    undeclared,
)
from lm_eval_tasks.solvers.programs.constraints.terms import Term, all_of, any_of, negation
from lm_eval_tasks.solvers.programs.constraints.tree import (
    Binders,
    Call,
    Chain,
    Expression,
    Items,
    Name,
    Number,
)
from lm_eval_tasks.solvers.programs.constraints.values import Value, mismatch, truth
from lm_eval_tasks.solvers.programs.limits import MAX_GROUNDING_STEPS, MAX_GROUNDING_TEXT
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

Scope = Mapping[str, Value]
_ARITIES = {"not": 1, "abs": 1, "implies": 2, "iff": 2, "xor": 2, "if": 3, "ifthenelse": 3}
_FOLDS = ("And", "Or", "ForAll", "Exists", "Count", "Sum", "Distinct")
_BUILT_INS = (*_FOLDS, "Not", "Abs", "Implies", "Iff", "Xor", "If")
_FOLD_NAMES = frozenset(name.lower() for name in _FOLDS)


class Grounder:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._steps = 0
        self._text = 0

    def formula(self, expression: Expression, line: Line) -> str:
        try:
            return terms.text(truth(self._value(expression, {})))
        except NoVerdict as fault:
            raise fault.at(line) from None

    def _value(self, expression: Expression, scope: Scope) -> Value:
        match expression:
            case Name(name):
                value = scope.get(name) or self._named(name)
            case Number(number):
                value = Value(INT, number)
            case Call(name, arguments) if name in self._signature.functions:
                value = self._apply(self._signature.functions[name], arguments, scope)
            case Call(name, arguments) if name.lower() in _FOLD_NAMES:
                value = self._fold(name.lower(), self._operands(name, arguments, scope))
            case Call(name, arguments):
                value = self._built_in(name, arguments, scope)
            case Chain():
                value = self._chain(expression, scope)
            case Items() | Binders():
                raise NoVerdict("syntax", f"the list `{expression}` cannot stand here.")
        self._spend(1, value.term, value.defined)
        return value

    def _named(self, name: str) -> Value:
        signature = self._signature
        if name in signature.numbers:
            return Value(INT, signature.numbers[name])
        if homes := signature.homes.get(name):
            self._spend(len(homes) ** 2 - 1)
            return Value(homes[0], homes[0].codes[name], homes=homes)
        if name in signature.functions:
            return self._apply(signature.functions[name], (), {})
        if name.lower() in ("true", "false"):
            return Value(BOOL, name.lower() == "true")
        if name in signature.sorts:
            raise mismatch(f"`{name}` is a sort. Name a member, or bind one with `[x:{name}]`.")
        raise undeclared("member or bound variable", name, [*signature.homes, *signature.numbers])

    def _apply(self, function: Function, arguments: Sequence[Expression], scope: Scope) -> Value:
        _check_arity(function.name, len(function.domain), arguments)
        given = [self._value(argument, scope) for argument in arguments]
        cases = [
            self._cases(function, sort, value, written=not _is_computed(argument, scope))
            for sort, value, argument in zip(function.domain, given, arguments, strict=True)
        ]
        entries = []
        for case in product(*cases):
            condition = all_of(holds for _, holds in case)
            self._spend(1, condition)
            entries.append((condition, function.unknowns[tuple(member for member, _ in case)]))
        if not entries:
            return values.of_sort(function.result, False if function.result is BOOL else 0, False)
        inside = any_of(condition for condition, _ in entries)
        defined = all_of([inside, *(value.defined for value in given)])
        return values.of_sort(function.result, terms.first_of(entries), defined)

    def _cases(
        self, function: Function, sort: Sort, value: Value, *, written: bool
    ) -> list[tuple[Member, Term]]:
        """The members that an argument may be, each with the condition that it is."""
        member = value.member
        if member is not None and (member := str(member) if sort.named else member) in sort.codes:
            return [(member, True)]
        fits = values.overlap(value, [sort]) if sort.named else value.sort is INT
        if not fits or (written and member is not None):
            found = values.describe(value) if value.sort is not INT or member is None else member
            raise mismatch(f"`{function.name}` takes a member of `{sort.name}` here, not {found}.")
        cases = []
        for candidate in sort.members:
            holds = values.is_member(value, candidate)
            self._spend(1, holds)
            if holds is not False:
                cases.append((candidate, holds))
        return cases

    def _operands(self, name: str, arguments: Sequence[Expression], scope: Scope) -> list[Value]:
        match arguments:
            case [Binders() as binders, body]:
                return [self._value(body, inner) for inner in self._scopes(binders, scope)]
            case [Binders(), *_]:
                raise NoVerdict("syntax", f"`{name}` takes one expression after its binder list.")
            case _ if name.lower() in ("forall", "exists") or not arguments:
                raise NoVerdict("syntax", f"write `{name}([x:sort], expression)`.")
            case [Items(items)]:
                return [self._value(item, scope) for item in items]
            case [_] if name.lower() in ("count", "distinct"):
                raise NoVerdict("syntax", f"write `{name}([x:sort], expression)`.")
            case _:
                return [self._value(argument, scope) for argument in arguments]

    def _scopes(self, binders: Binders, scope: Scope) -> Iterator[Scope]:
        names = [name for name, _ in binders.pairs]
        if len(set(names)) < len(names):
            raise NoVerdict("syntax", f"`{binders}` binds a variable twice.")
        sorts = [self._signature.finite_sort(sort) for _, sort in binders.pairs]
        self._spend(math.prod(len(sort.members) for sort in sorts) * (1 + len(scope) // 20))
        for members in product(*map(self._members, sorts)):
            yield {**scope, **dict(zip(names, members, strict=True))}

    def _members(self, sort: Sort) -> list[Value]:
        return [values.of_sort(sort, code) for code in sort.codes.values()]

    def _fold(self, name: str, operands: Sequence[Value]) -> Value:
        if name in ("and", "forall"):
            return Value(BOOL, all_of(map(truth, operands)))
        if name in ("or", "exists"):
            return Value(BOOL, any_of(map(truth, operands)))
        if name == "distinct":
            pairs = combinations(operands, 2)
            return Value(BOOL, all_of(self._compare("!=", *pair) for pair in pairs))
        if name == "count":
            return Value(INT, terms.total([terms.choice(truth(value), 1, 0) for value in operands]))
        total = terms.total([values.number(value).term for value in operands])
        return Value(INT, total, all_of(value.defined for value in operands))

    def _built_in(self, name: str, arguments: Sequence[Expression], scope: Scope) -> Value:
        key = name.lower()
        if key not in _ARITIES:
            raise undeclared("function", name, [*self._signature.functions, *_BUILT_INS])
        _check_arity(name, _ARITIES[key], arguments)
        first, *rest = [self._value(argument, scope) for argument in arguments]
        if key == "abs":
            _, term, defined, _ = values.number(first)
            negative = terms.binary("<", term, 0)
            return Value(INT, terms.choice(negative, terms.binary("-", 0, term), term), defined)
        if key in ("if", "ifthenelse"):
            return values.conditional(truth(first), *rest)
        if key == "not":
            return Value(BOOL, negation(truth(first)))
        if key == "implies":
            return Value(BOOL, any_of([negation(truth(first)), truth(rest[0])]))
        same = terms.binary("=", truth(first), truth(rest[0]))
        return Value(BOOL, same if key == "iff" else negation(same))

    def _chain(self, chain: Chain, scope: Scope) -> Value:
        left = self._value(chain.operands[0], scope)
        links = zip(chain.operators, chain.operands[1:], strict=True)
        if chain.operators[0] in "+-*%":
            for sign, operand in links:
                left = self._calculate(left, sign, operand, scope)
            return left
        results = []
        for sign, operand in links:
            if sign.endswith("in"):
                found = any_of(self._compare("==", left, v) for v in self._listed(operand, scope))
                results.append(found if sign == "in" else negation(found))
                if len(chain.operators) > 1:
                    raise NoVerdict("syntax", "put brackets around `x in [...]`.")
            else:
                right = self._value(operand, scope)
                results.append(self._compare(sign, left, right))
                left = right
        return Value(BOOL, all_of(results))

    def _listed(self, expression: Expression, scope: Scope) -> list[Value]:
        match expression:
            case Items(items):
                return [self._value(item, scope) for item in items]
            case Name(name):
                return self._members(self._signature.finite_sort(name))
        raise NoVerdict("syntax", "`in` takes a list or a sort.")

    def _calculate(self, left: Value, sign: str, right: Expression, scope: Scope) -> Value:
        result = values.calculate(sign, left, self._value(right, scope))
        self._spend(len(left.sort.members) // 20, result.term)
        return result

    def _compare(self, sign: str, left: Value, right: Value) -> Term:
        # Two sorts are compared member by member, which repeats both terms.
        repeats = 1 if left.sort is right.sort else 1 + len(left.sort.members)
        self._spend(repeats, left.term, right.term, left.defined, right.defined, times=repeats)
        return values.compare(sign, left, right)

    def _spend(self, steps: int, *built: Term, times: int = 1) -> None:
        self._steps += steps
        for term in built:
            if isinstance(term, str):
                self._text += times * len(term)
        if self._steps > MAX_GROUNDING_STEPS or self._text > MAX_GROUNDING_TEXT:
            why = "the program expands into too many cases. Bind fewer variables at once."
            raise NoVerdict("limit reached", why)


def _is_computed(argument: Expression, scope: Scope) -> bool:
    if isinstance(argument, Name):
        return argument.text in scope
    return not isinstance(argument, Number)


def _check_arity(name: str, expected: int, arguments: Sequence[Expression]) -> None:
    if len(arguments) != expected:
        plural = "" if expected == 1 else "s"
        raise mismatch(f"`{name}` takes {expected} argument{plural}, not {len(arguments)}.")
