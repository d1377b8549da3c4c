"""In-process engines that answer a batch at once, and say how each reply ended."""

from abc import abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lm_eval_tasks.engine.backend import Call, Completion, Receive
from lm_eval_tasks.engine.chat import Rendered
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.base import UNLIMITED, HarnessBackend
from lm_eval_tasks.harness.backends.bodies import from_engine, from_sglang
from lm_eval_tasks.weights import hub_commit


class Engine(HarnessBackend):
    capacity = UNLIMITED
    between_saves = 1024
    seed_key = "seed"

    def raw_generate(self) -> tuple[Any, str]:
        """The method that returns the engine's raw outputs, and its owner."""
        return self.model, internals.MODEL_GENERATE.name

    def facts(self, weights: str | None) -> dict[str, Any]:
        facts = super().facts(weights)
        commit = self._commit(facts)
        return facts | ({"commit": commit} if commit else {})

    def _commit(self, facts: Mapping[str, Any]) -> str | None:
        """Of a model from the Hub, which the engine has just downloaded or found in the cache."""
        name = facts.get("model") or facts.get("model_path") or self.model_args.get("pretrained")
        revision = facts.get("revision") or self.model_args.get("revision")
        return hub_commit(str(name), revision and str(revision), None, ask=False) if name else None

    @abstractmethod
    def read(self, output: Any) -> Completion: ...

    def in_effect(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """The harness builds the sampling parameters anew, without generation_config.json."""
        return {"top_p": 1.0, "repetition_penalty": 1.0} | kwargs

    def _generate(self, calls: list[Call], receive: Receive) -> None:
        """The outputs come sorted by length, and the harness tells its cache of each in turn."""
        owner, name = self.raw_generate()
        generate = getattr(owner, name)
        outputs: deque[Any] = deque()
        ended: defaultdict[tuple[Rendered, str], deque[Completion]] = defaultdict(deque)

        def watch(*args: Any, **kwargs: Any) -> Any:
            outputs.extend(batch := generate(*args, **kwargs))
            return batch

        def listen(_: str, request: tuple[Any, ...], text: str) -> None:
            if outputs:
                reply = self.read(outputs.popleft())
                ended[request[0], text].append(replace(reply, text=reply.text and text))

        def completion(call: Call, text: str) -> Completion:
            """Samples with one text may have ended differently, so each is taken once."""
            return alike.popleft() if (alike := ended[call.prompt, text]) else Completion(text)

        with internals.replaced(owner, name, watch):
            texts = self.generate_until(calls, listen)
        receive([(call, completion(call, text)) for call, text in zip(calls, texts, strict=True)])


def from_request_output(output: Any) -> Completion:
    """Of vLLM, whose shape TensorRT-LLM shares."""
    reply = output.outputs[0]
    tokens = getattr(reply, "token_ids", None)
    reason = getattr(reply, "finish_reason", None)
    return from_engine(reply.text, None if tokens is None else len(tokens), reason)


class SgLang(Engine):
    context_setting = "max_model_len"
    seed_key = "sampling_seed"

    def read(self, output: Any) -> Completion:
        return from_sglang(output)

    def former_calls(self, call: Call) -> Iterator[Call]:
        yield replace(call, kwargs={k: v for k, v in call.kwargs.items() if k != self.seed_key})

    def _context(self) -> int | None:
        """The harness looks for the engine's context where it no longer is, and assumes 2,048."""
        manager = self.model.model.tokenizer_manager
        known = getattr(getattr(manager, "model_config", None), "context_len", None)
        lengths = (
            internals.MAX_LENGTH.of(self.model),
            known,
            getattr(manager, "max_req_len", None),
        )
        length = min(filter(None, lengths), default=self.model.max_length)
        # The engine refuses a request that fills its context to the last token.
        return int(length - getattr(manager, "num_reserved_tokens", 0) - 1)

    def _generate(self, calls: list[Call], receive: Receive) -> None:
        with internals.MAX_LENGTH.replaced(self.model, self.context):
            super()._generate(calls, receive)


class TensorRt(Engine):
    context_setting = "max_input_len and max_output_len"

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        super().__init__(lm, model, model_args)
        self.seed = int(model_args.get("seed", 0))

    def raw_generate(self) -> tuple[Any, str]:
        return internals.tensorrt_generate(self.model)

    def read(self, output: Any) -> Completion:
        return from_request_output(output)

    def longest_reply(self, prompt: Rendered) -> int | None:
        fits = self.count_tokens(prompt) <= self.model.max_input_len
        return int(self.model.max_output_len) if fits else 0

    def _thinking_switch(self) -> bool | None:
        """It is true unless the user says otherwise, whatever the model."""
        return None if self.model.enable_thinking else False
