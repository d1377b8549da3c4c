"""Read the answer that a reply to a word problem states, whatever numbers follow it.

The reply's claims are read in order, and each replaces the one before unless that was made more
firmly. The problem's words may say whose quantity is asked. Its answer is never seen.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lm_eval_tasks.scorers.number.asked import Question, read_question
from lm_eval_tasks.scorers.number.clauses import (
    DIGIT,
    follows_verb,
    is_hedged,
    main_clause,
    main_number,
)
from lm_eval_tasks.scorers.number.numbers import Number, ending, value_of
from lm_eval_tasks.scorers.number.plain import plain_text

MAX_SENTENCES = 400
"""Half of them from each end of the reply."""
MAX_SENTENCE = 1000

# Markup that says something is kept through `plain_text` as these characters.
BOLD, UNBOLD, BOX = "\x01", "\x02", "\x03"
_BOLD = re.compile(r"\*\*(?<!\d\*\*)([^*\n](?:[^*\n]|\*(?!\*)){0,300})\*\*(?!\d)")
_BOX = re.compile(r"(?=\\boxed)|<\|begin_of_box\|>|<answer>")
_NUMBER_FIRST = re.compile(r"\A\s*(-?\d[\d,]*)(?=\.?\n\s*[A-Za-z*#])")
_SENTENCE_END = re.compile(r"\. (?<!\bMr\. )(?<!\bMs\. )(?<!\bDr\. )(?<!\bMrs\. )|\.\x02 |[!?] ")
_ITEM = re.compile(r"[\x01#\s]*(?:[-+•|](?!/?-?\d) ?|\(?\d{1,3}[.)]\x02? |Step \d+\b[:.]?)+")
_ANNOUNCES = re.compile(
    r"\b(?:answer|final result)(?: to [\w' ]{1,40}?| here)?[\"'\x01\x02]*"
    r"(?: (?:is|would be|will be|should be)\b"
    r"(?! (?:not|reasonable|correct|right|consistent|based|independent|unaffected)\b)"
    r"| ?[:=]|\Z)|^#### (?=-?[\d,.]+\Z)"
)
# Words before "answer" that keep it from being the reply's own.
_DISOWNS = re.compile(
    r"\b(?:find|get|determine|calculate|check|verify|if|write)\b[^,]*\Z"
    r"|\b(?:wrong|incorrect|tempting) \Z|\bif (?:you|the question|it) (?:meant|had|were|asked)\b"
)
_CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence|finally|in total|altogether|in the end)\b")
_CORRECTS = re.compile(
    r"\W*(?:but |hmm, )?(?:correction|no[,:]|wait|actually|sorry|oops|i made an? (?:mist|err))"
)
_ASIDE = re.compile(
    r"[^\w(]*(?:\([^()]*\)\W*\Z|(?:note|notice|please note|the other|if|alternatively|let me know"
    r"|(?:this|that|it) (?:also|includes|counts|covers|seems|makes sense|matches|agrees|assumes"
    r"|is consistent)|(?:this is|that is|that's) \S+ (?:\w+ )?(?:more|fewer|less))\b)"
)
_IN_THE_END = re.compile(r"\bends\b|\b(?:[Ii]n|[Aa]t) the end\b|\bTherefore\b")
_REVIEW = re.compile(
    r"\W*(?:(?:let's|let me|let us|we can|to|as a|quick|sanity|double|here's the|here is the)[ -])*"
    r"(?:check|verif|confirm|breakdown|indeed|work(?:ing)? backward)"
)
_REOPENS = re.compile(r"\b(?:mistake|error|incorrect|wrong|recalculat|again)|n't (?:seem|match)")
_IRRELEVANT = ("irrelevant", "not affect", "n't affect", "not needed", "not matter", "n't matter")


class Firmness(IntEnum):
    ASIDE = 0
    PLAIN = 1
    STRESSED = 2
    """In bold, or a value of the asked quantity."""
    ANNOUNCED = 3


class _Claim(NamedTuple):
    value: Number | None
    """None for a hedge."""
    firmness: Firmness
    overrides: Firmness
    """The firmest claim that it replaces."""
    asked: bool


def stated_number(answer: str, statement: str | None = None) -> Number | None:
    """The number that the text after a model's thinking gives as its answer.

    None if it has no number, or offers two. `statement` is the problem, with its question last.
    """
    question = read_question(statement or "")
    best = _best_claim(last := ending(answer), question)
    if last != answer and not (best and best.overrides is Firmness.ANNOUNCED):
        best = _best_claim(answer, question)
    return best.value if best else None


def _best_claim(text: str, question: Question) -> _Claim | None:
    best: _Claim | None = None
    reviewing = correcting = announcing = False
    for sentence, listed in _sentences(text):
        lowered = sentence.lower()
        if _CORRECTS.match(lowered) or (reviewing and _REOPENS.search(lowered)):
            reviewing, correcting = False, True
        elif best and _REVIEW.match(lowered):
            reviewing = True
        cue = _announcement(lowered)
        announced = sentence if announcing and not listed else None
        if BOX in sentence:
            announced = sentence[_first_box(sentence) :]
        elif cue is not None:
            announced = sentence[cue:]
        claim = _claim(announced, question, Firmness.ANNOUNCED, best) if announced else None
        # "The answer is:" may have its number on the next line.
        announcing = announced is not None and not any(map(str.isalnum, announced))
        if not claim and DIGIT.search(sentence):
            claim = _claim(sentence, question, Firmness.PLAIN, best, listed=listed)
            claim = claim and _in_context(claim, sentence, listed=listed, reviewing=reviewing)
        if not claim:
            continue
        if best is None or _replaces(claim, best, sentence, question, correcting=correcting):
            best = claim
            correcting = correcting and claim.firmness < Firmness.STRESSED
    return best


def _sentences(answer: str) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it is in a list or a table."""
    for stress in (_BOLD, _NUMBER_FIRST):
        answer = stress.sub(rf"{BOLD}\1{UNBOLD}", answer)
    marked = _BOX.sub(BOX, answer)
    found = []
    for line in plain_text(marked.replace("\n* ", "\n- ")).split("\n"):
        item = _ITEM.match(line)
        for sentence in _SENTENCE_END.split(line[item.end() :] if item else line):
            found.append((sentence[-MAX_SENTENCE:], bool(item)))
    half = MAX_SENTENCES // 2
    yield from found[:half] + found[half:][-half:]


def _announcement(lowered: str) -> int | None:
    """Where the words after "the answer is" start."""
    if "answer" not in lowered and "final" not in lowered and not lowered.startswith("#"):
        return None
    cue = _ANNOUNCES.search(lowered)
    return cue.end() if cue and not _DISOWNS.search(lowered, 0, cue.start()) else None


def _first_box(sentence: str) -> int:
    """The last box, or the first of two that are offered with "or"."""
    last = sentence.rfind(BOX)
    return sentence.rfind(BOX, 0, last) + 1 if sentence.endswith(" or ", 0, last) else last + 1


def _in_context(claim: _Claim, sentence: str, *, listed: bool, reviewing: bool) -> _Claim:
    """A claim that is not announced, weighed by how its sentence opens and where it stands."""
    lowered = sentence.lower()
    concludes = bool(_CONCLUDES.match(lowered))
    aside = _ASIDE.match(lowered) or any(map(lowered.__contains__, _IRRELEVANT))
    stressed = claim.firmness > Firmness.PLAIN
    if (aside and not claim.asked) or (reviewing and not (stressed and (claim.asked or concludes))):
        return claim._replace(firmness=Firmness.ASIDE, overrides=Firmness.ASIDE)
    if claim.asked and stressed and not listed and (concludes or BOLD in sentence):
        return claim._replace(overrides=Firmness.ANNOUNCED)
    return claim._replace(overrides=Firmness.STRESSED) if concludes or claim.asked else claim


def _replaces(
    claim: _Claim, best: _Claim, sentence: str, question: Question, *, correcting: bool
) -> bool:
    if claim.firmness is Firmness.ASIDE:
        return best.firmness is Firmness.ASIDE
    aside = best.asked and best.firmness > Firmness.PLAIN and not claim.asked
    if aside and claim.firmness < Firmness.ANNOUNCED and question.is_about_another(sentence):
        return False
    if best.asked and claim.overrides is Firmness.PLAIN and question.is_retold(sentence):
        return False
    if correcting or claim.overrides >= best.firmness:
        return True
    # A number that the reply goes on to calculate with was a step.
    worked_on = rf"(?<![\d.]){best.value}(?: [a-z]+)? ?[-+*/] ?\d|[-+*/] ?{best.value} ?="
    return (
        best.firmness is Firmness.STRESSED
        and "=" in sentence
        and bool(re.search(worked_on, sentence))
    )


def _claim(
    sentence: str,
    question: Question,
    firmness: Firmness,
    before: _Claim | None,
    *,
    listed: bool = False,
) -> _Claim | None:
    """The number that one sentence is there to give."""
    held = question.last_holding(sentence)
    clause = main_clause(sentence[held:], whole=not held)
    bare = _unmarked(clause)
    bold = _unmarked(clause.partition(BOLD)[2].partition(UNBOLD)[0])
    previous = before.value if before else None
    opening = bool(held) or firmness is Firmness.ANNOUNCED
    stressed = main_number(bold, previous, question.is_given, opening=opening) if bold else None
    if stressed and question.is_given(stressed):
        stressed = None
    number = stressed or main_number(bare, previous, question.is_given, opening=opening)
    if held and not (number and (stressed or follows_verb(number)) and question.takes(number)):
        return _claim(sentence, question._replace(asked=()), firmness, before, listed=listed)
    if number is None:
        return None
    asked = bool(held)
    lead = sentence[:held]
    in_bold = stressed or lead.rfind(BOLD) > lead.rfind(UNBOLD)
    if (in_bold and not listed) or (asked and (not question.timed or _IN_THE_END.search(sentence))):
        firmness = max(firmness, Firmness.STRESSED)
    return _Claim(None if is_hedged(number, bare) else value_of(number), firmness, firmness, asked)


def _unmarked(text: str) -> str:
    return text.replace(BOLD, "").replace(UNBOLD, "").replace(BOX, "")
