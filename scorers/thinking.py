"""Tell a model's thinking from its answer, by the text alone.

Tags are known by their shape, so that a new model's variant of one is read too. Every repeat in a
tag is bounded, which keeps reading linear.
"""

import re
from collections.abc import Iterator

OPEN, CLOSE = "<think>", "</think>"

_NAME = r"(?:thinking|thought|(?:(?!no_)\w{1,20}[:|_])?think(?:_fast(?:er)?)?)(?::[^\s<>]{1,40})?"
_TOKEN = r"<\|(?:\w{1,20}:)?(?i:%s_?(?:of_)?(?:think|thinking|thought))(?::\w{1,20})?\|>"
_CHANNEL = r"<\|channel\|> ?%s[^<>\n]{0,40}(?:<\|constrain\|>[^<>\n]{0,40})?<\|message\|>"
# What opens the thinking, and what closes it.
_PAIRS = (
    (f"<{_NAME}>", f"</{_NAME}>"),
    (_TOKEN % "(?:start|begin)", _TOKEN % "end"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi VL
    (r"<\|open\|> ?think ?<\|sep\|>", r"<\|close\|> ?think ?<\|sep\|>"),  # Kimi K3
    (r"<\|channel> ?thought", r"<channel\|>"),  # Gemma 4
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    (_CHANNEL % "analysis", _CHANNEL % "final"),  # gpt-oss
    (r"(?<=to=self)<\|message\|>", r"(?<=to=user)<\|message\|>"),  # Muse
    # What is left of the last two where a server drops special tokens.
    (r"\Aanalysis(?=[A-Z])", r"assistantfinal(?: ?json\b)?"),
    (r"\A ?to=self", r"(?:\A ?|assistant )to=user"),
)
_OPENERS, _CLOSERS = ("|".join(side) for side in zip(*_PAIRS, strict=True))
TAG = re.compile(f"{_OPENERS}|(?P<closes>{_CLOSERS})")
# Where a tag can start. A search for a literal is many times faster than one for `TAG`.
_LEADS = tuple(map(re.compile, (r"<[\w/|]", r"\[/?THINK", "◁", "assistant(?:final| to=)")))

_CALLED_A_TAG = re.compile(r"""[`'"](?:[\s,;:)]|\.(?!\d)|\Z)| (?:tag|token|block|marker)s?\b""")
_MID_SENTENCE = re.compile(r"(?<=[a-z,] )|(?<=[(`'\"])")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;)…]")
_BETWEEN_A_PAIR = re.compile(r" ?(?:\.\.\.|…|/|and|or)? ?")

_PARTS = r"<\|%s\|> ?(?:response|message) ?<\|sep\|>"
# Not GLM's box tokens, which point at the final answer as \boxed does.
_CONTROL = r"<[|｜](?!\w{0,20}box)[^\s<>]{1,40}>|<\w{1,40}\|>|\[\|\w{1,40}\|\]|<eos>|<end_of_turn>"
_LEADING_CONTROL = re.compile(rf"\s*(?:{_PARTS % 'open'}|{_CONTROL})")
_TRAILING = re.compile(
    rf"(?:{_PARTS % 'close'}|{_CONTROL}|(?P<bracket>[<\[◁])/(?P<name>[\w:|]{{1,40}})[>\]▷])\Z"
)
_LONGEST_TRAILING = 50
_MOST_TRAILING = 8
_WRAPPER = re.compile(
    r"\s*[<\[](?P<name>(?:\w{1,20}[:_])?(?:answer|response|final|output|reply)(?::\w{1,30})?)[>\]]",
    re.IGNORECASE,
)


def answer_text(reply: str) -> str:
    """What follows the thinking, without its wrapper; nothing if the thinking never closes."""
    start, end = answer_span(reply)
    return reply[start:end]


def answer_span(reply: str) -> tuple[int, int]:
    """Where `answer_text` starts and ends in the reply."""
    tag = last_tag(reply)
    if tag and not tag["closes"]:
        return len(reply), len(reply)
    start = tag.end() if tag else 0
    while control := _LEADING_CONTROL.match(reply, start):
        start = control.end()
    end = _before_closing_marks(reply, start, len(reply))
    wrapper = _WRAPPER.match(reply, start, end)
    if wrapper and _encloses(wrapper, reply[wrapper.end() : end]):
        start = wrapper.end()
        end = _before_closing_marks(reply, start, end)
    return start, end


def is_unfinished(reply: str) -> bool:
    tag = last_tag(reply)
    return tag is not None and not tag["closes"]


def opens_thinking(prompt_text: str) -> bool:
    """Whether a rendered prompt ends inside an open think block."""
    tag = last_tag(prompt_text)
    if tag is None or tag["closes"]:
        return False
    # A template may write the first words. After a tag in a message comes the end of that turn.
    return not re.search(r"[<\[\n]", prompt_text[tag.end() :].strip())


def last_tag(text: str) -> re.Match[str] | None:
    """The last tag that the text uses, as opposed to one that it only speaks of."""
    last = mentioned = None
    for tag in all_tags(text):
        thinking = last is not None and not last["closes"]
        if tag.start() and _is_mention(tag, mentioned, thinking=thinking):
            mentioned = tag
        else:
            last = tag
    return last


def all_tags(text: str) -> Iterator[re.Match[str]]:
    starts = {found.start() for lead in _LEADS for found in lead.finditer(text)}
    return filter(None, (TAG.match(text, start) for start in sorted({0, *starts})))


def _is_mention(tag: re.Match[str], previous: re.Match[str] | None, *, thinking: bool) -> bool:
    """As in "`</think>`", "no <think> is needed" and "without <think>...</think>"."""
    text, (start, end) = tag.string, tag.span()
    if _CALLED_A_TAG.match(text, end):
        return True
    if previous and tag["closes"] and _BETWEEN_A_PAIR.fullmatch(text, previous.end(), start):
        return True
    if thinking or not _MID_SENTENCE.match(text, start):
        return False
    if _SENTENCE_GOES_ON.match(text, end):
        return True
    return not tag["closes"] and (text[start - 1] != " " or text.startswith(("</", " </"), end))


def _before_closing_marks(reply: str, start: int, end: int) -> int:
    """Leave out the control tokens at the end, and closing tags that the answer did not open."""
    for _ in range(_MOST_TRAILING):
        stop = start + len(reply[start:end].rstrip())
        mark = _TRAILING.search(reply, max(start, stop - _LONGEST_TRAILING), stop)
        if not mark or (mark["name"] and mark["bracket"] + mark["name"] in reply[start:stop]):
            break
        end = mark.start()
    return end


def _encloses(wrapper: re.Match[str], rest: str) -> bool:
    """Whether the tag wraps all that follows, and does not just point at a part of it."""
    opening = wrapper[0].lstrip()
    closing = f"{opening[0]}/{opening[1:]}"
    return opening not in rest and not rest.partition(closing)[2].strip()
