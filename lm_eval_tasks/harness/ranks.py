"""Keep the processes of one run in step.

Some back ends synchronise inside `generate_until`, so every rank must call it equally often,
whatever its share of the work.
"""

from typing import Any, TypeVar

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backend import Backend, Call

T = TypeVar("T")


class Ranks:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._model: Any = backend.model
        self.several = self._model.world_size > 1
        mode = str(getattr(getattr(self._model, "accelerator", None), "distributed_type", ""))
        if self.several and ("FSDP" in mode or "DEEPSPEED" in mode):
            raise LogicError(
                "FSDP and DeepSpeed need every rank to run the same batches, which the logic tasks "
                "cannot promise. Use plain data parallelism, parallelize=True or vLLM."
            )

    def most(self, count: int) -> int:
        """The largest of all ranks' counts."""
        if not self.several:
            return count
        import torch

        return int(self._model.all_gather(torch.tensor(count, device=self._model.device)).max())

    def gather(self, item: T) -> list[T]:
        """Every rank's item on the first rank; nothing on the others."""
        return list(self._model.gather_object(item, dst=0) or []) if self.several else [item]

    def generate(self, calls: list[Call]) -> list[str]:
        # A sampled request is never served from --use_cache, so it always reaches the back end.
        kwargs = {"until": [], "max_gen_toks": 1, "do_sample": True, "temperature": 1.0}
        idle = self.several and (not calls or self._backend.cached)
        padding = [Call("padding", "padding", 0, 0, "Wait.", kwargs)] if idle else []
        return self._backend.generate(calls + padding)[: len(calls)]
