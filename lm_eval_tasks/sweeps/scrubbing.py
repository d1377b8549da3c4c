"""Take the keys out of the files that the harness wrote, which copies its arguments into them."""

import json
from pathlib import Path

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.jsonfiles import read_json, read_json_lines
from lm_eval_tasks.secrets import without_login, without_secrets
from lm_eval_tasks.textfiles import writing


def scrub(folder: Path) -> None:
    """Prompts and replies are left alone: a dummy key can be an ordinary word."""
    for path in (*folder.glob("results_*.json"), *folder.glob("samples_*.jsonl")):
        try:
            if path.suffix == ".json":
                _scrub_results(path)
            else:
                _scrub_samples(path)
        except LogicError:  # cut off, so it is of no use and cannot be cleaned
            path.unlink()


def _scrub_results(path: Path) -> None:
    results = read_json(path)
    results["config"] = without_secrets(results["config"])
    for config in results["configs"].values():
        for key in config.keys() & {"metadata", "generation_kwargs"}:
            config[key] = without_secrets(config[key] or {})
    if (name := str(results.get("model_name"))) != without_login(name):
        results["model_name"] = without_login(name)
        results.pop("model_name_sanitized", None)
    with writing(path) as file:
        json.dump(results, file, indent=2, ensure_ascii=False)


def _scrub_samples(path: Path) -> None:
    with writing(path) as file:
        for _, sample in read_json_lines(path):
            for request in sample["arguments"].values():
                if isinstance(kwargs := request.get("arg_1"), dict):
                    request["arg_1"] = without_secrets(kwargs)
            print(json.dumps(sample, ensure_ascii=False), file=file)
