"""A comparison as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Callable, Iterable, Sequence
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
from lm_eval_tasks.reports.sections.failures import FIXED, Shown, changed, failures
from lm_eval_tasks.reports.tables import Table

MAX_BYTES = 9_000_000
_LIST_BYTES = 600
"""For the heading of a list of problems."""
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


_List = tuple[TaskComparison, str]
"""A task, and the label of one of its runs."""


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
        content: dict[str, Any] = {
            "comparison": comparison,
            "version": __version__,
            "styles": styles,
            "summary": summary,
            "task_tables": task_tables,
            "details": [
                _details(task, comparison, styles, efforts)
                for task in progress(comparison.tasks, "drawing the page's tasks", at_once=True)
            ],
        }
        drawn = [(s, list(s.pictures(styles)) if s.pictures else []) for s in comparison.sections]
        content["overall_pictures"] = [
            *(picture for section, own in drawn if section.entrants for picture in own),
            *overall_figures(comparison, styles),
        ]
        content["sections"] = [(s, [] if s.entrants else own) for s, own in drawn]
    tasks = [task for task in comparison.tasks if not task.parts]
    changes = [(t, label) for t in tasks for label, own in t.changes.items() if any(own)]
    failed = [(task, label) for task in tasks for label in task.runs]
    room = MAX_BYTES - _LIST_BYTES * len(changes + failed)
    room -= len(_render("page.html", changes=[], failures=[], **content).encode())
    content["changes"], left = _within(room // 2, changes, changed)
    content["failures"], _ = _within(room - room // 2 + left, failed, failures)
    return _render("page.html", **content)


def _details(
    task: TaskComparison, comparison: Comparison, styles: Styles, efforts: Efforts
) -> _Details:
    drawn = [
        *score_figures(task, comparison, styles),
        *method_figures(task, styles),
        *difficulty_figures(task, styles, efforts),
    ]
    tables, notes = list(task_tables.task_tables(task)), list(difficulty_notes(task, efforts))
    pictures = [own for own in drawn if isinstance(own, Picture)]
    tables += [own for own in drawn if isinstance(own, Table)]
    if published.is_official(task):
        tables.append(published.beside_published(task))
        notes.append(published.CREDIT)
    return _Details(task, pictures, list(heat_maps(task, styles)), tables, notes)


def _within(
    room: int, lists: Sequence[_List], problems: Callable[[TaskComparison, str], Iterable[Shown]]
) -> tuple[list[tuple[_List, list[Markup]]], int]:
    """Each list gets an equal share of the bytes that are left in its turn. Also gives the rest."""
    filled = []
    for at, own in enumerate(progress(lists, "collecting problems")):
        floor, kept = room - room // (len(lists) - at), []
        for shown in problems(*own):
            fragment = _render("failure.html", shown=shown)
            if room - (size := len(fragment.encode())) >= floor:
                kept.append((shown.badge == FIXED, Markup(fragment)))
                room -= size
            elif kept:
                break
        filled.append((own, [fragment for _, fragment in sorted(kept, key=lambda one: one[0])]))
    return filled, room


def _render(template: str, **content: Any) -> str:
    text = _TEMPLATES.get_template(template).render(content)
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)
