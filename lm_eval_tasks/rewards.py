"""Reward functions for TRL and verl. They import neither torch nor the harness.

The reward is the primary metric of the row's benchmark: 1 for a right answer, or else 0. Both
functions take two options:

- `partial_credit=True` gives a zebra grid its share of right cells.
- `thinking="prefilled"` says that the chat template opens the thinking, so that a reply which
  never closes it earns nothing. Under TRL's GRPOTrainer that is detected.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.training.completions import Chat, Reader, closes_unopened_thinking
from lm_eval_tasks.training.ground_truth import grader_of

__all__ = ["compute_score", "reward"]


def reward(
    completions: Sequence[Chat],
    *,
    data_source: Sequence[str] | None = None,
    ground_truth: Sequence[object] | None = None,
    prompts: Sequence[Chat] | None = None,
    completion_ids: Sequence[Sequence[int]] | None = None,
    log_metric: Callable[..., object] | None = None,
    partial_credit: bool = False,
    thinking: Literal["prefilled"] | None = None,
    **_: Any,
) -> list[float]:
    """A reward for each completion. TRL passes the rows' columns by name."""
    _check_options(partial_credit, thinking)
    if data_source is None or ground_truth is None:
        raise LogicError(
            "reward needs the columns data_source and ground_truth, which `lm-eval-logic generate "
            "--training trl` writes. Keep remove_unused_columns=False"
        )
    unknown = [None] * len(completions)
    columns: dict[str, Sequence[Any]] = {
        "completions": completions,
        "prompts": unknown if prompts is None else prompts,
        "completion_ids": unknown if completion_ids is None else completion_ids,
        "data_source": data_source,
        "ground_truth": ground_truth,
    }
    for name, column in columns.items():
        if isinstance(column, str) or len(column) != len(completions):
            raise LogicError(f"{name} must be a list with an entry for each completion")
    # TRL passes no tokenizer, but log_metric is a method of the trainer, which has one.
    reader = Reader(getattr(log_metric, "__self__", None), prefilled=bool(thinking))
    return [
        grader_of(source).reward(reader.reply(completion, prompt, ids), truth, partial_credit)
        for completion, prompt, ids, source, truth in zip(*columns.values(), strict=True)
    ]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: object,
    extra_info: object = None,
    *,
    partial_credit: bool = False,
    thinking: Literal["prefilled"] | None = None,
    **_: Any,
) -> float:
    """The reward for one reply. verl passes the options from `reward_kwargs`."""
    _check_options(partial_credit, thinking)
    if not thinking and closes_unopened_thinking(solution_str):
        warnings.warn(
            "A reply closes thinking that it did not open. If the chat template opens it, set "
            "+reward.custom_reward_function.reward_kwargs.thinking=prefilled, or cut-off thinking "
            "is graded as an answer.",
            stacklevel=2,
        )
    reply = Reader(prefilled=bool(thinking)).reply(solution_str)
    return grader_of(data_source).reward(reply, ground_truth, partial_credit)


def _check_options(partial_credit: object, thinking: object) -> None:
    if not isinstance(partial_credit, bool):
        raise LogicError(f"partial_credit is True or False, not {partial_credit!r}")
    if thinking not in (None, "prefilled"):
        raise LogicError(f'thinking is "prefilled" or unset, not {thinking!r:.60}')
