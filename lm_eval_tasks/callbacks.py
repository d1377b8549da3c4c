"""Evaluate a model inside a transformers or TRL trainer."""

import copy
import inspect
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import Trainer, TrainerCallback

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.internals import replaced
from lm_eval_tasks.harness.selection import Selection
from lm_eval_tasks.reports.model.curve import curve_point
from lm_eval_tasks.runs.finding import runs_at

__all__ = ["LogicCallback"]


class LogicCallback(TrainerCallback):  # type: ignore[misc]
    """Logs `eval_logic/overall`, each benchmark, tokens and truncation through the trainer.

    It runs every `every` steps, or else whenever the trainer saves or evaluates, and after the last
    step. `settings` are those under `logic`. With `output`, each evaluation is kept there as a run
    that `compare` reads. Other keywords, such as `limit` and `gen_kwargs`, go to `simple_evaluate`.
    """

    def __init__(
        self,
        tasks: str | Sequence[str],
        *,
        every: int | None = None,
        settings: Mapping[str, Any] | None = None,
        batch_size: int | str = 8,
        apply_chat_template: bool | None = None,
        output: str | Path | None = None,
        include_path: str | None = None,
        **options: Any,
    ) -> None:
        if every is not None and every < 1:
            raise LogicError(f"every is a number of steps, 1 or more, not {every!r}")
        names = tasks.split(",") if isinstance(tasks, str) else list(tasks)
        self._selection = Selection(names, include_path, {"logic": dict(settings or {})})
        with _same_random_state():
            self._selection.load()  # a mistake shows before any training
        self._every, self._batch_size, self._chat = every, batch_size, apply_chat_template
        self._output, self._options = output, options
        self._trainer: Any = None
        self._evaluated: int | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # A callback is given no trainer, and only a trainer can log to its other callbacks.
        callers = (frame.frame.f_locals.get("self") for frame in inspect.stack(0))
        self._trainer = trainer = next(each for each in callers if isinstance(each, Trainer))
        self._evaluated = None
        stage = getattr(trainer.accelerator.state.deepspeed_plugin, "zero_stage", 0)
        if trainer.is_fsdp_enabled or stage == 3:
            raise LogicError(
                "LogicCallback needs the whole model in one process, which FSDP and ZeRO-3 do not "
                "leave there. Run `lm-eval-logic sweep --watch` beside the training."
            )
        if trainer.processing_class is None:
            raise LogicError("LogicCallback needs the tokenizer as the trainer's processing_class")

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step = state.global_step
        due = (
            step % self._every == 0
            if self._every
            else control.should_save or control.should_evaluate
        )
        if (due or control.should_training_stop) and step != self._evaluated:
            self._evaluated = step
            if state.is_world_process_zero:
                self._log(self._evaluate(step), control)

    on_epoch_end = on_step_end

    def _log(self, point: Mapping[str, float], control: Any) -> None:
        """Not through a subclass's `log`, which would empty the averages that TRL is gathering."""
        due = control.should_log  # any log counts as the trainer's own
        Trainer.log(self._trainer, {f"eval_logic/{key}": value for key, value in point.items()})
        control.should_log = due

    def _evaluate(self, step: int) -> dict[str, float]:
        from lm_eval import simple_evaluate
        from lm_eval.loggers import EvaluationTracker
        from lm_eval.models.huggingface import HFLM

        model = self._trainer.accelerator.unwrap_model(self._trainer.model)
        processor = self._trainer.processing_class
        tokenizer = copy.deepcopy(
            getattr(processor, "tokenizer", processor)
        )  # the harness edits it
        chat = bool(tokenizer.chat_template) if self._chat is None else self._chat
        with tempfile.TemporaryDirectory() as scratch, _same_random_state(), _same_modes(model):
            folder = Path(self._output or scratch, f"step-{step}")
            tracker = EvaluationTracker(output_path=str(folder / "results.json"))
            # The harness would tie the head to the embeddings again, which undoes an adapter's.
            with replaced(model, "tie_weights", lambda: None):
                wrapped = HFLM(model, tokenizer=tokenizer, batch_size=self._batch_size)
            results = simple_evaluate(
                wrapped,
                model_args={"pretrained": f"step-{step}"},
                tasks=self._selection.specs(),
                task_manager=self._selection.manager,
                apply_chat_template=chat,
                evaluation_tracker=tracker,
                **{"bootstrap_iters": 0, **self._options},
            )
            for earlier in (*folder.glob("results_*.json"), *folder.glob("samples_*.jsonl")):
                earlier.unlink()  # of a training that was resumed from before this step
            samples = results.pop("samples")
            tracker.save_results_aggregated(results=results, samples=samples)
            for task in results["configs"]:
                tracker.save_results_samples(task_name=task, samples=samples[task])
            return curve_point(runs_at(folder)[0])


@contextmanager
def _same_random_state() -> Iterator[None]:
    """The harness seeds all three, and sampling draws from torch's."""
    python, numpy = random.getstate(), np.random.get_state()
    devices = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    try:
        with torch.random.fork_rng(devices=devices):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


@contextmanager
def _same_modes(model: Any) -> Iterator[None]:
    """Each module's own: a user may keep some, such as dropout, out of training mode."""
    modes = {module: module.training for module in model.modules()}
    try:
        yield
    finally:
        for module, training in modes.items():
            module.training = training
