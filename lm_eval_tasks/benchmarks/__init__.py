"""Benchmarks: each module gives problems, prompts and grades, and names its class BENCHMARK."""
