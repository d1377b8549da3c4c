"""What the discovery hook adds to an interpreter's start."""

import subprocess
import sys
from statistics import median


def import_milliseconds():
    command = [sys.executable, "-X", "importtime", "-c", "pass"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {name.strip(): int(total) / 1000 for _, total, name in (x.split("|") for x in lines[1:])}


def main():
    starts = [import_milliseconds() for _ in range(31)]
    hook, site = (
        median(s[name] for s in starts) for name in ("lm_eval_tasks.harness.hook", "site")
    )
    print(f"the hook: {hook:.2f} ms (aim: 5 ms), of {site:.1f} ms for all of Python's site set-up")


if __name__ == "__main__":
    main()
