"""Write the gallery: python docs/gallery.py"""

import textwrap
from pathlib import Path

from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions
from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.settings import Settings

PATH = Path(__file__).parent / "benchmarks/gallery.md"
INTRODUCTION = """\
# Gallery

Problems from each benchmark of [`logic_fresh`](fresh.md), at its lower levels and with seed 0.
A model sees each inside its task's instructions. `python docs/gallery.py` writes this page."""

BENCHMARKS = {
    "zebralogic_generated": GeneratedZebra(Settings(sizes=["2x2", "4x4"], count=1)),
    "mathgap_mixed": MathGap(Settings(levels=[2, 5], count=1), "mixed"),
    "proofwriter_generated": GeneratedQuestions(Settings(levels=[1, 5], count=1), "proofwriter"),
    "folio_generated": GeneratedQuestions(Settings(levels=[2, 5], count=1), "folio"),
    "ar_lsat_generated": GeneratedQuestions(Settings(levels=[5, 9], count=1), "ar_lsat"),
}


def block(text, *, wrap=True):
    lines = text.strip().splitlines()
    if wrap:
        lines = [textwrap.fill(line, 100, break_on_hyphens=False) for line in lines]
    return "\n".join(["```text", *lines, "```"])


def folded(summary, content):
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def example(benchmark, problem, *, with_program):
    description = benchmark.describe(problem)
    yield f"### Level {description.level}: `{problem['id']}`"
    yield block(description.statement)
    yield folded("Answer", block(description.solution or benchmark.target(problem)))
    if with_program and "program" in problem:
        yield folded("Gold program", block(problem["program"], wrap=False))


def page():
    parts = [INTRODUCTION]
    for name, benchmark in BENCHMARKS.items():
        parts.append(f"## `{name}`")
        for place, problem in enumerate(benchmark.problems()):
            parts += example(benchmark, problem, with_program=place == 0)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
