"""Solve the equations that a model writes for a word problem."""

# The reader of programs imports this package's grammar, so only the package can be imported here.
from lm_eval_tasks.solvers import programs

__all__ = ["extract_equations", "run_equations"]


def run_equations(text: str, *, cut_off: bool | None = None) -> "programs.Verdict":
    """Solve the program in a reply. Whatever the text, the result is a verdict or a reason."""
    return programs.run_program(text, "equations", cut_off=cut_off)


def extract_equations(reply: str, *, cut_off: bool | None = None) -> str:
    """The model's own program as it is solved, or "" if there is none."""
    program = programs.read_program(reply, "equations", cut_off=cut_off)
    return "" if program.fault and program.fault.reason == "repeated example" else program.text
