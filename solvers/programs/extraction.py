"""Find the program in a reply, once its thinking is removed."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from lm_eval_tasks.solvers import equations
from lm_eval_tasks.solvers.json_programs import unpack_json
from lm_eval_tasks.solvers.programs.choosing import choose
from lm_eval_tasks.solvers.programs.drafts import DECLARATION, Draft, read_parts, stated
from lm_eval_tasks.solvers.programs.examples import Examples
from lm_eval_tasks.solvers.programs.layout import GLOSSARY, LAYOUTS, read_sections
from lm_eval_tasks.solvers.programs.limits import CUT, MAX_ECHO, MAX_LINES, MAX_PROGRAM, MAX_REPLY
from lm_eval_tasks.solvers.programs.lines import CODE, Kind
from lm_eval_tasks.solvers.programs.markup import Row, read_rows
from lm_eval_tasks.solvers.programs.trimming import trimmed
from lm_eval_tasks.solvers.programs.verdict import Language, NoVerdict

_CUT_OFF = "[cut: the reply ended here]"
_PATCH = "[only a part of the program]"
_EXAMPLE = "[the worked example, not this problem]"
# A method extracts the program, logs it and sends it to a worker. So a fault that only the whole
# reply shows is written into the program, as its last line.
_FAULTS = {
    CUT: NoVerdict(
        "limit reached",
        f"the program is too long. It may have {MAX_PROGRAM} characters and {MAX_LINES} lines.",
    ),
    _CUT_OFF: NoVerdict("cut off", "the reply ended inside the program. Write a shorter one."),
    _PATCH: NoVerdict("syntax", "only a part of the program was written again. Write all of it."),
    _EXAMPLE: NoVerdict(
        "repeated example",
        "this is the prompt's worked example. Write the program for the last problem.",
    ),
}
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d\u2060]")
_EQUATIONS = re.compile(
    r'^[#*_ ]*equations?[*_: ]*$|"equations": ?\[', re.IGNORECASE | re.MULTILINE
)
_PASSES = 8


class Extraction(NamedTuple):
    program: str
    """If none is found, the start of the reply."""
    found: bool = False
    numbers: Sequence[int] = ()
    """For each line of the program, its number in the reply."""
    passed_over: Sequence[int] = ()
    """The numbers of the reply's lines that hold words or statements, but not the program's."""
    is_example: bool = False

    @property
    def fault(self) -> NoVerdict | None:
        return _fault_of(self.program)


def extract_program(
    reply: str,
    language: Language,
    *,
    prompt: str = "",
    problem: str | None = None,
    cut_off: bool | None = None,
) -> str:
    """The program as it is solved and shown back to the model; line numbers refer to it.

    A reply without a program gives the start of its text. For the keywords, see `run_program`.
    """
    return marked(extract(reply, language, prompt=prompt, problem=problem, cut_off=cut_off)).program


def marked(extraction: Extraction) -> Extraction:
    """With the last line that denies a repeated example its verdict."""
    if not extraction.is_example or extraction.fault:
        return extraction
    return extraction._replace(program=f"{extraction.program}\n{_EXAMPLE}")


def extract(
    reply: str,
    language: Language,
    *,
    prompt: str = "",
    problem: str | None = None,
    cut_off: bool | None = None,
) -> Extraction:
    text = _visible(reply)
    if len(text) <= MAX_PROGRAM + MAX_ECHO and _fault_of(text):
        return Extraction(text.strip())
    if language == "equations":
        program, sources, unused = equations.find_equations(text, cut_off=cut_off)
        return Extraction(program, True, sources, unused)
    examples = Examples(language, prompt, text if problem is None else problem)
    numbers: Sequence[int] = range(1, len(text) + 2)
    passed: set[int] = set()
    fits = len(text) <= MAX_REPLY and len(text.splitlines()) <= MAX_LINES
    # Removing markup can uncover more, and extracting a program again must not change it.
    for _ in range(_PASSES if fits else 0):
        unpacked, origins = _unpacked(text, language)
        if len(origins) > MAX_LINES + 1:
            break
        found = _find(unpacked, language, examples, cut_off)
        passed.update(numbers[origins[number - 1] - 1] for number in found.passed_over)
        numbers = [numbers[origins[number - 1] - 1] for number in found.numbers]
        settled, text, cut_off = found.program == text, found.program, False
        if len(text) > MAX_PROGRAM:
            break
        if settled or found.fault:
            return found._replace(numbers=numbers, passed_over=sorted(passed))
    return Extraction(f"{text[: MAX_ECHO - len(CUT) - 1].strip()}\n{CUT}".strip())


def _unpacked(text: str, language: Language) -> tuple[str, list[int]]:
    return unpack_json(text, LAYOUTS[language].heading, LAYOUTS[language].headings)


def _fault_of(program: str) -> NoVerdict | None:
    return _FAULTS.get(program.rstrip().rpartition("\n")[2])


def same_program(first: str, second: str, language: Language) -> bool:
    """Whether two replies hold the same statements, apart from glosses and white space."""

    def essence(reply: str) -> list[tuple[bool, str]]:
        program = extract(reply, language).program
        if language == "equations":
            codes = (line.partition(":::")[0] for line in program.split("\n"))
            return [(False, "".join(code.split())) for code in codes if code.strip()]
        return [
            (heading == LAYOUTS[language].last, "".join(line.code.split()))
            for heading, lines in read_sections(program, language).items()
            for line in lines
            if heading != GLOSSARY
        ]

    return essence(first) == essence(second)


def detect_language(text: str) -> Language | None:
    """The language whose own sections hold the most statements, or None if none has any."""
    text = _visible(text)[:MAX_REPLY]
    rows = {language: read_rows(_unpacked(text, language)[0], language) for language in LAYOUTS}
    if any(DECLARATION.match(row.text) for row in rows["constraints"]):
        return "constraints"
    if _EQUATIONS.search(text):
        return "equations"
    sizes = {
        language: sum(
            section.size or section.rank
            for sections in read_parts(rows[language], language)
            for section in sections
            if section.title
            and section.heading != GLOSSARY
            # One language's own heading is a synonym in another.
            and section.heading.strip("# ")[:4].lower() in section.title.text.lower()
        )
        for language in LAYOUTS
    }
    best = max(sizes, key=lambda language: sizes[language])
    return best if sizes[best] else None


def _visible(text: str) -> str:
    """Without byte-order marks and zero-width spaces, and with lone surrogates replaced."""
    return _INVISIBLE.sub("", text.encode(errors="replace").decode())


def _find(text: str, language: Language, examples: Examples, cut_off: bool | None) -> Extraction:
    rows = read_rows(text, language)
    whole, is_patch = choose(rows, language, examples, cut_off)
    draft = trimmed(whole, language)
    lines: list[tuple[int, str]] = []
    for section in draft:
        if section.title:
            lines.append((section.title.number, section.heading))
        lines += [(row.number, row.text) for row in section.rows]
    if not lines:
        return Extraction(text.strip()[:MAX_ECHO].strip())
    kept = {row.number for section in draft for row in section.rows}
    titles = {s.title.number for s in whole if s.title} - {r.number for s in whole for r in s.rows}
    passed = [row.number for row in rows if row.number not in kept and row.number not in titles]
    passed += _lone_comments(draft, language)
    if is_patch or (cut_off and _is_unfinished(draft, rows[-1], text, language)):
        lines.append((rows[-1].number, _PATCH if is_patch else _CUT_OFF))
    numbers, texts = zip(*lines, strict=True)
    is_example = examples.repeated_by(stated(draft, language))
    return Extraction("\n".join(texts), True, numbers, passed, is_example)


def _lone_comments(draft: Draft, language: Language) -> list[int]:
    """Those among the premises with no statement below them: one may stand in for a premise."""
    return [
        row.number
        for section in draft
        if section.heading != LAYOUTS[language].last
        for row, following in zip_longest(section.rows, section.rows[1:])
        if row.kind is Kind.COMMENT and not (following and following.kind in CODE)
    ]


def _is_unfinished(draft: Draft, end: Row, text: str, language: Language) -> bool:
    """Whether a reply that hit its budget had more to add: `Owl(pip)` may have gone on with `∧`."""
    last, section = LAYOUTS[language].last, draft[-1]
    if language != "constraints" and all(part.heading != last for part in draft):
        return True
    final = section.rows[-1] if section.rows else section.title
    if final and final.number != end.number:  # the reply went on after the program
        return False
    if section.heading != last or not section.rows:
        return True
    ends_in_line = len(f"{text}.".splitlines()) == end.number
    return ends_in_line and ":::" not in end.text
