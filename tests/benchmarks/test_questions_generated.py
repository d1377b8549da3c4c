from collections import Counter

import pytest

from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks.table import METHODS
from tests.support.runs import Scripted, run

DATASETS = ("proofwriter", "folio", "ar_lsat")
each_dataset = pytest.mark.parametrize("dataset", DATASETS)


@pytest.fixture(autouse=True)
def no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("LM_EVAL_LOGIC_DATA", str(tmp_path))


def first_problems(dataset, count):
    return {p["id"]: p for p in GeneratedQuestions(Settings(), dataset).problems()[:count]}


@each_dataset
@pytest.mark.parametrize("suffix", [*METHODS, "_direct"])
def test_every_method_gives_full_marks_for_right_replies_and_none_for_wrong(dataset, suffix):
    problems = first_problems(dataset, 3)

    def right(request):
        problem = problems[request.doc["id"]]
        return problem["program"] if "logiclm" in suffix else f"Answer: {problem['answer']}"

    def wrong(request):
        return "Answer: B" if problems[request.doc["id"]]["answer"] == "A" else "Answer: A"

    for script, score in ((right, 1), (wrong, 0)):
        model = Scripted(script)
        result = run(model, f"{dataset}_generated{suffix}", {"samples": 2, "rounds": 1}, limit=3)
        assert result.scores["acc"] == score
        for problem in problems.values():
            first = next(r.args[0] for r in model.requests if r.doc["id"] == problem["id"])
            assert problem["context"] in first
            assert problem["question"] in first
            assert problem["program"] not in first
            assert "[[" not in first


@each_dataset
def test_loglikelihood_takes_the_likeliest_letter(dataset):
    model = Scripted(lambda request: (-1.0 if request.args[1] == " C" else -2.0, False))
    result = run(model, f"{dataset}_generated_loglikelihood", limit=15)
    assert result.scores == {"acc": 1 / len(result.samples[0]["doc"]["options"])}


@each_dataset
def test_a_prefix_is_balanced_over_levels_and_answers(dataset):
    problems = GeneratedQuestions(Settings(seed=3), dataset).problems()[:]
    assert 200 <= len(problems) <= 210
    for key in ("level", "answer"):
        counts = Counter(dict.fromkeys((problem[key] for problem in problems), 0))
        for problem in problems:
            counts[problem[key]] += 1
            assert max(counts.values()) - min(counts.values()) <= 1


@each_dataset
def test_only_the_problems_that_are_asked_are_made(dataset):
    settings = {"levels": "6-7", "count": 10**9, "seed": 5}
    result = run(lambda _: "A", f"{dataset}_generated_direct", settings, limit=3)
    benchmark = GeneratedQuestions(Settings(), dataset)
    assert [sample["doc"]["context"] for sample in result.samples] == [
        benchmark.generate(level, index, 5)["context"] for level, index in [(6, 0), (7, 0), (6, 1)]
    ]


@pytest.mark.parametrize(("dataset", "level"), [("proofwriter", 101), ("folio", 31)])
def test_a_level_beyond_the_solver_is_refused_before_the_model_is_asked(dataset, level):
    model, settings = Scripted(lambda _: "A"), {"levels": [2, level], "count": 1}
    with pytest.raises(LogicError, match=f"up to level {level - 1}, not {level}"):
        run(model, f"{dataset}_generated_logiclm", settings)
    assert not model.calls
    assert len(run(model, f"{dataset}_generated", settings).samples) == 2


@each_dataset
def test_each_setting_changes_the_digest(dataset):
    settings = [{}, {"seed": 1}, {"count": 3}, {"levels": [6]}]
    assert len({GeneratedQuestions(Settings(**given), dataset).digest() for given in settings}) == 4


@pytest.mark.parametrize(
    ("dataset", "given", "message"),
    [
        ("proofwriter", {"levels": [0]}, "levels: 0 is outside 1 to 500"),
        ("folio", {"levels": "40-60"}, "levels: 51 is outside 2 to 50"),
        ("folio", {"levels": []}, "at least one entry"),
        ("folio", {"seed": -1}, "setting 'seed'"),
        ("folio", {"count": 0}, "setting 'count'"),
        ("zebra", {}, "dataset is one of"),
    ],
)
def test_a_wrong_setting_is_refused(dataset, given, message):
    with pytest.raises(LogicError, match=message):
        GeneratedQuestions(Settings(**given), dataset)
