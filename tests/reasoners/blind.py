"""Flawed reasoners that a model wrote from sample problems, without seeing the generators.

`RULES` is for ProofWriter and `STORIES` for FOLIO. Each reasoner returns the letters among which
it would choose at random.
"""

from collections import Counter, defaultdict
from itertools import product

from pysat.solvers import Solver

from tests.support import rule_texts, story_texts
from tests.support.rule_texts import X, Y, opposite


def weigh(support, objection):
    """The heavier side. Unknown if neither has any weight, and either if they are level."""
    if support == objection:
        return "AB" if support else "C"
    return "A" if support > objection else "B"


def quickest(sentences, asked):
    """Chains forward through any contradiction, and believes the side that it reaches first."""
    rules, known = list(rule_texts.instances(sentences)), set()
    while asked not in known and opposite(asked) not in known:
        new = {result for body, head in rules if known.issuperset(body) for result in head}
        if new <= known:
            break
        known |= new
    return weigh(asked in known, opposite(asked) in known)


def same_person(problem):
    """Reads "then anyone they trust is calm" as "then they are calm"."""
    sentences, asked = rule_texts.read_problem(problem)
    for n, (body, head) in enumerate(sentences):
        if head[0][2] == Y:
            sentences[n] = body[:-1], [(sign, name, X, other) for sign, name, _, other in head]
    return quickest(sentences, asked)


def pooled_facts(problem):
    sentences, asked = rule_texts.read_problem(problem)
    ties = {body[-1][1] for body, head in sentences if head[0][2] == Y}
    for n, (body, head) in enumerate(sentences):
        if not body:
            sentences[n] = [], [f if f[1] in ties else (*f[:2], X, f[3]) for f in head]
    return quickest(sentences, asked)


def unstated_is_false(problem):
    sentences, asked = rule_texts.read_problem(problem)
    facts = {fact for body, head in sentences if not body for fact in head}
    rules = [
        ([need for need in body if need[0] or opposite(need) in facts], head)
        for body, head in rule_texts.instances(sentences)
    ]
    return quickest(rules, asked)


def most_arguments(problem):
    """Counts the chains of three rules that end in each side, whether or not they start in fact."""
    sentences, asked = rule_texts.read_problem(problem)
    rules = [(body, head) for body, head in rule_texts.instances(sentences) if body]
    chains = Counter({need: 1 for body, _ in rules for need in body})
    for _ in range(3):
        shorter, chains = chains, Counter()
        for body, head in rules:
            for result in head:
                chains[result] += sum(shorter[need] for need in body)
    return weigh(chains[asked], chains[opposite(asked)])


def clauses_of(formula, number, by_verb, sign=1):
    """Clauses on one person, for whom "trusts someone who sings" is "trusts" or else "sings"."""
    operator, *parts = formula
    if operator == "atom":
        key = (parts[0], parts[1] == "y") if len(parts) == 3 else parts[0]
        return [[sign * number[key]]]
    if operator == "not":
        return clauses_of(parts[0], number, by_verb, -sign)
    if operator in ("forall", "exists"):
        inner = parts[1][1 if by_verb else 2] if parts[0] == "y" else parts[1]
        return clauses_of(inner, number, by_verb, sign)
    if operator == "xor":
        both = ("and", ("or", *parts), ("not", ("and", *parts)))
        return clauses_of(both, number, by_verb, sign)
    if operator == "=>":
        operator, parts = "or", [("not", parts[0]), parts[1]]
    sides = [clauses_of(part, number, by_verb, sign) for part in parts]
    if (operator == "and") == (sign > 0):
        return [clause for side in sides for clause in side]
    return [[n for clause in choice for n in clause] for choice in product(*sides)]


def read_story(problem, by_verb):
    """Clauses on the person or the typical member of the group asked about, and the claim."""
    premises, statement = story_texts.read_problem(problem)
    names = story_texts.names_in([statement])
    number = defaultdict(lambda: len(number) + 1)
    kept = [p[2] if p[0] == "and" and p[1][0] == "exists" else p for p in premises]
    kept = [
        p for p in kept if p[0] in ("forall", "not") or story_texts.names_in([p]) == names != []
    ]
    if not names:
        denied = statement[0] == "not"
        _, group, claim = (statement[1] if denied else statement)[2]
        kept, statement = [*kept, group], ("not", claim) if denied else claim
    clauses = [clause for premise in kept for clause in clauses_of(premise, number, by_verb)]
    return clauses, clauses_of(statement, number, by_verb)[0][0]


def verb_alone(problem):
    clauses, claim = read_story(problem, by_verb=True)
    with Solver(bootstrap_with=clauses) as solver:
        return weigh(not solver.solve([-claim]), not solver.solve([claim]))


def one_scenario(problem):
    """Meets the premise with the fewest ways left in its first way, and never goes back."""
    clauses, claim = read_story(problem, by_verb=True)
    believed = set()
    while clauses:
        choice = min(clauses, key=len)[0]
        believed.add(choice)
        clauses = [c for c in clauses if choice not in c]
        clauses = [[n for n in c if n != -choice] if -choice in c else c for c in clauses]
        clauses = [c for c in clauses if c]
    return weigh(claim in believed, -claim in believed)


def spreading_belief(problem):
    """Passes belief on from the facts, halved at each choice. A side needs twice the other's."""
    clauses, claim = read_story(problem, by_verb=False)
    links = defaultdict(list)
    for clause in clauses:
        for n in clause:
            links[-n] += [(other, 1 / (len(clause) - 1)) for other in clause if other != n]
    belief = Counter({clause[0]: 1 for clause in clauses if len(clause) == 1})
    queue = list(belief)
    for n in queue:
        for other, share in links[n]:
            if belief[n] * share > belief[other]:
                belief[other] = belief[n] * share
                queue.append(other)
    return weigh(belief[claim] > belief[-claim], belief[-claim] > belief[claim])


def fewest_commitments(problem):
    """Supposes each side, follows the rules that leave no choice, and never looks at the facts."""
    clauses, claim = read_story(problem, by_verb=True)
    pairs = [clause[::step] for clause in clauses if len(clause) == 2 for step in (1, -1)]

    def commitments(supposed):
        while new := {b for a, b in pairs if -a in supposed} - supposed:
            supposed |= new
        return len(supposed)

    gap = commitments({-claim}) - commitments({claim})
    return weigh(gap > 1, gap < -1)


RULES = {
    "keeps a conclusion about others with the same person": same_person,
    "takes a fact about one person to hold for everyone": pooled_facts,
    "takes a negative condition as met unless a fact denies it": unstated_is_false,
    "sides with the most chains of three rules": most_arguments,
}
STORIES = {
    "matches a relation by its verb alone": verb_alone,
    "imagines one scenario and reads the answer off it": one_scenario,
    "sides with the chain that has the fewest choices": spreading_belief,
    "sides with whatever commits it to less": fewest_commitments,
}
