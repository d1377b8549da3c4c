"""Our own words about programs, for the prompts that the papers did not publish."""

from lm_eval_tasks.solvers.programs import Language

GUIDES: dict[Language, str] = {
    "fol": """\
A program has the sections "Predicates:", "Premises:" and "Conclusion:", with one formula of \
first-order logic a line and exactly one conclusion. Use ¬ ∧ ∨ ⊕ → ↔ ∀x ∃x and =. There is no \
arithmetic, and a predicate's arguments are variables or constants. Text after ::: is a comment.""",
    "rules": """\
A program has the sections "Predicates:", "Facts:", "Rules:" and "Query:", with one statement a \
line and exactly one query. An atom's last argument is True or False, as in Name(thing, True) or \
Name(thing, other, False). Variables start with $. A rule reads atom && atom >>> atom. Text after \
::: is a comment.""",
    "constraints": """\
A program has the sections "# Declarations", "# Constraints" and "# Options", with one statement a \
line. Declare sort = EnumSort([a, b]) and f = Function([sort] -> [result]), where the result is a \
sort, bool or int. Constraints use And, Or, Not, Implies, If, Abs, comparisons, + and -, and \
ForAll, Exists, Count and Distinct with a binder list such as [x:sort]. Write one line per option, \
in order, with is_sat, is_unsat, is_valid, is_exception or is_accurate_list; exactly one must \
hold. Text after ::: is a comment.""",
}

REPAIR = """\
[[PROGRAM]]
>>> Error Message:
[[ERROR MESSAGE]]
>>> Compare each statement with the problem, and write the whole program again, mended.
>>> Corrected Program:"""

RULES_REPAIR = """\
A solver could not run each program below. Use its message to write the whole program again, mended.
------
>>> Initial Program:
Facts:
Sleepy(Otter, True) ::: The otter is sleepy.
Rules:
Sleepy($x, True) >>> Follows($x, Heron, False ::: Sleepy things do not follow the heron.
Query:
Follows(Otter, Heron, True) ::: The otter follows the heron.
>>> Error Message:
Syntax: a bracket is not closed.
line 4: Sleepy($x, True) >>> Follows($x, Heron, False
>>> Corrected Program:
Facts:
Sleepy(Otter, True) ::: The otter is sleepy.
Rules:
Sleepy($x, True) >>> Follows($x, Heron, False) ::: Sleepy things do not follow the heron.
Query:
Follows(Otter, Heron, True) ::: The otter follows the heron.
------
>>> Initial Program:
Facts:
Tidy(Mona, True) ::: Mona is tidy.
Rules:
Tidy($x, True) >>> Calm($x, True) ::: Tidy people are calm.
Tidy($x, True) >>> Calm($x, False) ::: People who are not tidy are not calm.
Query:
Calm(Mona, True) ::: Mona is calm.
>>> Error Message:
Contradictory premises: the query and its opposite are both derived.
line 4: Tidy($x, True) >>> Calm($x, True)
line 5: Tidy($x, True) >>> Calm($x, False)
>>> Corrected Program:
Facts:
Tidy(Mona, True) ::: Mona is tidy.
Rules:
Tidy($x, True) >>> Calm($x, True) ::: Tidy people are calm.
Tidy($x, False) >>> Calm($x, False) ::: People who are not tidy are not calm.
Query:
Calm(Mona, True) ::: Mona is calm.
------
>>> Initial Program:
[[PROGRAM]]
>>> Error Message:
[[ERROR MESSAGE]]
>>> Corrected Program:"""

ZEBRA_GUIDE = """\
The declarations are given: house(value) is the number of the house that has the value, counting \
from the left. A program is the line "# Constraints" and then one constraint per clue, using only \
the declared names, whole numbers, == != < >, + and -, and Abs. With n houses between two values, \
their house numbers differ by n + 1. Text after ::: is a comment."""

ZEBRA_PROGRAM = f"""\
Translate the clues of a puzzle into constraints. A solver will then work out the houses.
{ZEBRA_GUIDE}
------
Problem:
There are 3 houses in a row.
 - Name: `Odile`, `Piet`, `Ravi`
 - Gate: `arched`, `narrow`, `wide`

## Clues:
1. Odile is not in the second house.
2. The resident with the wide gate is somewhere to the right of Piet.
3. Ravi is directly left of the resident with the narrow gate.
4. There is one house between Piet and Odile.
5. Piet is the resident with the arched gate.

# Declarations
houses = EnumSort([1, 2, 3])
name = EnumSort([Odile, Piet, Ravi])
gate = EnumSort([arched, narrow, wide])
house = Function([name + gate] -> [houses])
Distinct([v:name], house(v))
Distinct([v:gate], house(v))
###
# Constraints
house(Odile) != 2 ::: clue 1
house(wide) > house(Piet) ::: clue 2
house(Ravi) + 1 == house(narrow) ::: clue 3
Abs(house(Piet) - house(Odile)) == 2 ::: clue 4
house(Piet) == house(arched) ::: clue 5
------
Problem:
[[PROBLEM]]
###"""

ZEBRA_REPAIR = """\
[[PROGRAM]]
>>> Error Message:
[[ERROR MESSAGE]]
>>> The puzzle has exactly one solution. Compare each constraint with its clue, and write all the \
constraints again, mended.
>>> Corrected Program:"""
