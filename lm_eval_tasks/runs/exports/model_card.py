"""Results in a model card: `model-index` metadata, and a table. All else in it stays as it is."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from tabulate import tabulate

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.exports.privacy import public
from lm_eval_tasks.runs.exports.result import PLUGIN, Result
from lm_eval_tasks.text.literal import in_markdown
from lm_eval_tasks.textfiles import read_text, writing

KEY = "model-index"
BEGIN, END = f"<!-- begin {PLUGIN} -->", f"<!-- end {PLUGIN} -->"
_METADATA = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)


def write(results: Sequence[Result], path: Path) -> str:
    """Our result on the same problems is replaced. It returns the model that the card names."""
    card = read_text(path) if path.is_file() else ""
    found = _METADATA.match(card)
    old, body = (found[1], card[found.end() :]) if found else ("", card)
    try:
        new = _merged(old, results[0].model, list(map(_entry, results)))
        before, after = (yaml.safe_load(text) or {} for text in (old, new))
        if {**before, KEY: None} != {**after, KEY: None}:
            raise ValueError("its other keys would change")
        table = _table([entry for entry in after[KEY][0]["results"] if _our_name(entry)])
    except (yaml.YAMLError, ValueError, TypeError, LookupError) as error:
        why = " ".join(str(error).split())
        raise LogicError(f"{path}: the card's metadata cannot be extended ({why})") from None
    start, begun, rest = body.partition(BEGIN)
    if begun and END not in rest:
        raise LogicError(f"{path} has {BEGIN} but not {END}")
    start += "" if begun or not start else "\n" * (2 - start.endswith("\n"))
    end = rest.partition(END)[2] or "\n"
    with writing(path) as file:
        file.write(f"---\n{new}---\n{start}{BEGIN}\n{table}\n{END}{end}")
    return str(after[KEY][0].get("name"))


def _entry(result: Result) -> dict[str, Any]:
    details, task = result.details, result.task
    dataset = {
        "name": result.graded.title,
        "type": task.name,
        **(
            {"revision": revision[0]}
            if (revision := re.search("[0-9a-f]{40}", result.url or ""))
            else {}
        ),
        "args": {"plugin": PLUGIN, "protocol": _protocol(result), **details},
    }
    metrics = [
        {"type": metric.name, "name": metric.name, "value": round(score.value, 6)}
        for metric, score in result.scores.items()
    ]
    metric, score = next(iter(result.scores.items()))
    scale, sign = (100, "%") if metric.unit == "share" else (1, "")
    value, *ends = (f"{scale * number:.1f}" for number in score if number is not None)
    shown = f"{value}{sign} [{', '.join(ends)}]" if len(ends) == 2 else f"{value}{sign}"
    metrics[0]["args"] = {"with_interval": shown}
    task_kind = {"type": "text-generation", "name": "Logical reasoning"}
    return {"task": task_kind, "dataset": dataset, "metrics": metrics}


def _protocol(result: Result) -> str:
    task, details, count = result.task, result.details, len(result.graded.grades)
    temperature, options = task.conditions.get("temperature"), task.origin and task.origin.options
    decoding = "greedy" if temperature == 0 else f"temperature {temperature or 'not set'}"
    facts = [
        f"{count:,} of {task.available:,} problems"
        if count < task.available
        else f"{count:,} problems",
        *(f"{key} {_brief(value)}" for key, value in public(task.chosen_settings).items()),
        f"{details['examples']}-shot" if details.get("examples", "0") != "0" else "",
        decoding if task.method.generates else "by log-likelihood",
        f"{task.method.samples} samples" if task.method.samples > 1 else "",
        f"{details['token_budget']} new tokens" if task.method.generates else "",
        "chat template" if options and options["apply_chat_template"] else "",
        "thinking" if task.conditions.get("thinking") else "",
        "a system instruction" if "system_instruction" in details else "",
        f"{details['refused_requests']} refused" if details["refused_requests"] != "0" else "",
        f"task version {task.version}" if task.version else "",
    ]
    return ", ".join(filter(None, facts))


def _brief(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return " ".join(map(str, value if len(value) <= 8 else [value[0], "…", value[-1]]))


def _table(entries: Sequence[Mapping[str, Any]]) -> str:
    rows = []
    for entry in entries:
        dataset, metric = entry["dataset"], entry["metrics"][0]
        cells = (
            dataset["name"],
            metric["type"],
            metric["args"]["with_interval"],
            dataset["args"]["protocol"],
        )
        rows.append([in_markdown(str(cell)) for cell in cells])
    header = ["Task", "Metric", "Score (95% interval)", "Protocol"]
    table = tabulate(rows, header, tablefmt="pipe", disable_numparse=True)
    return f"## Logical reasoning\n\n{table}\n\nMeasured with {PLUGIN} in lm-evaluation-harness."


def _our_name(entry: Any) -> tuple[str, ...] | None:
    """What tells one of our results from another."""
    dataset = entry.get("dataset") if isinstance(entry, dict) else None
    args = dataset.get("args") if isinstance(dataset, dict) else None
    if not (dataset and isinstance(args, dict) and args.get("plugin") == PLUGIN):
        return None
    return str(dataset["name"]), str(args.get("settings")), str(args.get("problems"))


def _merged(metadata: str, model: str, entries: Sequence[Mapping[str, Any]]) -> str:
    """Only the index is written anew, and from its nodes, so that each value keeps its spelling."""
    root = yaml.compose(metadata, yaml.SafeLoader) or _node({})
    own = [(key, value) for key, value in _pairs(root) if key.value == KEY]
    if not own or not yaml.safe_load(metadata)[KEY]:
        index = _node({KEY: [{"name": model, "results": entries}]})
    else:
        index = yaml.MappingNode("tag:yaml.org,2002:map", own[:1])
        first = own[0][1].value[0]
        others = [pair for pair in _pairs(first) if pair[0].value != "results"]
        if not yaml.safe_load(yaml.serialize(first)).get("results"):
            first.value = others + _node({"results": []}).value
        results = next(value for key, value in _pairs(first) if key.value == "results")
        names = set(map(_our_name, entries))
        kept = [
            n for n in results.value if _our_name(yaml.safe_load(yaml.serialize(n))) not in names
        ]
        results.value, results.flow_style = kept + _node(entries).value, False
    text: str = yaml.serialize(index, allow_unicode=True, width=1000)
    if not own:
        return metadata + text
    start = own[0][0].start_mark.index
    later = (key.start_mark.index for key, _ in root.value if key.start_mark.index > start)
    end = min(later, default=len(metadata))
    comments = [c for c in re.findall(r"(?:^|(?<=\s))#.*", metadata[start:end]) if c not in text]
    return "".join([metadata[:start], text, *(f"{c}\n" for c in comments), metadata[end:]])


def _pairs(node: Any) -> list[tuple[Any, Any]]:
    if not isinstance(node, yaml.MappingNode):
        raise ValueError("it has a list or a text where keys belong")
    return list(node.value)


def _node(content: object) -> Any:
    return yaml.compose(yaml.safe_dump(content, sort_keys=False), yaml.SafeLoader)
