"""Formulas as plain data. `str` of one parses back to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Term:
    name: str
    arguments: tuple["Term", ...] = ()

    def __str__(self) -> str:
        name = self.name if self.name.isalnum() else f'"{self.name}"'
        return f"{name}({', '.join(map(str, self.arguments))})" if self.arguments else name


@dataclass(frozen=True)
class Atom:
    predicate: str
    arguments: tuple[Term, ...] = ()

    def __str__(self) -> str:
        return str(Term(self.predicate, self.arguments))


@dataclass(frozen=True)
class Equal:
    left: Term
    right: Term

    def __str__(self) -> str:
        return f"({self.left} = {self.right})"


@dataclass(frozen=True)
class Constant:
    value: bool

    def __str__(self) -> str:
        return "⊤" if self.value else "⊥"


@dataclass(frozen=True)
class Not:
    body: "Formula"

    def __str__(self) -> str:
        return f"¬{self.body}"


Connective = Literal["∧", "∨", "⊕", "→", "↔"]
Quantifier = Literal["∀", "∃", "∃!"]


@dataclass(frozen=True)
class Compound:
    connective: Connective
    parts: tuple["Formula", ...]
    """Two or more. A chain of `→` groups to the right; the others are associative."""

    def __str__(self) -> str:
        return "(" + f" {self.connective} ".join(map(str, self.parts)) + ")"


@dataclass(frozen=True)
class Quantified:
    quantifier: Quantifier
    variable: str
    body: "Formula"

    def __str__(self) -> str:
        return f"({self.quantifier}{self.variable} {self.body})"


Formula = Atom | Equal | Constant | Not | Compound | Quantified


def parts_of(formula: Formula) -> Iterator[Formula]:
    """A formula and all the formulas in it."""
    pending = [formula]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Compound):
            pending += part.parts
        elif isinstance(part, Not | Quantified):
            pending.append(part.body)
