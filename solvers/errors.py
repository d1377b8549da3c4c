"""The path under which release 0.1 documented LogicError."""

from lm_eval_tasks.errors import LogicError

__all__ = ["LogicError"]
