"""Take out of a draft the rows that are not the program's."""

import re
from itertools import dropwhile, pairwise

from lm_eval_tasks.solvers.equations import notation as equations
from lm_eval_tasks.solvers.equations.parser import quantities_in
from lm_eval_tasks.solvers.programs.constraints.queries import asks
from lm_eval_tasks.solvers.programs.reading.cues import CORRECTION, REPLACES, WITHDRAWS
from lm_eval_tasks.solvers.programs.reading.drafts import Draft, Section
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.reading.lines import CODE, Kind, Row, bare
from lm_eval_tasks.solvers.programs.reading.premises import (
    Vocabulary,
    before_afterword,
    premises_in,
    qualifies,
)
from lm_eval_tasks.solvers.programs.verdict import Language

_HOLDS_A_COMPARISON = re.compile(r"(?!\W*[A-Z]\b)[^(]*\w\([^()]*\) ?[<>=!][^?]*$")
_HOLDS_A_CALL = re.compile(r"(?!\W*[A-Z]\b)[^(]*\w\((?!s\))\w[^?]*$")


def trimmed(draft: Draft, language: Language) -> Draft:
    """Without the rows that are not the program's."""
    if language == "equations":
        return _trimmed_equations(draft)
    last = LAYOUTS[language].last
    has_question = any(section.heading == last for section in draft)
    vocabulary = Vocabulary(draft)
    sections = []
    for section in draft:
        if section.heading == last:
            rows = _options(section) if language == "constraints" else _question(section)
        elif section.heading == GLOSSARY or all(row.kind is Kind.STATEMENT for row in section.rows):
            rows = section.rows
        else:
            rows = premises_in(section, vocabulary, ends=section is draft[-1] and not has_question)
        sections.append(section._replace(rows=rows))
    return sections


def is_amended(whole: Draft, kept: Draft, language: Language) -> bool:
    """Whether the reply goes on after its program to replace a line with a new statement."""
    parse = LAYOUTS[language].parse
    own = [row for section in kept for row in section.rows]
    end = max((row.number for row in own), default=0)
    after = (row for section in whole for row in section.rows if row.number > end)
    given = {
        parse(row.code)
        for lead_in, row in pairwise(after)
        if row.kind is Kind.STATEMENT and lead_in.kind not in CODE and REPLACES.search(lead_in.text)
    }
    return bool(given and given - {parse(row.code) for row in own})


def _trimmed_equations(draft: Draft) -> Draft:
    """Equations that determine the query need no other, so sentences can stay as comments."""
    layout = LAYOUTS["equations"]
    rows = [row for section in draft if section.heading != layout.last for row in section.rows]
    if draft and not draft[0].heading:
        rows = list(dropwhile(lambda row: "=" not in row.code, rows))
    queries = [section for section in draft if section.heading == layout.last]
    asking = [row for section in queries for row in before_afterword(section)]
    quantities = quantities_in(row.code.partition("//")[0] for row in rows if row.kind in CODE)
    rows, asking = (
        [row._replace(text=equations.uncommented(row.text, quantities)) for row in part]
        for part in (rows, asking)
    )
    if queries:
        asked = equations.asked([(row.code, row.gloss) for row in asking], quantities)
        asking = [asking[place]._replace(text=text) for place, text in asked.items()]
    else:
        asking = [row for row in rows if equations.ASKS.search(row.code)]
        rows = [row for row in rows if not equations.ASKS.search(row.code)]
    for place, row in enumerate(rows):
        is_sentence = row.kind in (Kind.PROSE, Kind.WORDS) and not (
            place and WITHDRAWS.search(row.text)
        )
        # Beside a query, `x = ?` only says that x is unknown.
        if is_sentence or equations.ASKS.search(row.code):
            rows[place] = row._replace(text=f"::: {row.text}", kind=Kind.COMMENT)
    sections = [Section(layout.first, draft[0].title, rows)] if draft else []
    return sections + [Section(layout.last, queries[0].title if queries else None, asking)] * bool(
        asking
    )


def _question(section: Section) -> list[Row]:
    """The conclusion or the query, up to where the model starts to explain or to answer."""
    rows = before_afterword(section, begun_by=set(Kind) - {Kind.COMMENT})
    kept: list[Row] = []
    found = interrupted = False
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if row.kind in CODE:
            if found and (interrupted or row.kind is Kind.LABELLED):
                break
            found, interrupted = True, False
            kept.append(row)
        elif row.kind is not Kind.COMMENT:
            interrupted = _interrupts(row)
            if not found and following and qualifies(row.text, following.code):
                kept.append(row)
    if found:
        return kept
    words = [row for row in rows if row.kind is Kind.WORDS]
    return (words or [row for row in rows if row.kind is not Kind.COMMENT])[:1]


def _options(section: Section) -> list[Row]:
    """The question's own conditions, and then the queries."""
    kept: list[Row] = []
    queried = interrupted = False
    for row in before_afterword(section):
        if row.kind in CODE:
            if queried and (interrupted or row.kind is Kind.LABELLED) and not asks(row.text):
                break
            queried, interrupted = queried or asks(row.text), False
            kept.append(row)
        elif row.kind is Kind.COMMENT or (not queried and _holds_a_condition(row.text)):
            kept.append(row)
        else:
            interrupted = _interrupts(row)
    while queried and kept[-1].kind is Kind.COMMENT:
        kept.pop()
    return kept


def _interrupts(sentence: Row) -> bool:
    """Whether a statement after it is no more a part of the question."""
    return bare(sentence.text) not in ("and", "or") and not CORRECTION.search(sentence.text)


def _holds_a_condition(sentence: str) -> bool:
    if _HOLDS_A_COMPARISON.match(sentence):
        return True
    return bool(_HOLDS_A_CALL.match(sentence)) and not asks(sentence)
