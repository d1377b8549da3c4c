"""Parse one statement with a lark grammar, and say in plain words what is wrong with it."""

from dataclasses import is_dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from lark import Lark, Transformer, UnexpectedCharacters, UnexpectedToken

from lm_eval_tasks.solvers.programs.limits import CUT, MAX_DEPTH, MAX_LINE
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

T = TypeVar("T")


class Parser(Generic[T]):
    """The tree is built without recursion, and is then known to be shallow enough for it."""

    def __init__(self, grammar: str, builder: Transformer[Any, T], hint: str) -> None:
        self._grammar = grammar
        self._builder = builder
        self._hint = hint
        # A line is parsed to find the program and again to solve it, and a refined program keeps
        # most of its lines.
        self._parse = lru_cache(maxsize=8192)(self._tree_or_fault)

    @cached_property
    def _lark(self) -> Any:
        grammar = self._grammar + "\n%ignore /\\s+/"
        return Lark(grammar, parser="lalr", transformer=self._builder, maybe_placeholders=False)

    def __call__(self, line: Line) -> T:
        tree = self._parse(line.code)
        if isinstance(tree, NoVerdict):
            raise tree.at(line)
        return tree

    def attempt(self, code: str) -> T | None:
        """The tree, or None if the text is no statement."""
        tree = self._parse(code)
        return None if isinstance(tree, NoVerdict) else tree

    def _tree_or_fault(self, code: str) -> T | NoVerdict:
        if code.endswith(CUT):
            return NoVerdict("limit reached", f"a line is over {MAX_LINE} characters long.")
        try:
            tree: T = self._lark.parse(code)
            if len(code) > MAX_DEPTH:
                check_depth(tree)
        except (UnexpectedCharacters, UnexpectedToken) as error:
            return NoVerdict("syntax", self._explain(code, error))
        except NoVerdict as fault:
            return NoVerdict(fault.reason, fault.why)  # without the traceback's frames
        return tree

    def _explain(self, code: str, error: UnexpectedCharacters | UnexpectedToken) -> str:
        for left, right in ("()", "[]"):
            opened, closed = code.count(left), code.count(right)
            if opened != closed:
                return (
                    f"unbalanced brackets: the line has {opened} `{left}` and {closed} `{right}`."
                )
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            return f"the line ends too early. {self._hint}"
        start = error.pos_in_stream or 0
        return f"cannot read `{code[start : start + 20]}` at column {start + 1}. {self._hint}"


def too_deep() -> NoVerdict:
    return NoVerdict("limit reached", f"nesting is over {MAX_DEPTH} levels deep.")


def check_depth(tree: object) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, tuple):
            pending += [(child, depth) for child in node]
        elif is_dataclass(node):
            if depth == MAX_DEPTH:
                raise too_deep()
            pending += [(child, depth + 1) for child in vars(node).values()]
