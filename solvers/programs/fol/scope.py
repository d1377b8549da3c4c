"""Decide how far each quantifier reaches, and turn a flat group of operands into a tree.

A quantifier covers the next unit. It covers the rest of its group if a dot follows it, or if its
variable is used there and no outer quantifier binds that variable.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Connective,
    Equal,
    Formula,
    Not,
    Quantified,
    Quantifier,
    Term,
)
from lm_eval_tasks.solvers.programs.limits import MAX_DEPTH
from lm_eval_tasks.solvers.programs.parsing import too_deep

Names = frozenset[str]
_LOOSEST_FIRST: tuple[Connective, ...] = ("↔", "→", "⊕", "∨", "∧")
_SHORT_NAME = re.compile(r"[a-z]\d*")


class Prefix(NamedTuple):
    quantifier: Quantifier | None
    """None for a negation."""
    variable: str = ""
    dotted: bool = False
    within: str | tuple[str, ...] = ""
    """The predicate in `∀x ∈ Owl`, or the names in `∀x ∈ {pip, moe}`."""


class Leaf(NamedTuple):
    formula: Formula
    free: Names


class Unit(NamedTuple):
    prefixes: list[Prefix]
    body: "Group | Leaf"


class Group:
    """Units with a connective between each two."""

    def __init__(self, units: Sequence[Unit], joints: Sequence[Connective]) -> None:
        self.joints = joints
        self.depth: int = 1 + max(u.body.depth if isinstance(u.body, Group) else 0 for u in units)
        if self.depth > MAX_DEPTH:
            raise too_deep()
        self.units: list[tuple[Unit, Names]] = []
        """Each unit, and those of its variables that are used after it."""
        later: Names = frozenset()
        for prefixes, body in reversed(units):
            used = later | body.free
            prefixes = [part for prefix in prefixes for part in _one_by_one(prefix, used)]
            variables = frozenset(prefix.variable for prefix in prefixes)
            self.units.append((Unit(prefixes, body), variables & later))
            later = used - variables
        self.units.reverse()
        self.free: Names = later


def resolve(group: Group | Leaf, bound: Names = frozenset()) -> Formula:
    if isinstance(group, Leaf):
        return group.formula
    read = []
    for (prefixes, body), used_later in group.units:
        reach = 0
        inner = bound
        for place, (_, variable, dotted, _) in enumerate(prefixes, 1):
            if dotted or (variable in used_later and variable not in inner):
                reach = place
            inner |= {variable}
        bound |= {prefix.variable for prefix in prefixes[:reach]}
        read.append((prefixes[:reach], _prefixed(prefixes[reach:], resolve(body, inner))))
    parts = [formula for _, formula in read]
    joints = list(group.joints)
    for index in range(len(read) - 1, -1, -1):
        if wide := read[index][0]:
            parts[index:] = [_prefixed(wide, _joined(parts[index:], joints[index:]))]
            del joints[index:]
    return _joined(parts, joints)


def _one_by_one(prefix: Prefix, used: Names) -> list[Prefix]:
    """`∃xy` binds `x` and `y`, unless it is `xy` that the formula uses."""
    if len(prefix.variable) < 2 or prefix.variable in used or prefix.quantifier == "∃!":
        return [prefix]
    names = _SHORT_NAME.findall(prefix.variable)
    if "".join(names) != prefix.variable or used.isdisjoint(names):
        return [prefix]
    return [prefix._replace(variable=name) for name in names]


def _prefixed(prefixes: Sequence[Prefix], formula: Formula) -> Formula:
    for quantifier, variable, _, within in reversed(prefixes):
        if within:
            formula = Compound(
                "→" if quantifier == "∀" else "∧", (_member(variable, within), formula)
            )
        formula = Quantified(quantifier, variable, formula) if quantifier else Not(formula)
    return formula


def _member(variable: str, within: str | tuple[str, ...]) -> Formula:
    if isinstance(within, str):
        return Atom(within, (Term(variable),))
    cases = tuple(Equal(Term(variable), Term(name)) for name in within)
    return Compound("∨", cases) if cases[1:] else cases[0]


def _joined(parts: Sequence[Formula], joints: Sequence[Connective]) -> Formula:
    if not joints:
        return parts[0]
    loosest = next(joint for joint in _LOOSEST_FIRST if joint in joints)
    cuts = [0, *(n for n, joint in enumerate(joints, 1) if joint == loosest), len(parts)]
    sides = [_joined(parts[start:end], joints[start : end - 1]) for start, end in pairwise(cuts)]
    return Compound(loosest, tuple(sides))
