"""Every limit on a program of equations. All count work, so load cannot change a verdict."""

MAX_REPLY = 1_000_000
"""Characters in a reply: room for the largest generated problem, with its glosses."""
MAX_LINES = 100_000
"""Lines in it."""
MAX_LINE = 50_000
"""Characters in a statement: room for the sum of the widest part-whole problem."""
MAX_NESTING = 30
"""Brackets, signs and powers inside one another."""
MAX_DIGITS = 40
"""Digits in a number, written or computed, above or below the fraction bar."""
MAX_STEPS = 1_000_000
"""Terms evaluated or added up."""
