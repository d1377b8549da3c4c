"""A comparison as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lm_eval_tasks import __version__
from lm_eval_tasks.benchmarks.grids import GridBenchmark
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.methods.best_of_n import BestOfN
from lm_eval_tasks.methods.logic_lm import LogicLM
from lm_eval_tasks.reports import drawing, mathgap_figures, method_figures, published, tables
from lm_eval_tasks.reports.comparison import Comparison, TaskComparison
from lm_eval_tasks.reports.conflicts import Conflicts
from lm_eval_tasks.reports.drawing import Picture, Styles
from lm_eval_tasks.reports.failures import failures
from lm_eval_tasks.reports.score_figures import score_figures
from lm_eval_tasks.reports.zebra_figures import zebra_figures

MAX_BYTES = 9_000_000
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class _Shown(NamedTuple):
    failed: int
    fragments: Sequence[Markup]


def as_html(comparison: Comparison) -> str:
    styles = drawing.styles_for([run.label for run in comparison.runs])
    conflicts, tasks = Conflicts(), comparison.tasks
    with drawing.house_style():
        pictures = {t.name: list(_pictures(t, comparison, styles, conflicts)) for t in tasks}
        mathgap = list(mathgap_figures.by_level_and_regime(tasks, styles))
    content = {
        "comparison": comparison,
        "version": __version__,
        "styles": styles,
        "pictures": pictures,
        "mathgap": mathgap,
        "tables": tables,
        "published": published,
    }
    room = MAX_BYTES - len(_render("page.html", shown={}, **content).encode())
    return _render("page.html", shown=_failures_within(room, tasks), **content)


def _pictures(
    task: TaskComparison, comparison: Comparison, styles: Styles, conflicts: Conflicts
) -> Iterator[Picture]:
    yield from score_figures(task, comparison.runs, styles)
    method = task.saved.method
    if isinstance(method, BestOfN):
        yield method_figures.best_of_n(task, styles)
    if isinstance(method, LogicLM):
        yield method_figures.by_round(task, styles)
    if isinstance(method.benchmark, GridBenchmark):
        yield from zebra_figures(task, styles, conflicts)
    if isinstance(method.benchmark, MathGap) and not task.parts:
        yield mathgap_figures.length_by_level(task, styles)


def _failures_within(room: int, tasks: Sequence[TaskComparison]) -> Mapping[str, dict[str, _Shown]]:
    """Each run of each task gets an equal share of the bytes that are left when its turn comes."""
    lists = [(task, label) for task in tasks if not task.parts for label in task.runs]
    shown: dict[str, dict[str, _Shown]] = {}
    for at, (task, label) in enumerate(lists):
        floor, fragments = room - room // (len(lists) - at), []
        for failure in failures(task.runs[label]):
            fragment = _render("failure.html", failure=failure)
            if room - (size := len(fragment.encode())) >= floor:
                fragments.append(Markup(fragment))
                room -= size
        failed = len(task.problems) - task.outcomes[label]["right"]
        shown.setdefault(task.name, {})[label] = _Shown(failed, fragments)
    return shown


def _render(template: str, **content: Any) -> str:
    text = _TEMPLATES.get_template(template).render(content)
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)
