"""The settings that name a user's problems, and the problems that they give."""

from pathlib import Path

from pydantic import ValidationInfo, field_validator, model_validator

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.custom import files
from lm_eval_tasks.benchmarks.custom.columns import check_names, header_names, renamed
from lm_eval_tasks.benchmarks.custom.problems import problems_of
from lm_eval_tasks.benchmarks.custom.rows import ANSWER_COLUMNS, Shape, column_name
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError


class FileOptions(options.Options):
    problems: options.Text | None = None
    columns: dict[str, options.Text | None] | None = None
    """Our name for a column, and the file's. None says that the file has no such column."""
    split: options.Text | None = None

    @field_validator("columns", mode="before")
    @classmethod
    def _an_object(cls, given: object) -> object:
        if given is not None and not isinstance(given, dict):
            raise ValueError(
                'it takes an object such as {"answer": "label"}, or logic.columns.answer=label'
            )
        return given

    @field_validator("columns")
    @classmethod
    def _one_to_one(cls, given: dict[str, str | None] | None) -> dict[str, str | None] | None:
        if not given:
            return None
        names = {column_name(ours): theirs for ours, theirs in given.items()}
        theirs = [column_name(name) for name in names.values() if name]
        if len(names) < len(given) or len(set(theirs)) < len(theirs):
            raise ValueError("a column is named twice")
        if sum(bool(names.get(name)) for name in ANSWER_COLUMNS) > 1:
            raise ValueError(f"it takes only one of {', '.join(ANSWER_COLUMNS)}")
        return names

    @field_validator("split")
    @classmethod
    def _only_of_a_data_set(cls, split: str | None, given: ValidationInfo) -> str | None:
        """Otherwise it is the setting of a built-in benchmark, and has no effect on a file."""
        return split if (name := given.data.get("problems")) and files.is_data_set(name) else None

    @model_validator(mode="after")
    def _columns_need_a_file(self) -> "FileOptions":
        if self.columns and not self.problems:
            raise ValueError("setting 'columns' names the columns of a file: set 'problems' too")
        return self


def read_problems(options: FileOptions, shape: Shape) -> list[Problem]:
    source, names = str(options.problems), options.columns or {}
    check_names(names, shape)
    if files.is_data_set(source):
        rows = list(files.read_data_set(source, options.split))
    else:
        rows = list(files.read_file(Path(source).expanduser(), *header_names(names, shape)))
    if not rows:
        raise LogicError(f"{source} holds no problems")
    return problems_of(renamed(source, rows, names, shape), shape)
