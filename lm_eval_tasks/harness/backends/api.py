"""API back ends: each request goes out as soon as a connection is free."""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from multiprocessing.pool import ThreadPool
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from lm_eval_tasks.engine.backend import Call, Completion, Receive, Seeding
from lm_eval_tasks.engine.chat import Rendered
from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.errors import LogicError, excerpt
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.base import HarnessBackend, Listener
from lm_eval_tasks.harness.backends.client import NO_ECHO, NO_RESPONSES, ApiRequest, Client
from lm_eval_tasks.harness.backends.sampling_switch import SWITCH, SamplingSwitch
from lm_eval_tasks.progress import progress
from lm_eval_tasks.secrets import redact, secrets_in, without_login

logger = logging.getLogger(__name__)

_TOOLS = ("tools", "functions")
_LONG_RUN_TOKENS = 200_000
_THREAD = "lm-eval-logic request"


class BatchedApi(HarnessBackend):
    """For a user's subclass that generates or reads replies in its own way."""

    pays = True
    seed_key: str | None = "seed"
    # The harness runs only requests with equal settings concurrently, so problems share seeds.
    seeds_by: Seeding = "sample"
    default_stop = ("<|endoftext|>",)  # some servers refuse an empty list

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        super().__init__(lm, model, model_args)
        self.seed = int(internals.SEED.of(model))
        if "AnthropicChat" in self.classes:
            self.seed_key = None
        elif "SGLANGGENERATEAPI" in self.classes:
            self.seed_key = "sampling_seed"
        if "AzureOpenaiChatCompletionsLM" in self.classes:  # its constructor drops these
            kept = {"num_concurrent": internals.CONCURRENT.name}
            for key in model_args.keys() & {"num_concurrent", "timeout", "max_retries"}:
                setattr(model, kept.get(key, key), int(model_args[key]))
        concurrent, batch = internals.CONCURRENT.of(model), internals.BATCH_SIZE.of(model)
        self.connections = max(int(concurrent), 1) * int(batch)
        self.between_saves = 16 * self.connections
        self.capacity = max(self.capacity, self.between_saves)
        try:
            access = {"header": model.header, "key": model.api_key, "url": model.base_url}
        except ValueError as error:  # no key is set
            if not vars(model).get("header"):
                raise LogicError(str(error)) from None
            access = {"header": model.header, "url": model.base_url}
        self._secrets = {*secrets_in(access), *secrets_in(model_args)}
        self._switch = SamplingSwitch(model)

    def quote(self, said: object) -> str:
        return excerpt(without_login(redact(str(said), self._secrets))).rstrip(".")

    def check(self, decoding: Decoding) -> None:
        self._secrets.update(secrets_in(decoding.shared))
        takes_chats = {"LocalChatCompletion", "AnthropicChat"} & {*self.classes}
        if takes_chats and not decoding.chat.template:
            raise LogicError("a chat API takes messages, not plain text: add --apply_chat_template")
        if urlsplit(str(self.model.base_url)).path.rstrip("/").endswith("/responses"):
            raise LogicError(NO_RESPONSES)
        if tools := decoding.typed.keys() & _TOOLS:
            raise LogicError(
                f"--gen_kwargs: the logic tasks run no tool calls, so take no {min(tools)}"
            )
        if decoding.typed.get("stream") and not self._streams_events():
            raise LogicError(f"--gen_kwargs: replies through {self.classes[0]} cannot be streamed")
        if "AnthropicChat" in self.classes and any(
            map(str.isspace, decoding.typed.get("until", ()))
        ):
            raise LogicError("--gen_kwargs: Anthropic takes no stop string that is all white space")
        forced = self._forced_temperature(decoding.temperature)
        if "temperature" in decoding.typed and forced is not None:
            raise LogicError(
                f"openai-chat-completions would send temperature {forced}, and not "
                f"{decoding.temperature}, because of this model's name. Leave the temperature out, "
                "or use local-chat-completions, with base_url."
            )

    def advice_for(self, tokens: int) -> Iterator[str]:
        if self.connections == 1 and tokens >= _LONG_RUN_TOKENS:
            yield (
                "This long run uses one connection. Add num_concurrent=32, or as many as the "
                "server takes, to --model_args."
            )

    def _streams_events(self) -> bool:
        return False

    def warnings(self, decoding: Decoding) -> Iterator[str]:
        yield from super().warnings(decoding)
        if (forced := self._forced_temperature(decoding.temperature)) is not None:
            yield (
                f"openai-chat-completions forces temperature {forced} for this model's name. If "
                "the model can decode greedily, use local-chat-completions."
            )

    def in_effect(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        if (forced := self._forced_temperature(kwargs.get("temperature", 0))) is not None:
            return kwargs | {"do_sample": True, "temperature": forced}
        return SWITCH | kwargs if self._switch.needed and kwargs["do_sample"] else kwargs

    def former_calls(self, call: Call) -> Iterator[Call]:
        if call.kwargs.get("do_sample"):
            yield replace(call, kwargs=SWITCH | call.kwargs)

    def input_tokens(self, prompt: Rendered) -> None:
        """Only the server knows."""

    def is_greedy(self, kwargs: dict[str, Any]) -> bool:
        return self._forced_temperature(0) is None and super().is_greedy(kwargs)

    def loglikelihoods(self, pairs: Sequence[tuple[Call, str]]) -> list[float]:
        subject = f"{pairs[0][0].task}: no log-likelihoods"
        with self._without_keys(subject):
            scores = super().loglikelihoods(pairs)
        if not any(scores):  # where a server ignores `echo`, the harness sums over no tokens
            raise LogicError(f"{subject}: {NO_ECHO}.")
        return scores

    def generate_until(self, calls: Sequence[Call], listener: Listener | None = None) -> list[str]:
        with self._without_keys(f"{calls[0].task}: no replies"):
            return super().generate_until(calls, listener)

    @contextmanager
    def _without_keys(self, subject: str) -> Iterator[None]:
        """The errors of the harness's three HTTP libraries quote the address."""
        try:
            yield
        except LogicError:
            raise
        except Exception as error:  # noqa: BLE001
            raise LogicError(f"{subject}: {type(error).__name__}: {self.quote(error)}") from None

    def _context(self) -> int | None:
        """Every API class reports a length, but only those that send tokens enforce it."""
        return super()._context() if self.model.tokenized_requests else None

    def _forced_temperature(self, temperature: float) -> float | None:
        if "OpenAIChatCompletion" not in self.classes:
            return None
        create = internals.CREATE_PAYLOAD.of(type(self.model))
        payload = create(self.model, [], True, {"temperature": temperature})
        return None if payload["temperature"] == temperature else float(payload["temperature"])


class Api(BatchedApi):
    """One prompt to a request, so that each reply has its own token count, finish and fate."""

    streams = True
    seeds_by = "problem"

    def __init__(self, lm: Any, model: Any, model_args: Mapping[str, Any]) -> None:
        super().__init__(lm, model, model_args)
        self.capacity = self.connections
        self._client = Client(model, self.quote, self._switch.added_to, self._own_parameters())
        self._ended: SimpleQueue[tuple[Call, Completion | Exception]] = SimpleQueue()
        self._in_flight = 0
        self._patches: ExitStack | None = None

    @classmethod
    def fits(cls, model: Any) -> bool:
        own = ("generate_until", "parse_generations", "amodel_call")
        return all(internals.is_stock(model, name) for name in own)

    def former_calls(self, call: Call) -> Iterator[Call]:
        yield from super().former_calls(call)
        if "stream" in call.kwargs:  # it changes no reply
            yield replace(call, kwargs={k: v for k, v in call.kwargs.items() if k != "stream"})
        if call.shared_seed is not None:  # up to release 0.2, problems shared their seeds
            seeding = {self.seed_key: call.shared_seed} if self.seed_key else {}
            shared = replace(call, seed=call.shared_seed, kwargs=call.kwargs | seeding)
            yield from (shared, *super().former_calls(shared))

    def _streams_events(self) -> bool:
        is_http = internals.defined_by(self.model, "model_call") == "TemplateAPI"
        return is_http and "SGLANGGENERATEAPI" not in self.classes

    def _own_parameters(self) -> dict[str, Any]:
        if "LiteLLMChatCompletion" in self.classes and "timeout" in self.model_args:
            return {"timeout": self.model.timeout}  # the harness does not pass it on
        if not self._streams_events():
            return {}
        usage = (
            {} if "AnthropicChat" in self.classes else {"stream_options": {"include_usage": True}}
        )
        return {"stream": True, **usage}

    def submit(self, calls: Sequence[Call]) -> None:
        self._patches = self._patches or self._patch()
        for call in calls:
            messages = [call.prompt]
            if self.model.tokenized_requests:  # here, since threads cannot share a tokenizer
                messages = [
                    self.model.tok_encode(call.prompt, add_special_tokens=self.model.add_bos_token)
                ]
            words = len(str(getattr(call.prompt, "prompt", call.prompt)).split())
            request = ApiRequest(
                call.task, call.problem_id, messages, call.kwargs, words, call.typed
            )
            # A daemon, so that Ctrl-C need not wait for a reply.
            threading.Thread(
                target=self._ask, args=(call, request), name=_THREAD, daemon=True
            ).start()
            self._in_flight += 1

    def collect(self, receive: Receive, timeout: float) -> None:
        replies, errors = self._take(timeout)
        receive(replies)
        if errors:
            raise errors[0]

    def loglikelihoods(self, pairs: Sequence[tuple[Call, str]]) -> list[float]:
        method = internals.LOGLIKELIHOOD_TOKENS
        if self.tokenizer is None or not internals.is_stock(self.model, method.name):
            return super().loglikelihoods(pairs)
        self._patches = self._patches or self._patch()
        with method.replaced(self.model, partial(self._score_tokens, pairs[0][0].task)):
            return super().loglikelihoods(pairs)

    def drain(self, receive: Receive) -> None:
        self._client.stopping.set()
        while self._in_flight:
            receive(self._take(None)[0])

    def close(self) -> None:
        self._client.stopping.set()
        if self._patches:
            self._patches.close()

    def _take(self, timeout: float | None) -> tuple[list[tuple[Call, Completion]], list[Exception]]:
        ended = []
        with suppress(Empty):
            ended.append(self._ended.get(timeout=timeout))
            while True:
                ended.append(self._ended.get_nowait())
        self._in_flight -= len(ended)
        replies = [(call, got) for call, got in ended if isinstance(got, Completion)]
        return replies, [got for _, got in ended if isinstance(got, Exception)]

    def _ask(self, call: Call, request: ApiRequest) -> None:
        try:
            self._ended.put((call, self._client.complete(request)))
        except Exception as error:  # noqa: BLE001  # `collect` raises it
            self._ended.put((call, error))

    def _score_tokens(
        self, task: str, requests: Sequence[tuple[object, list[int], list[int]]], **_: object
    ) -> list[tuple[float, bool]]:
        """In place of the harness's method, which soon gives up and cuts long prompts."""
        # Its threads are daemons, so that Ctrl-C need not wait for a reply.
        with ThreadPool(self.connections, _name_thread) as pool:
            scores = [
                pool.apply_async(self._client.loglikelihood, (task, context + ending, len(context)))
                for _, context, ending in requests
            ]
            return [score.get() for score in progress(scores, "log-likelihoods")]

    def _patch(self) -> ExitStack:
        patches, create = ExitStack(), self._client.create_payload
        patches.enter_context(internals.CREATE_PAYLOAD.replaced(self.model, create))
        patches.enter_context(internals.litellm_keeping_parameters(self.model))
        internals.filter_api_logs(_from_other_threads)  # it logs failed responses, keys and all
        return patches


def _name_thread() -> None:
    threading.current_thread().name = _THREAD


def _from_other_threads(record: logging.LogRecord) -> bool:
    return not str(record.threadName).startswith(_THREAD)
