"""Get one reply from a server, through the harness's own class. Many threads share a client."""

import copy
import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from lm_eval_tasks.engine.backend import Completion
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends import streams
from lm_eval_tasks.harness.backends.bodies import NoReplyError, prompt_tokens, read_body
from lm_eval_tasks.harness.backends.faults import Backoff, Fault
from lm_eval_tasks.harness.backends.parameters import (
    Changes,
    as_parameters,
    as_settings,
    changed,
    is_plain,
    next_change,
)

logger = logging.getLogger(__name__)

NO_ECHO = "the server returns no log-probabilities of the prompt. Use the task that ends in _direct"
NO_RESPONSES = (
    "The logic tasks cannot use the Responses API. For a model that has no other, put a proxy that "
    "translates chat completions before it"
)
_RESPONSES_ONLY = "v1/responses"
_TRIES_IF_EMPTY = 3
_WARNING_SECONDS = 60
_SUSPICIOUS_REFUSALS = 8


@dataclass(frozen=True)
class ApiRequest:
    task: str
    problem_id: str
    messages: Any
    """As `model_call` takes them."""
    kwargs: dict[str, Any]
    words: int
    """In the prompt."""
    typed: Mapping[str, Any]


class Client:
    def __init__(
        self,
        model: Any,
        quote: Callable[[object], str],
        prepare: Callable[[dict[str, Any]], dict[str, Any]],
        added: Mapping[str, Any],
    ) -> None:
        """`quote` makes a server's words fit to be shown, and `prepare` settings fit to be sent.

        `added` are our own parameters for every reply, such as `stream`.
        """
        self._added = added
        self._ignores_budget: set[str] = set()
        self._model, self._quote, self._prepare = model, quote, prepare
        self._stock_payload = internals.CREATE_PAYLOAD.of(model)
        self._thread = threading.local()
        self._changes: dict[str, Changes] = {}
        """By task, since a server may take one task's temperature and refuse another's."""
        self._warned: dict[str, float] = {}
        self._lock = threading.Lock()
        self._last_reply: float | None = None
        self._last_served: tuple[ApiRequest, Changes] | None = None
        self._refused_in_a_row = 0
        self.stopping = threading.Event()

    def create_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """It stands in for the model's own method during a run."""
        payload = self._stock_payload(*args, **kwargs)
        if kwargs.get("generate"):
            payload = self._as_typed(payload, getattr(self._thread, "typed", {}))
        self._thread.payload = payload
        return changed(payload, getattr(self._thread, "changes", {}))

    def complete(self, request: ApiRequest) -> Completion:
        """The reply or the refusal. A LogicError if the server stays down, or the run stops."""
        backoff, start = Backoff(self._model.max_retries), time.monotonic()
        subject = f"{request.task}: no reply to {request.problem_id}"
        changes = self._changes.get(request.task, {})
        reasons: dict[str, Fault] = {}
        doubted: set[str] = set()
        while not isinstance(outcome := self._send(request, changes), Completion):
            fault = outcome
            if fault.kind != "refused":
                wait = backoff.next_wait(fault, self._last_reply)
                if wait is None and fault.kind in ("failing", "busy") and self._is_one_prompts():
                    return self._refusal(fault)
                if wait is None or self._pause(fault, wait):
                    raise self._given_up(subject, fault, start)
            elif more := next_change(fault, self._thread.payload, changes, request.typed):
                name = min(more.keys() - changes.keys())
                if is_plain(fault, name) or name in doubted:
                    reasons[name], changes = fault, more
                doubted.add(name)  # a refusal that passes may hold any word
            elif self._is_about_all(fault, request) or self._refuses_all():
                raise self._given_up(subject, replace(fault, kind="fatal"), start)
            else:
                return self._refusal(fault, *reasons.values())
        self._refused_in_a_row = 0
        outcome, changes = self._within_budget(request, outcome, changes)
        # Only now is it known that the parameters were the cause, and not the prompt.
        self._changes[request.task] = {**self._changes.get(request.task, {}), **changes}
        if outcome.finish != "refused":
            self._last_reply, self._last_served = time.monotonic(), (request, changes)
        for name, reason in reasons.items():
            fate = f"sent as {changes[name]}" if changes[name] else "left out"
            self._warn(name, f"The server refuses {name}, so it is {fate}: {self._quote(reason)}")
        refusal = outcome.refusal and self._quote(outcome.refusal)
        return replace(outcome, changes=as_settings(changes), refusal=refusal)

    def _as_typed(self, payload: dict[str, Any], typed: Mapping[str, Any]) -> dict[str, Any]:
        """The harness keeps four stop strings or none, and sends a seed of its own when greedy."""
        if "until" in typed and "stop_sequences" not in payload and "model" in payload:
            stops = payload.get("stop", [])
            payload["stop"] = list(
                dict.fromkeys([*typed["until"], *stops[: 4 - len(typed["until"])]])
            )
        if typed.get("seed") is not None and "model" in payload:
            payload["seed"] = typed["seed"]
        return {**self._added, **payload} if payload.get("stream", True) else payload

    def _is_about_all(self, fault: Fault, request: ApiRequest) -> bool:
        """Whether a refusal is of a setting that the user typed, or of this API."""
        named = (fault.parameter or "").partition(".")[0] in as_parameters(request.typed)
        return (named or _RESPONSES_ONLY in fault.message) and request.task not in self._changes

    def _within_budget(
        self, request: ApiRequest, reply: Completion, changes: Changes
    ) -> tuple[Completion, Changes]:
        """Ollama ignores `max_completion_tokens`, which only a reply that is too long shows."""
        name, budget = "max_completion_tokens", request.kwargs["max_gen_toks"]
        is_sent = name in self._thread.payload and name not in changes
        if not (is_sent and reply.exceeds(budget)) or request.task in self._ignores_budget:
            return reply, changes
        again = self._send(request, renamed := {**changes, name: "max_tokens"})
        if (
            isinstance(again, Completion)
            and again.finish != "refused"
            and not again.exceeds(budget)
        ):
            self._warn(name, f"The server ignores {name}, so it is sent as max_tokens.")
            return again, renamed
        self._ignores_budget.add(request.task)
        return reply, changes

    def loglikelihood(self, task: str, tokens: list[int], context: int) -> tuple[float, bool]:
        """The log-likelihood of the tokens after the first `context`, as the harness has it."""
        backoff, start = Backoff(self._model.max_retries), time.monotonic()
        while isinstance(outcome := self._send_for_logprobs(tokens, context), Fault):
            wait = backoff.next_wait(outcome, self._last_reply)
            if wait is None or self._pause(outcome, wait):
                raise self._given_up(f"{task}: no log-likelihoods", outcome, start)
        self._last_reply = time.monotonic()
        return outcome

    def _send_for_logprobs(self, tokens: list[int], context: int) -> tuple[float, bool] | Fault:
        body = self._post([tokens], generate=False)
        if isinstance(body, Fault):
            return replace(body, kind="fatal") if body.kind == "refused" else body
        with suppress(LookupError, TypeError, ValueError):
            ((score, greedy),) = self._model.parse_logprobs(body, [tokens], [context])
            return score, greedy
        try:
            read_body(body)
        except NoReplyError:
            return Fault.of_body(body)
        return Fault("fatal", NO_ECHO)

    def _post(self, messages: Any, **options: Any) -> Any:
        """The response's body, or a Fault."""
        model = self._model
        try:
            if "stream" not in self._added or not options["generate"]:
                return model.model_call(messages, **options)
            payload = self.create_payload(
                model.create_message(messages),
                seed=internals.SEED.of(model),
                eos=model.eos_string,
                **copy.deepcopy(options),
            )
            access = {"headers": model.header, "verify": model.verify_certificate}
            return streams.post(model.base_url, payload, model.timeout, **access)
        except Exception as error:
            if fault := Fault.of_error(error):
                return fault
            raise

    def _send(self, request: ApiRequest, changes: Changes) -> Completion | Fault:
        for _ in range(_TRIES_IF_EMPTY):
            reply = self._send_once(request, changes)
            if isinstance(reply, Fault) or not reply.is_void:
                return reply
        said = f"the server sent no text and no tokens, {_TRIES_IF_EMPTY} times"
        return Completion("", finish="refused", refusal=said)

    def _send_once(self, request: ApiRequest, changes: Changes) -> Completion | Fault:
        self._thread.changes, self._thread.typed, self._thread.payload = changes, request.typed, {}
        kwargs = self._prepare(request.kwargs)
        try:
            body = self._post(request.messages, generate=True, gen_kwargs=kwargs)
            if isinstance(body, Fault):
                return body
            reply = read_body(body)
        except NoReplyError:
            return Fault.of_body(body)
        except streams.DeadlineError:  # it is being paid for, so it is not sent for again
            said = (
                f"the reply had not ended at its deadline of {streams.DEADLINE_TIMEOUTS} times the "
                f"time-out of {self._model.timeout} s: raise timeout in --model_args"
            )
            return Completion("", finish="refused", refusal=said)
        counted = prompt_tokens(body)
        # Tokenizers spend at least about one token on a word.
        is_cut = 0 < (counted or 0) < 0.9 * request.words
        return replace(reply, input_tokens=counted, prompt_cut=is_cut)

    def _is_one_prompts(self) -> bool:
        """Whether a lasting fault spares other prompts."""
        again = self._ask_again() if self._model.max_retries >= 3 else None
        return isinstance(again, Completion) and again.finish != "refused"

    def _refuses_all(self) -> bool:
        """Some services answer 400 to everything once the credit is used up."""
        with self._lock:
            self._refused_in_a_row += 1
            if self._refused_in_a_row != _SUSPICIOUS_REFUSALS:
                return False
        again = self._ask_again()
        return isinstance(again, Fault) and again.kind == "refused"

    def _ask_again(self) -> Completion | Fault | None:
        """Send the prompt that was last served, for a few tokens."""
        if not self._last_served:
            return None
        request, changes = self._last_served
        brief = {} if "thinking" in request.kwargs else {"max_gen_toks": 16}  # or it is too few
        return self._send(replace(request, kwargs=request.kwargs | brief), changes)

    def _pause(self, fault: Fault, seconds: float) -> bool:
        """True if the run stops meanwhile."""
        message = f"A request failed, and is tried again: {self._quote(fault)}"
        self._warn(fault.kind, message, again_after=_WARNING_SECONDS)
        return self.stopping.wait(seconds)

    def _refusal(self, *faults: Fault) -> Completion:
        said = " Before that: ".join(dict.fromkeys(map(self._quote, faults[:2])))
        return Completion("", finish="refused", refusal=said)

    def _given_up(self, subject: str, fault: Fault, start: float) -> LogicError:
        seconds = time.monotonic() - start
        tried = "" if fault.kind == "fatal" else f", after {seconds:.0f} s of trying"
        advice = self._advice(fault)
        return LogicError(
            f"{subject} from {self._quote(self._model.base_url or self._model.model)}{tried}: "
            f"{self._quote(fault)}.{advice}"
        )

    def _advice(self, fault: Fault) -> str:
        if fault.kind == "slow":
            return " If replies take long, raise timeout in --model_args."
        if _RESPONSES_ONLY in fault.message:
            return f" {NO_RESPONSES}."
        path = urlsplit(str(self._model.base_url)).path.rstrip("/")
        if fault.status not in (404, 405) or path.endswith(("completions", "messages", "generate")):
            return ""
        payload = getattr(self._thread, "payload", {})
        route = "chat/completions" if "messages" in payload else "completions"
        route = "messages" if "stop_sequences" in payload else route
        return f" base_url takes the whole address: append {'' if path else '/v1'}/{route} to it."

    def _warn(self, topic: str, message: str, again_after: float = float("inf")) -> None:
        with self._lock:
            if topic not in self._warned or time.monotonic() - self._warned[topic] > again_after:
                self._warned[topic] = time.monotonic()
                logger.warning(message)
