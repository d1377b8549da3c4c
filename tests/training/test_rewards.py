import json
import sys
import warnings

import numpy as np
import pytest

import lm_eval_tasks
from lm_eval_tasks import LogicError, Size, generate_puzzle, grade_choice, grade_number, public
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.published import Questions
from lm_eval_tasks.benchmarks.zebra.official import ZebraLogic
from lm_eval_tasks.rewards import compute_score, reward
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.training.ground_truth import grader_of
from tests.support.runs import execute, grid_reply

OPTIONS = ["A) True", "B) False", "C) Unknown"]
PUZZLE = generate_puzzle(Size(3, 2))
RIGHT = {
    "zebralogic_generated": (grid_reply(PUZZLE), json.dumps(PUZZLE)),
    "mathgap_mixed": ("The answer is 42.", '{"answer": 42}'),
    "folio_generated": ("The answer is B.", json.dumps({"options": OPTIONS, "answer": "B"})),
}
CHAT = [{"role": "user", "content": "Well?"}]


def rewards(write, prompt=CHAT, **options):
    """For a right answer to each kind of problem, as `write` puts it into a completion."""
    return reward(
        prompts=[prompt] * len(RIGHT),
        completions=[write(answer) for answer, _ in RIGHT.values()],
        completion_ids=[[1, 2]] * len(RIGHT),
        data_source=list(RIGHT),
        ground_truth=[truth for _, truth in RIGHT.values()],
        trainer_state=None,
        log_metric=print,
        **options,
    )


def said(content, **parts):
    return [{"role": "assistant", "content": content, **parts}]


@pytest.mark.parametrize(
    ("write", "want"),
    [
        (str, 1),
        (said, 1),
        (lambda a: said(a)[0], 1),
        (lambda a: said([{"type": "text", "text": a}]), 1),
        (lambda a: f"<think>No idea.</think>{a}", 1),
        (lambda a: f"<think>{a}", 0),
        (lambda a: said(f"<think>{a}</think>I give up."), 0),
        (lambda a: said(a, reasoning_content="Hm."), 1),
        (lambda a: said("", reasoning_content=a), 0),
        (lambda a: said(None, thinking=a), 0),
        (lambda a: [*said("Let me look."), {"role": "tool", "content": a}], 0),
        (lambda a: [*said("Let me look."), {"role": "tool", "content": "7"}, *said(a)], 1),
        (lambda a: [], 0),
    ],
)
def test_the_shapes_of_a_completion(write, want):
    assert rewards(write) == [want] * 3


@pytest.mark.parametrize(
    "options",
    [
        {"prompt": "<|user|>Well?<|assistant|><think>\n"},
        {"prompt": [*CHAT, *said("<think>")]},
        {"thinking": "prefilled"},
    ],
)
@pytest.mark.parametrize("partial_credit", [False, True])
def test_thinking_that_the_prompt_opened_must_close(options, partial_credit):
    options = {**options, "partial_credit": partial_credit}
    assert rewards(str, **options) == [0] * 3
    assert rewards(lambda a: f"Hm.\n</think>\n{a}", **options) == [1] * 3
    assert rewards(lambda a: said(a, reasoning_content=""), **options) == [1] * 3


def test_a_question_about_the_tag_does_not_open_it():
    assert rewards(str, [{"role": "user", "content": "Start with\n<think>"}]) == [1] * 3


@pytest.mark.parametrize("source", RIGHT)
def test_verls_call(source):
    answer, truth = RIGHT[source]

    def score(text, **options):
        call = {"data_source": source, "solution_str": text, "ground_truth": truth}
        return compute_score(**call, extra_info={"num_turns": None}, **options)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert score(answer, reward_router_address="") == score(f"<think>Hm</think>{answer}") == 1
        assert score(f"<think>{answer}") == score(answer, thinking="prefilled") == 0
        assert score(f"analysisWe see that {answer}") == 0
        assert score(f"Hm.</think>{answer}", thinking="prefilled") == 1
    with pytest.warns(UserWarning, match="thinking=prefilled"):
        assert score(f"Hm.</think>{answer}") == 1


def test_partial_credit_is_the_share_of_right_cells():
    reply = grid_reply(PUZZLE, swap=True)
    assert compute_score("zebralogic", reply, PUZZLE) == 0
    assert compute_score("zebralogic", reply, PUZZLE, partial_credit=True) == 4 / 6


@pytest.mark.parametrize(
    ("source", "gold"),
    [
        *(
            ("mathgap", gold)
            for gold in (42, "42", " 42\n", 42.0, "42.0", np.int64(42), np.float32(42))
        ),
        ("mathgap", {"answer": "42", "problem": None, "options": None}),
        *(("folio", {"options": OPTIONS, "answer": a}) for a in ("b", "(B)", "B) False", False)),
        ("folio", {"options": np.array(["True", "False"]), "answer": "False"}),
        ("zebralogic", PUZZLE["solution"]),
        ("zebralogic", {"solution": json.dumps(PUZZLE["solution"])}),
        ("zebralogic", {key: np.array(cells) for key, cells in PUZZLE["solution"].items()}),
        ("zebralogic", grid_reply(PUZZLE)),
    ],
)
def test_a_gold_of_another_type_is_converted(source, gold):
    (answer,) = (answer for task, (answer, _) in RIGHT.items() if task.startswith(source))
    assert compute_score(source, answer, gold) == 1
    assert compute_score(source, "The answer is A, or 41.", gold) == 0


@pytest.mark.parametrize(
    ("source", "gold"),
    [
        *(("mathgap", gold) for gold in (None, "", True, "many", [42], float("nan"), '{"answer')),
        *(("folio", {"options": OPTIONS, "answer": a}) for a in (1, "D", None, "Maybe", ["B"])),
        ("folio", "B"),
        ("zebralogic", "B"),
        ("zebralogic", {"header": ["House", "Name"], "rows": [["1", "___"], ["2", "___"]]}),
        *((source, RIGHT[other][1]) for source in RIGHT for other in RIGHT if other != source),
        ("gsm8k", 42),
        (None, 42),
    ],
)
def test_a_gold_that_cannot_be_used_raises(source, gold):
    with pytest.raises(LogicError, match=r"ground_truth|data_source"):
        compute_score(source, "", gold)


def test_the_scorers_convert_or_refuse_a_gold_too():
    assert grade_number("It is 42.", {"answer": "42"}).right
    assert grade_choice("Answer: B", {"options": OPTIONS, "answer": "b"}).right
    for gold in (None, True, "many"):
        with pytest.raises(LogicError, match="not a number"):
            grade_number("1", {"answer": gold})
        with pytest.raises(LogicError, match="no option's letter"):
            grade_choice("", {"options": OPTIONS, "answer": gold})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ground_truth": None}, "needs the columns"),
        ({"ground_truth": [1, 2]}, "an entry for each"),
        ({"ground_truth": "1"}, "an entry for each"),
        ({"thinking": True}, "prefilled"),
        ({"partial_credit": "false"}, "True or False"),
        ({"completions": [["1"]]}, "list of messages"),
    ],
)
def test_a_wrong_call_is_refused(options, message):
    with pytest.raises(LogicError, match=message):
        reward(**{"completions": ["1"], "data_source": ["mathgap"], "ground_truth": [1], **options})


def agree(benchmark, source, problems, replies, metric, **options):
    """How many replies there are, once each reward is known to be the evaluation's grade."""
    pairs = zip(problems, replies, strict=True)
    grades = [pool([benchmark.grade(*pair).scores[metric]]) for pair in pairs]
    truths = list(map(grader_of(source).ground_truth, problems))
    sources = [source] * len(truths)
    assert reward(replies, data_source=sources, ground_truth=truths, **options) == grades
    assert 0 < sum(grades) < len(grades)
    return len(grades)


def test_rewards_are_the_grades_of_recorded_grids(data, recorded):
    benchmark = ZebraLogic(Settings())
    puzzles = {puzzle["id"]: puzzle for puzzle in benchmark.problems()}
    rows = recorded("zebralogic/o1-mini.jsonl") + recorded("zebralogic/qwen2-72b.jsonl")
    given = benchmark, "zebralogic", [puzzles[r["id"]] for r in rows], [r["reply"] for r in rows]
    assert agree(*given, "puzzle_acc") == agree(*given, "cell_acc", partial_credit=True) == 557


def test_rewards_are_the_grades_of_recorded_choices(recorded):
    rows = recorded("choices/llama-3.jsonl") + recorded("choices/gemini-1.5-flash.jsonl")
    problems = [{"options": row["options"], "answer": row["gold"]} for row in rows]
    replies = [row["reply"] for row in rows]
    assert agree(Questions(Settings(), "folio"), "ar_lsat", problems, replies, "acc") == 2239


def test_rewards_are_the_grades_of_recorded_numbers(recorded):
    rows = recorded("numbers/gsm8k_llama-2-70b.jsonl")
    problems = [{"problem": None, "answer": str(r["gold"]).replace(",", "")} for r in rows]
    replies = [row["reply"] for row in rows]
    assert agree(MathGap(Settings(), "mixed"), "mathgap", problems, replies, "acc") == 500


def test_what_is_imported():
    script = f"""
import sys, lm_eval_tasks
assert "lm_eval_tasks.public" not in sys.modules
from lm_eval_tasks import grade_grid
from lm_eval_tasks.rewards import compute_score
assert all(compute_score(task, *given) == 1 for task, given in {RIGHT!r}.items())
print(*sorted({{"torch", "lm_eval", "transformers", "datasets"}} & set(sys.modules)))
"""
    assert execute([sys.executable, "-c", script]).stdout.strip() == ""


def test_the_short_import_path_has_every_public_name():
    assert all(getattr(lm_eval_tasks, name) is getattr(public, name) for name in public.__all__)
    assert not hasattr(lm_eval_tasks, "grade_everything")
