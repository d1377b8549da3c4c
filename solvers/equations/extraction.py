"""Find the program of equations in a reply, once its thinking is removed.

Words inside a program are kept as glosses, so that a message can point to them. Whatever looks
like a formula is kept as a statement, for the parser to read or to refuse.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lm_eval_tasks.solvers.equations.examples import EXAMPLES
from lm_eval_tasks.solvers.equations.limits import MAX_LINE, MAX_REPLY
from lm_eval_tasks.solvers.equations.notation import (
    is_prose,
    is_wordy,
    split_line,
    split_statements,
    tidy,
    unlisted,
    untabled,
)
from lm_eval_tasks.solvers.equations.parser import name_of, quantities_in
from lm_eval_tasks.solvers.json_programs import unpack_json

EQUATIONS, QUERY = "Equations:", "Query:"
TOO_LONG = "[cut: too long]"
ASKS = re.compile(r" ?= ?\?+$|^\? ?= ?")
"""What makes `x = ?` a query wherever it stands."""

_HEADING = re.compile(
    r"[#*_` ]{0,9}(?:(?:step )?\d{1,2}[.):][*_ ]{0,4})?(?:\\text(?:bf)?\{)?"
    r"(?:(?:write|define|state|formulate|set up) )?"
    r"(?:(?:the|corrected|final|revised|updated|system of) ){0,2}"
    r"(?:equations?|(?P<query>query|queries))[*_`} ]{0,4}(?::(?!:)[*_`}]{0,3}(?P<rest>.*))?",
    re.IGNORECASE,
)
_FENCE = re.compile(r"(?:```+|~~~+)[\w+-]*")
_RULER = re.compile(r"[-*_#=]{3,}")
_RUN_ON = re.compile(r"(^-{6,}\s*\n\s?Problem:|^Problem:\s?$)", re.MULTILINE)
_REQUEST = re.compile(
    r"^(?:(?:find|compute|calculate|solve for|what is|return|print) (?:the value of )?)?"
    r"(?:(?:print|solve|find)\((?P<argument>.+)\)|(?P<asked>.+?))(?: ?\?)?$",
    re.IGNORECASE,
)
_QUESTION_AFTER = re.compile(
    r"(?:: | \(| - )(?=(?:how|what|the (?:total )?number) )", re.IGNORECASE
)
_SLASHES = re.compile(r" // ?(?P<words>[^\W\d_]{2,}\b[\w' ]*)$")
_PASSES = 8


class _Row(NamedTuple):
    code: str
    gloss: str = ""
    number: int = 1
    """Of its first line in the reply."""

    def __str__(self) -> str:
        return f"{self.code} ::: {self.gloss}".strip() if self.gloss else self.code


_BREAK = _Row("")
"""A fence or a ruler."""


class Found(NamedTuple):
    program: str
    numbers: Sequence[int] = ()
    """For each line of the program, its number in the reply."""
    passed_over: Sequence[int] = ()
    """The numbers of the reply's other lines, and of those that are read as comments."""


@dataclass
class _Draft:
    headed: bool = True
    equations: list[_Row] = field(default_factory=list)
    query: list[_Row] | None = None


def extract_equations(reply: str, *, cut_off: bool | None = None) -> str:
    """The program as it is solved and shown back to the model, or "" if there is none.

    `cut_off` says whether the reply hit its budget. Its last line may then be half a query.
    """
    return find_equations(reply, cut_off=cut_off).program


def find_equations(reply: str, *, cut_off: bool | None = None) -> Found:
    """`extract_equations`, with the reply's line numbers."""
    if len(reply) > MAX_REPLY or reply == TOO_LONG:
        return Found(TOO_LONG)
    text = reply.encode(errors="replace").decode()
    if cut_off and ":::" not in (parts := text.rpartition("\n"))[2]:
        # A heading stays, so that an earlier program does not take the place of this one.
        heading = _HEADING.fullmatch(unlisted(tidy(parts[2])))
        text = text if heading and not heading["query"] else parts[0]
    text, numbers = unpack_json(text, lambda key: f"{key.title()}:", (EQUATIONS, QUERY))
    text = "\n".join(text.splitlines())  # a run-on must not be cut inside a CR LF
    written = {numbers[number - 1] for number, line in _lines(text) if _says_something(line)}
    # Markup can hide markup. Text that never settles is no program that a model meant.
    for _ in range(_PASSES):
        rows = _find(text)
        numbers = [numbers[row.number - 1] for row in rows]
        if (found := _text(rows)) == text:
            used = {
                number
                for number, row in zip(numbers, rows, strict=True)
                if row.code not in ("", EQUATIONS, QUERY)
            }
            return Found(text, numbers, sorted(written - used))
        if len(text := found) > MAX_REPLY:
            return Found(TOO_LONG)
    return Found("")


def _says_something(line: str) -> bool:
    if heading := _HEADING.fullmatch(unlisted(line)):
        line = heading["rest"] or ""
    return any(map(str.isalnum, line)) and not _FENCE.fullmatch(line)


def _text(rows: Sequence[_Row]) -> str:
    return "\n".join(map(str, rows))


def _find(text: str) -> list[_Row]:
    """The last draft, even if it is cut off. What a model runs on into is not its program."""
    pieces, first = _RUN_ON.split(text), 1
    for part, separator in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        drafts = _drafts(part, first)
        first += len(f"{part}{separator}.".splitlines()) - 1
        programs = [_write(draft) for draft in drafts]
        own = [
            (draft, program)
            for draft, program in zip(drafts, programs, strict=True)
            if _is_attempt(draft, last=draft is drafts[-1]) and not _is_example(_text(program))
        ]
        if any(draft.headed or QUERY in _text(program) for draft, program in own):
            return own[-1][1]
    return own[-1][1] if own else []


def _drafts(text: str, first: int) -> list[_Draft]:
    drafts = [_Draft(headed=False)]
    for number, line in _lines(text, first):
        draft, rest = drafts[-1], line
        if heading := _HEADING.fullmatch(unlisted(line)):
            rest = (heading["rest"] or "").strip()
            if not heading["query"]:
                drafts.append(draft := _Draft())
            elif draft.query is None:
                draft.query = []
        rows = (row if row is _BREAK else row._replace(number=number) for row in _rows(rest))
        (draft.equations if draft.query is None else draft.query).extend(rows)
    return drafts


def _lines(text: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """The numbered lines that are not blank, with a statement that spans several of them joined."""
    parts: list[str] = []
    start = first
    for number, line in enumerate(untabled(list(map(tidy, text.splitlines()))), first):
        if line and parts and _continues(parts[0], parts[-1], line):
            parts.append(line)
        elif line:
            yield start, " ".join(parts)
            start, parts = number, [line]
    yield start, " ".join(parts)


def _continues(first: str, before: str, line: str) -> bool:
    if ":::" in before or "#" in before or _RULER.fullmatch(before) or _RULER.fullmatch(line):
        return False
    if before.endswith((" +", " -", " *", " /", " =", " (")):
        return not _HEADING.fullmatch(line) and not _FENCE.fullmatch(line)
    if line.startswith(("=", "&=", ")")):
        return not _HEADING.fullmatch(before)
    code = line.partition(":::")[0]
    # In a list, a sign at the start of a line is a bullet.
    goes_on = line[0] in "+-*/" and line[1:2] == " " and not first.startswith(line[:2])
    return (
        goes_on and "=" not in code and not is_wordy(code) and not before.rstrip("*").endswith(":")
    )


def _rows(line: str) -> list[_Row]:
    if _FENCE.fullmatch(line) or _RULER.fullmatch(line):
        return [_BREAK]
    if len(line) > MAX_LINE:
        return [_Row(TOO_LONG)]
    code, gloss = split_line(unlisted(line))
    if "=" not in code:
        return [_Row(code, gloss)] if code or gloss else []
    statements, words = split_statements(code)
    return [*map(_Row, statements[:-1]), _Row(statements[-1], gloss or words)]


def _is_attempt(draft: _Draft, *, last: bool) -> bool:
    """Whether a draft is a program, perhaps cut off, and no explanation under the same heading."""
    rows = [row for row in draft.equations if row.code]
    if not rows:
        return draft.headed and last and draft.query is None
    return any("=" in row.code or row.code == TOO_LONG for row in rows) or (
        draft.headed and not all(is_prose(row.code) for row in rows)
    )


def _write(draft: _Draft) -> list[_Row]:
    rows = draft.equations if draft.headed else _unheaded(draft.equations)
    asking = draft.query or []
    if any(" //" in row.code for row in (*rows, *asking)):
        quantities = quantities_in(row.code.partition(" //")[0] for row in rows)
        rows, asking = ([_uncommented(row, quantities) for row in part] for part in (rows, asking))
    query = [row for row in rows if ASKS.search(row.code)]
    equations = [_as_equation(row) for row in rows if row != _BREAK and not ASKS.search(row.code)]
    if draft.query is not None:
        # Beside a query section, `x = ?` only says that x is unknown.
        equations += [_Row("", str(row), row.number) for row in query]
        query = _asked(asking, quantities_in(row.code for row in equations))
    return [_Row(EQUATIONS), *equations, *([_Row(QUERY), *query] if query else [])]


def _uncommented(row: _Row, quantities: set[str]) -> _Row:
    """`// given` is a comment, but before a quantity the slashes may be a floor division."""
    comment = _SLASHES.search(row.code)
    if not comment or name_of(comment["words"]) in quantities:
        return row
    return _Row(row.code[: comment.start()], row.gloss or comment["words"], row.number)


def _unheaded(rows: Sequence[_Row]) -> Sequence[_Row]:
    """Without a heading, the program starts at the first equation."""
    starts = (n for n, row in enumerate(rows) if "=" in row.code or row.code == TOO_LONG)
    return rows[next(starts, len(rows)) :]


def _as_equation(row: _Row) -> _Row:
    """Words with a gloss of their own are an attempt at a statement, so they stay one."""
    is_comment = is_prose(row.code) and not row.gloss and row.code != TOO_LONG
    return _Row("", row.code, row.number) if is_comment else row


def _asked(rows: Sequence[_Row], quantities: set[str]) -> list[_Row]:
    """The statements of the query section, which ends where the model starts to explain."""
    found: list[_Row] = []
    for row in rows:
        if row == _BREAK and found:
            break
        code, *question = _QUESTION_AFTER.split(row.code, maxsplit=1)
        gloss = row.gloss
        if question and not found and set() < quantities_in([code]) <= quantities:
            gloss = gloss or question[0].removesuffix(")")
        else:
            code = row.code
        if not (request := _REQUEST.match(code)):
            continue
        code = code if "=" in code else request["argument"] or request["asked"]
        names = quantities_in([code])
        if "=" in code:
            # The model's own working, unless it is the first line: "So the answer is x = 5".
            is_statement = not found or not (is_wordy(code) or names <= quantities)
            is_statement = is_statement or bool(ASKS.search(code))
        else:
            known = bool(names) and names <= quantities and ":" not in code
            is_statement = known or code == TOO_LONG or not (found or is_prose(code))
        if is_statement:
            found.append(_Row(code, gloss, row.number))
            quantities = quantities | names
        elif found:
            break
    return found or [row for row in rows if row.code][:1]


def _is_example(program: str) -> bool:
    """Whether a program is one of the prompt's examples, or the start of one."""
    statements = _equations_of(program)
    return bool(statements) and any(statements <= example for example in _examples())


@cache
def _examples() -> list[set[str]]:
    return [_equations_of(program) for program in EXAMPLES.values()]


def _equations_of(program: str) -> set[str]:
    lines = program.partition(f"\n{QUERY}\n")[0].split("\n")[1:]
    return {line.partition(":::")[0].replace(" ", "").lower() for line in lines} - {""}
