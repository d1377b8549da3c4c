"""Run `lm_eval` on one checkpoint in a process of its own, unless that has been done."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lm_eval_tasks import __version__
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.identity import files_digest
from lm_eval_tasks.runs.finding import runs_at
from lm_eval_tasks.runs.markers import FinishedMarker
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.secrets import for_digest, secrets_in, without_login
from lm_eval_tasks.sweeps.child import execute
from lm_eval_tasks.sweeps.passed_on import PassedOn
from lm_eval_tasks.sweeps.scrubbing import scrub

PLACEHOLDER = "@checkpoint"
_ASIDE = ".attempts"
_TAKES_A_MODEL_NAME = re.compile("completions|chat|anthropic|litellm|gguf|ggml")


class Fingerprint(NamedTuple):
    digest: str
    """Changes with the command, and with the content of any local model or task file in it."""
    files: int
    """How many of the model's arguments are local paths."""


class Portion(NamedTuple):
    """Some of a sweep's problems."""

    samples: Mapping[str, Sequence[int]]
    """Their places in each task."""
    settings: Mapping[str, Mapping[str, Any]]
    """For each task, over the user's."""


@dataclass(frozen=True)
class Sweep:
    output: Path
    model: str
    model_args: Mapping[str, Any]
    options: PassedOn
    launcher: Sequence[str]

    def folder(self, checkpoint: str) -> Path:
        name = without_login(checkpoint)
        return self.output / re.sub(r"[^\w.=@-]", "__", name).lstrip("._")

    def prepare(self, checkpoints: Sequence[str]) -> None:
        """Find the mistakes that would spoil every checkpoint, and clean up after a kill."""
        owners: dict[Path, str] = {}
        for checkpoint in checkpoints:
            own = (v for k, v in self._arguments(checkpoint).items() if v != self.model_args.get(k))
            if self.options.has_model_id and any("://" in str(value) for value in own):
                raise LogicError(
                    "model_id makes models at different addresses share their replies, so it "
                    "cannot be used where the checkpoints are addresses"
                )
            folder = self.folder(checkpoint)
            if (other := owners.setdefault(folder, checkpoint)) != checkpoint:
                both = " and ".join(map(without_login, (other, checkpoint)))
                raise LogicError(f"{both} would share the folder {folder}")
            if folder.exists() and not FinishedMarker.read(folder):
                raise LogicError(f"{folder} was not made by a sweep: choose another --output")
        for draft in self.output.glob(f"{_ASIDE}/*/new"):
            scrub(draft)

    def fingerprint(self, checkpoint: str) -> Fingerprint:
        arguments = for_digest(self._arguments(checkpoint))
        inner = arguments.get("subfolder") or ""
        paths = [Path(value) for value in arguments.values() if isinstance(value, str) and value]
        files = [files_digest(path / inner) for path in paths]
        digest = digest_of(__version__, self.model, arguments, files, *self.options.identity)
        return Fingerprint(digest, len(files) - files.count(None))

    @property
    def terms(self) -> str:
        """A digest of what the command says of every checkpoint."""
        arguments = for_digest(self.model_args)
        return digest_of(__version__, self.model, arguments, *self.options.identity)

    def finished(
        self, checkpoint: str, fingerprint: str, problems: int | None = None
    ) -> Run | None:
        """Its run, if that is of all the problems, or of a race's stage with at least so many."""
        folder = self.folder(checkpoint)
        marker = FinishedMarker.read(folder)
        if not (marker and marker.covers(FinishedMarker(fingerprint, problems))):
            return None
        try:
            return _complete_run(folder)
        except LogicError:  # damaged since; the journal still has the replies
            return None

    def evaluate(self, checkpoint: str, fingerprint: str, portion: Portion | None = None) -> Run:
        """An earlier result stays until the new one is complete."""
        folder, arguments = self.folder(checkpoint), self._arguments(checkpoint)
        marker = FinishedMarker(
            fingerprint, sum(map(len, portion.samples.values())) if portion else None
        )
        with self._attempt(folder) as attempt:
            draft, options = attempt / "new", self.options.words
            if portion:  # in a file, as they can be too long for a command line
                (attempt / "samples.json").write_text(json.dumps(portion.samples))
                options = self.options.on_samples(attempt / "samples.json", portion.settings)
            command = [*self.launcher, "-m", "lm_eval", "--model", self.model]
            command += ["--model_args", json.dumps(arguments), *options]
            command += ["--log_samples", "--output_path", str(draft / "results.json")]
            try:
                status = execute(command, [*secrets_in(arguments), *self.options.secrets])
            finally:
                scrub(draft)
            if status:
                ending = f"signal {-status}" if status < 0 else f"status {status}"
                raise LogicError(f"lm_eval ended with {ending}; its output is above")
            _complete_run(draft)
            marker.write(draft)
            _replace(folder, draft, marker)
        return runs_at(folder)[0]

    @contextmanager
    def _attempt(self, folder: Path) -> Iterator[Path]:
        (aside := self.output / _ASIDE).mkdir(parents=True, exist_ok=True)
        attempt = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=aside))
        try:
            yield attempt
        finally:
            (attempt / "samples.json").unlink(missing_ok=True)
            if not any(attempt.iterdir()):
                attempt.rmdir()

    def _arguments(self, checkpoint: str) -> dict[str, Any]:
        placed = {
            key: value.replace(PLACEHOLDER, checkpoint)
            for key, value in self.model_args.items()
            if isinstance(value, str) and PLACEHOLDER in value
        }
        key = "model" if _TAKES_A_MODEL_NAME.search(self.model) else "pretrained"
        if not placed and key in self.model_args:
            raise LogicError(
                f"--model_args sets {key}, which is where each checkpoint goes: leave it out, or "
                f"show their place, as in peft={PLACEHOLDER}"
            )
        return {**self.model_args, **(placed or {key: checkpoint})}


def _replace(folder: Path, draft: Path, marker: FinishedMarker) -> None:
    """An earlier result is set aside, unless it is only an earlier stage of the new one."""
    earlier, aside = FinishedMarker.read(folder), draft.with_name("replaced")
    if earlier:
        folder.rename(aside)
    draft.rename(folder)
    if earlier and earlier.problems and marker.covers(earlier):
        shutil.rmtree(aside)


def _complete_run(folder: Path) -> Run:
    run, *others = runs_at(folder)
    if others:
        raise LogicError(f"{folder} holds several runs")
    for task in run.tasks.values():
        for _ in task.samples():
            pass
    return run
