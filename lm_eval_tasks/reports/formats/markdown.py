"""A comparison as Markdown. Whatever came from a file stays text."""

import re
from collections.abc import Iterable, Iterator

from tabulate import tabulate

from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.sections.task_tables import extent, method, task_tables
from lm_eval_tasks.reports.tables import Block, Table, one_line

_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_markdown(comparison: Comparison) -> str:
    """It starts with the table that people paste."""
    caption = f"{summary.heading(comparison)}. {summary.legend(comparison)}".rstrip()
    blocks = list(as_blocks([*summary.opening_tables(comparison), caption]))
    blocks += [_verdict(*said) for said in summary.verdicts(comparison)]
    blocks += as_blocks(filter(None, [summary.changes(comparison)]))
    blocks += [*_flags(summary.warnings(comparison)), *as_blocks(comparison.notes)]
    for section in comparison.sections:
        blocks += [f"## {literal(section.title)}", *as_blocks(section.blocks)]
    for task in comparison.tasks:
        blocks += [f"## {literal(task.title)}", f"{extent(task)}."]
        blocks += [_verdict(task.verdict, task.advice)] if len(comparison.runs) > 1 else []
        blocks += [*_flags([*task.flags, *task.cautions]), *as_blocks(task_tables(task))]
    return "\n\n".join([*blocks, method(comparison.tasks)]) + "\n"


def _verdict(verdict: str, advice: str) -> str:
    return f"**{literal(verdict)}** {literal(advice)}".rstrip()


def _flags(flags: Iterable[str]) -> list[str]:
    return [f"> Flag: {literal(flag)}" for flag in flags]


def as_blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if not isinstance(block, Table):
            yield literal(block)
            continue
        if block.caption:
            yield f"### {literal(block.caption)}"
        header, *rows = (list(map(literal, row)) for row in (block.header, *block.rows))
        yield tabulate(rows, header, tablefmt="pipe", disable_numparse=True)


def literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)
