"""How the tasks of one benchmark share its weight in the overall score, in reports and in races."""

import math
from collections.abc import Hashable, Mapping, Set

Problems = Mapping[str, Set[Hashable]]
"""What tells each task's problems from all others."""


def sharing_problems(tasks: Problems) -> list[list[str]]:
    """The tasks in sets. Those of a set share problems with its first."""
    sets: list[list[str]] = []
    for name, problems in tasks.items():
        if same := next((s for s in sets if not problems.isdisjoint(tasks[s[0]])), None):
            same.append(name)
        else:
            sets.append([name])
    return sets


def task_weights(tasks: Problems) -> dict[str, float]:
    """Each problem counts once, and the methods that were run on it share its weight."""
    plainest_first = {name: tasks[name] for name in sorted(tasks, key=lambda n: (len(n), n))}
    weights = {
        name: len(set().union(*map(tasks.__getitem__, same))) / len(same)
        for same in sorted(sharing_problems(plainest_first))
        for name in same
    }
    total = math.fsum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
