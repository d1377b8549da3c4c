"""The task class behind every YAML. Its requests have their own type, which reaches the driver."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.metrics import mean
from lm_eval.api.task import Task
from lm_eval.config.task import TaskConfig

from lm_eval_tasks import __version__
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.engine.backend import Backend
from lm_eval_tasks.engine.chat import ChatFormat
from lm_eval_tasks.engine.decoding import DEFAULT_RUN_SEED, Decoding
from lm_eval_tasks.engine.diagnostics.progress import Extent
from lm_eval_tasks.engine.jobs import Job, Response, Workload
from lm_eval_tasks.errors import LogicError, named
from lm_eval_tasks.harness import console, internals
from lm_eval_tasks.harness.layers import Layers
from lm_eval_tasks.harness.pitfalls import refuse_near_misses
from lm_eval_tasks.harness.session import converse
from lm_eval_tasks.methods.accounting import REPLIES, grade_logged, logged_metrics
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import build_method, check_names, settings_in_force
from lm_eval_tasks.scorers.grades import paired_error, pool
from lm_eval_tasks.settings import scoped

MAX_PROBLEMS, MAX_REPLIES = 1_000_000, 10_000_000
"""For one task. The harness keeps them all in memory until the run ends."""
_YAML_KEYS = {
    "class", "recipe", "task", "task_alias", "tag", "output_type", "metadata", "generation_kwargs",
    "num_fewshot", "logic",
}  # fmt: skip


@dataclass
class _Instance(Instance):  # type: ignore[misc]
    task: Any = field(default=None, repr=False)
    job: Any = field(default=None, repr=False)


class LogicTask(Task):  # type: ignore[misc]
    # The evaluator pads the requests of this type to equal length across ranks. We have none of
    # it, because the driver keeps the ranks in step itself.
    OUTPUT_TYPE = "logic_unpadded"
    adaptive = False

    def __init__(self, config: dict[str, Any]) -> None:
        console.attach()
        internals.require_harness()  # a task file can name this class with the hook off
        name, recipe = config["task"], config["recipe"]
        with named(name):
            if unknown := sorted(set(config) - _YAML_KEYS):
                raise LogicError(f"a logic task takes no {', '.join(unknown)} in its config")
            self.layers = Layers.read(config)
            refuse_near_misses(self.layers.outside)
            check_names(key for own in scoped(self.layers.typed).values() for key in own)
            given = self.layers.settings(name)
            self.settings = given.of(RunOptions)
            self.method = build_method(recipe, given)
            if self.method.adaptive != self.adaptive:
                raise LogicError("the method frontier, and no other, goes with _frontier_yaml")
        self.VERSION = self.layers.version
        self.benchmark = self.method.benchmark
        self.dataset = {"test": self.benchmark.problems()}

        output_type = config.get("output_type", "generate_until")
        gen_kwargs = {"until": [], **config.get("generation_kwargs", {})}
        title = self.method.title(config.get("task_alias") or name)
        task_config = TaskConfig(
            task=name,
            task_alias=None if title == name else title,
            test_split="test",
            output_type=output_type,
            generation_kwargs=gen_kwargs if output_type == "generate_until" else None,
            # With 0 the harness would silently ignore --num_fewshot.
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
                "z3_version": version("z3-solver"),
            },
        )
        internals.TASK_CONFIG.set(self, task_config)
        internals.TASK_INSTANCES.set(self, [])
        self._made: dict[int, Problem] = {}
        self.asked: Sequence[int] = ()
        """The places of the problems that the run was to ask, on all ranks."""
        self._kept: Container[int] | None = None
        self._run_seed: int | None = DEFAULT_RUN_SEED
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

    def places(self, limit: int | None, samples: list[int] | None) -> Sequence[int]:
        """The indices of the problems that `--limit` or `--samples` choose."""
        problems = self.test_docs()
        if limit and limit < 0:
            raise LogicError("--limit takes a number of problems, or a share of them, above 0")
        places = samples or range(len(problems))[: int(limit) if limit else None]
        if samples and len({at for at in samples if at in range(len(problems))}) < len(samples):
            raise LogicError(
                f"{self.task_name}: --samples takes different numbers from 0 to {len(problems) - 1}"
            )
        if len(places) > min(MAX_PROBLEMS, MAX_REPLIES // self.method.samples):
            raise LogicError(
                f"{self.task_name}: {len(places):,} problems are too many to hold: a task takes "
                f"at most {MAX_PROBLEMS:,} problems and {MAX_REPLIES:,} samples. Lower count, or "
                "give --limit."
            )
        return places

    def doc_iterator(
        self,
        *,
        rank: int = 0,
        limit: int | None = None,
        world_size: int = 1,
        samples: list[int] | None = None,
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """Make only the problems that are asked for, and keep `--samples` in the order given."""
        places = self.places(limit, samples)
        if len(places) < world_size:
            raise LogicError(
                f"{self.task_name}: {len(places)} problems cannot be split over {world_size} ranks"
            )
        for doc_id in range(rank, len(places), world_size):
            if self._kept is None or places[doc_id] in self._kept:
                yield doc_id, dict(self.problem(places[doc_id]))

    def problem(self, place: int) -> Problem:
        if place not in self._made:
            self._made[place] = self.test_docs()[place]
        return self._made[place]

    def keep_only(self, places: Container[int]) -> None:
        """A run that a race has stopped is graded and logged on these."""
        self._kept = places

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
        with named(self.task_name):
            self.benchmark.set_shots(self.config.num_fewshot or 0)
        template = chat_template if apply_chat_template else None
        self.chat = ChatFormat(system_instruction, template, fewshot_as_multiturn)
        self.asked, self._kept = self.places(limit, samples), None
        docs = self.doc_iterator(rank=rank, limit=limit, world_size=world_size, samples=samples)
        instances = [
            self.construct_requests(doc, metadata=(self.task_name, doc_id, 1))
            for doc_id, doc in docs
        ]
        internals.TASK_INSTANCES.set(self, instances)

    def construct_requests(self, doc: Problem, ctx: object = None, **kwargs: Any) -> _Instance:
        with named(self.task_name):
            self.method.check(doc)
            job, prompt = self._start(doc)
        arguments: tuple[Any, ...] = (self.chat.render(prompt), {})
        return _Instance(
            internals.REQUEST_TYPE, doc, arguments, 0, kwargs["metadata"], task=self, job=job
        )

    def _start(self, doc: Problem) -> tuple[Job, Prompt]:
        conversation = self.method.start(doc)
        request: Any = next(conversation)
        return Job(doc["id"], conversation, request), request.prompt

    def set_fewshot_seed(self, seed: int | None = None) -> None:
        """Of the four numbers of --seed, the one that the harness tells a task."""
        super().set_fewshot_seed(seed)
        self._run_seed = seed

    def work(self, backend: Backend) -> Workload:
        self.decoding = Decoding(
            self.task_name,
            backend,
            self.chat,
            self.settings,
            self.config.generation_kwargs or {},
            default_temperature=self.method.temperature,
            run_seed=self._run_seed,
        )
        if self.method.samples > 1 and "temperature" in self.decoding.ignored():
            raise LogicError(
                f"{self.task_name}: this back end ignores the temperature, so it cannot draw "
                "samples. If the model has an OpenAI-compatible server, use local-chat-completions."
            )
        jobs = [request.job for request in self.instances]
        return Workload(self.decoding, iter([jobs]), len(jobs))

    def extent(self) -> Extent:
        """Once it has its work."""
        assert self.decoding
        wanted, extent = self.decoding.wanted, Extent()
        for request in self.instances:
            ask, later = request.job.request, self.method.follow_ups(request.doc)
            samples = getattr(ask, "samples", 0)
            tokens = samples * wanted(ask.prompt.budget) + sum(map(wanted, later or ()))
            extent += Extent(samples, len(later or ()), tokens, later is None)
        return extent

    def apply_filters(self) -> None:
        for instance in self.instances:
            instance.filtered_resps["none"] = instance.resps[0]

    def override_metric(self, metric_name: str) -> None:
        """The harness calls this for --predict_only."""
        self._predict_only = True
        self.config.metric_list = [{"metric": metric_name}]

    def process_results(self, doc: dict[str, Any], results: Sequence[str]) -> dict[str, Any]:
        """Changing `doc` is the only way into the samples file that is not a metric."""
        endings = results[0].endings if isinstance(results[0], Response) else []
        if any(ending != {"tokens": None, "finish": "unknown"} for ending in endings):
            doc[REPLIES] = endings
        if self._predict_only:
            return {"bypass": 0}
        grade = grade_logged(self.method, doc, results[0], endings)
        doc.update(grade.notes)
        return {**grade.scores, **{error: grade.scores[name] for error, name in self._errors()}}

    def _errors(self) -> list[tuple[str, str]]:
        """A later metric of this name replaces the "N/A" that the harness gives a pooled one."""
        return [(f"{m.name}_stderr", m.name) for m in self.method.metrics if m.paired]

    def aggregation(self) -> dict[str, Callable[..., float | str | None]]:
        if self._predict_only:
            return {"bypass": lambda _: None}
        # The harness gives a standard error only to its own `mean`.
        usual = {m.name: pool if m.pooled else mean for m in logged_metrics(self.method)}
        return usual | {error: _paired_error for error, _ in self._errors()}

    def higher_is_better(self) -> dict[str, bool]:
        return {metric.name: metric.higher_is_better for metric in logged_metrics(self.method)}

    def dump_config(self) -> dict[str, Any]:
        config: dict[str, Any] = self.config.to_dict()
        if self.decoding and self.config.generation_kwargs is not None:
            thinking = self.decoding.thinking
            config["generation_kwargs"] = self.decoding.gen_kwargs()
            config["metadata"] |= self.decoding.record()
            config["metadata"]["logic"] |= {
                "thinking": self.settings.thinking or thinking.on,
                **self.settings.model_dump(include={"seed", "journal"}),
                **self.settings.model_dump(include={"max_refused", "model_id"}, exclude_unset=True),
            }
        return config


def _paired_error(scores: Sequence[Any]) -> float | str:
    return "N/A" if (error := paired_error(scores)) is None else error


def _converse(lm: Any, requests: list[_Instance]) -> list[str]:
    converse(lm, list({request.task_name: request.task for request in requests}.values()))
    for request in requests:  # log what was really sent
        job, call = request.job, request.job.first_call
        if call is None:  # a race stopped before its turn
            continue
        sent = request.task.decoding.as_sent(call.kwargs, job.changes) if call.kwargs else {}
        request.arguments = (call.prompt, sent)
    return [request.job.response for request in requests]


internals.add_request_type(_converse)
