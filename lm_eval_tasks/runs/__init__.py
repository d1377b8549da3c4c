"""Saved runs: find, read, grade again and export them."""
