"""The sections of a program in each language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lm_eval_tasks.solvers.programs.markup import split_gloss
from lm_eval_tasks.solvers.programs.verdict import Language, Line, NoVerdict

GLOSSARY = "Predicates:"
"""The heading of the section that only documents."""
DECLARATION = re.compile(r"(\w+)\s*=\s*(?:\w*Sort|Function)\s*\(")
Sections = Mapping[str, list[Line]]
"""Statements by heading. Those before any heading are under the empty string."""


@dataclass(frozen=True)
class Layout:
    headings: Mapping[str, str]
    """Each heading as we write it, and a pattern for the words that models use for it."""

    @property
    def last(self) -> str:
        """The heading of the section that asks the question."""
        return list(self.headings)[-1]

    def heading(self, word: str) -> str | None:
        found = (h for h, words in self.headings.items() if re.fullmatch(words, word.lower()))
        return next(found, None)


LAYOUTS: Mapping[Language, Layout] = {
    "fol": Layout(
        {GLOSSARY: "predicates?|constants", "Premises:": "premises?", "Conclusion:": "conclusions?"}
    ),
    "rules": Layout(
        {GLOSSARY: "predicates?", "Facts:": "facts?", "Rules:": "rules?", "Query:": "query|queries"}
    ),
    "constraints": Layout(
        {"# Declarations": "declarations?", "# Constraints": "constraints", "# Options": "options"}
    ),
}


def read_sections(program: str, language: Language) -> Sections:
    """Number the statements of a program as `extract_program` gives it."""
    headings = LAYOUTS[language].headings
    sections: dict[str, list[Line]] = {heading: [] for heading in ("", *headings)}
    heading = ""
    for number, text in enumerate(program.split("\n"), 1):
        if text in headings:
            heading = text
        elif (line := Line(number, *split_gloss(text))).code:
            sections[heading].append(line)
    return sections


def only_statement(sections: Sections, heading: str) -> Line:
    """The conclusion or the query. To choose among several would be a guess."""
    lines = sections[heading]
    if len({line.code for line in lines}) != 1:
        why = f"the program must end with the heading `{heading}` and exactly one statement."
        raise NoVerdict("syntax", why, lines)
    return lines[0]
