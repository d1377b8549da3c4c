"""The path under which release 0.2 offers what `accept_own_problems` returns."""

import sys

from lm_eval_tasks.benchmarks.custom import puzzles, questions, rows, word_problems

__all__ = ["puzzles", "questions", "rows", "word_problems"]
sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
