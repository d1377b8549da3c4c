"""Rows that hold a multiple-choice question."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

from lm_eval_tasks.benchmarks.custom.rows import Row, Shape, as_text, column_name, is_blank
from lm_eval_tasks.errors import LogicError

_LABEL = re.compile(r"\(?([A-Za-z])(?:\)\s*|[.:]\s+)(?=\S)")
_BRACKETED_LABEL = re.compile(r"(?<![^\s,;|])\(?([A-Za-z])\)")
_OPTION_COLUMN = re.compile(r"(?:(?:option|choice)s?_?)?([a-z])|(?:option|choice)s?_?(\d\d?)")
_LETTER = re.compile(r"(?:option )?\(?([a-z])[).:]?", re.IGNORECASE)


def _story_question(row: Row) -> dict[str, Any]:
    context, question = row.text("context"), row.text("question")
    options, right = options_and_answer(row)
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


STORY_QUESTION = Shape(("context", "question", "answer"), _story_question)
PUZZLE_QUESTION = Shape(("puzzle", "question", "answer"), _puzzle_question)


def options_and_answer(row: Row) -> tuple[list[str], int]:
    """The options without their letters, and the index of the right one."""
    column = next((name for name in ("options", "choices") if name in row.cells), None)
    given = row.structure(column) if column else _option_columns(row)
    if isinstance(given, str):
        given = _split(given.strip())
    lettered = isinstance(given, Mapping)
    if isinstance(given, Mapping):
        given = _by_letter(given)
    if not isinstance(given, (list, tuple)) or not 2 <= len(given) <= len(LETTERS):
        raise LogicError(
            f"it needs 2 to {len(LETTERS)} options: as a list, one to a line, or in the columns "
            f"A, B and so on. It has {str(given)[:60]}"
        )
    texts = [as_text(text, f"option {at}").strip() for at, text in zip(LETTERS, given)]  # noqa: B905
    options = _without_letters(texts)
    return options, _right_one(row.text("answer").strip(), options, lettered or options != texts)


def _option_columns(row: Row) -> Mapping[str, Any] | list[Any]:
    matches = [match for column in row.cells if (match := _OPTION_COLUMN.fullmatch(column))]
    if not matches:
        raise LogicError(f"it has no options (it has {', '.join(row.cells)})")
    if all(match[1] for match in matches):
        return {match[1]: row.value(match[0]) for match in matches}
    numbered = {int(match[2]): row.value(match[0]) for match in matches if match[2]}
    return [numbered.get(number) for number in range(min(1, *numbered), max(numbered) + 1)]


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
            return parts
    return [cell]


def _without_letters(options: list[str]) -> list[str]:
    labels = [_LABEL.match(option) for option in options]
    if "".join(label[1].upper() for label in labels if label) == LETTERS[: len(options)]:
        return [_LABEL.sub("", option, count=1) for option in options]
    if any(label and ")" in label[0] for label in labels):  # "J. Smith" has no letter
        raise LogicError("its options' letters do not run A, B and so on: give all, or none")
    return options


def _right_one(answer: str, options: Sequence[str], lettered: bool) -> int:
    """`lettered` says whether the file itself gives the options letters."""
    letters, plain = LETTERS[: len(options)], list(map(_plain, options))
    found = {at for at, words in enumerate(plain) if words == _plain(answer)}
    if (bare := _LETTER.fullmatch(answer)) and bare[1].upper() in letters:
        found = {letters.index(bare[1].upper()), *(() if lettered else found)}
    elif (label := _LABEL.match(answer)) and label[1].upper() in letters:
        at = letters.index(label[1].upper())
        if plain[at] == _plain(answer[label.end() :]):
            found = {at}
    if len(found) > 1:
        either = " or ".join(f"'{letters[at]}) {options[at][:40]}'" for at in sorted(found))
        raise LogicError(f"its answer {answer[:60]!r} could be {either}: write it in that form")
    if not found:
        raise LogicError(
            f"its answer {answer[:60]!r} is neither a letter from A to {letters[-1]} nor the "
            "words of an option"
        )
    return found.pop()


def _plain(words: str) -> str:
    return " ".join(words.casefold().split()).removesuffix(".")
