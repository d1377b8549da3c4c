"""Any class of the harness, through `generate_until` alone: batches in, bare strings out."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from lm_eval.api.instance import Instance

from lm_eval_tasks.engine.backend import Backend, Call, Completion, Receive
from lm_eval_tasks.engine.chat import ChatFormat, Rendered
from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.engine.thinking import Thinking
from lm_eval_tasks.errors import LogicError, excerpt
from lm_eval_tasks.harness.backends.ranks import IDLE, Ranks
from lm_eval_tasks.harness.internals import CACHE_HOOK, THINK_END_TOKEN

Listener = Callable[[str, tuple[Any, ...], Any], None]
UNLIMITED = 2**31
# The only generation settings that these classes read.
_SUPPORTED_KWARGS = {"GGUFLM": ("until",), "WatsonxLLM": (), "NeMoLM": ("until", "max_gen_toks")}
_BAD_ARGUMENT = {"TypeError", "ValueError", "VLLMValidationError"}


class HarnessBackend(Backend):
    capacity = 1024
    between_saves = 256
    """The capacity when replies are being saved, if the back end only answers in batches."""

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        """`lm` is `model`, or the harness's cache around it."""
        self.lm, self.model, self.model_args = lm, model, model_args
        self.classes = [cls.__name__ for cls in type(model).__mro__]
        self.supported_kwargs = next(
            (_SUPPORTED_KWARGS[name] for name in self.classes if name in _SUPPORTED_KWARGS), None
        )
        self.tokenizer = vars(model).get("tokenizer")  # as a property, it may start a download
        self.ranks = Ranks(model)
        marker = getattr(model, THINK_END_TOKEN.name, None)
        self.think_marker = self.model.tokenizer.decode([marker]) if type(marker) is int else marker
        self.context = self._context()
        self._counted: tuple[Rendered, int] = None, 0
        self._open: list[Call] = []

    @classmethod
    def fits(cls, model: Any) -> bool:
        return True

    @property
    def chat_template(self) -> str:
        """The source of the model's chat template, where the back end can see it."""
        return str(getattr(self.tokenizer, "chat_template", None) or "")

    def facts(self, weights: str | None) -> dict[str, Any]:
        """What the model object tells of itself: there are no --model_args in the Python API."""
        own = vars(self.model)
        names = ("pretrained", "model", "model_name")
        facts = {name: own[name] for name in names if isinstance(own.get(name), str)}
        engine_args = own.get("model_args")  # of vLLM, SGLang and the like
        return facts | (engine_args if isinstance(engine_args, dict) else {})

    def former_calls(self, call: Call) -> Iterator[Call]:
        """The forms in which an earlier release may have saved the call's reply."""
        return iter(())

    def advice_for(self, tokens: int) -> Iterator[str]:
        """For a run that may take so many."""
        return iter(())

    def check(self, decoding: Decoding) -> None:
        """Raise LogicError if the task's requests cannot be served."""

    def warnings(self, decoding: Decoding) -> Iterator[str]:
        if self.chat_template and not decoding.chat.template:
            yield (
                "This model has a chat template, but --apply_chat_template is not set. A chat "
                "model scores lower without it."
            )
        if ignored := decoding.ignored():
            yield (
                f"{self.classes[0]} ignores the generation settings {', '.join(ignored)}, so the "
                "results leave them out. If the model has an OpenAI-compatible server, use "
                "local-chat-completions."
            )

    def thinking(self, setting: bool | str | None, chat: ChatFormat) -> Thinking:
        return Thinking.detect(
            setting,
            render=chat.template,
            system=chat.system,
            tokenizer=self.tokenizer,
            switch=self._thinking_switch(),
            end_marker=self.think_marker or None,
        )

    def count_tokens(self, prompt: Rendered) -> int:
        if self._counted[0] is not prompt:  # each is asked about twice in a row
            self._counted = prompt, len(self.model.tok_encode(prompt))
        return self._counted[1]

    def max_over_ranks(self, count: int) -> int:
        return self.ranks.max_over_ranks(count)

    def gather(self, item: Any) -> list[Any]:
        return self.ranks.gather(item)

    def submit(self, calls: Sequence[Call]) -> None:
        self._open += calls

    def collect(self, receive: Receive, timeout: float) -> None:
        calls, self._open = self._open, []
        if calls:
            self._generate(calls, receive)
        else:
            self.generate_until([IDLE])

    def loglikelihoods(self, pairs: Sequence[tuple[Call, str]]) -> list[float]:
        instances = [_instance("loglikelihood", call, ending) for call, ending in pairs]
        try:
            scores = [float(score) for score, _ in self.lm.loglikelihood(instances)]
        except NotImplementedError:
            scores = []
        if len(scores) != len(pairs):  # gguf skips what it cannot score, which shifts the rest
            given = f"{len(scores)} of {len(pairs)}" if scores else "no"
            raise LogicError(
                f"{pairs[0][0].task}: {self.classes[0]} gives {given} log-likelihoods. Use the "
                "task that ends in _direct, or a back end such as hf, vllm or local-completions."
            )
        return scores

    def generate_until(self, calls: Sequence[Call], listener: Listener | None = None) -> list[str]:
        """The harness's own call. It tells `listener` of each reply, in place of its cache."""
        instances = [
            # The harness appends to `until` in place, so each request gets its own list.
            _instance("generate_until", c, {**c.kwargs, "until": list(c.kwargs["until"])})
            for c in calls
        ]
        generate = self.model.generate_until
        has_bar = "disable_tqdm" in inspect.signature(generate).parameters
        hook = SimpleNamespace(add_partial=listener or (lambda *_: None))
        with ExitStack() as stack:
            stack.enter_context(CACHE_HOOK.replaced(self.model, hook))
            if self.think_marker:  # it would strip the thinking, and hide whether that finished
                stack.enter_context(THINK_END_TOKEN.replaced(self.model, None))
            stack.enter_context(_blaming_settings(calls))
            replies = generate(instances, disable_tqdm=True) if has_bar else generate(instances)
        if len(replies) != len(calls):
            raise LogicError(
                f"{self.classes[0]} gave {len(replies)} replies to {len(calls)} prompts"
            )
        return [reply or "" for reply in replies]

    def _generate(self, calls: list[Call], receive: Receive) -> None:
        receive(list(zip(calls, map(Completion, self.generate_until(calls)), strict=True)))

    def _context(self) -> int | None:
        length = getattr(self.model, "max_length", None)
        return length if isinstance(length, int) and hasattr(self.model, "tok_encode") else None

    def _thinking_switch(self) -> bool | None:
        arguments = getattr(self.model, "chat_template_args", None) or {}
        switch: bool | None = getattr(self.model, "enable_thinking", None)
        return arguments.get("enable_thinking", switch)


@contextmanager
def _blaming_settings(calls: Sequence[Call]) -> Iterator[None]:
    """An error that names a generation setting is the user's mistake, and needs no traceback."""
    try:
        yield
    except Exception as error:
        kinds = {kind.__name__ for kind in type(error).__mro__}
        named = set(re.findall(r"\w+", str(error)))
        if not (kinds & _BAD_ARGUMENT and any(named & call.kwargs.keys() for call in calls)):
            raise
        raise LogicError(f"--gen_kwargs: {excerpt(str(error))}") from None


def _instance(kind: Any, call: Call, argument: object) -> Instance:
    return Instance(kind, {"id": call.problem_id}, (call.prompt, argument), 0, (call.task, 0, 1))
