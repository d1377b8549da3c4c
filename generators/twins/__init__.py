"""Twins of official items: the same problem in other words, to detect memorisation."""
