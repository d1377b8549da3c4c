"""One task's generation settings, spelled so that every back end means the same by them."""

import logging
import zlib
from collections.abc import Mapping
from typing import Any

from lm_eval_tasks.conversation import Ask, Prompt
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backend import Backend, Call
from lm_eval_tasks.harness.chat import ChatFormat
from lm_eval_tasks.harness.tally import Tally
from lm_eval_tasks.harness.thinking import Thinking
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.scorers.thinking import TAG, answer_text

logger = logging.getLogger(__name__)

_BUDGET_KEYS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
# Some servers refuse an empty stop list, so APIs get one that never ends a reply early.
_NO_STOP = "<|endoftext|>"


class Decoding:
    def __init__(
        self,
        task: str,
        backend: Backend,
        chat: ChatFormat,
        settings: RunOptions,
        gen_kwargs: Mapping[str, Any],
        default_temperature: float,
    ) -> None:
        self.task, self.chat, self.settings, self._backend = task, chat, settings, backend
        self.thinking = Thinking.detect(settings.thinking, chat, backend)
        self.tally = Tally()
        may_think = self.thinking.on or TAG.search(backend.chat_template)
        self._sends_task_stops = not (chat.template or may_think)

        rest = dict(gen_kwargs)
        budgets = [rest.pop(key) for key in _BUDGET_KEYS if key in rest]
        self._budget: int | None = budgets[0] if budgets else None
        if budgets and not (isinstance(self._budget, int) and self._budget > 0):
            raise LogicError(f"--gen_kwargs: max_gen_toks must be 1 or more, got {budgets[0]!r}")
        until = rest.pop("until", None) or []
        self._until = [until] if isinstance(until, str) else list(until)
        self._sends_seed = backend.kind in ("vllm", "api") or (
            backend.kind == "other" and "seed" in rest
        )
        self._seed = (settings.seed, rest.pop("seed", backend.seed))
        temperature = _temperature(
            rest.pop("temperature", None), rest.pop("do_sample", None), default_temperature
        )
        if backend.kind == "hf" and rest.get("top_k") == -1:  # vLLM's way to say "off"
            rest["top_k"] = 0
        if temperature > 0:
            rest = backend.sampling_switch | rest
        self._shared = {"do_sample": temperature > 0, "temperature": temperature, **rest}
        self.forced_temperature = backend.forced_temperature(temperature)

    def calls(self, problem_id: str, turn: int, ask: Ask) -> list[Call]:
        """A call per sample; none if a follow-up prompt does not fit the context."""
        prompt = self.chat.render(ask.prompt)
        wanted = self._budget or self.thinking.raise_budget(ask.prompt.budget)
        budget = self._backend.fit(prompt, wanted)
        if not budget:
            if turn == 0:
                raise self.too_long(problem_id, prompt)
            self.tally.counts["not_asked"] += 1
            return []
        self.tally.count_budget(wanted, budget)
        kwargs = {"until": self._stops(ask.prompt), "max_gen_toks": budget, **self._shared}
        calls = []
        for sample in range(ask.samples):
            seed = self._seed_for(problem_id, turn, sample)
            seeded = kwargs | {"seed": seed} if seed is not None and self._sends_seed else kwargs
            calls.append(Call(self.task, problem_id, turn, sample, prompt, seeded, seed))
        return calls

    def finish(self, replies: list[str]) -> list[str]:
        """The replies to one request, as they are logged and graded."""
        replies = [self._cut(self.thinking.mark(reply)) for reply in replies]
        self.tally.count_replies(replies)
        return replies

    def too_long(self, problem_id: str, prompt: object) -> LogicError:
        backend = self._backend
        return LogicError(
            f"{self.task}: the prompt of {problem_id} takes {backend.count_tokens(prompt):,} "
            f"tokens, which leaves no room for a reply in a context of {backend.context:,}. "
            f"Raise {backend.context_setting} in --model_args, or use a model with a longer one."
        )

    def gen_kwargs(self) -> dict[str, Any]:
        """What was in force, for the results file."""
        kwargs = {"until": self._until, **self._shared}
        if self.forced_temperature is not None:
            kwargs |= {"do_sample": True, "temperature": self.forced_temperature}
        return kwargs | {"max_gen_toks": max(self.tally.budgets, default=None)}

    def _seed_for(self, problem_id: str, turn: int, sample: int) -> int | None:
        if not self._shared["do_sample"]:
            return None
        # APIs run concurrently only requests with equal settings, so there problems share seeds.
        key = self._seed if self._backend.is_api else (self._seed, problem_id, turn)
        return (zlib.crc32(repr(key).encode()) + sample * 1_000_003) % 2**31

    def _stops(self, prompt: Prompt) -> list[str]:
        stops = [] if self.thinking.on else list(self._until)
        if self._sends_task_stops:
            stops += prompt.stop
        return stops or ([_NO_STOP] if self._backend.is_api else [])

    def _cut(self, reply: str) -> str:
        """Apply the user's stop strings, which a thinking model is not sent, to its answer."""
        if not self.thinking.on:
            return reply
        answer = kept = answer_text(reply)
        for stop in filter(None, self._until):
            start = len(kept) - len(kept.lstrip())  # the blank line after the tag is no stop
            kept = kept[:start] + kept[start:].partition(stop)[0]
        return reply.removesuffix(answer) + kept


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
