"""Log a sweep as one run of W&B, TensorBoard or MLflow, with curves against the training step."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic import BaseModel

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.jsonfiles import read_json, shaped
from lm_eval_tasks.textfiles import writing

PROJECT = "lm-eval-logic"
Point = Mapping[str, float]


class Logged(BaseModel):
    """What a tracker has got from this output folder, so that a later call adds to the same run."""

    id: str | None = None
    points: dict[int, dict[str, float]] = {}


class Tracker(ABC):
    def __init__(self, output: Path, options: Mapping[str, Any]) -> None:
        self._output = output
        self._path = output / f".{type(self).__name__.lower()}.json"
        known = read_json(self._path) if self._path.is_file() else {}
        self._logged = shaped(Logged, known, str(self._path))
        self._logged.id = self._open(self._logged.id, options)
        self._save()

    def log(self, step: int, point: Point) -> None:
        known = self._logged.points.setdefault(step, {})
        if new := {key: value for key, value in point.items() if known.get(key) != value}:
            self._write(step, new)
            known |= new
            self._save()

    def _save(self) -> None:
        with writing(self._path) as file:
            file.write(self._logged.model_dump_json())

    @abstractmethod
    def _open(self, earlier: str | None, options: Mapping[str, Any]) -> str | None:
        """The id of its run."""

    @abstractmethod
    def _write(self, step: int, point: Point) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class Wandb(Tracker):
    def _open(self, earlier: str | None, options: Mapping[str, Any]) -> str:
        import wandb

        usual = {"project": PROJECT, "name": self._output.resolve().name, "dir": str(self._output)}
        usual |= {"id": earlier or uuid4().hex[:12], "resume": "allow"}
        usual = {
            key: value
            for key, value in usual.items()
            if f"WANDB_{'RUN_ID' if key == 'id' else key.upper()}" not in os.environ
        }
        self._run = wandb.init(**{**usual, **options})
        # W&B drops a step that is lower than the last, unless the step is a metric of its own.
        self._run.define_metric("logic/*", step_metric="step")
        return str(self._run.id)

    def _write(self, step: int, point: Point) -> None:
        self._run.log({"step": step, **point})

    def close(self) -> None:
        self._run.finish()


class TensorBoard(Tracker):
    """It draws points in the order of their file, so that is written again in order at the end."""

    def _open(self, earlier: str | None, options: Mapping[str, Any]) -> None:
        self._rewrite()

    def _write(self, step: int, point: Point) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary

        values = [Summary.Value(tag=key, simple_value=value) for key, value in point.items()]
        self._writer.add_event(
            Event(wall_time=time.time(), step=step, summary=Summary(value=values))
        )
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
        self._rewrite()
        self._writer.close()

    def _rewrite(self) -> None:
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        folder = self._output / "tensorboard"
        earlier = list(folder.glob("events.out.tfevents.*.logic"))
        self._writer: Any = EventFileWriter(str(folder), filename_suffix=".logic")
        for step, point in sorted(self._logged.points.items()):
            self._write(step, point)
        for file in earlier:
            file.unlink()


class MLflow(Tracker):
    def _open(self, earlier: str | None, options: Mapping[str, Any]) -> str:
        import mlflow

        if not {"MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID"} & os.environ.keys():
            mlflow.set_experiment(PROJECT)
        name = None if earlier else self._output.resolve().name
        return str(mlflow.start_run(run_id=earlier, run_name=name).info.run_id)

    def _write(self, step: int, point: Point) -> None:
        import mlflow

        mlflow.log_metrics(dict(point), step=step)

    def close(self) -> None:
        import mlflow

        mlflow.end_run()


TRACKERS: dict[str, type[Tracker]] = {"wandb": Wandb, "tensorboard": TensorBoard, "mlflow": MLflow}


def check_trackers(names: Sequence[str]) -> None:
    for name in names:
        if name not in TRACKERS:
            raise LogicError(f"--report-to takes {', '.join(TRACKERS)}, not {name!r}")
        if not find_spec(name):
            raise LogicError(f"--report-to {name} needs its library: pip install {name}")
