"""What differs between the harness's back ends, behind one interface."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import requests
from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM

from lm_eval_tasks.harness.chat import Rendered

Kind = Literal["hf", "vllm", "api", "anthropic", "other"]
# By class name, because importing a back end needs its optional dependencies.
_KINDS: dict[str, Kind] = {
    "HFLM": "hf",
    "VLLM": "vllm",
    "AnthropicChat": "anthropic",
    "TemplateAPI": "api",
}


@dataclass(frozen=True)
class Call:
    """One reply to generate."""

    task: str
    problem_id: str
    turn: int
    sample: int
    prompt: Rendered
    kwargs: dict[str, Any]
    seed: int | None = None
    """Set when the reply is sampled."""


class Backend:
    def __init__(self, lm: Any) -> None:
        self.lm = lm
        self.cached = isinstance(lm, CachingLM)
        self.model = lm.lm if self.cached else lm
        self.classes = [cls.__name__ for cls in type(self.model).__mro__]
        self.kind: Kind = next((_KINDS[name] for name in self.classes if name in _KINDS), "other")
        self.is_api = self.kind in ("api", "anthropic")
        self.context_setting = "max_model_len" if self.kind == "vllm" else "max_length"
        self.seed = self._own_seed()
        self.think_marker = self._think_marker()

    @property
    def chat_template(self) -> str:
        """The source of the model's chat template, where the back end can see it."""
        tokenizer = vars(self.model).get("tokenizer")  # as a property, it may start a download
        return str(getattr(tokenizer, "chat_template", None) or "")

    @property
    def overrides_thinking_default(self) -> bool:
        """The `vllm` class passes an unset enable_thinking as None, which a template may heed."""
        if self.kind != "vllm" or "enable_thinking" not in self.chat_template:
            return False
        render = partial(
            self.model.tokenizer.apply_chat_template,
            [{"role": "user", "content": "?"}],
            tokenize=False,
            add_generation_prompt=True,
        )
        return self.model.enable_thinking is None and render() != render(enable_thinking=None)

    @property
    def context(self) -> int | None:
        """The length to which the back end would silently cut a prompt and its reply."""
        model = self.model
        # Every API class reports a length, but only those that send tokens enforce it.
        if not hasattr(model, "tok_encode") or (self.is_api and not model.tokenized_requests):
            return None
        length = getattr(model, "max_length", None)
        if self.kind == "hf" and model.truncation:
            length = min(model.max_length, model.tokenizer.model_max_length)
        return length if isinstance(length, int) else None

    def fit(self, prompt: Rendered, budget: int) -> int:
        """The budget, lowered if the context needs it; 0 if the prompt leaves no room at all."""
        if (context := self.context) is None:
            return budget
        room = context - self.count_tokens(prompt)
        if room >= budget or (room >= 0 and getattr(self.model, "backend", "") == "seq2seq"):
            return budget
        # Back ends batch only requests with equal settings, so round down, by 6% at most. One
        # budget for the whole batch would instead make a reply depend on its neighbours.
        coarse = max(room.bit_length() - 5, 0)
        return max(room >> coarse << coarse, 0)

    def count_tokens(self, prompt: Rendered) -> int:
        return len(self.model.tok_encode(prompt))

    @property
    def journal_batch(self) -> int:
        """How many replies to ask for between two saves, to keep the back end busy."""
        model = self.model
        if self.kind == "vllm":  # data-parallel vLLM starts its engines anew for each call
            return 1024 if model.data_parallel_size == 1 else 4096 * int(model.data_parallel_size)
        if self.is_api:
            return 16 * max(int(model._concurrent), 1) * int(model._batch_size)
        if self.kind == "hf" and isinstance(model.batch_size, int):
            return 8 * model.batch_size
        return 256

    def forced_temperature(self, temperature: float) -> float | None:
        """The temperature that the back end sends in place of the one it is given, if it does."""
        if "OpenAIChatCompletion" not in self.classes:
            return None
        payload = self.model._create_payload([], True, {"temperature": temperature})
        return None if payload["temperature"] == temperature else float(payload["temperature"])

    @cached_property
    def sampling_switch(self) -> dict[str, str]:
        """What a server needs, besides a temperature, before it samples.

        `transformers serve` stays greedy unless the model's own config or this field says
        otherwise. Other servers refuse the field, so ours is known by the routes that it lists.
        """
        if type(self.model).__name__ not in ("LocalCompletionsAPI", "LocalChatCompletion"):
            return {}
        address = self.model.base_url.partition("/v1/")[0] + "/openapi.json"
        try:
            listing = requests.get(address, timeout=10, verify=self.model.verify_certificate).text
        except requests.RequestException:
            return {}
        needs_it = '"/load_model"' in listing and '"/reset"' in listing
        return {"generation_config": '{"do_sample": true}'} if needs_it else {}

    def generate(self, calls: Sequence[Call]) -> list[str]:
        instances = [
            # The harness appends to `until` in place, so each request gets its own list.
            _instance("generate_until", c, {**c.kwargs, "until": list(c.kwargs["until"])})
            for c in calls
        ]
        with self._whole_replies(), self._seeded(calls):
            replies = self.lm.generate_until(instances)
        # A lone surrogate, which JSON can carry, would make the harness lose the samples file.
        return [(reply or "").encode(errors="replace").decode() for reply in replies]

    def weigh(self, pairs: Sequence[tuple[Call, str]]) -> list[float]:
        instances = [_instance("loglikelihood", call, ending) for call, ending in pairs]
        return [float(score) for score, _ in self.lm.loglikelihood(instances)]

    def _own_seed(self) -> int:
        if self.kind == "hf":
            import torch

            return int(torch.initial_seed())
        if self.kind == "vllm":
            return int(self.model.model_args["seed"])
        return int(self.model._seed) if self.is_api else 0

    def _think_marker(self) -> str | None:
        """The back end's `think_end_token` as it shows in a reply, if it shows at all."""
        marker = getattr(self.model, "think_end_token", None)
        if isinstance(marker, int):
            marker = self.model.tok_decode([marker])  # empty for a special token
        return marker or None

    @contextmanager
    def _whole_replies(self) -> Iterator[None]:
        """Keep the back end from stripping thinking, which hides whether it ever finished."""
        if not self.think_marker:
            yield
            return
        marker, self.model.think_end_token = self.model.think_end_token, None
        try:
            yield
        finally:
            self.model.think_end_token = marker

    @contextmanager
    def _seeded(self, calls: Sequence[Call]) -> Iterator[None]:
        """`hf` takes no seed. Seed torch from the batch, so that no two share their draws."""
        seeds = [call.seed for call in calls if call.seed is not None]
        if self.kind != "hf" or not seeds:
            yield
            return
        import torch

        torch.manual_seed(sum(seeds))
        try:
            yield
        finally:
            torch.manual_seed(self.seed)


def _instance(kind: Any, call: Call, argument: object) -> Instance:
    return Instance(kind, {"id": call.problem_id}, (call.prompt, argument), 0, (call.task, 0, 1))
