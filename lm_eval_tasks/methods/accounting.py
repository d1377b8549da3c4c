"""What every generative task reports of its replies, whatever its method."""

from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.scorers.grades import Grade, Metric, Share
from lm_eval_tasks.scorers.replies import Ending, Reply

REPLIES = "replies"
"""The key beside a logged problem under which the endings of its replies stand."""
OUTPUT_TOKENS = Metric("output_tokens", pooled=True, higher_is_better=False, unit="count")
INPUT_TOKENS = replace(OUTPUT_TOKENS, name="input_tokens")
TRUNCATED = Metric("truncated", pooled=True, higher_is_better=False)
USAGE = (INPUT_TOKENS, OUTPUT_TOKENS, TRUNCATED)


def logged_metrics(method: Method[Benchmark]) -> list[Metric]:
    return [*method.metrics, *(USAGE if method.generates else ())]


def with_ending(response: str, endings: Sequence[Ending]) -> str:
    """A response of one reply, with how it ended. A transcript holds that for each turn."""
    if len(endings) != 1:
        return response
    return Reply(response, endings[0]["tokens"], endings[0]["finish"])


def grade_logged(
    method: Method[Benchmark], problem: Problem, response: str, endings: Sequence[Ending]
) -> Grade:
    """The method's grade, with a score for each of `logged_metrics`."""
    grade = method.grade(problem, with_ending(response, endings))
    if not method.generates:
        return grade
    served = [ending for ending in endings if ending["finish"] != "refused"]
    finishes = [ending["finish"] for ending in served if ending["finish"] != "unknown"]
    attempts = len(served) if method.samples > 1 else 1

    def total(counts: Sequence[int | None]) -> Share:
        known = [count for count in counts if count is not None]
        return Share.when(len(known) == len(served) > 0, sum(known) / max(attempts, 1))

    scores = {
        **grade.scores,
        INPUT_TOKENS.name: total([ending.get("input_tokens") for ending in served]),
        OUTPUT_TOKENS.name: total([ending["tokens"] for ending in served]),
        TRUNCATED.name: Share(finishes.count("length"), len(finishes)),
    }
    refused = bool(endings) and not served
    return replace(grade, scores=scores, outcome="refused" if refused else grade.outcome)
