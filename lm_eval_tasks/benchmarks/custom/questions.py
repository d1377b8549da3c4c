"""Rows that hold a multiple-choice question."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from string import ascii_uppercase as LETTERS
from typing import Any

from lm_eval_tasks.benchmarks.custom.gold import unread_text
from lm_eval_tasks.benchmarks.custom.rows import (
    ANSWER_COLUMNS,
    Row,
    Shape,
    as_text,
    column_name,
    is_blank,
    plain,
    to_set,
)
from lm_eval_tasks.errors import LogicError

_LABEL = re.compile(r"\(?([A-Za-z])(?:\)\s*|[.:]\s+)(?=\S)")
_BRACKETED_LABEL = re.compile(r"(?<![^\s,;|])\(?([A-Za-z])\)")
_OPTION_COLUMN = re.compile(
    r"(?!(?:option|choice)s$)(?:(?:option|choice)s?_?)?([a-z])|(?:option|choice)s?_?(\d\d?)"
)
_LETTER = re.compile(r"(?:option )?\(?([a-z])[).:]?", re.IGNORECASE)
_INDEX = re.compile(r"(\d{1,2})(?:[.,]0+)?")
_BARE_LIST = re.compile(r"\[[-\d.,\s]*\]")
_JUDGE = "Given only the text above, is this statement true, false, or uncertain?"
_VERDICTS = ("True", "False", "Uncertain")
_VERDICT_INDEX = {"true": 0, "false": 1, "uncertain": 2, "unknown": 2}


def _story_question(row: Row) -> dict[str, Any]:
    _unfold_stem(row)
    if _states_a_conclusion(row):
        context, question, options, right = _conclusion(row)
    else:
        question = row.text("question")
        options, right = options_and_answer(row)
        context = _context(row)
    return {
        **row.level(),
        "context": context,
        "question": question,
        "options": [f"{letter}) {words}" for letter, words in zip(LETTERS, options, strict=False)],
        "answer": LETTERS[right],
        **row.optional_texts("program", "reasoning_trace"),
    }


def _puzzle_question(row: Row) -> dict[str, Any]:
    puzzle, question = row.text("puzzle"), row.text("question")
    options, right = options_and_answer(row)
    if options.count(options[right]) > 1:
        raise LogicError(f"two of its options are {options[right]!r}")
    return {"puzzle": puzzle, "question": question, "choices": options, "answer": options[right]}


_OPTIONAL = ("options", *ANSWER_COLUMNS[1:], *LETTERS.lower())
_ANSWER_ALIASES = {"answer": ("label", "answerkey", "answer_key")}
STORY_QUESTION = Shape(
    ("context", "question", "answer"),
    _story_question,
    (*_OPTIONAL, "conclusion", "level", "program", "reasoning_trace"),
    {"context": ("premises", "passage", "text"), **_ANSWER_ALIASES},
)
PUZZLE_QUESTION = Shape(
    ("puzzle", "question", "answer"), _puzzle_question, _OPTIONAL, _ANSWER_ALIASES
)


def _unfold_stem(row: Row) -> None:
    """ARC's own files have `"question": {"stem": …, "choices": […]}`."""
    if isinstance(nested := row.cells.get("question"), Mapping) and {*nested} == {
        "stem",
        "choices",
    }:
        row.cells |= {"question": nested["stem"], "choices": nested["choices"]}


def _context(row: Row) -> str:
    """Blank only where the user says so, or in ARC's layout with no text that could be it."""
    if "context" not in row.header:
        column = _options_column(row)
        is_arc = column and _labelled(row.structure(column))
        if "context" in row.names or (is_arc and not unread_text(row)):
            return ""
        raise LogicError(
            f"it has no context (it has {', '.join(row.cells)}). To name its column, "
            f"{to_set('context', '…')}. If the questions need none, {to_set('context', None)}"
        )
    return row.text("context")


def _states_a_conclusion(row: Row) -> bool:
    if "question" in row.header and not row.names.get("conclusion"):
        return row.names.get("question") == "conclusion" and not _has_options(row)
    return "conclusion" in row.header


def _conclusion(row: Row) -> tuple[str, str, list[str], int]:
    """FOLIO's layout: premises, a statement to judge, and a verdict."""
    premises = row.value("context")
    with suppress(LogicError):  # text may start with a bracket
        premises = row.structure("context")
    if isinstance(premises, list) and premises:
        context = "\n".join(as_text(premise, "premise") for premise in premises)
    else:
        context = row.text("context")
    statement = row.text("conclusion" if "conclusion" in row.header else "question")
    question = f"{_JUDGE} {statement}"
    if _has_options(row):
        return context, question, *options_and_answer(row)
    if any(map(row.names.get, ANSWER_COLUMNS[1:])):
        raise LogicError("its answer is an index, but it has no options to count")
    if (right := _VERDICT_INDEX.get(plain(answer := row.text("answer")))) is None:
        raise LogicError(f"its answer {answer[:60]!r} is not True, False, Uncertain or Unknown")
    _note_gold(row, _VERDICTS, right)
    return context, question, list(_VERDICTS), right


def options_and_answer(row: Row) -> tuple[list[str], int]:
    """The options without their letters, and the index of the right one."""
    column = _options_column(row)
    given = row.structure(column) if column else _option_columns(row)
    if isinstance(given, str):
        given = _split(given.strip())
    elif column and _BARE_LIST.fullmatch(typed := str(row.cells[column]).strip()):
        _check_separator(typed[1:-1].strip(), ",")
    labels: list[str] = []
    if labelled := _labelled(given):
        labels, given = labelled
    lettered = isinstance(given, Mapping)
    if isinstance(given, Mapping):
        given = _by_letter(given)
    if not isinstance(given, (list, tuple)) or not 2 <= len(given) <= len(LETTERS):
        raise LogicError(
            f"it needs 2 to {len(LETTERS)} options: as a list, one to a line, or in the columns "
            f"A, B and so on. It has {str(given)[:60]}"
        )
    texts = [as_text(text, f"option {at}").strip() for at, text in zip(LETTERS, given)]  # noqa: B905
    options = texts if labels else _without_letters(texts)
    right = _answer(row, options, labels, lettered or options != texts)
    _note_gold(row, options, right)
    return options, right


def _note_gold(row: Row, options: Sequence[str], right: int) -> None:
    letter, words = LETTERS[right], options[right]
    spellings = (
        letter,
        f"({letter})",
        words,
        f"{letter}) {words}",
        row.cells.get("answer", letter),
    )
    row.right, row.gold = right, {plain(str(spelling)) for spelling in spellings}


def _options_column(row: Row) -> str | None:
    """None where each option has a column. ReClor's `answers` counts only as a last resort."""
    if any(map(_OPTION_COLUMN.fullmatch, row.names)):
        return None
    names = ["options", "choices"]
    if not any(name in names or _OPTION_COLUMN.fullmatch(name) for name in row.header):
        names.append("answers")
    return next((name for name in names if name in row.cells), None)


def _has_options(row: Row) -> bool:
    names = ("options", "choices", "answers")
    return any(name in names or _OPTION_COLUMN.fullmatch(name) for name in row.header)


def _option_columns(row: Row) -> Mapping[str, Any] | list[Any]:
    named = [column for column in row.cells if row.names.get(column) and len(column) == 1]
    matches = [
        match for column in named or row.cells if (match := _OPTION_COLUMN.fullmatch(column))
    ]
    if not matches:
        raise LogicError(
            f"it has no options (it has {', '.join(row.cells)}). To name their column, "
            f"{to_set('options', '…')}. For statements that are true, false or uncertain, "
            f"{to_set('conclusion', '…')}"
        )
    if all(match[1] for match in matches):
        return {match[1]: row.value(match[0]) for match in matches}
    numbered = {int(match[2]): row.value(match[0]) for match in matches if match[2]}
    return [numbered.get(number) for number in range(min(1, *numbered), max(numbered) + 1)]


def _labelled(given: Any) -> tuple[list[str], list[Any]] | None:
    """ARC's labels and texts: two lists, or an object for each option. Some labels are digits."""
    keys = ("label", "text")
    if isinstance(given, list) and given and all(isinstance(item, Mapping) for item in given):
        given = {key: [item.get(key) for item in given] for key in keys}
    if not isinstance(given, Mapping) or not all(isinstance(given.get(k), list) for k in keys):
        return None
    labels = [plain(as_text(label, "option's label")) for label in given["label"]]
    if not len(set(labels)) == len(labels) == len(given["text"]):
        raise LogicError("each of its options needs a label of its own")
    return labels, given["text"]


def _by_letter(options: Mapping[Any, Any]) -> list[Any]:
    given = {column_name(str(key)).upper(): v for key, v in options.items() if not is_blank(v)}
    if sorted(given) != list(LETTERS[: len(given)]):
        raise LogicError(f"its options are lettered {', '.join(given)}, and not A, B and so on")
    return [given[letter] for letter in sorted(given)]


def _split(cell: str) -> list[str]:
    """Options typed into one cell. A comma or a semicolon may also belong to an option."""
    labels = list(_BRACKETED_LABEL.finditer(cell))
    if len(labels) > 1 and labels[0].start() == 0:
        ends = [*(label.start() for label in labels[1:]), None]
        return [cell[a.start() : b].rstrip(" \n,;|") for a, b in zip(labels, ends, strict=True)]
    for separator in "\n|;,":
        parts = [part.strip() for part in cell.split(separator) if part.strip()]
        if len(parts) > 1 and (separator in "\n|" or all(map(str.isalnum, parts))):
            _check_separator(cell, separator)
            return parts
    return [cell]


def _check_separator(cell: str, separator: str) -> None:
    """Refuse a cell in which the separator seems to stand both between options and inside one."""
    groups = re.split(rf"{re.escape(separator)}\s", cell)
    mixed = len(groups) > 1 and all(separator in group.strip(separator) for group in groups)
    if separator == "|":  # |x| | |y|, or |x|, |y|
        mixed = bool(re.search(r"\|\s*[,;]\s*\||\|\s\|\s\|", cell))
        mixed |= " | " in cell and bool(re.search(r"\S\|\S|\|\|", cell))
    elif separator == ",":
        mixed |= bool(re.search(r"\d,\d", cell)) if len(groups) > 1 else _has_thousands(cell)
    if mixed and separator != "\n":
        raise LogicError(
            f"in its options {cell[:60]!r}, {separator!r} could be part of an option: write them "
            'one to a line, or as a list such as ["1,200", "1,500"]'
        )


def _has_thousands(cell: str) -> bool:
    """As in 1,200,1,500 and 100,000,200,000, and not in 50,100,150."""
    if re.search(r"\d,0\d\d\b", cell):
        return True
    numbers = [(len(digits), digits) for digits in re.findall(r"\d+", cell)]
    return bool(re.search(r"\b\d\d?,\d{3}\b", cell)) and numbers != sorted(numbers)


def _without_letters(options: list[str]) -> list[str]:
    labels = [_LABEL.match(option) for option in options]
    if "".join(label[1].upper() for label in labels if label) == LETTERS[: len(options)]:
        return [_LABEL.sub("", option, count=1) for option in options]
    if any(label and ")" in label[0] for label in labels):  # "J. Smith" has no letter
        raise LogicError("its options' letters do not run A, B and so on: give all, or none")
    return options


def _answer(row: Row, options: Sequence[str], labels: Sequence[str], lettered: bool) -> int:
    for first, column in enumerate(ANSWER_COLUMNS[1:]):
        if row.names.get(column):
            index = _INDEX.fullmatch(typed := row.text(column).strip())
            if not index or not 0 <= int(index[1]) - first < len(options):
                raise LogicError(
                    f"its {column} {typed[:60]!r} is not a whole number from {first} to "
                    f"{len(options) - 1 + first}. {_how_to_count(row.names[column])}"
                )
            return int(index[1]) - first
    answer, theirs = row.text("answer").strip(), row.names.get("answer") or "answer"
    if labels:
        if plain(answer) not in labels:
            raise LogicError(
                f"its answer {answer[:60]!r} is none of the labels {', '.join(labels)}"
            )
        return labels.index(plain(answer))
    if (index := _INDEX.fullmatch(answer)) and int(index[1]) <= len(options):
        if plain(answer) not in map(plain, options):
            raise LogicError(f"{_no_option(answer, options)}. {_how_to_count(theirs)}")
        if row.guessed:
            raise LogicError(
                f"its answer {answer} could be an option's words or its index. For the words, "
                f"{to_set('answer', theirs)}. {_how_to_count(theirs)}"
            )
    return _right_one(answer, options, lettered)


def _how_to_count(theirs: str | None) -> str:
    return (
        f"For an index that counts from 0, {to_set('answer_index', theirs)}; from 1, "
        f"{to_set('answer_index_from_1', theirs)}"
    )


def _no_option(answer: str, options: Sequence[str]) -> str:
    last = LETTERS[len(options) - 1]
    why = f"is neither a letter from A to {last} nor the words of an option"
    return f"its answer {answer[:60]!r} {why}"


def _right_one(answer: str, options: Sequence[str], lettered: bool) -> int:
    """`lettered` says whether the file itself gives the options letters."""
    letters, texts = LETTERS[: len(options)], list(map(plain, options))
    found = {at for at, words in enumerate(texts) if words == plain(answer)}
    if (bare := _LETTER.fullmatch(answer)) and bare[1].upper() in letters:
        found = {letters.index(bare[1].upper()), *(() if lettered else found)}
    elif (label := _LABEL.match(answer)) and label[1].upper() in letters:
        at = letters.index(label[1].upper())
        if texts[at] == plain(answer[label.end() :]):
            found = {at}
    if len(found) > 1:
        either = " or ".join(f"'{letters[at]}) {options[at][:40]}'" for at in sorted(found))
        raise LogicError(f"its answer {answer[:60]!r} could be {either}: write it in that form")
    if not found:
        raise LogicError(_no_option(answer, options))
    return found.pop()
