"""Published labels that are wrong, each with its source. A test checks every one by brute force."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lm_eval_tasks.scorers.grades import Metric, Share

ACC_CORRECTED = Metric("acc_corrected", pooled=True)

_SEARCH = "exhaustive search over a model-written encoding"
_PULL_REQUEST = "pull request 4 of zhongwanjun/AR-LSAT, by zyni2001"


class Erratum(NamedTuple):
    published: str
    corrected: str | None
    """None if the problem cannot be answered."""
    source: str


ERRATA: Mapping[str, Erratum] = {
    "ar_lsat_201306_2-G_1_4": Erratum("D", "C", _SEARCH),
    "ar_lsat_201506_4-G_1_3": Erratum("E", "A", _SEARCH),
    "ar_lsat_201310_3-G_3_14": Erratum("D", "C", _PULL_REQUEST),
    # It asks about cookbooks, under a scenario about a gallery's shifts.
    "ar_lsat_201510_3-G_3_19": Erratum("E", None, _PULL_REQUEST),
    "ar_lsat_201612_3-G_1_3": Erratum("B", "D", _PULL_REQUEST),
    "ar_lsat_201612_3-G_1_4": Erratum("A", "E", _PULL_REQUEST),
    "ar_lsat_201612_3-G_1_5": Erratum("E", "B", _PULL_REQUEST),
    "ar_lsat_201612_3-G_2_6": Erratum("C", "D", _PULL_REQUEST),
    "ar_lsat_201612_3-G_2_8": Erratum("A", "B", _PULL_REQUEST),
    "ar_lsat_201612_3-G_3_12": Erratum("C", "A", _PULL_REQUEST),
    "ar_lsat_201612_3-G_3_17": Erratum("D", "E", _PULL_REQUEST),
}


def corrected_answer(problem: Mapping[str, Any]) -> str | None:
    """The right letter, or None if no option can be right.

    A problem whose label is not the published one has been edited, and is left as it is.
    """
    label: str = problem["answer"]
    erratum = ERRATA.get(problem.get("id", ""))
    return erratum.corrected if erratum and erratum.published == label else label


def corrected_score(problem: Mapping[str, Any], letter: str | None) -> Share:
    """A reply's part in `acc_corrected`, which leaves out a problem that cannot be answered."""
    right = corrected_answer(problem)
    return Share.when(right is not None, letter == right)
