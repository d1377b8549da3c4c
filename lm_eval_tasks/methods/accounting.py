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
TRUNCATED = Metric("truncated", pooled=True, higher_is_better=False)


def logged_metrics(method: Method[Benchmark]) -> list[Metric]:
    return [*method.metrics, *((OUTPUT_TOKENS, TRUNCATED) if method.generates else ())]


def with_ending(response: str, endings: Sequence[Ending]) -> str:
    """A response of one reply, with how it ended. A transcript holds that for each turn."""
    return Reply(response, **endings[0]) if len(endings) == 1 else response


def grade_logged(
    method: Method[Benchmark], problem: Problem, response: str, endings: Sequence[Ending]
) -> Grade:
    """The method's grade, with a score for each of `logged_metrics`."""
    grade = method.grade(problem, with_ending(response, endings))
    if not method.generates:
        return grade
    served = [ending for ending in endings if ending["finish"] != "refused"]
    tokens = [ending["tokens"] for ending in served if ending["tokens"] is not None]
    finishes = [ending["finish"] for ending in served if ending["finish"] != "unknown"]
    counted = len(tokens) == len(served) > 0
    attempts = len(served) if method.samples > 1 else 1
    scores = {
        **grade.scores,
        OUTPUT_TOKENS.name: Share.when(counted, sum(tokens) / max(attempts, 1)),
        TRUNCATED.name: Share(finishes.count("length"), len(finishes)),
    }
    refused = bool(endings) and not served
    return replace(grade, scores=scores, outcome="refused" if refused else grade.outcome)
