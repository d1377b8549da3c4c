"""Recognise a program that repeats one of the prompt's worked examples."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lm_eval_tasks.solvers.equations.examples import EXAMPLES
from lm_eval_tasks.solvers.programs.reading.drafts import read_drafts, stated
from lm_eval_tasks.solvers.programs.reading.layouts import LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.reading.lines import Row, bare, read_rows
from lm_eval_tasks.solvers.programs.verdict import Language

# The worked examples of Logic-LM's program prompts. A reply may be scored without its prompt, and
# the prompts are downloaded, not shipped. So each example has the digest of its problem's opening,
# those of its statements, and those of its glosses.
_PUBLISHED: dict[str, list[tuple[str, str, str]]] = {
    "fol": [
        (
            "49392874",
            "3cba947d 5d547e06 7150849d 7fd870a7 c344e3d3",
            "3992f11d 92b8eec3 9aa1ee3c c99da94f e4b95b2e",
        ),
        (
            "c2c9146a",
            "5834b046 6f54c9e6 77d83a66 e32da3bb",
            "2c2601c6 484cd978 651c2679 a3eacf53",
        ),
    ],
    "rules": [
        (
            "c7849287",
            "0079e9ae 03d0001f 04b048bd 1244f969 1b1f9f87 1d34c1fa 1f103974 26d8c732 2899f845 "
            "4004052a 5533b7ae 621ac304 6f4e0319 84b387be 89e747a3 b9266582 e90f3889 e9df048e "
            "f0f43882",
            "08393420 1af10ed2 285a4e34 36d1ee3d 37b7918d 3a760dde 3c003734 4c52edcc 580894cc "
            "5cf19ca9 61aa5262 770f9ec6 8581c81c ab16925e b0af616b c9425deb e1896be4 e30e3abd",
        ),
    ],
    "constraints": [
        (
            "8f80541b",
            "10bc0bad 14b6920a 4dd10a82 6a390578 6c852205 9e308ccd ba83a405 c4d5ea2d d1c35873 "
            "d6675415 d938d209",
            "23d7c115 6868747d b40251f5 cb1e5383 d18793ee d66aa390 dee7a439",
        ),
        (
            "49d41de5",
            "0e3ecf76 19aee9da 2b3456f8 77a6786a 8c70054d a19dd9d9 c5ec8757 e6468a44 e82f0bc8 "
            "eedd65c1",
            "0ba20c73 1d7f4648 89343fe5 b2be5c11 da66e37a e08e48a5 e3ade704",
        ),
        (
            "806a5f98",
            "3b02039c 4df16646 61396e15 66487225 69b7ab88 6aa86786 7941f7a5 7e9d2df1 c41e7a2a",
            "19ab3222 9ea1005f a490f2ff a5ac58ea aa3cec10 cbba72cc",
        ),
        (
            "f1f359be",
            "2868d664 613ac468 80465add a927f5e2 ab3fab3d ae11fcaf c3dde721 d9b9dbcf f52cfebe",
            "186db9de 27b8ec6d 6bdcff48 97e0cfa2 e6fdfbda",
        ),
        (
            "5e010348",
            "02fe6a46 062b90ac 24eebe65 570e6f2a 6d887860 96fe79a3 99b4b195 a6306ef5 adf62935 "
            "c65a15a0 c8a2fdd7",
            "31e4ce15 7d704e59 bf8df0ff c4043925 cdc6cde2 dee2e677",
        ),
    ],
}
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
    if language == "equations":  # our own examples, which are no benchmark's problems
        return [(examples_in(program, language)[0][0], "") for program in EXAMPLES.values()]
    return [
        (Fingerprint(frozenset(statements.split()), frozenset(glosses.split())), opening)
        for opening, statements, glosses in _PUBLISHED[language]
    ]


@lru_cache(maxsize=64)
def _translates(glosses: tuple[str, ...], problem: str) -> bool:
    text = bare(problem)
    return 2 * sum(bool(gloss) and bare(gloss) in text for gloss in glosses) > len(glosses)


@lru_cache(maxsize=8192)
def _digests(text: str, language: Language) -> tuple[str, str]:
    """A gloss such as "clue 1" could be any program's, so it gets none."""
    code, gloss = split_gloss(text)
    statement = str(LAYOUTS[language].parse(code) or code)
    return _digest(statement), _digest(gloss) if gloss.count(" ") > 1 else ""


def _digest(text: str) -> str:
    return f"{zlib.crc32(bare(text).encode(errors='replace')):08x}"
