"""A file for `lm_eval run --config` that repeats a run."""

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.recipe import settings_in_force
from lm_eval_tasks.runs.exports.privacy import FILL_IN, left_out, public
from lm_eval_tasks.runs.saved import EXAMPLES, Origin, Run, SavedTask
from lm_eval_tasks.tasks import table
from lm_eval_tasks.text.literal import one_line

_RUN_SETTINGS = ("seed", "thinking", "max_refused")
_RUNS_CODE = "trust_remote_code"


def config_of(run: Run) -> tuple[str, list[str]]:
    """Its text, and what whoever uses it must know, which also stands at its top."""
    origins = [_origin(task) for task in run.tasks.values()]
    if any(origin.options != origins[0].options for origin in origins):
        raise LogicError("the tasks were run with different options: choose some with --tasks")
    options = {
        key: value for key, value in public(origins[0].options).items() if value not in (None, {})
    }
    arguments = options.get("model_args", {})
    if not all(isinstance(options.get(key, {}), dict) for key in ("model_args", "gen_kwargs")):
        raise LogicError(f"{run.files[0]} does not hold the run's arguments one by one")
    trusted = arguments.pop(_RUNS_CODE, False)
    ours = {c.get("group") or c["task"]: c for c in map(yaml.safe_load, table.files().values())}
    groups = [g for g, own in run.groups.items() if g in ours and run.tasks.keys() >= {*own.tasks}]
    grouped = {task for group in groups for task in run.groups[group].tasks}
    config = {
        **options,
        "tasks": [*groups, *(name for name in run.tasks if name not in grouped)],
        **_examples(run),
        **_extent(run),
        "metadata": {"logic": {"tasks": {k: _settings(task) for k, task in run.tasks.items()}}},
        "log_samples": True,
        "output_path": "runs/repeat",
    }
    notes = list(_notes(run, config, ours))
    if trusted:
        notes.append(f"the run had {_RUNS_CODE}, which runs the model's own code: add it yourself")
    versions = ", ".join(f"{name} {version}" for name, version in origins[0].versions.items())
    comments = [f"Repeats a run that had the versions: {versions or 'not recorded'}", *notes]
    text = yaml.safe_dump(config, sort_keys=False, default_flow_style=None)
    return "".join(f"# {one_line(comment)}\n" for comment in comments) + text, notes


def _origin(task: SavedTask) -> Origin:
    if task.origin is None:
        raise LogicError(f"{task.path} was not written by lm_eval, so it has no run to repeat")
    return task.origin


def _settings(task: SavedTask) -> dict[str, Any]:
    logic = _origin(task).logic
    own = settings_in_force(task.method) | {k: logic[k] for k in _RUN_SETTINGS if k in logic}
    return dict(public(own))


def _examples(run: Run) -> dict[str, object]:
    changed = {
        shots
        for task in run.tasks.values()
        if (shots := task.terms[EXAMPLES]) != task.method.benchmark.shots
    }
    if len(changed) > 1:
        raise LogicError("the tasks had different numbers of examples: choose some with --tasks")
    return {"num_fewshot": changed.pop()} if changed else {}


def _extent(run: Run) -> dict[str, object]:
    """A limit where one gives each task its problems, and otherwise their places."""
    places = {name: [s.place or 0 for s in task.samples()] for name, task in run.tasks.items()}
    sizes = {name: task.available for name, task in run.tasks.items()}
    limit = max(map(len, places.values()))
    if all(sorted(own) == list(range(sizes[name])) for name, own in places.items()):
        return {}
    if all(sorted(own) == list(range(min(limit, sizes[name]))) for name, own in places.items()):
        return {"limit": limit}
    return {"samples": {name: own for name, own in places.items() if len(own) < sizes[name]}}


def _notes(run: Run, config: Mapping[str, Any], ours: Mapping[str, Any]) -> Iterator[str]:
    if private := list(left_out(config)):
        yield f"replace {FILL_IN}, which stands for a path or an address, in {', '.join(private)}"
    for name, task in run.tasks.items():
        if name not in ours:
            yield f"{name} is not a built-in task: it needs its package, or --include_path"
        elif task.version != (now := ours[name]["metadata"]["version"]):
            yield f"{name} was run at version {task.version}, and is now at {now}"
