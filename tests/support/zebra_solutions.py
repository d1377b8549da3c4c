"""Check the worked solution of a zebra puzzle from its English, with Z3."""

import re

import z3

from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS


class Checker:
    def __init__(self, puzzle):
        houses, self.solver = puzzle.houses, z3.SolverFor("QF_FD")
        places = [z3.BitVec(f"v{value}", 5) for value in range(len(puzzle.values))]
        self.solver.add([z3.And(place >= 0, place < houses) for place in places])
        self.solver.add(
            [z3.Distinct(places[at : at + houses]) for at in range(0, len(places), houses)]
        )
        self.clues = z3.BoolVector("clue", len(puzzle.clues))
        for switch, (form, first, second) in zip(self.clues, puzzle.clues, strict=True):
            other = second if form.names_house else places[second]
            self.solver.add(z3.Implies(switch, RELATIONS[form](places[first], other)))
        labels = [attribute.label for attribute in puzzle.attributes for _ in attribute.values]
        self.place = dict(zip(puzzle.values, places, strict=True))
        for value, label, place in zip(puzzle.values, labels, places, strict=True):
            self.place[f"{value} ({label})"] = place
        self.placed, self.needless = set(), 0

    def check(self, text):
        """Each step from the clues that it cites and the steps before it, to the end."""
        for number, line in enumerate(text.splitlines(), 1):
            step = line.removeprefix(f"Step {number}: ").removesuffix(".")
            if step.startswith("Suppose that "):
                supposed, *chain, last = step.removeprefix("Suppose that ").split(". ")
                self.solver.push()
                self.solver.add(self._facts(supposed))
                for link in chain[:-1]:
                    self.solver.add(self._follows(link, link.split(" is in house")[0], link))
                assert not self._possible(self._cited(chain[-1]))
                self.solver.pop()
                facts = last.removeprefix("So ")
            else:
                facts = step
            self.solver.add(self._follows(facts, step, step, fewest=True))
            names = re.findall(
                r"(?:^|, and )(.+?) is in house (\d+(?:(?:, | or )\d+)*)", _bare(facts)
            )
            self.placed |= {str(self.place[name]) for name, own in names if own.isdecimal()}
        assert len(self.placed) == len(set(map(str, self.place.values())))

    def _follows(self, facts, citing, context, fewest=False):
        claim, clues = self._facts(_bare(facts)), self._cited(citing)
        self.solver.push()
        self.solver.add(z3.Not(claim))
        assert not self._possible(clues), context
        if fewest and len(clues) > 1:
            others = (clues[:at] + clues[at + 1 :] for at in range(len(clues)))
            self.needless += not all(map(self._possible, others))
        self.solver.pop()
        return claim

    def _possible(self, clues):
        return self.solver.check(*clues) == z3.sat

    def _cited(self, text):
        lists = re.findall(r"\bclues? (\d+(?:(?:, | and )\d+)*)", text)
        return [self.clues[n - 1] for n in sorted({*map(int, re.findall(r"\d+", " ".join(lists)))})]

    def _facts(self, text):
        facts = [re.fullmatch(r"(.+) is in house (.+)", fact) for fact in text.split(", and ")]
        return z3.And(
            [
                z3.Or([self.place[fact[1]] == int(n) - 1 for n in re.findall(r"\d+", fact[2])])
                for fact in facts
            ]
        )


def _bare(step):
    return re.sub(r"^By (?:clues? [\d, and]*\d(?: and elimination)?|elimination), ", "", step)
