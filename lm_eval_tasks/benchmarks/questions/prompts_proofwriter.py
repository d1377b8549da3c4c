"""What the answers mean, and the prompt for a program, in generated ProofWriter problems."""

MEANING = """\
The text gives facts and rules. A statement is true if it can be derived by applying the rules to \
the facts, and false if its opposite can. If neither can be derived, it is unknown: what is not \
stated or derived is not thereby false. A rule works only from its condition to its conclusion, \
and a condition with "not" holds only if that denial is stated or derived. Use no outside \
knowledge of what the words mean."""

PROGRAM = f"""\
{MEANING}
Do not answer the question. Translate every fact and rule, and the statement, into a program for a \
solver. The last argument of an atom is True, or False for a denial. Variables start with $.
------
Problem:
Odile is brave but not shy. Piet does not ride the horse. Odile teaches Piet. Witty people ride \
the horse. If someone is brave but not shy, then they are witty and do not scold the pig. If a \
person rides the horse, then anyone whom that person teaches is not witty. If someone is \
neither witty nor shy, then anyone who teaches them is modest.
Question:
Given only the text above, is this statement true, false, or unknown? Odile is not modest.
###
Facts:
Brave(Odile, True)
Shy(Odile, False)
Rides(Piet, Horse, False)
Teaches(Odile, Piet, True)
Rules:
Witty($x, True) >>> Rides($x, Horse, True)
Brave($x, True) && Shy($x, False) >>> Witty($x, True) && Scolds($x, Pig, False)
Rides($x, Horse, True) && Teaches($x, $y, True) >>> Witty($y, False)
Witty($x, False) && Shy($x, False) && Teaches($y, $x, True) >>> Modest($y, True)
Query:
Modest(Odile, False)
------
Problem:
[[PROBLEM]]
Question:
[[QUESTION]]
###"""
