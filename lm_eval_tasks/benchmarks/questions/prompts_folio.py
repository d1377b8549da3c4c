"""What the answers mean, and the prompt for a program, in generated FOLIO problems."""

MEANING = """\
The text gives premises about people, and all of them hold. A statement is true if it follows from \
them by ordinary logic, false if its negation follows, and uncertain if neither does. What the \
premises do not settle may be either way, and there may be people whom they do not name. Some \
premises are not needed. Use no outside knowledge."""

PROGRAM = f"""\
{MEANING}
Do not answer the question. Translate every premise, and the statement, into first-order logic for \
a solver, one formula a line. Use ¬, ∧, ∨ (or both), ⊕ (but not both), →, ∀ and ∃. Text after ::: \
is a comment.
------
Problem:
Odile keeps bees and does not paint portraits. Each person either paints portraits or writes \
novels, but not both. Anyone who writes novels visits at least one person who does not keep bees. \
Nobody who repairs shoes keeps bees. Whoever visits at least one person who writes novels does \
not repair shoes.
Question:
Given only the text above, is this statement true, false, or uncertain? Odile does not repair shoes.
###
Premises:
KeepsBees(odile) ∧ ¬PaintsPortraits(odile) ::: Odile keeps bees and does not paint portraits.
∀x (PaintsPortraits(x) ⊕ WritesNovels(x)) ::: Each person either paints portraits or writes \
novels, but not both.
∀x (WritesNovels(x) → ∃y (Visits(x, y) ∧ ¬KeepsBees(y))) ::: Anyone who writes novels visits at \
least one person who does not keep bees.
¬∃x (RepairsShoes(x) ∧ KeepsBees(x)) ::: Nobody who repairs shoes keeps bees.
∀x (∃y (Visits(x, y) ∧ WritesNovels(y)) → ¬RepairsShoes(x)) ::: Whoever visits at least one \
person who writes novels does not repair shoes.
Conclusion:
¬RepairsShoes(odile) ::: Odile does not repair shoes.
------
Problem:
If a person either keeps bees or does not write novels, or both, then that person repairs shoes. \
Some people are tailors, and anyone who is a tailor keeps bees and paints portraits.
Question:
Given only the text above, is this statement true, false, or uncertain? No tailor repairs shoes.
###
Premises:
∀x ((KeepsBees(x) ∨ ¬WritesNovels(x)) → RepairsShoes(x)) ::: If a person either keeps bees or \
does not write novels, or both, then that person repairs shoes.
(∃x Tailor(x)) ∧ (∀x (Tailor(x) → (KeepsBees(x) ∧ PaintsPortraits(x)))) ::: Some people are \
tailors, and anyone who is a tailor keeps bees and paints portraits.
Conclusion:
∀x (Tailor(x) → ¬RepairsShoes(x)) ::: No tailor repairs shoes.
------
Problem:
[[PROBLEM]]
Question:
[[QUESTION]]
###"""
