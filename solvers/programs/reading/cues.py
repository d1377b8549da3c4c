"""The words with which a model turns from its program to explaining or correcting it."""

import re

AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*(?:[\w-]+ ){0,2}"
    r"(?:explanation|answer|change|reasoning|summary|solution|verification|analysis|proof|note"
    r"|derivation|deduction|evaluation|inference)s?\b[\w *]*(?:[:=]|$)",
    re.IGNORECASE,
)
CORRECTION = re.compile(
    r"\b(?:wait|actually|oops|sorry|mistake|correct(?:ed|ion)|revised|redo|fix(?:ed)?|should be)\b",
    re.IGNORECASE,
)
# "Wait, that is wrong" takes back what came before it.
WITHDRAWS = re.compile(
    r"\b(?:wait|oops|sorry|mistake|redo|is (?:wrong|incorrect)|should be:|instead:|alternatively"
    r"|(?:corrected|revised|updated) (?:premises|facts|rules|constraints):)(?!\w)",
    re.IGNORECASE,
)
