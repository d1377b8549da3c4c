"""The path under which release 0.2 offers this class."""

from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions

__all__ = ["GeneratedQuestions"]
