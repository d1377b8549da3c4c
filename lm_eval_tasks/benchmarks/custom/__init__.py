"""A user's own problems and prompts: the settings `problems` and `prompt`."""
