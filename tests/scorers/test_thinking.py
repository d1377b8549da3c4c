import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_tasks.scorers.choice import read_choice
from lm_eval_tasks.scorers.thinking import answer_span, answer_text, is_unfinished, opens_thinking
from tests.support.hostile import HOSTILE, steps_taken

HARMONY = "<|channel|>analysis<|message|>THOUGHT<|end|><|start|>assistant<|channel|>final"
FORMS = [
    "<think>THOUGHT</think>ANSWER",
    "<thinking>THOUGHT</thinking>ANSWER",
    "<thought>THOUGHT</thought>ANSWER",
    "<seed:think>THOUGHT</seed:think>ANSWER",
    "<mm:think>THOUGHT</mm:think>ANSWER",
    "<longcat_think>THOUGHT</longcat_think>ANSWER",
    "<ifm|think_fast>THOUGHT</ifm|think_fast>ANSWER",
    "<think:name>THOUGHT</think:name><answer:name>ANSWER</answer:name>",
    "<think>THOUGHT</think>\n<answer>\nANSWER\n</answer>",
    "<think>THOUGHT</think>\n<answer>\nANSWER",
    "<think>THOUGHT</think>\n<response>\nANSWER\n</response>\n</s>",
    "[THINK]THOUGHT[/THINK]ANSWER",
    "◁think▷THOUGHT◁/think▷ANSWER",
    "<|channel>thought\nTHOUGHT<channel|>ANSWER<turn|>",
    "<|START_THINKING|>THOUGHT<|END_THINKING|><|START_RESPONSE|>ANSWER<|END_RESPONSE|>",
    "<|begin_of_thought|>THOUGHT<|end_of_thought|>\n<|begin_of_solution|>ANSWER<|end_of_solution|>",
    "<|plamo:begin_think:plamo|>THOUGHT<|plamo:end_think:plamo|>ANSWER<|plamo:tag|>",
    "<|open|>think<|sep|>THOUGHT<|close|>think<|sep|><|open|>response<|sep|>ANSWER"
    "<|close|>response<|sep|><|close|>message<|sep|>",
    "<|content_thinking|>THOUGHT<|end_message|><|message_model|><|content_text|>ANSWER"
    "<|end_message|><|content_model_end_sampling|>",
    " to=self<|message|>THOUGHT<|eom|><|start|>assistant to=user<|message|>ANSWER<|eot|>",
    " to=selfTHOUGHTassistant to=userANSWER",
    HARMONY + "<|message|>ANSWER<|return|>",
    HARMONY + " json<|message|>ANSWER",
    HARMONY + " <|constrain|>json<|message|>ANSWER",
    "analysisTHOUGHTassistantfinalANSWER",
    "analysisTHOUGHTassistantfinal json ANSWER",
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("thought", ["A", "So it is a ", "Say `A`"])
@pytest.mark.parametrize("answer", ["B", "42", '{"a": 1}', "```\nP(a)\n```", '"B"', "`∀x P(x)`"])
def test_each_format(form, thought, answer):
    reply = form.replace("THOUGHT", thought).replace("ANSWER", answer)
    assert (answer_text(reply).strip(), is_unfinished(reply)) == (answer, False)
    draft = form.partition("THOUGHT")[0] + thought + answer
    assert (answer_text(draft), is_unfinished(draft)) == ("", True)


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>B</answer>",
        "<response>\nB\n</response>",
        "<|START_RESPONSE|>B<|END_RESPONSE|>",
        "<|content_text|>B<|end_message|>",
        " to=user<|message|>B",
        "B\n</assistant>",
        "<think>A</think>\n<think>C</think>B",
        "Let me see. <think> so it is A </think> B",
    ],
)
def test_marks_around_an_answer(reply):
    assert answer_text(reply).strip() == "B"


@pytest.mark.parametrize(
    "answer",
    [
        "The answer is B. I need no <think> for it.",
        "The answer is B, with no `</think>` in it.",
        'The answer is B ("<think>" is a tag).',
        "The answer is B. I wrote no <think></think> tags.",
        "The answer is B, without <think>...</think>",
        "The answer is B, without [THINK] or [/THINK].",
        "The answer is B.\n<think> tags were not needed.",
        "The answer is B. I never wrote </think>.",
        "The answer is B.\n<final_thought>Easy.</final_thought>",
        "The answer is B. <no_think>",
        "<answer>B</answer> since the rest fail.",
        "<answer>A</answer> No: <answer>B</answer>",
        "It is <|begin_of_box|>B<|end_of_box|>",
        "It is <b>B</b>",
        "analysis: the answer is B.",
        '{"reasoning": "<think>Hm.</think>", "answer": "B"}',
    ],
)
@pytest.mark.parametrize("thinking", ["", "<think>A</think>", "A</think>"])
def test_an_answer_that_only_speaks_of_tags_stays_whole(thinking, answer):
    assert answer_text(thinking + answer) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! <think> The answer is A",
        "<think>I end with `</think>` and say A",
        "<think>After the </think> tag I say A",
        "<think>Hm</think>A\n<think>But",
        "<think>Hm</think>So it is a <think>But",
    ],
)
def test_thinking_that_is_still_open(reply):
    assert is_unfinished(reply)


def test_a_models_own_answer_tag_does_not_cost_it_the_answer():
    options = ["A) True", "B) False", "C) Unknown"]
    for said in ("B", "B) False", "False", "(B)", "The answer is B."):
        assert read_choice(f"<answer>{said}</answer>", options) == "B"


@pytest.mark.parametrize(
    ("prompt", "opens"),
    [
        ("<|assistant|><think>\n", True),
        ("Assistant: <think>", True),
        ("<|assistant|><think>\nOkay,", True),
        ("<|open|>think<|sep|>", True),
        ("<|assistant|><think>\n\n</think>\n\n", False),
        ("<|user|>Start with:\n<think><|end|><|assistant|>", False),
        ("Reason in <think> tags. Why?", False),
        ("Why?", False),
    ],
)
def test_prompts_that_open_the_thinking(prompt, opens):
    assert opens_thinking(prompt) is opens


PIECES = ["<think>", "</think>", "<answer>", "</answer>", "<|end|>", "[/X]", "a", " ", "\n", "`"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_answer_is_a_part_of_the_reply(reply):
    start, end = answer_span(reply)
    assert 0 <= start <= end <= len(reply)
    assert not (is_unfinished(reply) and start < end)


@pytest.mark.parametrize("piece", [*PIECES, "no <think> and ", "<|channel|>final"])
def test_reading_takes_linear_work(piece):
    short, long = (steps_taken(answer_text, piece * count) for count in (200, 2000))
    assert long <= 11 * short


def test_plain_text_takes_no_step_for_a_word():
    assert steps_taken(answer_text, HOSTILE["prose"](100_000)) < 50


def test_recorded_replies_of_models_with_no_tags_are_read_whole(recorded):
    rows = [*recorded("zebralogic/o1-mini.jsonl"), *recorded("zebralogic/qwen2-72b.jsonl")]
    assert rows and all(answer_text(row["reply"]) == row["reply"] for row in rows)
