"""The settings that name a user's problems, and the problems that they give."""

from pathlib import Path

from pydantic import ValidationInfo, field_validator, model_validator

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.custom import files
from lm_eval_tasks.benchmarks.custom.problems import problems_of
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError


class FileOptions(options.Options):
    problems: options.Text | None = None
    columns: dict[str, options.Text] | None = None
    """Our name for a column, and the file's."""
    split: options.Text | None = None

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
    source = str(options.problems)
    if files.is_data_set(source):
        rows = files.read_data_set(source, options.split)
    else:
        rows = files.read_file(Path(source).expanduser(), shape.columns)
    if not (problems := problems_of(rows, shape)):
        raise LogicError(f"{source} holds no problems")
    return problems
