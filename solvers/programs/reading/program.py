"""From a reply, once its thinking is removed, to the program that a solver takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from lm_eval_tasks.solvers.programs.limits import CUT, MAX_ECHO, MAX_REPLY
from lm_eval_tasks.solvers.programs.reading.choice import choose
from lm_eval_tasks.solvers.programs.reading.drafts import DECLARATION, Draft, read_parts, stated
from lm_eval_tasks.solvers.programs.reading.examples import Examples
from lm_eval_tasks.solvers.programs.reading.json_programs import unpack_json
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS
from lm_eval_tasks.solvers.programs.reading.lines import CODE, Kind, Row, read_rows
from lm_eval_tasks.solvers.programs.reading.trimming import is_amended, trimmed
from lm_eval_tasks.solvers.programs.verdict import Language, Line, NoVerdict, Sections, Verdict

_CUT_OFF = "[cut: the reply ended here]"
_PATCH = "[only a part of the program]"
_EXAMPLE = "[the worked example, not this problem]"
# The faults that only the whole reply shows, by the note that ends such a program's text.
_FAULTS = {
    CUT: NoVerdict("limit reached", "the program or one of its lines is too long."),
    _CUT_OFF: NoVerdict("cut off", "the reply ended inside the program. Write a shorter one."),
    _PATCH: NoVerdict("syntax", "only a part of the program was written again. Write all of it."),
    _EXAMPLE: NoVerdict(
        "repeated example",
        "this is the prompt's worked example. Write the program for the last problem.",
    ),
}
_NO_PROGRAM = NoVerdict("syntax", "the reply holds no program.").verdict
_NO_EQUATIONS = NoVerdict(
    "syntax", "the reply holds no program for this problem. Write `Equations:` and `Query:`."
).verdict
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d\u2060]")
_DASHES = ("-", "–")
_MINUS_FOR_NOT = re.compile(r"(?:^|[(\[>&|.∧∨→↔⊕]|\b[u-z] ) *- *[A-Za-z(∀∃]")
_OTHER_NOT = re.compile(r"[¬~]|!(?!=)|\b(?i:not)\b")
_ADDS_ON_THE_LEFT = re.compile(r"[^=<>]*\+")


@dataclass(frozen=True)
class Program:
    language: Language
    sections: Sections = field(default_factory=dict)
    fault: Verdict | None = None
    """Why it gets no verdict, if reading has already shown that."""
    text: str = ""
    """As it is logged and shown back to the model. If none is found, the start of the reply."""
    numbers: Sequence[int] = ()
    """For each line of the text, its number in the reply."""
    passed_over: Sequence[int] = ()
    """The numbers of the reply's lines that hold words or statements, but not the program's."""

    def same_as(self, other: "Program") -> bool:
        """Whether two programs have the same statements, apart from glosses and white space."""
        return self._essence() == other._essence()

    def _essence(self) -> object:
        return self.fault and self.fault.reason, [
            (heading == LAYOUTS[self.language].last, "".join(line.code.split()))
            for heading, lines in self.sections.items()
            for line in lines
            if heading != GLOSSARY and line.code
        ]


def read_program(
    reply: str,
    language: Language,
    *,
    prompt: str = "",
    problem: str | None = None,
    cut_off: bool | None = None,
) -> Program:
    """Whatever the text, the result is a program, perhaps with a fault. See `run_program`."""
    layout, text = LAYOUTS[language], _visible(reply)
    if len(text) > layout.max_reply or len(text.splitlines()) > layout.max_lines:
        return _too_long(text, language)
    before, _, note = text.rstrip().rpartition("\n")
    if note in _FAULTS:  # it is what `extract_program` gave
        return _with_fault(Program(language, text=before.strip()), note)
    examples = Examples(language, prompt, text if problem is None else problem)
    unpacked, origins = _unpacked(text, language)
    if len(origins) > layout.max_lines + 1:
        return _too_long(text, language)
    rows = read_rows(unpacked, language)
    whole, is_patch = choose(rows, language, examples.repeated_by, cut_off)
    draft = trimmed(whole, language)
    if not any(section.title or section.rows for section in draft):
        if language == "equations":  # its own arithmetic, shown back, would invite more of it
            return Program(language, fault=_NO_EQUATIONS)
        return Program(language, fault=_NO_PROGRAM, text=text.strip()[:MAX_ECHO].strip())
    passed = {origins[number - 1] for number in _passed_over(rows, whole, draft, language)}
    program = replace(_numbered(draft, language, origins), passed_over=sorted(passed))
    if len(program.text) > layout.max_program:
        return _too_long(program.text, language)
    if is_patch or is_amended(whole, draft, language):
        return _with_fault(program, _PATCH)
    if cut_off and _is_unfinished(draft, rows[-1], unpacked, language):
        return _with_fault(program, _CUT_OFF)
    if examples.repeated_by(stated(draft, language)):
        return _with_fault(program, _EXAMPLE)
    return program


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
    return read_program(reply, language, prompt=prompt, problem=problem, cut_off=cut_off).text


def same_program(first: str, second: str, language: Language) -> bool:
    """Whether two replies hold the same statements, apart from glosses and white space."""
    return read_program(first, language).same_as(read_program(second, language))


def detect_language(text: str) -> Language | None:
    """The language whose own sections hold the most statements, or None if none has any."""
    text = _visible(text)[:MAX_REPLY]
    rows = {language: read_rows(_unpacked(text, language)[0], language) for language in LAYOUTS}
    if any(DECLARATION.match(row.text) for row in rows["constraints"]):
        return "constraints"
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


def _unpacked(text: str, language: Language) -> tuple[str, list[int]]:
    return unpack_json(text, LAYOUTS[language].heading, LAYOUTS[language].headings)


def _with_fault(program: Program, note: str) -> Program:
    return replace(program, fault=_FAULTS[note].verdict, text=f"{program.text}\n{note}".strip())


def _too_long(text: str, language: Language) -> Program:
    return _with_fault(Program(language, text=text[: MAX_ECHO - len(CUT) - 1].strip()), CUT)


def _numbered(draft: Draft, language: Language, origins: Sequence[int]) -> Program:
    sections: dict[str, list[Line]] = {heading: [] for heading in ("", *LAYOUTS[language].headings)}
    unclear = _unclear_dashes(draft, language)
    texts, numbers, faulty = [], [], []
    for heading, title, rows in draft:
        if heading and (first := title or next(iter(rows), None)):
            texts.append(heading)
            numbers.append(origins[first.number - 1])
        for row in rows:
            dash = "- " * (row in unclear and _is_dashed(row))
            texts.append(dash + row.text)
            numbers.append(origins[row.number - 1])
            line = Line(len(texts), dash + row.code, row.gloss)
            # The solver of equations points to the sentences that stand among them.
            if line.code or language == "equations":
                sections[heading].append(line)
            if row in unclear:
                faulty.append(line)
    why = "a `-` that opens a line may be a bullet or a sign. Leave out bullets, and write "
    why += "`¬` for not." if language == "fol" else "a sign with no space after it."
    fault = NoVerdict("syntax", why, faulty).verdict if faulty else None
    return Program(language, sections, fault, "\n".join(texts), numbers)


def _unclear_dashes(draft: Draft, language: Language) -> set[Row]:
    """The statements whose opening dash may be either a bullet or a minus."""
    premises = stated(draft, language)
    rows = [row for s in draft if s.heading != GLOSSARY for row in s.rows if row.kind in CODE]
    dashed = {row for row in rows if _is_dashed(row) and row.kind is Kind.STATEMENT}
    markers = [row.marker for row in premises]
    if language == "fol":
        if len(premises) > 1 and not any(markers) and all(r.code[0] == "-" for r in premises):
            return set(premises)  # or else a list without spaces
        if any(_MINUS_FOR_NOT.search(row.code) for row in rows):
            markers = [marker * marker.startswith(_DASHES) for marker in markers]
        elif any(_OTHER_NOT.search(row.code) for row in rows):
            return set()
    elif language == "rules":  # which has no minus
        return set()
    elif language == "equations" and (late := {r for r in premises if r.code.startswith("- ")}):
        return late  # after a heading on the same line
    else:  # nobody means `-ada = 5`
        dashed = {row for row in dashed if _ADDS_ON_THE_LEFT.match(row.code)}
    is_list = all(markers) and sum(bool(row.marker) for row in rows) > 1
    return {row for row in dashed if not is_list or len(row.marker.split()) > 1}


def _is_dashed(row: Row) -> bool:
    return row.marker.rstrip().endswith(_DASHES)


def _passed_over(rows: Sequence[Row], whole: Draft, draft: Draft, language: Language) -> list[int]:
    """With each comment that has no statement below it: it may stand in for a premise."""
    used = {row.number for section in draft for row in section.rows}
    used |= {s.title.number for s in whole if s.title} - {r.number for s in whole for r in s.rows}
    return [row.number for row in rows if row.number not in used] + [
        row.number
        for section in draft
        if section.heading != LAYOUTS[language].last
        for row, following in zip_longest(section.rows, section.rows[1:])
        if row.kind is Kind.COMMENT
        and (language == "equations" or not (following and following.kind in CODE))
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
