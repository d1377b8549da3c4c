"""Apply rules forwards to a fixed point, and look the query up."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from lm_eval_tasks.solvers.programs.limits import MAX_RULE_STEPS
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

Statement = tuple[Line, Rule]
Binding = dict[str, str]
Key = tuple[str, int, bool | None, int, str]
"""A predicate, its arity and sign, and the place and name of one argument, or -1 for any."""
_STAND_IN = re.compile(r"[f-z]\d*|(?:some|any|every)(?:thing|one|body)|thing|person|it|they")


def decide(statements: Sequence[Statement], query: Statement) -> bool | None:
    """True if the query is derived, False if its opposite is, and None if neither is."""
    statements = [
        (line, Rule(body, rule.head))
        for line, rule in statements
        for body in (rule.body, *rule.other_bodies)
    ]
    for line, rule in statements:
        if any(atom.sign is None for atom in rule.body + rule.head):
            raise NoVerdict("syntax", "the last argument must be True or False.", [line])
        if not rule.body and any(_is_variable(n) for atom in rule.head for n in atom.arguments):
            raise NoVerdict("syntax", "a fact cannot have a variable. A rule needs `>>>`.", [line])
    asked = _asked(*query)
    closure = _Closure(statements, asked)
    return True if asked in closure else False if _opposite(asked) in closure else None


def _asked(line: Line, rule: Rule) -> Atom:
    query = rule.head[0]
    if rule.body or len(rule.head) > 1 or any(map(_is_variable, query.arguments)):
        raise NoVerdict("syntax", "the query must be one atom without variables.", [line])
    return replace(query, sign=True) if query.sign is None else query


def _opposite(atom: Atom) -> Atom:
    return Atom(atom.predicate, atom.arguments, not atom.sign)


def _is_variable(argument: str) -> bool:
    return argument.startswith("$")


def _keys(atom: Atom) -> list[Key]:
    kind = (atom.predicate, len(atom.arguments), atom.sign)
    return [(*kind, place, name) for place, name in enumerate(("", *atom.arguments), -1)]


class _Closure:
    """Everything that is derived, each atom with the line and the atoms that first gave it."""

    def __init__(self, rules: Sequence[Statement], query: Atom) -> None:
        stated = [query, *(atom for _, rule in rules if not rule.body for atom in rule.head)]
        names = dict.fromkeys(
            name
            for atom in [query, *(atom for _, rule in rules for atom in rule.body + rule.head)]
            for name in atom.arguments
        )
        # A rule's `x` has lost its `$`, unless a fact or the query is about something so named.
        stand_ins = set(filter(_STAND_IN.fullmatch, names)).difference(
            *(a.arguments for a in stated)
        )
        self._variables = {name for name in names if _is_variable(name) or name in stand_ins}
        self._constants = [name for name in names if name not in self._variables]
        self._origins: dict[Atom, tuple[Line, tuple[Atom, ...]]] = {}
        self._known: dict[Key, list[Atom]] = defaultdict(list)
        self._new: deque[Atom] = deque()
        self._steps = 0
        # Each new atom wakes only the rules that it may match, so a long proof costs its length.
        waiting: dict[Key, list[tuple[Line, Rule, int]]] = defaultdict(list)
        for line, rule in rules:
            if not rule.body:
                self._derive(line, rule, {}, ())
            for place, pattern in enumerate(rule.body):
                waiting[self._key(pattern, {})].append((line, rule, place))
        while self._new:
            atom = self._new.popleft()
            keys = _keys(atom)
            for key in keys:
                self._known[key].append(atom)
            for key in keys:
                for line, rule, place in waiting.get(key, ()):
                    self._apply(line, rule, place, atom)

    def __contains__(self, atom: Atom) -> bool:
        return atom in self._origins

    def _sources(self, atoms: list[Atom]) -> set[Line]:
        """The lines in the derivations of some atoms."""
        seen = set(atoms)
        while atoms:
            _, used = self._origins[atoms.pop()]
            atoms += set(used) - seen
            seen.update(used)
        return {self._origins[atom][0] for atom in seen}

    def _apply(self, line: Line, rule: Rule, place: int, atom: Atom) -> None:
        """Fire a rule in every way that has the atom at that place in its body."""
        first = self._match(rule.body[place], atom, {}, len(rule.body))
        matches: list[tuple[Binding, tuple[Atom, ...]]] = (
            [] if first is None else [(first, (atom,))]
        )
        for pattern in rule.body[:place] + rule.body[place + 1 :]:
            matches = [
                (extended, (*used, fact))
                for binding, used in matches
                for fact in self._known.get(self._key(pattern, binding), ())
                if (extended := self._match(pattern, fact, binding, len(used))) is not None
            ]
        for binding, used in matches:
            self._derive(line, rule, binding, used)

    def _derive(self, line: Line, rule: Rule, binding: Binding, used: tuple[Atom, ...]) -> None:
        for pattern in rule.head:
            for atom in self._instances(pattern, binding):
                if atom not in self._origins:
                    self._origins[atom] = (line, used)
                    self._new.append(atom)
                    self._check_consistent(atom)

    def _check_consistent(self, atom: Atom) -> None:
        if (opposite := _opposite(atom)) in self:
            why = f"these derive both `{atom}` and `{opposite}`."
            raise NoVerdict("contradictory premises", why, self._sources([atom, opposite]))

    def _key(self, pattern: Atom, binding: Binding) -> Key:
        """Where to look for the atoms that may match: under its first argument that is known."""
        kind = (pattern.predicate, len(pattern.arguments), pattern.sign)
        for place, name in enumerate(pattern.arguments):
            if name in binding or name not in self._variables:
                return (*kind, place, binding.get(name, name))
        return (*kind, -1, "")

    def _match(self, pattern: Atom, fact: Atom, binding: Binding, matched: int) -> Binding | None:
        self._spend(1 + len(pattern.arguments) + len(binding) + matched)
        extended = dict(binding)
        for name, value in zip(pattern.arguments, fact.arguments, strict=True):
            if (extended.setdefault(name, value) if name in self._variables else name) != value:
                return None
        return extended

    def _instances(self, pattern: Atom, binding: Binding) -> Iterator[Atom]:
        """A variable that the body leaves open ranges over all constants."""
        unbound = sorted(self._variables.intersection(pattern.arguments) - binding.keys())
        for constants in product(self._constants, repeat=len(unbound)):
            self._spend(1 + len(pattern.arguments) + len(binding))
            values = binding | dict(zip(unbound, constants, strict=True))
            arguments = tuple(values.get(name, name) for name in pattern.arguments)
            yield Atom(pattern.predicate, arguments, pattern.sign)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_RULE_STEPS:
            why = "the rules have too many instances. Use fewer variables in each."
            raise NoVerdict("limit reached", why)
