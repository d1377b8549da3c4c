"""Reasoners with a known flaw. They read the English of a problem, and nothing else."""
