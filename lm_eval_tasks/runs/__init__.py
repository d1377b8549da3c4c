"""Saved runs: find, read, grade again and export them, and make them for many checkpoints."""
