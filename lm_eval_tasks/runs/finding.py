"""From the paths that a user names to runs, each with a label of its own."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from pathlib import Path

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.checkpoints import in_step_order
from lm_eval_tasks.runs.harness_files import RESULTS_NAME, read_results
from lm_eval_tasks.runs.jsonfiles import read_json
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.runs.seeds import averaged
from lm_eval_tasks.runs.zeroeval import read_zeroeval


def find_runs(
    arguments: Iterable[str], tasks: Sequence[str] = (), *, average_seeds: bool = False
) -> list[Run]:
    """The runs at each `PATH` or `LABEL=PATH`; of `tasks` only, if any are named."""
    runs = []
    for argument in arguments:
        label, _, path = argument.partition("=")
        if not path or Path(argument).exists():
            label, path = "", argument
        found = runs_at(Path(path).expanduser(), tasks)
        if label:
            found = [replace(_only(averaged(found) if average_seeds else found, path), label=label)]
        runs += found
    for file, count in Counter(file.resolve() for run in runs for file in run.files).items():
        if count > 1:
            raise LogicError(f"{file} is named twice")
    there = {name for run in runs for name in (*run.tasks, *run.groups)}
    if absent := [task for task in tasks if task not in there]:
        raise LogicError(f"no run has the task {', '.join(absent)}")
    if average_seeds:
        runs = averaged(runs)
        if not any(task.repeats for run in runs for task in run.tasks.values()):
            raise LogicError(
                "--average-seeds: no two runs have the same model, tasks and settings, and "
                "different seeds (lm_eval --seed)"
            )
    return labelled(runs)


def find_run(argument: str, tasks: Sequence[str] = ()) -> Run:
    return _only(find_runs([argument], tasks), argument)


def runs_at(path: Path, tasks: Sequence[str] = ()) -> list[Run]:
    """Results files in one folder are one run if they are of one model, on different tasks."""
    found: dict[tuple[Path, str], list[Run]] = {}
    others: set[str] = set()
    for file in _results_files(path):
        content = read_json(file)
        run = (read_zeroeval if isinstance(content, list) else read_results)(file, content)
        others.update(run.foreign, run.tasks)
        names = {*tasks, *(n for g in tasks if g in run.groups for n in run.groups[g].tasks)}
        if wanted := {name: t for name, t in run.tasks.items() if not tasks or name in names}:
            found.setdefault((file.parent, run.model), []).append(replace(run, tasks=wanted))
    if not found:
        sought = " or ".join(tasks) or "a task of lm-eval-logic"
        raise LogicError(f"{path} has no run of {sought}, only of {', '.join(sorted(others))}")
    runs = [reduce(merge, parts) for files in found.values() for parts in _by_seed(files)]
    return in_step_order(runs, lambda run: run.model)


def labelled(runs: Sequence[Run]) -> list[Run]:
    """Label each run by its model, and where that is not enough by where it was saved."""
    names = _tails([run.model for run in runs])
    places = _tails([str(run.files[0].resolve()) for run in runs])
    for name, count in Counter(names).items():
        if count > 1:
            twins = [at for at, other in enumerate(names) if other == name]
            for at, place in zip(twins, _heads([places[at] for at in twins]), strict=True):
                names[at] = f"{name} ({place})"
    labels = [
        "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in run.label or name)
        for run, name in zip(runs, names, strict=True)
    ]
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise LogicError(f"two runs have the label {repeated[0]}: name them as LABEL=PATH")
    return [replace(run, label=label) for run, label in zip(runs, labels, strict=True)]


def _results_files(path: Path) -> list[Path]:
    if not path.exists():
        raise LogicError(f"{path} does not exist")
    if path.name.startswith("samples_") and path.suffix == ".jsonl":
        raise LogicError(f"{path} is a samples file: name its folder, or its results file")
    files = sorted(_walk(path)) if path.is_dir() else [path]
    if not files:
        raise LogicError(
            f"{path} holds no results file of lm_eval (results_<date>.json). For a ZeroEval file, "
            "name the file itself"
        )
    return files


def _walk(path: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if not name.startswith(".")]
        yield from (Path(folder, n) for n in names if RESULTS_NAME.fullmatch(n) and n[0] != ".")


def _by_seed(files: list[Run]) -> Iterable[list[Run]]:
    """One model's results files in one folder are several runs if they repeat a task."""
    names = [name for file in files for name in file.tasks]
    if len(set(names)) == len(names):
        return [files]
    by_seed: dict[str, list[Run]] = {}
    for file in files:
        by_seed.setdefault(str(next(iter(file.tasks.values())).seeds), []).append(file)
    return by_seed.values()


def merge(old: Run, new: Run) -> Run:
    if twice := sorted(set(old.tasks) & set(new.tasks)):
        files = ", ".join(file.name for file in (*old.files, *new.files))
        raise LogicError(
            f"{new.files[0].parent} holds several runs of {twice[0]} by {new.model} ({files}): "
            "name the results files that you mean"
        )
    return replace(
        old,
        files=[*old.files, *new.files],
        tasks={**old.tasks, **new.tasks},
        foreign=[*old.foreign, *new.foreign],
        groups={**old.groups, **new.groups},
    )


def _only(runs: Sequence[Run], path: str) -> Run:
    if len(runs) > 1:
        files = ", ".join(str(run.files[0]) for run in runs)
        raise LogicError(f"{path} holds several runs; name one of {files}")
    return runs[0]


def _tails(paths: Sequence[str]) -> list[str]:
    """The paths less the folders that they all start with."""
    parts = [path.rstrip("/").split("/") for path in paths]
    levels = zip(*(part[:-1] for part in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["/".join(part[shared:]) for part in parts]


def _heads(paths: Sequence[str]) -> list[str]:
    """The first part of each path after those that they share, if that tells them apart."""
    tails = _tails(paths)
    heads = [tail.partition("/")[0] for tail in tails]
    return heads if len(set(heads)) == len(heads) else tails
