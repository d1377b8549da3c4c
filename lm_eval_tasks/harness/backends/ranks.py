"""Keep the processes of one run in step.

Some back ends synchronise inside `generate_until`, so every rank must call it equally often,
whatever its share of the work.
"""

from typing import Any

from lm_eval_tasks.engine.backend import Call
from lm_eval_tasks.errors import LogicError

IDLE = Call(
    "idle", "idle", 0, 0, "Wait.", {"until": [], "max_gen_toks": 1, "do_sample": False}
)  # fmt: skip
"""What a rank generates while only others have work."""


class Ranks:
    def __init__(self, model: Any) -> None:
        self._model = model
        self.several = model.world_size > 1
        mode = str(getattr(getattr(model, "accelerator", None), "distributed_type", ""))
        if self.several and ("FSDP" in mode or "DEEPSPEED" in mode):
            raise LogicError(
                "FSDP and DeepSpeed need every rank to run the same batches, which the logic tasks "
                "cannot promise. Use plain data parallelism, parallelize=True or vLLM."
            )

    def max_over_ranks(self, count: int) -> int:
        if not self.several:
            return count
        import torch

        return int(
            self._model.all_gather(torch.tensor(int(count), device=self._model.device)).max()
        )

    def gather(self, item: Any) -> list[Any]:
        return list(self._model.gather_object(item, dst=0) or []) if self.several else [item]
