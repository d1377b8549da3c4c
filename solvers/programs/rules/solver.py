"""Apply rules forwards to a fixed point, and look the query up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from lm_eval_tasks.solvers.programs.layout import GLOSSARY, Sections, only_statement
from lm_eval_tasks.solvers.programs.limits import MAX_RULE_STEPS
from lm_eval_tasks.solvers.programs.rules.parser import parse_rule
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Verdict

Binding = dict[str, str]
_STAND_INS = frozenset(["x", "y", "z", "something", "someone"])


def solve(sections: Sections) -> Verdict:
    lines = [line for line in sections[GLOSSARY] if ">>>" in line.code]
    lines += sections[""] + sections["Facts:"] + sections["Rules:"]
    rules = [(line, _statement(line)) for line in lines]
    query = _query(only_statement(sections, "Query:"))
    if not rules:
        raise NoVerdict("syntax", "the program has nothing under `Facts:` or `Rules:`.")
    closure = _Closure(rules, query)
    if query in closure:
        return Verdict("A", message="The query is derived.")
    if _opposite(query) in closure:
        return Verdict("B", message="The opposite of the query is derived.")
    return Verdict("C", message="Neither the query nor its opposite is derived.")


def _statement(line: Line) -> Rule:
    rule = parse_rule(line)
    if any(atom.sign is None for atom in rule.body + rule.head):
        raise NoVerdict("syntax", "the last argument must be True or False.", [line])
    if not rule.body and any(_is_variable(name) for atom in rule.head for name in atom.arguments):
        raise NoVerdict("syntax", "a fact cannot have a variable. A rule needs `>>>`.", [line])
    return rule


def _query(line: Line) -> Atom:
    rule = parse_rule(line)
    query = rule.head[0]
    if rule.body or len(rule.head) > 1 or any(map(_is_variable, query.arguments)):
        raise NoVerdict("syntax", "the query must be one atom without variables.", [line])
    return replace(query, sign=True) if query.sign is None else query


def _opposite(atom: Atom) -> Atom:
    return Atom(atom.predicate, atom.arguments, not atom.sign)


def _is_variable(argument: str) -> bool:
    return argument.startswith("$")


class _Closure:
    """Everything that is derived, each atom with the line and the atoms that first gave it."""

    def __init__(self, rules: Sequence[tuple[Line, Rule]], query: Atom) -> None:
        stated = [query, *(atom for _, rule in rules if not rule.body for atom in rule.head)]
        names = dict.fromkeys(
            name
            for atom in [query, *(atom for _, rule in rules for atom in rule.body + rule.head)]
            for name in atom.arguments
        )
        # A rule's `x` has lost its `$`, unless a fact or the query is about something so named.
        stand_ins = _STAND_INS.difference(*(atom.arguments for atom in stated))
        self._variables = {name for name in names if _is_variable(name) or name in stand_ins}
        self._constants = [name for name in names if name not in self._variables]
        self._origins: dict[Atom, tuple[Line, tuple[Atom, ...]]] = {}
        self._known: dict[tuple[str, int, bool | None], list[Atom]] = defaultdict(list)
        self._steps = 0
        size = -1
        while size < len(self._origins):
            size = len(self._origins)
            for line, rule in rules:
                self._apply(line, rule)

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

    def _apply(self, line: Line, rule: Rule) -> None:
        matches: list[tuple[Binding, tuple[Atom, ...]]] = [({}, ())]
        for pattern in rule.body:
            self._spend(1)
            matches = [
                (extended, (*used, fact))
                for binding, used in matches
                for fact in self._like(pattern)
                if (extended := self._match(pattern, fact, binding, len(used))) is not None
            ]
        for (binding, used), pattern in product(matches, rule.head):
            for atom in self._instances(pattern, binding):
                if atom not in self._origins:
                    self._origins[atom] = (line, used)
                    self._like(atom).append(atom)
                    self._check_consistent(atom)

    def _check_consistent(self, atom: Atom) -> None:
        if (opposite := _opposite(atom)) in self:
            why = f"these derive both `{atom}` and `{opposite}`."
            raise NoVerdict("contradictory premises", why, self._sources([atom, opposite]))

    def _like(self, atom: Atom) -> list[Atom]:
        return self._known[atom.predicate, len(atom.arguments), atom.sign]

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
