"""Tell what `left = right` is: a declaration in our spelling or Z3's, a helper, or an equation."""

from collections.abc import Sequence

from lm_eval_tasks.solvers.programs.constraints.tree import (
    Binders,
    Call,
    Chain,
    Definition,
    Expression,
    FunctionDeclaration,
    Items,
    Name,
    Number,
    SortDeclaration,
    Statement,
    Union,
)
from lm_eval_tasks.solvers.programs.limits import MAX_RANGE
from lm_eval_tasks.solvers.programs.parsing import check_depth
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_Z3_SORTS = {"IntSort": "int", "BoolSort": "bool", "Int": "int", "Bool": "bool"}
_CONNECTIVES = frozenset(["and", "or", "not", "implies", "iff", "if"])
_HOW = (
    "declare `s = EnumSort([a, b])` or `f = Function([s1, s2] -> [r])`, where `r` is one "
    "declared sort, `bool` or `int`."
)


def assignment(targets: Sequence[Expression], value: Expression) -> Statement:
    check_depth(value)
    match targets, value:
        case [Name(name)], Call("IntSort", ()):
            return SortDeclaration(name, (), numbered=True)
        case [Name(name)], Call("EnumSort", (Number(), Number(), *_) as members):
            return _sort(name, [Items(members)], False)
        # Z3 gives back the members too: `colours, (red, blue) = EnumSort(...)`.
        case [Name(name), *_], Call("EnumSort" | "IntSort" as kind, arguments):
            return _sort(name, _without_label(arguments), kind == "IntSort")
        case [Name(name)], Call("Function", arguments):
            return _function(name, arguments)
        case [Name(name)], Call("Int" | "Bool" as kind, (Name(),)):
            return FunctionDeclaration(name, (), (_Z3_SORTS[kind],))
        case [Name(name)], Call("Const", (Name(), sort)):
            return FunctionDeclaration(name, (), _union(sort))
        case [Name(name)], _:
            listed = _members(value)
            return SortDeclaration(name, listed) if listed else Definition(name, (), value)
        case [Call(name, (Binders(pairs),))], _:
            return Definition(name, tuple(Name(variable) for variable, _ in pairs), value)
        case [Call(name, arguments)], _ if name.lower() not in _CONNECTIVES:
            return Definition(name, arguments, value)
        case [Chain(_, (sign, *_)) as left], _ if sign in "+-*%":
            return Chain((left, value), ("==",))
    raise NoVerdict("syntax", "write `==` for equality.")


def _without_label(arguments: Sequence[Expression]) -> Sequence[Expression]:
    match arguments:
        case [Name(), Items() | Call() as members]:
            return [members]
        case [Name(), Name(), *_]:
            return [Items(tuple(arguments))]
    return arguments


def _sort(name: str, arguments: Sequence[Expression], numbered: bool) -> SortDeclaration:
    if len(arguments) != 1 or not (members := _members(arguments[0])):
        raise NoVerdict("syntax", _HOW)
    return SortDeclaration(name, members, numbered)


def _members(listed: Expression) -> tuple[Name | Number, ...]:
    """The members, if that is all that a list or a range has."""
    match listed:
        case Call("list", (Items() | Call("range") as inner,)) | Items((Call("range") as inner,)):
            return _members(inner)
        case Call("range", (Number(end),)):
            return _members(Call("range", (Number(0), Number(end))))
        case Call("range", (Number(start), Number(end))) if end - start <= MAX_RANGE:
            return tuple(map(Number, range(start, end)))
        case Items(items):
            members = tuple(item for item in items if isinstance(item, Name | Number))
            return members if len(members) == len(items) else ()
    return ()


def _function(name: str, arguments: Sequence[Expression]) -> FunctionDeclaration:
    match arguments:  # Z3 takes the function's name first
        case [Name(label), *rest] if label.lower() == name.lower() and rest:
            arguments = rest
    domain: Sequence[Expression]
    match arguments:
        case [*first, Call("Implies", (last, result))]:
            domain = [*first, last]
        case [Items() as last, result]:
            domain = [last]
        case [*domain, result] if not isinstance(result, Items):
            pass
        case _:
            raise NoVerdict("syntax", _HOW)
    sorts = [
        sort for part in domain for sort in (part.items if isinstance(part, Items) else [part])
    ]
    return FunctionDeclaration(name, tuple(map(_union, sorts)), _union(result))


def _union(sort: Expression) -> Union:
    match sort:
        case Name(name):
            return (name,)
        case Items((inner,)) if not isinstance(inner, Number):
            return _union(inner)
        case Call("EnumSort" | "IntSort", (_, *_) as arguments):
            return (_sort("", _without_label(arguments), False).members,)
        case Call("range") | Items() if (members := _members(sort)) and all(
            isinstance(m, Number) for m in members
        ):
            return (members,)
        case Call(kind, ()) if kind in _Z3_SORTS:
            return (_Z3_SORTS[kind],)
        case Chain(operands, signs) if set(signs) == {"+"}:
            return tuple(name for operand in operands for name in _union(operand))
    raise NoVerdict("syntax", _HOW)
