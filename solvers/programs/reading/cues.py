"""The words with which a model turns from its program to explaining or correcting it."""

import re

AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*(?:[\w-]+ ){0,2}"
    r"(?:explanation|answer|change|reasoning|summary|solution|verification|analysis|proof|note"
    r"|derivation|deduction|evaluation|inference)s?\b[\w *]*(?:[:=]|$)",
    re.IGNORECASE,
)
_REGRETS = r"wait|oops|sorry|mistake|redo|instead:|let(?: me|['’]s) (?:start over|try again)"
CORRECTION = re.compile(
    rf"\b(?:{_REGRETS}|actually|correct(?:ed|ion)|revised|fix(?:ed)?|should be)(?!\w)",
    re.IGNORECASE,
)
"""What follows may be a correction."""
WITHDRAWS = re.compile(
    rf"\b(?:{_REGRETS}|is (?:wrong|incorrect)|should be:|alternatively"
    r"|(?:corrected|revised|updated) (?:premises|facts|rules|constraints):)(?!\w)",
    re.IGNORECASE,
)
"""What comes before it and what comes after it cannot both stand."""
REPLACES = re.compile(
    r"^(?!.*\b(?:answer|result|solution|derived|output)s?\b)"
    r".*\b(?:should be|(?:should|must) read):?$",
    re.IGNORECASE,
)
"""The next line replaces one of the program's, and is no result of it."""
