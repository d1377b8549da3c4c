import pyarrow.parquet
import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers import programs
from lm_eval_tasks.scorers.programs import score_program, score_programs, zebra_declarations
from lm_eval_tasks.solvers.workers import Lost
from lm_eval_tasks.solvers.zebra import Size, read_puzzle
from tests.solvers.programs.test_limits import TOO_MUCH
from tests.solvers.programs.writing import constraints, fol, zebra

THREE = {"options": ["A) True", "B) False", "C) Uncertain"]}
FOLLOWS = fol(["P(a)"], "P(a)")
PROBLEM = generate_puzzle(Size(4, 3))
PUZZLE = read_puzzle(PROBLEM["puzzle"])
CLUES = zebra(PUZZLE)


def test_right_needs_the_gold_answer():
    golds = [{"answer": "A"}, {"answer": "B"}, {}]
    assert [score_program(FOLLOWS, THREE | g, "fol").right for g in golds] == [True, False, None]
    assert score_program("", THREE | {"answer": "C"}, "fol").right is False


@pytest.mark.parametrize(("count", "answer"), [(0, None), (2, None), (3, "A"), (5, None)])
def test_a_program_needs_as_many_options_as_its_problem(count, answer):
    options = [f"is_sat(f == {n})" for n in range(count)]
    program = constraints(["f = Function([] -> [int])"], ["f == 0"], options)
    verdict = score_program(program, THREE, "constraints").verdict
    assert (verdict.answer, verdict.reason) == (answer, None if answer else "syntax")


@pytest.mark.parametrize(
    "reply",
    [
        CLUES,
        f"{zebra_declarations(PUZZLE)}\n# Constraints\n{CLUES}",
        f"houses = EnumSort([0, 1])\nhouse = Function(anything)\n{CLUES}",
        f"spare = Function([houses] -> [int])\n{CLUES}",
    ],
)
def test_the_clues_give_the_grid(reply):
    grade = score_program(reply, PROBLEM, "constraints")
    assert grade.rows == [row[1:] for row in PROBLEM["solution"]["rows"]]
    assert grade.right is True
    blind = score_program(reply, {"puzzle": PROBLEM["puzzle"]}, "constraints")
    assert (blind.verdict, blind.rows, blind.right) == (grade.verdict, grade.rows, None)


def test_another_grid_is_wrong():
    mirrored = CLUES.replace("house(", "(5 - house(").replace(")", "))").replace("Abs(", "Abs((")
    grade = score_program(mirrored, PROBLEM, "constraints")
    assert grade.rows == [row[1:] for row in reversed(PROBLEM["solution"]["rows"])]
    assert grade.right is False


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (CLUES.partition("\n")[2], "several solutions"),
        (f"{CLUES}\nhouse({PUZZLE.values[0]}) == 5", "no solution"),
        (f"{CLUES}\n{PUZZLE.values[0]} == {PUZZLE.values[-1]}", "sort mismatch"),
        (f"{CLUES}\n# Options\nis_sat(1 == 1)", "syntax"),
    ],
)
def test_zebra_feedback(reply, reason):
    grade = score_program(reply, PROBLEM, "constraints")
    assert (grade.verdict.reason, grade.rows, grade.right) == (reason, None, False)


def test_line_numbers_leave_out_the_supplied_declarations():
    clash = f"house({PUZZLE.values[0]}) == house({PUZZLE.values[1]})"
    assert score_program(clash, PROBLEM, "constraints").verdict.message == (
        f"No solution: these constraints cannot all hold.\nline 1: {clash}"
    )


def test_awkward_values_get_usable_names():
    text = (
        "There are 3 houses.\n- Name: `Alice`, `not`, `Zoë`\n- Child: `alice`, `True`, `house`\n"
        "- Int: `7 up`, `ford f-150`, `007`\n- Child: `alice`, `o'neil`, `in`"
    )
    declarations = zebra_declarations(read_puzzle(text)).split("\n")[2:6]
    assert declarations == [
        "name = EnumSort([Alice_name, not_name, Zoë])",
        "child = EnumSort([alice_child, True_child, house_child])",
        "the_int = EnumSort([the_int_7_up, ford_f_150, the_int_007])",
        "child_2 = EnumSort([alice_child_2, oneil, in_child_2])",
    ]
    names = [line.split("[")[1][:-2].split(", ") for line in declarations]
    reply = "\n".join(f"house({n}) == {h}" for row in names for h, n in enumerate(row, 1))
    rows = score_program(reply, {"puzzle": text}, "constraints").rows
    assert rows[0] == ["Alice", "alice", "7 up", "alice"]


def test_official_puzzles(data):
    problems = pyarrow.parquet.read_table(data / "zebralogic/grid_mode.parquet").to_pylist()[::20]
    for problem in problems:
        program = zebra(read_puzzle(problem["puzzle"]))
        assert score_program(program, problem, "constraints").right, problem["id"]


def test_a_puzzle_takes_only_constraints():
    with pytest.raises(LogicError, match="constraints"):
        score_program(FOLLOWS, PROBLEM, "fol")


def test_workers_give_the_same_grades_and_messages_in_any_order():
    lines = CLUES.split("\n")
    jobs = [("\n".join(lines[n:]), PROBLEM, "constraints") for n in range(len(lines))]
    jobs += [(f"{CLUES}\nNot({line})", PROBLEM, "constraints") for line in lines]
    jobs += [(FOLLOWS, THREE, "fol"), (TOO_MUCH["infinite models"][1], THREE, "fol")]
    expected = [score_program(*job) for job in jobs]
    assert score_programs(jobs + jobs[::-1]) == expected + expected[::-1]


def test_too_much_work_ends_within_the_memory_limit():
    grades = score_programs([(text, THREE, language) for language, text in TOO_MUCH.values()])
    assert {grade.verdict.reason for grade in grades} == {"limit reached"}


def test_a_lost_job_is_wrong_and_is_reported(monkeypatch, caplog):
    monkeypatch.setattr(programs, "run_jobs", lambda *_, **__: [Lost.CRASHED, Lost.TIMED_OUT])
    grades = score_programs([(CLUES, PROBLEM, "constraints"), (FOLLOWS, THREE, "fol")])
    assert [(grade.verdict.reason, grade.right) for grade in grades] == [
        ("solver crashed", False),
        ("time limit", None),
    ]
    assert PROBLEM["id"] in caplog.text


def test_a_bug_is_not_a_missing_verdict():
    with pytest.raises(KeyError, match="options"):
        score_programs([(FOLLOWS, {}, "fol")])


def test_thinking_is_not_the_program():
    question = {"options": ["A) True", "B) False", "C) Unknown"]}
    draft, final = (f"Premises:\nP(a)\nConclusion:\n{goal}" for goal in ("P(a)", "¬P(a)"))
    assert score_program(f"<think>{draft}</think>{final}", question, "fol").verdict.answer == "B"
    assert score_program(f"<think>{draft}", question, "fol").verdict.reason == "syntax"


@pytest.mark.parametrize(("gold", "right"), [(3.5, True), ("3.5", True), (3, False), (None, None)])
def test_equations_are_graded_by_their_number(gold, right):
    program = "Equations:\npears = 7\nplums = pears / 2\nQuery:\nplums"
    assert score_program(program, {"answer": gold}, "equations").right is right
