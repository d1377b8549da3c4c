"""Which lines of a section are meant as its statements.

Leaving out a premise changes a verdict silently, while keeping a sentence only causes a syntax
error that the model can repair. So a line among the premises stays, unless it is plainly not one.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, reduce
from operator import and_

from lm_eval_tasks.solvers.programs.reading.cues import AFTERWORD, WITHDRAWS
from lm_eval_tasks.solvers.programs.reading.drafts import Draft, Section
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY
from lm_eval_tasks.solvers.programs.reading.lines import (
    ABOUT_THE_PROGRAM,
    CODE,
    CONDITIONAL,
    NOTE,
    Kind,
    Row,
    bare,
    stems,
    translates,
)

_NOTHING = re.compile(
    r"\W*(?:none\b(?! of)|n/a\b|not applicable|(?:there are )?no (?:\w+ )?(?:rules|facts)\b)",
    re.IGNORECASE,
)
_CALL = re.compile(r"\w\(")
_ASKING = re.compile(r"\W*question\W*", re.IGNORECASE)
_PARAPHRASE = re.compile(
    r"\W*(?:(?:this|that|which|(?:this|these) (?:\w+ )?(?:formula|rule|premise|constraint)s?) "
    r"(?:mean|state|say|represent|express|capture|ensure|encode)e?s?\b|meaning:)",
    re.IGNORECASE,
)
# "Derived facts:" announces statements that are not given.
_WITHHOLDS = re.compile(
    r"(?:\b(?:not|cannot|can't) (?:assume|say|conclude|infer)\b|\bwhether\b(?! or not)"
    r"|^\W*(?:\w+ )?(?:derived|inferred|deduced|inferences?|derivations?|deductions?|proof)\b"
    r"|\bit follows\b)[^:]{0,200}:$",
    re.IGNORECASE,
)
_ARGUES = re.compile(r"\b(?:so|since|because|therefore|thus|hence)\b", re.IGNORECASE)
_DENIES = re.compile(
    r"(?:\b(?:not the case|not true|is false) that|\bnegation of(?: the following)?"
    r"|^(?:not|neither|either|otherwise|else)):$",
    re.IGNORECASE,
)


class Vocabulary:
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


def before_afterword(section: Section, begun_by: Collection[Kind] = CODE) -> list[Row]:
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
    return bool(NOTE.match(row.text)) and not row.text.endswith(":")


def premises_in(section: Section, vocabulary: Vocabulary, *, ends: bool) -> list[Row]:
    """`ends` is whether the reply's closing words may follow."""
    rows = before_afterword(section) if ends else section.rows
    if places := [index for index, row in enumerate(rows) if row.kind in CODE]:
        rows = rows[0 if section.heading else places[0] : places[-1] + 1 if ends else None]
    fenced = any(row.block and row.kind in CODE for row in rows)
    kept = []
    explaining = begun = False
    for previous, row, following in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        explaining = _is_afterword(row) or (explaining and row.kind not in CODE)
        is_sentence = row.kind not in CODE and row.kind is not Kind.COMMENT
        begun = begun or row.kind in CODE
        if (
            is_sentence
            and begun
            and (WITHDRAWS.search(row.text) or (following and _WITHHOLDS.search(row.text)))
        ):
            kept.append(row)  # the statements around it cannot all be premises
        elif not is_sentence or (
            not explaining
            and (row.block or not fenced or _is_stray_premise(row, following, vocabulary))
            and _may_be_premise(previous, row, following, vocabulary)
        ):
            kept.append(row)
    captions = _captions([row for row in kept if row.kind is not Kind.COMMENT])
    return [row for row in kept if row not in captions]


def _is_stray_premise(row: Row, following: Row | None, vocabulary: Vocabulary) -> bool:
    """Outside the fences that hold the statements, most sentences only talk about them."""
    if following and following.kind in CODE and translates(following.code, row.text):
        return False
    return vocabulary.lacks(row.text) and not _ARGUES.search(row.text)


def _may_be_premise(
    previous: Row | None, row: Row, following: Row | None, vocabulary: Vocabulary
) -> bool:
    is_question = row.text.endswith("?") and previous and _ASKING.fullmatch(previous.text)
    if is_question or _NOTHING.match(row.text):
        return False
    return row.kind is Kind.WORDS or not (
        _is_remark(row.text, vocabulary.names)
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
                fitting = {s for s in fitting if _says_no_more(s.text, [r.code for r in pairs[s]])}
            if 2 * len(fitting) > sum(map(bool, pairs.values())):
                return {
                    s
                    for s, own in pairs.items()
                    if s in fitting or (own and s.kind is Kind.PROSE and ":::" not in own[0].text)
                }
    return set()


def _says_no_more(sentence: str, codes: Iterable[str]) -> bool:
    """Whether nearly all of a sentence's words are names in some statements."""
    words = stems(sentence)
    return 4 * len(words.difference(*map(stems, codes))) <= len(words)


def _is_remark(sentence: str, names: set[str]) -> bool:
    """Whether a sentence is about the program, and so not a premise that was left in words."""
    rest, found = ABOUT_THE_PROGRAM.subn("", sentence)
    if (NOTE.match(sentence) and found) or _PARAPHRASE.match(sentence):
        return True
    return bool(found or NOTE.match(sentence)) and names.isdisjoint(stems(rest))


def qualifies(lead_in: str, code: str) -> bool:
    """Whether words such as "If Pip is old:" keep the statement below from being asserted."""
    if _DENIES.search(lead_in):
        return True
    is_condition = lead_in.endswith(":") and bool(CONDITIONAL.match(lead_in))
    return is_condition and not translates(code, lead_in)
