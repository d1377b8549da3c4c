"""Ways to put a problem to a model. Each module names its class METHOD."""
