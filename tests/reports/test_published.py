import random

import pytest

from lm_eval_tasks.data import leaderboard
from lm_eval_tasks.stats.ranks import rank_by_problems
from perf._runs import Model, write_runs
from tests.runs.saving import printed, refusal, reported
from tests.support.runs import execute

pytestmark = pytest.mark.usefixtures("data")


def test_the_scores_from_single_puzzles_are_the_leaderboards():
    solved, runs = leaderboard.solved_puzzles(), leaderboard.runs()
    assert (len(solved), len(runs)) == (52, 68)
    for model, own in solved.items():
        assert f"{sum(own.values()) / 10:.2f}" == runs[model]["Puzzle Acc"]


def test_on_100_puzzles_the_interval_holds_the_true_rank():
    solved = [list(map(float, own.values())) for own in leaderboard.solved_puzzles().values()]
    draws, held = random.Random(0), []
    for own in solved * 4:
        some = draws.sample(range(1000), 100)
        others = ([other[at] for at in some] for other in solved if other is not own)
        _, low, high = rank_by_problems([own[at] for at in some], others)
        held.append(low <= 1 + sum(sum(other) > sum(own) for other in solved) <= high)
    assert sum(held) / len(held) >= 0.9


@pytest.mark.parametrize(("limit", "models"), [(100, 52), (1000, 68)])
def test_a_run_stands_among_the_published_ones(limit, models, tmp_path, capsys):
    write_runs(tmp_path, [Model("mine", -1)], ["zebralogic"], limit)
    report = reported(capsys, tmp_path, tmp_path, "--published")
    score, rank = report["overall"]["scores"]["mine"]["value"], report["published_ranks"]["mine"]
    values = [own["value"] for own in report["published"].values()]
    assert (len(values), rank["of"]) == (models, models + 1)
    assert rank["value"] == 1 + sum(value > score for value in values)
    assert rank["low"] <= rank["value"] <= rank["high"] > rank["low"]
    assert report["vendors"][0]["protocol"] == "8k output tokens"
    assert report["overall"]["contenders"] == ["mine"]
    if limit == 100:
        paths = [tmp_path / f"report.{suffix}" for suffix in ("md", "csv", "tex")]
        outputs = [part for path in paths for part in ("--output", path)]
        text = printed(capsys, "compare", tmp_path, "--published", *outputs).out
        assert "{value} [{low}, {high}]".format(**rank) in text
        for own in (text, *(path.read_text() for path in paths)):
            assert rank["neighbours"][0].partition("@")[0] in own


def test_other_tasks_have_no_published_rank(tmp_path, capsys):
    write_runs(tmp_path, [Model("mine", 0)], ["zebralogic_generated"], 4)
    assert "needs a run of the task zebralogic" in refusal(
        capsys, "compare", tmp_path, "--published"
    )


def test_the_latex_compiles_whatever_the_labels_and_markdown_starts_with_the_table(
    program, tmp_path, capsys
):
    names = ["[a]_b&c%d#e$f{g~h^i<j|k", "*模型é\\input{missing}"]
    write_runs(tmp_path, [Model(name, 0) for name in names], ["zebralogic", "mathgap_transfer"], 20)
    outputs = "--output", tmp_path / "table.tex", "--output", tmp_path / "table.md"
    printed(capsys, "compare", tmp_path, "--published", *outputs)
    assert (tmp_path / "table.md").read_text().startswith("| run")
    document = r"\documentclass{article}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(document)
    execute([program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=tmp_path)
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")
