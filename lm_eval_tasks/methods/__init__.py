"""Ways to put a problem to a model."""
