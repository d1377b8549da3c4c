"""A comparison's main tables for a paper. They need no package, and labels stay text."""

import unicodedata

from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.tables import Table
from lm_eval_tasks.text.literal import one_line

_SECTIONS = ("published_ranks", "frontiers", "fallacies", "twins", "vendors")
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*`"},  # a row's first, or half a ligature
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_latex(comparison: Comparison) -> str:
    warnings = [f"{flag[0].upper()}{flag[1:]}." for flag in summary.warnings(comparison)]
    caption = " ".join([f"{summary.heading(comparison)}.", summary.legend(comparison), *warnings])
    tables = [_table(table, caption) for table in summary.opening_tables(comparison)]
    for section in (own for own in comparison.sections if own.key in _SECTIONS):
        notes = " ".join(block for block in section.blocks if isinstance(block, str))
        tables += [
            _table(block, ". ".join(filter(None, [section.title, block.caption, notes])))
            for block in section.blocks
            if isinstance(block, Table)
        ]
    return "\n".join(tables)


def _table(table: Table, caption: str) -> str:
    def row(cells: list[str]) -> str:
        return f"{' & '.join(cells)} \\\\"

    # A header breaks after an underscore, or five benchmarks would not fit a page.
    header = [_literal(cell).replace(r"\_", r"\_\\ ") for cell in table.header]
    rows = [
        row([rf"\textbf{{{cell}}}" if at in table.marked else cell for cell in map(_literal, own)])
        for at, own in enumerate(table.rows)
    ]
    lines = [
        r"\begin{table}[tbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        *(r"\hline", row([rf"\shortstack[r]{{{cell}}}" for cell in header]), r"\hline"),
        *rows,
        r"\hline",
        r"\end{tabular}",
        rf"\caption{{{_literal(caption)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    """In ASCII, which every engine takes: a letter loses its accent, and another sign is a "?"."""
    letters = unicodedata.normalize("NFKD", one_line(text))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain.encode("ascii", "replace").decode().translate(_ESCAPES)
