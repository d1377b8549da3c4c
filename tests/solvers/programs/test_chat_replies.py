"""Whole replies in the styles of chat models. docs/validation.md has the figures."""

from pathlib import Path

import pytest

from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.solvers.zebra import read_puzzle, solve

PUZZLE = "There are 3 houses.\n- Name: `Ann`, `Bo`, `Cy`\n- Drink: `tea`, `milk`, `cider`"
ROWS = [["Ann", "milk"], ["Bo", "cider"], ["Cy", "tea"]]
COLOURS = [["Brit", "red", "cats"], ["Dane", "green", "birds"], ["Swede", "white", "dogs"]]


def replies():
    text = Path(__file__).with_name("chat_replies.txt").read_text("utf-8")
    for entry in text.split("\n@@@ ")[1:]:
        title, _, reply = entry.partition("\n")
        language, meant, name = title.split(" ", 2)
        yield pytest.param(language, meant, reply, id=f"{language}: {name}")


@pytest.mark.parametrize(("language", "meant", "reply"), list(replies()))
def test_a_reply_gets_the_verdict_that_it_means(language, meant, reply):
    if language == "puzzle":
        puzzle = read_puzzle(reply)
        assert [puzzle.rows(solution) for solution in solve(puzzle)] in ([ROWS], [COLOURS])
    elif language == "zebra":
        grade = score_program(reply, {"puzzle": PUZZLE}, "constraints")
        assert grade.rows == ROWS, grade.verdict.message
    else:
        verdict = score_program(reply, {"options": list("ABC")}, language).verdict
        assert (verdict.answer or verdict.reason) == meant, verdict.message
