"""Write small programs for tests."""

from lm_eval_tasks.solvers.programs import run_program
from lm_eval_tasks.solvers.programs.zebra import value_names
from lm_eval_tasks.solvers.zebra import Form

CLUES = {
    Form.SAME: "{} == {}",
    Form.NOT_AT: "{} != {}",
    Form.AT: "{} == {}",
    Form.DIRECTLY_LEFT: "{} + 1 == {}",
    Form.LEFT: "{} < {}",
    Form.RIGHT: "{} > {}",
    Form.NEXT_TO: "Abs({} - {}) == 1",
    Form.ONE_BETWEEN: "Abs({} - {}) == 2",
    Form.TWO_BETWEEN: "Abs({} - {}) == 3",
}


def fol(premises, conclusion):
    return "\n".join(["Premises:", *map(str, premises), "Conclusion:", str(conclusion)])


def rules(statements, query):
    return "\n".join(["Facts:", *map(str, statements), "Query:", str(query)])


def constraints(declarations, statements=(), options=()):
    asked = ["# Options", *map(str, options)] if options else []
    return "\n".join(
        ["# Declarations", *map(str, declarations), "# Constraints", *map(str, statements), *asked]
    )


def zebra(puzzle):
    """A puzzle's clues as constraints."""
    house = [f"house({name})" for name in value_names(puzzle)]
    return "\n".join(
        CLUES[form].format(house[first], second + 1 if form.names_house else house[second])
        for form, first, second in puzzle.clues
    )


def outcome(text, language):
    verdict = run_program(text, language)
    return verdict.answer or verdict.solution or verdict.reason
