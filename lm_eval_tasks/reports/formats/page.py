"""A comparison as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lm_eval_tasks import __version__
from lm_eval_tasks.progress import progress
from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.difficulty import difficulty_figures, difficulty_notes, heat_maps
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.reports.figures.methods import method_figures
from lm_eval_tasks.reports.figures.scores import overall_figures, score_figures
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.efforts import Efforts
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.sections import published, summary, task_tables
from lm_eval_tasks.reports.sections.failures import failures
from lm_eval_tasks.reports.tables import Table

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


class _Details(NamedTuple):
    task: TaskComparison
    pictures: Sequence[Picture]
    heat_maps: Sequence[Table]
    tables: Sequence[Table]
    notes: Sequence[str]


def as_html(comparison: Comparison) -> str:
    labels = dict.fromkeys([*comparison.overall.scores, *(run.label for run in comparison.runs)])
    styles, efforts = drawing.styles_for(list(labels)), Efforts()
    with drawing.house_style():
        content = {
            "comparison": comparison,
            "version": __version__,
            "styles": styles,
            "summary": summary,
            "task_tables": task_tables,
            "details": [
                _details(task, comparison, styles, efforts)
                for task in progress(comparison.tasks, "drawing the page's tasks", at_once=True)
            ],
            "overall_pictures": overall_figures(comparison, styles),
            "sections": [
                (section, list(section.pictures(styles)) if section.pictures else [])
                for section in comparison.sections
            ],
        }
    bare = {t.name: dict.fromkeys(t.runs, _Shown(10**9, [])) for t in comparison.tasks}
    room = MAX_BYTES - len(_render("page.html", shown=bare, **content).encode())
    return _render("page.html", shown=_failures_within(room, comparison.tasks), **content)


def _details(
    task: TaskComparison, comparison: Comparison, styles: Styles, efforts: Efforts
) -> _Details:
    pictures = [
        *score_figures(task, comparison, styles),
        *method_figures(task, styles),
        *difficulty_figures(task, styles, efforts),
    ]
    tables, notes = list(task_tables.task_tables(task)), list(difficulty_notes(task, efforts))
    if published.is_official(task):
        tables.append(published.beside_published(task))
        notes.append(published.CREDIT)
    return _Details(task, pictures, list(heat_maps(task, styles)), tables, notes)


def _failures_within(room: int, tasks: Sequence[TaskComparison]) -> Mapping[str, dict[str, _Shown]]:
    """Each run of each task gets an equal share of the bytes that are left when its turn comes."""
    lists = [(task, label) for task in tasks if not task.parts for label in task.runs]
    shown: dict[str, dict[str, _Shown]] = {}
    for at, (task, label) in enumerate(progress(lists, "collecting failed problems")):
        floor, fragments = room - room // (len(lists) - at), []
        for failure in failures(task, label):
            fragment = _render("failure.html", failure=failure)
            if room - (size := len(fragment.encode())) >= floor:
                fragments.append(Markup(fragment))
                room -= size
            elif fragments:
                break
        failed = sum(grade.outcome != "right" for grade in task.runs[label].grades.values())
        shown.setdefault(task.name, {})[label] = _Shown(failed, fragments)
    return shown


def _render(template: str, **content: Any) -> str:
    text = _TEMPLATES.get_template(template).render(content)
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)
