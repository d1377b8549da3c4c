"""The task YAMLs, a folder per benchmark."""

from pathlib import Path

TASKS = str(Path(__file__).parent)
SWEEP = "sweep_worker"
"""The key of --metadata by which a sweep speaks to its workers.

It holds the file `assignment`, whether the tasks are `only_ours`, and whether the model is
`hosted`.
"""
