"""The programs of GPT-4 and GPT-3.5, those of other models, and FOLIO's own logic."""

import pytest

from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.solvers.programs import detect_language, run_program
from tests.solvers.programs.writing import fol


# docs/validation.md has these figures.
@pytest.mark.parametrize(
    ("name", "language", "verdicts", "right"),
    [
        ("folio_gpt-4", "fol", 192, 144),
        ("folio_gpt-3.5-turbo", "fol", 185, 110),
        ("proofwriter_gpt-4", "rules", 600, 598),
        ("proofwriter_gpt-3.5-turbo", "rules", 538, 458),
        ("ar_lsat_gpt-4", "constraints", 77, 73),
        ("ar_lsat_gpt-3.5-turbo", "constraints", 12, 9),
    ],
)
def test_verdicts(recorded, name, language, verdicts, right):
    records = recorded(f"programs/{name}.jsonl")
    answers = [(run_program(r["reply"], language).answer, r["gold"]) for r in records]
    assert sum(answer is not None for answer, _ in answers) == verdicts
    assert sum(answer == gold for answer, gold in answers) == right
    assert {detect_language(record["reply"]) for record in records[::10]} == {language}


@pytest.mark.parametrize(
    ("name", "language", "verdicts", "right"),
    [
        ("folio_gemini-1.5-flash", "fol", 20, 19),
        ("folio_llama-3", "fol", 3, 3),
        ("folio_llama-3.1-70b", "fol", 173, 115),
        ("proofwriter_gemini-1.5-flash", "rules", 596, 587),
        ("proofwriter_llama-3", "rules", 56, 42),
        ("ar_lsat_gpt-4o", "constraints", 68, 65),
        ("ar_lsat_deepseek-r1", "constraints", 56, 52),
    ],
)
def test_verdicts_of_other_models(recorded, name, language, verdicts, right):
    grades = [
        score_program(r["reply"], {"options": r["options"], "answer": r["gold"]}, language)
        for r in recorded(f"more_programs/{name}.jsonl")
    ]
    assert sum(grade.verdict.answer is not None for grade in grades) == verdicts
    assert sum(grade.right for grade in grades) == right


def test_folio_gold_logic_gives_the_label_except_where_it_is_faulty(recorded):
    letters = {"True": "A", "False": "B", "Uncertain": "C"}
    missed = {}
    for index, item in enumerate(recorded("folio_gold_fol.jsonl")):
        verdict = run_program(fol(item["premises-FOL"], item["conclusion-FOL"]), "fol")
        if verdict.answer != letters[item["label"]]:
            missed[index] = verdict.reason
    malformed, mislabelled = [2, 87, 108, 109, 110], [5, 27, 29, 47, 112, 114, 138, 139]
    assert missed == dict.fromkeys(malformed, "syntax") | dict.fromkeys(mislabelled)


def test_the_published_worked_examples_have_verdicts(data):
    examples = (data / "ar_lsat/prompt_program.txt").read_text("utf-8").split("------")[1:-1]
    assert [run_program(example, "constraints").reason for example in examples] == [None] * 5
