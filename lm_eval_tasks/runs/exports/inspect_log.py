"""A task's result as a log that `inspect view` opens, in Inspect's JSON format 2."""

import re
from pathlib import Path
from typing import Any

from lm_eval_tasks.runs.exports.result import Message, Result, encodable, value_of
from lm_eval_tasks.runs.replies import Answered, answered
from lm_eval_tasks.textfiles import writing

_STOP_REASONS = {"stop": "stop", "length": "max_tokens"}


def write(result: Result, folder: Path) -> Path:
    task, date, identity = (
        result.task,
        result.date.isoformat(timespec="seconds"),
        result.identity[:22],
    )
    count, conditions = len(result.graded.grades), task.conditions
    samples = [_sample(result, one) for one in answered(task)]
    usages = [sample["output"]["usage"] for sample in samples]
    total = {key: sum(usage[key] for usage in usages) for key in usages[0]} if all(usages) else None
    sent = {key: conditions.get(key) for key in ("temperature", "top_p")}
    log = {
        "version": 2,
        "status": "success",
        "eval": {
            "eval_id": identity,
            "run_id": identity,
            "task_id": identity,
            "created": date,
            "task": result.graded.title,
            "task_version": task.version if isinstance(task.version, int) else 0,
            "tags": task.method.labels,
            "dataset": {
                "name": task.method.family,
                "location": result.url,
                "samples": task.available,
            },
            "model": result.model,
            "model_generate_config": {**sent, "max_tokens": conditions.get("max_gen_toks")},
            "config": {"limit": count if count < task.available else None, "epochs": 1},
            "packages": {name: own for name, own in result.versions.items() if name != "model"},
            "metadata": {**result.details, "licence": result.licence},
        },
        "plan": {"name": task.recipe["method"], "steps": []},
        "results": {
            "total_samples": count,
            "completed_samples": count,
            "scores": [
                {
                    "name": metric.name,
                    "scorer": metric.name,
                    "metrics": {"mean": {"name": "mean", "value": score.value}},
                    "metadata": {"low": score.low, "high": score.high},
                }
                for metric, score in result.scores.items()
            ],
        },
        "stats": {
            "started_at": date,
            "completed_at": date,
            "model_usage": {result.model: total} if total else {},
        },
        "samples": samples,
    }
    name = re.sub(r"[^A-Za-z0-9]", "-", task.name)
    with writing(path := folder / f"{date.replace(':', '-')}_{name}_{identity}.json") as file:
        print(encodable(log), file=file)
    return path


def _sample(result: Result, one: Answered) -> dict[str, Any]:
    messages, final = list(result.messages(one)), one.transcript.final or 0
    replies = [message for message in messages if message.role == "assistant"]
    replies.sort(key=lambda reply: reply.turn != final)
    if result.is_sampled(one):  # the conversation has the one that won, and the output all
        messages = [message for message in messages if message.turn in (None, final)]
    else:
        replies = replies[:1]
    choices = [
        {
            "message": _message(reply),
            "stop_reason": _STOP_REASONS.get(
                one.transcript.turns[reply.turn or 0].reply.finish, "unknown"
            ),
        }
        for reply in replies
    ]
    read, written = one.tokens("input_tokens") or 0, one.tokens()
    usage = None
    if written is not None:
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    # A paired metric has no value on one problem.
    names = [m.name for m in result.scores if m.name in one.grade.scores and not m.paired]
    values = {name: value_of(one.grade.scores[name]) for name in names}
    scores: dict[str, dict[str, Any]] = {
        k: {"value": v} for k, v in values.items() if v is not None
    }
    if primary := scores.get(result.graded.primary):
        primary |= {"answer": one.answer, "explanation": one.grade.outcome}
    return {
        "id": one.sample.id,
        "epoch": 1,
        "input": one.about.statement,
        "target": one.gold,
        "messages": list(map(_message, messages)),
        "output": {"model": result.model, "choices": choices, "usage": usage},
        "scores": scores,
        "metadata": {
            "level": one.about.level,
            "outcome": one.grade.outcome,
            **one.transcript.notes,
        },
        "model_usage": {result.model: usage} if usage else {},
    }


def _message(message: Message) -> dict[str, Any]:
    if not message.thinking:
        return {"role": message.role, "content": message.text}
    thinking = {"type": "reasoning", "reasoning": message.thinking}
    return {"role": message.role, "content": [thinking, {"type": "text", "text": message.text}]}
