"""Read a generated logic game from its text and solve it with Z3, apart from the generator."""

import re
from functools import lru_cache

import z3


def _words(text):
    return text.split()


CARDINALS = _words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen
""")
ORDINALS = _words("""
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth
""")
NAME = r"[A-Z][a-z]+"


def listed(text):
    return re.split(r", (?:and |or )?| (?:and|or) ", text)


def only(items):
    (item,) = items
    return item


class Game:
    """Each person's `place` is a position, the number of a group, or 1 if chosen and else 0."""

    def __init__(self, context):
        setup, rules = re.split(
            r" (?:These rules apply|All of the following rules hold|The rules are these): ", context
        )
        size, noun, names, frame = re.fullmatch(
            r"[^:]+ (\w+) (\w+)s: ([^.]+)\. (.+)", setup
        ).groups()
        self.people = listed(names)
        assert len(set(self.people)) == len(self.people) == CARDINALS.index(size)
        self.place = {name: z3.Int(name) for name in self.people}
        self.noun, self.group = noun, ""
        self.frame = self._frame(frame)
        self.frame += [z3.And(p >= 0, p < len(self.slots)) for p in self.place.values()]
        self._shapes = [(self._compiled(shape), meaning) for shape, meaning in self._grammar()]
        self.rules = [self.rule(rule) for rule in rules.removesuffix(".").split(". ")]
        self.solver = z3.SimpleSolver()
        self.solver.add(self.frame)

    def _frame(self, text):
        places = list(self.place.values())
        if found := re.fullmatch(r"They are (\w+) one at a time, and each exactly once\.", text):
            self.kind, self.verb, self.slots = "ordering", found[1], ORDINALS[: len(places)]
            self.sizes = dict.fromkeys(range(len(places)), (1, 1))
            return [z3.Distinct(places)]
        chosen = r"(?:At least (\w+) and at most|Exactly) (\w+) of them are (\w+)\."
        if found := re.fullmatch(chosen, text):
            self.kind, self.verb, self.slots = "selection", found[3], ["out", "in"]
            least, most, sized = found[1] or found[2], found[2], [1]
        else:
            self.verb, self.group, groups, least, most = re.fullmatch(
                rf"Each is (\w+ \w+) exactly one (\w+): ([^.]+)\. Each \2 gets "
                rf"(?:at least (\w+) and )?at most (\w+) of the {self.noun}s"
                r"(?(4)|, and possibly none)\.",
                text,
            ).groups("zero")
            self.kind, self.slots = "assignment", listed(groups)
            sized = range(len(self.slots))
        self.sizes = dict.fromkeys(sized, (CARDINALS.index(least), CARDINALS.index(most)))
        return [
            bound(*(p == slot for p in places), CARDINALS.index(number))
            for slot in sized
            for bound, number in ((z3.AtLeast, least), (z3.AtMost, most))
        ]

    def _grammar(self):
        if self.kind == "selection":
            return [
                ("A is V", lambda a: a == 1),
                ("A is not V", lambda a: a == 0),
                ("both A and B are V|A and B are both V", lambda a, b: a + b == 2),
                ("neither A nor B is V", lambda a, b: a + b == 0),
                ("A is V but B is not|B is not V but A is", lambda a, b: a > b),
                ("at least one of A and B is V|A or B, or both, are V", lambda a, b: a + b >= 1),
                ("at most one of A and B is V", lambda a, b: a + b <= 1),
                ("at least one of A and B is not V", lambda a, b: a + b <= 1),
                ("exactly one of A and B is V", lambda a, b: a + b == 1),
                ("either A or B, but not both, is V", lambda a, b: a + b == 1),
                ("A is V if, and only if, B is", lambda a, b: a == b),
                ("either both A and B are V or neither is", lambda a, b: a == b),
            ]
        placed = [("A is V S", lambda a, s: a == s), ("A is not V S", lambda a, s: a != s)]
        if self.kind == "assignment":
            return [
                *placed,
                ("A is V the same G as B|A and B are V the same G", lambda a, b: a == b),
                ("A is not V the same G as B|A and B are V different Gs", lambda a, b: a != b),
                (
                    "at least one of A and B is V S|A or B, or both, are V S",
                    lambda a, b, s: z3.Or(a == s, b == s),
                ),
                (
                    "exactly one of A and B is V S|either A or B, but not both, is V S",
                    lambda a, b, s: (a == s) != (b == s),
                ),
            ]

        def apart(a, b, n=0):
            return z3.Or(a - b == n + 1, b - a == n + 1)

        between = "V between A and B, whichever of the two comes first"
        return [
            *placed,
            ("A is V at some time before B|A is V earlier than B", lambda a, b: a < b),
            ("A is V at some time after B|A is V later than B", lambda a, b: a > b),
            ("A is V immediately before B|B is V immediately after A", lambda a, b: b - a == 1),
            ("A is V either immediately before or immediately after B", apart),
            ("A and B are V consecutively, in either order", apart),
            (
                "A is V neither immediately before nor immediately after B"
                f"|at least one P is {between}",
                lambda a, b: z3.Not(apart(a, b)),
            ),
            (f"exactly one P is {between}", lambda a, b: apart(a, b, 1)),
            (
                "A and B, in either order, are separated by exactly one P",
                lambda a, b: apart(a, b, 1),
            ),
            (f"exactly N Ps are {between}", apart),
            ("A and B, in either order, are separated by exactly N Ps", apart),
        ]

    def _compiled(self, shapes):
        slots = {
            "A": f"(?P<a>{NAME})",
            "B": f"(?P<b>{NAME})",
            "S": f"(?P<s>{'|'.join(self.slots)})",
            "N": f"(?P<n>{'|'.join(CARDINALS[2:])})",
            "V": self.verb,
            "G": self.group,
            "P": self.noun,
        }
        return [re.sub("[A-Z]", lambda c: slots[c[0]], shape) for shape in shapes.split("|")]

    def readings(self, clause):
        if clause.split()[0] not in self.place:
            clause = clause[0].lower() + clause[1:]
        tables = {"a": self.place.get, "b": self.place.get}
        tables |= {"s": self.slots.index, "n": CARDINALS.index}
        return [
            meaning(**{key: tables[key](word) for key, word in found.groupdict().items()})
            for shapes, meaning in self._shapes
            for shape in shapes
            if (found := re.fullmatch(shape, clause))
        ]

    def rule(self, text):
        readings = self.readings(text)
        for shape in ("If (?P<p>.+), then (?P<q>.+)", "(?P<q>.+) if (?P<p>.+)"):
            if found := re.fullmatch(shape, text):
                pairs = zip(self.readings(found["p"]), self.readings(found["q"]), strict=False)
                readings += [z3.Implies(*pair) for pair in pairs]
        return only(readings)

    def possible(self, *claims, rules=None):
        """With all the rules, unless others are given."""
        result = self.solver.check(*(self.rules if rules is None else rules), *claims)
        assert result != z3.unknown
        return result == z3.sat

    def outcome(self, option):
        """An option that spells out everybody's place."""
        if self.kind == "selection":
            assert set(listed(option)) <= set(self.people)
            places = [(name, int(name in listed(option))) for name in self.people]
        elif self.kind == "ordering":
            places = [(name, position) for position, name in enumerate(listed(option))]
        else:
            groups = dict(part.split(": ") for part in option.split("; "))
            places = [
                (name, number)
                for number, slot in enumerate(self.slots)
                for name in listed(groups[slot.removeprefix("the ")])
                if name != "nobody"
            ]
        assert sorted(name for name, _ in places) == sorted(self.people)
        return z3.And([self.place[name] == place for name, place in places])


read_game = lru_cache(maxsize=32)(Game)

MODALITIES = {
    "which one of the following could be true": "could",
    "which one of the following is possible": "could",
    "which one of the following must be true": "must",
    "which one of the following cannot be true": "cannot",
    "which one of the following must be false": "cannot",
    "all of the following could be true except for which one": "cannot",
    "which one of the following is necessarily true": "must",
}
SUBSTITUTION = (
    'which one of the following, if substituted for the rule "(.+)", would allow exactly the same '
    "outcomes"
)
COMPLETE_LIST = (
    r"which one of the following is a complete and accurate list of the \w+ any one of whom could "
    "be (.+)"
)
PARTIAL = (
    r"which one of the following could be (?:the \w+ who are (\w+) (.+), in that order"
    r"|three of the \w+ who are (.+))"
)


class Question:
    """`tests` has, for each option, what is possible and what is not if it is right.

    What is not possible is a list of claims that cannot hold together. `rules` are the game's, but
    for one that the question replaces.
    """

    def __init__(self, problem):
        self.game = game = read_game(problem["context"])
        assert [option[:3] for option in problem["options"]] == [f"{x}) " for x in "ABCDE"]
        options = [option[3:] for option in problem["options"]]
        assert len(set(options)) == 5
        supposed, asked = re.fullmatch(
            r"(?:If (.+?), )?((?i:which|what|all|counting) .+)\?", problem["question"]
        ).groups()
        self.supposed = self._conjuncts(supposed) if supposed else []
        asked = asked[0].lower() + asked[1:]
        self.rules = game.rules
        if asked in MODALITIES:
            self.kind = MODALITIES[asked]
            self.tests = [
                {"could": ([c], []), "must": ([], [[z3.Not(c)]]), "cannot": ([], [[c]])}[self.kind]
                for c in self._statements(options)
            ]
        elif found := re.fullmatch(SUBSTITUTION, asked):
            self.kind, old = "substitution", game.rule(found[1])
            self.rules = [rule for rule in game.rules if not rule.eq(old)]
            assert len(self.rules) == len(game.rules) - 1
            self.tests = [
                ([], [[new, z3.Not(old)], [old, z3.Not(new)]]) for new in self._statements(options)
            ]
        elif found := re.fullmatch(COMPLETE_LIST, asked):
            self.kind = "list"
            each = {name: only(game.readings(f"{name} is {found[1]}")) for name in game.people}
            self.tests = [
                ([each[name] for name in own], [[each[name]] for name in each if name not in own])
                for own in map(listed, options)
            ]
        elif found := re.fullmatch(PARTIAL, asked):
            self.kind = "partial"
            places = (
                [f"{found[1]} {slot}" for slot in listed(found[2])] if found[1] else [found[3]] * 3
            )
            self.tests = [([self._placing(listed(option), places)], []) for option in options]
        elif re.search(r"could be the (order|assignment|complete list)|obeys all the rules", asked):
            self.kind = "acceptable"
            self.tests = [([game.outcome(option)], []) for option in options]
        else:
            self.kind, term, words = self._quantity(asked)
            greatest = self.kind in ("latest", "largest")
            self.tests = [
                ([z3.And(term >= n, term <= n)], [[term >= n + 1 if greatest else term <= n - 1]])
                for n in map(words.index, options)
            ]

    def _statements(self, options):
        return [only(self.game.readings(option.removesuffix("."))) for option in options]

    def _placing(self, names, places):
        pairs = zip(names, places, strict=True)
        return z3.And([only(self.game.readings(f"{name} is {place}")) for name, place in pairs])

    def _conjuncts(self, text):
        """One clause, or two around one of the "and"s."""
        read = self.game.readings
        cuts = [(text[: a.start()], text[a.end() :]) for a in re.finditer(",? and ", text)]
        return only(
            [[one] for one in read(text)]
            + [[one, other] for left, right in cuts for one in read(left) for other in read(right)]
        )

    def _quantity(self, asked):
        game = self.game
        position = rf"what is the (earliest|latest) (?:position in which|that) ({NAME}) could be "
        if found := re.fullmatch(position + game.verb, asked):
            return found[1], game.place[found[2]], ORDINALS
        shapes = (
            r"what is the (?P<end>\w+) possible count of those among (?P<who>.+) who are ",
            r"counting only (?P<who>.+), what is the (?P<end>\w+) possible number of \w+s ",
        )
        found = only(filter(None, (re.fullmatch(f"{s}(?P<what>.+)", asked) for s in shapes)))
        assert found["end"] in ("largest", "smallest")
        claims = [
            only(game.readings(f"{name} is {found['what']}")) for name in listed(found["who"])
        ]
        return found["end"], z3.Sum([z3.If(claim, 1, 0) for claim in claims]), CARDINALS

    def right(self, possible=None):
        """The letters of all right options, by Z3 or by another judge of what is possible."""

        def by_z3(claims):
            return self.game.possible(*self.supposed, *claims, rules=self.rules)

        assert by_z3([])
        possible = possible or by_z3
        return "".join(
            letter
            for letter, (can, cannot) in zip("ABCDE", self.tests, strict=True)
            if all(possible([claim]) for claim in can) and not any(map(possible, cannot))
        )
