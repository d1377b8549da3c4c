"""The path under which release 0.2 offers this class."""

from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra

__all__ = ["GeneratedZebra"]
