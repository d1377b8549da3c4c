"""A user's prompt, as a Jinja template. It can come from a results file, so it is sandboxed."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError, meta
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from lm_eval_tasks.benchmarks.custom.problems import gives_answer_away
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.textfiles import read_text

MAX_LENGTH = 10_000_000
ANSWER_TEMPLATE = "answer_template"
"""A field that shows the form of an answer, and not the answer."""


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, keep_trailing_newline=True)
        del self.filters["random"], self.globals["lipsum"]  # a run must be repeatable

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        a, b = (len(side) if isinstance(side, Collection) else side for side in (left, right))
        if operator == "**" or abs(a * b) > MAX_LENGTH:
            raise SecurityError(f"it has no **, and no product above {MAX_LENGTH:,}")
        return left * right


class Template:
    def __init__(self, given: str, gold: Collection[str]) -> None:
        """`given` is the template, or the name of a file that holds it."""
        self.source = given if "{{" in given or "{%" in given else _from_file(given)
        sandbox = _Sandbox()
        try:
            names = meta.find_undeclared_variables(sandbox.parse(self.source))
            self._template = sandbox.from_string(self.source)
        except TemplateSyntaxError as error:
            raise _refusal(f"line {error.lineno} is not valid Jinja: {error.message}") from None
        except (RecursionError, SyntaxError):
            raise _refusal("it is nested too deeply") from None
        for name in sorted(names - {ANSWER_TEMPLATE}):
            if name in gold or gives_answer_away(name):
                raise _refusal(f"{name} would give the answer away, so a prompt cannot use it")
        if not names:
            raise _refusal("it uses no field of the problem, which is written as {{ question }}")

    def render(self, fields: Mapping[str, Any]) -> str:
        pieces, length = [], 0
        try:
            for piece in self._template.generate(fields):
                pieces.append(piece)
                if (length := length + len(piece)) > MAX_LENGTH:
                    raise SecurityError(f"a prompt has at most {MAX_LENGTH:,} characters")
        except UndefinedError as error:
            raise _refusal(f"{error}; problem {fields['id']} has {', '.join(fields)}") from None
        except SecurityError as error:
            raise _refusal(f"the sandbox refuses it: {error}") from None
        except Exception as error:  # noqa: BLE001 (a template's expressions can raise anything)
            raise _refusal(f"it fails on problem {fields['id']}: {error!r}") from None
        if not (text := "".join(pieces)).strip():
            raise _refusal(f"it is blank for problem {fields['id']}")
        return text


def _from_file(name: str) -> str:
    try:
        return read_text(Path(name).expanduser()).removesuffix("\n")
    except (OSError, ValueError, RuntimeError):
        raise _refusal(
            f"{name[:60]!r} is neither a file that can be read nor a template, in which a field "
            "is written as {{ question }}"
        ) from None


def _refusal(why: str) -> LogicError:
    return LogicError(f"setting 'prompt': {why}")
