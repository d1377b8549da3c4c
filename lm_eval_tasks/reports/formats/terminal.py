"""A comparison for the terminal: a first screen that answers, and on request the rest."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.sections.task_tables import extent, method, task_tables
from lm_eval_tasks.reports.tables import Block, Section, Table, counted, listed

WIDTH, HEIGHT = 120, 40
_GAP = 2
_NARROWEST_LABEL, _WIDEST_LABEL, _WIDEST_HEADER = 24, 60, 13
_FEWEST_WARNINGS = 6
"""Lines that they get even where the tables alone fill the screen."""


def as_text(comparison: Comparison, *, details: bool = False) -> str:
    blocks = [f"== {summary.heading(comparison)}"]
    blocks += [as_table(table, _NARROWEST_LABEL) for table in summary.opening_tables(comparison)]
    blocks[-1] = f"{blocks[-1]}\n{_wrapped(summary.legend(comparison))}".rstrip()
    blocks += [_verdict(*said) for said in summary.verdicts(comparison)]
    blocks[-1] = f"{blocks[-1]}\n{_wrapped(summary.changes(comparison))}".rstrip()
    shown = [section for section in comparison.sections if details or section.first_screen]
    rest = [*(block for section in shown for block in _section(section))]
    rest += ["\n".join(map(_wrapped, comparison.notes))] if comparison.notes else []
    warnings = [_wrapped(f"! {warning}", "  ") for warning in summary.warnings(comparison)]
    if details:
        rest += [*_tasks(comparison), _wrapped(method(comparison.tasks))]
    else:
        folded = [section.title.lower() for section in comparison.sections if section not in shown]
        rest.append(_wrapped(f"--details prints {listed([*folded, 'each task in full'])}."))
        room = HEIGHT - sum(block.count("\n") + 2 for block in (*blocks, *rest))
        warnings = _within(warnings, max(room, _FEWEST_WARNINGS))
    return "\n\n".join(filter(None, [*blocks, "\n".join(warnings), *rest])) + "\n"


def _within(warnings: Sequence[str], lines: int) -> list[str]:
    heights = [warning.count("\n") + 1 for warning in warnings]
    if sum(heights) <= lines:
        return list(warnings)
    kept = sum(sum(heights[: at + 1]) < lines for at in range(len(warnings)))
    return [*warnings[:kept], f"! and {counted(len(warnings) - kept, 'more flag')}"]


def _section(section: Section) -> list[str]:
    return [f"== {section.title}", *map(_block, section.blocks)]


def _tasks(comparison: Comparison) -> Iterator[str]:
    for task in comparison.tasks:
        scores, *others = map(as_table, task_tables(task))
        flags = (_wrapped(f"! {flag}", "  ") for flag in (*task.flags, *task.cautions))
        yield from (f"== {task.title}: {extent(task)}", "\n".join([scores, *flags]), *others)
        if len(comparison.runs) > 1:
            yield _verdict(task.verdict, task.advice)


def _verdict(verdict: str, advice: str) -> str:
    return f"{_wrapped(f'Verdict: {verdict}')}\n{_wrapped(advice)}".rstrip()


def _block(block: Block) -> str:
    return as_table(block) if isinstance(block, Table) else _wrapped(block)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def as_table(table: Table, narrowest: int = _WIDEST_LABEL) -> str:
    """Too wide, it wraps its header, its first column down to `narrowest`, or continues below."""
    first, *columns = (list(column) for column in zip(table.header, *table.rows, strict=True))
    if _width([first, *columns]) > WIDTH:
        for column in columns:
            column[0] = _broken(column[0], max(_WIDEST_HEADER, _width([column[1:]])))
    room = WIDTH - _GAP - _width(columns)
    if _width([first]) > room:
        widest = room if room >= narrowest else _WIDEST_LABEL
        first = [_broken(cell, widest) for cell in first]
    parts = [[first]]
    for column in columns:
        if len(parts[-1]) > 1 and _width([*parts[-1], column]) > WIDTH:
            parts.append([first])
        parts[-1].append(column)
    return "\n".join([*filter(None, [_wrapped(table.caption)]), "\n\n".join(map(_laid_out, parts))])


def _laid_out(columns: Sequence[Sequence[str]]) -> str:
    # The header goes in as a row: tabulate would pad a real one, and the table would be wider.
    header, *rows = zip(*columns, strict=True)
    rule = ["-" * _width([column]) for column in columns]
    aligned = ["left", *["right"] * (len(columns) - 1)]
    return tabulate(
        [header, rule, *rows], tablefmt="plain", colalign=aligned, disable_numparse=True
    )


def _width(columns: Iterable[Sequence[str]]) -> int:
    lines = ("\n".join(column).split("\n") for column in columns)
    return sum(max(map(len, own)) + _GAP for own in lines) - _GAP


def _broken(name: str, width: int) -> str:
    """On several lines, after a space, an underscore or a slash where there is one."""
    lines = [""]
    for piece in re.findall(rf"[^ _/]{{0,{width - 1}}}.", name):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)
