"""The layouts of other people's files, and the setting `columns`. The rows are made up."""

import json
import re

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.recipe import settings_in_force
from tests.custom.test_problems import QUESTION, method_on, table
from tests.runs.saving import printed, reported, save
from tests.support.runs import run

FOLIO = {
    "story_id": 7,
    "premises": "All cats purr.\nTom is a cat.",
    "premises-FOL": "∀x (Cat(x) → Purrs(x))\nCat(tom)",
    "conclusion": "Tom barks.",
    "label": "Uncertain",
}
PETS = ["A cat", "A dog", "A fish"]
ASKED = {"question": "What is Tom?"}
RECLOR = {"context": "Tom barks.", **ASKED, "answers": PETS, "label": 1, "id_string": "val_0"}
LOGIQA = {"id": 5, "answer": 1, "text": "Tom barks.", **ASKED, "options": PETS, "type": {"x": True}}
ARC = {"id": "m1", **ASKED, "choices": {"text": PETS, "label": [*"ABC"]}, "answerKey": "B"}
ARC_ITEMS = [{"text": text, "label": label} for text, label in zip(PETS, "ABC", strict=True)]
GSM8K = {"question": "Ann has 600 pens, Bo too. How many?", "answer": "2*600=1200\n#### 1,200"}


@pytest.fixture
def read(tmp_path):
    def read(*rows, name="folio", suffix=".jsonl", **settings):
        text = "\n".join(map(json.dumps, rows))
        if suffix == ".csv":
            text = table(["My file"], rows[0], *(row.values() for row in rows))
        (path := tmp_path / f"theirs{suffix}").write_text(text, encoding="utf-8")
        read.method = method_on(path, name, **settings)
        return read.method.benchmark.problems()

    return read


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
@pytest.mark.parametrize(
    ("change", "columns", "answer"),
    [
        ({}, None, "C"),
        ({"label": "Unknown", "premises": ["All cats purr.", "Tom is a cat."]}, None, "C"),
        ({"label": False}, {"context": "premises", "question": "conclusion"}, "B"),
        ({"label": "TRUE"}, {"Conclusion": "conclusion", "answer": "Label"}, "A"),
    ],
)
def test_folio(read, suffix, change, columns, answer):
    (problem,) = read(FOLIO | change, suffix=suffix, columns=columns)
    assert problem["context"] == FOLIO["premises"]
    assert problem["question"].endswith("true, false, or uncertain? Tom barks.")
    assert (problem["options"], problem["answer"]) == (QUESTION["options"], answer)
    read.method.benchmark.check_solvable(problem)


@pytest.mark.parametrize("suffix", [".txt", ".csv"])
@pytest.mark.parametrize(
    ("row", "columns", "context"),
    [
        (RECLOR, {"answer_index": "label"}, "Tom barks."),
        (RECLOR | {"label": 2.0}, {"answer_index_from_1": "label"}, "Tom barks."),
        (RECLOR, {"answer_index": "label", "options": "answers", "context": None}, ""),
        (LOGIQA, {"answer_index": "answer"}, "Tom barks."),
        (LOGIQA | {"context": "old"}, {"answer_index": "answer", "context": "text"}, "Tom barks."),
        (ARC, None, ""),
        (ARC | {"choices": ARC_ITEMS}, {"answer": "answerKey"}, ""),
        (ARC | {"choices": {"text": PETS, "label": [*"123"]}, "answerKey": "2"}, None, ""),
        (ARC | {"passage": "Tom barks."}, None, "Tom barks."),
        (
            ARC | {"choices": f"{{'text': array({PETS},\n dtype=object), 'label': {[*'ABC']}}}"},
            None,
            "",
        ),
        (
            {"S": "Tom barks.", "Q": "What is Tom?", "x": PETS[0], "y": PETS[1], "z": PETS[2]}
            | {"k": "b"},
            {"context": "S", "question": "Q", "A": "x", "B": "y", "C": "z", "answer": "k"},
            "Tom barks.",
        ),
    ],
)
def test_a_question_in_another_layout(read, suffix, row, columns, context):
    (problem,) = read(row, suffix=suffix, columns=columns)
    assert (problem["context"], problem["question"]) == (context, "What is Tom?")
    assert (problem["options"], problem["answer"]) == (["A) A cat", "B) A dog", "C) A fish"], "B")


def test_arcs_own_files_and_questions_that_share_no_context(read):
    rows = [{"question": {"stem": stem, "choices": ARC_ITEMS}, "answerKey": "C"} for stem in "XY"]
    problems = read(*rows)
    assert [(p["question"], p["answer"]) for p in problems] == [("X", "C"), ("Y", "C")]
    assert len({read.method.benchmark.describe(p).cluster for p in problems}) == 2


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
@pytest.mark.parametrize("columns", [None, {"problem": "question"}])
def test_gsm8k(read, suffix, columns):
    (problem,) = read(GSM8K, name="mathgap", suffix=suffix, columns=columns)
    wanted = {"problem": GSM8K["question"], "answer": 1200, "reasoning_trace": "2*600=1200"}
    assert problem == {"id": "own-1", **wanted}


@pytest.mark.parametrize(
    ("rows", "columns", "why"),
    [
        ([RECLOR], None, 'from 0, set "columns": {"answer_index": "label"}; from 1, set'),
        ([LOGIQA], None, '{"answer_index_from_1": "answer"}'),
        ([RECLOR | {"answers": [1, 2, 3]}], None, "could be an option's words or its index"),
        ([RECLOR | {"label": 3}], {"answer_index": "label"}, "not a whole number from 0 to 2"),
        ([RECLOR | {"label": -1}], {"answer_index": "label"}, "not a whole number from 0 to 2"),
        ([RECLOR | {"label": 0}], {"answer_index_from_1": "label"}, "from 1 to 3"),
        ([RECLOR], {"answer_index": "lable"}, "has no column 'lable' (it has context,"),
        ([RECLOR], {"label": "answer"}, 'Did you mean {"answer": "label"}?'),
        ([RECLOR], {"answer": "id_string", "answer_index": "label"}, "only one of"),
        ([RECLOR], {"answer": "label", "context": "Label"}, "named twice"),
        ([RECLOR], "answer=label", "logic.columns.answer=label"),
        ([LOGIQA, LOGIQA], {"answer_index": "answer"}, '{"id": null}'),
        ([FOLIO | {"label": 1}], None, "is not True, False, Uncertain or Unknown"),
        ([FOLIO | {"label": 1}], {"answer_index": "label"}, "no options to count"),
        ([FOLIO | {"text": "More."}], None, "could be the column premises or text"),
        ([QUESTION | {"answer": "", "label": "A"}], None, "it has no answer"),
        ([QUESTION, FOLIO], None, "line 2: it has no question"),
        ([ARC | {"para": "Tom barks."}], None, '{"context": null}'),
        ([ARC | {"answerKey": "1"}], None, "none of the labels"),
    ],
)
def test_what_is_unclear_is_refused_with_what_to_set(read, rows, columns, why):
    with pytest.raises(LogicError, match=re.escape(why)):
        read(*rows, columns=columns)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"Body": "Ann has pens."}, "its body would not be shown"),
        ({"answer": "#### 1\n#### 2"}, "is not a number"),
        ({"answer": "So.\n#### 18 or 19"}, "is not a number"),
    ],
)
def test_an_unclear_word_problem_is_refused(read, change, why):
    with pytest.raises(LogicError, match=why):
        read(GSM8K | change, name="mathgap")


@pytest.mark.parametrize(
    "cell",
    [
        *("1,200, 1,500, 2,000", "[1,200, 1,500, 2,000]", "[1,200, 1,500]", "800, 1,200"),
        *("1,200,1,500", "800,900,1,200", "100,000,200,000", "1,5, 2,5", "1,200; 1,500"),
        *("Al,Bo, Cy,Di", "a;b; c;d", "|x| | |y|", "|x|, |y|", "P || Q | R", "(1,2), (3,4)"),
    ],
)
def test_a_separator_inside_an_option_is_refused(read, cell):
    with pytest.raises(LogicError, match=r"could be part of an option|needs 2 to 26"):
        read(QUESTION | {"options": cell})


@pytest.mark.parametrize(
    "cell",
    [
        *("1,200 | 1,500 | 2,000", "1,200\n1,500\n2,000", "A) 1,200, B) 1,500, C) 2,000"),
        *('["1,200", "1,500", "2,000"]', "1,2,3", "50,100,150", "300, 20, 100", "[1,2,3]"),
        *("Yes,No, Maybe", "|a|b|c|", "| a | b | c |", "a| b |c", [300, 20, 100]),
    ],
)
def test_three_options_in_a_cell(read, cell):
    assert len(read(QUESTION | {"options": cell, "answer": "C"})[0]["options"]) == 3


@pytest.mark.parametrize(
    "name",
    ["answerKey", "CorrectAnswer", "ground_truth", "GroundTruth", "teacherAnswer", "goldLabel"],
)
@pytest.mark.parametrize("spell", [str, str.lower])
def test_a_template_cannot_name_the_gold(read, name, spell):
    with pytest.raises(LogicError, match="would give the answer away"):
        read(QUESTION | {name: "It is B."}, prompt=f"{{{{ {spell(name)} }}}}")


@pytest.mark.parametrize("field", ["y", "lösung", "words", "place", "meta.answerKey"])
def test_a_template_cannot_reach_the_gold_under_another_name(read, field):
    rows = [
        {"context": "Tom barks.", **ASKED, "options": PETS, "y": "ABC"[at], "Lösung": "abc"[at]}
        | {"words": PETS[at], "place": at, "meta": {"answerKey": "ABC"[at], "year": 2001}}
        | {"resolution": "high", "number": number}
        for number, at in enumerate([0, 1, 2, 2, 0])
    ]
    problem, *_ = read(*rows, columns={"answer": "y"}, prompt="{{meta}} {{resolution}} {{number}}")
    assert read.method.benchmark.prompt(problem).text == "{'year': 2001} high 0"
    problem, *_ = read(*rows, columns={"answer": "y"}, prompt=f"{{{{ {field} }}}}")
    with pytest.raises(LogicError, match=r"is undefined|has no attribute"):
        read.method.benchmark.prompt(problem)


def test_a_run_records_its_columns_and_is_scored_again_without_the_file(tmp_path, capsys):
    (file := tmp_path / "test.txt").write_text(
        "\n".join(json.dumps(LOGIQA | {"answer": at}) for at in (0, 1, 1, 1))
    )
    logic = {"problems": str(file), "columns": {"answer_index": "answer", "id": None}}
    assert settings_in_force(method_on(file, columns=logic["columns"])) == logic
    for name, letter, score in (("a", "A", 0.25), ("b", "B", 0.75)):
        reply = f"The correct option is: {letter}"
        done = save(tmp_path / name, name, lambda _, r=reply: r, "ar_lsat_generated", logic)
        assert done.scores["acc"] == score
    file.unlink()
    again = json.loads(printed(capsys, "rescore", tmp_path / "b", "--json").out)
    assert again["ar_lsat_generated"]["acc"] == 0.75
    report = reported(capsys, tmp_path, tmp_path / "a", tmp_path / "b")
    assert report["tasks"]["ar_lsat_generated"]["problems"] == 4


def test_columns_in_a_task_file_and_as_dotted_keys(tmp_path):
    (file := tmp_path / "val.json").write_text(json.dumps([RECLOR]))
    (tmp_path / "reclor.yaml").write_text(
        "class: !function lm_eval_tasks.harness.task.LogicTask\ntask: my_reclor\n"
        "recipe: {benchmark: questions_generated, dataset: ar_lsat, method: single_turn}\n"
        f"metadata:\n  logic: {{problems: {file}, columns: {{answer_index: label}}}}\n"
    )
    for typed, score in (({}, 1), ({"logic.columns.answer_index_from_1": "label"}, 0)):
        done = run(lambda _: "Answer: B", "my_reclor", model_args=typed, include_path=str(tmp_path))
        assert done.scores["acc"] == score
