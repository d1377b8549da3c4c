"""`vllm`: requests join the running engine, and replies leave it one by one."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

from lm_eval_tasks.engine.backend import Call, Completion, Receive
from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.engines import Engine, from_request_output

_QUEUED = 2048  # twice the most that vLLM runs at once by default


class BatchedVllm(Engine):
    """For data parallelism, under which the harness starts its engines anew for each call."""

    context_setting = "max_model_len"

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        if (internals.MAX_LENGTH.of(model) or 0) < 0:  # "fit the memory": only the engine knows
            setattr(model, internals.MAX_LENGTH.name, None)
        super().__init__(lm, model, model_args)
        self.seed = int(model.model_args["seed"])
        if model.data_parallel_size > 1:
            self.between_saves = 4096 * int(model.data_parallel_size)

    def facts(self, weights: str | None) -> dict[str, Any]:
        lora = getattr(self.model.lora_request, "lora_path", None)
        return {"lora": lora, "commit": None} | super().facts(weights)

    def _commit(self, facts: Mapping[str, Any]) -> str | None:
        return internals.vllm_commit(self.model) or super()._commit(facts)

    def read(self, output: Any) -> Completion:
        return from_request_output(output)

    def warnings(self, decoding: Decoding) -> Iterator[str]:
        yield from super().warnings(decoding)
        given = self.model.model_args
        is_own = not (given.get("tokenizer") or given.get("tokenizer_revision"))
        if is_own and given.get("revision") not in (None, "main"):
            yield (
                "The vllm back end takes the tokenizer and the chat template of the revision main: "
                f"add tokenizer_revision={given['revision']} to --model_args."
            )
        if self.model.data_parallel_size > 1:
            yield (
                "With data_parallel_size the harness starts its engines anew for every turn of a "
                "conversation. `vllm serve --data-parallel-size` with local-completions loads once."
            )
        if decoding.chat.template and self._overrides_thinking_default():
            yield (
                "Without enable_thinking in --model_args, the vllm back end does not keep this "
                "chat template's default, as hf does. Give enable_thinking=False, or "
                "enable_thinking=True with think_end_token."
            )

    def _overrides_thinking_default(self) -> bool:
        """The `vllm` class passes an unset enable_thinking as None, which a template may act on."""
        if "enable_thinking" not in self.chat_template or self.model.enable_thinking is not None:
            return False
        render = partial(
            self.model.tokenizer.apply_chat_template,
            [{"role": "user", "content": "?"}],
            tokenize=False,
            add_generation_prompt=True,
        )
        return bool(render() != render(enable_thinking=None))


class Vllm(BatchedVllm):
    streams = True

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        super().__init__(lm, model, model_args)
        self.capacity = _QUEUED if model.batch_size == "auto" else int(model.batch_size)
        self._engine = model.model.llm_engine
        self._postprocess = internals.POSTPROCESS.get()
        self._running: dict[str, tuple[Call, list[str]]] = {}

    @classmethod
    def fits(cls, model: Any) -> bool:
        """Under torchrun every process runs an engine, and all must get the same requests."""
        return (
            model.data_parallel_size <= 1
            and model.model_args.get("distributed_executor_backend") != "external_launcher"
            and hasattr(model.model.llm_engine, "add_request")
            and internals.is_stock(model, "generate_until")
            and internals.is_stock(model, internals.MODEL_GENERATE.name)
        )

    def submit(self, calls: Sequence[Call]) -> None:
        for call in calls:
            with internals.MODEL_GENERATE.replaced(self.model, partial(self._add, call)):
                self.generate_until([call])

    def collect(self, receive: Receive, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not (ended := [output for output in self._engine.step() if output.finished]):
            if time.monotonic() >= deadline:
                return
        replies = []
        for output in ended:
            call, stops = self._running.pop(output.request_id)
            reply = self.read(output)
            text = self._postprocess(reply.text, stops, None)
            replies.append((call, replace(reply, text=text)))
        receive(replies)

    def close(self) -> None:
        """The engine may outlive this run."""
        if self._running:
            self._engine.abort_request(list(self._running))

    def _add(
        self, call: Call, requests: list[list[int]], sampling_params: list[Any], **_: object
    ) -> list[object]:
        """Take the request that the harness has built, and leave it an empty reply."""
        (tokens,), (parameters,) = requests, sampling_params
        if hasattr(parameters, "output_kind"):  # or every step reports every reply so far
            parameters.output_kind = type(parameters.output_kind).FINAL_ONLY
        name, prompt = uuid4().hex, {"prompt_token_ids": tokens}
        if render := getattr(getattr(self._engine, "renderer", None), "render_cmpl", None):
            (prompt,) = render([prompt])  # older engines do it themselves
        self._engine.add_request(name, prompt, parameters, lora_request=self.model.lora_request)
        self._running[name] = (call, parameters.stop)
        return [SimpleNamespace(outputs=[SimpleNamespace(text="")])]
