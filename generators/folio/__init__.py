"""Fresh first-order stories, in the shape of the official FOLIO items."""

from lm_eval_tasks.generators import three_way
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio.arguments import draw_arguments
from lm_eval_tasks.generators.folio.vocabulary import GROUPS
from lm_eval_tasks.generators.folio.wording import about_group, about_person, some_or_all
from lm_eval_tasks.generators.levels import check_range
from lm_eval_tasks.generators.three_way import LANES, LETTERS, NAMES, Question

VERSION = 1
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


def program_budget(level: int) -> int:
    """New tokens for a program."""
    return 512 + 224 * level


def generate_problem(level: int, *, seed: int = 0, index: int = 0) -> Question:
    """Problem number `index` of those whose proof, whole or broken, needs `level` premises."""
    check_level(level)
    draws = Draws("folio", VERSION, seed, level, index)
    starts, premises, claim = draw_arguments(level - 1, draws)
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
    subject = subjects[three_way.lane_asked(label, opposite=opposite)]
    asked = ~claim if opposite else claim
    conclusion = some_or_all(subject, asked, draws) if grouped else about_person(subject, [asked])
    *lines, last = (f"{formula} ::: {text}" for text, formula in [*premises, conclusion])
    return {
        "id": f"folio-s{seed}-p{level}-{index}",
        "level": level,
        "context": " ".join(premise.text for premise in premises),
        "question": three_way.question_about(conclusion.text, "uncertain"),
        "options": three_way.options_with("uncertain"),
        "answer": LETTERS[label],
        "program": "\n".join(["Premises:", *lines, "Conclusion:", last]),
    }
