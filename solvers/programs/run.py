"""Run a program in any language: parse its lines, solve the trees, and name the option."""

import re
from collections.abc import Sequence

from lm_eval_tasks.solvers import equations
from lm_eval_tasks.solvers.programs.constraints import program as constraints
from lm_eval_tasks.solvers.programs.extraction import Extraction, extract, marked
from lm_eval_tasks.solvers.programs.fol import solver as fol
from lm_eval_tasks.solvers.programs.layout import (
    GLOSSARY,
    LAYOUTS,
    Sections,
    only_statement,
    read_sections,
)
from lm_eval_tasks.solvers.programs.options import Truth, truth_letters
from lm_eval_tasks.solvers.programs.rules import solver as rules
from lm_eval_tasks.solvers.programs.smt import memory_errors
from lm_eval_tasks.solvers.programs.verdict import Language, Line, NoVerdict, Verdict

_MESSAGES: dict[Language, dict[Truth, str]] = {
    "fol": {
        True: "The conclusion follows from the premises.",
        False: "The negation of the conclusion follows from the premises.",
        None: "Neither the conclusion nor its negation follows.",
    },
    "rules": {
        True: "The query is derived.",
        False: "The opposite of the query is derived.",
        None: "Neither the query nor its opposite is derived.",
    },
}
_FACT = re.compile(r"[¬~!]?\w+\(([\w, ]+)\)")
_NAME = re.compile(r"[(,] ?(\w\w+)(?=[,)])")
_NOTHING_STATED = {
    "fol": "the program has no formulas under the heading `Premises:`.",
    "rules": "the program has nothing under `Facts:` or `Rules:`.",
}


def run_program(
    text: str,
    language: Language,
    *,
    options: Sequence[str] | int | None = None,
    given: str = "",
    prompt: str = "",
    problem: str | None = None,
    cut_off: bool | None = None,
) -> Verdict:
    """Solve the program in a reply. Whatever the text, the result is a verdict or a reason.

    `options` are the problem's, or their number. By default, A to C are true, false and unknown,
    and a constraints program has five options or none. `given` holds declarations that the problem
    supplies: they replace the program's own of the same name, and the solution covers their
    functions only. `cut_off` is whether the reply hit its token budget, if that is known.

    A program that repeats a worked example, of `prompt` or of Logic-LM, gets no verdict unless
    `problem` is that example's own. By default, the problem is whatever `text` itself states.
    """
    found = marked(extract(text, language, prompt=prompt, problem=problem, cut_off=cut_off))
    return run_extracted(found, language, options=options, given=given)


@memory_errors()
def run_extracted(
    extraction: Extraction,
    language: Language,
    *,
    options: Sequence[str] | int | None = None,
    given: str = "",
) -> Verdict:
    listed = options if isinstance(options, Sequence) else "ABC"
    letters = truth_letters(listed) if language in _MESSAGES else {}
    if extraction.fault:
        return extraction.fault.verdict
    if language == "equations":
        return equations.run_equations(extraction.program)
    try:
        if not extraction.found:
            raise NoVerdict("syntax", "the reply holds no program.")
        sections = read_sections(extraction.program, language)
        if language == "constraints":
            count = len(options) if isinstance(options, Sequence) else options
            return constraints.solve(sections, options=count, given=given)
        truth = _decide(sections, language)
        if truth not in letters:
            why = f"{_MESSAGES[language][truth]} Look for a missing or mistranslated premise."
            raise NoVerdict("no option holds", why[0].lower() + why[1:])
        return Verdict(letters[truth], message=_MESSAGES[language][truth])
    except NoVerdict as refusal:
        return refusal.verdict


def _decide(sections: Sections, language: Language) -> Truth:
    layout = LAYOUTS[language]
    lines = [
        line for h, part in sections.items() if h not in (GLOSSARY, layout.last) for line in part
    ]
    premises = [(line, layout.parser(line)) for line in lines]
    asked = only_statement(sections, language)
    question = (asked, layout.parser(asked))
    if not premises:
        raise NoVerdict("syntax", _NOTHING_STATED[language])
    decide = fol.decide if language == "fol" else rules.decide
    truth = decide(premises, question)
    if truth is None and (facts := _documented_facts(sections[GLOSSARY], [*lines, asked])):
        stated = [(line, tree) for line in facts if (tree := layout.parser.attempt(line.code))]
        if decide(premises + stated, question) is not None:
            why = f"a fact stands under `{GLOSSARY}`. Move it, or write it with variables."
            raise NoVerdict("syntax", why, facts)
    return truth


def _documented_facts(glossary: Sequence[Line], statements: Sequence[Line]) -> list[Line]:
    """The lines under `Predicates:` that may be premises: they name the program's constants."""
    names = {name.casefold() for line in statements for name in _NAME.findall(line.code)}
    return [
        line
        for line in glossary
        if (fact := _FACT.fullmatch(line.code))
        and names.issuperset(name.strip().casefold() for name in fact[1].split(","))
    ]
