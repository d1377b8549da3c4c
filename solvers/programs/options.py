"""Map what a solver finds to a problem's own options."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.programs.verdict import Language

Truth = bool | None
"""Whether a statement holds, or None if the premises leave that open."""

_USUAL: tuple[Truth, ...] = (True, False, None)
_LABEL = re.compile(r"\s*\(?([A-Z])(?:[).:]|$)")
_SUBJECT = re.compile(r"^(?:(?:it|the (?:statement|conclusion|claim|answer)) (?:is )?)")
_WORDS: dict[Truth, re.Pattern[str]] = {
    True: re.compile(r"true|yes|correct|entailment|entailed|proved"),
    False: re.compile(r"false|no|incorrect|contradiction|contradicted|disproved"),
    None: re.compile(
        r"unknown|uncertain|undetermined|indeterminate|undecided|unclear|neutral|neither|maybe"
        r"|(?:cannot|can['’]t|can not) (?:be determined|be known|tell|say)"
        r"|(?:not enough|insufficient) information"
    ),
}


def check_options(options: Sequence[str], language: Language) -> None:
    """Raise LogicError if no program of the language could choose among the options."""
    if language in ("fol", "rules"):
        truth_letters(options)
    elif not 2 <= len(options) <= len(ascii_uppercase):
        raise LogicError(f"a program chooses among 2 to 26 options, not {len(options)}")


def truth_letters(options: Sequence[str]) -> dict[Truth, str]:
    """The letter of each truth value, for options such as "A) Unknown", "B) Yes" and "C) No".

    Raises LogicError if they are not truth values. Bare letters are true, false and unknown.
    """
    labelled = list(map(_split, options, ascii_uppercase))
    if any(text for _, text in labelled):
        letters = {
            truth: letter
            for letter, text in labelled
            for truth, words in _WORDS.items()
            if words.fullmatch(text)
        }
    else:
        letters = {truth: letter for truth, (letter, _) in zip(_USUAL, labelled, strict=False)}
    if len(set(letters.values())) != len(options) or not {True, False} <= letters.keys():
        raise LogicError(
            f"the options {list(options)} are not truth values, so a solver's verdict cannot be "
            "matched to one. They must be True and False (or Yes and No), and at most one of "
            "Unknown and Uncertain, in any order."
        )
    return letters


def _split(option: str, letter_by_place: str) -> tuple[str, str]:
    label = _LABEL.match(option)
    text = option[label.end() if label else 0 :].strip(" .\t\r\n").lower()
    return label[1] if label else letter_by_place, _SUBJECT.sub("", text)
