"""Find the program in a reply, once its thinking is removed.

Leaving out a premise changes a verdict silently, while keeping a sentence only causes a syntax
error that the model can repair. So a doubtful line inside the program is kept.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from lm_eval_tasks.solvers import equations
from lm_eval_tasks.solvers.programs.layout import DECLARATION, GLOSSARY, LAYOUTS, read_sections
from lm_eval_tasks.solvers.programs.limits import MAX_ECHO, MAX_PROGRAM, MAX_REPLY
from lm_eval_tasks.solvers.programs.markup import CUT, Kind, Row, kind_of, read_rows, unwrap
from lm_eval_tasks.solvers.programs.verdict import Language

_HEADING = re.compile(
    r"[#*_ ]*(?:(?:step )?\d+[.):][*_ ]*)?(?:(?:corrected|final|revised|updated) )?"
    r"(?P<word>[a-z]+)(?: \([a-z -]{4,}\))?[*_ ]*(?::(?!:)[*_]*(?P<rest>.*))?",
    re.IGNORECASE,
)
_RUN_ON = re.compile(r"-{6,}|Problem:|>>> Initial Program:")
_AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*"
    r"(?:explanation|answer|changes|reasoning|summary|solution|verification)s?\b[\w *]*(:|$)",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"\W*(?:none|n/a|(?:there are )?no (?:rules|facts))\b", re.IGNORECASE)
_QUERY = re.compile(r"\bis_\w+\(")
_RULER = re.compile(r"[-*_#\"]+")
_PASSES = 8
T = TypeVar("T")


class _Section(NamedTuple):
    heading: str
    block: int
    rows: list[Row]

    @property
    def size(self) -> int:
        return sum(row.kind is Kind.STATEMENT for row in self.rows)


def extract_program(
    reply: str, language: Language, *, prompt: str = "", cut_off: bool | None = None
) -> str:
    """The program as it is solved and shown back to the model; line numbers refer to it.

    A reply without a program gives the start of its text.
    """
    if language == "equations":
        return equations.extract_equations(reply)
    text = _visible(reply).strip()
    # Markup can hide markup. Text that never settles is no program that a model meant.
    for _ in range(_PASSES):
        if len(text) > MAX_REPLY or (text.endswith(f"\n{CUT}") and len(text) <= MAX_ECHO):
            break
        found = _find(text, language) or text[:MAX_ECHO].strip()
        if found == text and len(text) <= MAX_PROGRAM:
            return text
        text = found
        if len(text) > MAX_PROGRAM:
            break
    return f"{text.removesuffix(CUT)[: MAX_ECHO - len(CUT) - 1].strip()}\n{CUT}"


def same_program(first: str, second: str, language: Language) -> bool:
    """Whether two replies hold the same statements, apart from glosses and white space."""

    def essence(reply: str) -> list[tuple[bool, str]]:
        if language == "equations":
            codes = (line.split(":::")[0] for line in extract_program(reply, language).split("\n"))
            return [(False, "".join(code.split())) for code in codes if code.strip()]
        return [
            (heading == LAYOUTS[language].last, "".join(line.code.split()))
            for heading, lines in read_sections(extract_program(reply, language), language).items()
            for line in lines
            if heading != GLOSSARY or ">>>" in line.code
        ]

    return essence(first) == essence(second)


def detect_language(text: str) -> Language | None:
    """The language whose own sections hold the most statements, or None if none has any."""
    rows = read_rows(_visible(text)[:MAX_REPLY])
    if any(DECLARATION.match(row.text) for row in rows):
        return "constraints"
    if any(re.fullmatch(r"[#*_ ]*equations?[*_: ]*", row.text.lower()) for row in rows):
        return "equations"
    sizes = {
        language: sum(s.size for s in _split(rows, language) if s.heading not in ("", GLOSSARY))
        for language in LAYOUTS
    }
    best = max(sizes, key=lambda language: sizes[language])
    return best if sizes[best] else None


def _visible(text: str) -> str:
    """Without byte-order marks and zero-width spaces, and with lone surrogates replaced."""
    return re.sub("[\ufeff\u200b-\u200d\u2060]", "", text.encode(errors="replace").decode())


def _find(text: str, language: Language) -> str:
    sections = _split(read_rows(text), language)
    filled = {section.heading for section in sections if section.size}
    if not filled:
        return ""
    # "Conclusion: the statement is true" is not a second conclusion.
    opening, *headed = [s for s in sections if s.size or s.heading not in filled - {""}]
    if not filled - {""}:
        return _write([opening._replace(rows=_final_block(opening.rows))], language)
    last = LAYOUTS[language].last
    drafts = _drafts(headed, language)
    if _opens_program(opening, drafts[0], language):
        drafts[0].insert(0, opening)
    whole = [d for d in drafts if {last} < {s.heading for s in d if s.size}] or drafts
    sizes = [sum(s.size for s in draft if s.heading != GLOSSARY) for draft in whole]
    return _write(_last_sizeable(whole, sizes), language)


def _split(rows: Sequence[Row], language: Language) -> list[_Section]:
    """Cut at the headings, and stop where a base model runs on into another example."""
    sections = [_Section("", 0, [])]
    seen: set[str] = set()
    begun = False
    for index, row in enumerate(rows):
        if begun and _RUN_ON.fullmatch(row.text):
            following = index + 1 < len(rows) and _open_section(rows[index + 1], language)
            if not following or following.heading in seen:
                break
        elif section := _open_section(row, language):
            sections.append(section)
            seen.add(section.heading)
        else:
            sections[-1].rows.append(row)
        begun = begun or any(
            last.kind is Kind.STATEMENT and not _RUN_ON.fullmatch(last.text)
            for last in sections[-1].rows[-1:]
        )
    return sections


def _open_section(row: Row, language: Language) -> _Section | None:
    match = _HEADING.fullmatch(row.text)
    if not match or not (heading := LAYOUTS[language].heading(match["word"])):
        return None
    rest = unwrap(match["rest"] or "")
    if rest and row.text.startswith("#") and kind_of(rest) is not Kind.STATEMENT:
        return None  # a comment, such as "# Rule: red things are big"
    return _Section(heading, row.block, [Row(rest, row.block)] if rest else [])


def _drafts(sections: Sequence[_Section], language: Language) -> list[list[_Section]]:
    """Group the sections into programs: a reply may quote one and then correct it."""
    drafts: list[list[_Section]] = [[]]
    seen: set[str] = set()
    last = LAYOUTS[language].last
    for section in sections:
        if section.heading in seen and section.heading != last:
            # A constraints program need not have options, so it may be over without them.
            restarts = language == "constraints" and section.heading == drafts[-1][0].heading
            if last in seen or restarts:
                drafts.append([])
                seen.clear()
        drafts[-1].append(section)
        seen.add(section.heading)
    return drafts


def _opens_program(opening: _Section, draft: Sequence[_Section], language: Language) -> bool:
    """Whether the lines before any heading stand in for a section that is missing."""
    headings = {section.heading for section in draft}
    if not opening.size or headings & {GLOSSARY, "Premises:", "Facts:", "# Declarations"}:
        return False
    declares = any(DECLARATION.match(row.text) for row in opening.rows)
    return language != "constraints" or declares or "# Constraints" not in headings


def _final_block(rows: list[Row]) -> list[Row]:
    """Without headings, one fenced block is the program, unless each holds a clue or two."""
    blocks = [list(group) for block, group in groupby(rows, lambda row: row.block) if block]
    sizes = [_Section("", 0, block).size for block in blocks]
    if not any(sizes):
        return rows
    return _last_sizeable(blocks, sizes) if max(sizes) > 2 else [r for r in rows if r.block]


def _last_sizeable(drafts: Sequence[T], sizes: Sequence[int]) -> T:
    """The last draft, passing over excerpts of less than half the longest."""
    longest = max(sizes)
    return [draft for draft, size in zip(drafts, sizes, strict=True) if 2 * size >= longest][-1]


def _write(draft: Sequence[_Section], language: Language) -> str:
    lines: list[str] = []
    for section in draft:
        if section is draft[-1]:
            section = _without_afterword(section, language)
        lines += [section.heading, *_kept(section)]
    return "\n".join(lines).strip()


def _without_afterword(section: _Section, language: Language) -> _Section:
    asks = section.heading == LAYOUTS[language].last
    end = 0
    for index, row in enumerate(section.rows):
        left_fence = section.block not in (0, row.block)
        if end and (left_fence or (not row.block and _AFTERWORD.match(row.text))):
            break
        if row.kind is not Kind.STATEMENT:
            continue
        gap = section.rows[end:index]
        after_prose = end and any(between.kind is not Kind.COMMENT for between in gap)
        if asks and after_prose and not _QUERY.search(row.text):
            break
        end = index + 1
    return section._replace(rows=section.rows[:end]) if end else section


def _kept(section: _Section) -> list[str]:
    rows = [(row, row.kind) for row in section.rows]
    if any(row.block and kind is Kind.STATEMENT for row, kind in rows):
        rows = [(row, kind) for row, kind in rows if row.block or kind is Kind.STATEMENT]
    rows = [
        (row, kind)
        for row, kind in rows
        if kind is Kind.COMMENT or ":::" in row.text or not row.text.rstrip("*").endswith(":")
    ]
    statements = [index for index, (_, kind) in enumerate(rows) if kind is Kind.STATEMENT]
    if not statements:  # bare propositions, or words of which the parser will complain
        doubtful = [row.text for row, kind in rows if kind is Kind.DOUBTFUL]
        return doubtful or [row.text for row, _ in rows if not _NOTHING.match(row.text)][:1]
    # Between statements that have their words in glosses, a sentence is an untranslated premise.
    glossed = [index for index in statements if ":::" in rows[index][0].text] or [0]
    return [
        row.text
        for index, (row, kind) in enumerate(rows)
        if (kind is not Kind.PROSE or glossed[0] < index < glossed[-1])
        and (kind is not Kind.DOUBTFUL or section.heading or index > statements[0])
        and not _RULER.fullmatch(row.text)
    ]
