"""Get one reply from a server, through the harness's own class. Many threads share a client."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from lm_eval_tasks.engine.backend import Completion
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.bodies import NoReplyError, prompt_tokens, read_body
from lm_eval_tasks.harness.backends.faults import Backoff, Fault
from lm_eval_tasks.harness.backends.parameters import Changes, as_settings, changed, next_change

logger = logging.getLogger(__name__)

NO_ECHO = "the server returns no log-probabilities of the prompt. Use the task that ends in _direct"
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


class Client:
    def __init__(
        self,
        model: Any,
        quote: Callable[[object], str],
        prepare: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> None:
        """`quote` makes a server's words fit to be shown, and `prepare` settings fit to be sent."""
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
        self._thread.payload = self._stock_payload(*args, **kwargs)
        return changed(self._thread.payload, getattr(self._thread, "changes", {}))

    def complete(self, request: ApiRequest) -> Completion:
        """The reply or the refusal. A LogicError if the server stays down, or the run stops."""
        backoff, start = Backoff(self._model.max_retries), time.monotonic()
        subject = f"{request.task}: no reply to {request.problem_id}"
        changes = self._changes.get(request.task, {})
        reasons: dict[str, Fault] = {}
        while not isinstance(outcome := self._send(request, changes), Completion):
            fault = outcome
            if fault.kind != "refused":
                wait = backoff.next_wait(fault, self._last_reply)
                if wait is None and fault.kind in ("failing", "busy") and self._is_one_prompts():
                    return self._refusal(fault)
                if wait is None or self._pause(fault, wait):
                    raise self._given_up(subject, fault, start)
            elif more := next_change(fault, getattr(self._thread, "payload", {}), changes):
                reasons |= dict.fromkeys(more.keys() - changes.keys(), fault)
                changes = more
            elif self._refuses_all():
                raise self._given_up(subject, replace(fault, kind="fatal"), start)
            else:
                return self._refusal(fault, *reasons.values())
        self._refused_in_a_row = 0
        # Only now is it known that the parameters were the cause, and not the prompt.
        self._changes[request.task] = {**self._changes.get(request.task, {}), **changes}
        self._last_reply, self._last_served = time.monotonic(), (request, changes)
        for name, reason in reasons.items():
            fate = f"sent as {changes[name]}" if changes[name] else "left out"
            self._warn(name, f"The server refuses {name}, so it is {fate}: {self._quote(reason)}")
        refusal = outcome.refusal and self._quote(outcome.refusal)
        return replace(outcome, changes=as_settings(changes), refusal=refusal)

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
        try:
            return self._model.model_call(messages, **options)
        except Exception as error:
            if fault := Fault.of_error(error):
                return fault
            raise

    def _send(self, request: ApiRequest, changes: Changes) -> Completion | Fault:
        self._thread.changes = changes
        body = self._post(request.messages, generate=True, gen_kwargs=self._prepare(request.kwargs))
        if isinstance(body, Fault):
            return body
        try:
            reply = read_body(body)
        except NoReplyError:
            return Fault.of_body(body)
        # Tokenizers spend at least about one token on a word.
        return replace(reply, prompt_cut=0 < (prompt_tokens(body) or 0) < 0.9 * request.words)

    def _is_one_prompts(self) -> bool:
        """Whether a lasting fault spares other prompts."""
        return self._model.max_retries >= 3 and isinstance(self._ask_again(), Completion)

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
        advice = " If replies take long, raise timeout in --model_args." * (fault.kind == "slow")
        return LogicError(
            f"{subject} from {self._quote(self._model.base_url or self._model.model)}{tried}: "
            f"{self._quote(fault)}.{advice}"
        )

    def _warn(self, topic: str, message: str, again_after: float = float("inf")) -> None:
        with self._lock:
            if topic not in self._warned or time.monotonic() - self._warned[topic] > again_after:
                self._warned[topic] = time.monotonic()
                logger.warning(message)
