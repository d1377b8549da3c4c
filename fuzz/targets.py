"""What to fuzz: for each parser, texts to mutate and what must hold for any result."""

import re

from hypothesis import strategies as st

from lm_eval_tasks.generators.mathgap import generate_problem
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.choice import read_choice
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.zebra import grade_grid
from lm_eval_tasks.solvers.equations import extract_equations, run_equations
from lm_eval_tasks.solvers.programs import detect_language, extract_program, run_program
from lm_eval_tasks.solvers.zebra import PuzzleError, Size, read_puzzle, solve

PUZZLE = generate_puzzle(Size(3, 2))
SUM = generate_problem("nonlinear", 2)
HEADER, ROWS = PUZZLE["solution"]["header"], PUZZLE["solution"]["rows"]
ODD = [
    *"\n\r\t\0\x1b\x85\u2028\ufeff\ud800²٣İßﬁ()[]{}'\"\\|`*_#$:,.-",
    *("```", "**", ":::", "------", "<think>", "</think>", "9" * 30, "9" * 5000, "(" * 150, "1. "),
]

FOL = """Predicates:
Big(x) ::: x is big
Premises:
∀x (Big(x) → ∃y (Sees(x, y) ∧ ¬Big(y)))
Big(rex) ⊕ (rex = owner(tom) ↔ Big(tom))
∀x ∀y [Sees(x, y) ∨ x ≠ y]
Conclusion:
∃x ¬Big(x) ::: something is small"""
RULES = """Facts:
Big(Rex, True) ::: Rex is big
Sees(Rex, Old Tom, False)
Rules:
Big($x, True) && !Sees($x, $y, True) >>> Calm($y, True) && Not(Big($y))
Calm($x) >>> Sees($x, $z, True)
Query:
Calm(old_tom, True)"""
CONSTRAINTS = """# Declarations
pets = EnumSort([cat, dog, "sea horse"])
days = IntSort([mon, tue])
slots = EnumSort([1, 2, 3])
at = Function([pets] -> [slots])
fed = Function([pets, days] -> [bool])
age = Function([pets] -> [int])
# Constraints
Distinct([p:pets], at(p)) and mon == 1 and tue == 2
ForAll([p:pets], Implies(fed(p, mon), 1 <= age(p) % 3 < at(p) + 1))
Count([p:pets, d:days], fed(p, d)) == Sum([If(at(cat) in [1, 2], 2, 3), Abs(-1)])
# Options
Question ::: which?
is_sat(at(cat) == at(dog)) ::: (A)
is_unsat(Xor(fed(cat, mon), fed(dog, tue))) ::: (B)
is_valid(Exists([p:pets], at(p) == 2)) ::: (C)
is_exception(is_sat(Not(at(cat) > 1))) ::: (D)
is_accurate_list([at(cat) == 1, at(cat) == 2]) ::: (E)"""
EQUATIONS = """**Equations:**
1. Ada's cups = 4 ::: Ada has 4 cups.
- `ben - Ada(cups) = 2(3 + 1)`, cy = |ben - 20| / 4
$\\text{dee}_0 &= \\frac{cy}{2} \\times 50\\%$
cy += 3 cups
Query:
cy + dee_0 = ?"""
CHAT_FOL = r"""Sure! Here it is.
### 1. Premises (FOL)
1. **All big things see.** \( \forall x.\, \text{Big}(x) \to \exists! y\, Sees(x, y) \)
- `(∃xy) Sees(x, y)`: Something sees.
| for all z, if Big(z, True) then not Rain() | Rain stops |
Big(Rex); ~Rain
Note: we assume that.
**Conclusion:** Sees(rex, tom)?
Wait, it should be:
∴ Big(tom) ← Rain"""
CHAT_RULES = """## Facts
* **Big(The Rex, T):** Rex is big. Sees(rex, tom).
## Rules
calm(Who) :- big(Who), sees(Who, tom).
1. If it is big then it sees.
   `IF Big($x$, yes) THEN Sees(?x, p)`
Query: ?- calm(rex)
Answer: True"""
CHAT_CONSTRAINTS = """from z3 import *
pets, (cat, dog) = EnumSort('pets', ['cat', 'dog'])
ages = IntSort()
at = Function('at', pets, EnumSort([1, 2, 3]))
age = Function([pets] -> [ages])
def before(a, b):
    return at[a] < at(b)
for p in pets:
    s.add(age(p) in range(1, 4), PbEq([(at(q) == 1, 1) for q in pets], 1))
assert Max([p:pets], at(p)) = 3 ⊕ ExactlyTwo(before(pets.cat, Dog), True)
# Options
before(cat, dog) ::: the condition
a = And(is_sat(at(cat) == 1), isUnsat(at(cat) < 1))
(B) is_min(at(dog), 2)
is_valid(any(at(p) == 2 for p in pets if p != cat))
print(is_sat(False))
is_exception(is_sat(len([1..3]) == 3))"""
TYPED = """There are three houses.
Name: Ann, Bo and Cy
- Pet: 'cat'; 'guinea pig'; 'AC/DC'
Clues:
Ann lives in house 1.
2) The owner of the cat is next to Bo
- Cy keeps a guinea pig!
Who is in the middle house?"""
CLUES = f"# Constraints\nhouse({ROWS[0][1]}) + 1 == house({ROWS[1][2]})\nhouse({ROWS[2][1]}) > 2"
REPLIES = [
    str({"solution": write_grid([row[1:] for row in ROWS], HEADER[1:])}).replace("'", '"'),
    "\n".join(f"| {' | '.join(row)} |" for row in [HEADER, *ROWS]),
    "The answer is not A. Wait, it's (B) or C. Option B is correct: \\boxed{\\text{False}}",
    "A) True: no.\nB) False\nSo the statement is unknown.\nQuestion: next",
    "**(B)**\nWhy not the others?\n- A) True — no.\nOnly (C) is possible (or A). 答案是 Ｂ。",
    "<|channel|>analysis<|message|>A<|end|><|channel|>final json<|message|><answer>B</answer>",
    SUM["reasoning_trace"],
    "29\n**Ben has 29 (or 33) pans**: 3 + 4 = 7.\nHmm, no. If so, the answer is:\n\\boxed{2, 3}",
    "Q: how many? A: $1{,}234.5 \\times (-2) / 0 = \\frac{8}{4} = x - 3$ pens. **negative 42.0**",
]


def mutations(*seeds):
    """A seed with pieces replaced, dropped, repeated or taken from elsewhere."""
    pieces = [re.findall(r"\w+|.", seed, re.DOTALL) for seed in seeds]
    known = sorted({piece for seed in pieces for piece in seed})
    insert = st.sampled_from(known) | st.sampled_from(ODD) | st.text(max_size=3)
    place = st.integers(0, 999)
    edit = st.tuples(place, st.integers(0, 6), st.lists(insert, max_size=3) | place)

    def apply(seed, edits):
        text = list(seed)
        for start, length, new in edits:
            start %= len(text) + 1
            text[start : start + length] = (
                new if isinstance(new, list) else seed[new % len(seed) :][:8]
            )
        return "".join(text)

    return st.builds(apply, st.sampled_from(pieces), st.lists(edit, min_size=1, max_size=8))


def check_puzzle(text):
    try:
        puzzle = read_puzzle(text)
    except PuzzleError:
        return
    for solution in solve(puzzle):
        assert all(clue.holds(solution) for clue in puzzle.clues)
        assert [len(row) for row in puzzle.rows(solution)] == [
            len(puzzle.attributes)
        ] * puzzle.houses


def _agree(first, second):
    """A program's text may be read again, and must not then get another verdict."""
    return bool(first.reason or second.reason) or (first.answer, first.solution) == (
        second.answer,
        second.solution,
    )


def program_check(language):
    def check(text):
        verdict = run_program(text, language)
        assert [verdict.answer, verdict.solution, verdict.reason].count(None) == 2
        assert 0 < len(verdict.message.encode()) < 20_000
        program = extract_program(text, language)
        detect_language(text)
        assert _agree(run_program(program, language), verdict)
        run_program(text, language, prompt=text[: len(text) // 2], cut_off=True)
        if language == "constraints":
            graded = score_program(text, PUZZLE, language)
            assert (graded.rows is None) == (graded.verdict.reason is not None)

    return check


def check_equations(text):
    verdict = run_equations(text)
    assert (verdict.answer is None) != (verdict.reason is None)
    assert 0 < len(verdict.message.encode()) < 20_000
    assert _agree(run_equations(extract_equations(text)), verdict)


def check_reply(text):
    grid = grade_grid(text, PUZZLE).scores
    assert grid["puzzle_acc"] <= min(grid["puzzle_acc_lenient"], grid["clue_acc"])
    assert read_choice(text, ["A) True", "B) False", "C) Unknown"]) in ("A", "B", "C", None)
    cut = Reply(text, finish="length")
    assert read_choice(cut, ["A) one", "B) 2.5", "C) C"]) in ("A", "B", "C", None)
    number = grade_number(text, SUM).scores
    assert not (number["acc_lenient"] and number["logic_error"])
    assert (
        sum(number[key] for key in ("acc", "arithmetic_error", "logic_error", "other_error")) == 1
    )


TARGETS = {
    "puzzle": (
        mutations(PUZZLE["puzzle"], generate_puzzle(Size(5, 3))["puzzle"], TYPED),
        check_puzzle,
    ),
    "fol": (mutations(FOL, CHAT_FOL), program_check("fol")),
    "rules": (mutations(RULES, CHAT_RULES), program_check("rules")),
    "constraints": (mutations(CONSTRAINTS, CHAT_CONSTRAINTS, CLUES), program_check("constraints")),
    "equations": (mutations(EQUATIONS), check_equations),
    "replies": (mutations(*REPLIES), check_reply),
}
