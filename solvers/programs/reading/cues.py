"""The words with which a model turns from its program to explaining or correcting it."""

import re

AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*(?:[\w-]+ ){0,2}"
    r"(?:explanation|answer|change|reasoning|summary|solution|verification|analysis|proof|note"
    r"|derivation|deduction|evaluation|inference)s?\b[\w *]*(?:[:=]|$)",
    re.IGNORECASE,
)
_REGRETS = r"wait|oops|sorry|mistake|redo|is (?:wrong|incorrect)|instead:|start over|try again"
CORRECTION = re.compile(
    rf"\b(?:{_REGRETS}|actually|correct(?:ed|ion)|revised|fix(?:ed)?|should be)(?!\w)",
    re.IGNORECASE,
)
"""What follows may be a correction."""
_REPLACES = r"should be:|(?:corrected|revised|updated) (?:premises|facts|rules|constraints):"
RETRACTS = re.compile(rf"\b(?:{_REGRETS}|{_REPLACES})(?!\w)", re.IGNORECASE)
"""It takes back what came before it."""
WITHDRAWS = re.compile(rf"{RETRACTS.pattern}|\balternatively\b", re.IGNORECASE)
"""What comes before it and what comes after it cannot both stand."""
