"""A comparison as Markdown. Whatever came from a file stays text."""

import re
from collections.abc import Iterable, Iterator

from tabulate import tabulate

from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.sections.task_tables import METHOD, extent, task_tables
from lm_eval_tasks.reports.tables import Block, Table, one_line

_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_markdown(comparison: Comparison) -> str:
    opening: list[Block] = [*summary.opening_tables(comparison), summary.legend(comparison)]
    blocks = ["# Comparison of runs", *_blocks([f"{summary.heading(comparison)}.", *opening])]
    blocks += [_verdict(*said) for said in summary.verdicts(comparison)]
    blocks += [*_flags(summary.warnings(comparison)), *_blocks(comparison.notes)]
    for section in comparison.sections:
        blocks += [f"## {_literal(section.title)}", *_blocks(section.blocks)]
    for task in comparison.tasks:
        blocks += [f"## {_literal(task.title)}", f"{extent(task)}."]
        blocks += [_verdict(task.verdict, task.advice)] if len(comparison.runs) > 1 else []
        blocks += [*_flags([*task.flags, *task.cautions]), *_blocks(task_tables(task))]
    return "\n\n".join([*blocks, METHOD]) + "\n"


def _verdict(verdict: str, advice: str) -> str:
    return f"**{_literal(verdict)}** {_literal(advice)}".rstrip()


def _flags(flags: Iterable[str]) -> list[str]:
    return [f"> Flag: {_literal(flag)}" for flag in flags]


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if not isinstance(block, Table):
            yield _literal(block)
            continue
        if block.caption:
            yield f"### {_literal(block.caption)}"
        header, *rows = (list(map(_literal, row)) for row in (block.header, *block.rows))
        yield tabulate(rows, header, tablefmt="pipe", disable_numparse=True)


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)
