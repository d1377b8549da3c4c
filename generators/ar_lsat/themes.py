"""What games are about."""

from dataclasses import dataclass
from itertools import groupby

from lm_eval_tasks.generators.ar_lsat.games import Kind
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.vocabulary import FIRST_NAMES


@dataclass(frozen=True)
class Theme:
    opening: str
    """Goes before "seven applicants"."""
    person: str
    done: str
    """Follows "Ada is", and in an assignment ends with its preposition."""
    group: str = ""
    groups: tuple[str, ...] = ()
    """The word after "the" is a group's name in a program."""


THEMES: dict[Kind, tuple[Theme, ...]] = {
    "ordering": (
        Theme("A hiring panel is meeting", "applicant", "interviewed"),
        Theme("A portrait studio has booked", "client", "photographed"),
        Theme("An eye clinic is expecting", "patient", "examined"),
        Theme("A choir director has called in", "singer", "auditioned"),
        Theme("An awards dinner honors", "author", "introduced"),
        Theme("An inquiry has summoned", "expert", "questioned"),
        Theme("A bakery's only cashier has", "customer", "served"),
        Theme("A tailor has appointments with", "actor", "measured"),
    ),
    "assignment": (
        Theme(
            "A newspaper has hired",
            "reporter",
            "posted to",
            "bureau",
            ("the Cairo bureau", "the Lima bureau", "the Oslo bureau", "the Seoul bureau"),
        ),
        Theme(
            "A museum is training",
            "guide",
            "assigned to",
            "wing",
            ("the east wing", "the north wing", "the south wing", "the west wing"),
        ),
        Theme(
            "A botanical garden has taken on",
            "volunteer",
            "sent to",
            "area",
            ("the greenhouse", "the meadow", "the orchard", "the pond"),
        ),
        Theme(
            "A summer school has enrolled",
            "student",
            "placed in",
            "workshop",
            ("the drama workshop", "the film workshop", "the music workshop", "the radio workshop"),
        ),
        Theme(
            "A town council has",
            "member",
            "appointed to",
            "committee",
            (
                "the budget committee",
                "the housing committee",
                "the parks committee",
                "the roads committee",
            ),
        ),
        Theme(
            "A rowing club is coaching",
            "beginner",
            "seated in",
            "boat",
            ("the blue boat", "the green boat", "the red boat", "the white boat"),
        ),
    ),
    "selection": (
        Theme("An expedition leader is considering", "climber", "selected"),
        Theme("A festival is deciding among", "poet", "invited"),
        Theme("A restaurant has heard from", "cook", "hired"),
        Theme("A prize jury is discussing", "architect", "shortlisted"),
        Theme("A bank is reviewing", "clerk", "promoted"),
        Theme("A conservatory has heard", "pianist", "admitted"),
        Theme("A foundation has proposals from", "scientist", "funded"),
    ),
}
_BY_INITIAL = [list(names) for _, names in groupby(FIRST_NAMES, key=lambda name: name[0])]


def draw_names(draws: Draws, people: int) -> list[str]:
    """In alphabetical order and with different initials, so that a solver can abbreviate them."""
    return sorted(draws.pick(names) for names in draws.sample(_BY_INITIAL, people))
