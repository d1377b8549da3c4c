"""Evaluate many checkpoints, and race them."""
