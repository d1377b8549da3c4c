"""Read which option a reply chooses."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric, outcome_of
from lm_eval_tasks.scorers.options import Mention, Options, without_markup
from lm_eval_tasks.scorers.thinking import answer_text

METRICS = (Metric("acc"), NO_ANSWER)
MAX_STATEMENTS = 200
WINDOW = 1000

# A base model that has answered goes on to invent the next example.
_RUN_ON = re.compile(r"\n[ \t]*------\s{0,20}(?:Context:|Problem:|Question:|\Z)")
# Without the separator these may also be a chat model's headings, so they end only an answer.
_HEADING = re.compile(r"\n(?:Context|Question):")
_STATEMENT = re.compile(
    r"""(?<!wrong\ )(?<!incorrect\ )(?<!not\ the\ )
    (?: \b(?: answer | conclusion | (?:correct|right|best|final|the|my)\ (?:option|choice) )
          (?:\ (?:here|then|therefore|to\ (?:the|this)\ question))?
          (?: \ (?:is|(?:would|should|must|will)\ be)\b | ["']?\ ?[:=>\n] | \ [-–—] )
      | \\boxed\ ?\{
      | \b(?:I|we)(?:'ll|'d|\ will|\ would)?\ (?:choose|pick|select|go\ with)\b
      | (?P<retraction> \b(?:change|changing|revise|switch)\ my\ answer\ to\b
        | \b(?:wait|actually|sorry|correction|on\ second\ thought)\b[\s,.:!—–-]{0,6}
          (?:no\b[\s,.:!—–-]{0,6})? (?:it's|it\ is|it\ (?:should|must)\ be|make\ (?:that|it))? )
    )
    | (?P<subject> (?=(?:\b(?:option|choice)\ )?\(?\b(?-i:[A-Z])\)?(?:\ \w{1,12})?
          \ (?:is|must\ be)\ (?:the\ )?(?:only\ )?(?:correct|right|answer|best)\b)
          (?:option\ |choice\ )?.)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NO_WORDS = re.compile(r"(?:[\W_]|\b(?:and|or|also|the|final|correct|answer|is)\b)*", re.IGNORECASE)
_DENIAL = re.compile(r"\s*not\b", re.IGNORECASE)


def grade_choice(reply: str, problem: Mapping[str, Any]) -> Grade:
    """Grade a reply to a problem with `options` such as `A) True`, and its letter as `answer`."""
    letter = read_choice(reply, problem["options"])
    right = letter == problem["answer"]
    scores = {"acc": float(right), "no_answer": float(letter is None)}
    return Grade(scores, outcome_of(reply, answered=letter is not None, right=right))


def read_choice(reply: str, options: Sequence[str]) -> str | None:
    """The letter that the reply settles on; None if it gives no answer, or two."""
    text = without_markup(_RUN_ON.split(answer_text(reply).lstrip(), maxsplit=1)[0]).strip()
    known = Options(options)
    before, *after = _HEADING.split(text, maxsplit=1)
    letters = (after and _chosen(before, known)) or _chosen(text, known)
    return next(iter(letters)) if len(letters) == 1 else None


def _chosen(text: str, options: Options) -> frozenset[str]:
    letters = _stated(text, options)
    return _unannounced(text, options) if letters is None else letters


def _stated(text: str, options: Options) -> frozenset[str] | None:
    """What the last "the answer is ..." names, with any rival stated in the same breath."""
    letters: frozenset[str] | None = None
    later, after_final = len(text), False
    denied: frozenset[str] = frozenset()
    for cue in reversed(deque(_STATEMENT.finditer(text), maxlen=MAX_STATEMENTS)):
        start = cue.start() if cue["subject"] else cue.end()
        window = text[start : start + WINDOW]
        if (denial := _DENIAL.match(window)) and letters is None:
            denied |= options.at_start(window[denial.end() :]).letters
            continue
        mention = options.at_start(window)
        if not mention.letters or (cue["retraction"] and not _ends_sentence(window, mention)):
            continue
        gap = text[start + mention.end : later][:WINDOW]
        if letters is not None and not _NO_WORDS.fullmatch(gap):
            break  # the model said something in between, so it has changed its mind
        is_final = "final" in text[max(0, cue.start() - 6) : start].casefold()
        if after_final and not is_final:
            break
        letters = (letters or frozenset()) | mention.letters
        if cue["retraction"]:
            break
        later, after_final = cue.start(), is_final
    return None if letters is None else letters - denied


def _ends_sentence(text: str, mention: Mention) -> bool:
    return bool(re.match(r"[ )]*(?:[.!\n]|\Z)", text[mention.end :]))


def _unannounced(text: str, options: Options) -> frozenset[str]:
    """A reply that just opens or closes with an option, or whose last sentence affirms one."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if not lines:
        return frozenset()
    if len(lines) > 1 and len(options.listed(lines[:MAX_STATEMENTS] + lines[-MAX_STATEMENTS:])) > 1:
        # It walks through the options, so a line that starts with one is not a choice.
        last = lines[-1][:WINDOW]
        if options.listed([last]):
            return options.alone(last) if options.listed(lines[:-1]) >= options.all else frozenset()
        return options.alone(last) or options.affirmed(last)
    if len(lines) == 2 and all(alone := [options.alone(line[:WINDOW]) for line in lines]):
        return alone[0] | alone[1]
    return (
        options.alone(lines[-1][:WINDOW])
        or options.at_start(text[:WINDOW]).letters
        or options.affirmed(lines[-1][-WINDOW:])
    )
