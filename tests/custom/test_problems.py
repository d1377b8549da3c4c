"""Files of problems, as people save and type them."""

import csv
import io
import json
import logging
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.benchmarks.custom.problems import problems_of
from lm_eval_tasks.benchmarks.custom.rows import Row
from lm_eval_tasks.cli.main import main
from lm_eval_tasks.data import files
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.recipe import build_method, settings_in_force
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size

RECIPES = {
    "folio": {"benchmark": "questions", "dataset": "folio"},
    "ar_lsat": {"benchmark": "questions", "dataset": "ar_lsat"},
    "proofwriter": {"benchmark": "questions", "dataset": "proofwriter"},
    "zebralogic": {"benchmark": "zebralogic_generated"},
    "zebralogic_mc": {"benchmark": "zebralogic_mc"},
    "mathgap": {"benchmark": "mathgap", "family": "transfer"},
}
QUESTION = {
    "id": "q1",
    "context": 'Zoë says "no, never";\nAll cats purr.',
    "question": "Does Tom purr?",
    "options": ["A) True", "B) False", "C) Uncertain"],
    "answer": "B",
}
PUZZLE = generate_puzzle(Size(2, 2))
HEADER, ROWS = PUZZLE["solution"]["header"], PUZZLE["solution"]["rows"]
IN_OTHER_WORDS = {
    "puzzle": "Ann lives left of Bo. The Brit is not Ann; she is the Dane.",
    "solution": {"header": ["Name", "Nation"], "rows": [["Ann", "dane"], ["Bo", "brit"]]},
}


def method_on(path, name="folio", method="single_turn", **settings):
    return build_method({**RECIPES[name], "method": method}, Settings(problems=path, **settings))


@pytest.fixture
def load(tmp_path):
    def load(content, name="folio", suffix=".jsonl", encoding="utf-8"):
        load.path = tmp_path / f"mine{suffix}"
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        load.path.write_text(text, encoding=encoding, newline="")
        return method_on(load.path, name).benchmark.problems()

    return load


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("folio", "folio/dev.json"),
        ("proofwriter", "proofwriter/dev.json"),
        ("ar_lsat", "ar_lsat/test.json"),
        ("zebralogic", "zebralogic/grid_mode.parquet"),
        ("zebralogic_mc", "zebralogic/mc_mode.parquet"),
    ],
)
def test_an_official_file_gives_the_official_prompts_and_targets(data, name, file, caplog):
    benchmark = method_on(data / file, name).benchmark
    for own, official in zip(benchmark.problems(), files.read_rows(file), strict=True):
        assert own["id"] == official["id"]
        assert benchmark.target(own) == benchmark.target(official)
        assert benchmark.prompt(own) == benchmark.prompt(official)
    assert not caplog.records


@pytest.mark.parametrize("name", ["zebralogic", "mathgap", "proofwriter", "folio", "ar_lsat"])
def test_what_generate_writes_is_read_back(tmp_path, name):
    path = tmp_path / "made.jsonl"
    assert main(["generate", name, "--count", "1", "--output", str(path)]) == 0
    benchmark = method_on(path, name).benchmark
    written = map(json.loads, path.read_text().splitlines())
    for own, made in zip(benchmark.problems(), written, strict=True):
        assert made.items() <= (own.get("other_columns", {}) | own).items()
        assert benchmark.grade(own, benchmark.target(own)).right


@pytest.mark.parametrize(
    "options",
    [
        ["True", "False", "Uncertain"],
        [True, False, " Uncertain "],
        ["(a) True", "(b) False", "(c) Uncertain"],
        ["A. True", "B. False", "C. Uncertain"],
        {"b": "False", "a": "True", "c": "Uncertain", "d": None},
        '["True", "False", "Uncertain"]',
        "['A) True', 'B) False', 'C) Uncertain']",
        "['A) True' 'B) False'\n 'C) Uncertain']",
        "A) True\r\nB) False\r\nC) Uncertain\r\n",
        "A) True, B) False, C) Uncertain",
        "True\nFalse\nUncertain",
        "True | False | Uncertain",
        "True; False; Uncertain",
    ],
)
def test_options_in_any_form(load, options):
    assert load([QUESTION | {"options": options}]) == [QUESTION]


@pytest.mark.parametrize("answer", ["b", " (B) ", "B)", "B) false", "FALSE", False, "False."])
def test_an_answer_in_any_form(load, answer):
    assert load([QUESTION | {"answer": answer}]) == [QUESTION]


def test_options_that_are_numbers_initials_or_letters(load):
    rows = [
        {"options": [1, 2.0, 3], "answer": "3"},
        {"options": ["J. Smith", "B. Jones"], "answer": "B. Jones"},
        {"options": ["A) B", "B) A"], "answer": "A"},
        {"options": ["B", "A"], "answer": "B) A"},
    ]
    problems = load([QUESTION | {"id": None} | row for row in rows])
    assert [(p["id"], p["options"][1], p["answer"]) for p in problems] == [
        ("own-1", "B) 2", "C"),
        ("own-2", "B) B. Jones", "B"),
        ("own-3", "B) A", "A"),
        ("own-4", "B) A", "B"),
    ]


@pytest.mark.parametrize(
    ("delimiter", "encoding", "columns"),
    [
        (",", "utf-8-sig", ["A", "B", "C", "D"]),
        (";", "utf-8", ["Option 1", "Option 2", "Option 3", "Option 4"]),
        ("\t", "utf-16", ["choice_a", "choice_b", "choice_c", "choice_d"]),
        (",", "utf-8", ["options.0", "options.1", "options.2", "options.3"]),
    ],
)
def test_a_spreadsheet(load, delimiter, encoding, columns):
    text = table(
        ["My questions", "", ""],
        [],
        ["ID", " Context", "Question ", *columns, "ANSWER", ""],
        ["q1", QUESTION["context"], "Does Tom purr? ", "True", "False", "Uncertain", "", "b", ""],
        [""] * 9,
        delimiter=delimiter,
    )
    assert load(text, suffix=".CSV", encoding=encoding) == [QUESTION]


@pytest.mark.parametrize("content", [[QUESTION], QUESTION, {"version": 1, "data": [QUESTION]}])
def test_json_in_any_layout(load, content):
    assert load(json.dumps(content, indent=2), suffix=".json") == [QUESTION]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"context": " "}, "it has no context"),
        ({"question": ["a"]}, "question must be text"),
        ({"id": "q1"}, "line 1 has the same id"),
        ({"Answer": "A"}, "'Answer' is given twice"),
        ({"answer": "D"}, "neither a letter from A to C"),
        ({"answer": 1}, "neither a letter from A to C"),
        ({"answer": "A) False"}, "neither a letter from A to C"),
        ({"options": ["B", "A"]}, "could be 'A) B' or 'B) A'"),
        ({"options": ["Yes", "yes"], "answer": "Yes"}, "could be"),
        ({"options": ["B) No", "A) Yes"]}, "letters do not run"),
        ({"options": ["A) No", "Yes"]}, "letters do not run"),
        ({"options": {"A": "No", "C": "Yes"}}, "lettered A, C"),
        ({"options": ["No", ""]}, "option B is blank"),
        ({"options": "Fred, Juan; Juan, Paul"}, "needs 2 to 26 options"),
        ({"options": '["No", "Yes"'}, "not valid JSON"),
    ],
)
def test_a_bad_question_is_named(load, change, why):
    with pytest.raises(LogicError, match=rf"mine.jsonl, line 2\b.*{re.escape(why)}"):
        load([QUESTION, QUESTION | {"id": "q2"} | change])


@pytest.mark.parametrize(
    ("suffix", "content", "why"),
    [
        (".csv", "problem,answer\nOne,1\n\nTwo, or three,2\n", "row 4 has more cells"),
        (".csv", 'problem,answer\nOne,1\n"Two,2\n', "row 3, is cut off"),
        (".csv", "problem,answer\nOne\n", "row 2: it has no answer"),
        (".csv", "problem;answer\nOne;1.234\n", "row 2: its answer 1.234 could be 1234 or 1.2340"),
        (".csv", "problem,answer\nOne,12 apples\n", "is not a number"),
        (".csv", "problem,answer\nOne,1.23457E+11\n", "may be rounded"),
        (".csv", "problem,answer,\nOne,1,200\n", "row 2 has more cells"),
        (".csv", "problem,question,answer\nOne,How many?,1\n", "would not be asked"),
        (".csv", "One,1\n", "no header row with the columns problem, answer"),
        (".csv", "problem,answer\n", "holds no problems"),
        (".csv", "problem,answer\nZoë,1\n", "not UTF-8"),
        (".jsonl", '\n{"problem": "One", "ans', "line 2, is cut off"),
        (".jsonl", '{"problem": "One", "answer": 1, "answer": 2}', "'answer' is given twice"),
        (".jsonl", '{"problem": "One", "answer": true}', "is not a number"),
        (".jsonl", '{"problem": "One", "answer": Infinity}', "is not a number"),
        (".jsonl", '{"problem": "One", "answer": 1e20}', "can be read exactly"),
        (".json", "[1]", "row 1 is not an object"),
        (".parquet", "text", "is not Parquet"),
        (".xlsx", "PK", "must be JSON, JSON Lines, CSV or Parquet"),
    ],
)
def test_a_bad_file_is_named(load, suffix, content, why):
    with pytest.raises(LogicError, match=f"mine{suffix}.*{re.escape(why)}"):
        load(content, "mathgap", suffix, encoding="cp1252")


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (" 12 ", "12"),
        (12.0, "12"),
        ("1,200", "1200"),
        ("1.234.567", "1234567"),
        ("1,234.5", "1234.5"),
        ("2,5", "2.5"),
        ("1.20E+01", "12"),
        ("−3", "-3"),
        (0.1, "0.1"),
        (1e-7, "0.0000001"),
        ("1/3", "1/3"),
    ],
)
def test_a_number_in_any_form(load, answer, reply):
    (problem,) = json.loads(
        json.dumps(load([{"problem": "How many?", "answer": answer}], "mathgap"))
    )
    benchmark = method_on(load.path, "mathgap").benchmark
    benchmark.check_logged(problem)
    for grade in (benchmark.grade, benchmark.grade_primary):
        assert grade(problem, f"The answer is {reply}.").right
        assert not grade(problem, f"The answer is {reply}1.").right


@pytest.mark.parametrize(
    "solution",
    [
        json.dumps(PUZZLE["solution"]),
        {"header": HEADER, "rows": [[int(house), *cells] for house, *cells in reversed(ROWS)]},
        {"header": HEADER[:0:-1], "rows": [row[:0:-1] for row in ROWS]},
        {f"House {row[0]}": dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS},
    ],
)
def test_a_solution_in_any_form(load, solution):
    assert load([PUZZLE | {"size": None, "solution": solution}], "zebralogic") == [PUZZLE]


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([["1", "___", "___"], ["2", "___", "___"]], "masked"),
        ([ROWS[0], ROWS[1][:2]], "header's 3 cells"),
        ([ROWS[0], ["3", *ROWS[1][1:]]], "numbered 1 to 2"),
        ([ROWS[0], ["2", *ROWS[0][1:]]], "two houses the same"),
        ([ROWS[0], ["2", "Nobody", ROWS[1][2]]], "no column of its solution has"),
        ([ROWS[0]], "its solution is 1x2"),
    ],
)
def test_a_bad_solution_is_named(load, rows, why):
    with pytest.raises(LogicError, match=rf"line 1 \(id {PUZZLE['id']}\): .*{why}"):
        load([PUZZLE | {"solution": {"header": HEADER, "rows": rows}}], "zebralogic")


def test_a_solution_that_breaks_a_clue_draws_a_warning(load, caplog):
    rows = [["1", *ROWS[1][1:]], ["2", *ROWS[0][1:]]]
    with caplog.at_level(logging.WARNING):
        load([PUZZLE | {"solution": {"header": HEADER, "rows": rows}}], "zebralogic")
    assert "line 1: its solution breaks" in caplog.text


def test_a_puzzle_in_other_words_is_graded_on_its_grid(load):
    known, other = load([PUZZLE, IN_OTHER_WORDS], "zebralogic")
    benchmark = method_on(load.path, "zebralogic").benchmark
    right = benchmark.target(other)
    assert benchmark.grade(other, right).scores["puzzle_acc"] == 1
    loose = benchmark.grade(other, right.replace("brit", "British")).scores
    assert (loose["puzzle_acc"], loose["cell_acc"], loose["puzzle_acc_lenient"]) == (0, (3, 4), 1)
    clues = [benchmark.grade(known, benchmark.target(known)).scores["clue_acc"], loose["clue_acc"]]
    assert pool(clues) == 1
    assert benchmark.states_answer(other, "House 1: Ann, dane\nHouse 2: Bo, brit")
    for method in ("checker_feedback", "logic_lm"):
        with pytest.raises(LogicError, match="needs to read the puzzle own-2, and could not"):
            method_on(load.path, "zebralogic", method).check(other)


def test_other_columns_reach_no_scorer_and_hold_no_gold(tmp_path):
    extra = {"puzzle": "x", "level": "hard", "Correct Answer": "False", "made": b"\x00"}
    pq.write_table(pa.Table.from_pylist([QUESTION | extra]), path := tmp_path / "mine.parquet")
    (problem,) = json.loads(json.dumps(method_on(path).benchmark.problems()))
    assert problem.pop("other_columns").keys() == {"puzzle", "level", "made"}
    assert problem == QUESTION


def test_a_data_set_and_its_splits(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    (folder := tmp_path / "set").mkdir()
    for split in ("train", "validation"):
        (folder / f"{split}.jsonl").write_text(json.dumps(QUESTION | {"id": split}))
    with pytest.raises(LogicError, match="set split to one of train, validation"):
        method_on(folder).benchmark.problems()

    load_dataset, asked = datasets.load_dataset, []
    monkeypatch.setattr(
        datasets, "load_dataset", lambda **named: asked.append(named) or load_dataset(str(folder))
    )
    method = method_on("me/my-set:hard@v2", split="validation")
    assert method.benchmark.problems() == [QUESTION | {"id": "validation"}]
    assert asked == [{"path": "me/my-set", "name": "hard", "revision": "v2"}]
    assert settings_in_force(method) == {"problems": "me/my-set:hard@v2", "split": "validation"}
    with pytest.raises(LogicError, match=r"me/gone.csv cannot be read \(No such file"):
        method_on("me/gone.csv").benchmark.problems()


def test_the_digest_is_of_the_problems(load):
    digests = []
    for answer in ("B", "false", "C"):
        load([QUESTION | {"answer": answer}])
        digests.append(method_on(load.path).benchmark.digest())
    assert digests[0] == digests[1] != digests[2]


def test_a_solver_loop_refuses_options_that_are_no_verdicts(load):
    (problem,) = load([QUESTION | {"options": ["Tom", "Rex"]}])
    for benchmark in ("questions", "questions_generated"):
        recipe = {"benchmark": benchmark, "dataset": "proofwriter", "method": "logic_lm"}
        with pytest.raises(LogicError, match="option"):
            build_method(recipe, Settings(problems=load.path)).check(problem)


CELLS = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text("AB1 ,.)|[]{}'\"/-E\n", max_size=9),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["A", "B", "header", "rows", "House 1"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("name", "good"),
    [
        ("folio", QUESTION),
        ("zebralogic", IN_OTHER_WORDS),
        ("mathgap", {"problem": "?", "answer": 1}),
    ],
)
@settings(max_examples=60)
@given(data=st.data())
def test_any_cell_gives_a_problem_that_can_be_got_right_or_a_named_row(name, good, data):
    column = data.draw(st.sampled_from([*list(good)[-2:], "level"]))
    benchmark = method_on("unread.csv", name).benchmark
    row = Row.of("row 1", (good | {column: data.draw(CELLS)}).items())
    try:
        (problem,) = problems_of([row], benchmark.accept_own_problems())
    except LogicError as error:
        assert str(error).startswith("row 1")
    else:
        assert benchmark.grade(problem, benchmark.target(problem)).right


def test_a_task_with_generated_examples_refuses():
    recipe = {**RECIPES["mathgap"], "regime": "iid", "method": "single_turn"}
    with pytest.raises(LogicError, match="Use the zero-shot task, mathgap_transfer"):
        build_method(recipe, Settings(problems="mine.csv"))
