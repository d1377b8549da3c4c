"""Every limit on a program. All but the last two count work, so load cannot change a verdict."""

MAX_REPLY = 500_000
"""Characters in a reply, after its thinking."""
MAX_LINES = 20_000
"""Lines in it."""
MAX_PROGRAM = 250_000
"""Characters in the program that is taken from a reply."""
MAX_LINE = 5_000
"""Characters in a statement."""
CUT = "[cut: too long]"
"""What stands for the rest of a line or a program that is past its limit."""
MAX_DEPTH = 100
"""Levels in a statement's tree."""
MAX_DIGITS = 18
"""Digits in an integer, written or computed."""

MAX_ECHO = 2_000
"""Characters shown back of a reply that is too long or holds no program."""
MAX_QUOTE = 200
"""Characters of a line that a message quotes."""
MAX_QUOTED_LINES = 8
"""Lines that a message quotes."""

MAX_RULE_CASES = 16
"""Alternatives in a rule's condition, once its `||` are multiplied out."""
MAX_RULE_STEPS = 1_000_000
"""Arguments matched or filled in during forward chaining."""
MAX_UNKNOWNS = 20_000
"""Pairs of arguments and results over all functions; `bool` and `int` count as one result."""
MAX_RANGE = 1_000
"""Numbers in a `range`."""
MAX_GROUNDING_STEPS = 300_000
"""Expressions evaluated while binders are expanded."""
MAX_GROUNDING_TEXT = 10_000_000
"""Characters of Z3 input built while binders are expanded."""
FOL_WORK = 1_000_000
"""Z3 resource units (`rlimit`) for one search of a first-order program."""
MODEL_SIZES = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24)
"""The numbers of individuals among which a finite model is sought."""
MAX_MODEL_TEXT = 1_000_000
"""Characters of Z3 input for a first-order program whose quantifiers are written out."""
CONSTRAINTS_WORK = 30_000_000
"""Z3 resource units for one constraints program."""
MAX_CONFLICTS = 50_000
"""Z3 conflicts for one program: a resource unit gets slower as learned clauses pile up."""

WORKER_MEMORY = 2 * 1024**3
"""Bytes of address space for a worker process, on Linux."""
WORKER_SECONDS = 300
"""Wall time for one program in a worker process: the backstop."""
