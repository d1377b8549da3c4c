import json

import pytest

from lm_eval_tasks.cli.main import main
from tests.support.runs import BIN, execute, puzzle_with_id, right, run

PUZZLE = puzzle_with_id("zebra-s0-3x3-0")


def test_another_process_generates_the_tasks_puzzles(tmp_path):
    command = [BIN / "lm-eval-logic", "generate", "zebralogic", "--seed", 7, "--count", 2]
    command += ["--sizes", "2x3,6x6", "4*4"]
    printed = execute(command, env={"PYTHONHASHSEED": "1"}).stdout
    execute([*command, "--output", tmp_path / "out.jsonl"], env={"PYTHONHASHSEED": "2"})
    assert (tmp_path / "out.jsonl").read_text() == printed
    logic = {"seed": 7, "count": 2, "sizes": ["2x3", "6x6", "4x4"]}
    docs = [sample["doc"] for sample in run(right, "zebralogic_generated", logic).samples]
    assert list(map(json.loads, printed.splitlines())) == docs


def test_a_bad_request_leaves_the_output_file_alone(tmp_path, capsys):
    (output := tmp_path / "out.jsonl").write_text("precious")
    assert main(["generate", "zebralogic", "--sizes", "40x2", "--output", str(output)]) == 2
    assert "40x2" in capsys.readouterr().err
    assert output.read_text() == "precious"


def solve(tmp_path, capsys, text, **saved_as):
    (path := tmp_path / "input.txt").write_text(text, **saved_as)
    status = main(["solve", str(path)])
    return status, "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "saved_as", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}]
)
def test_solve_prints_the_grid(tmp_path, capsys, saved_as):
    status, output = solve(tmp_path, capsys, PUZZLE["puzzle"], **saved_as)
    header, _, *rows = (line.replace("|", " ").split() for line in output.splitlines())
    assert (status, {"header": header, "rows": rows}) == (0, PUZZLE["solution"])


def test_solve_says_what_is_wrong(tmp_path, capsys):
    text, name = PUZZLE["puzzle"], PUZZLE["solution"]["rows"][0][1]
    for changed, status, message in [
        (text.rstrip().rpartition("\n")[0], 1, "several solutions"),
        (f"{text}9. {name} is in the third house.", 1, "No solution"),
        (f"{text}9. {name} sings.\x1b[2J", 2, f"line {text.count(chr(10)) + 1}"),
    ]:
        found, output = solve(tmp_path, capsys, changed)
        assert found == status
        assert message in output
        assert "\x1b" not in output
    assert main(["solve", str(tmp_path / "absent")]) == 2


def test_solve_lists_what_it_passed_over_among_equations(tmp_path, capsys):
    text = (
        "Sure.\n\nEquations:\nada = 2 +\n  3\nBen has a few more plums.\n{}\nQuery:\nada\nEnjoy it!"
    )
    passed = "\nPassed over, as not part of the program:\n  line 1: Sure.\n"
    passed += "  line 6: Ben has a few more plums.\n  line 10: Enjoy it!\n"
    status, output = solve(tmp_path, capsys, text.format(""))
    assert (status, output.endswith(f"read as comments: 6.\n{passed}")) == (0, True)
    status, output = solve(tmp_path, capsys, text.format("ben > ada"))
    assert (status, output.endswith(f"line 7: ben > ada\n{passed}")) == (1, True)


def test_solve_lists_what_it_passed_over_by_the_files_line_numbers(tmp_path, capsys):
    text = "<think>\nhm\n</think>\nHere it is.\n\nPremises:\nOwl(pip)\nConclusion:\n{}\nEnjoy it!"
    passed = "\nPassed over, as not part of the program:\n  line 4: Here it is.\n"
    passed += "  line 10: Enjoy it!\n"
    status, output = solve(tmp_path, capsys, text.format("Owl(pip)"))
    assert (status, output.startswith("Answer: A"), output.endswith(passed)) == (0, True, True)
    status, output = solve(tmp_path, capsys, text.format("Owl(pip) < 3"))
    assert (status, output.endswith(f"line 9: Owl(pip) < 3\n{passed}")) == (1, True)
