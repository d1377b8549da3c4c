"""Compare first-order verdicts with cvc5's on random programs: python -m fuzz.prover [COUNT]

The text goes through our reader, while cvc5 gets the tree, by a translation of its own.
"""

import random
import sys
from collections import Counter
from functools import reduce

import cvc5
from cvc5 import Kind

from lm_eval_tasks.solvers.programs import run_program
from lm_eval_tasks.solvers.programs.fol.tree import Atom, Compound, Equal, Not, Quantified, Term

PREDICATES = {"Rain": 0, "Tall": 1, "Rich": 1, "Knows": 2, "Owes": 2}
CONNECTIVES = {"∧": Kind.AND, "∨": Kind.OR, "⊕": Kind.XOR, "→": Kind.IMPLIES, "↔": Kind.EQUAL}
VERDICTS = {
    (True, False): "A",
    (False, True): "B",
    (True, True): "C",
    (False, False): "contradictory premises",
}


def random_formula(draw, depth, bound=()):
    def term():
        name = Term(draw.choice([*bound, *bound, *bound, "ada", "bruno"]))
        return Term("boss", (name,)) if draw.random() < 0.1 else name

    kind = draw.random()
    if depth == 0 or kind < 0.1:
        if draw.random() < 0.12:
            return Equal(term(), term())
        name = draw.choice(list(PREDICATES))
        return Atom(name, tuple(term() for _ in range(PREDICATES[name])))
    if kind < 0.25:
        return Not(random_formula(draw, depth - 1, bound))
    if kind < 0.65:
        quantifier, variable = draw.choice(["∀"] * 5 + ["∃"] * 4 + ["∃!"]), draw.choice("xyz")
        return Quantified(quantifier, variable, random_formula(draw, depth - 1, (*bound, variable)))
    parts = (random_formula(draw, depth - 1, bound) for _ in range(2))
    return Compound(draw.choice("∧∧∨∨→→→⊕↔"), tuple(parts))


class Prover:
    def __init__(self, option):
        self.terms = cvc5.TermManager()
        self.solver = cvc5.Solver(self.terms)
        self.solver.setOption(option, "true")
        self.solver.setOption("rlimit-per", "200000")
        self.solver.setLogic("UF")
        self.sort = self.terms.mkUninterpretedSort("Thing")
        self.symbols = {}

    def apply(self, name, arguments, result, bound):
        if name not in self.symbols:
            domain = [self.sort] * len(arguments)
            sort = self.terms.mkFunctionSort(domain, result) if domain else result
            self.symbols[name] = self.terms.mkConst(sort, name)
        given = [self.build(argument, bound) for argument in arguments]
        symbol = self.symbols[name]
        return self.terms.mkTerm(Kind.APPLY_UF, symbol, *given) if given else symbol

    def build(self, tree, bound):
        make = self.terms.mkTerm
        match tree:
            case Term(name, ()) if name in bound:
                return bound[name]
            case Term(name, arguments):
                return self.apply(name, arguments, self.sort, bound)
            case Atom(name, arguments):
                return self.apply(name, arguments, self.terms.getBooleanSort(), bound)
            case Equal(left, right):
                return make(Kind.EQUAL, self.build(left, bound), self.build(right, bound))
            case Not(body):
                return make(Kind.NOT, self.build(body, bound))
            case Compound(connective, parts):
                built = (self.build(part, bound) for part in parts)
                return reduce(lambda a, b: make(CONNECTIVES[connective], a, b), built)
        one, other = (self.terms.mkVar(self.sort) for _ in range(2))
        body = self.build(tree.body, {**bound, tree.variable: one})
        if tree.quantifier == "∃!":
            again = self.build(tree.body, {**bound, tree.variable: other})
            same = make(Kind.IMPLIES, again, make(Kind.EQUAL, one, other))
            body = make(Kind.AND, body, make(Kind.FORALL, make(Kind.VARIABLE_LIST, other), same))
        kind = Kind.FORALL if tree.quantifier == "∀" else Kind.EXISTS
        return make(kind, make(Kind.VARIABLE_LIST, one), body)


def satisfiable(formulas):
    for option in ("finite-model-find", "enum-inst"):
        prover = Prover(option)
        for formula in formulas:
            prover.solver.assertFormula(prover.build(formula, {}))
        if not (result := prover.solver.checkSat()).isUnknown():
            return result.isSat()
    return None


def compare(count):
    """How often each verdict was agreed on, or one prover had none. A disagreement raises."""
    tally = Counter()
    for seed in range(count):
        draw = random.Random(seed)
        premises = [random_formula(draw, draw.randint(1, 4)) for _ in range(draw.randint(2, 7))]
        conclusion = random_formula(draw, draw.randint(0, 3))
        text = "\n".join(["Premises:", *map(str, premises), "Conclusion:", str(conclusion)])
        verdict = run_program(text, "fol")
        ours = verdict.answer or verdict.reason
        theirs = VERDICTS.get(
            tuple(satisfiable([*premises, g]) for g in (conclusion, Not(conclusion)))
        )
        if ours == "limit reached" or theirs is None:
            tally["only cvc5 decided" if theirs else "cvc5 did not decide"] += 1
        else:
            assert ours == theirs, f"we say {ours} and cvc5 says {theirs}:\n{text}"
            tally[ours] += 1
    return tally


if __name__ == "__main__":
    print(dict(compare(int(sys.argv[1]) if sys.argv[1:] else 1000)))
