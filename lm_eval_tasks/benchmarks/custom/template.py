"""A user's prompt, as a Jinja template. It can come from a results file, so it is sandboxed."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from jinja2 import TemplateSyntaxError, UndefinedError, meta
from jinja2.exceptions import SecurityError

from lm_eval_tasks.benchmarks.custom.gold import gives_answer_away
from lm_eval_tasks.benchmarks.custom.sandbox import MAX_LENGTH, TOO_MUCH, Sandbox
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.textfiles import read_text

ANSWER_TEMPLATE = "answer_template"
"""A field that shows the form of an answer, and not the answer."""


class Template:
    def __init__(self, given: str, gold: Collection[str]) -> None:
        """`given` is the template, or the name of a file that holds it."""
        self.source = given if "{{" in given or "{%" in given else _from_file(given)
        self._sandbox = Sandbox()
        try:
            tree = self._sandbox.parse_counted(self.source)
            names = meta.find_undeclared_variables(tree)
            self._template = self._sandbox.from_string(tree)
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
        self._sandbox.reset()
        try:
            for piece in self._template.generate(fields):
                pieces.append(piece)
                if (length := length + len(piece)) > MAX_LENGTH:
                    raise SecurityError(TOO_MUCH)
        except UndefinedError as error:
            shown = ", ".join(f for f in fields if f == ANSWER_TEMPLATE or not gives_answer_away(f))
            raise _refusal(f"{error}; problem {fields['id']} has {shown}") from None
        except SecurityError as error:
            raise _refusal(f"the sandbox refuses it: {error}") from None
        except RecursionError:
            raise _refusal("it calls itself too deeply") from None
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
