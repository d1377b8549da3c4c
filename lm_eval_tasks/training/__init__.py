"""Rows to train on, and the parts of `lm_eval_tasks.rewards`."""
