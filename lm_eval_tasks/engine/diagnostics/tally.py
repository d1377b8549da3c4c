"""Count what happened to a task's requests, for its results file and its warnings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lm_eval_tasks.engine.backend import Call, Completion
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import TAG, answer_text, is_unfinished


@dataclass
class Tally:
    """Nothing in it depends on the order in which replies come."""

    counts: Counter[str] = field(default_factory=Counter)
    wanted: set[int] = field(default_factory=set)
    budgets: set[int] = field(default_factory=set)
    lowered_to: set[int] = field(default_factory=set)
    refusals: dict[str, str] = field(default_factory=dict)
    """The server's words, by problem."""
    changes: dict[str, str | None] = field(default_factory=dict)

    def count_budget(self, wanted: int, budget: int) -> None:
        self.wanted.add(wanted)
        self.budgets.add(budget)
        if budget < wanted:
            self.counts["lowered"] += 1
            self.lowered_to.add(budget)

    def count_replies(
        self, call: Call, completions: Sequence[Completion], replies: Sequence[Reply]
    ) -> None:
        counts = self.counts
        for completion, reply in zip(completions, replies, strict=True):
            counts["replies"] += 1
            self.changes |= completion.changes
            if reply.finish == "refused":
                counts["refused"] += 1
                self.refusals.setdefault(call.problem_id, completion.refusal or "")
                continue
            tag, blank = TAG.search(reply), not reply.strip()
            unfinished = bool(tag) and is_unfinished(reply)
            counts["empty"] += blank
            counts["unfinished"] += unfinished
            counts["tagged"] += bool(tag)
            counts["closed_unopened"] += bool(tag and tag["closes"])
            counts["prompt_cut"] += completion.prompt_cut
            if reply.cut_off:
                counts["truncated"] += 1
                counts["truncated_by_context"] += call.kwargs["max_gen_toks"] in self.lowered_to
                counts["truncated_thinking"] += bool(tag) or blank
            elif blank or unfinished:
                counts["ended_silent" if reply.finish == "stop" else "maybe_truncated"] += 1
            elif tag and not answer_text(reply).strip():
                counts["only_thinking"] += 1
            counts["over_budget"] += completion.exceeds(call.kwargs["max_gen_toks"])
        served = [reply for reply in replies if reply.finish != "refused"]
        if len(served) > 1:
            counts["sample_sets"] += 1
            counts["identical_sets"] += len(set(served)) == 1

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.wanted |= other.wanted
        self.budgets |= other.budgets
        self.lowered_to |= other.lowered_to
        self.refusals |= other.refusals
        self.changes |= other.changes

    def record(self) -> dict[str, Any]:
        kinds = ["unfinished", "empty", "not_asked", "truncated", "refused", "prompt_cut"]
        kinds += ["only_thinking", "over_budget"]
        return {
            "budget": {
                "requested": max(self.wanted, default=None),
                "lowest": min(self.budgets, default=None),
                "highest": max(self.budgets, default=None),
                "lowered_prompts": self.counts["lowered"],
            },
            "replies": {"total": self.counts["replies"], **{k: self.counts[k] for k in kinds}},
            "changed_parameters": dict(sorted(self.changes.items())),
        }
