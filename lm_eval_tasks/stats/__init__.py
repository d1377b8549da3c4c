"""Intervals, standings, racing and the frontier. Nothing here reads a reply or a file."""
