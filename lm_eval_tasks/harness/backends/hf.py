"""`hf`: one call for all that is ready, whose replies are taken batch by batch."""

import hashlib
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from lm_eval_tasks.engine.backend import Call, Completion, Receive
from lm_eval_tasks.engine.chat import Rendered
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.base import UNLIMITED, HarnessBackend

# What transformers takes where neither the request nor generation_config.json has a value.
_DEFAULTS = {"repetition_penalty": 1.0, "no_repeat_ngram_size": None, "num_beams": None}
_SAMPLING_DEFAULTS = {"top_k": 50, "top_p": 1.0, "min_p": None}


class Hf(HarnessBackend):
    capacity = between_saves = UNLIMITED
    seeds_by = "process"

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        import torch

        super().__init__(lm, model, model_args)
        self.seed = int(torch.initial_seed())
        self._defaults = getattr(model.model, "generation_config", None)
        ends = getattr(self._defaults, "eos_token_id", None)
        self._ends = {model.eot_token_id, *(ends if isinstance(ends, list) else [ends])}

    def facts(self, weights: str | None) -> dict[str, Any]:
        network = self.model.model
        return {
            "name": network.name_or_path,
            "commit": internals.commit_of(network.config),
            "weights": weights or _weights_digest(network),
            "defaults": str(self._defaults),
        }

    def longest_reply(self, prompt: Rendered) -> int | None:
        room = super().longest_reply(prompt)
        apart = self.model.backend == "seq2seq"  # its reply does not share the prompt's context
        return None if apart and room is not None and room >= 0 else room

    def translate(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return kwargs | {"top_k": 0} if kwargs.get("top_k") == -1 else kwargs  # vLLM's "off"

    def in_effect(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        defaults = _DEFAULTS | (_SAMPLING_DEFAULTS if kwargs.get("do_sample") else {})
        for name, default in defaults.items():
            own = getattr(self._defaults, name, None)
            if (value := default if own is None else own) is not None:
                kwargs.setdefault(name, value)
        return kwargs

    def _context(self) -> int | None:
        if self.model.truncation:
            return int(min(self.model.max_length, self.model.tokenizer.model_max_length))
        return super()._context()

    def _generate(self, calls: list[Call], receive: Receive) -> None:
        """The harness decodes each reply's tokens, and then tells its cache of the reply."""
        waiting: defaultdict[tuple[Any, str], deque[int]] = defaultdict(deque)
        for at, call in enumerate(calls):
            waiting[_request(call.prompt, call.kwargs)].append(at)
        decode = internals.TOK_DECODE.of(self.model)
        decoded: list[list[int]] = []

        def watch(tokens: Any, *args: Any, **kwargs: Any) -> Any:
            decoded[:] = [tokens] if isinstance(tokens, list) else []
            return decode(tokens, *args, **kwargs)

        def listen(_: str, request: tuple[Any, ...], text: str) -> None:
            if decoded and (places := waiting.get(_request(*request[:2]))):
                call = calls[places.popleft()]
                receive([(call, self._completion(call, text, decoded.pop()))])

        with internals.TOK_DECODE.replaced(self.model, watch), self._seeded(calls):
            texts = self.generate_until(calls, listen)
        # A subclass may generate in its own way.
        receive([(calls[at], Completion(texts[at])) for left in waiting.values() for at in left])

    def _completion(self, call: Call, text: str, tokens: list[int]) -> Completion:
        """A row goes on until its whole batch has ended, so only its start is the reply."""
        if self.model.backend == "seq2seq":
            tokens = tokens[1:]  # the decoder's start token
        stops = list(filter(None, call.kwargs["until"]))
        decode = self.model.tokenizer.decode

        def has_stopped(length: int) -> bool:
            return any(stop in decode(tokens[:length]) for stop in stops)

        end = next((at + 1 for at, token in enumerate(tokens) if token in self._ends), None)
        if has_stopped(end or len(tokens)):
            end = bisect_left(range(end or len(tokens)), True, key=has_stopped)
        marked = call.thinking.decode(tokens[:end])
        if marked != decode(tokens[:end], skip_special_tokens=True):
            text = marked
            for stop in stops:
                text = text.partition(stop)[0]
        return Completion(text, end or len(tokens), "stop" if end else "length")

    @contextmanager
    def _seeded(self, calls: Sequence[Call]) -> Iterator[None]:
        """`hf` takes no seed. Seed torch from the batch, so that no two share their draws."""
        import torch

        if seeds := [call.seed for call in calls if call.seed is not None]:
            torch.manual_seed(sum(seeds))
        try:
            yield
        finally:
            if seeds:
                torch.manual_seed(self.seed)


def _request(prompt: Rendered, kwargs: Mapping[str, Any]) -> tuple[Any, str]:
    return prompt, repr(sorted(kwargs.items()))


def _weights_digest(module: Any) -> str:
    """Of the weights in memory, which a training loop changes without touching any file."""
    import torch

    digest = hashlib.sha256()
    for name, tensor in module.named_parameters():
        digest.update(f"{name} {tensor.dtype}".encode())
        if type(tensor.data) is torch.Tensor and not tensor.is_meta:
            digest.update(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy())
    return digest.hexdigest()
