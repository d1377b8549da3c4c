"""Decide whether runs of a task can be compared: refuse what changes the test, flag the rest."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import Any

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.reports.tables import listed
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.runs.saved import SYSTEM_INSTRUCTION, Doubt, SavedTask
from lm_eval_tasks.tasks.table import LATEST_VERSION

_PROMPTS_CHECKED = 50
_NO_EFFECT = {"top_p": 1, "repetition_penalty": 1}


def check_terms(name: str, tasks: Mapping[str, SavedTask]) -> None:
    titles = {label: task.method.title(name) for label, task in tasks.items()}
    if len(set(titles.values())) > 1:
        raise LogicError(f"{name}: the runs are not of the same task ({_listed(titles)})")
    versions = _versions(tasks)
    # Ours rose for grading alone, which is done again. Of later ones we know nothing.
    if versions and not set(versions.values()) <= set(range(1, LATEST_VERSION + 1)):
        raise LogicError(f"{name}: the runs differ in the task version ({_listed(versions)})")
    for term, values in _differing({label: task.terms for label, task in tasks.items()}):
        if term == SYSTEM_INSTRUCTION:  # told apart, but not quoted
            texts = list(dict.fromkeys(filter(None, values.values())))
            values = {k: f"text {texts.index(v) + 1}" if v else "none" for k, v in values.items()}
        raise LogicError(f"{name}: the runs differ in the {term} ({_listed(values)})")


def shared_problems(name: str, runs: Mapping[str, GradedTask], *, intersect: bool) -> list[str]:
    """The ids to compare on, in the order of the first run."""
    (first_label, first), *others = runs.items()
    shared = [key for key in first.grades if all(key in run.grades for _, run in others)]
    for label, run in others:
        odd = sorted(first.grades.keys() ^ run.grades.keys())
        if odd and not (intersect and shared):
            owner = first_label if odd[0] in first.grades else label
            advice = f"in compare, --intersect compares the {len(shared):,} that all share"
            raise LogicError(
                f"{name}: the runs differ in their problems: {first_label} has "
                f"{len(first.grades):,} and {label} {len(run.grades):,}, and only {owner} has "
                f"{odd[0]}; {advice if shared else 'they share none (check seed, sizes and split)'}"
            )
        for key in shared:
            if first.grades[key].problem_digest != run.grades[key].problem_digest:
                raise LogicError(
                    f"{name}: the runs differ in their problems: {key} has another text or answer "
                    f"in {label} than in {first_label}{_settings(first.saved, run.saved)}"
                )
    return shared


def prompt_flags(
    name: str, runs: Mapping[str, GradedTask], problems: Mapping[str, Problem]
) -> Iterator[str]:
    """Prompts may differ only in the markup that each model's chat template puts around them."""
    known = {
        label: run
        for label, run in runs.items()
        if all(grade.prompt_digest for grade in run.grades.values())
    }
    if unsaved := [label for label in runs if label not in known]:
        yield f"{', '.join(unsaved)}: the prompts were not saved, so they could not be checked"
    differing = []
    for key in problems:
        grades = {label: run.grades[key] for label, run in known.items()}
        bare = {grade.prompt_digest: label for label, grade in grades.items() if not grade.wrapped}
        if len(bare) > 1:
            raise _other_prompt(name, key, *islice(bare.values(), 2))
        if len({grade.prompt_digest for grade in grades.values()}) > 1:
            differing.append(key)
    if not differing:
        return
    try:
        wanted = {
            key: {_task_prompt(run.saved, problems[key]): label for label, run in known.items()}
            for key in differing[:_PROMPTS_CHECKED]
        }
    except LogicError as error:
        yield Doubt(
            f"the prompts differ, and whether only in their chat templates is not known: {error}"
        )
        return
    for key, owners in wanted.items():
        if len(owners) > 1:  # as with two own prompts, of which one may hold the other
            raise _other_prompt(name, key, *islice(owners.values(), 2))
    texts = {key: next(iter(owners)) for key, owners in wanted.items()}
    holding = {
        label: {s.id for s in run.saved.samples() if s.id in texts and texts[s.id] in str(s.prompt)}
        for label, run in known.items()
    }
    for key in texts:
        by_verdict = {key in keys: label for label, keys in holding.items()}
        if len(by_verdict) > 1:
            raise _other_prompt(name, key, by_verdict[True], by_verdict[False])
    if all(len(keys) == len(texts) for keys in holding.values()):
        yield "the chat templates differ: each run got the task's prompt, with other text around it"
    else:
        yield Doubt(
            "the prompts differ, and are not this version's, so it may not be only the templates"
        )


def condition_flags(runs: Mapping[str, GradedTask], *, same_problems: bool = True) -> Iterator[str]:
    tasks = {label: run.saved for label, run in runs.items()}
    keys = dict.fromkeys(key for task in tasks.values() for key in task.conditions)
    conditions = {
        label: {key: _condition(task, key) for key in keys} for label, task in tasks.items()
    }
    differing = dict(_differing(conditions))
    for key, values in differing.items():
        if key != "max_gen_toks":
            yield f"the setting {key} differs: {_listed(values)}"
    budgets = {label: run.budget for label, run in runs.items()}
    if len(set(budgets.values())) > 1 and (same_problems or "max_gen_toks" in differing):
        yield f"the token budget (max_gen_toks) differs: {_listed(budgets)}"
    served = {label: own for label, task in tasks.items() if (own := _replies_key(task))}
    for a, b in combinations(served, 2):
        if served[a] == served[b] and tasks[a].path != tasks[b].path:
            yield Doubt(
                f"{a} and {b} share a journal, a name and an address, and so their replies: if the "
                "weights differ, give each its own model_id"
            )
    if versions := _versions(tasks):
        differs = f"the task version differs ({_listed(versions)})"
        if any(task.method.logs_verdicts for task in tasks.values()):
            yield Doubt(
                f"{differs}, and each run keeps the verdicts of its own solvers: run the older "
                "one again"
            )
        else:
            yield f"{differs}, and all replies were graded again"


def _replies_key(task: SavedTask) -> object:
    """What decides which of a journal's replies a run takes, if its weights cannot be seen."""
    if not (origin := task.origin) or not origin.logic.get("journal"):
        return None
    given = origin.options["model_args"]
    if not isinstance(given, Mapping) or "model" not in given:
        return None
    place = origin.logic.get("model_id") or given.get("base_url")
    decoding = task.conditions, task.conditions.get("temperature") and task.seeds
    return origin.options["model"], given["model"], place, origin.logic["journal"], decoding


def _versions(tasks: Mapping[str, SavedTask]) -> dict[str, object]:
    """Each run's, if they differ."""
    known: dict[str, object] = {k: t.version for k, t in tasks.items() if t.version is not None}
    return known if len(set(known.values())) > 1 else {}


def _condition(task: SavedTask, key: str) -> object:
    value = task.conditions.get(key)
    if key == "thinking":
        return value or False
    return "not set" if value in (None, _NO_EFFECT.get(key)) else value


def _differing(
    facts: Mapping[str, Mapping[str, object]],
) -> Iterator[tuple[str, dict[str, object]]]:
    for key in dict.fromkeys(key for known in facts.values() for key in known):
        values = {label: known[key] for label, known in facts.items() if key in known}
        first, *rest = values.values()
        if any(value != first for value in rest):
            yield key, values


def _listed(values: Mapping[str, object]) -> str:
    owners: dict[str, list[str]] = {}
    for label, value in values.items():
        owners.setdefault(str(value), []).append(label)
    return ", ".join(f"{value} in {listed(labels, 3)}" for value, labels in owners.items())


def _settings(first: SavedTask, second: SavedTask) -> str:
    a, b = (task.method.benchmark.settings_in_force() for task in (first, second))
    keys = [key for key in a if a[key] != b.get(key)]
    return f" (they differ in the setting {', '.join(keys)})" if keys else ""


def _other_prompt(name: str, key: str, first: str, second: str) -> LogicError:
    return LogicError(
        f"{name}: the runs differ in their prompts: {key} was put to {second} in other words than "
        f"to {first}"
    )


def _task_prompt(task: SavedTask, problem: Problem) -> str:
    request: Any = next(task.method.start(problem))
    return str(request.prompt.text).strip()
