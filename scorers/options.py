"""Recognise a question's options in text, by their letters or by their own words."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Letters = frozenset[str]
NONE: Letters = frozenset()


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_MARKUP = _pattern(
    r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm))\b | \\[()\[\]] | [*`$\r] | \b_+ | (?<!_)_+\b"
)
_LEAD = _pattern(
    r"""(?: \\boxed | [^\w.?] | (?:therefore|thus|then|clearly|indeed|definitely|likely|probably
    |most|actually|either|both|option|choice|letter)s?\b ){0,30}"""
)
_LETTER = re.compile(r"([A-Za-z])(?![\w'’]|-\w|\.\w)([)\]}]*)")
_LETTER_TO_WORDS = re.compile(r"[ .:(–—-]*")
# What may follow a bare "A" for it to be an option and not the article.
_AFTER_LETTER = _pattern(r"\ +(?:is|must\ be|because|since|as|and|or|but|not|seems)\b")
_REASON = r"(?:because|since|as|given|based|which|according)\b"
_AFTER_WORDS = _pattern(
    rf"""["'”’)\]}}]* (?: \ *(?:\Z|[.!\n(<]|[–—-]\ ) | [,;:]?\ (?:{_REASON}|but\b|lives\b) )"""
)
_RIVAL = _pattern(r"""[ .)\]}"']* (?: ,?\ ?(?:and/or|or|and|&|/)(?:\ maybe|\ possibly)? | , )""")
# "B, and C is wrong" is one answer, while "B and C are right" is two.
_DISMISSED = _pattern(
    r"(?:,?\ (?:and\ )?\(?[A-F]\)?)* \ (?:is|would|cannot|fails?|are\ (?:wrong|not|in))"
)
_HEAD = re.compile(r"[-\s(]*(?:Option \(?([A-Z])\b|([A-Z])[).:])")
_AFFIRMS = _pattern(
    r"\b(?:is|be|it's|so|thus|hence|therefore|leaves|corresponds\ to|conclusion:)(?!\w),?"
)
_FITS = _pattern(
    r"""\b(?:only|so|thus|hence|therefore),?\ (?:option\ |choice\ |\()\(?(?-i:([A-Z]))\)?
    \ (?:satisfies|works|fits|remains|is\ (?:the\ )?(?:one|only|possible|valid|consistent))"""
)
_SUPPOSED = _pattern(r"\b(?:if|whether|unless|suppose|assume|check|consider|decide)\b | \?")
_DENIED = _pattern(r"\b(?:not?|nothing|none|never|neither|cannot|lacks?|might|may|claims?)\b | n't")
# "The one that cannot be true is C" denies nothing of C.
_SINGLES_OUT = _pattern(r"\bthe\ (?:only\ )?(?:one|option|choice)\ that\b")
_CONCLUDES = _pattern(
    r"\W*(?:so|thus|hence|therefore|it)\b | .*\b(?:option|statement|conclusion)\b"
)
_CANNOT_TELL = _pattern(
    r"""\b(?: (?:cannot|impossible\ to)\ (?:be\ )?determined? | (?:uncertain|unknown)\ whether
    | not\ enough\ information )\b .* \.\Z"""
)
_UNDECIDED = (
    "uncertain", "unknown", "undetermined", "cannot be determined", "it cannot be determined",
)  # fmt: skip
_VERDICTS = frozenset({"true", "false", *_UNDECIDED})


def without_markup(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text.replace("：", ": ")))


class Mention(NamedTuple):
    letters: Letters = NONE
    """More than one when the text hedges, as in "A or B"."""
    end: int = 0


class Options:
    def __init__(self, options: Sequence[str]) -> None:
        self._letters = frozenset(option[0] for option in options)
        phrases = []
        for option in options:
            words = without_markup(option[2:]).strip().rstrip(".").lower()
            phrases += [(p, option[0]) for p in (_UNDECIDED if words in _UNDECIDED else [words])]
        self._phrases = sorted(phrases, key=lambda phrase: -len(phrase[0]))

    def at_start(self, text: str) -> Mention:
        """The option that the text starts with."""
        mention = self._one(text, 0)
        if mention.letters and (rival := _RIVAL.match(text, mention.end)):
            other = self._one(text, rival.end())
            if other.letters and not _DISMISSED.match(text, other.end):
                return Mention(mention.letters | other.letters, other.end)
        return mention

    def alone(self, line: str) -> Letters:
        mention = self.at_start(line)
        return NONE if re.search(r"\w|\?", line[mention.end :]) else mention.letters

    def opening(self, text: str) -> Letters:
        """An option given as the answer at once, and not as the subject of "A is impossible"."""
        mention = self.at_start(text)
        discussed = re.match(rf"\)? (?!{_REASON})[a-z]", text[mention.end :])
        return NONE if discussed else mention.letters

    def listed(self, lines: Iterable[str]) -> Letters:
        """The letters that head these lines, as in `B) ...` or `Option B: ...`."""
        heads = (_HEAD.match(line, 0, 40) for line in lines)
        return frozenset(head[1] or head[2] for head in heads if head) & self._letters

    def affirmed(self, sentence: str, *, announced: bool = False) -> Letters:
        """The option that a sentence such as "So the statement is false." states as a fact."""
        sentence = re.sub(r'["“][^"“”]{20,}["”]|["“][^"“”]* [^"“”]*["”](?= is)', "it", sentence)
        if _CANNOT_TELL.search(sentence):
            return frozenset(letter for phrase, letter in self._phrases if phrase in _UNDECIDED)
        whole = re.search(r"[.!)}]\W*\Z", sentence) or re.search("statement|conclusion", sentence)
        if not whole or _SUPPOSED.search(sentence):
            return NONE
        if not (announced or _CONCLUDES.match(sentence)):  # "House 3 is Peter." is just a step
            return NONE
        letters = frozenset(fit[1] for fit in _FITS.finditer(sentence)) & self._letters
        for verb in _AFFIRMS.finditer(sentence):
            mention = self.at_start(sentence[verb.end() :])
            rest = sentence[verb.end() + mention.end :]
            clause = sentence[: verb.end()].rpartition(", ")[2]
            if mention.letters and (_SINGLES_OUT.search(clause) or not _DENIED.search(clause)):
                if re.match(rf"[^\w]*\Z|,? {_REASON}", rest):
                    return letters | mention.letters
                if (label := self.alone(rest)) and rest.startswith(" ("):  # "False (B)"
                    return letters | mention.letters | label
        return letters

    def _one(self, text: str, start: int) -> Mention:
        lead = _LEAD.match(text, start)
        assert lead, "it matches the empty string"
        # An option's own words may begin with what looks like a lead-in, such as "either".
        words = self._words(text, len(text) - len(text[start:].lstrip(" :\n")))
        if not words.letters:
            words = self._words(text, lead.end())
        letter = self._letter(text, lead.end())
        return words if words.letters and words.end > letter.end else letter

    def _words(self, text: str, start: int) -> Mention:
        found = Mention()
        for phrase, letter in self._phrases:
            end = start + len(phrase)
            if end < found.end:
                break
            if text[start:end].lower() == phrase and _ends_at(phrase, text, end):
                found = Mention(found.letters | {letter}, end)
        return found

    def _letter(self, text: str, start: int) -> Mention:
        match = _LETTER.match(text, start)
        if not match or (letter := match[1].upper()) not in self._letters:
            return Mention()
        gap = _LETTER_TO_WORDS.match(text, match.end())
        assert gap, "it matches the empty string"
        words = self._words(text, gap.end())
        if letter in words.letters:
            return Mention(frozenset(letter), words.end)
        runs_on = not match[2] and re.match(r" +\w", text[match.end() :])
        could_be_a_word = match[1] == "A" or match[1].islower()
        labelled = text[:start].lower().endswith(("option ", "choice "))
        if runs_on and could_be_a_word and not (labelled or _AFTER_LETTER.match(text, match.end())):
            return Mention()
        if words.letters and gap[0] != ". ":  # "A) False" names two options
            return Mention(words.letters | {letter}, words.end)
        return Mention(frozenset(letter), match.end())


def _ends_at(phrase: str, text: str, end: int) -> bool:
    """Whether an option's words end here. "Kim, Lee" is not "Kim, Lee, Max"."""
    if _AFTER_WORDS.match(text, end):
        return True
    return phrase in _VERDICTS and bool(_RIVAL.match(text, end) or text[end : end + 1] in ";:")
