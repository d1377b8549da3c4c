import json
import tracemalloc

import pytest

from lm_eval_tasks.cli.main import main
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import mathgap
from tests.support.equations import gold_equations
from tests.support.runs import Scripted, run


def with_gold(request):
    _, seed, family, level, index = request.doc["id"].split("-")
    return mathgap.generate_problem(family, int(level), seed=int(seed[1:]), index=int(index))


def worked_solution(request):
    return with_gold(request)["reasoning_trace"] + "\nQ: Ann has 3 pens."


def test_accuracy_per_level_and_the_first_missed_step():
    def script(request):
        return "1 + 1 = 3000." if "-7-" in request.doc["id"] else worked_solution(request)

    result = run(script, "mathgap_comparison", {"levels": [6, 7], "count": 3})
    assert result.scores == {
        "acc": 0.5, "acc_level_6": 1, "acc_level_7": 0, "no_answer": 0,
        "arithmetic_error": 0.5, "logic_error": 0, "other_error": 0, "acc_lenient": 0.5,
    }  # fmt: skip
    right, wrong = (sample["doc"] for sample in result.samples[:2])
    assert right["first_missed_step"] is None
    assert wrong["first_missed_step"] == {"number": 1, "of": 7, "step": wrong["steps"][0]}


@pytest.mark.parametrize(
    ("group", "problems"),
    [
        ("mathgap", 9600),
        ("mathgap_primitive", 7600),
        ("mathgap_range", 9600),
        ("mathgap_iid", 9600),
    ],
)
def test_groups_cover_the_papers_grid(group, problems):
    result = run(worked_solution, group, limit=5)
    assert [result.scores[name] for name in ("acc", "acc_lenient", "no_answer")] == [1, 1, 0]
    assert sum(counts["original"] for counts in result.output["n-samples"].values()) == problems


@pytest.mark.parametrize("suffix", ["_bon", "_self_verify", "_oracle_verify", "_logiclm"])
def test_every_method_gives_the_lenient_reading(suffix):
    def script(request):
        return f"The answer is {with_gold(request)['answer']}. That took 5000 steps."

    logic = {"samples": 2} if suffix == "_bon" else {}
    scores = run(script, f"mathgap_transfer{suffix}", logic, limit=2).scores
    assert (scores["acc"], scores["acc_lenient"]) == (0, 1)


@pytest.mark.parametrize("family", mathgap.FAMILIES)
def test_programs_from_the_gold_trees_solve_every_family_in_the_loop(family):
    task = f"mathgap_{family}_logiclm"
    scores = run(lambda request: gold_equations(with_gold(request)), task, limit=20).scores
    assert set(scores.values()) == {1}
    assert scores["solver_acc"] == 1


@pytest.mark.parametrize("method", ["logiclm", "logiclm_pp"])
@pytest.mark.parametrize(
    ("program", "feedback"),
    [("a = 1\na = 2\nQuery:\na", "contradictory"), ("a = b + 1\nQuery:\na", "not determined")],
)
def test_the_model_is_told_why_its_equations_give_no_answer(method, program, feedback):
    model = Scripted(lambda _: f"Equations:\n{program}")
    run(model, f"mathgap_moved_{method}", {"rounds": 1, "backup": "none"}, limit=1)
    assert [feedback in prompt.lower() for prompt in model.prompts[:2]] == [False, True]


def test_regimes_share_their_problems_and_draw_fresh_examples():
    docs = []
    for regime, shots in (("", 0), ("_primitive", 12), ("_range", 12), ("_iid", 12)):
        model = Scripted(worked_solution)
        result = run(model, f"mathgap_transfer{regime}", limit=5)
        docs.append([sample["doc"] for sample in result.samples])
        questions = [
            line for p in model.prompts for line in p.splitlines() if line.startswith("Q: ")
        ]
        assert len(set(questions)) == len(questions) == 5 * (shots + 1)
        assert model.prompts[0].endswith(f"Q: {docs[0][0]['problem']}\nA:")
        assert result.output["n-shot"] == {f"mathgap_transfer{regime}": shots}
    assert docs[1:] == docs[:-1]


@pytest.mark.parametrize(("multiturn", "turns"), [(True, 4), (False, 1)])
def test_num_fewshot_and_multiturn(multiturn, turns):
    model = Scripted(worked_solution)
    options = {"num_fewshot": 3, "apply_chat_template": True, "fewshot_as_multiturn": multiturn}
    run(model, "mathgap_moved_iid", limit=1, **options)
    assert (model.prompts[0].count("Q: "), model.prompts[0].count("<|user|>")) == (4, turns)


@pytest.mark.parametrize(
    ("task", "logic", "shots", "complaint"),
    [
        ("mathgap_comparison", {}, 3, "zero-shot"),
        ("mathgap_comparison_range", {}, 3, "at least 5"),
        ("mathgap_nonlinear", {"levels": [40]}, None, "mathgap_nonlinear: levels"),
        ("mathgap_partwhole", {"numbers": [9, 3]}, None, "numbers"),
    ],
)
def test_refusals_give_the_reason(task, logic, shots, complaint):
    with pytest.raises(LogicError, match=complaint):
        run(worked_solution, task, logic, num_fewshot=shots)


def test_settings_beyond_the_grid(caplog):
    logic = {
        "levels": [200],
        "count": 1,
        "order": "shuffled",
        "distractors": 5,
        "numbers": [50, 900],
    }
    result = run(lambda _: "", "mathgap_comparison,mathgap_transfer", logic)
    assert result.samples[0]["doc"]["depth"] == 200
    assert result.config["generation_kwargs"]["max_gen_toks"] > 4096
    assert result.output["configs"]["mathgap_transfer"]["metadata"]["logic"]["order"] == "canonical"
    assert "stays canonical" in caplog.text


def test_a_limit_pays_only_for_its_own_problems_and_examples(monkeypatch):
    made = []
    for name in ("generate_problem", "draw_examples"):
        real = getattr(mathgap, name)
        monkeypatch.setattr(
            mathgap, name, lambda *a, real=real, **k: made.append(1) or real(*a, **k)
        )
    run(lambda _: "", "mathgap_nonlinear_iid", limit=10)
    assert len(made) == 20


def test_generate_writes_the_tasks_problems(capsys):
    assert (
        main(["generate", "mathgap", "--family", "moved", "--levels", "1,3", "--count", "2"]) == 0
    )
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    keys = ["id", "family", "depth", "width", "problem", "reasoning_trace", "answer"]
    samples = run(lambda _: "", "mathgap_moved", {"levels": [1, 3], "count": 2}).samples
    assert rows == [{key: sample["doc"][key] for key in keys} for sample in samples]


def test_generate_streams_in_constant_memory(tmp_path):
    def peak(count):
        tracemalloc.start()
        main(
            [
                "generate",
                "mathgap",
                "--family=transfer",
                f"--count={count}",
                f"--output={tmp_path}/o",
            ]
        )
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(400) < peak(40) + 200_000 < (tmp_path / "o").stat().st_size * 10
