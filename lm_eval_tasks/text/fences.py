"""Markdown's code fences."""

import re

FENCE = re.compile(r"^[ \t]*(?:```+|~~~+) ?[\w+-]*(?=[ \t\r]*$)", re.MULTILINE)
"""A line that opens or closes a fenced block, without the line's end."""
