"""Write the reference of tasks, settings and metrics from the code: python docs/reference.py"""

import fnmatch
import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import yaml

from lm_eval_tasks.benchmarks.customize import CustomOptions
from lm_eval_tasks.benchmarks.datasets import DATASETS
from lm_eval_tasks.methods.accounting import logged_metrics
from lm_eval_tasks.methods.frontier import FRONTIER_METRICS
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import build_method, setting_names, settings_in_force
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks import table

FOLDER = Path(__file__).with_name("reference")
MEANINGS = yaml.safe_load(Path(__file__).with_name("meanings.yaml").read_text(encoding="utf-8"))
CONFIGS = [yaml.safe_load(text) for text in table.files().values()]
TASKS = {config["task"]: config for config in CONFIGS if "recipe" in config}
SUFFIXES = (*table.METHODS, "_checker_feedback", "_direct", "_loglikelihood")
FAMILIES = dict.fromkeys(dataset.family for dataset in DATASETS.values())
APART = ("_frontier", "_twins")
PATTERNS = """\
A name or pattern stands for [those tasks](tasks.md) with all their methods.
Frontier and twins tasks are meant only where they are named."""
NOTICE = "`python docs/reference.py` writes this page from the code."


@cache
def method_of(task):
    config = TASKS[task]
    return build_method(config["recipe"], Settings(**config["metadata"].get("logic", {})))


def split(task):
    """The plain task and the method's suffix."""
    suffix = max((s for s in SUFFIXES if task.endswith(s)), key=len)
    return task.removesuffix(suffix), suffix


PLAIN = defaultdict(dict)
for name, config in TASKS.items():
    PLAIN[split(name)[0]][split(name)[1]] = config["metadata"]["version"]


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def patterns(names, suffixes):
    """Patterns that match just these plain tasks, among those that have any of the methods."""
    rows = [
        name for name, own in PLAIN.items() if own.keys() & suffixes and not name.endswith(APART)
    ]
    stems = ["*", *(f"{stem}*" for stem in (*FAMILIES, *rows)), "*_generated"]
    matches = {stem: set(fnmatch.filter(rows, stem)) for stem in stems}
    matches |= {f"*{end}": set(fnmatch.filter(PLAIN, f"*{end}")) for end in APART}
    fitting = {stem: own for stem, own in matches.items() if own <= set(names)}
    left, chosen = set(names), []
    while len(left & fitting[best := max(fitting, key=lambda s: len(left & fitting[s]))]) > 1:
        chosen.append(best)
        left -= fitting[best]
    return chosen + [name for name in PLAIN if name in left]


def described(tasks):
    """Plain tasks, with the methods that are meant if not all are."""
    methods = defaultdict(set)
    for plain, suffix in map(split, tasks):
        methods[plain].add(suffix)
    groups = {}
    for plain, own in sorted(methods.items(), key=lambda item: -len(PLAIN[item[0]])):
        joins = (
            group
            for group, names in groups.items()
            if all((group | own) & {*PLAIN[name]} == methods[name] for name in (*names, plain))
        )
        group = max(joins, key=lambda group: len(groups[group]), default=frozenset(own))
        groups[group | own] = [*groups.pop(group, []), plain]
    parts = []
    for own, names in groups.items():
        others = [s for s in SUFFIXES if s not in own and any(s in PLAIN[name] for name in names)]
        only = [suffix for suffix in SUFFIXES if suffix in own]
        word, listed = ("not", others) if len(others) < len(only) else ("only", only)
        which = ", ".join(f"`{suffix}`" if suffix else "plain" for suffix in listed)
        parts.append(code(patterns(names, own)) + f" ({word} {which})" * bool(others))
    return "; ".join(parts)


def tasks_page():
    alike = defaultdict(list)
    for plain, own in PLAIN.items():
        row = (method_of(plain).primary, *(own.get(s, "") for s in SUFFIXES))
        alike[row].append(plain)
    grid = [[code(names), f"`{primary}`", *own] for (primary, *own), names in alike.items()]
    members = defaultdict(list)
    for config in CONFIGS:
        if "tag" in config:
            members[config["tag"], "tag"].append(config["task"])
        if "group" in config:
            names = [task if isinstance(task, str) else task["task"] for task in config["task"]]
            members[config["group"], f"group, version {config['metadata']['version']}"] = names
    return [
        "# Tasks",
        "A task's name is a name below and a [method's](../guides/methods.md) suffix, as in "
        f"`folio_bon`.\nEach cell is that task's version; an empty one is no task.\n{NOTICE}",
        markdown(["Task", "Primary metric", "Plain", *(f"`{s}`" for s in SUFFIXES[1:])], grid),
        "## Groups and tags",
        "A group has scores of its own, and a tag only selects tasks.",
        markdown(
            ["Name", "Kind", "Tasks"],
            [[f"`{name}`", kind, code(own)] for (name, kind), own in members.items()],
        ),
    ]


def shown(value):
    if isinstance(value, list) and len(value) > 8:
        return f"{len(value)} values"
    return "unset" if value is None else f"`{json.dumps(value)}`"


def settings_page():
    general = RunOptions().model_dump() | CustomOptions().model_dump() | {"tasks": None}
    defaults = defaultdict(lambda: defaultdict(list))
    for task in TASKS:
        for name, value in settings_in_force(method_of(task)).items():
            defaults[name][shown(value)].append(task)
    rows = []
    for name in MEANINGS["settings"]:
        own = [f"{value}: {described(tasks)}" for value, tasks in defaults[name].items()]
        default = "<br>".join(own) if own and name != "seed" else shown(general[name])
        rows.append([f"`{name}`", MEANINGS["settings"][name], default])
    assert sorted(MEANINGS["settings"]) == setting_names()
    return [
        "# Settings",
        "They go under `logic` in [`--metadata`](../guides/running.md#settings), and have "
        f"[limits](limits.md#settings).\n{PATTERNS}\n{NOTICE}",
        markdown(["Setting", "Meaning", "Default, and the tasks that have it"], rows),
    ]


def metrics_page():
    having = defaultdict(list)
    for task in TASKS:
        names = [metric.name for metric in logged_metrics(method_of(task))]
        for name in [*names, *(FRONTIER_METRICS if task.endswith("_frontier") else ())]:
            (key,) = (key for key in MEANINGS["metrics"] if is_named(name, key))
            having[key].append(task)
    assert having.keys() == MEANINGS["metrics"].keys()
    rows = [
        [code(key.split()), meaning, described(having[key])]
        for key, meaning in MEANINGS["metrics"].items()
    ]
    return [
        "# Metrics",
        f"All but tokens and frontiers are shares of 1.\n{PATTERNS}\n{NOTICE}",
        markdown(["Metric", "Meaning", "Tasks"], rows),
    ]


def is_named(metric, key):
    pattern = re.sub("<.>", r"\\d+", key).replace("<name>", r"\w+").replace(" ", "|")
    return re.fullmatch(pattern, metric)


def pages():
    parts = {"tasks": tasks_page(), "settings": settings_page(), "metrics": metrics_page()}
    return {FOLDER / f"{name}.md": "\n\n".join(own) + "\n" for name, own in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
