"""What slots save, what a launch costs, and what kills lose. The model is a loopback server.

A launcher sleeps before it starts `lm_eval`, as loading would, and the server takes time to answer.
"""

import json
import random
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.runs.sweeping import asked, by_skill, checkpoint_server, write_questions
from tests.support.runs import BIN, execute

CHECKPOINTS, SLOTS, PROBLEMS, CONNECTIONS = 16, 4, 80, 4
LOAD_SECONDS, REPLY_SECONDS = 20, 0.5
KILLS = 10
FIELD = [f"run/step-{20 + 5 * at}" for at in range(CHECKPOINTS)]


class Bench:
    def __init__(self, folder: Path, server) -> None:
        self.folder, self.server = folder, server
        self.options = ["--tasks", "folio_generated_direct", *server.options]
        self.options += ["--metadata", f"logic.problems={folder / 'stories.jsonl'}"]

    def sweep(self, output: str, checkpoints: list[str], *more: object) -> list[object]:
        command = [BIN / "lm-eval-logic", "sweep", *checkpoints, "-o", self.folder / output]
        return [*command, *self.options, *map(str, more)]

    def scores(self, output: str) -> object:
        report = self.folder / "report.json"
        execute([BIN / "lm-eval-logic", "compare", self.folder / output, "--output", report])
        return json.loads(report.read_text())["overall"]["scores"]


def cpu_seconds(command: list[object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    execute(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def launch_cost(bench: Bench) -> float:
    one = cpu_seconds(bench.sweep("one", FIELD[:1]))
    launch = (cpu_seconds(bench.sweep("serial", FIELD)) - one) / (CHECKPOINTS - 1)
    saving = ["--log_samples", "--output_path", bench.folder / "stock"]
    stock = cpu_seconds([BIN / "lm_eval", *bench.options, "--model_args", "model=m-1", *saving])
    print(f"A launch takes {launch:.1f} CPU s, the stock command {stock:.1f}: {launch / stock:.2f}")
    return launch / stock


def slot_time(bench: Bench) -> float:
    """The ideal is four times what a checkpoint adds to a serial sweep."""
    loading = shlex.join(["sh", "-c", f'sleep {LOAD_SECONDS}; exec "$@"', "sh", sys.executable])

    def seconds(output: str, checkpoints: list[str], slots: int) -> float:
        start = time.monotonic()
        execute(bench.sweep(output, checkpoints, "--jobs", slots, "--launcher", loading))
        return time.monotonic() - start

    each = seconds("two", FIELD[:2], 1) - seconds("single", FIELD[:1], 1)
    ideal, taken = each * CHECKPOINTS / SLOTS, seconds("slots", FIELD, SLOTS)
    assert bench.scores("slots") == bench.scores("serial")
    print(f"{SLOTS} slots take {taken:.0f} s, and ideally {ideal:.0f} s: {taken / ideal:.2f}")
    return taken / ideal


def survives_kills(bench: Bench) -> bool:
    bench.server.payloads.clear()
    command, draws = bench.sweep("killed", FIELD, "--jobs", SLOTS), random.Random(0)
    left = 0
    for _ in range(KILLS):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as sweep:
            time.sleep(draws.uniform(1, 16))
            sweep.kill()
        time.sleep(2)
        left += execute(["ps", "-eo", "args", "-ww"]).stdout.count(str(bench.folder / "killed"))
    execute(command)
    again = sum(count - 1 for count in asked(bench.server).values())
    most = KILLS * SLOTS * CONNECTIONS
    print(
        f"{KILLS} kills left {left} processes, and cost {again} replies of at most {most} in flight"
    )
    return not left and again <= most and bench.scores("killed") == bench.scores("serial")


def main() -> None:
    pause = [0.0]
    with (
        tempfile.TemporaryDirectory() as scratch,
        checkpoint_server(lambda payload: time.sleep(pause[0]) or by_skill(payload)) as server,
    ):
        write_questions(Path(scratch, "stories.jsonl"), {1: PROBLEMS})
        bench = Bench(Path(scratch), server)
        launch = launch_cost(bench)
        pause[0] = REPLY_SECONDS
        slots = slot_time(bench)
        pause[0] = REPLY_SECONDS / 5
        sys.exit(not survives_kills(bench) or launch > 1 / 3 or slots > 1.15)


if __name__ == "__main__":
    main()
