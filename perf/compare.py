"""Time and peak memory of `lm-eval-logic compare`, as the runs grow and with the page."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from perf._runs import Model, write_runs

TASK = "zebralogic_generated"
LARGE = [
    f"{houses}x{attributes}" for houses in (6, 7, 8, 9, 10, 12) for attributes in (6, 8, 10, 12)
]
CASES = (
    (5, 100, "report.json", {}),
    (5, 2500, "report.json", {}),
    (2, 1000, "report.html", {}),
    (2, 72, "report.html", {"sizes": LARGE}),
)
PAGE_SECONDS = 10
"""Of CPU time, for the large puzzles."""
COMMAND = "import sys; from lm_eval_tasks.cli.main import main; sys.exit(main())"


def measure(folder: Path, output: Path, checkout: Path | None = None) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds with the workers', and the peak megabytes of one process."""
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, "compare", str(folder), "--output", str(output)]
    code = {"PYTHONPATH": str(checkout.resolve())} if checkout else {}
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, cwd=folder, env=os.environ | code
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("compare failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6


def ratio(folder: Path, output: Path, checkout: Path) -> str:
    """Of CPU time, in alternating runs."""
    ratios = [measure(folder, output)[1] / measure(folder, output, checkout)[1] for _ in range(7)]
    return f"  {median(ratios):.2f} of the other's ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", action="store_true", help="only the cases that write a page")
    parser.add_argument("--beside", type=Path, help="a checkout of another release, as a baseline")
    arguments = parser.parse_args()
    print(f"{'runs x problems':<42}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'file MB':>9}")
    for runs, count, name, logic in CASES:
        if arguments.page and not name.endswith(".html"):
            continue
        models = [Model(f"checkpoint-{run}", run / 2) for run in range(runs)]
        with tempfile.TemporaryDirectory() as scratch:
            write_runs(Path(scratch), models, [TASK], count, count=count, **logic)
            wall, cpu, peak = measure(Path(scratch), output := Path(scratch, name))
            size = output.stat().st_size / 1e6
            beside = ratio(Path(scratch), output, arguments.beside) if arguments.beside else ""
        shape = f"{runs} x {count:,}{' of 6x6 to 12x12' if logic else ''}, {name}"
        print(f"{shape:<42}{wall:>8.1f}{cpu:>8.1f}{peak:>9.0f}{size:>9.2f}{beside}", flush=True)
        if logic and cpu > PAGE_SECONDS:
            sys.exit(f"the page took more than {PAGE_SECONDS} CPU seconds")


if __name__ == "__main__":
    main()
