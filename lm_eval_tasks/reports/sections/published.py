"""The models in the main table of the ZebraLogic paper, with their scores on its leaderboard."""

from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import Table, interval
from lm_eval_tasks.runs.exports import zeroeval as submission

CREDIT = (
    "Published scores: Lin et al., ZebraLogic, ICML 2025 (arXiv 2502.01100), as listed on the "
    "ZeroEval leaderboard. They were not run here and take no part in the verdict."
)
METRICS = (
    "puzzle_acc", "puzzle_acc_small", "puzzle_acc_medium", "puzzle_acc_large", "puzzle_acc_xlarge",
    "cell_acc",
)  # fmt: skip
MODELS = {
    "o1-2024-12-17": (81.00, 97.19, 92.14, 78.00, 42.50, 78.74),
    "deepseek-R1": (78.70, 98.44, 95.71, 73.50, 28.50, 80.54),
    "o1-preview-2024-09-12": (71.40, 98.12, 88.21, 59.50, 17.00, 75.14),
    "o1-mini-2024-09-12-v3": (59.70, 87.50, 76.79, 39.00, 12.00, 70.32),
    "claude-3-5-sonnet-20241022": (36.20, 84.69, 28.93, 4.00, 1.00, 54.27),
    "Llama-3.1-405B-Inst-fp8@together": (32.60, 81.25, 22.50, 1.50, 0.00, 45.80),
    "gpt-4o-2024-08-06": (31.70, 80.00, 19.64, 2.50, 0.50, 50.34),
}
NAMES = (
    "o1-full", "DeepSeek-R1", "o1-preview", "o1-mini", "Claude Sonnet 3.5", "Llama-3.1-405B",
    "GPT-4o",
)  # fmt: skip


def is_official(task: TaskComparison) -> bool:
    whole = not task.parts and len(task.problems) == submission.OFFICIAL_PUZZLES
    return whole and submission.is_official(task.first.saved)


def beside_published(task: TaskComparison) -> Table:
    rows = [
        [name, f"published, as {entry}", *(f"{score:.1f}" for score in scores)]
        for name, (entry, scores) in zip(NAMES, MODELS.items(), strict=True)
    ]
    for label, scores in task.scores.items():
        rows.append([label, "this report", *(interval(scores[m]).split()[0] for m in METRICS)])
    header = ["model", "source", "all puzzles", "small", "medium", "large", "x-large", "cells"]
    rows.sort(key=lambda row: -float(row[2]))
    ours = [at for at, row in enumerate(rows) if row[1] == "this report"]
    return Table("Beside the ZebraLogic paper", header, rows, ours)
