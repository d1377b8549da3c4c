"""Run `lm_eval` on one checkpoint in a process of its own, unless that has been done."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lm_eval_tasks import __version__
from lm_eval_tasks.benchmarks.base import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.identity import files_digest
from lm_eval_tasks.runs.finding import runs_at
from lm_eval_tasks.runs.harness_files import RESULTS_NAME
from lm_eval_tasks.runs.jsonfiles import read_json
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.secrets import for_digest, is_secret, without_login, without_secrets
from lm_eval_tasks.textfiles import writing

PLACEHOLDER = "@checkpoint"
_STAMP = "finished.sha256"
_ASIDE = ".attempts"
_TAKES_A_MODEL_NAME = re.compile("completions|chat|anthropic|litellm|gguf|ggml")
_SHORTEST_SECRET = 6  # hiding a dummy key such as "x" would garble the log


@dataclass(frozen=True)
class Sweep:
    output: Path
    model: str
    model_args: Mapping[str, Any]
    options: Sequence[str]
    """The rest of the command line of `lm_eval`."""
    launcher: Sequence[str]

    def folder(self, checkpoint: str) -> Path:
        name = without_login(checkpoint)
        return self.output / re.sub(r"[^\w.=@-]", "__", name).lstrip("._")

    def check(self, checkpoints: Sequence[str]) -> None:
        """Find the mistakes that would spoil every checkpoint, before the first one runs."""
        owners: dict[Path, str] = {}
        for checkpoint in checkpoints:
            self._arguments(checkpoint)
            folder = self.folder(checkpoint)
            if (other := owners.setdefault(folder, checkpoint)) != checkpoint:
                raise LogicError(f"{other} and {checkpoint} would share the folder {folder}")
            if folder.exists() and not (folder / _STAMP).is_file():
                raise LogicError(f"{folder} was not made by a sweep: choose another --output")

    def fingerprint(self, checkpoint: str) -> str:
        """Changes with the command, and with the content of any local model that it names."""
        arguments = for_digest(self._arguments(checkpoint))
        inner = arguments.get("subfolder") or ""
        paths = [Path(value) for value in arguments.values() if isinstance(value, str) and value]
        files = [files_digest(path / inner) for path in paths]
        return digest_of(__version__, self.model, arguments, files, self.options)

    def finished(self, checkpoint: str, fingerprint: str) -> Run | None:
        folder = self.folder(checkpoint)
        if not folder.exists() or (folder / _STAMP).read_bytes().strip() != fingerprint.encode():
            return None
        try:
            return _complete_run(folder)
        except LogicError:  # damaged since; the journal still has the replies
            return None

    def evaluate(self, checkpoint: str, fingerprint: str) -> Run:
        """An earlier result stays until the new one is complete, and is then set aside."""
        folder, aside = self.folder(checkpoint), self.output / _ASIDE
        aside.mkdir(parents=True, exist_ok=True)
        attempt = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=aside))
        draft, arguments = attempt / "new", self._arguments(checkpoint)
        command = [*self.launcher, "-m", "lm_eval", "--model", self.model]
        command += ["--model_args", json.dumps(arguments), *self.options]
        command += ["--log_samples", "--output_path", str(draft / "results.json")]
        try:
            status = _execute(command, list(_secrets(arguments)))
            _remove_secrets(draft)
            if status:
                ending = f"signal {-status}" if status < 0 else f"status {status}"
                raise LogicError(f"lm_eval ended with {ending}; its output is above")
            _complete_run(draft)
            (draft / _STAMP).write_text(f"{fingerprint}\n")
            if folder.exists():
                folder.rename(attempt / "replaced")
            draft.rename(folder)
        finally:
            if not any(attempt.iterdir()):
                attempt.rmdir()
        return runs_at(folder)[0]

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


def _complete_run(folder: Path) -> Run:
    run, *others = runs_at(folder)
    if others:
        raise LogicError(f"{folder} holds several runs")
    for task in run.tasks.values():
        for _ in task.samples():
            pass
    return run


def _execute(command: Sequence[str], secrets: Sequence[str]) -> int:
    """Its output goes to standard error, less the keys, which the harness would print."""
    if not secrets:
        return subprocess.run(command, stdout=2, check=False).returncode
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            print(re.sub("|".join(map(re.escape, secrets)), "***", line), end="", file=sys.stderr)
    return process.returncode


def _secrets(value: object, secret: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _secrets(inner, secret or is_secret(key))
    elif len(text := str(value)) >= _SHORTEST_SECRET and (secret or without_login(text) != text):
        yield text


def _remove_secrets(folder: Path) -> None:
    """The harness copies --model_args into its results file."""
    for path in folder.glob("results_*.json"):
        if RESULTS_NAME.fullmatch(path.name):
            results = read_json(path)
            results["config"] = without_secrets(results["config"])
            for config in results["configs"].values():
                config["metadata"] = without_secrets(config.get("metadata") or {})
            with writing(path) as file:
                json.dump(results, file, indent=2, ensure_ascii=False)
