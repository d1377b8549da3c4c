import json
import re
from functools import partial

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.solvers.zebra import read_puzzle, solve
from tests.support.runs import Scripted, grid_reply, run
from tests.support.servers import model_server

pytestmark = pytest.mark.usefixtures("data")
LIMIT = 30


def problems(task):
    return {s["doc"]["id"]: s["doc"] for s in run(lambda _: "", task, limit=LIMIT).samples}


def solved(known, request):
    """From the text of the prompt's last puzzle."""
    text = re.findall(r"(?s)There are \d houses.*?(?=\n#\s)", request.args[0])[-1]
    puzzle = read_puzzle(text)
    rows = puzzle.rows(solve(puzzle)[0])
    header = known[request.doc["id"]]["solution"]["header"][1:]
    return json.dumps({"solution": write_grid(rows, header)})


def recalled(known, request):
    return grid_reply(known[request.doc["id"]])


@pytest.mark.parametrize(("script", "twin_acc"), [(solved, 1), (recalled, 0)])
def test_only_a_model_that_recalls_its_grids_shows_a_gap(script, twin_acc):
    result = run(partial(script, problems("zebralogic")), "zebralogic_twins", limit=LIMIT)
    assert result.scores == {"original_acc": 1, "twin_acc": twin_acc, "twin_gap": 1 - twin_acc}


@pytest.mark.parametrize("benchmark", ["zebralogic", "proofwriter"])
def test_the_original_gets_the_published_prompt_and_the_twin_another(benchmark):
    plain, paired = Scripted(lambda _: ""), Scripted(lambda _: "")
    run(plain, benchmark, limit=3)
    run(paired, f"{benchmark}_twins", limit=3)
    assert paired.prompts[:3] == plain.prompts
    assert len(set(paired.prompts)) == 6


def test_the_gap_has_the_error_of_paired_differences():
    known = problems("proofwriter")
    remembered = list(known.values())[:10]

    def script(request):
        problem = known[request.doc["id"]]
        if problem not in remembered or problem["context"].strip() in request.args[0]:
            return f"The answer is {problem['answer']}."
        return "No idea."

    found = run(script, "proofwriter_twins", limit=LIMIT).output["results"]["proofwriter_twins"]
    assert found["twin_gap,none"] == pytest.approx(1 / 3)
    assert found["twin_gap_stderr,none"] == pytest.approx((1 / 3 * 2 / 3 / (LIMIT - 1)) ** 0.5)


def test_a_refused_twin_makes_no_gap_and_counts_as_a_refused_problem():
    (problem,) = list(problems("zebralogic").values())[:1]
    replies = [400, grid_reply(problem)] * 2
    with model_server(lambda _: replies.pop()) as server:
        options = {"model_args": server.chat, "apply_chat_template": True, "limit": 1}
        with pytest.raises(LogicError, match="past max_refused"):
            run("local-chat-completions", "zebralogic_twins", **options)
        result = run("local-chat-completions", "zebralogic_twins", {"max_refused": 1}, **options)
    assert (result.scores["twin_gap"], replies) == (0, [])


def test_own_problems_have_no_twins():
    with pytest.raises(LogicError, match="only the published problems have twins"):
        run(lambda _: "", "zebralogic_twins", {"problems": "mine.json"})
