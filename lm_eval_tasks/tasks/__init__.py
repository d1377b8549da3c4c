"""The task YAMLs, a folder per benchmark."""

from pathlib import Path

TASKS = str(Path(__file__).parent)
ASSIGNMENT, ONLY_OURS = "sweep_assignment", "sweep_only_logic_tasks"
"""The keys of --metadata by which a sweep speaks to its workers."""
