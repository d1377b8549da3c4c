"""The task YAMLs, a folder per benchmark."""

from pathlib import Path

TASKS = str(Path(__file__).parent)
