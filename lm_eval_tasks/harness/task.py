"""The task class behind every YAML. Its requests have their own type, which reaches the driver."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.model import LM, CachingLM
from lm_eval.api.task import Task
from lm_eval.config.task import TaskConfig

from lm_eval_tasks import __version__
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backend import Backend
from lm_eval_tasks.harness.chat import ChatFormat
from lm_eval_tasks.harness.decoding import Decoding
from lm_eval_tasks.harness.driver import Driver, Job
from lm_eval_tasks.harness.pitfalls import settings_warnings
from lm_eval_tasks.methods.accounting import grade_logged, logged_metrics
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import build_method, settings_in_force
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.settings import Settings, is_setting, logic_in

logger = logging.getLogger(__name__)

REQUEST_TYPE = "logic_conversation"
_YAML_KEYS = {
    "class", "recipe", "task", "task_alias", "tag", "output_type", "metadata", "generation_kwargs",
    "num_fewshot",
}  # fmt: skip


@dataclass
class _Request(Instance):  # type: ignore[misc]
    task: Any = field(default=None, repr=False)
    job: Any = field(default=None, repr=False)


class LogicTask(Task):  # type: ignore[misc]
    # The evaluator pads the requests of this type to equal length across ranks. We have none of
    # it, because the driver keeps the ranks in step itself.
    OUTPUT_TYPE = "logic_unpadded"

    def __init__(self, config: dict[str, Any]) -> None:
        _log_as_the_harness_does()
        name, recipe = config["task"], config["recipe"]
        if unknown := sorted(set(config) - _YAML_KEYS):
            raise LogicError(f"{name}: a logic task takes no {', '.join(unknown)} in its config")
        # The harness mixes --model_args into the metadata. They may hold a key: do not save them.
        self.model_args = dict(config.get("metadata") or {})
        self.VERSION = self.model_args.pop("version", None)
        self.model_args.pop("config_source", None)
        try:
            self.given = Settings.for_task(name, logic_in(self.model_args))
            self.model_args = {k: v for k, v in self.model_args.items() if not is_setting(k)}
            self.settings = self.given.of(RunOptions)
            self.method = build_method(recipe, self.given)
        except LogicError as error:
            raise LogicError(f"{name}: {error}") from None
        self.benchmark = self.method.benchmark
        self.dataset = {"test": self.benchmark.problems()}

        output_type = config.get("output_type", "generate_until")
        gen_kwargs = {"until": [], **config.get("generation_kwargs", {})}
        self._config = TaskConfig(
            task=name,
            task_alias=config.get("task_alias")
            or (self.method.title(name) if self.method.assisted else None),
            test_split="test",
            output_type=output_type,
            generation_kwargs=gen_kwargs if output_type == "generate_until" else None,
            # Not 0, which the harness takes as leave to ignore --num_fewshot without a word.
            num_fewshot=config.get("num_fewshot", self.benchmark.shots or None),
            metric_list=[
                {
                    "metric": metric.name,
                    "aggregation": "pooled" if metric.pooled else "mean",
                    "higher_is_better": metric.higher_is_better,
                }
                for metric in logged_metrics(self.method)
            ],
            metadata={
                "version": self.VERSION,
                "plugin_version": __version__,
                "recipe": dict(recipe),
                "logic": settings_in_force(self.method),
                "data_sha256": self.benchmark.digest(),
                "assisted": self.method.assisted,
            },
        )
        self._instances: list[_Request] = []
        self._made: dict[int, Problem] = {}
        self._predict_only = False
        self.chat = ChatFormat()
        self.decoding: Decoding | None = None

    def has_training_docs(self) -> bool:
        return False

    def has_validation_docs(self) -> bool:
        return False

    def has_test_docs(self) -> bool:
        return True

    def test_docs(self) -> Sequence[Problem]:
        return self.dataset["test"]

    def doc_iterator(
        self,
        *,
        rank: int = 0,
        limit: int | None = None,
        world_size: int = 1,
        samples: list[int] | None = None,
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """Make only the problems that are asked for, and keep `--samples` in the order given."""
        problems = self.test_docs()
        places = samples or range(len(problems))[: int(limit) if limit else None]
        if samples and len({at for at in samples if at in range(len(problems))}) < len(samples):
            raise LogicError(
                f"{self.task_name}: --samples takes different numbers from 0 to {len(problems) - 1}"
            )
        if len(places) < world_size:
            raise LogicError(
                f"{self.task_name}: {len(places)} problems cannot be split over {world_size} ranks"
            )
        for doc_id in range(rank, len(places), world_size):
            if places[doc_id] not in self._made:
                self._made[places[doc_id]] = problems[places[doc_id]]
            yield doc_id, dict(self._made[places[doc_id]])

    def doc_to_text(self, doc: Problem) -> str:
        return str(ChatFormat().render(self._start(doc)[1]))

    def doc_to_target(self, doc: Problem) -> str:
        return self.benchmark.target(doc)

    def build_all_requests(
        self,
        *,
        limit: int | None = None,
        samples: list[int] | None = None,
        rank: int = 0,
        world_size: int = 1,
        system_instruction: str | None = None,
        apply_chat_template: bool = False,
        fewshot_as_multiturn: bool = False,
        chat_template: Callable[..., Any] | None = None,
        **_cache_options: Any,
    ) -> None:
        """Always afresh: --cache_requests would pair old prompts with new problems."""
        try:
            self.benchmark.set_shots(self.config.num_fewshot or 0)
        except LogicError as error:
            raise LogicError(f"{self.task_name}: {error}") from None
        template = chat_template if apply_chat_template else None
        self.chat = ChatFormat(system_instruction, template, fewshot_as_multiturn)
        docs = self.doc_iterator(rank=rank, limit=limit, world_size=world_size, samples=samples)
        self._instances = [
            self.construct_requests(doc, metadata=(self.task_name, doc_id, 1))
            for doc_id, doc in docs
        ]

    def construct_requests(self, doc: Problem, ctx: object = None, **kwargs: Any) -> _Request:
        self.method.check(doc)
        job, prompt = self._start(doc)
        arguments: tuple[Any, ...] = (self.chat.render(prompt), {})
        return _Request(REQUEST_TYPE, doc, arguments, 0, kwargs["metadata"], task=self, job=job)

    def _start(self, doc: Problem) -> tuple[Job, Prompt]:
        conversation = self.method.start(doc)
        request: Any = next(conversation)
        return Job(self.task_name, doc["id"], conversation, request), request.prompt

    def apply_filters(self) -> None:
        for instance in self._instances:
            instance.filtered_resps["none"] = instance.resps[0]

    def override_metric(self, metric_name: str) -> None:
        """The harness calls this for --predict_only."""
        self._predict_only = True
        self.config.metric_list = [{"metric": metric_name}]

    def process_results(self, doc: dict[str, Any], results: Sequence[str]) -> dict[str, Any]:
        if self._predict_only:
            return {"bypass": 0}
        grade = grade_logged(self.method, doc, results[0], [])
        doc.update(grade.notes)  # the only way into the samples file that is not a metric
        return dict(grade.scores)

    def aggregation(self) -> dict[str, Callable[..., float | None]]:
        if self._predict_only:
            return {"bypass": lambda _: None}
        # The harness gives a standard error only to its own `mean`.
        return {
            metric.name: pool if metric.pooled else mean for metric in logged_metrics(self.method)
        }

    def higher_is_better(self) -> dict[str, bool]:
        return {metric.name: metric.higher_is_better for metric in logged_metrics(self.method)}

    def dump_config(self) -> dict[str, Any]:
        config: dict[str, Any] = self.config.to_dict()
        if self.decoding and self.config.generation_kwargs is not None:
            thinking = self.decoding.thinking
            config["generation_kwargs"] = self.decoding.gen_kwargs()
            config["metadata"] |= self.decoding.tally.record()
            config["metadata"]["logic"] |= {
                "thinking": self.settings.thinking or thinking.on,
                **self.settings.model_dump(include={"seed", "journal"}),
            }
        return config


def _log_as_the_harness_does() -> None:
    """Its command line sets up only its own logger, which would leave our warnings unmarked."""
    if not logging.getLogger().handlers:
        for handler in logging.getLogger("lm_eval").handlers:
            logging.getLogger("lm_eval_tasks").addHandler(handler)


def _converse(lm: Any, requests: list[_Request]) -> list[str]:
    backend = Backend(lm)
    tasks = {request.task_name: request.task for request in requests}
    first = requests[0].task
    used = {key for task in tasks.values() for key in settings_in_force(task.method)}
    for warning in settings_warnings(first.given, used, first.model_args):
        logger.warning(warning)
    for name, task in tasks.items():
        for caveat in task.benchmark.caveats:
            logger.warning("%s: %s", name, caveat)
        gen_kwargs = task.config.generation_kwargs or {}
        task.decoding = Decoding(
            name, backend, task.chat, task.settings, gen_kwargs, task.method.temperature
        )
    decodings = {name: task.decoding for name, task in tasks.items()}
    Driver(backend, decodings, first.model_args).run([r.job for r in requests])
    for request in requests:  # log what was really sent
        request.arguments = (request.job.first_call.prompt, request.job.first_call.kwargs)
    return [request.job.response for request in requests]


# The evaluator calls getattr(lm, request_type). CachingLM is no LM, and would skip its own cache
# if it passed the call on.
for _owner in (LM, CachingLM):
    setattr(_owner, REQUEST_TYPE, _converse)
