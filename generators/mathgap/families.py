"""The paper's five families and the mixed one, the settings beyond its grid, and their limits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.mathgap.forms import Step
from lm_eval_tasks.generators.mathgap.trees import Builder, nonlinear_width

Order = Literal["canonical", "shuffled"]
Regime = Literal["primitive", "range", "iid"]

MAX_LINEAR_DEPTH = 1000
MAX_WIDTH = 1000
MAX_STEPS = 1000
MAX_NONLINEAR_DEPTH = 12
MAX_DISTRACTORS = 100
MAX_NUMBER = 10**9
MAX_SHOTS = 100
MOVED_DEPTH = 5

PAPER_TOKENS = 4096
TOKENS_PER_SENTENCE = 64
MIXED_SENTENCES = 32
"""Those that the paper's budget has room for, in a problem outside its families."""
# A fact and its step write four numbers, and many tokenizers spend a token on each digit.
TOKENS_PER_DIGIT = 4


@dataclass(frozen=True)
class Style:
    order: Order = "canonical"
    distractors: int = 0
    numbers: tuple[int, int] = (2, 20)


PAPER_STYLE = Style()


@dataclass(frozen=True)
class Family:
    measure: Literal["depth", "width", "distance", "steps"]
    """What a level counts."""
    levels: tuple[int, ...]
    """The default ones: for the paper's families, its test levels."""
    allowed: range
    range_levels: tuple[int, ...]
    """The levels of the range regime's examples."""
    shots: int
    build: Callable[[Builder, int], Step] | None
    """None for the mixed family, whose problems have several trees."""
    primitive: Callable[[Builder], Step] | None
    width: Callable[[int], int]
    """The most facts that a problem of a level has."""
    shuffles: bool = True
    """False where the order carries meaning, so that `order="shuffled"` leaves it alone."""
    count: int = 400
    """Problems per level, by default."""


FAMILIES = {
    "comparison": Family(
        measure="depth",
        levels=(6, 7, 8, 9, 10),
        allowed=range(1, MAX_LINEAR_DEPTH + 1),
        range_levels=(1, 2, 3, 4, 5),
        shots=12,
        build=Builder.comparisons,
        primitive=lambda builder: builder.comparisons(1),
        width=lambda depth: depth + 1,
    ),
    "transfer": Family(
        measure="depth",
        levels=(6, 7, 8, 9, 10),
        allowed=range(1, MAX_LINEAR_DEPTH + 1),
        range_levels=(1, 2, 3, 4, 5),
        shots=12,
        build=Builder.transfers,
        primitive=lambda builder: builder.transfers(1),
        width=lambda depth: depth + 1,
        shuffles=False,
    ),
    "partwhole": Family(
        measure="width",
        levels=(7, 8, 9, 10, 11),
        allowed=range(2, MAX_WIDTH + 1),
        range_levels=(2, 3, 4, 5, 6),
        shots=12,
        build=Builder.part_whole,
        primitive=lambda builder: builder.part_whole(2),
        width=lambda width: width,
    ),
    "nonlinear": Family(
        measure="depth",
        levels=(3, 4, 5, 6),
        allowed=range(1, MAX_NONLINEAR_DEPTH + 1),
        range_levels=(1, 2),
        shots=5,
        build=Builder.nonlinear,
        primitive=Builder.one_comp_eq,
        width=nonlinear_width,
    ),
    "moved": Family(
        measure="distance",
        levels=(1, 2, 3, 4, 5),
        allowed=range(MOVED_DEPTH + 1),
        range_levels=(1, 2, 3, 4, 5),
        shots=12,
        build=lambda builder, _: builder.comparisons(MOVED_DEPTH),
        primitive=None,
        width=lambda _: MOVED_DEPTH + 1,
        shuffles=False,
    ),
}
"""The paper's."""
MIXED = Family(
    measure="steps",
    levels=(2, 4, 10, 25, 60),
    allowed=range(1, MAX_STEPS + 1),
    range_levels=(),
    shots=0,
    build=None,
    primitive=None,
    width=lambda steps: 3 * steps + 1,
    shuffles=False,
    count=40,
)
ALL_FAMILIES = {**FAMILIES, "mixed": MIXED}


def family_named(name: str) -> Family:
    if name not in ALL_FAMILIES:
        raise LogicError(f"family: {name!r} is not one of {', '.join(ALL_FAMILIES)}")
    return ALL_FAMILIES[name]


def check_request(family: str, levels: Iterable[int], style: Style) -> None:
    """Refuse what cannot be generated, naming the setting and its limit."""
    spec, levels = family_named(family), tuple(levels)
    if not levels or len(set(levels)) < len(levels):
        raise LogicError(f"levels: give at least one level and none twice, not {list(levels)}")
    measure = "number of steps" if spec is MIXED else spec.measure
    for level in levels:
        if not _within(level, spec.allowed[0], spec.allowed[-1]):
            raise LogicError(
                f"levels: the {measure} of a {family} problem is a whole number from "
                f"{spec.allowed[0]} to {spec.allowed[-1]}, not {level!r}"
            )
    if style.order not in get_args(Order):
        raise LogicError(f"order: {style.order!r} is neither 'canonical' nor 'shuffled'")
    if not _within(style.distractors, 0, MAX_DISTRACTORS):
        raise LogicError(f"distractors: {style.distractors!r} is outside 0 to {MAX_DISTRACTORS}")
    if not (
        len(style.numbers) == 2
        and all(_within(number, 1, MAX_NUMBER) for number in style.numbers)
        and style.numbers[0] < style.numbers[1]
    ):
        raise LogicError(
            f"numbers: give whole numbers [low, high] with 1 <= low < high <= {MAX_NUMBER}, "
            f"not {list(style.numbers)}"
        )


def check_examples(family: str, regime: str, shots: int) -> None:
    """Refuse a prompt regime that a family lacks, or that `shots` examples cannot fill."""
    spec = family_named(family)
    if spec is MIXED:
        raise LogicError("mixed is zero-shot: only the paper's families have regimes of examples")
    if regime not in get_args(Regime):
        raise LogicError(f"regime: {regime!r} is not one of {', '.join(get_args(Regime))}")
    if not _within(shots, 0, MAX_SHOTS):
        raise LogicError(f"num_fewshot: {shots!r} is outside 0 to {MAX_SHOTS}")
    if regime == "primitive" and spec.primitive is None:
        raise LogicError(
            f"{family} has no primitive regime: a one-step example cannot show a fact moved "
            "across a proof"
        )
    needed = len(range_levels(spec, spec.levels[0]))
    if regime == "range" and 0 < shots < needed:
        raise LogicError(
            f"num_fewshot: the range regime of {family} shows each of {needed} levels at least "
            f"once, so it takes 0 or at least {needed} examples, not {shots}"
        )


def range_levels(spec: Family, level: int) -> list[int]:
    """The levels that the range regime shows before a problem of `level`."""
    return [other for other in spec.range_levels if spec.measure != "distance" or other != level]


def budget_of_text(problem: str) -> int:
    """For a problem of no family. A multiple of the paper's, so that requests form batches."""
    return PAPER_TOKENS * (1 + TOKENS_PER_SENTENCE * problem.count(". ") // PAPER_TOKENS)


def token_budget(family: str, level: int, style: Style = PAPER_STYLE) -> int:
    """The paper's budget, plus room for every sentence and digit beyond the family's grid."""
    check_request(family, [level], style)
    spec = ALL_FAMILIES[family]
    sentences = spec.width(level) + style.distractors
    covered = MIXED_SENTENCES if spec is MIXED else spec.width(spec.levels[-1])
    more_sentences = max(0, sentences - covered)
    more_digits = max(0, len(str(style.numbers[1])) - len(str(PAPER_STYLE.numbers[1])))
    return (
        PAPER_TOKENS
        + TOKENS_PER_SENTENCE * more_sentences
        + TOKENS_PER_DIGIT * more_digits * sentences
    )


def _within(value: object, low: int, high: int) -> bool:
    # 6.0 and True compare like whole numbers, but would name other streams of draws.
    return type(value) is int and low <= value <= high
