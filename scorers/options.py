"""Recognise a question's options in text, by their letters or by their own words."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MARKUP = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm))\b|\\[()\[\]]|[*`$\r]|\b_+|(?<!_)_+\b")
_LEAD = re.compile(
    r"""(?:[\s:"'“‘{\[(#>=–—-]|\\boxed|(?:therefore|thus|then|clearly|indeed|definitely|likely|
    probably|most|actually|either|both|option|choice|letter)s?\b,?){0,30}""",
    re.IGNORECASE | re.VERBOSE,
)
_LETTER = re.compile(r"([A-Za-z])(?![\w'’]|-\w|\.\w)([)\]}]*)")
# What may follow a bare "A" for it to be an option and not the article.
_AFTER_LETTER = re.compile(r" +(?:is|must be|because|since|as|and|or|but|not|seems)\b", re.I)
_AFTER_WORDS = re.compile(
    r"""["'”’)\]}]*(?:\ *(?:\Z|[.!\n(<]|[–—-]\ )
    |[,;:]?\ (?:because|since|as|given|based|which|but)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_RIVAL = re.compile(
    r"""[ .)\]}"']*(?:,? ?(?:and/or|or|and|&|/)(?: maybe| possibly| perhaps)?|,)""", re.I
)
_UNDECIDED = (
    "uncertain", "unknown", "undetermined", "cannot be determined", "it cannot be determined",
)  # fmt: skip
_VERDICTS = frozenset({"true", "false", *_UNDECIDED})
_DOUBT = re.compile(
    r"\b(?:not|no|never|neither|cannot|if|whether|unless|might|may|wrong|incorrect|out|"
    r"eliminat\w+|violat\w+|check|consider|suppose|assume)\b|n't|\?",
    re.IGNORECASE,
)


def without_markup(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text))


class Mention(NamedTuple):
    letters: frozenset[str] = frozenset()
    """More than one when the text hedges, as in "A or B"."""
    end: int = 0


class Options:
    def __init__(self, options: Sequence[str]) -> None:
        self.all = frozenset(option[0] for option in options)
        phrases = []
        for option in options:
            words = without_markup(option[2:]).strip().rstrip(".").lower()
            phrases += [(p, option[0]) for p in (_UNDECIDED if words in _UNDECIDED else [words])]
        self._phrases = sorted(phrases, key=lambda phrase: -len(phrase[0]))

    def at_start(self, text: str) -> Mention:
        """The option that the text opens with."""
        mention = self._one(text, 0)
        if mention.letters and (rival := _RIVAL.match(text, mention.end)):
            other = self._one(text, rival.end())
            # "B, and C is wrong" is one answer; "B and C are right" is two.
            if other.letters and not re.match(r" (?:is|would|cannot|fails)\b", text[other.end :]):
                return Mention(mention.letters | other.letters, other.end)
        return mention

    def alone(self, line: str) -> frozenset[str]:
        mention = self.at_start(line)
        return frozenset() if re.search(r"\w|\?", line[mention.end :]) else mention.letters

    def listed(self, lines: Iterable[str]) -> frozenset[str]:
        """The letters that head these lines, as in `B) ...` or `Option B: ...`."""
        heads = (
            re.match(r"[-\s(]*(?:Option \(?([A-Z])\b|([A-Z])[).:])", line[:40]) for line in lines
        )
        return frozenset(head[1] or head[2] for head in heads if head) & self.all

    def affirmed(self, line: str) -> frozenset[str]:
        """The option that a closing sentence states, such as "So the statement is false."."""
        sentence = re.split(r"(?<=[.!?]) (?=[A-Z])", line)[-1]
        if not re.search(r"""[.!)}]["'”]?\Z""", sentence):  # cut off
            return frozenset()
        letters: frozenset[str] = frozenset()
        for lead in re.finditer(
            r"\b(?:is|be|it's|so|thus|hence|therefore)\b,?|(?=\boption )", sentence, re.I
        ):
            mention = self.at_start(sentence[lead.end() :])
            rest = sentence[lead.end() + mention.end :]
            closes = not re.search(r"\w", rest) or re.match(r",? (?:based|given)\b", rest)
            if mention.letters and closes and not _DOUBT.search(sentence[: lead.end()]):
                letters |= mention.letters
        return letters

    def _one(self, text: str, start: int) -> Mention:
        # An option's own words may begin with what looks like a lead-in, such as "either".
        lead = _LEAD.match(text, start)
        assert lead  # it matches the empty string
        spaces = len(text) - len(text[start:].lstrip(" :\n"))
        words = self._words(text, spaces)
        if not words.letters:
            words = self._words(text, lead.end())
        letter = self._letter(text, lead.end())
        return words if words.letters and words.end > letter.end else letter

    def _words(self, text: str, start: int) -> Mention:
        rest = text[start:].lower()
        found = Mention()
        for phrase, letter in self._phrases:
            end = start + len(phrase)
            if end < found.end:
                break
            if rest.startswith(phrase) and self._closes(phrase, text, end):
                found = Mention(found.letters | {letter}, end)
        return found

    def _closes(self, phrase: str, text: str, end: int) -> bool:
        """Whether the option's words end here. "Fred, Juan" does not stand for "Fred, Juan, Marc"."""
        if _AFTER_WORDS.match(text, end):
            return True
        return phrase in _VERDICTS and bool(_RIVAL.match(text, end) or text[end : end + 1] in ";:")

    def _letter(self, text: str, start: int) -> Mention:
        match = _LETTER.match(text, start)
        if not match or (letter := match[1].upper()) not in self.all:
            return Mention()
        gap = re.compile(r"[ .:(–—-]*").match(text, match.end())
        assert gap  # it matches the empty string
        words = self._words(text, gap.end())
        if letter in words.letters:
            return Mention(frozenset(letter), words.end)
        runs_on = not match[2] and re.match(r" +\w", text[match.end() :])
        could_be_a_word = match[1] == "A" or match[1].islower()
        if runs_on and could_be_a_word and not _AFTER_LETTER.match(text, match.end()):
            return Mention()
        if words.letters and gap[0] != ". ":  # "A) False" names two options
            return Mention(words.letters | {letter}, words.end)
        return Mention(frozenset(letter), match.end())
