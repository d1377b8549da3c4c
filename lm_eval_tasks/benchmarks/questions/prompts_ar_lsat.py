"""What the answers mean, and the prompt for a program, in generated AR-LSAT problems."""

MEANING = """\
The text describes a logic game. An outcome is allowed if it obeys every rule, and whatever the \
question supposes. A statement could be true if it holds in some allowed outcome, and must be true \
if it holds in all of them. Exactly one option is right."""

PROGRAM = f"""\
{MEANING}
Do not answer the question. Translate the game for a solver, one statement a line: the sorts and \
functions, then the rules and what the question supposes, then one query for each option. \
Expressions use And, Or, Not, Implies, Xor, If, Abs, Sum, comparisons, + and -, and with a list of \
variables ForAll, Exists, Count and Distinct. is_sat asks whether something could be true, \
is_valid whether it must be, and is_unsat whether it cannot be. is_accurate_list asks whether each \
item could be true and every outcome satisfies one of them. Text after ::: is a comment.
------
Problem:
A small ferry has five passengers: Anouk, Bertil, Cosima, Dov, and Elspeth. They are carried one \
at a time, and each exactly once. These rules apply: Anouk is carried earlier than Bertil. Exactly \
one passenger is carried between Cosima and Dov, whichever of the two comes first. If Bertil is \
carried fifth, then Elspeth is carried immediately after Cosima.
Question:
If Dov is carried first, what is the latest that Anouk could be carried?
Choices:
(A) first
(B) second
(C) third
(D) fourth
(E) fifth
###
# Declarations
people = EnumSort([Anouk, Bertil, Cosima, Dov, Elspeth])
positions = EnumSort([1, 2, 3, 4, 5])
position = Function([people] -> [positions])

# Constraints
Distinct([p:people], position(p)) ::: one at a time
position(Anouk) < position(Bertil) ::: Anouk is carried earlier than Bertil.
Abs(position(Cosima) - position(Dov)) == 2 ::: One passenger is carried between Cosima and Dov.
Implies(position(Bertil) == 5, position(Cosima) + 1 == position(Elspeth)) ::: If Bertil is carried \
fifth, then Elspeth is carried immediately after Cosima.
position(Dov) == 1 ::: the question supposes that Dov is carried first

# Options
Question ::: If Dov is carried first, what is the latest that Anouk could be carried?
is_accurate_list([position(Anouk) == 1, position(Anouk) <= 1]) ::: (A)
is_accurate_list([position(Anouk) == 2, position(Anouk) <= 2]) ::: (B)
is_accurate_list([position(Anouk) == 3, position(Anouk) <= 3]) ::: (C)
is_accurate_list([position(Anouk) == 4, position(Anouk) <= 4]) ::: (D)
is_accurate_list([position(Anouk) == 5, position(Anouk) <= 5]) ::: (E)
------
Problem:
A vineyard has four pickers: Fenna, Gaspar, Hedda, and Ilse. Each is sent to exactly one slope: \
the upper slope or the lower slope. Each slope gets at least one and at most three of the pickers. \
The rules are these: Fenna and Gaspar are sent to different slopes. Exactly one of Gaspar and \
Hedda is sent to the upper slope.
Question:
Which one of the following must be true?
Choices:
(A) Fenna is sent to the upper slope.
(B) Ilse is not sent to the lower slope.
(C) Gaspar is sent to the same slope as Ilse.
(D) Fenna and Hedda are sent to the same slope.
(E) At least one of Hedda and Ilse is sent to the lower slope.
###
# Declarations
people = EnumSort([Fenna, Gaspar, Hedda, Ilse])
slopes = EnumSort([upper, lower])
slope = Function([people] -> [slopes])

# Constraints
ForAll([g:slopes], 1 <= Count([p:people], slope(p) == g) <= 3) ::: how many each slope gets
slope(Fenna) != slope(Gaspar) ::: Fenna and Gaspar are sent to different slopes.
Xor(slope(Gaspar) == upper, slope(Hedda) == upper) ::: Exactly one of Gaspar and Hedda is sent to \
the upper slope.

# Options
Question ::: Which one of the following must be true?
is_valid(slope(Fenna) == upper) ::: (A)
is_valid(slope(Ilse) != lower) ::: (B)
is_valid(slope(Gaspar) == slope(Ilse)) ::: (C)
is_valid(slope(Fenna) == slope(Hedda)) ::: (D)
is_valid(Or(slope(Hedda) == lower, slope(Ilse) == lower)) ::: (E)
------
Problem:
A circus is trying out five jugglers: Jarek, Kaisa, Lorcan, Maud, and Nuno. At least two and at \
most three of them are engaged. These rules apply: Kaisa is engaged if Jarek is engaged. At most \
one of Kaisa and Lorcan is engaged. Maud or Nuno, or both, are engaged.
Question:
Which one of the following could be the complete list of the jugglers who are engaged?
Choices:
(A) Jarek, Maud
(B) Jarek, Kaisa, Nuno
(C) Kaisa, Lorcan, Maud
(D) Jarek, Kaisa
(E) Jarek, Lorcan, Nuno
###
# Declarations
people = EnumSort([Jarek, Kaisa, Lorcan, Maud, Nuno])
engaged = Function([people] -> [bool])

# Constraints
2 <= Count([p:people], engaged(p)) <= 3 ::: how many are chosen
Implies(engaged(Jarek), engaged(Kaisa)) ::: Kaisa is engaged if Jarek is engaged.
Not(And(engaged(Kaisa), engaged(Lorcan))) ::: At most one of Kaisa and Lorcan is engaged.
Or(engaged(Maud), engaged(Nuno)) ::: Maud or Nuno, or both, are engaged.

# Options
Question ::: Which one of the following could be the complete list of the jugglers who are engaged?
is_sat(And(engaged(Jarek), Not(engaged(Kaisa)), Not(engaged(Lorcan)), engaged(Maud), \
Not(engaged(Nuno)))) ::: (A)
is_sat(And(engaged(Jarek), engaged(Kaisa), Not(engaged(Lorcan)), Not(engaged(Maud)), \
engaged(Nuno))) ::: (B)
is_sat(And(Not(engaged(Jarek)), engaged(Kaisa), engaged(Lorcan), engaged(Maud), \
Not(engaged(Nuno)))) ::: (C)
is_sat(And(engaged(Jarek), engaged(Kaisa), Not(engaged(Lorcan)), Not(engaged(Maud)), \
Not(engaged(Nuno)))) ::: (D)
is_sat(And(engaged(Jarek), Not(engaged(Kaisa)), engaged(Lorcan), Not(engaged(Maud)), \
engaged(Nuno))) ::: (E)
------
Problem:
[[PROBLEM]]
Question:
[[QUESTION]]
Choices:
[[CHOICES]]
###"""

PROGRAM_2 = PROGRAM.replace(
    " Text after :::",
    " Queries can be joined with And. To test a substitute for a rule, leave the rule out of the "
    "constraints and ask is_valid(Iff(rule, substitute)). Text after :::",
    1,
)
"""For generator 2, which also asks for complete lists and for substitutes."""
