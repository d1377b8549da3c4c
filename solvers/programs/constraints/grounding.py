"""Check an expression's sorts and expand its binders, which leaves a term without quantifiers."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

from lm_eval_tasks.solvers.programs.constraints import built_ins, terms, values
from lm_eval_tasks.solvers.programs.constraints.built_ins import Entry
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
    Clause,
    Comprehension,
    Definition,
    Expression,
    Items,
    Name,
    Number,
)
from lm_eval_tasks.solvers.programs.constraints.values import Value, mismatch, truth
from lm_eval_tasks.solvers.programs.limits import MAX_DEPTH, MAX_GROUNDING_STEPS, MAX_GROUNDING_TEXT
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

Scope = Mapping[str, Value]
# A helper's body adds to the depth of the statement that uses it, and a list counts as a level.
_NESTING = 2 * MAX_DEPTH + 2


class Grounder:
    def __init__(self, signature: Signature, helpers: Mapping[str, Definition]) -> None:
        self._signature = signature
        self._helpers = helpers
        self.unused = dict(helpers)
        self._steps = 0
        self._text = 0
        self._depth = 0

    def formula(self, expression: Expression, line: Line) -> str:
        return terms.text(self.condition(expression, line))

    def condition(self, expression: Expression, line: Line) -> Term:
        try:
            return truth(self.value(expression, {}))
        except NoVerdict as fault:
            raise fault.at(line) from None

    def value(self, expression: Expression, scope: Scope) -> Value:
        self._descend()
        match expression:
            case Name(name):
                value = scope.get(name) or self._named(name)
            case Number(number):
                value = Value(INT, number)
            case Call(name, arguments):
                value = self.call(name, arguments, scope)
            case Chain():
                value = self._chain(expression, scope)
            case _:
                raise NoVerdict("syntax", f"the list `{expression}` cannot stand here.")
        self._depth -= 1
        self._spend(1, value.term, value.defined)
        return value

    def call(self, name: str, arguments: Sequence[Expression], scope: Scope) -> Value:
        if name in self._signature.functions:
            return self._apply(self._signature.functions[name], arguments, scope)
        if name in self._helpers:
            return self.value(*self._expanded(name, arguments, scope))
        key = built_ins.key(name)
        if key in built_ins.BOUNDS and len(arguments) > 1:
            count = built_ins.fold("count", self._entries(Items(tuple(arguments[:-1])), scope))
            bound = self.value(arguments[-1], scope)
            return Value(BOOL, self._compare(built_ins.BOUNDS[key], count, bound))
        if key in built_ins.PSEUDO_BOOLEAN and len(arguments) == 2:
            total = built_ins.fold("sum", self._entries(_weighted(arguments[0]), scope))
            bound = self.value(arguments[1], scope)
            return Value(BOOL, self._compare(built_ins.PSEUDO_BOOLEAN[key], total, bound))
        if key in built_ins.FOLDS:
            entries = self._operands(name, arguments, scope)
            if key == "distinct":
                return Value(BOOL, all_of(self._differ(*pair) for pair in combinations(entries, 2)))
            if key in ("min", "max"):
                return self._extreme(key, entries)
            return built_ins.fold(key, entries)
        if key not in built_ins.ARITIES:
            raise undeclared("function", name, [*self._signature.functions, *built_ins.NAMES])
        check_arity(name, built_ins.ARITIES[key], arguments)
        return built_ins.apply(key, *[self.value(argument, scope) for argument in arguments])

    def defines(self, name: str) -> bool:
        return name in self._signature.functions or name in self._helpers

    def _named(self, name: str) -> Value:
        signature = self._signature
        if name in signature.numbers:
            return Value(INT, signature.numbers[name])
        if homes := signature.homes.get(name):
            self._spend(len(homes) ** 2 - 1)
            return Value(homes[0], homes[0].codes[name], homes=homes)
        if self.defines(name):
            return self.call(name, (), {})
        if name.lower() in ("true", "false"):
            return Value(BOOL, name.lower() == "true")
        if name in signature.sorts:
            raise mismatch(f"`{name}` is a sort. Name a member, or bind one with `[x:{name}]`.")
        sort, _, member = name.partition(".")
        if sort in signature.sorts and member in signature.sorts[sort].codes:
            return values.of_sort(signature.sorts[sort], signature.sorts[sort].codes[member])
        # A single letter is more likely a variable that has lost its binder.
        alike = [known for known in signature.homes if known.lower() == name.lower()]
        if len(alike) == 1 and len(name) > 1:
            self._spend(len(signature.homes))
            return self._named(alike[0])
        raise undeclared("member or bound variable", name, [*signature.homes, *signature.numbers])

    def _expanded(
        self, name: str, arguments: Sequence[Expression], scope: Scope
    ) -> tuple[Expression, Scope]:
        """A helper's body, and the values of its parameters."""
        helper = self._helpers[name]
        self.unused.pop(name, None)
        check_arity(name, len(helper.parameters), arguments)
        given = (self.value(argument, scope) for argument in arguments)
        return helper.body, dict(zip(map(str, helper.parameters), given, strict=True))

    def _apply(self, function: Function, arguments: Sequence[Expression], scope: Scope) -> Value:
        check_arity(function.name, len(function.domain), arguments)
        given = [self.value(argument, scope) for argument in arguments]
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

    def _operands(self, name: str, arguments: Sequence[Expression], scope: Scope) -> list[Entry]:
        quantifies = name.lower() in ("forall", "exists")
        match arguments:
            case [Binders(pairs), body]:
                clauses = [Clause(v, Name(s) if isinstance(s, str) else s) for v, s in pairs]
            case [Binders(), *_]:
                raise NoVerdict("syntax", f"`{name}` takes one expression after its binder list.")
            case [Items(variables), body] if quantifies:
                clauses = [self._binder(name, variable) for variable in variables]
            case [variable, body] if quantifies:
                clauses = [self._binder(name, variable)]
            case [only] if self._is_list(only, scope):
                return self._entries(only, scope)
            case _ if quantifies or len(arguments) < built_ins.FOLDS[built_ins.key(name)]:
                raise NoVerdict("syntax", f"write `{name}([x:sort], expression)`.")
            # `Count([a, b], True)` does not mean one list of three.
            case _ if built_ins.key(name) not in ("and", "or"):
                return [(True, self.value(argument, scope)) for argument in arguments]
            case _:
                return self._entries(Items(tuple(arguments)), scope)
        if len({clause.variable for clause in clauses}) < len(clauses):
            raise NoVerdict("syntax", f"`{arguments[0]}` binds a variable twice.")
        return self._entries(Comprehension(body, tuple(clauses)), scope)

    def _binder(self, quantifier: str, variable: Expression) -> Clause:
        """`x in sort`, or as in Z3 a constant that is declared with its sort."""
        match variable:
            case Chain((Name(name), source), ("in",)):
                return Clause(name, source)
            case Name(name) if (
                constant := self._signature.functions.get(name)
            ) and not constant.domain:
                return Clause(name, Name(constant.result.name))
        raise NoVerdict("syntax", f"write `{quantifier}([x:sort], expression)`.")

    def _is_list(self, expression: Expression, scope: Scope) -> bool:
        match expression:
            case Name(name) if name in scope or name in self._signature.homes:
                return False
            case Name(name) | Call(name) if name in self._helpers:
                return isinstance(self._helpers[name].body, Items | Comprehension)
            case Name(name):
                return name in self._signature.sorts and name not in self._signature.functions
            case Chain((first, *_), ("+", *_)):
                return self._is_list(first, scope)
            case Call(name):
                return name in ("range", "list") and name not in self._signature.functions
        return isinstance(expression, Items | Comprehension)

    def _entries(self, listed: Expression, scope: Scope) -> list[Entry]:
        """The values of a list, a sort, a range or a comprehension. Lists in a list are joined."""
        self._descend()
        entries: list[Entry] = []
        match listed:
            case Items(items):
                for item in items:
                    nested = self._is_list(item, scope)
                    entries += (
                        self._entries(item, scope) if nested else [(True, self.value(item, scope))]
                    )
            case Comprehension(body, clauses):
                entries = [
                    (when, self.value(body, inner)) for when, inner in self._scopes(clauses, scope)
                ]
            case Name(name) if name in self._helpers:
                entries = self._entries(*self._expanded(name, (), scope))
            case Call(name, arguments) if name in self._helpers:
                entries = self._entries(*self._expanded(name, arguments, scope))
            case Name(name):
                sort = self._signature.finite_sort(name)
                entries = [(True, values.of_sort(sort, code)) for code in sort.codes.values()]
            case Call("list", (inner,)):
                entries = self._entries(inner, scope)
            case Call("range", bounds):
                numbers = built_ins.span([self.value(bound, scope) for bound in bounds])
                entries = [(True, Value(INT, number)) for number in numbers]
            case Chain(parts, signs) if set(signs) == {"+"}:
                entries = [entry for part in parts for entry in self._entries(part, scope)]
            case _:
                raise NoVerdict("syntax", f"expected a list or a sort, but found `{listed}`.")
        self._depth -= 1
        self._spend(1 + len(entries) // 4)
        return entries

    def _scopes(self, clauses: Sequence[Clause], scope: Scope) -> list[tuple[Term, Scope]]:
        """Each way to give the variables values, after the condition that the filters pass it."""
        scopes: list[tuple[Term, Scope]] = [(True, scope)]
        for clause in clauses:
            outer, scopes = scopes, []
            for earlier, names in outer:
                entries = self._entries(clause.source, names)
                self._spend(len(entries) * (1 + len(names) // 20))
                for listed, member in entries:
                    inner = {**names, clause.variable: member}
                    passed = [truth(self.value(test, inner)) for test in clause.filters]
                    if (when := all_of([earlier, listed, *passed])) is not False:
                        self._spend(0, when)
                        scopes.append((when, inner))
        return scopes

    def _extreme(self, name: str, entries: Sequence[Entry]) -> Value:
        if not entries or any(when is not True for when, _ in entries):
            raise NoVerdict("syntax", f"`{name}` takes a fixed list that is not empty.")
        found = entries[0][1]
        for _, value in entries[1:]:
            found = built_ins.extreme(name, found, value)
            self._spend(1, found.term, found.defined)
        return found

    def _differ(self, first: Entry, second: Entry) -> Term:
        self._spend(0, first[0], second[0])
        differ = self._compare("!=", first[1], second[1])
        return any_of([negation(first[0]), negation(second[0]), differ])

    def _chain(self, chain: Chain, scope: Scope) -> Value:
        left = self.value(chain.operands[0], scope)
        links = zip(chain.operators, chain.operands[1:], strict=True)
        if chain.operators[0] in "+-*%":
            for sign, operand in links:
                left = self._calculate(left, sign, operand, scope)
            return left
        results = []
        for sign, operand in links:
            if sign.endswith("in"):
                found = any_of(
                    all_of([when, self._compare("==", left, value)])
                    for when, value in self._entries(operand, scope)
                )
                results.append(found if sign == "in" else negation(found))
                if len(chain.operators) > 1:
                    raise NoVerdict("syntax", "put brackets around `x in [...]`.")
            else:
                right = self.value(operand, scope)
                results.append(self._compare(sign, left, right))
                left = right
        return Value(BOOL, all_of(results))

    def _calculate(self, left: Value, sign: str, right: Expression, scope: Scope) -> Value:
        result = values.calculate(sign, left, self.value(right, scope))
        self._spend(len(left.sort.members) // 20, result.term)
        return result

    def _compare(self, sign: str, left: Value, right: Value) -> Term:
        # Two sorts are compared member by member, which repeats both terms.
        repeats = 1 if left.sort is right.sort else 1 + len(left.sort.members)
        self._spend(repeats, left.term, right.term, left.defined, right.defined, times=repeats)
        return values.compare(sign, left, right)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _NESTING:
            raise NoVerdict("limit reached", "a helper uses itself, or helpers nest too deeply.")

    def _spend(self, steps: int, *built: Term, times: int = 1) -> None:
        self._steps += steps
        for term in built:
            if isinstance(term, str):
                self._text += times * len(term)
        if self._steps > MAX_GROUNDING_STEPS or self._text > MAX_GROUNDING_TEXT:
            why = "the program expands into too many cases. Bind fewer variables at once."
            raise NoVerdict("limit reached", why)


def _weighted(pairs: Expression) -> Expression:
    """Z3's pairs of a condition and a weight, as the numbers to add up."""
    match pairs:
        case Comprehension(Items((condition, weight)), clauses):
            return Comprehension(Call("If", (condition, weight, Number(0))), clauses)
        case Items(items) if all(isinstance(i, Items) and len(i.items) == 2 for i in items):
            listed = (item.items for item in items if isinstance(item, Items))
            return Items(tuple(Call("If", (*pair, Number(0))) for pair in listed))
    raise NoVerdict("syntax", "expected a list of pairs of a condition and a weight.")


def _is_computed(argument: Expression, scope: Scope) -> bool:
    if isinstance(argument, Name):
        return argument.text in scope
    return not isinstance(argument, Number)


def check_arity(name: str, expected: int, arguments: Sequence[Expression]) -> None:
    if len(arguments) != expected:
        plural = "" if expected == 1 else "s"
        raise mismatch(f"`{name}` takes {expected} argument{plural}, not {len(arguments)}.")
