"""One rank of a real `hf` run: rank.py CHECKPOINT FOLDER. It writes what it saw to the folder."""

import json
import sys
from pathlib import Path

from lm_eval import simple_evaluate
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager

from tests.support.engines import script_hf
from tests.support.programs import loop_reply
from tests.support.runs import puzzle_with_id

IDS = [f"zebra-s0-2x2-{index}" for index in range(5)]
TASKS = ["zebralogic_generated", "zebralogic_generated_logiclm"]


class CpuRanks(HFLM):
    """`hf` splits its work only over GPUs; this does so over CPU processes."""

    def __init__(self, checkpoint):
        from accelerate import Accelerator

        super().__init__(
            checkpoint, device="cpu", batch_size="auto", max_batch_size=1, add_bos_token=False
        )
        self.accelerator = Accelerator(cpu=True)
        self._rank = self.accelerator.process_index
        self._world_size = self.accelerator.num_processes


def evaluate(checkpoint, folder):
    seen = set()

    def script(prompt):
        found = [name for name in IDS if puzzle_with_id(name)["puzzle"] in prompt]
        seen.update(found)
        # Only one problem, on the second rank, needs every round.
        kind = "broken" if found == IDS[1:2] else "good"
        return loop_reply(found[0], prompt, first=kind, then=kind) if found else "Idle."

    lm = script_hf(CpuRanks(checkpoint), script)
    logic = {"sizes": ["2x2"], "count": 5, "rounds": 2, "journal": f"{folder}/journal"}
    manager = TaskManager(include_defaults=False, metadata={"logic": logic})
    output = simple_evaluate(lm, tasks=TASKS, task_manager=manager, use_cache=f"{folder}/cache")
    report = {"seen": sorted(seen)}
    if output:
        report["results"] = output["results"]
        report["replies"] = {task: output["configs"][task]["metadata"]["replies"] for task in TASKS}
        report["responses"] = {
            f"{task} {s['doc']['id']}": s["resps"]
            for task in TASKS
            for s in output["samples"][task]
        }
    Path(folder, f"rank{lm.rank}.json").write_text(json.dumps(report))


if __name__ == "__main__":
    evaluate(*sys.argv[1:])
