"""One prompt, one reply."""

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem, ask
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.scorers.grades import Grade


class SingleTurn(Method[Benchmark]):
    def converse(self, problem: Problem) -> Conversation[str]:
        return (yield from ask(self.benchmark.prompt(problem))) or ""

    def grade(self, problem: Problem, response: str) -> Grade:
        return self.benchmark.grade(problem, response)


METHOD = SingleTurn
