"""Put a user's problems or prompt in the place of a benchmark's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.custom.problems import OTHER
from lm_eval_tasks.benchmarks.custom.source import FileOptions, read_problems
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.settings import Settings

_CHOOSE_PROBLEMS = {"seed", "count", "sizes", "levels", "split", "order", "distractors", "numbers"}


class OwnOptions(FileOptions):
    prompt: options.Text | None = None


def with_own_parts(benchmark: type[Benchmark], settings: Settings) -> type[Benchmark]:
    """A subclass, so that it keeps the abilities that methods ask for."""
    own = settings.of(OwnOptions)
    parts = [part for part, on in ((OwnPrompt, own.prompt), (OwnProblems, own.problems)) if on]
    return type(benchmark.__name__, (*parts, benchmark), {}) if parts else benchmark


class OwnProblems(Benchmark):
    """The file is read only for `problems` and `digest`, so a run is scored again without it."""

    def __init__(self, settings: Settings, **recipe: Any) -> None:
        kept = {key: value for key, value in settings.given.items() if key not in _CHOOSE_PROBLEMS}
        super().__init__(Settings(**kept), **recipe)
        self._file = settings.of(FileOptions)
        self._shape = self.accept_own_problems()
        self.labels = (*self.labels, "own problems")
        self.caveats, self.shallow_rule = (), None  # they hold only for the built-in problems

    def settings_in_force(self) -> dict[str, Any]:
        theirs = super().settings_in_force().items()
        return {
            **{key: value for key, value in theirs if key not in _CHOOSE_PROBLEMS},
            **self._file.model_dump(exclude_none=True),
        }

    def problems(self) -> Sequence[Problem]:
        return self._problems

    def digest(self) -> str:
        return digest_of(self._problems)

    @cached_property
    def _problems(self) -> Sequence[Problem]:
        return read_problems(self._file, self._shape)


class OwnPrompt(Benchmark):
    def __init__(self, settings: Settings, **recipe: Any) -> None:
        from lm_eval_tasks.benchmarks.custom.template import Template  # few runs need Jinja

        super().__init__(settings, **recipe)
        self._own_template = Template(str(settings.of(OwnOptions).prompt), self.gold)
        self.labels = (*self.labels, "own prompt")

    def settings_in_force(self) -> dict[str, Any]:
        """With the template's text, as its file may be gone when the run is scored again."""
        return super().settings_in_force() | {"prompt": self._own_template.source}

    def prompt(self, problem: Problem) -> Prompt:
        usual: Prompt = super().prompt(problem)  # type: ignore[safe-super]
        if usual.examples:
            raise LogicError(
                "setting 'prompt': this task's examples are laid out in its own prompt. Use the "
                "zero-shot task, and write examples into the template"
            )
        fields = dict(self.prompt_fields(problem))
        text = self._own_template.render(fields.pop(OTHER, {}) | fields)
        # A stop string ends an example of the usual prompt. In another it could cut an answer.
        return replace(usual, text=text, stop=tuple(s for s in usual.stop if s.strip() in text))
