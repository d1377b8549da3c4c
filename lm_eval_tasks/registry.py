"""The names under which benchmarks and methods are found: ours, and those of installed packages.

Results files store these names, so they stay when a module moves. A file can come from anyone, so
a name selects only what is listed here or declared as an entry point.
"""

import inspect
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal

from lm_eval_tasks.errors import LogicError

Kind = Literal["benchmark", "method"]
_OURS: dict[Kind, dict[str, str]] = {
    "benchmark": {
        "zebralogic": "zebra.official:ZebraLogic",
        "zebralogic_generated": "zebra.generated:GeneratedZebra",
        "zebralogic_mc": "zebra.choices:ZebraLogicChoices",
        "zebralogic_twins": "zebra.twins:ZebraTwins",
        "mathgap": "mathgap:MathGap",
        "questions": "questions.published:Questions",
        "questions_generated": "questions.generated:GeneratedQuestions",
        "fallacies": "questions.fallacies:Fallacies",
        "proofwriter_twins": "questions.twins:ProofWriterTwins",
    },
    "method": {
        "single_turn": "single_turn:SingleTurn",
        "loglikelihood": "loglikelihood:Loglikelihood",
        "best_of_n": "best_of_n:BestOfN",
        "self_verify": "verification:SelfVerify",
        "oracle_verify": "verification:OracleVerify",
        "checker_feedback": "verification:CheckerFeedback",
        "logic_lm": "logic_lm:LogicLM",
        "logic_lm_pp": "logic_lm_pp:LogicLMPlusPlus",
        "frontier": "frontier:FrontierSearch",
        "twins": "twins:Twins",
    },
}


def names(kind: Kind) -> list[str]:
    """Ours first."""
    return [*_OURS[kind], *packaged(kind)]


def packaged(kind: Kind) -> list[str]:
    return sorted(entry_points(group=_group(kind)).names - _OURS[kind].keys())


def find(kind: Kind, name: object) -> Any:
    """The class of that name."""
    if ours := _OURS[kind].get(str(name)):
        return resolve_name(f"lm_eval_tasks.{kind}s.{ours}")
    points = {point.value: point for point in entry_points(group=_group(kind), name=str(name))}
    if not points:
        raise LogicError(
            f"there is no {kind} named {name!r}: neither lm-eval-logic nor an installed package "
            f"with the entry-point group {_group(kind)} has one"
        )
    if len(points) > 1:
        raise LogicError(f"several packages have a {kind} named {name!r}: {', '.join(points)}")
    ((source, point),) = points.items()
    try:
        found = point.load()
    except (ImportError, AttributeError) as error:
        raise LogicError(f"the {kind} {name} cannot be loaded from {source}: {error}") from None
    found = getattr(found, kind.upper(), found) if inspect.ismodule(found) else found
    base = resolve_name(f"lm_eval_tasks.{kind}s.base:{kind.capitalize()}")
    if not (isinstance(found, type) and issubclass(found, base)):
        raise LogicError(f"the {kind} {name}, {source}, is not a subclass of {base.__name__}")
    return found


def _group(kind: Kind) -> str:
    return f"lm_eval_logic.{kind}s"
