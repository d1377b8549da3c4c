import json

import datasets
import pytest
import yaml

from lm_eval_tasks import Size, generate_mathgap, generate_puzzle, textfiles
from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.datasets import DATASETS, dataset_of
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions
from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.cli.main import main
from lm_eval_tasks.generators import zebra
from lm_eval_tasks.generators.mathgap import Style
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.rewards import compute_score, reward
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks import table
from lm_eval_tasks.training import held_out, rows
from lm_eval_tasks.training.held_out import training_problems

SMALL = (
    "zebralogic --sizes 2x2",
    "mathgap --family mixed --levels 1",
    "mathgap --family partwhole --levels 2",
    "proofwriter --levels 1",
    "folio --levels 2",
    "ar_lsat --levels 6",
)


def generate(capsys, arguments):
    assert main(["generate", *arguments.split()]) == 0
    printed = capsys.readouterr()
    return list(map(json.loads, printed.out.splitlines())), printed.err


@pytest.mark.parametrize("kind", ["json", "parquet"])
@pytest.mark.parametrize("trainer", rows.TRAINERS)
def test_all_benchmarks_load_together_and_their_completions_earn_1(
    trainer, kind, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(textfiles, "ROW_GROUP", 2)
    parts = []
    for at, arguments in enumerate(SMALL):
        path = f"{tmp_path}/{at}.{kind}"
        printed = generate(capsys, f"{arguments} --count 5 --training {trainer} --output {path}")
        assert printed == ([], "")
        # As verl's RLHFDataset loads them.
        parts.append(datasets.load_dataset(kind, data_files=path, cache_dir=tmp_path)["train"])
        capsys.readouterr()
    mix = datasets.concatenate_datasets(parts)
    assert all(part.features == mix.features for part in parts)
    if trainer == "trl":
        assert reward(mix["completion"][:], **mix[:]) == [1] * 30
        assert all(mix["worked"])
        return
    for row in mix:
        truth, extra = row["reward_model"]["ground_truth"], row["extra_info"]
        assert compute_score(row["data_source"], extra["completion"], truth, extra) == 1


def test_the_prompt_is_the_tasks_and_each_seed_has_a_stream_of_its_own(capsys):
    benchmark = GeneratedQuestions(Settings(), "folio")
    for seed in (0, 1):
        (row,), _ = generate(capsys, f"folio --levels 4 --count 1 --seed {seed} --training trl")
        prompt = benchmark.prompt(benchmark.generate(4, 0, -1 - seed)).text
        assert row["prompt"] == [{"role": "user", "content": prompt}]


def reordered(problem):
    """The same problem under another id, with its clues or sentences in reverse."""
    if "puzzle" in problem:
        head, clues = problem["puzzle"].split("## Clues:\n")
        lines = "\n".join(reversed(clues.splitlines()))
        return {**problem, "id": "copy", "puzzle": f"{head}## Clues:\n{lines}"}
    key = "context" if "context" in problem else "problem"
    sentences = problem[key].replace(". ", ".\n").splitlines()
    question = [sentences.pop()] if key == "problem" else []
    return {**problem, "id": "copy", key: " ".join([*reversed(sentences), *question])}


def kept(benchmark, *planted):
    """Which of the problems are written, if the training stream starts with them."""
    real, problems = benchmark.generate, [{**p, "id": at} for at, p in enumerate(planted)]
    benchmark.generate = lambda level, index, seed: (
        problems[index] if index < len(problems) else real(level, index, seed)
    )
    dataset = dataset_of(benchmark.name)
    return [p["id"] for p in training_problems(dataset, benchmark) if isinstance(p["id"], int)]


@pytest.mark.parametrize(
    ("kind", "arguments", "level", "tested"),
    [
        (GeneratedZebra, (), "2x2", 200),
        (GeneratedZebra, (), "2x6", 40),
        (GeneratedZebra, (), "8x8", 25),
        (MathGap, ("mixed",), 1, 200),
        (MathGap, ("transfer",), 6, 400),
        (GeneratedQuestions, ("proofwriter",), 4, 200),
        (GeneratedQuestions, ("folio",), 2, 30),
    ],
)
def test_a_reordered_test_problem_is_left_out(kind, arguments, level, tested):
    benchmark = kind(Settings(sizes=str(level), levels=[level], count=4), *arguments)
    (level,) = benchmark.levels
    first, last, beyond = (benchmark.generate(level, at, 0) for at in (0, tested - 1, tested))
    assert kept(benchmark, reordered(first), reordered(last), beyond, reordered(beyond)) == [2]


def test_another_question_about_a_tested_game_is_left_out():
    benchmark = GeneratedQuestions(Settings(levels=[7], count=4), "ar_lsat")
    problems = [benchmark.generate(7, at, 0) for at in range(46)]
    tested = {problem["context"] for problem in problems[:40]}
    related = next(problem for problem in problems[40:] if problem["context"] in tested)
    assert kept(benchmark, reordered(related), problems[45]) == [1]


def test_mathgap_is_compared_across_families_and_without_its_distractors():
    benchmark = MathGap(Settings(levels=[5], count=3), "comparison")
    padded = Style(distractors=3)
    planted = (generate_mathgap("moved", 3, index=at, style=padded) for at in (399, 400))
    assert kept(benchmark, *planted) == [1]


def test_puzzles_that_recur_by_chance_are_left_out():
    def solutions(puzzles):
        return {json.dumps(puzzle["solution"]) for puzzle in puzzles}

    size, count = Size(2, 2), 4000
    tested = solutions(generate_puzzle(size, index=at) for at in range(200))
    assert tested & solutions(generate_puzzle(size, seed=-1, index=at) for at in range(count))
    benchmark = GeneratedZebra(Settings(sizes="2x2", count=count))
    written = solutions(training_problems(dataset_of("zebralogic"), benchmark))
    assert len(written) == count
    assert not tested & written


def test_every_default_test_set_in_the_table_is_known():
    files = list(map(yaml.safe_load, table.files().values()))
    tasks = {file["task"]: file for file in files if "recipe" in file}
    runs = [(task, task["metadata"].get("logic", {})) for task in tasks.values()]
    for group in (file for file in files if "group" in file):
        entries = (entry for entry in group["task"] if isinstance(entry, dict))
        runs += [(tasks[entry["task"]], entry["logic"]) for entry in entries]
    checked = set()
    for task, logic in runs:
        method = build_method(task["recipe"], Settings(**logic))
        if isinstance(benchmark := method.benchmark, Scalable):
            count = method.options.count if method.adaptive else benchmark.per_level
            (name,) = (n for n, d in DATASETS.items() if d.recipe.items() <= task["recipe"].items())
            checked.add(name)
            assert benchmark.options.seed == 0
            known = [
                (test.most, list(test.benchmark.levels))
                for test in held_out.default_tests(benchmark.name)
                if test.dataset == name
            ]
            assert (count, list(benchmark.levels)) in known, task["task"]
    assert len(checked) == 11


def test_a_level_that_runs_out_ends_with_a_message(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(zebra, "NAME", zebra.NAME._replace(values=zebra.NAME.values[:2]))
    monkeypatch.setattr(zebra, "THEMES", zebra.THEMES[:1])
    for name in ("rows.jsonl", "rows.parquet"):
        command = f"generate zebralogic --sizes 2x2 --count 999 --training trl --output {tmp_path}/"
        assert main(f"{command}{name}".split()) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert "ran out of new problems at 2x2" in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "tasks"),
    [
        ("mathgap --family nonlinear --levels 3", "mathgap_nonlinear"),
        ("mathgap --family moved --seed 0 --distractors 2", "mathgap_moved"),
        ("zebralogic --sizes 8x8", "logic_fresh, zebralogic_frontier"),
        ("proofwriter --levels 4", "proofwriter_frontier"),
        ("folio --levels 4-5", "folio_generated"),
        ("folio --levels 4", None),
        ("folio --levels 5 --seed 1", None),
        ("mathgap --family moved --numbers 100,200", None),
    ],
)
def test_plain_generate_says_when_it_writes_a_default_test_set(capsys, arguments, tasks):
    written, notice = generate(capsys, f"{arguments} --count 1")
    assert written
    assert f"default test set of {tasks}, with" in notice if tasks else not notice
