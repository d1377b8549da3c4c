"""Run `lm_eval` on one checkpoint, and tell whether a stored result is of the same experiment."""

import json
import shutil
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lm_eval_tasks import __version__
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.assignment import Assignment, RaceEntry
from lm_eval_tasks.runs.markers import FinishedMarker
from lm_eval_tasks.secrets import for_digest, redact, secrets_in
from lm_eval_tasks.sweeps import guard, layouts
from lm_eval_tasks.sweeps.folder import Folder, Stored, whole_run
from lm_eval_tasks.sweeps.passed_on import PassedOn
from lm_eval_tasks.sweeps.scrubbing import scrub
from lm_eval_tasks.sweeps.slots import Slot
from lm_eval_tasks.tasks import SWEEP
from lm_eval_tasks.textfiles import writing
from lm_eval_tasks.weights import Hashes, Stats, hub_commit, model_files, stats_of

EARLIER_RELEASES = ("0.1.0", "0.2.0")
_FROM_THE_HUB = ("pretrained", "peft", "delta", "lora_local_path", "tokenizer")
_HASHES = ".hashes.json"
_LINES_SHOWN = 15


class Fingerprint(NamedTuple):
    digest: str
    """Changes with the command, and with the content of any model or task file in it."""
    files: int
    """How many of the model's arguments are local paths."""
    weights: str
    stats: Stats


class WorkerError(LogicError):
    def __init__(self, message: str, last_lines: Sequence[str]) -> None:
        super().__init__(message)
        self.last_lines = last_lines


@dataclass(frozen=True)
class Sweep:
    output: Path
    model: str
    model_args: Mapping[str, Any]
    options: PassedOn
    launcher: Sequence[str]
    hashes: Hashes = field(default_factory=Hashes)
    replicas_are_slots: bool = False
    """Whether `data_parallel_size` has been turned into slots."""

    def load_hashes(self) -> None:
        with suppress(OSError, ValueError):  # they are only a short cut
            self.hashes.known |= json.loads((self.output / _HASHES).read_bytes())

    def save_hashes(self) -> None:
        with writing(self.output / _HASHES) as file:
            json.dump(dict(self.hashes.known), file)

    def arguments(self, checkpoint: str) -> dict[str, Any]:
        return layouts.model_arguments(self.model, self.model_args, checkpoint)

    def check(self, checkpoint: str) -> None:
        """Find the mistakes that would spoil every checkpoint."""
        layouts.check_place(self.model, self.model_args, checkpoint)
        placed = [str(v) for v in self.model_args.values() if layouts.PLACEHOLDER in str(v)]
        if self.options.has_model_id and any("://" in text for text in (checkpoint, *placed)):
            raise LogicError(
                "model_id makes models at different addresses share their replies, so it cannot be "
                "used where the checkpoints are addresses"
            )

    def fingerprint(self, checkpoint: str) -> Fingerprint:
        given = self.arguments(checkpoint)
        arguments = for_digest(given)
        texts = {key: value for key, value in arguments.items() if isinstance(value, str) and value}
        inner = arguments.get("subfolder") or ""
        paths = [Path(value, inner if key == "pretrained" else "") for key, value in texts.items()]
        stats = {name: stat for path in paths for name, stat in stats_of(model_files(path)).items()}
        files = list(map(self.hashes.of, paths))
        commits = [commit for key in _FROM_THE_HUB if (commit := self._commit(key, given))]
        parts = (arguments, files, *self.options.identity, *commits)
        digest = digest_of(__version__, self.model, *parts)
        weights = digest_of(list(filter(None, files)), commits)
        return Fingerprint(digest, len(files) - files.count(None), weights, stats)

    def terms(self, version: str | None = None) -> str:
        """A digest of what the command says of every checkpoint."""
        arguments = for_digest(self.model_args)
        return digest_of(version or __version__, self.model, arguments, *self.options.identity)

    def evaluate(
        self,
        checkpoint: str,
        folder: Folder,
        fingerprint: Fingerprint,
        slot: Slot,
        race: RaceEntry | None,
        hear: Callable[[str], bool],
        stage_size: Callable[[], int | None],
    ) -> Stored:
        """`hear` gets each line of the output, and says whether to leave it out of the log."""
        shutil.rmtree(folder.draft, ignore_errors=True)
        folder.draft.mkdir(parents=True)
        source = folder.claim(checkpoint)
        assignment = Assignment(
            hashes=dict(self.hashes.known),
            stats=dict(fingerprint.stats),
            weights=fingerprint.weights,
            race=race,
        )
        (path := folder.work.absolute() / "assignment.json").write_text(
            assignment.model_dump_json()
        )
        try:
            self._execute(checkpoint, folder, slot, path, hear)
        finally:
            scrub(folder.draft)
        problems = stage_size()
        whole_run(folder.draft, problems)
        made = {"terms": self.terms(), "stats": assignment.stats}
        folder.install(FinishedMarker(fingerprint.digest, problems), source.model_copy(update=made))
        return whole_run(folder.path, problems)

    def _execute(
        self, checkpoint: str, folder: Folder, slot: Slot, path: Path, hear: Callable[[str], bool]
    ) -> None:
        arguments = self._on(slot, self.arguments(checkpoint))
        worker = {"assignment": str(path), "hosted": layouts.is_hosted(self.model)}
        metadata = {SWEEP: worker | {"only_ours": self.options.selection.is_all_ours}}
        command = [*self.launcher, "-m", "lm_eval", "--model", self.model]
        command += ["--model_args", json.dumps(arguments), *self.options.with_metadata(metadata)]
        if (
            layouts.is_vllm(self.model)
            and not self.options.batch_size
            and "batch_size" not in arguments
        ):
            command += ["--batch_size", "auto"]  # the harness would send one request at a time
        command += ["--log_samples", "--output_path", str(folder.draft.absolute() / "results.json")]
        secrets = [*secrets_in(arguments), *self.options.secrets]
        last: deque[str] = deque(maxlen=_LINES_SHOWN)
        with folder.log.open("a", buffering=1, encoding="utf-8") as log:

            def write(line: str) -> None:
                if not hear(line := redact(line, secrets)) and not log.closed:
                    last.append(line)
                    print(line, file=log)

            status = slot.execute(command, write)
        if status:
            signal = status - guard.BY_SIGNAL
            ending = f"signal {signal}" if 0 < signal < 64 else f"status {status}"
            raise WorkerError(f"lm_eval ended with {ending}; its output is in {folder.log}", last)

    def _on(self, slot: Slot, arguments: dict[str, Any]) -> dict[str, Any]:
        """With what spreads the model over the slot's GPUs."""
        if self.replicas_are_slots:
            del arguments["data_parallel_size"]
        count, is_plain = len(slot.devices), len(self.launcher) == 1
        if count > 1 and not any(key.endswith(("parallel_size", "p_size")) for key in arguments):
            if layouts.is_vllm(self.model):
                return arguments | {"tensor_parallel_size": count}
            if self.model == "sglang":
                return arguments | {"tp_size": count}
            if self.model.startswith("hf") and is_plain:  # a launcher starts a rank on each
                return {"parallelize": True} | arguments
        return arguments

    def _commit(self, key: str, arguments: Mapping[str, Any]) -> str | None:
        if layouts.is_hosted(self.model) or not isinstance(name := arguments.get(key), str):
            return None
        revision = arguments.get("revision") if key == "pretrained" else None
        return hub_commit(name, revision and str(revision), arguments.get("token"), ask=True)
