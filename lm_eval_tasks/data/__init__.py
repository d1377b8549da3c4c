"""The published problems and prompts, fetched at run time."""
