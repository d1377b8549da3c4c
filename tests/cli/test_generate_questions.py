import json

import pytest

from lm_eval_tasks.cli.main import main
from tests.support.runs import BIN, execute, run

KEYS = ["id", "level", "context", "question", "options", "answer", "program"]


def rows_of(capsys, *arguments):
    assert main(["generate", *arguments]) == 0
    return list(map(json.loads, capsys.readouterr().out.splitlines()))


@pytest.mark.parametrize("dataset", ["proofwriter", "folio", "ar_lsat"])
def test_another_process_writes_the_tasks_problems(dataset):
    command = [BIN / "lm-eval-logic", "generate", dataset, "--levels", "5-6,8", "--count", 2]
    printed = execute([*command, "--seed", 7], env={"PYTHONHASHSEED": "1"}).stdout
    rows = list(map(json.loads, printed.splitlines()))
    assert list(rows[0]) == [*KEYS, "reasoning_trace"]
    task = run(lambda _: "A", f"{dataset}_generated", {"levels": [5, 6, 8], "count": 2, "seed": 7})
    assert rows == [{key: sample["doc"][key] for key in rows[0]} for sample in task.samples]


@pytest.mark.parametrize(
    "levels", ["6-8", "6,7,8", "6 7 8", "6, 7, 8", "6 --levels 7-8", "[6,7,8]"]
)
@pytest.mark.parametrize("benchmark", ["folio", "mathgap --family mixed"])
def test_levels_as_people_type_them(capsys, benchmark, levels):
    rows = rows_of(capsys, *f"{benchmark} --count 1 --levels {levels}".split())
    assert [row["level"] for row in rows] == [6, 7, 8]
    assert all(row["program"] for row in rows)


def test_mathgap_without_a_family_writes_the_papers_five(capsys):
    families = {row["family"] for row in rows_of(capsys, "mathgap", "--count", "1")}
    assert families == {"comparison", "transfer", "partwhole", "nonlinear", "moved"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("proofwriter --levels 499-501", "501 is outside 1 to 500"),
        ("ar_lsat --levels 4", "levels: "),
        ("folio --levels 10-6", "a range runs upwards"),
        ("folio --levels hard", "got 'hard'"),
        ("folio --levels 3 3", "repeated"),
        ("folio --count 0", "setting 'count'"),
        ("folio --seed -1", "setting 'seed'"),
        ("mathgap --numbers 5", "the lowest and the highest"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(capsys, tmp_path, arguments, message):
    assert main(["generate", *arguments.split(), "--output", str(tmp_path / "out.jsonl")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
