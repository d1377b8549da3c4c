"""Find the option that a reply concludes on without calling it the answer.

"So the one that cannot be true is C) ..." may stand anywhere, since an explanation often follows.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lm_eval_tasks.scorers.choice.options import (
    ABOUT_A_PART,
    NONE,
    SENTENCE_END,
    Label,
    Letters,
    Options,
    is_denied,
    without_quotes,
)

MAX_LABELS = 200
MAX_LEAD = 500

STARTS_WALK = re.compile(
    r"\b(?:options|choices|(?:each|every) (?:option|choice|one)"
    r"|(?:find|determine|identify) the \w* ?(?:answer|option))\b(?!.*\b(?:is|leaves)\b)",
    re.IGNORECASE,
)
_LINKS = re.compile(
    r"(?:\b(?:is|be|remains|leaves|leaves us with|gives|matches|corresponds to)"
    r"(?: (?:only|therefore|thus|clearly|definitely|indeed))?[ :]*|:\s*)\Z"
)
# Enough for the words that close a finished reply.
_SUMS_UP = re.compile(
    r"(?:\b(?:in short|in summary|by elimination|\Acorrect)[,:]?|[→⇒∴]|\bexception is"
    r"|\b(?:i|we)(?:'d| would| will)? (?:say|answer|choose|select|pick)|\bgoing with) \Z"
)
_INFERS = re.compile(
    r"\W*(?:so|thus|hence|therefore|consequently|based on|in conclusion|conclusion|verdict)\b"
    r"|.*\b(?:the only|the one|leaves|conclude)\b"
)
_ABOUT_STATEMENT = re.compile(
    r"\bthe (?:(?:(?:given|above|final|original) )?(?:statement|conclusion)|claim(?= it)"
    r"|(?:whole|entire|overall) (?:statement|conclusion|claim|conditional|\w+junction))"
    r"(?: it| above)?,? (?:is|must be)(?: therefore| thus| indeed)?[ :]*\Z"
    r"|\A\W*(?:final )?(?:verdict|conclusion)\W*\Z"
)
_REASON = re.compile(r"\A\W*(?:since|because|as|given)\b[^,]*, ")
_ABOUT_OPTIONS = re.compile(r"\b(?:option|choice|answer|statement|one)\b")
_SUPPOSES = re.compile(
    r"\W*(?:if|unless|otherwise|whether)\b(?!.*, (?:then )?the (?:only|one) )"
    r"|.*(?:\b(?:suppos|assum|tempt|let's|let us|let me|would|might|example|such as"
    r"|whether|(?:first|second|next|last) (?:option|choice))|\b(?:or|and)\W*\Z)"
)
_DISMISSES = re.compile(
    r"\b(?:eliminat|rules? out|ruled out|exclud|discard|reject|wrong|incorrect|(?:an)?other )"
)
_FINDS_FAULT = re.compile(r"\b(?:violat|break|fail|contradict|conflict)")
_GIVES_UP = re.compile(
    r"\b(?:[Nn]one of|[Aa]ll(?: of)?) (?:the |these )?(?:given |five )?(?:above|options|choices)\b"
    r"(?! (?:except|but)\b)"
    r"|\b(?:Therefore|So|Thus|Hence), (?:both |the only )?options\b(?!.*(?:wrong|incorrect|elimin))"
)
_ENDS = re.compile(r"[ )\"'”]*(?:[.!:]|\Z)|,? (?:because|since|as|which|overall)\b")
_HOLDS = re.compile(
    r"[ .)\"”]*(?:(?:must|could|can|has to) be (?:true|the case)|is (?:necessarily )?true"
    r"|must (?:hold|follow)|holds|follows|is the only \w+)\W*\Z"
)
_IN_BRACKETS = re.compile(r"[(\[](?:(?i:option|choice) )?[A-Z][)\]]\W*\Z")
_FOLLOWS = re.compile(r"\W*this means\b|.*(?:\btherefore|, then)\b")
_CONDITION = re.compile(r"\b(?:if|when|since|because|given)\b[^,]*,")
_OPEN = re.compile(r"\b(?:if|or|either|try|check|consider|test|impossible|false|out)\b")
_DASH = re.compile(r"(?<=[a-z.]) [–—] ")
_ENDORSES = re.compile(
    r"\b(?:This|That) is the (?:only )?(?:correct |right )(?:answer|option|choice)"
)


def concluded(lines: Sequence[str], options: Options, *, cut_off: bool) -> Letters | None:
    """The options of the last conclusion, if there is one; no options if it is taken back."""
    for place, label in islice(_labels(lines, options), MAX_LABELS):
        if _concludes(lines, place, label, options, cut_off=cut_off):
            later = "\n".join([lines[place][label.end :], *lines[place + 1 :]])
            return NONE if _GIVES_UP.search(later) else label.letters
    return None


def endorsed(lines: Sequence[str], options: Options) -> Letters:
    """The options of which a walk through them says "This is the correct answer"."""
    found = NONE
    for place, line in enumerate(lines):
        if " is the " in line and _ENDORSES.search(line):
            found |= options.listed([line]) or options.listed(lines[max(0, place - 1) : place])
    return found


def displayed(lines: Sequence[str], options: Options, *, cut_off: bool) -> Letters:
    """An option on a line of its own that is no step of a walk through the options."""
    if first := options.alone(lines[0]):
        starts_list = options.head(lines[0]) and (first == {"A"} or options.listed(lines[1:2]))
        return first if not starts_list or first <= options.listed(lines[1:]) else NONE
    places = [] if cut_off else [place for place, line in enumerate(lines) if options.head(line)]
    if len(places) != 1 or not (place := places[0]) or STARTS_WALK.search(lines[place - 1]):
        return NONE
    after = " ".join(lines[place : place + 2]).lower()
    if _FINDS_FAULT.search(after) or _DISMISSES.search(after):
        return NONE
    return options.alone(_DASH.split(lines[place])[0])


def closed_on(lines: Sequence[str], options: Options) -> Letters:
    """The option that a finished reply's last sentence infers, unless others were inferred too.

    "So Ivo is third (option D)." or "So if Ada is last, then B) Bruno is second must be true."
    """
    if not _inferred(SENTENCE_END.split(lines[-1])[-1], options):
        return NONE
    sentences = SENTENCE_END.split("\n".join(lines))[-MAX_LABELS:]
    return NONE.union(*(_inferred(sentence, options) for sentence in sentences))


def _inferred(sentence: str, options: Options) -> Letters:
    if "?" in sentence or not any(cue.match(sentence.lower()) for cue in (_INFERS, _FOLLOWS)):
        return NONE
    labels = [label for label in options.labels(sentence) if label.form != "bare"]
    if len(labels) != 1 or (label := labels[0]).form == "verdict":
        return NONE
    if bracket := _IN_BRACKETS.search(sentence):
        start = bracket.start()
    elif _HOLDS.match(sentence, label.end):
        start = label.start
    else:
        return NONE
    # The condition is the question's own. A denial may rule the option out, or answer a CANNOT.
    claim = _CONDITION.sub("", sentence[:start].lower())
    doubts = (_SUPPOSES.match, _DISMISSES.search, _FINDS_FAULT.search, _OPEN.search, is_denied)
    return NONE if any(doubt(claim) for doubt in doubts) else label.letters


def _labels(lines: Sequence[str], options: Options) -> Iterator[tuple[int, Label]]:
    """From the last. What a walk says under one option's letter is about that option alone."""
    for place in reversed(range(len(lines))):
        line = lines[place]
        if options.head(line):
            heads_list = options.listed(lines[place + 1 : place + 2])
            labels = [] if heads_list or not options.alone(line) else options.labels(line)[:1]
        else:
            labels = options.labels(line)
        yield from ((place, label) for label in reversed(labels))


def _concludes(
    lines: Sequence[str], place: int, label: Label, options: Options, *, cut_off: bool
) -> bool:
    line = lines[place]
    lead, rest = line[: label.start], line[label.end :]
    if place and not any(map(str.isalpha, lead)):
        lead = lines[place - 1]
        if not lead.endswith((":", " is")) or options.head(lead):
            return False
    lead = SENTENCE_END.split(without_quotes(lead))[-1][-MAX_LEAD:].lower()
    if label.form == "verdict":  # "Since we are not told whether ..., it is" supposes nothing
        lead = _REASON.sub("", lead)
    ends = bool(_ENDS.match(rest))
    clause = lead[max(lead.rfind(", the "), lead.rfind("leaves"), 0) :]
    closes = place == len(lines) - 1 and not cut_off and not any(map(str.isalnum, rest))
    if closes and label.form != "verdict" and _sums_up(lead, label):
        return "?" not in rest
    if _SUPPOSES.match(lead) or _DISMISSES.search(clause) or "?" in rest[:2]:
        return False
    if label.form == "verdict":
        about = _ABOUT_STATEMENT.search(lead) and not ABOUT_A_PART.search(lead)
        return bool(about) and ends and not cut_off and not is_denied(lead)
    if _FINDS_FAULT.search(clause) and not closes:
        return False  # a step of an elimination
    infers = bool(_INFERS.match(lead))
    if not _LINKS.search(lead):
        return infers and ends and label.form == "words" and not lead.endswith("not ")
    if is_denied(lead) or (lead.rstrip().endswith(":") and re.search(r"options|each", lead[-30:])):
        return False
    if label.form == "bare":
        return infers and ends and bool(_ABOUT_OPTIONS.search(lead))
    if not (ends or line.endswith(")", 0, label.end)):
        return False
    return infers or closes or bool(_ABOUT_OPTIONS.search(lead) and re.search(r"\bis\W*\Z", lead))


def _sums_up(lead: str, label: Label) -> bool:
    words = _SUMS_UP.search(lead)
    if not words or re.search(r"\b(?:if|suppose|assume)\b", lead):
        return False
    return label.form != "bare" or words[0][0] not in "→⇒"  # "A → B" is a rule
