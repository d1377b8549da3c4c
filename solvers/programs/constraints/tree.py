"""Declarations and expressions as plain data. `str` of one parses back to it."""

from dataclasses import dataclass

KEYWORDS = frozenset(["and", "or", "not", "in", "if", "else", "mod", "true", "false"])


@dataclass(frozen=True)
class Name:
    text: str

    def __str__(self) -> str:
        return self.text if self.text.isidentifier() and self.text != "not" else f'"{self.text}"'


@dataclass(frozen=True)
class Number:
    value: int

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Call:
    """A declared function, a built-in one or a query. `a and b` is read as `And(a, b)`."""

    name: str
    arguments: tuple["Expression", ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Chain:
    """Operands with an operator between each two: a comparison, a sum or a product."""

    operands: tuple["Expression", ...]
    operators: tuple[str, ...]

    def __str__(self) -> str:
        rest = zip(self.operators, self.operands[1:], strict=True)
        return (
            f"({self.operands[0]}" + "".join(f" {sign} {operand}" for sign, operand in rest) + ")"
        )


@dataclass(frozen=True)
class Items:
    items: tuple["Expression", ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class Binders:
    pairs: tuple[tuple[str, "str | Expression"], ...]
    """Each variable with the name of its sort, or with a list."""

    def __str__(self) -> str:
        return f"[{', '.join(f'{variable}:{sort}' for variable, sort in self.pairs)}]"


@dataclass(frozen=True)
class Clause:
    variable: str
    source: "Expression"
    filters: tuple["Expression", ...] = ()

    def __str__(self) -> str:
        return " if ".join([f"for {self.variable} in {self.source}", *map(str, self.filters)])


@dataclass(frozen=True)
class Comprehension:
    body: "Expression"
    clauses: tuple[Clause, ...]

    def __str__(self) -> str:
        return f"[{self.body} {' '.join(map(str, self.clauses))}]"


Expression = Name | Number | Call | Chain | Items | Binders | Comprehension


@dataclass(frozen=True)
class SortDeclaration:
    name: str
    members: tuple[Name | Number, ...]
    numbered: bool = False
    """`IntSort`, whose named members take their numbers from the constraints. Without members, it
    is another name for `int`."""

    def __str__(self) -> str:
        members = Items(self.members) if self.members else ""
        return f"{self.name} = {'IntSort' if self.numbered else 'EnumSort'}({members})"


Union = tuple[str | tuple[Name | Number, ...], ...]
"""Sorts, each by its name or written out as its members."""


@dataclass(frozen=True)
class FunctionDeclaration:
    name: str
    domain: tuple[Union, ...]
    """For each argument, the sorts whose union it ranges over."""
    result: Union

    def __str__(self) -> str:
        domain = ", ".join(map(union_name, self.domain))
        return f"{self.name} = Function([{domain}] -> [{union_name(self.result)}])"


def union_name(union: Union) -> str:
    return " + ".join(s if isinstance(s, str) else f"EnumSort({Items(s)})" for s in union)


@dataclass(frozen=True)
class Definition:
    """A helper. If the name already has a meaning, it is an equation that is written with `=`."""

    name: str
    parameters: tuple[Expression, ...]
    body: Expression

    @property
    def head(self) -> Expression:
        return Call(self.name, self.parameters) if self.parameters else Name(self.name)

    def __str__(self) -> str:
        return f"{self.head} = {self.body}"


Declaration = SortDeclaration | FunctionDeclaration
Statement = Expression | Declaration | Definition
