"""Run a program in any of the three languages."""

from lm_eval_tasks.solvers import equations
from lm_eval_tasks.solvers.programs import constraints, fol, rules
from lm_eval_tasks.solvers.programs.extraction import extract_program
from lm_eval_tasks.solvers.programs.layout import read_sections
from lm_eval_tasks.solvers.programs.limits import MAX_PROGRAM
from lm_eval_tasks.solvers.programs.markup import CUT, Kind, kind_of
from lm_eval_tasks.solvers.programs.smt import memory_errors
from lm_eval_tasks.solvers.programs.verdict import Language, NoVerdict, Verdict


@memory_errors()
def run_program(
    text: str,
    language: Language,
    *,
    options: int | None = None,
    given: str = "",
    prompt: str = "",
    cut_off: bool | None = None,
) -> Verdict:
    """Solve the program in a reply. Whatever the text, the result is a verdict or a reason.

    The keywords apply to constraints. `options` is how many the program must have; by default
    five or none. `given` holds declarations that the problem supplies: they replace the program's
    own of the same name, and the solution covers their functions only.
    """
    if language == "equations":
        return equations.run_equations(text)
    program = extract_program(text, language, prompt=prompt, cut_off=cut_off)
    sections = read_sections(program, language)
    try:
        if program.endswith(f"\n{CUT}"):
            why = f"the program is too long. It may have {MAX_PROGRAM} characters."
            raise NoVerdict("limit reached", why)
        if all(kind_of(line) is not Kind.STATEMENT for line in program.split("\n")):
            raise NoVerdict("syntax", "the reply holds no program.")
        if language == "constraints":
            return constraints.solve(sections, options=options, given=given)
        return fol.solve(sections) if language == "fol" else rules.solve(sections)
    except NoVerdict as fault:
        return fault.verdict
