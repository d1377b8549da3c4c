"""One task's generation settings, spelled so that every back end means the same by them."""

import logging
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lm_eval_tasks.conversation import Ask, Loglikelihoods, Prompt
from lm_eval_tasks.engine.backend import Backend, Call, Completion
from lm_eval_tasks.engine.chat import ChatFormat, Rendered
from lm_eval_tasks.engine.diagnostics.tally import Tally
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.secrets import without_secrets

logger = logging.getLogger(__name__)

DEFAULT_RUN_SEED = 1234
"""The harness's, without --seed."""
_BUDGET_KEYS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
_MANY_REPLIES = ("n", "num_return_sequences")


class Decoding:
    def __init__(
        self,
        task: str,
        backend: Backend,
        chat: ChatFormat,
        options: RunOptions,
        gen_kwargs: Mapping[str, Any],
        *,
        default_temperature: float = 0.0,
        run_seed: int | None = DEFAULT_RUN_SEED,
    ) -> None:
        self.task, self.chat, self.options, self._backend = task, chat, options, backend
        self.thinking = backend.thinking(options.thinking, chat)
        self.tally = Tally()

        rest = dict(gen_kwargs)
        if many := [key for key in _MANY_REPLIES if rest.get(key, 1) != 1]:
            raise LogicError(
                f"--gen_kwargs: {many[0]} asks for several replies, of which only one would be "
                "graded. Use a task that ends in _bon, with the setting samples."
            )
        budgets = [rest.pop(key) for key in _BUDGET_KEYS if key in rest]
        self.given_budget: int | None = budgets[0] if budgets else None
        if budgets and not (isinstance(self.given_budget, int) and self.given_budget > 0):
            raise LogicError(f"--gen_kwargs: max_gen_toks must be 1 or more, got {budgets[0]!r}")
        until = rest.pop("until", None) or []
        self._until = list(until) if isinstance(until, (list, tuple)) else [until]
        if not all(isinstance(stop, str) for stop in self._until):
            raise LogicError(f"--gen_kwargs: until takes a text or a list of texts, not {until!r}")
        typed = dict(rest)

        self._seed_key = backend.seed_key or ("seed" if _may_pass_seed(backend, rest) else None)
        self.seed: tuple[Any, ...] = (options.seed, rest.pop("seed", backend.seed))
        if run_seed not in (None, DEFAULT_RUN_SEED) and backend.seeds_by != "process":
            self.seed += (run_seed,)
        temperature = _temperature(
            rest.pop("temperature", None), rest.pop("do_sample", None), default_temperature
        )
        self.shared = backend.translate(
            {"do_sample": temperature > 0, "temperature": temperature, **rest}
        )
        if "do_sample" in typed:
            typed["temperature"] = temperature
        if temperature > 0 and "seed" in typed:  # each sample's seed is drawn from it
            typed["seed"] = None
        self.typed = typed | (
            {"until": self._until} if self._until and not self.thinking.on else {}
        )
        self.is_greedy = backend.is_greedy(self.shared)

    def wanted(self, budget: int) -> int:
        """For a prompt with that budget, before the context is considered."""
        return self.given_budget or self.thinking.raise_budget(budget)

    def calls(self, problem_id: str, turn: int, ask: Ask) -> list[Call]:
        """A call per sample; none if a follow-up prompt does not fit the context."""
        prompt = self.chat.render(ask.prompt)
        wanted = self.wanted(ask.prompt.budget)
        budget = self._fit(prompt, wanted)
        if not budget:
            if turn == 0:
                raise self._too_long(problem_id, prompt)
            self.tally.counts["not_asked"] += 1
            return []
        self.tally.count_budget(wanted, budget)
        kwargs = {"until": self._stops(ask.prompt), "max_gen_toks": budget, **self.shared}
        first = Call(
            self.task,
            problem_id,
            turn,
            0,
            prompt,
            kwargs,
            thinking=self.thinking,
            typed=self.typed,
            greedy=self.is_greedy,
            usual_budget=ask.prompt.budget,
            input_tokens=self._backend.input_tokens(prompt),
        )
        return [self._sample(first, sample) for sample in range(ask.samples)]

    def fits(self, prompt: Prompt) -> bool:
        """Whether the context leaves any room for a reply."""
        return self._fit(self.chat.render(prompt), 1) > 0

    def continuations(self, problem_id: str, request: Loglikelihoods) -> list[tuple[Call, str]]:
        prompt = self.chat.render(request.prompt)
        if self._fit(prompt, request.prompt.budget) < request.prompt.budget:
            raise self._too_long(problem_id, prompt)
        call, space = (
            Call(self.task, problem_id, 0, 0, prompt, {}),
            "" if self.chat.template else " ",
        )
        return [(call, space + continuation) for continuation in request.continuations]

    def replies(self, completions: Sequence[Completion], *, marker_shows: bool) -> list[Reply]:
        """The replies to one request, as they are logged and graded."""
        replies = []
        for got in completions:
            reply = self.thinking.mark(got.reply, got.reasoning, marker_shows=marker_shows)
            if self._until and (self.thinking.on or "until" in {*got.changes, *self.ignored()}):
                reply = Reply(self._cut(reply), reply.tokens, reply.finish)
            replies.append(reply)
        return replies

    def as_sent(
        self, kwargs: Mapping[str, Any], changes: Mapping[str, str | None]
    ) -> dict[str, Any]:
        """Generation settings as they took effect, for the log and the results."""
        sent = self._backend.in_effect(dict(kwargs))
        lost = {*self.ignored(), *(key for key, new in changes.items() if new is None)}
        sent = {key: value for key, value in sent.items() if key not in lost}
        if "temperature" in lost:  # the server's own default is not known
            sent |= {"do_sample": None, "temperature": None}
        return without_secrets(sent)

    def gen_kwargs(self) -> dict[str, Any]:
        budget = max(self.tally.budgets, default=None)
        kwargs = {"until": self._until, **self.shared, "max_gen_toks": budget}
        return self.as_sent(kwargs, self.tally.changes)

    def record(self) -> dict[str, Any]:
        """For the task's metadata in the results."""
        return self.tally.record() | {
            "ignored_parameters": self.ignored(),
            "sampling_seed": list(self.seed),
        }

    def ignored(self) -> list[str]:
        """The generation settings that the back end does not read."""
        supported = self._backend.supported_kwargs
        given = {"until", "max_gen_toks", *self.shared} - {"do_sample"}
        return [] if supported is None else sorted(given - {*supported})

    @property
    def temperature(self) -> float:
        return float(self.shared["temperature"])

    def _fit(self, prompt: Rendered, budget: int) -> int:
        """The budget, lowered if the context needs it; 0 if the prompt leaves no room at all."""
        room = self._backend.longest_reply(prompt)
        if room is None or room >= budget:
            return budget
        # Back ends batch only requests with equal settings, so round down, by 6% at most. One
        # budget for the whole batch would instead make a reply depend on its neighbours.
        coarse = max(room.bit_length() - 5, 0)
        return max(room >> coarse << coarse, 0)

    def _too_long(self, problem_id: str, prompt: Rendered) -> LogicError:
        backend = self._backend
        return LogicError(
            f"{self.task}: the prompt of {problem_id} takes {backend.count_tokens(prompt):,} "
            f"tokens, which leaves no room for a reply in a context of {backend.context:,}. "
            f"Raise {backend.context_setting} in --model_args, or use a model with a longer one."
        )

    def _sample(self, call: Call, sample: int) -> Call:
        if not self.shared["do_sample"]:
            return replace(call, sample=sample) if sample else call
        shared, own = (
            (zlib.crc32(repr(key).encode()) + sample * 1_000_003) % 2**31
            for key in (self.seed, (self.seed, call.problem_id, call.turn))
        )
        seed = shared if self._backend.seeds_by == "sample" else own
        kwargs = call.kwargs | {self._seed_key: seed} if self._seed_key else call.kwargs
        return replace(call, sample=sample, kwargs=kwargs, seed=seed, shared_seed=shared)

    def _stops(self, prompt: Prompt) -> list[str]:
        stops = [] if self.thinking.on else list(self._until)
        if not (self.chat.template or self.thinking.may_think):
            stops += prompt.stop
        return stops or list(self._backend.default_stop)

    def _cut(self, reply: str) -> str:
        """Apply the user's stop strings to the answer, where the back end was not sent them."""
        answer = kept = answer_text(reply)
        for stop in filter(None, self._until):
            start = len(kept) - len(kept.lstrip())  # the blank line after the tag is no stop
            kept = kept[:start] + kept[start:].partition(stop)[0]
        return reply if kept == answer else reply.rpartition(answer)[0] + kept


def _may_pass_seed(backend: Backend, gen_kwargs: Mapping[str, Any]) -> bool:
    """A back end that we do not know gets a seed only if the user gave it one."""
    return backend.seeds_by == "problem" and not backend.pays and "seed" in gen_kwargs


def _temperature(given: Any, do_sample: bool | None, default: float) -> float:
    if given is not None and not (isinstance(given, (int, float)) and given >= 0):
        raise LogicError(f"--gen_kwargs: temperature must be 0 or more, got {given!r}")
    if do_sample is not None and not do_sample:
        if given:
            logger.warning("do_sample is false, so temperature=%s is ignored.", given)
        return 0.0
    if given is None:
        return 1.0 if do_sample else default
    return float(given)
