"""Fresh first-order stories, in the shape of the official FOLIO items."""

from collections.abc import Sequence
from typing import Any, cast

from lm_eval_tasks.generators import three_way
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio.arguments import Inference, draw_arguments
from lm_eval_tasks.generators.folio.invalid import draw_tempting_arguments
from lm_eval_tasks.generators.folio.vocabulary import GROUPS
from lm_eval_tasks.generators.folio.wording import (
    Literal,
    Statement,
    about_group,
    about_person,
    some_or_all,
)
from lm_eval_tasks.generators.levels import LATEST, check_generator, check_range
from lm_eval_tasks.generators.three_way import LANES, LETTERS, NAMES, Question

VERSION = LATEST
LEVELS = (2, 3, 5, 8, 12, 20, 30)
COUNT = 30
MAX_LEVEL = 50

GROUP_SHARE = 1 / 3
"""Of stories above the lowest level whose subjects are groups, and not people with names."""


def check_level(level: int) -> None:
    check_range(level, 2, MAX_LEVEL, "the premises that the proof needs")


def token_budget(level: int) -> int:
    """New tokens for a worked solution."""
    return 1024 + 192 * level


def program_budget(level: int, generator: int = VERSION) -> int:
    """New tokens for a program."""
    return 512 + 224 * level + (0 if generator == 1 else 384 * min(level, 12) + 96 * level)


def generate_problem(
    level: int, *, seed: int = 0, index: int = 0, generator: int = VERSION
) -> Question:
    """Problem number `index` of those whose proof, whole or broken, needs `level` premises."""
    check_level(level)
    check_generator(generator)
    draws = Draws("folio", generator, seed, level, index)
    draw = draw_arguments if generator == 1 else draw_tempting_arguments
    starts, premises, claim, proofs = draw(level - 1, draws)
    grouped = level > 2 and draws.unit() < GROUP_SHARE
    subjects = draws.sample(GROUPS if grouped else NAMES, len(LANES))
    for subject, own in zip(subjects, starts, strict=True):
        # Each subject is described in the same words, so only the signs say which argument applies.
        known = draws.shuffled([start if start == own else ~start for start in starts])
        premises.append(
            about_group(subject, known, draws) if grouped else about_person(subject, known)
        )
    premises = draws.shuffled(premises)

    label = three_way.label_of("folio", LEVELS, level, seed, index)
    opposite = draws.coin()
    subject = subjects[lane := three_way.lane_asked(label, opposite=opposite)]
    asked = ~claim if opposite else claim
    conclusion = some_or_all(subject, asked, draws) if grouped else about_person(subject, [asked])
    problem = cast(
        Question,
        {"id": f"folio-s{seed}-p{level}-{index}", "level": level}
        | posed(premises, conclusion, label),
    )
    if proofs:
        problem["reasoning_trace"] = _trace(
            subject, grouped, starts[lane], proofs[lane], claim, label
        )
    return problem


def posed(premises: Sequence[Statement], conclusion: Statement, label: int) -> dict[str, Any]:
    *lines, last = (f"{formula} ::: {text}" for text, formula in [*premises, conclusion])
    return {
        "context": " ".join(premise.text for premise in premises),
        "question": three_way.question_about(conclusion.text, "uncertain"),
        "options": three_way.options_with("uncertain"),
        "answer": LETTERS[label],
        "program": "\n".join(["Premises:", *lines, "Conclusion:", last]),
    }


def _trace(
    subject: str,
    grouped: bool,
    start: Literal,
    proof: Sequence[Inference],
    claim: Literal,
    label: int,
) -> str:
    it = f"this {subject}" if grouped else subject
    lines = [f"We are told that {it} {start.text}."]
    if grouped:
        lines.insert(0, f"There is at least one {subject}. Take any one.")
    for number, (premises, reason, end) in enumerate(proof, 1):
        quoted = " ".join(f'"{premise.text}"' for premise in premises)
        why = reason.format(it=it, end=end.text)
        words = [quoted, why, f"{'Hence' if reason else 'So'} {it} {end.text}."]
        lines.append(f"Step {number}: {' '.join(filter(None, words))}")
    verdict = ("true", "false", "uncertain")[label]
    if label == three_way.UNDECIDED:
        lines.append(f"The premises do not settle whether {it} {claim.singular}.")
    elif grouped:
        lines.append(f"That holds for every {subject}.")
    lines[-1] += f" So the statement is {verdict}."
    return "\n".join([*lines, f"The correct option is: {LETTERS[label]}"])
