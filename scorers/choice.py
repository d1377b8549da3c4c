"""Read which option a reply chooses.

An explicit "the answer is ..." outranks an option that merely opens or closes the reply, which
outranks a sentence that affirms one.
"""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric, outcome_of
from lm_eval_tasks.scorers.options import NONE, Letters, Mention, Options, without_markup
from lm_eval_tasks.scorers.thinking import answer_text

METRICS = (Metric("acc"), NO_ANSWER)
MAX_STATEMENTS = 200
WINDOW = 1000

# A base model that has answered goes on to invent the next example.
_RUN_ON = re.compile(r"\n[ \t]*------\s{0,20}(?:Context:|Problem:|Question:|\Z)")
# Without the separator these may also be a chat model's headings, so they end only an answer.
_HEADING = re.compile(r"\n(?:Context|Question|Problem|Q):")
_STATEMENT = re.compile(
    r"""
      \b(?: answer | (?:correct|right|best|final|the|my)\ (?:option|choice) )
        (?:,?\ (?:here|then|therefore|to\ (?:the|this)\ question),?)?
        (?: \ (?:is|(?:would|should|must|will)\ be)\b | ["']?\ ?[:=>\n] | \ [-–—] )
    | \\boxed\ ?\{ | <\|begin_of_box\|>
    | \bI(?:'ll|'d|\ will|\ would)?\ (?:choose|pick|select|go\ with)\b
    | (?P<retraction> \b(?:change|changing|revise|switch)\ my\ answer\ to\b
        | (?<!\w\ )\b(?:wait|actually|sorry|correction|on\ second\ thought)\b[\s,.:!—–-]{0,6}
          (?:no\b[\s,.:!—–-]{0,6})? (?:it's|it\ is|it\ (?:should|must)\ be|make\ (?:that|it))? )
    | (?P<subject> (?: \b(?:option|choice)\ \(? | \( | (?<![\w(]) ) (?-i:[A-Z]) \b
        (?= \)? (?:\ \(?\w{1,12}\)?)? \ (?:is|must\ be)\ (?:the\ )?(?:only\ )?
            (?:correct|right|answer|best\ answer) (?:\ answer|\ option|\ choice|\ one)?
            (?:\ ?[^\w\ ]|\Z|\ (?:because|since|as)\b) ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Words earlier in a sentence that keep it from being the model's own answer.
_SUPPOSING = re.compile(
    r"\b(?:if|whether|unless|suppos\w+|assum\w+|wrong|incorrect|tempting|each|every|might)\b",
    re.IGNORECASE,
)
_NO_WORDS = re.compile(r"(?:[\W_]|\b(?:and|or|also|the|final|correct|answer|is)\b)*", re.IGNORECASE)
_DENIAL = re.compile(r"\s*not\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z(])|\n+")


def grade_choice(reply: str, problem: Mapping[str, Any], *, cut_off: bool | None = None) -> Grade:
    """Grade a reply to a problem with `options` such as `A) True`, and its letter as `answer`."""
    letter = read_choice(reply, problem["options"], cut_off=cut_off)
    right = letter == problem["answer"]
    scores = {"acc": float(right), "no_answer": float(letter is None)}
    return Grade(scores, outcome_of(reply, answered=letter is not None, right=right), answer=letter)


def read_choice(reply: str, options: Sequence[str], *, cut_off: bool | None = None) -> str | None:
    """The letter that the reply settles on; None if it gives no answer, or two.

    `cut_off` says whether the reply hit its budget; if that is unknown, its ending has to tell.
    """
    own, *ran_on = _RUN_ON.split(answer_text(reply).lstrip(), maxsplit=1)
    text = without_markup(own).strip()
    known = Options(options)
    before, *after = _HEADING.split(text, maxsplit=1)
    letters = (after and _chosen(before.strip(), known, None)) or _chosen(
        text, known, None if ran_on else cut_off
    )
    return next(iter(letters)) if len(letters) == 1 else None


def _chosen(text: str, options: Options, cut_off: bool | None) -> Letters:
    letters = _stated(text, options)
    return _unannounced(text, options, cut_off) if letters is None else letters


def _stated(text: str, options: Options) -> Letters | None:
    """What the last "the answer is ..." names, with any rival stated in the same breath."""
    letters: Letters | None = None
    later, after_final, denied = len(text), False, NONE
    for cue in reversed(deque(_STATEMENT.finditer(text), maxlen=MAX_STATEMENTS)):
        lead_in = re.split(r"[.!?\n]", text[max(0, cue.start() - 200) : cue.start()])[-1]
        # "Since each other fails, the answer is B" is an answer; "If so, it would be B" is not.
        hypothetical = "would" in cue[0] or re.match(r"\W*(?:if|suppos|assum)", lead_in, re.I)
        if _SUPPOSING.search(lead_in if hypothetical else lead_in.rpartition(",")[2]):
            continue
        start = cue.start() if cue["subject"] else cue.end()
        window = text[start : start + WINDOW]
        if denial := _DENIAL.match(window):
            denied |= options.at_start(window[denial.end() :]).letters if letters is None else NONE
            continue
        mention = _announced(window, options, retraction=bool(cue["retraction"]))
        if not mention.letters:
            continue
        is_final = "final" in text[max(0, cue.start() - 6) : start].casefold()
        gap = text[start + mention.end : later][:WINDOW]
        if letters is not None and (after_final > is_final or not _NO_WORDS.fullmatch(gap)):
            break  # the model has changed its mind since
        letters = (letters or NONE) | mention.letters
        if cue["retraction"]:
            break
        later, after_final = cue.start(), is_final
    return None if letters is None else letters - denied


def _announced(window: str, options: Options, *, retraction: bool) -> Mention:
    """The option that follows the words which announce an answer."""
    mention = options.at_start(window)
    if retraction:  # "Actually, B." is one, but "Actually, B sits here" is not
        return mention if re.match(r"[ )]*(?:[.!\n]|\Z)", window[mention.end :]) else Mention()
    lines = window.split("\n")
    if (
        mention.letters == {"A"}
        and not lines[0].strip(" :")
        and {"A", "B"} <= options.listed(lines)
    ):
        return Mention()  # "... the correct answer:" and then a walk through all the options
    if mention.letters:
        return mention
    sentence = _SENTENCE_END.split(window.lstrip(" :\n"))[0]
    end = window.index(sentence) + len(sentence)
    return Mention(options.affirmed(sentence, announced=True), end)


def _unannounced(text: str, options: Options, cut_off: bool | None) -> Letters:
    lines = [line[:WINDOW] for line in map(str.strip, text.split("\n")) if line]
    if not lines:
        return NONE
    closing = options.alone(lines[-1])
    walked = options.listed(lines[:-1])
    if len(lines) == 2 and closing and (rival := options.alone(lines[0])):
        return rival | closing
    if walked and options.listed(lines[-1:]) - walked:
        closing = NONE  # the next step of a walk through the options
    if closing:
        return closing
    if len(options.listed(lines)) < 2 and (opening := options.opening(text[:WINDOW])):
        return opening
    if cut_off is None:
        cut_off = not re.search(r"[.!?]\W*\Z", text[-9:])
    # In a reply that is cut off, the sentences before the last are steps of its reasoning.
    last = _SENTENCE_END.split(text[-WINDOW:])[-1 if cut_off else -3 :]
    first = _SENTENCE_END.split(text[:WINDOW])[0]
    sentences = [*reversed(last), *([first] if "statement" in first else [])]
    return next(filter(None, map(options.affirmed, sentences)), NONE)
