"""A comparison as Markdown. Whatever came from a file stays text."""

from collections.abc import Iterable, Iterator

from tabulate import tabulate

from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.sections.task_tables import extent, method, task_tables
from lm_eval_tasks.reports.tables import Block, Table
from lm_eval_tasks.text.literal import in_markdown


def as_markdown(comparison: Comparison) -> str:
    """It starts with the table that people paste."""
    caption = f"{summary.heading(comparison)}. {summary.legend(comparison)}".rstrip()
    blocks = list(_blocks([*summary.opening_tables(comparison), caption]))
    blocks += [_verdict(*said) for said in summary.verdicts(comparison)]
    blocks += _blocks(filter(None, [summary.changes(comparison)]))
    blocks += [*_flags(summary.warnings(comparison)), *_blocks(comparison.notes)]
    for section in comparison.sections:
        blocks += [f"## {in_markdown(section.title)}", *_blocks(section.blocks)]
    for task in comparison.tasks:
        blocks += [f"## {in_markdown(task.title)}", f"{extent(task)}."]
        blocks += [_verdict(task.verdict, task.advice)] if len(comparison.runs) > 1 else []
        blocks += [*_flags([*task.flags, *task.cautions]), *_blocks(task_tables(task))]
    return "\n\n".join([*blocks, method(comparison.tasks)]) + "\n"


def _verdict(verdict: str, advice: str) -> str:
    return f"**{in_markdown(verdict)}** {in_markdown(advice)}".rstrip()


def _flags(flags: Iterable[str]) -> list[str]:
    return [f"> Flag: {in_markdown(flag)}" for flag in flags]


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if not isinstance(block, Table):
            yield in_markdown(block)
            continue
        if block.caption:
            yield f"### {in_markdown(block.caption)}"
        header, *rows = (list(map(in_markdown, row)) for row in (block.header, *block.rows))
        yield tabulate(rows, header, tablefmt="pipe", disable_numparse=True)
