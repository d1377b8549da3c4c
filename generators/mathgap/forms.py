"""Logical forms, each one sentence long, and the proof trees built from them.

People are numbered from zero; they get their names when the text is written.
"""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Container:
    agent: int
    quantity: int


@dataclass(frozen=True, slots=True)
class Comparison:
    """`richer` holds `quantity` more than `poorer`, and `quantity` is positive."""

    richer: int
    poorer: int
    quantity: int


@dataclass(frozen=True, slots=True)
class Transfer:
    sender: int
    receiver: int
    quantity: int


@dataclass(frozen=True, slots=True)
class PartWhole:
    """What everybody holds together."""

    quantity: int


@dataclass(frozen=True, slots=True)
class CompEq:
    """`richer` leads `poorer` by as much as the leader of `like` does. It states no number."""

    richer: int
    poorer: int
    like: Comparison


Fact = Container | Comparison | Transfer | CompEq
Conclusion = Container | Comparison | PartWhole


@dataclass(frozen=True, slots=True)
class Step:
    """One use of a rule: `conclusion` follows from `premises` by the sum `expression`."""

    conclusion: Conclusion
    premises: tuple["ProofTree", ...]
    expression: str


ProofTree = Step | Fact


def post_order(root: Step) -> Iterator[ProofTree]:
    """Premises before their conclusion. A chain can be deeper than Python's stack."""
    pending: list[ProofTree] = [root]
    backwards = []
    while pending:
        node = pending.pop()
        backwards.append(node)
        if isinstance(node, Step):
            pending += node.premises
    return reversed(backwards)


def depth_of(root: Step) -> int:
    depth, layer = 0, [root]
    while layer:
        depth += 1
        layer = [node for step in layer for node in step.premises if isinstance(node, Step)]
    return depth
