"""Markup, fences and run-on text, as every reader of replies sees them."""
