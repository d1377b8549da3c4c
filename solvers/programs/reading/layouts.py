"""The sections of a program in each language."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lm_eval_tasks.solvers.equations import limits as equation_limits
from lm_eval_tasks.solvers.equations import parser as equations
from lm_eval_tasks.solvers.programs import limits
from lm_eval_tasks.solvers.programs.constraints.parser import parse_statement
from lm_eval_tasks.solvers.programs.fol.parser import parse_formula
from lm_eval_tasks.solvers.programs.rules.parser import parse_rule
from lm_eval_tasks.solvers.programs.verdict import Language

GLOSSARY = "Predicates:"
"""The heading of the section that only documents."""

_CODE = re.compile(r"""(?:"[^"]*"|(?!\s//\s+[A-Za-z]+\s+\w|\s//\s*[A-Z]|\s//\s*[a-z]+$)[^#])*""")
_SECOND_STATEMENT = re.compile(r"\w\([^()]*\)+ *:::")
_ASKS = re.compile(r"(?:statement|claim)(?= to (?:be )?(?:evaluat|verif|check|test|prove))")
# After a plain colon, a formula may be the question's condition, so it is no comment.
_QUESTION = re.compile(r"Question\s*(?::::|$|:(?![^(]*\w\((?!s\))[^?]*$))")
# "Derived facts" and "Analysis of the query" are no headings of a program, so any other word
# beside a heading's own makes the line a sentence.
_BESIDE_A_HEADING = {
    "a", "additional", "all", "and", "answer", "are", "as", "based", "be", "check", "checked",
    "corrected", "define", "defined", "defining", "definition", "definitions", "evaluate",
    "evaluated", "facts", "final", "finally", "first", "fol", "form", "formal", "formalized",
    "formula", "formulas", "from", "given", "here", "in", "initial", "into", "is", "known", "list",
    "logic", "logical", "mentioned", "need", "next", "now", "of", "on", "order", "parse", "parsed",
    "part", "predicate", "predicates", "problem", "representation", "revised", "rules", "section",
    "step", "target", "task", "test", "tested", "the", "to", "translate", "translated",
    "translation", "updated", "used", "verified", "verify", "want", "we", "write",
    "formulate", "set", "state", "system", "up",
}  # fmt: skip


@dataclass(frozen=True)
class Layout:
    headings: Mapping[str, str]
    """Each heading as we write it, and a pattern for the words that models use for it."""
    parse: Callable[[str], object | None]
    """A statement's tree, or None if the text is no statement."""
    max_reply: int = limits.MAX_REPLY
    max_lines: int = limits.MAX_LINES
    max_program: int = limits.MAX_PROGRAM
    max_line: int = limits.MAX_LINE

    @property
    def first(self) -> str:
        """The heading of the first section that states something."""
        return next(heading for heading in self.headings if heading != GLOSSARY)

    @property
    def last(self) -> str:
        """The heading of the section that asks the question."""
        return list(self.headings)[-1]

    def heading(self, title: str) -> str | None:
        """The heading that a title such as "Step 2: Logic rules" stands for."""
        found = None
        for word in re.findall(r"[^\W\d_]+", _ASKS.sub("question", title.lower())):
            named = next((h for h, own in self.headings.items() if re.fullmatch(own, word)), None)
            if not named and word not in _BESIDE_A_HEADING:
                return None
            found = found or named
        return found


LAYOUTS: Mapping[Language, Layout] = {
    "fol": Layout(
        {
            GLOSSARY: "predicates?|constants|functions",
            "Premises:": "premises?|axioms|facts|rules",
            "Conclusion:": "conclusions?|questions?|query|goal|hypothesis|prove",
        },
        parse_formula.attempt,
    ),
    "rules": Layout(
        {
            GLOSSARY: "predicates?",
            "Facts:": "facts?",
            "Rules:": "rules?",
            "Query:": "query|queries|question|goal",
        },
        parse_rule.attempt,
    ),
    "constraints": Layout(
        {
            "# Declarations": "declarations?",
            "# Constraints": "constraints",
            "# Options": "options|choices|queries",
        },
        parse_statement.attempt,
    ),
    "equations": Layout(
        {"Equations:": "equations?", "Query:": "query|queries|question"},
        equations.attempt,
        max_reply=equation_limits.MAX_REPLY,
        max_lines=equation_limits.MAX_LINES,
        max_program=equation_limits.MAX_REPLY,
        max_line=equation_limits.MAX_LINE,
    ),
}


def split_gloss(text: str) -> tuple[str, str]:
    """A line's code, without a comment, and its gloss."""
    code, _, gloss = text.partition(":::")
    if ":::" in gloss and _SECOND_STATEMENT.search(gloss):  # not to be lost in the first's gloss
        code, _, gloss = text.rpartition(":::")
    if code.startswith(("//", "% ")) or (code.startswith("Question") and _QUESTION.match(text)):
        return "", gloss.strip()
    if ("#" in code or "//" in code) and (match := _CODE.match(code)):
        code, gloss = match[0], gloss or code[match.end() :].lstrip("#/ ")
    return code.strip(), gloss.strip()
