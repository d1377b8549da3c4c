"""Count what happened to a task's requests, for its results file and its warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lm_eval_tasks.scorers.thinking import TAG, is_unfinished

WARN_ABOVE = 0.05


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    wanted: set[int] = field(default_factory=set)
    budgets: set[int] = field(default_factory=set)

    def count_budget(self, wanted: int, budget: int) -> None:
        self.wanted.add(wanted)
        self.budgets.add(budget)
        self.counts["lowered"] += budget < wanted

    def count_replies(self, replies: Sequence[str]) -> None:
        for reply in replies:
            tag = TAG.search(reply)
            self.counts["replies"] += 1
            self.counts["empty"] += not reply.strip()
            self.counts["unfinished"] += bool(tag) and is_unfinished(reply)
            self.counts["tagged"] += bool(tag)
            self.counts["closed_unopened"] += bool(tag and tag["closes"])
        if len(replies) > 1:
            self.counts["sample_sets"] += 1
            self.counts["identical_sets"] += len(set(replies)) == 1

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.wanted |= other.wanted
        self.budgets |= other.budgets

    def record(self) -> dict[str, Any]:
        return {
            "budget": {
                "requested": max(self.wanted, default=None),
                "lowest": min(self.budgets, default=None),
                "highest": max(self.budgets, default=None),
                "lowered_prompts": self.counts["lowered"],
            },
            "replies": {
                "total": self.counts["replies"],
                **{key: self.counts[key] for key in ("unfinished", "empty", "not_asked")},
            },
        }

    def warnings(self, *, thinking: bool, prefilled: bool, context_setting: str) -> Iterator[str]:
        counts, total = self.counts, self.counts["replies"]
        if counts["unfinished"] + counts["empty"] > WARN_ABOVE * total:
            yield (
                f"of {total} replies, {counts['unfinished']} ended in unfinished thinking and "
                f"{counts['empty']} were empty; they count as no answer. Raise max_gen_toks in "
                "--gen_kwargs" + ("." if thinking else ', or set "thinking": true.')
            )
        elif counts["tagged"] and not thinking:
            yield 'the replies hold thinking, but the budget was not raised: set "thinking": true.'
        if (
            counts["closed_unopened"]
            and counts["tagged"] + counts["empty"] < total
            and not prefilled
        ):
            yield (
                "some replies close a think tag that they never opened, and others have no tag. If "
                'the template opens the tag, those are unfinished: set "thinking": "prefilled".'
            )
        if counts["not_asked"]:
            yield (
                f"{counts['not_asked']} follow-up prompts did not fit the context and were not "
                f"sent; those problems keep their earlier answer. Raise {context_setting} in "
                "--model_args."
            )
        if counts["identical_sets"] == counts["sample_sets"] > 0:
            yield (
                "for every problem, all the samples came back the same (identical). Check that the "
                "temperature is above 0 and that the back end samples."
            )
