"""Which draft is the program: the last, unless it only quotes an earlier one."""

import re
from collections.abc import Callable, Sequence

from lm_eval_tasks.solvers.programs.reading.cues import AFTERWORD, CORRECTION
from lm_eval_tasks.solvers.programs.reading.drafts import Draft, read_drafts, stated
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.reading.lines import CODE, Kind, Row, stems
from lm_eval_tasks.solvers.programs.verdict import Language

_FINISHED = re.compile(r"""[.!?]["')]?$""")


def choose(
    rows: Sequence[Row],
    language: Language,
    is_example: Callable[[Sequence[Row]], bool],
    cut_off: bool | None,
) -> tuple[Draft, bool]:
    """The program, and whether it is only a patch to an earlier one.

    If the reply has nothing but the prompt's examples, it is the last of those.
    """
    repeated: list[Draft] = []
    for drafts in read_drafts(rows, language):
        own = [d for d in drafts if not is_example(stated(d, language))]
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
    whole = program = _Summary(drafts[0], language)
    read_to = program.end
    explaining = False
    for draft in drafts[1:]:
        later = _Summary(draft, language)
        between = rows[places.get(read_to, len(rows)) + 1 : places.get(later.start, 0) + 1]
        explaining, read_to = _is_explaining(between, explaining), later.start
        is_part = later.is_part_of(whole)
        if is_part and (program.question or language == "constraints"):
            stops = draft is drafts[-1] and cut_off is not False and later.stops(whole, rows[-1])
            surely_stops = stops and (rows[-1].kind is Kind.BROKEN or draft[0].heading == GLOSSARY)
            if (explaining and not surely_stops) or (later.quotes(whole) and not stops):
                continue
        program, read_to, explaining = later, later.end, False
        whole = whole if is_part else later
    # Fewer equations may be enough for another query. If they are not, the solver says so.
    stands_alone = language == "equations" and not program.question >= whole.question
    return program.draft, program is not whole and bool(program.question) and not stands_alone


def _is_explaining(rows: Sequence[Row], before: bool) -> bool:
    """Whether the model has turned to explaining its program, and not since to correcting it."""
    for row in reversed(rows):
        if row.kind not in CODE and CORRECTION.search(row.text):
            return False
        if row.kind not in CODE and AFTERWORD.match(row.text):
            return True
    return before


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
        self._openings = (GLOSSARY, layout.first)
        self.statements = {layout.parse(row.code) or row.code for row in rows}
        self.question = {layout.parse(row.code) or row.code for row in asking[:1]}
        self.size = len(rows)
        self.names = {stem for row in rows for stem in stems(row.code)}
        self.sections = {section.heading for section in draft if section.rank}
        self.needed = self.sections & {layout.first, layout.last}
        numbers = [section.title.number for section in draft if section.title]
        numbers += [row.number for row in rows + asking[:1]]
        self.start, self.end = min(numbers, default=0), max(numbers, default=0)

    def is_part_of(self, program: "_Summary") -> bool:
        """Whether it speaks of the same things, but is far shorter or lacks a section."""
        is_short = 2 * self.size < program.size or not self.sections >= program.needed
        return is_short and 2 * len(self.names & program.names) >= len(self.names)

    def quotes(self, program: "_Summary") -> bool:
        return self.statements <= program.statements and self.question <= program.question

    def stops(self, program: "_Summary", end: Row) -> bool:
        """Whether it starts the program again, and the reply may have been cut off inside it."""
        restarts = self.draft[0].heading in (*self._openings, program.draft[0].heading)
        is_open = self.end == end.number or not _FINISHED.search(end.text)
        return restarts and is_open and not self.question
