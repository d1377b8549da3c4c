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
    pairs: tuple[tuple[str, str], ...]
    """Each variable with its sort."""

    def __str__(self) -> str:
        return f"[{', '.join(f'{variable}:{sort}' for variable, sort in self.pairs)}]"


Expression = Name | Number | Call | Chain | Items | Binders


@dataclass(frozen=True)
class SortDeclaration:
    name: str
    members: tuple[Name | Number, ...]
    numbered: bool = False
    """`IntSort`, whose named members take their numbers from the constraints."""

    def __str__(self) -> str:
        return f"{self.name} = {'IntSort' if self.numbered else 'EnumSort'}({Items(self.members)})"


@dataclass(frozen=True)
class FunctionDeclaration:
    name: str
    domain: tuple[tuple[str, ...], ...]
    """For each argument, the sorts whose union it ranges over."""
    result: tuple[str, ...]

    def __str__(self) -> str:
        domain = ", ".join(" + ".join(union) for union in self.domain)
        return f"{self.name} = Function([{domain}] -> [{' + '.join(self.result)}])"


Declaration = SortDeclaration | FunctionDeclaration
