"""One prompt, one reply."""

from collections.abc import Sequence

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem, ask
from lm_eval_tasks.methods.base import Method, one_turn
from lm_eval_tasks.methods.transcript import Transcript


class SingleTurn(Method[Benchmark]):
    def follow_ups(self, problem: Problem) -> Sequence[int]:
        return ()

    def converse(self, problem: Problem) -> Conversation[str]:
        return (yield from ask(self.benchmark.prompt(problem))) or ""

    def transcript(self, problem: Problem, response: str) -> Transcript:
        return one_turn(response)
