"""Our own words for asking a model to write a word problem as equations."""

from lm_eval_tasks.solvers.equations.examples import EXAMPLES

EQUATIONS_GUIDE = """\
A program has the section "Equations:", with one equation a line, and the section "Query:", with \
one line: the quantity or expression that the question asks for. Use names for quantities, \
numbers, + - * / and brackets. Write an equation for each fact as it is stated, and leave the \
arithmetic to the solver. When a quantity changes, give its new value a new name. Text after ::: \
is a comment."""

_WORKED = "".join(
    f"------\nProblem:\n{problem}\n###\n{program}\n" for problem, program in EXAMPLES.items()
)

EQUATIONS_PROGRAM = f"""\
Translate the last word problem into equations. A solver will then work out the answer.
{EQUATIONS_GUIDE}
{_WORKED}------
Problem:
[[PROBLEM]]
###"""

EQUATIONS_REPAIR = """\
[[PROGRAM]]
>>> Error Message:
[[ERROR MESSAGE]]
>>> The problem has exactly one answer. Compare each equation with its sentence, and write the \
whole program again, mended.
>>> Corrected Program:"""
