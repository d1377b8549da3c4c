"""Seeded problems with their ground truth."""
