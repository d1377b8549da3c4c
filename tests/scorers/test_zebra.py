import json
from itertools import combinations

import pytest

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.scorers.zebra import grade_grid
from tests.support.hostile import HOSTILE, steps_taken

PROBLEM = {
    "puzzle": """There are 2 houses.
 - Name: `Ann`, `Bo`
 - Origin: `brit`, `swede`
 - Height: `tall`, `short`
1. Ann is in the first house.
2. The British one is Ann.
3. Bo is the short one.
4. The tall one is directly left of the Swedish one.
""",
    "solution": {
        "header": ["House", "Name", "Origin", "Height"],
        "rows": [["1", "Ann", "brit", "tall"], ["2", "Bo", "swede", "short"]],
    },
}
RIGHT = (
    '{"reasoning": "ok", "solution": {"House 1": {"Name": "Ann", "Origin": "brit",'
    ' "Height": "tall"}, "House 2": {"Name": "Bo", "Origin": "swede", "Height": "short"}}}'
)
WRONG = RIGHT.replace("Ann", "X").replace("Bo", "Ann").replace("X", "Bo")
TABLE = "| House | Name | Origin | Height |\n|--|--|--|--|\n| 1 | Ann | Brit | tall |\n"
TABLE += "| 2 | **Bo** | Swedish | short |"


def cell(value):
    return RIGHT.replace('"tall"', value)


# The reply, then puzzle_acc, right cells, no_answer and puzzle_acc_lenient.
REPLIES = {
    "plain": (RIGHT, 1, 6, 0, 1),
    "fenced": (f"Sure.\n```json\n{RIGHT}\n```", 1, 6, 0, 1),
    "case and space": (cell('" TALL "'), 1, 6, 0, 1),
    "list": (cell('["tall"]'), 1, 6, 0, 1),
    "line feed in a string": (RIGHT.replace("ok", "o\nk"), 1, 6, 0, 1),
    "stray closing brace": ("} " + RIGHT, 1, 6, 0, 1),
    "last object wins": (WRONG + RIGHT, 1, 6, 0, 1),
    "last object loses": (RIGHT + WRONG, 0, 4, 0, 0),
    "after thinking": (f"<think>{WRONG} {{</think>{RIGHT}", 1, 6, 0, 1),
    "only in thinking": (f"<think>{RIGHT}</think>No idea.", 0, 0, 1, 0),
    "unclosed thinking": (f"<think>{RIGHT}", 0, 0, 1, 0),
    "empty": ("", 0, 0, 1, 0),
    "cut off": (RIGHT[:-12], 0, 0, 1, 0),
    "null solution": ('{"solution": null}', 0, 0, 1, 0),
    "string solution": ('{"solution": "House 1"}', 0, 0, 0, 0),
    "number cell": (cell("3"), 0, 5, 0, 0),
    "huge number cell": (cell("9" * 5000), 0, 5, 0, 0),
    "null cell": (cell("null"), 0, 5, 0, 0),
    "object cell": (cell('{"a": "tall"}'), 0, 5, 0, 0),
    "empty list": (cell("[]"), 0, 5, 0, 0),
    "list of a number": (cell("[1]"), 0, 5, 0, 0),
    "odd houses": ('{"solution": {"House 1": null, "House 2": 7}}', 0, 0, 0, 0),
    "other spelling": (RIGHT.replace("brit", "British"), 0, 5, 0, 1),
    "dressed value": (RIGHT.replace("swede", "the Swedish person"), 0, 5, 0, 1),
    "key case": (RIGHT.replace("House ", "house_").replace("Name", "name"), 0, 0, 0, 1),
    "missing comma": (RIGHT.replace('"brit",', '"brit"'), 0, 0, 1, 1),
    "trailing comma": (cell('"tall",'), 0, 0, 1, 1),
    "single quotes": (RIGHT.replace('"', "'"), 0, 0, 1, 1),
    "no quotes": (RIGHT.replace('"', ""), 0, 0, 1, 1),
    "bad backslash": (RIGHT.replace("ok", r"\q"), 0, 0, 1, 1),
    "stray opening brace": (RIGHT.replace("ok", "{"), 0, 0, 1, 1),
    "boxed afterwards": (RIGHT + r" \boxed{Ann}", 0, 0, 1, 1),
    "no outer braces": (RIGHT[:-2], 0, 0, 1, 1),
    "table": (TABLE, 0, 0, 1, 1),
    "table on its side": (
        "| | House 1 | House 2 |\n|-|-|-|\n|Name|Ann|Bo|\n|Origin|brit|swede|\n|Height|tall|short|",
        *(0, 0, 1, 1),
    ),
    "houses in a list": (
        '{"solution": [{"House": 1, "Name": "Ann", "Origin": "brit", "Height": "tall"},'
        ' {"House": "2", "Name": "Bo", "Origin": "swede", "Height": "short"}]}',
        *(0, 0, 0, 1),
    ),
    "table, then a wrong grid": (f"{TABLE}\n{WRONG}", 0, 4, 0, 0),
    "lines": ("- House 1: Ann, brit, tall\n- **House 2:** Bo, swede, short", 0, 0, 1, 1),
    "lines with keys": (
        "House 1: Origin: brit, Name: Ann, Height: tall\nHouse 2: Bo, swede, short",
        *(0, 0, 1, 1),
    ),
    "plural heading": (TABLE.replace("Name", "Names"), 0, 0, 1, 1),
    "no closing braces": (RIGHT[:-3], 0, 0, 1, 1),
    "table, then wrong lines": (f"{TABLE}\nHouse 1: Bo, brit, tall\nHouse 2: Ann", 0, 0, 1, 0),
    "table, then a cut-off grid": (f"{TABLE}\nNo. {WRONG[:55]}", 0, 0, 1, 0),
    "table, then no solution": (TABLE + '\n{"solution": null}', 0, 0, 1, 0),
    "a house too many": (TABLE + "\n| 3 | Bo | brit | tall |", 0, 0, 1, 0),
    "a crossed-out cell": (TABLE.replace("Ann", "Ann ❌"), 0, 0, 1, 0),
    "a remark in a cell": (cell('"tall # or short",'), 0, 0, 1, 0),
    "a house twice in a table": (TABLE + "\n| 1 | Bo | brit | tall |", 0, 0, 1, 0),
    "a key twice": (cell('"tall", "Height": "short"'), 0, 5, 0, 0),
    "another value": (cell('"very tall"'), 0, 5, 0, 0),
    "denial": (cell('"not tall"'), 0, 5, 0, 0),
    "two values": (cell('"tall or short"'), 0, 5, 0, 0),
    "two values with a slash": (cell('"tall/short"'), 0, 5, 0, 0),
    "two strings": (cell('"tall" or "short"'), 0, 0, 1, 0),
    "two strings with a comma": (cell('"tall", "short"'), 0, 0, 1, 0),
    "two bare values": (cell("tall, short"), 0, 0, 1, 0),
    "doubt": (cell('"tall?"'), 0, 5, 0, 0),
}


@pytest.mark.parametrize("case", REPLIES)
def test_reply_forms(case):
    reply, *expected = REPLIES[case]
    scores = grade_grid(reply, PROBLEM).scores
    found = [scores[m] for m in ("puzzle_acc", "cell_acc", "no_answer", "puzzle_acc_lenient")]
    assert found == [expected[0], (expected[1], 6), *expected[2:]]


@pytest.mark.parametrize(
    ("reply", "share"),
    [(RIGHT, 1), ("", 0), (WRONG, 1 / 4), (cell('"short"'), 2 / 4), (cell("null"), 3 / 4)],
)
def test_clue_acc(reply, share):
    assert grade_grid(reply, PROBLEM).scores["clue_acc"] == share


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (RIGHT, "right"),
        (WRONG, "wrong"),
        ("?", "unreadable"),
        (" ", "empty"),
        ("<think>", "unfinished thinking"),
    ],
)
def test_outcomes(reply, outcome):
    assert grade_grid(reply, PROBLEM).outcome == outcome


def test_the_lenient_metric_never_accepts_two_swapped_cells(data):
    for problem in read_rows("zebralogic/grid_mode.parquet")[::4]:
        header, gold = problem["solution"]["header"], problem["solution"]["rows"]
        for column in range(1, len(header)):
            for a, b in combinations(range(len(gold)), 2):
                rows = [list(row) for row in gold]
                rows[a][column], rows[b][column] = rows[b][column], rows[a][column]
                if (a + b) % 2:
                    reply = json.dumps({"solution": write_grid([r[1:] for r in rows], header[1:])})
                else:
                    reply = "\n".join(f"| {' | '.join(row)} |" for row in [header, *rows])
                assert grade_grid(reply, problem).scores["puzzle_acc_lenient"] == 0


@pytest.mark.parametrize("case", HOSTILE)
def test_hostile_replies_are_scored_in_linear_steps(case):
    def grade(length):
        return grade_grid(HOSTILE[case](length), PROBLEM)

    assert grade(500_000).scores["puzzle_acc_lenient"] == 0
    assert steps_taken(grade, 80_000) <= 4.5 * steps_taken(grade, 20_000)
