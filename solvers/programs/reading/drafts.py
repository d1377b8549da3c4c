"""Group a reply's rows into sections, and those into the drafts of a program."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.reading.cues import WITHDRAWS
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.reading.lines import (
    CODE,
    Kind,
    Row,
    read_statements,
    read_title,
)
from lm_eval_tasks.solvers.programs.verdict import Language
from lm_eval_tasks.text.run_on import is_opening

DECLARATION = re.compile(r"\w+\s*=\s*(?:\w*Sort|Function)\s*\(")
_JOINS_ATOMS = re.compile(r">>>|[∀∃]|\)\s*(?:[∧∨⊕→⇒↔]|&&|[-=]>|:-)\W*\w+\(")
_HAS_PLACEHOLDER = re.compile(r"[(,]\s*(?:\$\w+|[A-Za-z]\d*|bool|\?)\s*[,)]")
_SIGNED = re.compile(r",\s*(?:True|False)\s*\)")


class Section(NamedTuple):
    heading: str
    title: Row | None
    """The row that opens it, which the rows before any heading lack."""
    rows: list[Row]

    @property
    def size(self) -> int:
        return sum(row.kind in CODE for row in self.rows)

    @property
    def rank(self) -> int:
        """2 with a statement, 1 with only words that may be one, and otherwise 0."""
        return 2 if self.size else any(row.kind is Kind.WORDS for row in self.rows)


Draft = list[Section]


def stated(draft: Draft, language: Language) -> list[Row]:
    """The statements that are neither documentation nor the question."""
    skipped = (GLOSSARY, LAYOUTS[language].last)
    return [row for s in draft if s.heading not in skipped for row in s.rows if row.kind in CODE]


def read_drafts(rows: Sequence[Row], language: Language) -> Iterator[list[Draft]]:
    """The drafts for each problem: a base model runs on from its own into further ones."""
    for sections in read_parts(rows, language):
        if any(section.rank for section in sections[1:]):
            yield _drafts(sections, language)
        elif any(
            row.kind in CODE and (language != "equations" or "=" in row.code)
            for row in sections[0].rows
        ):
            yield [[sections[0]._replace(rows=_final_block(sections[0].rows))]]


def read_parts(rows: Sequence[Row], language: Language) -> Iterator[list[Section]]:
    sections = [Section("", None, [])]
    seen: set[str] = set()
    begun = False
    for index, row in enumerate(rows):
        # In a program, "Question:" heads a section.
        if is_opening(row.text) and row.text not in ("Question:", "Context:"):
            following = (
                read_title(rows[index + 1].text, language) if index + 1 < len(rows) else None
            )
            if begun and (not following or following[0] in seen):
                yield sections
                sections, seen, begun = [Section("", None, [])], set(), False
            continue
        title = read_title(row.text, language)
        # "Corrected premises:" in an unfinished program may replace all the earlier ones, or one.
        amends = title and title[0] == sections[-1].heading != LAYOUTS[language].last
        if title and not (amends and sections[-1].rows and WITHDRAWS.search(row.text)):
            heading, rest, is_item = title
            if heading != sections[-1].heading or not is_item:
                sections.append(Section(heading, row, []))
                seen.add(heading)
            if not rest:
                continue
            own = [
                Row(*part, row.number, row.block, "• ") for part in read_statements(rest, language)
            ]
        else:
            own = [row]
        sections[-1].rows.extend(own)
        begun = begun or own[0].kind in CODE
    yield sections


def _drafts(sections: Sequence[Section], language: Language) -> list[Draft]:
    """A reply may quote a program and then correct it."""
    if _lacks_glossary_heading(sections):
        sections = [
            Section("", None, []),
            Section(GLOSSARY, sections[1].title, sections[0].rows),
            *sections[1:],
        ]
    opening, *headed = (part for section in sections for part in _sorted_out(section, language))
    drafts: list[Draft] = [[]]
    seen: set[str] = set()
    last = LAYOUTS[language].last
    for section in _in_earnest(headed, last):
        if section.heading != last and (section.heading in seen or section.heading == GLOSSARY):
            # These two need not have a last section, so a program may be over without it.
            may_be_over = language in ("constraints", "equations")
            restarts = may_be_over and section.heading == drafts[-1][0].heading
            if (last in seen and len(seen) > 1) or restarts or _abandons(drafts[-1], section):
                drafts.append([])
                seen.clear()
        drafts[-1].append(section)
        seen.add(section.heading)
    if _opens_program(opening, drafts[0], language):
        drafts[0].insert(0, opening)
    return drafts


def _abandons(draft: Draft, section: Section) -> bool:
    """Whether a heading starts an unfinished draft again, and does not add to it."""
    if not draft or section.heading != draft[0].heading:
        return False
    if section.heading == GLOSSARY and section.rows and draft[0].rows:
        now, before = ([row.code for row in own.rows] for own in (section, draft[0]))
        return now[0] == before[0] or set(now) == set(before)
    return any(row.kind not in CODE and WITHDRAWS.search(row.text) for row in draft[-1].rows[-1:])


def _lacks_glossary_heading(sections: Sequence[Section]) -> bool:
    """Whether a reply opens with nothing but statements, and then has `Premises:` or `Facts:`."""
    opening, following = sections[:2]
    return (
        following.heading in ("Premises:", "Facts:")
        and 0 < opening.size == len(opening.rows)
        and opening.rows[-1].block == (following.title.block if following.title else 0)
    )


def _sorted_out(section: Section, language: Language) -> list[Section]:
    """Move out of `Predicates:` what states something: its own heading is missing or unknown."""
    if section.heading != GLOSSARY:
        return [section]
    rows = [row for row in section.rows if row.kind in CODE]
    joined = {row for row in rows if _JOINS_ATOMS.search(row.code)}
    ground = {row for row in rows if "(" in row.code and not _HAS_PLACEHOLDER.search(row.code)}
    # `Likes(person, food)` only documents, but `Owl(hoot)` among premises is one.
    moved = joined | {
        row for row in ground if row.kind is Kind.STATEMENT and (joined or _SIGNED.search(row.code))
    }
    documenting = section._replace(rows=[row for row in rows if row not in moved])
    stating = Section(LAYOUTS[language].first, section.title, [row for row in rows if row in moved])
    return [documenting, stating] if moved else [documenting]


def _in_earnest(sections: Sequence[Section], last: str) -> Iterator[Section]:
    """Without the problem restated before the program, and "Conclusion: it is true" after it."""
    best: dict[str, int] = {}
    for section in sections:
        best[section.heading] = max(section.rank, best.get(section.heading, 0))
    inside = False
    for section in sections:
        is_best = section.rank == best[section.heading]
        # A reply that ends on a bare heading was cut off there.
        ends_bare = section is sections[-1] and not section.rows
        if is_best or (section.heading != last and (inside or ends_bare)):
            yield section
        if section.rank and section.heading != GLOSSARY:
            inside = section.heading != last and (inside or is_best)


def _opens_program(opening: Section, draft: Draft, language: Language) -> bool:
    """Whether the lines before any heading stand in for a section that is missing."""
    headings = {section.heading for section in draft}
    if not opening.size or headings & {GLOSSARY, LAYOUTS[language].first}:
        return False
    declares = any(DECLARATION.match(row.text) for row in opening.rows)
    return language != "constraints" or declares or "# Constraints" not in headings


def _final_block(rows: list[Row]) -> list[Row]:
    """Without headings, one fenced block is the program, unless each holds a clue or two."""
    blocks = [list(group) for block, group in groupby(rows, lambda row: row.block) if block]
    sizes = [Section("", None, block).size for block in blocks]
    if not any(sizes):
        return rows
    if (longest := max(sizes)) <= 2:
        return [row for row in rows if row.block]
    return [block for block, size in zip(blocks, sizes, strict=True) if 2 * size >= longest][-1]
