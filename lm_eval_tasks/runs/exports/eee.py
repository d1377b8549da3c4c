"""A task's result as a submission to Every Eval Ever, in its schema 0.3.0."""

import hashlib
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import UUID

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.twins import TWIN_GAP
from lm_eval_tasks.runs.exports.result import PLUGIN, Result, encodable, value_of
from lm_eval_tasks.runs.replies import Answered, answered
from lm_eval_tasks.scorers.grades import Metric
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.textfiles import writing

SCHEMA = "0.3.0"
UNSPECIFIED = "unspecified"
RELATIONSHIPS = ("first_party", "third_party", "collaborative", "other")
_LOCAL_ENGINES = ("hf", "vllm", "sglang")


def model_id(name: str) -> str:
    """A developer and a model, each fit to name a folder."""
    developer, _, model = name.partition("/") if "/" in name else (UNSPECIFIED, "", name)
    parts = [re.sub(r"[^\w.@+-]", "_", part).strip(".") for part in (developer, model)]
    if not all(parts) or {"data", "unknown"} & {part.lower() for part in parts}:
        raise LogicError(f"Every Eval Ever cannot file {name!r}: give --name DEVELOPER/MODEL")
    return "/".join(parts)


def write(result: Result, folder: Path, submitter: Mapping[str, str]) -> Path:
    model = model_id(result.model)
    stem = f"data/{PLUGIN}/{model}/{UUID(result.identity[:32], version=4)}"
    now = f"{time.time():.0f}"
    keys = {"schema_version": SCHEMA, "evaluation_id": f"{result.task.name}/{model}/{now}"}
    digest = hashlib.sha256()
    with writing(folder / f"{stem}_samples.jsonl") as file:
        for one in answered(result.task):
            line = encodable({**keys, "model_id": model, **_instance(result, one)}) + "\n"
            file.write(line)
            digest.update(line.encode())
    is_local = result.engine in _LOCAL_ENGINES
    aggregate = {
        **keys,
        "evaluation_timestamp": f"{result.date.timestamp():.0f}",
        "retrieved_timestamp": now,
        "source_metadata": {"source_name": PLUGIN, "source_type": "evaluation_run", **submitter},
        "eval_library": {
            "name": "lm_eval" if result.task.origin else "ZeroEval",
            "version": result.versions.get("lm_eval", "unknown"),
            "additional_details": {"plugin": PLUGIN},
        },
        "model_info": {
            "name": result.model,
            "id": model,
            "developer": model.partition("/")[0],
            "inference_engine": {"name": result.engine},
            "additional_details": {
                "deployment_type": "self_deployed" if is_local else "unknown",
                "model_availability": "unknown",
            },
        },
        "evaluation_results": [_score(result, *own) for own in result.scores.items()],
        "detailed_evaluation_results": {
            "format": "jsonl",
            "file_path": f"{stem}_samples.jsonl",
            "hash_algorithm": "sha256",
            "checksum": digest.hexdigest(),
            "total_rows": len(result.graded.grades),
        },
    }
    with writing(path := folder / f"{stem}.json") as file:
        print(encodable(aggregate, indent=2), file=file)
    return path


def _score(result: Result, metric: Metric, score: Estimate) -> dict[str, Any]:
    is_share = metric.unit == "share" and abs(score.value) <= 1
    uncertainty: dict[str, Any] = {"num_samples": len(result.graded.grades)}
    if score.low is not None and score.high is not None:
        bounds = {"lower": score.low, "upper": score.high, "confidence_level": 0.95}
        uncertainty["confidence_interval"] = bounds
    identity = {
        key: result.details[key] for key in ("data_sha256", "settings") if key in result.details
    }
    source = {"source_type": "url", "url": [result.url]} if result.url else {"source_type": "other"}
    conditions = result.task.conditions
    sent = {key: conditions[key] for key in ("temperature", "top_p", "top_k") if key in conditions}
    if budget := conditions.get("max_gen_toks"):
        sent["max_tokens"] = budget
    return {
        "evaluation_result_id": f"{result.task.name}/{metric.name}",
        "evaluation_name": result.graded.title,
        "source_data": {
            "dataset_name": result.task.method.family if result.url else result.graded.title,
            **source,
            "additional_details": {**identity, "licence": result.licence},
        },
        "metric_config": {
            "metric_id": f"{PLUGIN}.{metric.name}",
            "metric_name": metric.name,
            "metric_unit": "proportion" if is_share else "count",
            "lower_is_better": not metric.higher_is_better,
            "score_type": "continuous",
            "min_score": -1 if metric.paired or metric == TWIN_GAP else 0,
            "max_score": 1 if is_share else "Infinity",
        },
        "score_details": {"score": score.value, "uncertainty": uncertainty},
        "generation_config": {"generation_args": sent, "additional_details": result.details},
    }


def _instance(result: Result, one: Answered) -> dict[str, Any]:
    messages, primary = list(result.messages(one)), result.graded.primary
    replies = [message for message in messages if message.role == "assistant"]
    final = next((at for at, m in enumerate(messages) if m.turn == (one.transcript.final or 0)), 0)
    turns = 1 if result.is_sampled(one) else len(replies)
    said: dict[str, Any] = {"interaction_type": "single_turn", "messages": None, "output": None}
    if turns == 1:
        thinking = [reply.thinking for reply in replies]
        said["output"] = {
            "raw": [reply.text for reply in replies] or [one.answer or ""],
            "reasoning_trace": thinking if any(thinking) else None,
        }
    else:
        said["interaction_type"] = "multi_turn"
        said["messages"] = [
            {"turn_idx": at, "role": role, "content": text, "reasoning_trace": thinking or None}
            for at, (role, text, thinking, _) in enumerate(messages)
        ]
    read, written = one.tokens("input_tokens"), one.tokens()
    usage = None
    if read is not None and written is not None:
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    facts = {"outcome": one.grade.outcome, "level": one.about.level, "output_tokens": written}
    attribution = {
        "turn_idx": final if turns > 1 else 0,
        "source": f"messages[{final}].content" if turns > 1 else "output.raw",
        "extracted_value": one.answer or "",
        "extraction_method": f"{PLUGIN} {result.task.recipe['method']}",
        "is_terminal": True,
    }
    return {
        "evaluation_name": result.graded.title,
        "evaluation_result_id": f"{result.task.name}/{primary}",
        "sample_id": one.sample.id,
        "sample_hash": hashlib.sha256(
            f"{one.about.statement}{one.gold}".encode(errors="replace")
        ).hexdigest(),
        "input": {
            "raw": one.about.statement,
            "formatted": one.sample.prompt,
            "reference": [one.gold],
        },
        **said,
        "answer_attribution": [attribution],
        "evaluation": {
            "score": value_of(one.grade.scores[primary]) or 0.0,
            "is_correct": result.graded.is_right(one.sample.id),
            "num_turns": turns,
        },
        "token_usage": usage,
        "error": "refused by the server" if one.grade.outcome == "refused" else None,
        "metadata": {key: str(value) for key, value in facts.items() if value is not None},
    }
