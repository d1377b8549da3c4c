"""Jinja's sandbox, with a limit on the work that filling in a template may take.

Every expression and every turn of a loop is counted, with the size of its value. An operation
whose result or effort can far exceed its operands, such as padding, is counted before it runs.
Work is counted and not timed, so a template is accepted or refused alike on every machine.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any

from jinja2 import StrictUndefined, Undefined, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedFormatter
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

MAX_LENGTH = 10_000_000
MAX_STEPS = 200_000
TOO_MUCH = f"a prompt has at most {MAX_LENGTH:,} characters, made in at most {MAX_STEPS:,} steps"
_STEP = 100
"""The number of characters whose copying counts as one step."""
_FILTER_FACTOR = 10
"""A filter may go through its text in Python, which is slower than copying it."""
_MAX_BITS = 4096
_COUNT = "counted work"  # with a space, so that no template can name this filter
_TEXT = (str, bytes)
_TAKE_A_WIDTH = {"center", "ljust", "rjust", "zfill", "batch", "slice", "round", "to_bytes"}
_REPEAT_AN_ARGUMENT = {"expandtabs", "translate", "tojson", "trim", "strip", "lstrip", "rstrip"}
_QUADRATIC = {"wordwrap", "urlize", "striptags", "pprint", "sum", "encode", "decode"}
_APPLY_PERCENT = {"%", "format", "odd", "even", "divisibleby"}
_PERCENT_FIELD = re.compile(r"%(?:\([^()]*\))?([-#+ \d.*(]*)")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, keep_trailing_newline=True, finalize=_printable)
        del self.filters["random"], self.globals["lipsum"]  # a run must be repeatable
        tables: list[dict[str, Any]] = [self.filters, self.tests]
        for table in tables:
            table |= {name: self._metered(name, f) for name, f in table.items()}
        # Asking for the context keeps Jinja from working out constants as it compiles.
        self.filters[_COUNT] = pass_context(lambda _, value: self._counted(value))
        self.reset()

    def reset(self) -> None:
        self._left = MAX_STEPS * _STEP

    def parse_counted(self, source: str) -> nodes.Template:
        tree: nodes.Template = _CountEverything().visit(self.parse(source))
        tree.set_environment(self)
        return tree

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise SecurityError(TOO_MUCH)

    def size(self, value: Any) -> int:
        """About its length in print. Each item is a step, as often as the value holds it."""
        total, waiting = 0, [value]
        self.spend(_STEP)
        while waiting:
            item = waiting.pop()
            total += len(item) if isinstance(item, _TEXT) else 1
            if isinstance(item, int) and item.bit_length() > _MAX_BITS:
                raise SecurityError(f"a number has at most {_MAX_BITS:,} bits")
            parts = _parts(item)
            self.spend(len(parts) * _STEP)
            waiting += parts
        return total

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%":
            self._spend_ahead("%", left, right if isinstance(right, tuple) else [right])
            return left % right
        a, b = (len(side) if isinstance(side, Collection) else side for side in (left, right))
        if operator == "**" or abs(a * b) > MAX_LENGTH:
            raise SecurityError(f"it has no **, and no product above {MAX_LENGTH:,}")
        return left * right

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(function, Undefined) and hasattr(function, "__self__"):
            name, subject = function.__name__, function.__self__
            if name == "join" and args:
                args = (list(args[0]), *args[1:])
                self._spend_ahead(name, args[0], [subject])
            else:
                named = (v for key, v in kwargs.items() if key not in ("_loop_vars", "_block_vars"))
                self._spend_ahead(name, subject, [*args, *named])
        return super().call(context, function, *args, **kwargs)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if (fill := super().wrap_str_format(value)) is None:
            return None

        def counted(*args: Any, **kwargs: Any) -> str:
            fields = args[0] if value.__name__ == "format_map" else kwargs
            _CountingFormatter(self).vformat(value.__self__, args, fields)
            return fill(*args, **kwargs)

        return counted

    def _counted(self, value: Any) -> Any:
        size = self.size(value)
        self.spend(size)
        return value

    def _metered(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Counted here too, as `map` and `select` call filters and tests with no expression."""
        at = int(hasattr(function, "jinja_pass_arg"))  # Jinja then passes an object of its own

        @wraps(function)
        def metered(*args: Any, **kwargs: Any) -> Any:
            subject, *rest = args[at:]
            if name in ("join", "sum"):
                subject = list(subject)
            self._spend_ahead(name, subject, [*rest, *kwargs.values()])
            result = function(*args[:at], subject, *rest, **kwargs)
            if name in ("map", "batch", "slice"):
                return (self._counted(item) for item in result)
            return result

        return metered

    def _spend_ahead(self, name: str, subject: Any, arguments: Sequence[Any]) -> None:
        size, sizes = self.size(subject), [self.size(argument) for argument in arguments]
        self.spend(size * _FILTER_FACTOR + sum(sizes))
        number = max((abs(a) for a in arguments if isinstance(a, int)), default=0)
        longest = max(sizes, default=0)
        if name in _TAKE_A_WIDTH:
            self.spend(number * _STEP)
        elif name in _REPEAT_AN_ARGUMENT:
            self.spend(size * max(number, longest))
        elif name in _QUADRATIC:
            self.spend(size * (size // 1000 + longest))
        elif name == "indent":
            self.spend((len(str(subject).splitlines()) + 1) * max(number, longest))
        elif name == "join":
            self.spend(len(subject) * longest)
        elif name == "replace":
            text = str(subject)  # named arguments come in any order, so try each as the old text
            places = (text.count(a) if isinstance(a, str) else size for a in arguments[:3])
            self.spend(max(places, default=0) * longest)
        elif name in _APPLY_PERCENT and not isinstance(subject, (int, float)):
            for spec in _PERCENT_FIELD.findall(str(subject)):
                if spec.startswith("("):
                    raise SecurityError("the name of a % field holds no brackets")
                self.spend(_STEP + longest + _widths(spec) + number * spec.count("*"))


class _CountingFormatter(SandboxedFormatter):
    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        self._sandbox = sandbox

    def format_field(self, value: Any, format_spec: str) -> Any:
        self._sandbox.spend(self._sandbox.size(value) + _widths(format_spec))
        return super().format_field(value, format_spec)


class _CountEverything(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.body.insert(0, nodes.ExprStmt(_count(nodes.Const(0)), lineno=node.lineno))
        elif isinstance(node, nodes.CallBlock):  # Jinja needs the call itself here
            node.call = node.call.node  # type: ignore[assignment]
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, (nodes.Slice, nodes.NSRef))
        return _count(node) if is_value and getattr(node, "ctx", "load") == "load" else node


def _printable(value: Any) -> Any:
    """These would print as an address in memory, which differs from run to run."""
    if isinstance(value, Iterator):
        raise SecurityError("it prints a sequence that is not joined: add a filter such as `join`")
    if callable(value) and not isinstance(value, Undefined):
        raise SecurityError("it prints a function that is not called: add `()`")
    return value


def _count(node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, _COUNT, [], [], None, None, lineno=node.lineno)


def _parts(value: Any) -> Collection[Any]:
    if isinstance(value, (*_TEXT, Undefined, Iterator)):
        return ()
    if isinstance(value, Namespace):
        value = value._Namespace__attrs
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    return value if isinstance(value, Collection) else ()


def _widths(spec: str) -> int:
    return sum(map(int, re.findall(r"\d+", spec)))
