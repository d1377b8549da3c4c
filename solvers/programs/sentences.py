"""What a sentence beside a statement is: its translation, a remark, or perhaps a premise."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,}")
_FUNCTION_WORDS = {
    "abs", "all", "also", "and", "any", "are", "bool", "count", "distinct", "does", "either",
    "every", "everyone", "exists", "false", "for", "forall", "has", "have", "iff", "implies", "int",
    "not", "some", "someone", "something", "sum", "that", "the", "then", "they", "thing", "things",
    "this", "true", "who", "with", "xor",
}  # fmt: skip
_ABOUT_THE_PROGRAM = re.compile(
    r"\b(?:(?-i:I)|we|let'?s?|here|now|next|above|below|following|these|finally|step|line"
    r"|premises?|predicates?|formulas?|rules?|facts?|constraints?|clues?|constants?|variables?"
    r"|program|problem|question|query|conclusion|statements?|sentences?|logic(?:al)?|fol"
    r"|(?:translat|formali[sz]|represent|encod|interpret|express|declar|treat|assum|denot)\w*)\b",
    re.IGNORECASE,
)
_NOTE = re.compile(r"\W*(?:notes?|nb|n\.b|remarks?|comments?)\b", re.IGNORECASE)
_PARAPHRASE = re.compile(
    r"\W*(?:(?:this|that|which|(?:this|these) (?:\w+ )?(?:formula|rule|premise|constraint)s?) "
    r"(?:mean|state|say|represent|express|capture|ensure|encode)e?s?\b|meaning:)",
    re.IGNORECASE,
)
_WITHDRAWS = re.compile(
    r"\b(?:wait|oops|sorry|mistake|redo|is (?:wrong|incorrect)|should be:|instead:|alternatively"
    r"|(?:corrected|revised|updated) (?:premises|facts|rules|constraints):)(?!\w)",
    re.IGNORECASE,
)
_WITHHOLDS = re.compile(
    r"(?:\b(?:not|cannot|can't) (?:assume|say|conclude|infer)\b|\bwhether\b(?! or not)"
    r"|^\W*(?:\w+ )?(?:derived|inferred|deduced|inferences?|derivations?|deductions?|proof)\b"
    r"|\bit follows\b)[^:]{0,200}:$",
    re.IGNORECASE,
)
_NAMES_A_FORMULA = re.compile(
    r"(?:(?:the|in|parsed|fol|first.order|logic(?:al)?|formal(?:ly|i[sz]ed|i[sz]ation)?|formula"
    r"|form|translation|translated|symbolic|statement|clue|constraint|condition|code|program"
    r"|given|assumption) ?)+\d*|[a-z]{1,2} ?\d{1,3}[a-z]?",
    re.IGNORECASE,
)
# After these words, what follows the colon is not simply asserted.
_QUALIFIES = re.compile(
    r"\b(?:that|then|if|of|not|case|false|true|either|when|unless|is|be|to|as)$"
    r"|\b(?:alternative\w*|instead|wrong|incorrect|original\w*|example|e\.g|therefore|thus|hence"
    r"|so|since|because|suppose|assum\w+|derived?|negat\w+)\b",
    re.IGNORECASE,
)
_ARGUES = re.compile(r"\b(?:so|since|because|therefore|thus|hence)\b", re.IGNORECASE)
_CONDITIONAL = re.compile(r"\W*(?:if|when|unless)\b", re.IGNORECASE)
_DENIES = re.compile(
    r"(?:\b(?:not the case|not true|is false) that|\bnegation of(?: the following)?"
    r"|^(?:not|neither|either|otherwise|else)):$",
    re.IGNORECASE,
)
_PUNCTUATION = str.maketrans("", "", " \n.,;:\"'’`*")
_ARROW = re.compile(r"[→⇒↔⟹]|[->=]>|:-|Implies")


def stems(text: str) -> set[str]:
    """The starts of a text's words, so that `LovesOwls` and "loving an owl" have much in common."""
    words = (word.lower() for word in _WORD.findall(text))
    return {
        word.removesuffix("s")[:4].rstrip("ei") for word in words if word not in _FUNCTION_WORDS
    }


def translates(code: str, sentence: str) -> bool:
    """Whether most of a statement's names are words of the sentence."""
    names = stems(code)
    return 2 * len(names & stems(sentence)) > len(names) or not names


def says_no_more(sentence: str, codes: Iterable[str]) -> bool:
    """Whether nearly all of a sentence's words are names in some statements."""
    words = stems(sentence)
    return 4 * len(words.difference(*map(stems, codes))) <= len(words)


def withdraws(sentence: str) -> bool:
    """Whether a sentence takes back what came before it, as "Wait, that is wrong" does."""
    return bool(_WITHDRAWS.search(sentence))


def withholds(sentence: str) -> bool:
    """Whether it announces statements that are not given, as "Derived facts:" does."""
    return sentence.endswith(":") and bool(_WITHHOLDS.search(sentence))


def argues(sentence: str) -> bool:
    """Whether it draws a conclusion, and so states no premise."""
    return bool(_ARGUES.search(sentence))


def bare(text: str) -> str:
    """Without case, spaces and punctuation, for telling whether two texts say the same."""
    return text.lower().translate(_PUNCTUATION)


def is_note(sentence: str) -> bool:
    return bool(_NOTE.match(sentence))


def is_remark(sentence: str, names: set[str]) -> bool:
    """Whether a sentence is about the program, and so not a premise that was left in words."""
    rest, found = _ABOUT_THE_PROGRAM.subn("", sentence)
    if (is_note(sentence) and found) or _PARAPHRASE.match(sentence):
        return True
    return (found > 0 or is_note(sentence)) and names.isdisjoint(stems(rest))


def qualifies(lead_in: str, code: str) -> bool:
    """Whether words such as "If Pip is old:" keep the statement below from being asserted."""
    if _DENIES.search(lead_in):
        return True
    is_condition = lead_in.endswith(":") and bool(_CONDITIONAL.match(lead_in))
    return is_condition and not translates(code, lead_in)


def introduces(label: str, code: str) -> bool:
    """Whether the words before a statement on its line only name it, or say the same."""
    if _NAMES_A_FORMULA.fullmatch(label) or f"({label}," in code:
        return True
    if label.endswith((".", '"')):
        return not is_note(label) and translates(code, label)
    if is_note(label) or _QUALIFIES.search(label) or _ABOUT_THE_PROGRAM.search(label):
        return False
    is_whole = not _CONDITIONAL.match(label) or bool(_ARROW.search(code))
    return " " in label and is_whole and translates(code, label)
