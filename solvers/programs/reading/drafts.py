"""Find the program among a reply's rows: group them into drafts, choose one, and trim it.

The last draft is the program, unless it only quotes an earlier one. Leaving out a premise changes a
verdict silently, while keeping a sentence only causes a syntax error that the model can repair. So
a line among the premises stays, unless it is plainly not one.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import dropwhile, groupby
from operator import and_
from typing import NamedTuple

from lm_eval_tasks.solvers.equations import notation as equations
from lm_eval_tasks.solvers.equations.parser import quantities_in
from lm_eval_tasks.solvers.programs.constraints.queries import asks
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.reading.lines import (
    ABOUT_THE_PROGRAM,
    CODE,
    CONDITIONAL,
    NOTE,
    Kind,
    Row,
    read_statements,
    read_title,
    stems,
    translates,
)
from lm_eval_tasks.solvers.programs.verdict import Language
from lm_eval_tasks.text.run_on import is_opening

DECLARATION = re.compile(r"\w+\s*=\s*(?:\w*Sort|Function)\s*\(")
_JOINS_ATOMS = re.compile(r">>>|[∀∃]|\)\s*(?:[∧∨⊕→⇒↔]|&&|[-=]>|:-)\W*\w+\(")
_HAS_PLACEHOLDER = re.compile(r"[(,]\s*(?:\$\w+|[A-Za-z]\d*|bool|\?)\s*[,)]")
_SIGNED = re.compile(r",\s*(?:True|False)\s*\)")
_FINISHED = re.compile(r"""[.!?]["')]?$""")
_AFTERWORD = re.compile(
    r"(?!# \w+: \w)[#* ]*(?:[\w-]+ ){0,2}"
    r"(?:explanation|answer|change|reasoning|summary|solution|verification|analysis|proof|note"
    r"|derivation|deduction|evaluation|inference)s?\b[\w *]*(?:[:=]|$)",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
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
_PARAPHRASE = re.compile(
    r"\W*(?:(?:this|that|which|(?:this|these) (?:\w+ )?(?:formula|rule|premise|constraint)s?) "
    r"(?:mean|state|say|represent|express|capture|ensure|encode)e?s?\b|meaning:)",
    re.IGNORECASE,
)
# "Wait, that is wrong" takes back what came before it.
_WITHDRAWS = re.compile(
    r"\b(?:wait|oops|sorry|mistake|redo|is (?:wrong|incorrect)|should be:|instead:|alternatively"
    r"|(?:corrected|revised|updated) (?:premises|facts|rules|constraints):)(?!\w)",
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
_PUNCTUATION = str.maketrans("", "", " \n.,;:\"'’`*")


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
        if title and not (amends and sections[-1].rows and _WITHDRAWS.search(row.text)):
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
        return section.rows[0].code == draft[0].rows[0].code
    return any(row.kind not in CODE and _WITHDRAWS.search(row.text) for row in draft[-1].rows[-1:])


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


def _last(
    drafts: Sequence[Draft], rows: Sequence[Row], language: Language, cut_off: bool | None
) -> tuple[Draft, bool]:
    if len(drafts) == 1:
        return drafts[0], False
    places = {row.number: place for place, row in enumerate(rows)}
    program, is_patch = _Summary(drafts[0], language), False
    read_to = program.end
    explaining = False
    for draft in drafts[1:]:
        later = _Summary(draft, language)
        between = rows[places.get(read_to, len(rows)) + 1 : places.get(later.start, 0) + 1]
        explaining, read_to = _is_explaining(between, explaining), later.start
        is_part = later.is_part_of(program)
        if is_part and (program.question or language == "constraints"):
            stops = draft is drafts[-1] and cut_off is not False and later.stops(program, rows[-1])
            surely_stops = stops and (rows[-1].kind is Kind.BROKEN or draft[0].heading == GLOSSARY)
            if (explaining and not surely_stops) or (later.quotes(program) and not stops):
                continue
        is_patch = is_part and bool(later.question) and later.question >= program.question
        program, read_to, explaining = later, later.end, False
    return program.draft, is_patch


def _is_explaining(rows: Sequence[Row], before: bool) -> bool:
    """Whether the model has turned to explaining its program, and not since to correcting it."""
    for row in reversed(rows):
        if row.kind not in CODE and _CORRECTION.search(row.text):
            return False
        if row.kind not in CODE and _AFTERWORD.match(row.text):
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


def trimmed(draft: Draft, language: Language) -> Draft:
    """Without the rows that are not the program's."""
    if language == "equations":
        return _trimmed_equations(draft)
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


def _trimmed_equations(draft: Draft) -> Draft:
    """Equations that determine the query need no other, so sentences can stay as comments."""
    layout = LAYOUTS["equations"]
    rows = [row for section in draft if section.heading != layout.last for row in section.rows]
    if draft and not draft[0].heading:
        rows = list(dropwhile(lambda row: "=" not in row.code, rows))
    queries = [section for section in draft if section.heading == layout.last]
    asking = [row for section in queries for row in _before_afterword(section)]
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
            place and _WITHDRAWS.search(row.text)
        )
        # Beside a query, `x = ?` only says that x is unknown.
        if is_sentence or equations.ASKS.search(row.code):
            rows[place] = row._replace(text=f"::: {row.text}", kind=Kind.COMMENT)
    sections = [Section(layout.first, draft[0].title, rows)] if draft else []
    return sections + [Section(layout.last, queries[0].title if queries else None, asking)] * bool(
        asking
    )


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
            interrupted = not _CORRECTION.search(row.text)
            if not found and following and _qualifies(row.text, following.code):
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
            interrupted = not _CORRECTION.search(row.text)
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
    return row.kind not in CODE and bool(_AFTERWORD.match(row.text)) and not _is_inline_note(row)


def _is_inline_note(row: Row) -> bool:
    return bool(NOTE.match(row.text)) and not row.text.endswith(":")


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
        if (
            is_sentence
            and begun
            and (_WITHDRAWS.search(row.text) or (following and _WITHHOLDS.search(row.text)))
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


def _is_stray_premise(row: Row, following: Row | None, vocabulary: _Vocabulary) -> bool:
    """Outside the fences that hold the statements, most sentences only talk about them."""
    if following and following.kind in CODE and translates(following.code, row.text):
        return False
    return vocabulary.lacks(row.text) and not _ARGUES.search(row.text)


def _may_be_premise(
    previous: Row | None, row: Row, following: Row | None, vocabulary: _Vocabulary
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
    return row.text.endswith(":") and not _qualifies(row.text, following.code)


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


def bare(text: str) -> str:
    """Without case, spaces and punctuation, for telling whether two texts say the same."""
    return text.lower().translate(_PUNCTUATION)


def _is_remark(sentence: str, names: set[str]) -> bool:
    """Whether a sentence is about the program, and so not a premise that was left in words."""
    rest, found = ABOUT_THE_PROGRAM.subn("", sentence)
    if (NOTE.match(sentence) and found) or _PARAPHRASE.match(sentence):
        return True
    return bool(found or NOTE.match(sentence)) and names.isdisjoint(stems(rest))


def _qualifies(lead_in: str, code: str) -> bool:
    """Whether words such as "If Pip is old:" keep the statement below from being asserted."""
    if _DENIES.search(lead_in):
        return True
    is_condition = lead_in.endswith(":") and bool(CONDITIONAL.match(lead_in))
    return is_condition and not translates(code, lead_in)
