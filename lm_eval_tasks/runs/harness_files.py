"""Read what `lm_eval --log_samples --output_path` writes."""

import json
import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

from pydantic import BaseModel, Field

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.accounting import REPLIES
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.runs.integrity import is_edited
from lm_eval_tasks.runs.jsonfiles import read_json_lines, shaped
from lm_eval_tasks.runs.saved import (
    EXAMPLES,
    SYSTEM_INSTRUCTION,
    Doubt,
    Group,
    Origin,
    Run,
    Sample,
    SavedTask,
)
from lm_eval_tasks.scorers.replies import Ending
from lm_eval_tasks.secrets import without_secrets
from lm_eval_tasks.settings import Settings

RESULTS_NAME = re.compile(r".*_(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?)\.json")
_SAME_NAME_OTHER_WEIGHTS = ("revision", "subfolder", "lora_local_path", "gguf_file")


class _Count(BaseModel):
    original: int
    effective: int


class _Results(BaseModel):
    results: dict[str, dict[str, Any]]
    configs: dict[str, dict[str, Any]]
    counts: dict[str, _Count] = Field(alias="n-samples")
    config: dict[str, Any] = {}
    group_subtasks: dict[str, list[str]] = {}
    model_name: str | None = None
    model_source: str | None = None
    system_instruction: str | None = None
    chat_template: str | None = None
    fewshot_as_multiturn: bool | None = None
    lm_eval_version: Any = None
    date: Any = None


class _Metadata(BaseModel):
    version: int | float | str | None = None
    recipe: dict[str, Any]
    logic: dict[str, Any]
    changed_parameters: dict[str, str | None] = {}
    ignored_parameters: list[str] = []
    sampling_seed: Any = None
    plugin_version: Any = None
    z3_version: Any = None
    data_sha256: str | None = None
    budget: dict[str, int | None] = {}
    replies: dict[str, int] = {}


class _Config(BaseModel):
    metadata: _Metadata
    generation_kwargs: dict[str, Any] | None = None
    num_fewshot: int | None = None


class _Arguments(BaseModel):
    arg_0: str | tuple[str]
    arg_1: Any = None


class _Requests(BaseModel):
    gen_args_0: _Arguments


class _Endings(BaseModel):
    replies: list[Ending]


class _Line(BaseModel):
    doc: dict[str, Any]
    doc_id: int | None = None
    arguments: _Requests
    resps: Annotated[list[tuple[str]], Field(min_length=1, max_length=1)]


def read_results(path: Path, content: object) -> Run:
    results = shaped(_Results, content, f"{path} is not a results file of lm_eval")
    ours = [name for name, config in results.configs.items() if _is_ours(config)]
    return Run(
        model=_model(results, ours) or path.resolve().parent.name,
        engine=results.model_source or "unknown",
        files=[path],
        tasks={name: _task(path, results, name) for name in ours},
        foreign=[name for name in results.configs if name not in ours],
        groups=dict(_groups(results, ours)),
    )


def _is_ours(config: dict[str, Any]) -> bool:
    metadata = config.get("metadata")
    return isinstance(metadata, dict) and "recipe" in metadata and "logic" in metadata


def _model_args(results: _Results) -> dict[str, Any]:
    given = results.config.get("model_args")
    return given if isinstance(given, dict) else {}


def _model(results: _Results, ours: list[str]) -> str:
    """Its name, and whatever tells it from others of that name."""
    parts = {key: _model_args(results).get(key) for key in _SAME_NAME_OTHER_WEIGHTS}
    logic = results.configs[ours[0]]["metadata"]["logic"] if ours else None
    parts["id"] = logic.get("model_id") if isinstance(logic, dict) else None
    parts = without_secrets({"name": results.model_name, **parts})
    return "@".join(dict.fromkeys(str(part) for part in parts.values() if part and part != "main"))


def _groups(results: _Results, ours: list[str]) -> Iterator[tuple[str, Group]]:
    for name in results.group_subtasks:
        tasks = list(dict.fromkeys(_leaves(results, name, ())))
        if name not in ours and tasks and set(tasks) <= set(ours):
            yield name, Group(tasks, _weighs_by_size(results, name, tasks))


def _leaves(results: _Results, name: str, above: tuple[str, ...]) -> Iterator[str]:
    if name in above or not results.group_subtasks.get(name):
        yield name
        return
    for member in results.group_subtasks[name]:
        yield from _leaves(results, member, (*above, name))


def _weighs_by_size(results: _Results, group: str, tasks: list[str]) -> bool:
    """The harness does not save `weight_by_size`, but its scores show it wherever it matters."""
    sizes = [results.counts[task].effective for task in tasks]
    for key, total in results.results.get(group, {}).items():
        values: list[Any] = [results.results.get(task, {}).get(key) for task in tasks]
        if any(sizes) and all(isinstance(value, (int, float)) for value in (total, *values)):
            weighted = math.fsum(v * n for v, n in zip(values, sizes, strict=True)) / sum(sizes)
            if math.isclose(total, fmean(values)) and not math.isclose(total, weighted):
                return False
    return True


def _task(path: Path, results: _Results, name: str) -> SavedTask:
    config = shaped(_Config, results.configs[name], f"{path}, task {name}")
    metadata, shots = config.metadata, config.num_fewshot or 0
    if name not in results.counts:
        raise LogicError(f"{path} does not say how many problems {name} had")
    if not (dated := RESULTS_NAME.fullmatch(path.name)):
        raise LogicError(
            f"{path} was renamed: the date in the name that lm_eval gave it leads to its samples"
        )
    logic = {"generator": 1} | metadata.logic  # a run from before the setting does not name it
    try:
        method = build_method(metadata.recipe, Settings.read(logic))
    except (LogicError, TypeError, KeyError) as error:
        if not (isinstance(error, LogicError) or _caused_by(metadata.recipe, error)):
            raise
        raise LogicError(f"{path}: the recipe of {name} cannot be followed: {error}") from None

    templated = results.chat_template is not None
    sent = (config.generation_kwargs or {}).items()
    decoding = {key: value for key, value in sent if value not in (None, [])}
    decoding.pop("do_sample", None)  # the temperature says the same
    settings = {key: logic.get(key) for key in (*method.settings_in_force(), "thinking")}
    samples = path.with_name(f"samples_{name}_{dated[1]}.jsonl")
    count = results.counts[name]
    return SavedTask(
        name=name,
        path=samples,
        recipe=metadata.recipe,
        method=method,
        samples=partial(_samples, samples, count.effective, templated),
        terms={
            "recipe": without_secrets(metadata.recipe),
            EXAMPLES: shots,
            SYSTEM_INSTRUCTION: results.system_instruction or None,
            "--apply_chat_template setting of the prompts": templated,
            "--fewshot_as_multiturn setting of the prompts": bool(
                shots and templated and results.fewshot_as_multiturn
            ),
        },
        conditions=without_secrets(decoding | settings),
        available=count.original,
        reported={
            key.removesuffix(",none"): value for key, value in results.results.get(name, {}).items()
        },
        notes=list(_notes(metadata)),
        version=metadata.version,
        seeds=(
            metadata.sampling_seed,
            *(given.get("seed") for given in (metadata.logic, decoding, _model_args(results))),
            *(results.config.get(key) for key in ("random_seed", "torch_seed")),
        ),
        origin=_origin(results, config),
    )


def _origin(results: _Results, task: _Config) -> Origin:
    given, metadata = results.config, task.metadata
    templated = results.chat_template is not None
    options = {
        "model": results.model_source,
        **{key: given.get(key) for key in ("model_args", "batch_size", "device", "gen_kwargs")},
        "seed": [given.get(f"{of}_seed") for of in ("random", "numpy", "torch", "fewshot")],
        "apply_chat_template": templated,
        "fewshot_as_multiturn": bool(results.fewshot_as_multiturn) if templated else None,
        "system_instruction": results.system_instruction,
    }
    versions = {
        "lm_eval": results.lm_eval_version,
        "lm_eval_logic": metadata.plugin_version,
        "z3": metadata.z3_version,
        "model": given.get("model_sha"),
    }
    return Origin(
        without_secrets(options),
        without_secrets(metadata.logic),
        metadata.data_sha256,
        {name: str(version) for name, version in versions.items() if version},
        results.date if isinstance(results.date, (int, float)) else None,
    )


def _caused_by(recipe: dict[str, Any], error: Exception) -> bool:
    """Whether a benchmark's constructor failed on a value of the recipe. Ours take names."""
    if isinstance(error, KeyError):
        return any(key in recipe.values() for key in error.args)
    return not all(isinstance(value, str) for value in recipe.values())


def _notes(metadata: _Metadata) -> Iterator[str]:
    budget = metadata.budget
    if lowered := budget.get("lowered_prompts"):
        yield (
            f"to fit the context, the token budget of {lowered} prompts was lowered from "
            f"{budget.get('requested')} to as little as {budget.get('lowest')}"
        )
    if not_asked := metadata.replies.get("not_asked"):
        yield f"{not_asked} follow-up prompts did not fit the context and were not sent"
    if cut := metadata.replies.get("prompt_cut"):
        yield Doubt(f"the server seems to have cut {cut} prompts short")
    if silent := metadata.replies.get("only_thinking"):
        yield Doubt(
            f"{silent} replies have nothing after their thinking: check the server's parser"
        )
    if over := metadata.replies.get("over_budget"):
        yield f"{over} replies are longer than the token budget, which the server did not keep to"
    if dropped := [name for name, new in metadata.changed_parameters.items() if new is None]:
        yield f"the server refused {', '.join(dropped)}, so its own default applied"
    if metadata.ignored_parameters:
        yield f"the back end ignores {', '.join(metadata.ignored_parameters)}"


def _samples(path: Path, expected: int, templated: bool) -> Iterator[Sample]:
    if not path.is_file():
        raise LogicError(
            f"{path} is missing: the run has no samples. lm_eval saves them with --log_samples"
        )
    seen: dict[str, int] = {}
    for number, content in read_json_lines(path):
        place = f"{path}, line {number}"
        line = shaped(_Line, content, place)
        if not isinstance(identifier := line.doc.get("id"), (str, int)):
            raise LogicError(f"{place}: the problem has no id")
        if (first := seen.setdefault(str(identifier), number)) != number:
            raise LogicError(f"{place}: the id {identifier} is repeated from line {first}")
        endings = shaped(_Endings, {REPLIES: line.doc.pop(REPLIES, [])}, place).replies
        prompt = line.arguments.gen_args_0.arg_0
        wrapped = templated and isinstance(prompt, str)
        text = prompt if isinstance(prompt, str) else _chat_text(prompt[0], place)
        edited = partial(is_edited, content)
        sent = line.arguments.gen_args_0.arg_1
        budget = sent.get("max_gen_toks") if isinstance(sent, dict) else None
        budget = budget if isinstance(budget, int) else None
        yield Sample(
            line.doc, line.resps[0][0], text, wrapped, endings, edited, budget, line.doc_id
        )
    if len(seen) != expected or not seen:
        raise LogicError(
            f"{path} has {len(seen):,} samples, but its run had {expected:,}: it is cut off, "
            "or was edited"
        )


def _chat_text(messages: str, place: str) -> str:
    """What a chat API was sent, as the same prompt reads without a template."""
    try:
        return "\n\n".join(message["content"] for message in json.loads(messages))
    except (ValueError, TypeError, KeyError):
        raise LogicError(f"{place}: the prompt is not a list of chat messages") from None
