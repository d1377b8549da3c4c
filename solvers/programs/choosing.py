"""Choose among a reply's drafts. The last is the program, unless it only quotes an earlier one."""

import re
from collections.abc import Sequence

from lm_eval_tasks.solvers.programs.drafts import Draft, read_drafts, stated
from lm_eval_tasks.solvers.programs.examples import Examples
from lm_eval_tasks.solvers.programs.layout import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.lines import CODE, Kind
from lm_eval_tasks.solvers.programs.markup import Row
from lm_eval_tasks.solvers.programs.sentences import stems
from lm_eval_tasks.solvers.programs.trimming import AFTERWORD, CORRECTION
from lm_eval_tasks.solvers.programs.verdict import Language

_FINISHED = re.compile(r"""[.!?]["')]?$""")


def choose(
    rows: Sequence[Row], language: Language, examples: Examples, cut_off: bool | None
) -> tuple[Draft, bool]:
    """The program, and whether it is only a patch to an earlier one.

    If the reply has nothing but the prompt's examples, it is the last of those.
    """
    repeated: list[Draft] = []
    for drafts in read_drafts(rows, language):
        own = [d for d in drafts if not examples.repeated_by(stated(d, language))]
        if own:
            return _last(own, rows, language, cut_off)
        repeated = drafts
    return (repeated[-1] if repeated else []), False


def _last(
    drafts: Sequence[Draft], rows: Sequence[Row], language: Language, cut_off: bool | None
) -> tuple[Draft, bool]:
    if len(drafts) == 1:
        return drafts[0], False
    places = {row.number: place for place, row in enumerate(rows)}
    program, is_patch = _Summary(drafts[0], language), False
    start = program.end
    explained = corrected = False
    for draft in drafts[1:]:
        later = _Summary(draft, language)
        for row in rows[places.get(start, len(rows)) + 1 : places.get(later.start, 0) + 1]:
            if row.kind not in CODE and CORRECTION.search(row.text):
                corrected = True
            elif row.kind not in CODE and AFTERWORD.match(row.text):
                explained, corrected = True, False
        start = later.start
        is_part = 2 * later.size < program.size or not later.sections >= program.needed
        related = 2 * len(later.names & program.names) >= len(later.names)
        if is_part and related and (program.question or language == "constraints"):
            # A reply that ends on a closed sentence was not cut off inside this draft.
            ends = later.end == rows[-1].number or not _FINISHED.search(rows[-1].text)
            restarts = draft[0].heading in (
                GLOSSARY,
                program.draft[0].heading,
                LAYOUTS[language].first,
            )
            stops = (
                draft is drafts[-1]
                and ends
                and restarts
                and not later.question
                and cut_off is not False
            )
            quotes = later.statements <= program.statements and later.question <= program.question
            broken = rows[-1].kind is Kind.BROKEN or draft[0].heading == GLOSSARY
            if explained and not corrected and not (stops and broken):
                continue
            if quotes and not stops:
                continue
        is_patch = (
            is_part and related and bool(later.question) and later.question == program.question
        )
        program, start, explained, corrected = later, later.end, False, False
    return program.draft, is_patch


class _Summary:
    def __init__(self, draft: Draft, language: Language) -> None:
        layout = LAYOUTS[language]
        rows = stated(draft, language)
        asking = [
            row
            for s in draft
            if s.heading == layout.last
            for row in s.rows
            if row.kind in CODE or row.kind is Kind.WORDS
        ]
        self.draft = draft
        self.statements = {layout.parser.attempt(row.code) or row.code for row in rows}
        self.question = {layout.parser.attempt(row.code) or row.code for row in asking[:1]}
        self.size = len(rows)
        self.names = {stem for row in rows for stem in stems(row.code)}
        self.sections = {section.heading for section in draft if section.rank}
        self.needed = self.sections & {layout.first, layout.last}
        numbers = [section.title.number for section in draft if section.title]
        numbers += [row.number for row in rows + asking[:1]]
        self.start, self.end = min(numbers, default=0), max(numbers, default=0)
