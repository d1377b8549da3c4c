"""Every chat template in TRL's package, and made-up ones whose marks no table holds."""

import re
from functools import partial
from types import SimpleNamespace

import pytest

from lm_eval_tasks.engine.thinking import Thinking
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.choice import grade_choice
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import answer_text, is_unfinished, opens_thinking
from lm_eval_tasks.scorers.zebra import grade_grid
from lm_eval_tasks.solvers.zebra import Size
from tests.support.runs import grid_reply
from tests.support.templates import TEMPLATES, tokenizer_for

PUZZLE = generate_puzzle(Size(2, 2))
QUESTION = {"options": ["A) True", "B) False", "C) Unknown"], "answer": "B"}
RULES = "Facts:\nWet(Ann, {})\nRules:\nWet($x, True) >>> Dry($x, False)\nQuery:\nDry(Ann, True)"
# A right answer, a wrong one, and whether a reply scores.
READERS = [
    (grid_reply(PUZZLE), grid_reply(PUZZLE, swap=True), lambda r: grade_grid(r, PUZZLE).outcome),
    ("B", "The answer is A.", lambda r: grade_choice(r, QUESTION).outcome),
    ("42", "The answer is 7.", lambda r: grade_number(r, {"answer": 42}).outcome),
    (
        RULES.format(True),
        RULES.format(False),
        lambda r: "right" if score_program(r, QUESTION, "rules").verdict.answer == "B" else "no",
    ),
]
USER = [{"role": "user", "content": "Why?"}]


def family(*patterns):
    """TRL's copies for training differ from the models' own only in their masks."""
    return [n for n in TEMPLATES if re.fullmatch(f"(?:{'|'.join(patterns)})(?:_training)?", n)]


# Facts about the models, from TRL's notes on each template.
BY_DEFAULT = family(
    "deepseek_r1.*", "deepseekv3(_v2)?", "deepseekv4.*", "glm.*", "gptoss", "inkling", "laguna_v4",
    "lfm2_2_5_v[35]", "lfm3.*", "minicpm5", "mistral_large_4.*", "muse.*", "nemotron_3.*",
    "olmo3_think.*", "qwen3(_v2)?", "qwen3_5_think", "qwen3_[68].*", "qwen3_thinking.*",
    "smollm3.*",
)  # fmt: skip
ON_REQUEST = {
    **dict.fromkeys(
        family("diffusion_gemma", "gemma4.*", "laguna(_v[23])?", "qwen3_5_nothink"),
        (("enable_thinking", True),),
    ),
    **dict.fromkeys(family("deepseekv3_v[56]"), (("thinking", True),)),
    **dict.fromkeys(family("mistral_medium_3_5.*"), (("reasoning_effort", "high"),)),
}
SHARED_WITH_A_THINKER = family("lfm2_2_5(_v[24]|_vl.*)?", "lfm2_v3")
SILENT = family("phi4_mini_reasoning")
THINKERS = [*BY_DEFAULT, *ON_REQUEST, *SHARED_WITH_A_THINKER, *SILENT]


def detect(tokenizer, setting=None, *, end_marker=None, system=None, **arguments):
    render = partial(
        tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True, **arguments
    )
    switch = arguments.get("enable_thinking")
    options = {"system": system, "switch": switch, "end_marker": end_marker}
    return Thinking.detect(setting, render=render, tokenizer=tokenizer, **options)


def reply_form(tokenizer, **arguments):
    """What the model writes, with THOUGHT and ANSWER, as its template has it."""
    render = partial(tokenizer.apply_chat_template, tokenize=False, **arguments)
    prompt = render(USER, add_generation_prompt=True).rpartition("Why?")[2]
    said = {"role": "assistant", "content": "ANSWER"}
    turn = render([*USER, said | {"reasoning_content": "THOUGHT", "thinking": "THOUGHT"}])
    turn = turn.rpartition("Why?")[2]
    if "THOUGHT" in turn:
        assert turn.startswith(prompt)
        return turn.removeprefix(prompt)
    ending = turn.rpartition("ANSWER")[2]  # the template drops thinking from the history
    if "<|channel>" in tokenizer.chat_template:
        return f"<|channel>thought\nTHOUGHT<channel|>ANSWER{ending}"
    return f"{'' if '<think>' in prompt else '<think>'}THOUGHT\n</think>\n\nANSWER{ending}"


def as_returned(thinking, text):
    """By `vllm`, which keeps special tokens, and by `hf`, whose rows are padded."""
    ids = thinking.tokenizer.encode(text, add_special_tokens=False)
    return text, thinking.decode([*ids, *[thinking.tokenizer.pad_token_id] * 3])


def assert_served(thinking, form, endings=("length", "unknown")):
    assert list(thinking.warnings()) == []
    mark = partial(thinking.mark, marker_shows=True)
    for right, wrong, outcome in READERS:
        whole = form.replace("THOUGHT", wrong).replace("ANSWER", right)
        for text in as_returned(thinking, whole.rstrip()):
            for finish in ("stop", "unknown"):
                marked = mark(Reply(text, finish=finish))
                assert outcome(marked) == "right", marked
                assert answer_text(marked).strip() == right
        for text in as_returned(thinking, form.partition("THOUGHT")[0] + right):
            for finish in endings:
                marked = mark(Reply(text, finish=finish))
                assert outcome(marked) != "right" and is_unfinished(marked), marked
                assert marked.endswith(text)


@pytest.mark.parametrize("name", THINKERS)
def test_a_right_reply_scores_and_a_cut_off_draft_does_not(name):
    tokenizer, arguments = tokenizer_for(TEMPLATES[name]), dict(ON_REQUEST.get(name, ()))
    thinking = detect(tokenizer, **arguments)
    assert thinking.raise_budget(4096) == (4096 if name in SILENT else 32768)
    assert_served(thinking, reply_form(tokenizer, **arguments))
    prompt = tokenizer.apply_chat_template(
        USER, tokenize=False, add_generation_prompt=True, **arguments
    )
    assert opens_thinking(prompt) == thinking.prefilled == prompt.rstrip().endswith("<think>")


def test_trls_response_templates_agree():
    from trl.chat_template_utils import add_response_schema

    checked = 0
    for name in family("(?!.*training).*"):
        tokenizer, arguments = tokenizer_for(TEMPLATES[name]), dict(ON_REQUEST.get(name, ()))
        try:
            add_response_schema(tokenizer)
        except ValueError:  # TRL has none for this template
            continue
        thinking = detect(tokenizer, **arguments)
        assert thinking.on is (name in THINKERS), name
        if thinking.on:
            assert_served(thinking, reply_form(tokenizer, **arguments))
        checked += 1
    assert checked > 30


@pytest.mark.parametrize("name", [n for n in TEMPLATES if n not in THINKERS or n in ON_REQUEST])
def test_a_model_that_does_not_think_keeps_its_budget_and_its_replies(name):
    tokenizer = tokenizer_for(TEMPLATES[name])
    thinking = detect(tokenizer)
    assert (thinking.raise_budget(4096), list(thinking.warnings())) == (4096, [])
    ids = [*tokenizer.encode("B, as <s>said"), tokenizer.eos_token_id, tokenizer.pad_token_id]
    assert thinking.decode(ids) == tokenizer.decode(ids, skip_special_tokens=True)
    assert thinking.mark(Reply("B, as", finish="length"), marker_shows=False) == "B, as"


@pytest.mark.parametrize(
    ("name", "arguments", "on"),
    [
        *(
            (n, {"enable_thinking": False}, False)
            for n in ("qwen3", "glm5", "glm4moe", "laguna_v4")
        ),
        ("inkling", {"reasoning_effort": "none"}, False),
        ("inkling", {"reasoning_effort": "minimal"}, True),
        ("gptoss", {"enable_thinking": False}, True),  # which has no such switch
        ("gemma4", {"end_marker": "<channel|>"}, False),
        ("mistral_medium_3_5", {"end_marker": "[/THINK]"}, False),
        ("qwen2_5", {"system": "Reasoning: high. Use <think>"}, False),
    ],
)
def test_the_prompt_decides(name, arguments, on):
    assert detect(tokenizer_for(TEMPLATES[name]), **arguments).on is on


@pytest.mark.parametrize("name", ["gemma4", "gemma4_v10", "mistral_medium_3_5", "laguna"])
def test_asking_for_thinking_that_the_template_switches_off(name):
    (warning,) = detect(tokenizer_for(TEMPLATES[name]), True).warnings()
    assert "switched the model's thinking off" in warning


def made_up(opener, closer, ending="", *, prefill="", thought="m.reasoning_content"):
    return (
        "{% for m in messages %}@{{ m.role }}:"
        f"{{% if {thought} %}}{opener}{{{{ {thought} }}}}{closer}{{{{ m.content }}}}{ending}"
        "{% else %}{{ m.content }}{% endif %}{{ eos_token }}{% endfor %}"
        f"{{% if add_generation_prompt %}}@assistant:{prefill}{{% endif %}}"
    )


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("prefilled", [False, True])
@pytest.mark.parametrize(
    "marks",
    [
        ("<|inner_prefix|>", "<|inner_suffix|>", ""),
        ("<mull>\n", "\n</mull>\n<said>", "</said>"),
        ("[PLAN]", "[/PLAN][SAY]", "[/SAY]"),
        ("<think>", "</think>[SAY]", ""),
        ("<|aside|>", "<|end|><|begin|>assistant<|content|>", "<|end|>"),
        ("### Notes\n", "\n### Verdict\n", ""),
    ],
)
def test_a_format_is_learned_from_the_chat_template(marks, prefilled, special):
    tokens = re.findall(r"[<\[].*?[>\]]", "".join(marks)) if special else []
    tokenizer = tokenizer_for(made_up(*marks, prefill=marks[0] if prefilled else ""), tokens)
    thinking = detect(tokenizer)
    assert (thinking.on, thinking.prefilled) == (True, prefilled)
    assert_served(thinking, reply_form(tokenizer))


@pytest.mark.parametrize(
    ("template", "form"),
    [
        ("{{ messages[-1].content.split('</mull>')[-1] }}", "<mull>THOUGHT</mull>ANSWER"),
        ("{{ messages[-1].content }}<scratchpad>\n", "THOUGHT</scratchpad>ANSWER"),
    ],
)
def test_a_format_is_learned_from_a_template_that_renders_no_thinking(template, form):
    assert_served(detect(tokenizer_for(template)), form)


@pytest.mark.parametrize("special", [[], ["⟦a⟧", "⟦b⟧", "⟦c⟧"]])
@pytest.mark.parametrize(
    ("fields", "form", "endings"),
    [
        (
            {"thinking": {"open": "⟦a⟧", "close": "⟦b⟧"}},
            "⟦a⟧THOUGHT⟦b⟧ANSWER",
            ("length", "unknown"),
        ),
        (
            {"reasoning": {"open": ["⟦a⟧"], "close": "⟦b⟧"}, "content": {"open_pattern": "⟦c⟧ ?"}},
            "⟦a⟧THOUGHT⟦b⟧to you⟦c⟧ANSWER",
            ("length", "unknown"),
        ),
        (
            {"reasoning_content": {"open_pattern": "(?=.*?⟦b⟧)", "close_pattern": r"⟦b⟧\s*"}},
            "THOUGHT⟦b⟧ANSWER",
            ("length",),
        ),
    ],
)
def test_a_format_is_learned_from_the_response_template(fields, form, endings, special):
    tokenizer = tokenizer_for("{{ messages[-1].content }}@assistant:", special)
    tokenizer.response_template = {"start_anchor": "@assistant:", "fields": fields}
    assert tokenizer.parse_response(form, prefix="@assistant:")[next(iter(fields))] == "THOUGHT"
    assert_served(detect(tokenizer), form, endings)


@pytest.mark.parametrize(
    "template",
    [
        made_up("<mull>", "</mull>", " Over and out."),
        made_up("", ""),
        "{{ messages[-1].content }}{% if enable_thinking is not false %} Mull it over.{% endif %}",
    ],
)
def test_a_template_that_cannot_be_served_draws_a_warning(template):
    (warning,) = detect(tokenizer_for(template)).warnings()
    assert "format is not understood" in warning


def test_a_server_that_drops_special_tokens_is_read_by_its_finish_reason():
    thinking = detect(tokenizer_for(TEMPLATES["mistral_large_4"]))
    cut_off, ended = (
        thinking.mark(Reply("B", 7, finish), marker_shows=False) for finish in ("length", "stop")
    )
    assert (cut_off, ended) == ("<think>B", "B")
    assert (cut_off.tokens, cut_off.finish) == (7, "length")


def chat_api(end_marker=None, setting=None):
    options = {"system": None, "tokenizer": None, "switch": None, "end_marker": end_marker}
    return Thinking.detect(setting, render=lambda messages: messages, **options)


@pytest.mark.parametrize("marker", ["</think>", "<|final|>"])
@pytest.mark.parametrize(
    ("finish", "shows", "marked"),
    [
        ("length", False, "<think>B"),
        ("stop", True, "B"),
        ("unknown", True, "<think>B"),
        ("unknown", False, "B"),
    ],
)
def test_a_reply_without_the_end_marker(marker, finish, shows, marked):
    thinking, reply = chat_api(marker), Reply("B", finish=finish)
    assert thinking.mark(reply, marker_shows=shows) == marked
    assert thinking.in_doubt(reply) is (finish == "unknown")
    assert not thinking.in_doubt(reply, reasoning="Hm.")
    assert not thinking.in_doubt(Reply(f"Hm{marker}B", finish=finish))
    assert thinking.shows_marker(f"Hm{marker}B") and not thinking.shows_marker("B")


@pytest.mark.parametrize(
    ("marker", "reply", "answer"),
    [
        ("<|final|>", "A<|final|>B", "B"),
        ("<|final|>", "<think>A<|final|>B", "B"),
        ("<|final|>", "<think>A</think>B", "B"),
        ("Done:", "<think>Done: A</think>B", "B"),
        ("<|message|>", "<|channel|>analysis<|message|>A", ""),
        ("<|end_message|>", "A<|end_message|><|content_text|>B<|end_message|>", "B"),
    ],
)
def test_an_end_marker_beside_known_tags(marker, reply, answer):
    marked = chat_api(marker).mark(Reply(reply), marker_shows=True)
    assert answer_text(marked) == answer
    assert re.sub("</?think>", "", marked) == re.sub("</?think>", "", reply)


@pytest.mark.parametrize("thought", ["A", "A</think>A", "</think>no ", "`", "<think>", "[/THINK]A"])
@pytest.mark.parametrize("answer", ["B", "` B", " tags: B", " so B"])
def test_thinking_that_a_server_returns_apart(thought, answer):
    mark = partial(chat_api("</think>").mark, reasoning=thought, marker_shows=False)
    finished = mark(Reply(answer, finish="length"))
    assert thought in finished and answer_text(finished).strip() == answer.strip()
    assert is_unfinished(mark(Reply("", finish="length"))) and is_unfinished(mark(Reply("")))
    assert not is_unfinished(mark(Reply("", finish="stop")))


def test_a_tokenizer_with_only_a_template():
    tokenizer = SimpleNamespace(chat_template="{% if '</think>' in content %}")
    options = {"system": None, "tokenizer": tokenizer, "switch": None, "end_marker": None}
    assert Thinking.detect(None, render=str, **options).on
    untemplated = Thinking.detect(None, render=None, **options)
    assert untemplated.may_think and not untemplated.on
