"""Recognise a program that repeats one of the prompt's worked examples."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.drafts import read_drafts, stated
from lm_eval_tasks.solvers.programs.layout import LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.markup import Row, read_rows
from lm_eval_tasks.solvers.programs.published import EXAMPLES
from lm_eval_tasks.solvers.programs.sentences import bare
from lm_eval_tasks.solvers.programs.verdict import Language

_OPENING = 120  # characters that tell one problem from another


class Fingerprint(NamedTuple):
    """Digests of a program's statements and of their glosses: a model may reword either."""

    statements: frozenset[str]
    glosses: frozenset[str]

    @classmethod
    def of(cls, rows: Iterable[Row], language: Language) -> "Fingerprint":
        digests = [_digests(row.text, language) for row in rows]
        return cls(frozenset(s for s, _ in digests), frozenset(g for _, g in digests if g))

    def repeats(self, example: "Fingerprint") -> bool:
        """Whether it has most of the example, or little else. Problems share lines by chance."""
        shared = max(len(self.statements & example.statements), len(self.glosses & example.glosses))
        if 2 * shared > len(example.statements):
            return 4 * shared >= len(self.statements)
        return shared >= 4 and 5 * shared >= 4 * len(self.statements)


class Examples:
    """Those of a prompt and of Logic-LM's published prompts, but for any of this very problem.

    FOLIO's published repair prompt, for one, has examples from the set that is scored.
    """

    def __init__(self, language: Language, prompt: str, problem: str) -> None:
        self._language = language
        self._prompt = prompt
        self._problem = problem

    def repeated_by(self, rows: Sequence[Row]) -> bool:
        program = Fingerprint.of(rows, self._language)
        return any(
            program.repeats(example) and opening not in openings(self._problem)
            for example, opening in _published(self._language)
        ) or any(
            program.repeats(example) and not _translates(glosses, self._problem)
            for example, glosses in examples_in(self._prompt, self._language)
        )


@lru_cache(maxsize=16)
def examples_in(prompt: str, language: Language) -> list[tuple[Fingerprint, tuple[str, ...]]]:
    """Each program in a prompt, with its glosses."""
    last = LAYOUTS[language].last
    programs = (
        stated(draft, language)
        for drafts in read_drafts(read_rows(prompt, language), language)
        for draft in drafts
        if any(section.title and section.heading != last for section in draft)
    )
    return [
        (Fingerprint.of(rows, language), tuple(row.gloss for row in rows))
        for rows in programs
        if rows
    ]


@lru_cache(maxsize=4)
def openings(text: str) -> frozenset[str]:
    """A digest of the start of each line."""
    return frozenset(_digest(line.strip()[:_OPENING]) for line in text.splitlines())


@lru_cache
def _published(language: Language) -> list[tuple[Fingerprint, str]]:
    return [
        (Fingerprint(frozenset(statements.split()), frozenset(glosses.split())), opening)
        for opening, statements, glosses in EXAMPLES[language]
    ]


@lru_cache(maxsize=64)
def _translates(glosses: tuple[str, ...], problem: str) -> bool:
    text = bare(problem)
    return 2 * sum(bool(gloss) and bare(gloss) in text for gloss in glosses) > len(glosses)


@lru_cache(maxsize=8192)
def _digests(text: str, language: Language) -> tuple[str, str]:
    """A gloss such as "clue 1" could be any program's, so it gets none."""
    code, gloss = split_gloss(text)
    statement = str(LAYOUTS[language].parser.attempt(code) or code)
    return _digest(statement), _digest(gloss) if gloss.count(" ") > 1 else ""


def _digest(text: str) -> str:
    return f"{zlib.crc32(bare(text).encode(errors='replace')):08x}"
