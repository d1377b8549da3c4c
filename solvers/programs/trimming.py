"""Decide which rows of a draft are the program.

Leaving out a premise changes a verdict silently, while keeping a sentence only causes a syntax
error that the model can repair. So a line among the premises stays, unless it is plainly not one.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from operator import and_

from lm_eval_tasks.solvers.programs.constraints.queries import asks
from lm_eval_tasks.solvers.programs.drafts import Draft, Section
from lm_eval_tasks.solvers.programs.layout import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.lines import CODE, Kind
from lm_eval_tasks.solvers.programs.markup import Row
from lm_eval_tasks.solvers.programs.sentences import (
    argues,
    bare,
    is_note,
    is_remark,
    qualifies,
    says_no_more,
    stems,
    translates,
    withdraws,
    withholds,
)
from lm_eval_tasks.solvers.programs.verdict import Language

AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*(?:[\w-]+ ){0,2}"
    r"(?:explanation|answer|change|reasoning|summary|solution|verification|analysis|proof|note"
    r"|derivation|deduction|evaluation|inference)s?\b[\w *]*(?:[:=]|$)",
    re.IGNORECASE,
)
CORRECTION = re.compile(
    r"\b(?:wait|actually|oops|sorry|mistake|correct(?:ed|ion)|revised|redo|fix(?:ed)?|should be)\b",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"\W*(?:none\b(?! of)|n/a\b|not applicable|(?:there are )?no (?:\w+ )?(?:rules|facts)\b)",
    re.IGNORECASE,
)
_HOLDS_A_COMPARISON = re.compile(r"(?!\W*[A-Z]\b)[^(]*\w\([^()]*\) ?[<>=!][^?]*$")
_HOLDS_A_CALL = re.compile(r"(?!\W*[A-Z]\b)[^(]*\w\((?!s\))\w[^?]*$")
_CALL = re.compile(r"\w\(")
_ASKING = re.compile(r"\W*question\W*", re.IGNORECASE)


def trimmed(draft: Draft, language: Language) -> Draft:
    last = LAYOUTS[language].last
    has_question = any(section.heading == last for section in draft)
    vocabulary = _Vocabulary(draft)
    sections = []
    for section in draft:
        if section.heading == last:
            rows = _options(section) if language == "constraints" else _question(section)
        elif section.heading == GLOSSARY or all(row.kind is Kind.STATEMENT for row in section.rows):
            rows = section.rows
        else:
            rows = _premises(section, vocabulary, ends=section is draft[-1] and not has_question)
        sections.append(section._replace(rows=rows))
    return sections


class _Vocabulary:
    """What a draft's statements name and say, worked out only if a sentence needs judging."""

    def __init__(self, draft: Draft) -> None:
        self._rows = [(s.heading, row) for s in draft for row in s.rows if row.kind in CODE]

    @cached_property
    def names(self) -> set[str]:
        texts = (row.text if heading == GLOSSARY else row.code for heading, row in self._rows)
        return {stem for text in texts for stem in stems(text)}

    @cached_property
    def glosses(self) -> set[str]:
        return {bare(row.gloss) for heading, row in self._rows if heading != GLOSSARY}

    @cached_property
    def _mentions(self) -> dict[str, int]:
        """For each word, a bit for each statement that has it."""
        mentions: dict[str, int] = {}
        for place, (_, row) in enumerate(self._rows):
            for stem in stems(row.text):
                mentions[stem] = mentions.get(stem, 0) | 1 << place
        return mentions

    def lacks(self, sentence: str) -> bool:
        """Whether a sentence is made of the program's names, and no statement has them all."""
        words = stems(sentence)
        known = words & self.names
        if len(known) < 2 or 4 * len(known) < 3 * len(words):
            return False
        return not reduce(and_, (self._mentions.get(stem, 0) for stem in known))


def _question(section: Section) -> list[Row]:
    """The conclusion or the query, up to where the model starts to explain or to answer."""
    rows = _before_afterword(section, begun_by=set(Kind) - {Kind.COMMENT})
    kept: list[Row] = []
    found = interrupted = False
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if row.kind in CODE:
            if found and (interrupted or row.kind is Kind.LABELLED):
                break
            found, interrupted = True, False
            kept.append(row)
        elif row.kind is not Kind.COMMENT:
            interrupted = not CORRECTION.search(row.text)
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
    for row in _before_afterword(section):
        if row.kind in CODE:
            if queried and (interrupted or row.kind is Kind.LABELLED) and not asks(row.text):
                break
            queried, interrupted = queried or asks(row.text), False
            kept.append(row)
        elif row.kind is Kind.COMMENT or (not queried and _holds_a_condition(row.text)):
            kept.append(row)
        else:
            interrupted = not CORRECTION.search(row.text)
    while queried and kept[-1].kind is Kind.COMMENT:
        kept.pop()
    return kept


def _holds_a_condition(sentence: str) -> bool:
    if _HOLDS_A_COMPARISON.match(sentence):
        return True
    return bool(_HOLDS_A_CALL.match(sentence)) and not asks(sentence)


def _before_afterword(section: Section, begun_by: Collection[Kind] = CODE) -> list[Row]:
    fence = section.title.block if section.title else 0
    begun = False
    for index, row in enumerate(section.rows):
        if begun and (fence not in (0, row.block) or (not row.block and _is_afterword(row))):
            return section.rows[:index]
        begun = begun or row.kind in begun_by
    return section.rows


def _is_afterword(row: Row) -> bool:
    return row.kind not in CODE and bool(AFTERWORD.match(row.text)) and not _is_inline_note(row)


def _is_inline_note(row: Row) -> bool:
    return is_note(row.text) and not row.text.endswith(":")


def _premises(section: Section, vocabulary: _Vocabulary, *, ends: bool) -> list[Row]:
    """`ends` is whether the reply's closing words may follow."""
    rows = _before_afterword(section) if ends else section.rows
    if places := [index for index, row in enumerate(rows) if row.kind in CODE]:
        rows = rows[0 if section.heading else places[0] : places[-1] + 1 if ends else None]
    fenced = any(row.block and row.kind in CODE for row in rows)
    kept = []
    explaining = begun = False
    for previous, row, following in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        explaining = _is_afterword(row) or (explaining and row.kind not in CODE)
        is_sentence = row.kind not in CODE and row.kind is not Kind.COMMENT
        begun = begun or row.kind in CODE
        if is_sentence and begun and (withdraws(row.text) or (following and withholds(row.text))):
            kept.append(row)  # the statements around it cannot all be premises
        elif not is_sentence or (
            not explaining
            and (row.block or not fenced or _is_stray_premise(row, following, vocabulary))
            and _may_be_premise(previous, row, following, vocabulary)
        ):
            kept.append(row)
    captions = _captions([row for row in kept if row.kind is not Kind.COMMENT])
    return [row for row in kept if row not in captions]


def _is_stray_premise(row: Row, following: Row | None, vocabulary: _Vocabulary) -> bool:
    """Outside the fences that hold the statements, most sentences only talk about them."""
    if following and following.kind in CODE and translates(following.code, row.text):
        return False
    return vocabulary.lacks(row.text) and not argues(row.text)


def _may_be_premise(
    previous: Row | None, row: Row, following: Row | None, vocabulary: _Vocabulary
) -> bool:
    is_question = row.text.endswith("?") and previous and _ASKING.fullmatch(previous.text)
    if is_question or _NOTHING.match(row.text):
        return False
    return row.kind is Kind.WORDS or not (
        is_remark(row.text, vocabulary.names)
        or _leads_in(row, following)
        or _glosses(row, previous)
        or bare(row.text) in vocabulary.glosses
    )


def _leads_in(row: Row, following: Row | None) -> bool:
    if following is None or row.kind is not Kind.PROSE:
        return False
    return row.text.endswith(":") and not qualifies(row.text, following.code)


def _glosses(row: Row, previous: Row | None) -> bool:
    """A sentence in brackets under the statement that translates it."""
    if previous is None or previous.kind not in CODE or row.kind is not Kind.PROSE:
        return False
    return row.text[0] + row.text[-1] == "()" and translates(previous.code, row.text)


def _captions(rows: Sequence[Row]) -> set[Row]:
    """Where sentences and statements take turns, the sentences that the statements translate.

    One sentence may have several statements. A statement with a gloss needs no sentence, so a
    sentence beside it is a premise that was not translated.
    """
    for ordered in (rows, rows[::-1]):
        pairs: dict[Row, list[Row]] = {}
        sentence = None
        for row in ordered:
            if row.kind in (Kind.PROSE, Kind.MIXED):
                if " " not in row.text or _CALL.search(row.text):
                    continue  # it is a faulty formula, or holds one
                pairs[sentence := row] = []
            elif sentence is None:
                break
            else:
                pairs[sentence].append(row)
        else:
            fitting = {s for s, own in pairs.items() if own and translates(own[0].code, s.text)}
            if len(pairs) == 1:  # there is no pattern to go by
                fitting = {s for s in fitting if says_no_more(s.text, [r.code for r in pairs[s]])}
            if 2 * len(fitting) > sum(map(bool, pairs.values())):
                return {
                    s
                    for s, own in pairs.items()
                    if s in fitting or (own and s.kind is Kind.PROSE and ":::" not in own[0].text)
                }
    return set()
