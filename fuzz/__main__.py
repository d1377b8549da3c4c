"""Fuzz our parsers: python -m fuzz [--minutes M] [TARGET ...]"""

import argparse
import time

from hypothesis import HealthCheck, given, settings

from fuzz.targets import TARGETS


def fuzz(name, minutes):
    """Raises with a shrunk input at the first failure."""
    strategy, check = TARGETS[name]
    durations = []

    @settings(
        max_examples=1000, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(strategy)
    def batch(text):
        start = time.process_time()
        check(text)
        durations.append(time.process_time() - start)

    end = time.process_time() + 60 * minutes
    while time.process_time() < end:
        batch()
    print(
        f"{name}: {len(durations):,} inputs, no failure, slowest {max(durations):.2f} s", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for each target")
    arguments = parser.parse_args()
    for target in arguments.targets:
        fuzz(target, arguments.minutes)
