"""Benchmarks: problems, prompts and grades."""
