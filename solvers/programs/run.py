"""Run a program in any language: parse its lines, solve the trees, and name the option."""

import re
from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.solvers.equations import solver as equations
from lm_eval_tasks.solvers.programs.constraints import program as constraints
from lm_eval_tasks.solvers.programs.fol import solver as fol
from lm_eval_tasks.solvers.programs.fol.parser import parse_formula
from lm_eval_tasks.solvers.programs.options import Truth, truth_letters
from lm_eval_tasks.solvers.programs.parsing import Parser
from lm_eval_tasks.solvers.programs.reading import Program, read_program
from lm_eval_tasks.solvers.programs.reading.layouts import GLOSSARY, LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.rules import solver as rules
from lm_eval_tasks.solvers.programs.rules.parser import parse_rule
from lm_eval_tasks.solvers.programs.smt import memory_errors
from lm_eval_tasks.solvers.programs.verdict import Language, Line, NoVerdict, Sections, Verdict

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
_ANSWER = re.compile(
    r"\b(?:is)?(?:(?:true|false)(?= ?\()|(?:unknown|uncertain|undetermined|indeterminate"
    r"|cannotbedetermined)\b)",
    re.IGNORECASE,
)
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
    program = read_program(text, language, prompt=prompt, problem=problem, cut_off=cut_off)
    return solve_program(program, options=options, given=given)


@memory_errors()
def solve_program(
    program: Program,
    *,
    options: Sequence[str] | int | None = None,
    given: str = "",
) -> Verdict:
    """`run_program` for a program that has been read."""
    language, sections = program.language, program.sections
    listed = options if isinstance(options, Sequence) else "ABC"
    letters = truth_letters(listed) if language in _MESSAGES else {}
    if program.fault:
        return program.fault
    try:
        if language == "equations":
            return equations.solve(sections["Equations:"], sections["Query:"])
        if language == "constraints":
            count = len(options) if isinstance(options, Sequence) else options
            supplied = [code for line in given.split("\n") if (code := split_gloss(line)[0])]
            return constraints.solve(sections, options=count, given=supplied)
        truth = _decide(sections, language)
        if truth not in letters:
            why = f"{_MESSAGES[language][truth]} Look for a missing or mistranslated premise."
            raise NoVerdict("no option holds", why[0].lower() + why[1:])
        return Verdict(letters[truth], message=_MESSAGES[language][truth])
    except NoVerdict as refusal:
        return refusal.verdict


def _decide(sections: Sections, language: Language) -> Truth:
    layout = LAYOUTS[language]
    parser: Parser[Any] = parse_formula if language == "fol" else parse_rule
    lines = [
        line for h, part in sections.items() if h not in (GLOSSARY, layout.last) for line in part
    ]
    premises = [(line, parser(line)) for line in lines]
    if len({parser.attempt(line.code) or line.code for line in sections[layout.last]}) != 1:
        why = f"the program must end with the heading `{layout.last}` and exactly one statement."
        raise NoVerdict("syntax", why, sections[layout.last])
    asked = sections[layout.last][0]
    question = (asked, parser(asked))
    if not premises:
        raise NoVerdict("syntax", _NOTHING_STATED[language])
    _check_question(asked, lines, language)
    decide = fol.decide if language == "fol" else rules.decide
    truth = decide(premises, question)
    if truth is None and (facts := _documented_facts(sections[GLOSSARY], [*lines, asked])):
        stated = [(line, tree) for line in facts if (tree := parser.attempt(line.code))]
        if decide(premises + stated, question) is not None:
            why = f"a fact stands under `{GLOSSARY}`. Move it, or write it with variables."
            raise NoVerdict("syntax", why, facts)
    return truth


def _check_question(asked: Line, premises: Sequence[Line], language: Language) -> None:
    """Nothing follows about `Uncertain(pip)`, so the model's answer would pass for a verdict."""
    for word in _ANSWER.finditer(asked.code.replace("_", "")):
        is_sign = language == "rules" and not word.string[word.end() :].lstrip().startswith("(")
        stated = (
            word[0].lower() in map(str.lower, _ANSWER.findall(p.code.replace("_", "")))
            for p in premises
        )
        if not is_sign and not any(stated):
            why = f"`{word[0]}` is an answer. Write the statement that is asked about."
            raise NoVerdict("syntax", why, [asked])


def _documented_facts(glossary: Sequence[Line], statements: Sequence[Line]) -> list[Line]:
    """The lines under `Predicates:` that may be premises: they name the program's constants."""
    names = {name.casefold() for line in statements for name in _NAME.findall(line.code)}
    return [
        line
        for line in glossary
        if (fact := _FACT.fullmatch(line.code))
        and names.issuperset(name.strip().casefold() for name in fact[1].split(","))
    ]
