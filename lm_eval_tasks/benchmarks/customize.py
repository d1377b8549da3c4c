"""Put a user's problems or prompt in the place of a benchmark's.

The benchmark keeps its class, and so the abilities that methods ask for. Only the methods of this
one instance are replaced, since packages define and call `problems`, `digest` and `prompt` by name.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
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


class CustomOptions(FileOptions):
    prompt: options.Text | None = None


def customized(build: Callable[[Settings], Benchmark], settings: Settings) -> Benchmark:
    custom = settings.of(CustomOptions)
    benchmark = build(Settings(**_not_choosing(settings.given)) if custom.problems else settings)
    if custom.problems:
        _use_problems(benchmark, settings.of(FileOptions))
    if custom.prompt:
        _use_prompt(benchmark, custom.prompt)
    return benchmark


def _use_problems(benchmark: Benchmark, source: FileOptions) -> None:
    """The file is read only for `problems` and `digest`, so a run is scored again without it."""
    shape = benchmark.accept_own_problems()
    in_force = _not_choosing(benchmark.settings_in_force()) | source.model_dump(exclude_none=True)

    @cache
    def problems() -> Sequence[Problem]:
        return read_problems(source, shape)

    vars(benchmark).update(
        problems=problems, digest=lambda: digest_of(problems()), settings_in_force=in_force.copy
    )
    benchmark.labels = (*benchmark.labels, "own problems")
    benchmark.caveats, benchmark.shallow_rule = (), None  # they hold for the built-in problems


def _use_prompt(benchmark: Benchmark, source: str) -> None:
    from lm_eval_tasks.benchmarks.custom.template import Template  # few runs need Jinja

    template, usual_prompt = Template(source, benchmark.gold), benchmark.prompt
    # The template's text is recorded, as its file may be gone when the run is scored again.
    in_force = benchmark.settings_in_force() | {"prompt": template.source}

    def prompt(problem: Problem) -> Prompt:
        if (usual := usual_prompt(problem)).examples:
            raise LogicError(
                "setting 'prompt': this task's examples are laid out in its own prompt. Use the "
                "zero-shot task, and write examples into the template"
            )
        fields = dict(benchmark.prompt_fields(problem))
        text = template.render(fields.pop(OTHER, {}) | fields)
        # A stop string ends an example of the usual prompt. In another it could cut an answer.
        return replace(usual, text=text, stop=tuple(s for s in usual.stop if s.strip() in text))

    vars(benchmark).update(prompt=prompt, settings_in_force=in_force.copy)
    benchmark.labels = (*benchmark.labels, "own prompt")


def _not_choosing(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _CHOOSE_PROBLEMS}
