"""Finite constraints, as written for AR-LSAT and zebra puzzles."""
