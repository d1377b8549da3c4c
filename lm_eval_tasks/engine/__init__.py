"""Drive conversations with a model. Nothing here imports the harness."""
