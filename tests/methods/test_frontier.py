import logging
import math
import random
import re

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import mathgap, proofwriter
from lm_eval_tasks.solvers.zebra import Size
from tests.harness.test_driver import Limited
from tests.support.runs import Scripted, right, run, wrong
from tests.support.servers import CutOff, model_server

SMALL = {"levels": "1-30", "count": 72}


def level_and_index(request):
    level, index = re.search(r"(\d+)-(\d+)$", request.doc["id"]).groups()
    return int(level), int(index)


def knows(request, difficulty, frontier):
    return random.Random(request.doc["id"]).random() < 1 / (1 + (difficulty / frontier) ** 5)


def puzzler(request):
    space = Size.parse(request.doc["id"].split("-")[2]).search_space
    return right(request) if knows(request, math.log10(space), 4) else wrong(request)


def prover(request):
    level, index = level_and_index(request)
    gold = proofwriter.generate_problem(level, index=index)["answer"]
    guess = random.Random(f"guess {request.doc['id']}").choice("ABC")
    return f"The answer is {gold if knows(request, level, 8) else guess}."


def reckoner(request):
    level, index = level_and_index(request)
    gold = mathgap.generate_problem("mixed", level, index=index)["answer"]
    return f"The answer is {gold + (not knows(request, level, 12))}."


@pytest.mark.parametrize(
    ("task", "script", "frontier", "words"),
    [
        ("zebralogic", puzzler, 4, r"about (4x3|5x3|3x5)"),
        ("proofwriter", prover, 8, r"about [789]"),
        ("mathgap", reckoner, 12, r"about 1[123]"),
    ],
)
def test_each_task_finds_a_scripted_models_frontier(task, script, frontier, words, caplog):
    caplog.set_level(logging.INFO, "lm_eval_tasks")
    model = Scripted(script)
    result = run(model, f"{task}_frontier")
    low, value, high = (result.scores[f"frontier{end}"] for end in ("_low", "", "_high"))
    assert (
        frontier / 1.5 < low < min(value, frontier) < max(value, frontier) < high < frontier * 1.5
    )
    assert [len(call) for call in model.calls] == [24, 40, 56, 80]
    assert len({sample["doc"]["id"] for sample in result.samples}) == 200
    assert [sample["arguments"][0][0] for sample in result.samples] == model.prompts
    assert re.fullmatch(words, result.config["metadata"]["frontier"]["in_words"])
    assert re.search(f"the frontier is {words}", caplog.text)


def test_a_run_repeats_and_resumes_whatever_runs_beside_it(tmp_path):
    unbroken = run(reckoner, "mathgap_frontier", SMALL)
    logic = SMALL | {"journal": str(tmp_path), "journal_batch": 10}
    model = Scripted(lambda request: 1 / (len(model.calls) - 5) and reckoner(request))
    with pytest.raises(ZeroDivisionError):
        run(model, "mathgap_frontier", logic)
    model = Scripted(reckoner)
    resumed = run(model, "mathgap_frontier", logic)
    assert (resumed.samples, resumed.scores) == (unbroken.samples, unbroken.scores)
    assert len(model.requests) == 72 - 34

    other = {"tasks": {"mathgap_mixed": {"count": 1}}}
    assert run(reckoner, "mathgap_frontier,mathgap_mixed", SMALL | other).samples == resumed.samples


@pytest.mark.parametrize(
    ("script", "expected", "words"),
    [(right, (None, 4.14, None), "beyond 4x3"), (wrong, (None, None, 0.6), "below 2x2")],
)
def test_a_model_beyond_the_ladder_gets_a_bound(script, expected, words):
    result = run(script, "zebralogic_frontier", {"sizes": "2x2-4x3"}, limit=48)
    found = tuple(result.scores[f"frontier{end}"] for end in ("", "_low", "_high"))
    assert found == pytest.approx(expected, abs=0.01)
    assert (len(result.samples), result.config["metadata"]["frontier"]["in_words"]) == (48, words)


def test_the_ladder_ends_where_the_context_does():
    result = run(Limited(right, 450), "zebralogic_frontier", {"count": 48})
    assert result.scores["puzzle_acc"] == 1
    assert result.scores["frontier"] is None
    assert 2 < result.scores["frontier_low"] < 17


@pytest.mark.parametrize("failure", ["wrong", "cut off", "refused"])
def test_a_collapse_is_the_models_the_budgets_or_none(failure, caplog):
    problems = {
        problem["problem"]: problem
        for level in (2, 4, 8, 16)
        for problem in (mathgap.generate_problem("mixed", level, index=at) for at in range(48))
    }

    def script(payload):
        problem = problems[payload["messages"][0]["content"][3:-3]]
        if problem["level"] < 16:
            return f"It is {problem['answer']}"
        return {"wrong": "It is -1", "cut off": CutOff("Let me see"), "refused": 400}[failure]

    with model_server(script) as server:
        logic = {"levels": [2, 4, 8, 16], "count": 48, "max_refused": 0.2}
        options = {"model_args": server.chat, "apply_chat_template": True}
        result = run("local-chat-completions", "mathgap_frontier", logic, **options)
    assert ("where the token budget runs out" in caplog.text) is (failure == "cut off")
    assert result.config["metadata"]["frontier"]["output_tokens"] == 3
    if failure == "refused":
        assert (result.scores["frontier"], result.scores["frontier_low"]) == (None, 8)
        assert result.config["metadata"]["replies"]["refused"] == 4
    else:
        assert 8 < result.scores["frontier"] < 16


def test_several_ranks_and_chosen_samples_are_refused():
    with pytest.raises(LogicError, match="takes no --samples"):
        run(right, "zebralogic_frontier", samples={"zebralogic_frontier": [0]})
    model = Scripted(right)
    model._world_size = 2
    with pytest.raises(LogicError, match="runs on one rank"):
        run(model, "zebralogic_frontier")
