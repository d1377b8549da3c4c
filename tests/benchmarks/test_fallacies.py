import json
import random
import statistics
from collections import Counter

import pytest

from lm_eval_tasks.benchmarks.questions.fallacies import METRICS, Fallacies
from lm_eval_tasks.reports.sections.fallacies import finding
from lm_eval_tasks.scorers.grades import Half, pool
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.stats.intervals import ALPHA
from perf._runs import Model, write_runs
from tests.reasoners import stories
from tests.reports.pages import figures, page_of
from tests.runs.saving import printed, reported, rescored, save
from tests.support.runs import run

TASK = "logic_fallacies"
BENCHMARK = Fallacies(Settings())
NOTHING = dict.fromkeys(METRICS, 0)


@pytest.fixture(scope="module")
def problems():
    return {problem["id"]: problem for problem in BENCHMARK.problems()}


def profile(problems, answer):
    grades = [BENCHMARK.grade(problem, answer(problem)) for problem in problems.values()]
    return {name: pool(g.scores[metric.name] for g in grades) for name, metric in METRICS.items()}


@pytest.mark.parametrize("name", METRICS)
def test_a_reasoner_with_one_fallacy_is_charged_with_that_one(problems, name):
    assert profile(problems, stories.FALLACIES[name]) == NOTHING | {name: 1}


def test_a_sound_reasoner_and_one_that_always_says_true_are_charged_with_nothing(problems):
    assert all(stories.sound(problem) == problem["answer"] for problem in problems.values())
    assert profile(problems, stories.sound) == profile(problems, lambda _: "A") == NOTHING


@pytest.mark.parametrize("baited", [1 / 3, 0.1])
def test_a_guesser_is_seldom_charged(baited):
    draws, false = random.Random(0), 0
    for _ in range(400):
        reports = (
            [
                Half((draws.random() < baited) * sign, sign > 0, str(triplet))
                for triplet in range(40)
                for sign in (1, -1)
            ]
            for _ in METRICS
        )
        false += any(finding(halves).p * len(METRICS) < ALPHA for halves in reports)
    assert false / 400 <= 0.05


@pytest.mark.parametrize(("lure", "gap"), [(0, 0), (0.05, 0), (0.4, 0.1), (0.97, 0), (1, 0)])
def test_the_interval_of_a_few_triplets_holds_the_truth(lure, gap):
    draws = random.Random(0)
    seen = Counter(
        tuple(sorted((draws.random() < lure, draws.random() < gap) for _ in range(12)))
        for _ in range(400)
    )
    held = 0
    for triplets, times in seen.items():
        halves = [Half(float(a), 1, str(at)) for at, (a, _) in enumerate(triplets)]
        halves += [Half(-float(b), 0, str(at)) for at, (_, b) in enumerate(triplets)]
        _, low, high = finding(halves).estimate
        assert 0.2 < high - low < 1.2
        held += times * (low <= lure - gap <= high)
    assert held / 400 >= 0.94


def sometimes(problems, share):
    """It affirms the consequent in this share of the triplets."""

    def script(request):
        problem = problems[request.doc["id"]]
        errs = int(problem["triplet"].rpartition("-")[2]) % 10 < 10 * share
        return f"Answer: {(stories.FALLACIES['converse'] if errs else stories.sound)(problem)}"

    return script


@pytest.mark.parametrize("suffix", ["", "_bon", "_self_verify", "_logiclm"])
def test_the_harness_gives_the_profile_with_its_paired_error(problems, suffix):
    settings = {"count": 4, "samples": 2, "rounds": 0}
    done = run(sometimes(problems, 0.3), TASK + suffix, settings)
    results = done.output["results"][TASK + suffix]
    assert {name: done.scores[metric.name] for name, metric in METRICS.items()} == NOTHING | {
        "converse": 0.75
    }
    assert results["fallacy_converse_stderr,none"] == statistics.stdev([1, 1, 1, 0]) / 2


def test_a_lure_whose_gap_was_not_asked_counts_for_nothing(tmp_path, capsys):
    done = save(tmp_path, "m", lambda _: "Answer: A", TASK, {}, limit=2)
    assert done.scores["fallacy_converse"] is None
    assert rescored(capsys, tmp_path)[TASK]["fallacy_converse"] is None


def test_a_report_names_the_fallacy_and_draws_it_against_the_step(problems, tmp_path, capsys):
    for step, share in ((1000, 0), (2000, 0.6)):
        save(tmp_path, f"run/checkpoint-{step}", sometimes(problems, share), TASK, {"count": 20})
    text = printed(capsys, "compare", tmp_path).out
    assert "checkpoint-2000 affirms the consequent: 60% [34, 81]" in text
    found = reported(capsys, tmp_path, tmp_path)["fallacies"][TASK]
    named = [(k, name) for k, own in found.items() for name in own if own[name]["significant"]]
    assert named == [("checkpoint-2000", "converse")]
    drawn = figures(page_of(tmp_path, capsys))
    assert set(METRICS) <= set(drawn[f"{TASK}: fallacy profile"])
    assert "Training step" in drawn[f"{TASK}: fallacies against training step"]


def test_generate_writes_the_problems_of_the_task(problems, capsys):
    rows = list(map(json.loads, printed(capsys, "generate", "fallacies").out.splitlines()))
    assert (
        " ".join(rows[0]) == "id fallacy arm triplet context question options answer bait program"
    )
    assert len(rows) == 960
    assert all(row.items() <= problems[row["id"]].items() for row in rows)


def test_a_profile_is_drawn_though_its_run_is_not_among_the_best(tmp_path, capsys):
    good = [Model(f"good{number}", 5) for number in range(8)]
    write_runs(tmp_path / "good", good, ["folio_generated"], 12, levels=[2])
    write_runs(tmp_path / "weak", [Model("weak", -3)], ["folio_generated", TASK], 12, levels=[2])
    assert f"{TASK}: fallacy profile" in figures(page_of(tmp_path, capsys))


def test_negative_scores_and_like_names_show_in_a_chart(problems, tmp_path, capsys):
    def takes_gaps(request):
        problem = problems[request.doc["id"]]
        return f"Answer: {problem['bait'] if problem['arm'] == 'gap' else 'C'}"

    names = [f"Qwen2.5-{size}B-Instruct-GPTQ-Int4" for size in (0.5, 1.5)]
    for name in names:
        save(tmp_path, name, takes_gaps, TASK, {"count": 4})
    page = tmp_path / "report.html"
    printed(capsys, "compare", tmp_path, "--metric", "fallacy_converse", "--output", page)
    words = figures(page.read_text())["Score"]
    assert "−100" in words
    assert len({word for word in words if word.startswith("Qwen")}) == 2
