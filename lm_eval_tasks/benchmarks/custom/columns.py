"""Give a file's columns our names: by the setting `columns`, or from well-known layouts."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.custom.rows import ANSWER_COLUMNS, Row, Shape, column_name, to_set
from lm_eval_tasks.errors import LogicError

Names = Mapping[str, str | None]
"""Our name for a column and the file's, or None where the file's column is not to be read."""


def check_names(names: Names, shape: Shape) -> None:
    ours = ["id", *shape.columns, *shape.optional]
    if shape.optional and (unknown := [name for name in names if name not in ours]):
        theirs = column_name(names[unknown[0]] or "")
        swapped = f"Did you mean {json.dumps({theirs: unknown[0]})}? " if theirs in ours else ""
        listed = ", ".join(name for name in ours if len(name) > 1)
        letters = ", and A, B and so on for single options" if "a" in ours else ""
        raise LogicError(
            f"setting 'columns': this task reads no {unknown[0]!r}. {swapped}Each key is our name, "
            f"and its value the file's. Ours are {listed}{letters}"
        )


def header_names(names: Names, shape: Shape) -> tuple[list[str], set[str]]:
    """The columns that a table's header should have, and all that we would know in it."""
    said = {ours: theirs and column_name(theirs) for ours, theirs in names.items()}
    indexed = any(map(said.get, ANSWER_COLUMNS[1:]))
    needed = (said.get(ours, ours) for ours in shape.columns if ours != "answer" or not indexed)
    wanted = list(dict.fromkeys(filter(None, (*needed, *said.values()))))
    aliases = (alias for known in shape.aliases.values() for alias in known)
    return wanted, {*wanted, *aliases, *(name for name in shape.optional if len(name) > 1)}


def renamed(source: str, rows: Sequence[Row], said: Names, shape: Shape) -> list[Row]:
    """Decided for the whole file, so that a blank cell is never filled from another column."""
    header = dict.fromkeys(name for row in rows for name in row.header)
    for theirs in filter(None, said.values()):
        if column_name(theirs) not in header:
            raise LogicError(
                f"setting 'columns': {source} has no column {theirs!r} (it has {', '.join(header)})"
            )
    names = {ours: theirs and column_name(theirs) for ours, theirs in said.items()}
    guesses = _guesses(source, header, names, shape)
    names |= guesses
    ours_for = {theirs: ours for ours, theirs in names.items()}
    new = {old: ours_for.get(old, old) for old in header if old in ours_for or old not in names}
    return [
        replace(
            row,
            cells={new[old]: value for old, value in row.cells.items() if old in new},
            header=tuple(new.values()),
            names=names,
            guessed=bool(guesses) and "answer" not in said,
        )
        for row in rows
    ]


def _guesses(source: str, header: Collection[str], names: Names, shape: Shape) -> dict[str, str]:
    free = [name for name in header if name not in names.values()]
    settled = {*free, *names, *(["answer"] if any(map(names.get, ANSWER_COLUMNS)) else [])}
    guesses = {}
    for ours, aliases in shape.aliases.items():
        found = [] if ours in settled else [alias for alias in aliases if alias in free]
        if len(found) > 1:
            raise LogicError(
                f"{source}: its {ours} could be the column {' or '.join(found)}. Say which: "
                f"{to_set(ours, found[0])}"
            )
        if found:
            guesses[ours] = found[0]
    return guesses
