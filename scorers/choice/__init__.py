"""Read which option a reply chooses.

An explicit "the answer is ..." outranks an option that merely opens or closes the reply, which
outranks a sentence that concludes on one, or affirms it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.choice.conclusions import (
    STARTS_WALK,
    closed_on,
    concluded,
    displayed,
    endorsed,
)
from lm_eval_tasks.scorers.choice.options import (
    BOX,
    NONE,
    SENTENCE_END,
    Letters,
    Mention,
    Options,
    without_markup,
)
from lm_eval_tasks.scorers.grades import NO_ANSWER, WITHHELD, Grade, Metric, outcome_of
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.text.keywords import keyword_starts
from lm_eval_tasks.text.run_on import openings

METRICS = (Metric("acc"), NO_ANSWER)
MAX_STATEMENTS = 200
WINDOW = 1000
MAX_LINES = 200
MAX_SUBJECT = 300

_KEYWORDS = (
    b"answer", b"ans:", b"final:", b"option", b"choice", BOX.encode(), b"choose",
    b"pick", b"select", b"go with", b"wait", b"actually", b"sorry", b"correction", b"on second",
    b"is the ", b"is correct", b"is right", b"must be",
)  # fmt: skip
# Every branch starts with one of the keywords.
_STATEMENT = re.compile(
    r"""
      (?P<revision> (?<=\bmy\ )answer\ to\b (?!\ th) )
    | \b(?: answer | ans(?=:) | (?<![^\n])final(?=:)
        | (?:(?<=\bcorrect\ )|(?<=\bright\ )|(?<=\bbest\ )|(?<=\bfinal\ )|(?<=\bthe\ )|(?<=\bmy\ )
            |(?<=")(?=\w+":)) (?:option|choice) )
        (?:,?\ (?:here|then|therefore|to\ (?:the|this)\ question),?)?
        (?: \ (?:is|remains|(?:would|should|must|will|(?:has|seems|appears)\ to)\ be)\b
        | ["']?\ ?[:=>\]\n→⇒–—] | \ [-‑] )
    | \x03\ ?\{?  # BOX
    | (?:(?<=\bI\ )|(?<=\bI'll\ )|(?<=\bI'd\ )|(?<=\bI\ will\ )|(?<=\bI\ would\ ))
        (?:choose|pick|select|go\ with)\b
    | (?P<retraction>
        (?<!\w\ )\b(?:wait|actually|sorry|correction|on\ second\ thought)\b[\s,.:!—–-]{0,6}
        (?:no\b[\s,.:!—–-]{0,6})? (?:it's|it\ is|it\ (?:should|must)\ be|make\ (?:that|it))? )
    | (?P<predicate> (?<=\ ) (?:is|must\ be)\ (?:the\ )?(?:only\ )?
        (?:correct|right|answer|best(?=\ [aoc])) (?:\ answer|\ option|\ choice|\ one)?
        (?=\ ?[^\w\ ]|\Z|\ (?:because|since|as)\b) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_DOUBTS = (b"wait,", b"wait.", b"wait ", b"actually,", b"on second", b"correction:", b"a mistake")
_NONE_FITS = re.compile(r"\W*(?:that )?(?:none|neither|all) of\b", re.IGNORECASE)
# Words earlier in a sentence that keep it from being the model's own answer.
_SUPPOSING = re.compile(
    r"\b(?:if|whether|unless|suppos\w+|assum\w+|wrong|incorrect|tempting|each|every|might"
    r"|at first)\b|\b(?:competing|rival|common|naive|(?:next|second)[- ]best) \Z",
    re.IGNORECASE,
)
_NO_WORDS = re.compile(
    r"(?:[\W_]|\b(?:and|or|also|the|my|final|correct|right|best|answer|is)\b)*", re.IGNORECASE
)
_DENIAL = re.compile(r"\s*not\b(?! enough)", re.IGNORECASE)
_INSTEAD = re.compile(r"[,;]? (?:but(?: rather)?|it is|it's) ")


def grade_choice(reply: str, problem: Mapping[str, Any], *, cut_off: bool | None = None) -> Grade:
    """Grade a reply to a problem with `options` such as `A) True`, and its letter as `answer`.

    `cut_off` says whether a reply that is a bare string hit its budget.
    """
    letter = read_choice(Reply.of(reply, cut_off), problem["options"])
    gold = str(problem["answer"]).strip().upper()
    if problem["answer"] != WITHHELD and gold not in {option[0] for option in problem["options"]}:
        raise LogicError(f"the problem's answer {problem['answer']!r:.60} is no option's letter")
    right = letter == gold
    scores = {"acc": float(right), "no_answer": float(letter is None)}
    return Grade(scores, outcome_of(reply, answered=letter is not None, right=right), answer=letter)


def read_choice(reply: str, options: Sequence[str]) -> str | None:
    """The letter that the reply settles on; None if it gives no answer, or two.

    A `Reply` knows whether it hit its budget. For a bare string, its last words have to tell.
    """
    if any(reply == option[0] for option in options):  # as a solver gives it: no prose to read
        return str(reply)
    answer = answer_text(reply).lstrip()
    ran_on = next((o.start for o in openings(answer) if o.certain and o.start), None)
    text = without_markup(answer[:ran_on]).strip()
    known = _options(tuple(options))
    # Without a ruler these may also be a chat model's headings, so they end only an answer.
    heading = next((o.start for o in openings(text) if o.heading and o.bare and o.start), None)
    own = Reply(text, finish="unknown" if ran_on else Reply.of(reply).finish)
    letters = (heading and _chosen(Reply(text[:heading].strip()), known)) or _chosen(own, known)
    return next(iter(letters)) if len(letters) == 1 else None


_options = lru_cache(maxsize=1024)(Options)


def _chosen(text: Reply, options: Options) -> Letters:
    letters = _stated(text, options)
    # What a model concludes after "Wait," replaces what it had announced before.
    doubt = next(iter(keyword_starts(text, _DOUBTS)), None)
    if doubt is not None and _stated(text[doubt:], options) is None:
        unfinished = _is_cut(text)
        if revised := concluded(_lines(text[doubt:]), options, cut_off=unfinished):
            return revised
        if letters is None and unfinished:
            return _unannounced(text, options, settled=False)
    return _unannounced(text, options) if letters is None else letters


def _is_cut(text: Reply) -> bool:
    return not re.search(r"[.!?)]\W*\Z", text[-9:]) if text.cut_off is None else text.cut_off


def _lines(text: str) -> list[str]:
    """The lines that are not blank. Of a long one only the ends can hold an answer."""
    return [
        line if len(line) <= 2 * WINDOW else f"{line[:WINDOW]} {line[-WINDOW:]}"
        for line in text.split("\n")
        if line
    ]


def _stated(text: str, options: Options) -> Letters | None:
    """What the last "the answer is ..." names, with any rival stated in the same breath."""
    letters: Letters | None = None
    later, after_final, denied = len(text), False, NONE
    cues = (_STATEMENT.match(text, start) for start in keyword_starts(text, _KEYWORDS))
    for cue in islice(filter(None, cues), MAX_STATEMENTS):
        lead_in = re.split(r"[.!?\n]", text[max(0, cue.start() - 200) : cue.start()])[-1]
        # "Since each other fails, the answer is B" is an answer; "If so, it would be B" is not.
        hypothetical = "would" in lead_in[-6:] + cue[0] or re.match(
            r"\W*(?:if|suppos|assum)", lead_in, re.I
        )
        if _SUPPOSING.search(lead_in if hypothetical else lead_in.rpartition(",")[2]):
            continue
        retraction = bool(cue["retraction"] or cue["revision"])
        window = text[cue.end() : cue.end() + WINDOW]
        start = cue.start()
        if cue["predicate"]:
            start, mention = _subject(text, start, options)
        elif denial := _DENIAL.match(window):
            wrong = options.at_start(window[denial.end() :])
            denied |= wrong.letters if letters is None else NONE
            instead = wrong.letters and _INSTEAD.match(window, denial.end() + wrong.end)
            mention = options.at_start(window[instead.end() :]) if instead else Mention()
        else:
            mention = _announced(window, options, retraction=retraction)
            if letters is None and not (mention.letters or retraction) and _NONE_FITS.match(window):
                return NONE
            walks = window.lstrip(":").startswith("\n") and STARTS_WALK.search(lead_in + cue[0])
            if walks and mention.letters == {"A"}:
                continue
        if not mention.letters:
            continue
        is_final = "final" in text[max(0, cue.start() - 6) : cue.end()].casefold()
        gap = text[cue.end() + mention.end : later][:WINDOW]
        if letters is not None and (after_final > is_final or not _NO_WORDS.fullmatch(gap)):
            break  # the model has changed its mind since
        letters = (letters or NONE) | mention.letters
        if retraction:
            break
        later, after_final = start, is_final
    return None if letters is None else letters - denied


def _subject(text: str, verb: int, options: Options) -> tuple[int, Mention]:
    """Where the option before "is correct" starts, and which it is."""
    line = text[max(0, verb - MAX_SUBJECT) : verb].rpartition("\n")[2]
    for label in options.labels(line)[-1:]:
        if label.form != "verdict" and re.fullmatch(r"\)?(?: \(?\w{1,12}\)?)? ", line[label.end :]):
            return verb - len(line) + label.start, Mention(label.letters)
    return verb, Mention()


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
    sentence = SENTENCE_END.split(window.lstrip(" :\n"), maxsplit=1)[0]
    end = window.index(sentence) + len(sentence)
    return Mention(options.affirmed(sentence, announced=True), end)


def _unannounced(text: Reply, options: Options, *, settled: bool = True) -> Letters:
    """`settled` is false if the reply breaks off while it doubts what it had concluded."""
    lines = _lines(text)
    if not lines:
        return NONE
    numbers_a_step = len(lines) > 1 and re.fullmatch(r"\d+[.)]", lines[-1])
    closing = NONE if numbers_a_step else options.alone(lines[-1])
    walked = options.listed(lines[:-1])
    if len(lines) == 2 and closing and (rival := options.alone(lines[0])):
        return rival | closing
    if walked and options.listed(lines[-1:]) - walked:
        closing = NONE  # the next step of a walk through the options
    if closing == {"A"} and len(lines) > 1 and options.listed(lines[-1:]):
        walks = STARTS_WALK.search(lines[-2]) if text.cut_off is None else text.cut_off
        closing = NONE if walks else closing  # its first step
    if closing:
        return closing
    if len(walked | options.listed(lines[-1:])) < 2 and (opening := options.opening(text[:WINDOW])):
        return opening
    cut_off, recent = _is_cut(text), lines[-MAX_LINES:]
    if settled and (found := concluded(recent, options, cut_off=cut_off)) is not None:
        return found
    if found := endorsed(recent, options):
        return found
    # In a reply that is cut off, the sentences before the last are steps of its reasoning.
    last = SENTENCE_END.split(text[-WINDOW:])[-1 if cut_off else -3 :]
    first = SENTENCE_END.split(text[:WINDOW], maxsplit=1)[0]
    sentences = [*reversed(last), *([first] if "statement" in first else [])]
    affirmed = next(filter(None, map(options.affirmed, sentences)), NONE)
    if affirmed or not settled:
        return affirmed
    shown = displayed(lines, options, cut_off=cut_off)
    return shown if shown or cut_off else closed_on(recent, options)
