"""Every private name of the harness that we read, and everything of it that we patch.

`misfit` probes what every run needs, and `require_model` what an adapter needs of its back end.
This module is imported with the harness's task package, so it imports no back end.
"""

import inspect
import logging
import platform
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pkgutil import resolve_name
from traceback import walk_stack
from types import SimpleNamespace
from typing import Any

from lm_eval_tasks.errors import LogicError

SUPPORTED = "lm-eval>=0.4.12,<0.4.14"
"""The releases that the tests run on."""
REQUEST_TYPE = "logic_conversation"
_NAMED = 3
_ABSENT = object()


@dataclass(frozen=True)
class Name:
    """A class, a function or a method, as `module:name`."""

    path: str
    parameters: str = ""
    """Those that we pass or receive by keyword."""
    positional: str = ""
    """Those that it must start with, in order."""

    def __str__(self) -> str:
        return self.path.replace(":", ".")

    def missing(self) -> str | None:
        try:
            found = resolve_name(self.path)
        except (ImportError, AttributeError):
            return str(self)
        if not (self.parameters or self.positional):
            return None
        has, first = list(inspect.signature(found).parameters), self.positional.split()
        lacks = [name for name in self.parameters.split() if name not in has]
        lacks += first if has[: len(first)] != first else []
        return f"{self}({', '.join(lacks)})" if lacks else None

    def get(self) -> Any:
        _refuse([self.missing()])
        return resolve_name(self.path)

    def set(self, value: object) -> None:
        owner, name = re.split(r"[.:](?=\w+$)", self.path)
        setattr(resolve_name(owner), name, value)


@dataclass(frozen=True)
class TaskField:
    """Where `Task` keeps what its read-only property returns."""

    property: str
    name: str

    def missing(self) -> str | None:
        try:
            read = resolve_name(f"lm_eval.api.task:Task.{self.property}").fget
            read(SimpleNamespace(**{self.name: None}))
        except (ImportError, AttributeError):
            return f"lm_eval.api.task.Task.{self.name}"
        return None

    def set(self, task: object, value: object) -> None:
        setattr(task, self.name, value)


@dataclass(frozen=True)
class Attribute:
    """Of the model objects of some classes. Most are set in a constructor."""

    classes: str
    name: str

    def missing(self, model: object) -> str | None:
        stock = (cls for cls in type(model).__mro__ if cls.__module__.startswith("lm_eval."))
        owner = next((cls for cls in stock if cls.__name__ in self.classes.split()), None)
        # Statically, since some properties raise or download.
        if owner and inspect.getattr_static(model, self.name, _ABSENT) is _ABSENT:
            return f"{owner.__name__}.{self.name}"
        return None

    def of(self, model: object) -> Any:
        return getattr(model, self.name)

    def replaced(self, model: object, value: object) -> AbstractContextManager[None]:
        return replaced(model, self.name, value)


# Patched for good, to add our tasks.
MANAGER_INIT = Name("lm_eval.tasks:TaskManager.__init__", "include_path include_defaults metadata")
BUILD_INDEX = Name("lm_eval.tasks._index:TaskIndex.build", positional="paths")

LOAD_YAML = Name("lm_eval.tasks._yaml_loader:load_yaml", "resolve_func")
HASH_ARGS = Name("lm_eval.api.model:hash_args")
TASK_CONFIG, TASK_INSTANCES = TaskField("config", "_config"), TaskField("instances", "_instances")
AT_LOAD: tuple[Name | TaskField, ...] = (
    Name("lm_eval.api.instance:Instance", positional="request_type doc arguments idx metadata"),
    MANAGER_INIT,
    BUILD_INDEX,
    LOAD_YAML,
    HASH_ARGS,
    TASK_CONFIG,
    TASK_INSTANCES,
    *(Name(f"lm_eval.tasks:TaskManager.{name}") for name in ("load", "match_tasks", "task_index")),
    Name("lm_eval.api.model:LM.all_gather"),
    Name("lm_eval.api.model:LM.gather_object", "dst"),
    Name("lm_eval.api.model:CachingLM.__getattr__"),
    Name("lm_eval.api.model:CacheHook.add_partial"),
    Name("lm_eval.config.task:TaskConfig", "task_alias generation_kwargs metric_list metadata"),
    # We override these. If one is renamed, the harness's own would run in place of ours.
    Name(
        "lm_eval.api.task:Task.build_all_requests",
        "limit samples rank world_size system_instruction apply_chat_template "
        "fewshot_as_multiturn chat_template",
    ),
    Name("lm_eval.api.task:Task.doc_iterator", "rank limit world_size samples"),
    *(
        Name(f"lm_eval.api.task:Task.{name}")
        for name in (
            "apply_filters", "process_results", "aggregation", "higher_is_better",
            "override_metric", "set_fewshot_seed", "dump_config",
        )
    ),
)  # fmt: skip

# Probed on first use, so that only the command or the back end that needs one is refused.
MERGE_DICT_ACTION = Name("lm_eval._cli.utils:MergeDictAction")
POSTPROCESS = Name("lm_eval.models.utils:postprocess_generated_text")

# Patched in a sweep's worker, if they are there.
ADD_ENV_INFO = Name("lm_eval.evaluator:add_env_info", positional="storage")
SET_TORCH_SEED = Name("lm_eval.evaluator:set_torch_seed")

# Read.
SEED = Attribute("TemplateAPI", "_seed")
CONCURRENT = Attribute("TemplateAPI", "_concurrent")
BATCH_SIZE = Attribute("TemplateAPI", "_batch_size")
VLLM_CONFIG = Attribute("VLLM", "_config")
# Patched while our requests run.
CREATE_PAYLOAD = Attribute("TemplateAPI", "_create_payload")
LOGLIKELIHOOD_TOKENS = Attribute("TemplateAPI", "_loglikelihood_tokens")
LITELLM = Attribute("LiteLLMChatCompletion", "_litellm")
TOK_DECODE = Attribute("HFLM", "tok_decode")
MODEL_GENERATE = Attribute("VLLM SGLangLM", "_model_generate")
MAX_LENGTH = Attribute("VLLM SGLangLM", "_max_length")
TENSORRT_ENGINE = Attribute("TRTLLM", "llm")
CACHE_HOOK = Attribute("HFLM VLLM SGLangLM TRTLLM", "cache_hook")
THINK_END_TOKEN = Attribute("HFLM VLLM SGLangLM TRTLLM", "think_end_token")
CACHE_DB = Attribute("CachingLM CacheHook", "dbdict")
OF_MODELS = (
    SEED, CONCURRENT, BATCH_SIZE, VLLM_CONFIG, CREATE_PAYLOAD, LOGLIKELIHOOD_TOKENS, LITELLM,
    TOK_DECODE, MODEL_GENERATE, MAX_LENGTH, TENSORRT_ENGINE, CACHE_HOOK, THINK_END_TOKEN, CACHE_DB,
    # Not private, but no part of the interface of `LM` either.
    *(
        Attribute("TemplateAPI", name)
        for name in (
            "model_call", "amodel_call", "parse_generations", "parse_logprobs", "header",
            "api_key", "base_url", "max_retries", "tokenized_requests", "verify_certificate",
            "create_message", "eos_string", "timeout",
        )
    ),
    *(Attribute("HFLM", name) for name in ("backend", "truncation")),
    *(Attribute("VLLM", name) for name in ("model_args", "data_parallel_size", "lora_request")),
)  # fmt: skip


@cache
def misfit() -> str | None:
    """The line for a release that lacks something that every logic task needs.

    Probed once, since other programs may wrap these functions later.
    """
    return _line([name.missing() for name in AT_LOAD])


def require_harness() -> None:
    if line := misfit():
        raise LogicError(line)


def require_model(*objects: object) -> None:
    """Of a model, and the cache around it."""
    _refuse([attribute.missing(each) for each in objects for attribute in OF_MODELS])


def add_request_type(answer: Callable[[Any, list[Any]], list[str]]) -> None:
    """The evaluator calls `getattr(lm, request_type)`.

    CachingLM is no LM, and would skip its own cache if it passed the call on.
    """
    for owner in ("LM", "CachingLM"):
        Name(f"lm_eval.api.model:{owner}.{REQUEST_TYPE}").set(answer)


def start_quickly(*, needs_torch: bool) -> None:
    """The harness imports torch to seed it, and runs `pip list` to describe the machine."""

    def add_versions(storage: dict[str, Any]) -> None:
        found = {"python": platform.python_version()}
        for name in ("lm_eval", "transformers", "torch", "vllm"):
            with suppress(PackageNotFoundError):
                found[name] = version(name)
        listed = [platform.platform(), *(f"{name}=={number}" for name, number in found.items())]
        storage |= {"pretty_env_info": "\n".join(listed), "upper_git_hash": None}
        storage |= {f"{n}_version": found.get(n, "N/A") for n in ("lm_eval", "transformers")}

    if not ADD_ENV_INFO.missing():
        ADD_ENV_INFO.set(add_versions)
    if not (needs_torch or SET_TORCH_SEED.missing()):
        SET_TORCH_SEED.set(lambda _: None)


def filter_api_logs(keep: Callable[[logging.LogRecord], bool]) -> None:
    for module in ("api_models", "litellm_llms"):
        logging.getLogger(f"lm_eval.models.{module}").addFilter(keep)


def stored_arguments(model: object, key: str) -> tuple[object, object]:
    """The values in the two places where the harness's classes keep a constructor's argument."""
    engine_args = vars(model).get("model_args")
    stored = vars(model) | (engine_args if isinstance(engine_args, dict) else {})
    return stored.get(key), stored.get(f"_{key}")


def commit_of(config: object) -> str | None:
    """Of a transformers config that came from the Hub."""
    return getattr(config, "_commit_hash", None)


def vllm_commit(model: Any) -> str | None:
    """Of the weights that its engine loaded from the Hub."""
    engine = getattr(getattr(model, "model", None), "llm_engine", None)
    revision = getattr(getattr(engine, "model_config", None), "revision", None)
    return getattr(revision, "resolved", None) or commit_of(VLLM_CONFIG.of(model))


def is_stock(model: Any, method: str) -> bool:
    """Whether the method is the harness's own, and not that of a user's subclass."""
    return str(getattr(getattr(model, method), "__module__", "")).startswith("lm_eval.")


def defined_by(model: object, method: str) -> str:
    """The name of the class whose method it is."""
    return str(getattr(getattr(model, method), "__qualname__", "")).partition(".")[0]


def command_output() -> tuple[str | None, bool]:
    """The --output_path of the `lm_eval` command that is running, if any, and its --log_samples."""
    frames = {frame.f_code.co_name: frame for frame, _ in walk_stack(None)}
    if not {"cli_evaluate", "simple_evaluate"} <= frames.keys():
        return None, True
    given = frames["simple_evaluate"].f_locals
    return getattr(given.get("evaluation_tracker"), "output_path", None), given["log_samples"]


def on_failure_to_save(act: Callable[[BaseException | None], None]) -> None:
    """The harness catches an error in writing its output, and only logs it."""

    def watch(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Could not save"):
            act(sys.exc_info()[1])
        return True

    logging.getLogger("lm_eval.loggers.evaluation_tracker").addFilter(watch)


def tensorrt_generate(model: object) -> tuple[Any, str]:
    """The method that returns the engine's raw outputs, as its owner and its name."""
    return TENSORRT_ENGINE.of(model), "generate"


@contextmanager
def litellm_keeping_parameters(model: object) -> Iterator[None]:
    """The harness tells LiteLLM to drop, in silence, the parameters that a provider lacks."""
    with replaced(getattr(model, LITELLM.name, SimpleNamespace()), "drop_params", False):
        yield


@contextmanager
def replaced(owner: Any, name: str, value: object) -> Iterator[None]:
    own, former = name in vars(owner), getattr(owner, name, None)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if own:
            setattr(owner, name, former)
        else:
            delattr(owner, name)


def _line(missing: list[str | None]) -> str | None:
    if not (names := list(dict.fromkeys(filter(None, missing)))):
        return None
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return (
        f"this release of lm-eval does not fit the logic tasks: {version('lm_eval')} lacks "
        f"{', '.join(names[:_NAMED])}{more}. To run them: pip install '{SUPPORTED}'"
    )


def _refuse(missing: list[str | None]) -> None:
    if line := _line(missing):
        raise LogicError(line)
