"""Recognise a question's options in text, by their letters or by their own words."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from lm_eval_tasks.text.markup import Rewrites, single_spaced, without_latex

Letters = frozenset[str]
NONE: Letters = frozenset()
MAX_IN_LINE = 20
LONGEST_QUOTED_OPTION = 21
"""Characters, with the quotation marks. What is longer is a statement."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


BOX = "\x03"
"""A box announces an answer, so it is kept through `without_latex` as this character."""
_MEANINGFUL = Rewrites(
    (["box"], r"\\boxed|<\|begin_of_box\|>", BOX),
    (["~~"], r"~~[^~\n]{1,200}~~", ""),  # struck out
)
_MARKUP = Rewrites(
    # Bilingual models sometimes announce the answer in Chinese.
    ("案项", r"(?:答案|正确选项)(?:应该?)?(?:[是为]|选择?)?:?", " answer: "),
    ("选", r"(?:^|[,。故我]|所以|因此|本题|(?<!不)应该?) ?选(?:择(?:选项)?|(?!项))", " answer: "),
    ("项", r"(?<=[A-Z]) ?项", ""),
    ("。", "。", ". "),
    ("、､・", "[、､・]", ", "),
    ("或", "或者?", " or "),
    ("和与", "[和与]", " and "),
    ("_", r"_(?:(?<!\w_)_*|(?<!__)_*\b)", ""),
    ("_", r"_(?=[Aa]nswer|ANSWER|option|choice)", " "),
    # Wrappers such as <response> and <|im_end|>, but for those that announce the answer.
    ("<", r"<(?!(?i:(?:final )?answer)>)[/|]?[A-Za-z][\w ]{1,30}\|?>", "\n"),
)
SENTENCE_END = re.compile(r""" (?:(?<=[.!?] )|(?<=[.!?]["”] ))(?=[A-Z(])|\n\n*""")
_QUOTED = re.compile(r"""["“][^"“”]*["”]|['‘](?<!\w.)(?:[^'‘’\n]|\b['’]\b){1,300}['’](?!\w)""")
_FULL_WIDTH = re.compile("[！-～]")
_LEAD = _pattern(
    r"""(?: [^\w.?] | (?:therefore|thus|then|clearly|indeed|definitely|likely|probably
    |most|still|actually|either|both|option|choice|letter)s?\b ){0,30}"""
)
_LETTER = re.compile(r"([A-Za-z])(?![\w'’]|-\w|\.\w)([)\]}]*)")
_LETTER_TO_WORDS = re.compile(r"[ .:(–—-]*")
# What may follow a bare "A" for it to be an option and not the article.
_AFTER_LETTER = _pattern(r"\ +(?:is|must\ be|because|since|as|and|or|but|not|seems)\b")
_REASON = r"(?:because|since|as|given|based|which|according)\b"
_AFTER_WORDS = _pattern(
    rf"""["'”’)\]}}]* (?: \ *(?:\Z|[.!\n(<]|[–—-]\ ) | [,;:]?\ (?:{_REASON}|but\b|overall\b) )"""
)
_RIVAL = _pattern(
    r"""[ .)\]}"']* (?: ,?[ \n]?[({]?\ ?(?P<either>and/or|or)\b
    (?:\ (?:maybe|possibly|perhaps|else))? | ,?\ ?(?:and|as\ well\ as|[&/+]) | ,
    | [;|](?=\ ?\(?[A-Z]\)?\.?(?:\n|\Z)) )"""
)
# "B, and C is wrong" is one answer, while "B and C are right" is two.
_DISMISSED = _pattern(
    r"""(?:,?\ (?:and\ )?\(?[A-F]\)?)*
    \ (?:is|would|cannot|fails?|violates?|breaks?|are\ (?:wrong|not|in))"""
)
# Another option further on, after words of the model's own: "A) the big one or C) the small one".
_FAR_RIVAL = re.compile(
    r"(?:(?!\b(?:because|since|as|not|but|while|which|so)\b)[^.;\n(]|\([^()\n]{0,60}\)){1,120}?"
    r" (?:(?P<either>or)|and)(?= (?:[Oo]ption [A-Z]\b|\(?[A-Z]\)|[A-Z] \())"
)
_OTHERWISE = re.compile(
    r"[^.\n]{1,120}? (?P<either>otherwise,?(?: it's| it is)?(?= \(?[A-Z]\)?(?:\.|\Z))"
    r"|and(?= \(?[A-Z]\)? otherwise))"
)
# "salt (option A) or wool (option B)"
_BRACKETED_RIVAL = re.compile(
    r",? (?:(?P<either>or)|and) [^.,;\n()]{1,80}(?=\((?:[Oo]ption )?[A-Z]\))"
)
_RIVALS = (_RIVAL, _FAR_RIVAL, _OTHERWISE, _BRACKETED_RIVAL)
_LABEL = re.compile(r"[A-Z](?<![\w'’.-].)(?![\w'’])")
_LABEL_OPENS = re.compile(r"(?:(?:option|choice) )?\(?\Z", re.IGNORECASE)
_VERDICT = re.compile(r"(?:true|false|unknown|uncertain)\b", re.IGNORECASE)
_HEAD = re.compile(r"[-•+#\s(]*(?:Option \(?([A-Z])\b|([A-Z])[).:])")
_AFFIRMS = _pattern(
    r"""\b(?:is|be|remains|it's|so|thus|hence|therefore|leaves|corresponds\ to
    |makes\ the\ statement)(?!\w),?"""
)
_FITS = _pattern(
    r"""(?: \b(?:only|so|thus|hence|therefore),?\ | \A(?=.{3,11}\ is\ the\ only) )
    (?:option\ |choice\ |\(|(?=.\ is\ the\ on))
    \(?(?-i:([A-Z]))\)? \ (?:satisfies|works|fits|remains|must\ be\ true
    | is\ (?:the\ )?(?:one|only|possible|valid|consistent|exception))"""
)
_SUPPOSED = _pattern(
    r"\b(?:if|whether|unless|suppose|assume|check|consider|decide|example|next\ option)\b | \?"
)
_DENIED = _pattern(
    r"\b(?:not?|nothing|none|never|neither|cannot|lacks?|might|may|(?<!the\ )claims?)\b | n't"
)
# "The one that cannot be true is C" denies nothing of C.
_SINGLES_OUT = _pattern(
    r"""\bthe\ (?:only\b
    | (?:[\w-]+\ ){1,4}(?:that|which|who)\ (?=(?:[\w-]+\ ){0,2}(?:cannot|\w+n't|not)\b))"""
)
# "That half of the statement is false" is no verdict on the whole.
ABOUT_A_PART = _pattern(
    r"""\b(?:part|half|side|clause|antecedent|consequent|conjunct|disjunct)
    \ (?:of\ the\ \w+\ )?(?:it\ )?(?:is|must\ be)[ :]*\Z"""
)
_CONCLUDES = _pattern(
    r"""\W*(?:so|thus|hence|therefore|only\ \(?(?-i:[A-Z])|it|i\ (?:think|believe))\b
    | .*\b(?:option|statement|conclusion)\b"""
)
_CANNOT_TELL = _pattern(
    r"""\b(?: (?:cannot|impossible\ to)\ (?:be\ )?determined? | (?:uncertain|unknown)\ whether
    | not\ enough\ information )\b .* \.\Z"""
)
_UNDECIDED = (
    "uncertain", "unknown", "undetermined", "cannot be determined", "it cannot be determined",
    "indeterminate", "not enough information",
)  # fmt: skip
_VERDICTS = frozenset({"true", "false", *_UNDECIDED})
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = {
    **dict.fromkeys(_UNDECIDED, _UNDECIDED),
    **{word: (word, str(count)) for count, word in enumerate(_COUNTS)},
}
_WORD = re.compile(r"\b(?!and\b)\w+")
_LIST_NUMBER = re.compile(r"\d+[.)] \S")


def without_markup(text: str) -> str:
    for sign in "*`$\r":
        text = text.replace(sign, "")
    if not text.isascii():
        text = _FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), text.replace("：", ": "))
    return single_spaced(_MARKUP(without_latex(_MEANINGFUL(text))))


def without_quotes(sentence: str) -> str:
    """With "it" for a quoted statement, whose words are not the model's."""

    def shortened(quote: re.Match[str]) -> str:
        is_subject = " " in quote[0] and sentence.startswith(" is", quote.end())
        ends_sentence = SENTENCE_END.match(sentence, quote.end())
        if is_subject or len(quote[0]) > LONGEST_QUOTED_OPTION:
            return "it." if ends_sentence else "it"
        return quote[0]

    # Every pair is matched, so that the words between two quotations are not taken for a third.
    return _QUOTED.sub(shortened, sentence)


def is_denied(lead: str) -> bool:
    """Whether the words before an option deny it."""
    clause = lead.rpartition(", ")[2].rpartition("; ")[2]
    denial = _DENIED.search(clause)
    if not denial or re.search(r"(?:\bnot|n't|cannot|\bnever) be\W*\Z", clause):
        return bool(denial)
    singled = _SINGLES_OUT.search(clause)
    return not singled or singled.start() > denial.start()


class Mention(NamedTuple):
    letters: Letters = NONE
    """More than one when the text hedges, as in "A or B"."""
    end: int = 0


class Label(NamedTuple):
    """An option that is named somewhere in a line."""

    letters: Letters
    start: int
    end: int
    form: Literal["words", "marked", "bare", "verdict"]
    """`B) False` or `False (B)`; `(B)` or `option B`; `B`; `False`."""


class Options:
    def __init__(self, options: Sequence[str]) -> None:
        self._letters = frozenset(option[0] for option in options)
        self._bare_words = {}
        phrases = []
        for option in options:
            words = without_markup(option[2:]).strip().rstrip(".").lower()
            self._bare_words[option[0]] = _WORD.findall(words)
            phrases += [(phrase, option[0]) for phrase in _SYNONYMS.get(words, [words])]
        self._phrases = sorted(phrases, key=lambda phrase: -len(phrase[0]))
        self._has_verdicts = any(phrase in _VERDICTS for phrase, _ in phrases)
        self._undecided = frozenset(letter for phrase, letter in phrases if phrase in _UNDECIDED)

    def at_start(self, text: str) -> Mention:
        """The option that the text starts with."""
        mention = self._one(text, 0)
        if not mention.letters:
            return mention
        for rival in filter(None, (form.match(text, mention.end) for form in _RIVALS)):
            other = self._one(text, rival.end())
            if other.letters and (rival["either"] or not _DISMISSED.match(text, other.end)):
                return Mention(mention.letters | other.letters, other.end)
        return mention

    def labels(self, line: str) -> list[Label]:
        """The options that a line names by letter, or else as true, false or unknown."""
        found: list[Label] = []
        letters = [letter for letter in _LABEL.finditer(line) if letter[0] in self._letters]
        for letter in letters[-MAX_IN_LINE:]:
            is_new = not found or letter.start() >= found[-1].end
            if is_new and (label := self._label(line, letter.start())):
                found.append(label)
        if found or not self._has_verdicts:
            return found
        starts = [word.start() for word in _VERDICT.finditer(line)][-MAX_IN_LINE:]
        mentions = ((start, self.at_start(line[start:])) for start in starts)
        return [
            Label(m.letters, start, start + m.end, "verdict") for start, m in mentions if m.letters
        ]

    def _label(self, line: str, letter: int) -> Label | None:
        opens = _LABEL_OPENS.search(line, max(0, letter - len("option (")), letter)
        assert opens, "it matches the empty string"
        start = opens.start()
        letters, length = self.at_start(line[start:])
        if not letters:
            return None
        if line.startswith(")", letter + 1) and (bracket := line.rfind(" (", 0, letter)) > 0:
            before = line[:bracket].lower() if bracket + 2 >= start else ""
            for phrase, named in self._phrases:
                if before.endswith(phrase) and not before[: -len(phrase)][-1:].isalnum():
                    return Label(letters | {named}, bracket - len(phrase), start + length, "words")
        if start + length > letter + len("A) "):
            return Label(letters, start, start + length, "words")
        return Label(letters, start, start + length, "marked" if length > 1 else "bare")

    def alone(self, line: str) -> Letters:
        mention = self.at_start(line)
        return NONE if re.search(r"\w|\?", line[mention.end :]) else mention.letters

    def opening(self, text: str) -> Letters:
        """An option given as the answer at once, and not as the subject of "A is impossible"."""
        mention = self.at_start(text)
        discussed = re.match(rf"\)? (?!{_REASON})[a-z]", text[mention.end :])
        return NONE if discussed or _LIST_NUMBER.match(text) else mention.letters

    def listed(self, lines: Iterable[str]) -> Letters:
        return self._letters.intersection(map(self.head, lines))

    def head(self, line: str) -> str | None:
        """The letter that heads a line, as in `B) ...` or `Option B: ...`."""
        head = _HEAD.match(line, 0, 40)
        letter = head and (head[1] or head[2])
        return letter if letter in self._letters else None

    def affirmed(self, sentence: str, *, announced: bool = False) -> Letters:
        """The option that a sentence such as "So the statement is false." states as a fact."""
        sentence = without_quotes(sentence)
        if self._undecided and _CANNOT_TELL.search(sentence):
            return self._undecided
        if not (announced or _CONCLUDES.match(sentence)):  # "House 3 is Peter." is just a step
            return NONE
        whole = re.search(r"[.!)}]\W*\Z", sentence) or re.search("statement|conclusion", sentence)
        if not whole or _SUPPOSED.search(sentence):
            return NONE
        letters = frozenset(fit[1] for fit in _FITS.finditer(sentence)) & self._letters
        for verb in _AFFIRMS.finditer(sentence):
            mention = self.at_start(sentence[verb.end() :])
            rest = sentence[verb.end() + mention.end :]
            lead = sentence[: verb.end()]
            if mention.letters and not (is_denied(lead) or ABOUT_A_PART.search(lead)):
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

    def _words(self, text: str, start: int, labelled: str = "") -> Mention:
        """After an option's own letter, its words need not end the sentence."""
        found = Mention()
        for phrase, letter in self._phrases:
            end = start + len(phrase)
            if end < found.end:
                break
            if text[start:end].lower() == phrase and (
                _ends_at(phrase, text, end) or (letter == labelled and text[end : end + 1] in " ,:")
            ):
                found = Mention(found.letters | {letter}, end)
        return found

    def _repunctuated(self, text: str, start: int) -> Mention:
        """The longest option of several words that differs from the text only in punctuation."""
        line = text[start:].partition("\n")[0]
        found = list(islice(_WORD.finditer(line), max(map(len, self._bare_words.values()))))
        words = [word[0].lower() for word in found]
        fits = {k: len(own) for k, own in self._bare_words.items() if own == words[: len(own)]}
        if (longest := max(fits.values(), default=0)) < 2:
            return Mention()
        letters = frozenset(letter for letter, length in fits.items() if length == longest)
        return Mention(letters, start + found[longest - 1].end())

    def _letter(self, text: str, start: int) -> Mention:
        match = _LETTER.match(text, start)
        if not match or (letter := match[1].upper()) not in self._letters:
            return Mention()
        gap = _LETTER_TO_WORDS.match(text, match.end())
        assert gap, "it matches the empty string"
        is_label = gap[0].strip() or match[2]
        words = self._words(text, gap.end(), letter if is_label else "")
        if letter in words.letters:
            return Mention(frozenset(letter), words.end)
        if is_label and not words.letters:
            loose = self._repunctuated(text, gap.end())
            if letter in loose.letters:
                return Mention(frozenset(letter), loose.end)
            words = loose if _AFTER_WORDS.match(text, loose.end) else words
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
        return not (phrase[-1:].isdigit() and re.match(r"\.\d", text[end : end + 2]))
    return phrase in _VERDICTS and bool(_RIVAL.match(text, end) or text[end : end + 1] in ";:")
