import hashlib
import json
import re
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.mathgap import (
    FAMILIES,
    VERSION,
    Style,
    check_examples,
    check_request,
    draw_examples,
    generate_problem,
    token_budget,
)
from lm_eval_tasks.generators.mathgap.families import MAX_DISTRACTORS, MAX_NUMBER
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.number.equations import read_equations
from lm_eval_tasks.solvers.mathgap import read_problem, solve

GRID = [(name, level) for name, family in FAMILIES.items() for level in family.levels]
REGIMES = [
    (name, regime)
    for name in FAMILIES
    for regime in ("primitive", "range", "iid")
    if (name, regime) != ("moved", "primitive")
]


@cache
def default_problems(family, level):
    return [generate_problem(family, level, index=index) for index in range(400)]


def sentences(text):
    return re.split(r"(?<=\.) ", text)


def stated_numbers(problem):
    return [int(number) for number in re.findall(r"\d+", problem["problem"])]


def depth_in_text(read, needed):
    """The height of the proof, found by deriving one holding at a time."""
    depths, pending = {}, [r.terms for r in read.relations if r.sentence in needed]
    while any(holding not in depths for holding in read.asked):
        known = len(depths)
        for terms in pending:
            unknown = [holding for holding in terms if holding not in depths]
            if len(unknown) != 1:
                continue
            holdings = list(terms)
            # In a comp-eq, the pair without the unknown takes a step of its own.
            other_pair = holdings[2:] if unknown[0] in holdings[:2] else holdings[:2]
            premises = [depths[h] + (h in other_pair) for h in holdings if h in depths]
            depths[unknown[0]] = max(premises, default=-1) + 1
        assert len(depths) > known
    return max(depths[holding] for holding in read.asked) + (len(read.asked) > 1)


def check_against_text(problem, style):
    read = read_problem(problem["problem"])
    solution = solve(read)
    assert solution.answer == problem["answer"]
    assert len(solution.needed) == problem["width"]
    assert len(read.sentences) == problem["width"] + style.distractors
    low, high = style.numbers
    assert all(low <= number <= high for number in stated_numbers(problem))
    assert min(solution.holdings.values()) > 0
    assert max(solution.holdings.values()) <= (problem["width"] + 1) * high
    return read, solution


def check_shape(problem, read, solution):
    family, level = problem["family"], problem["level"]
    assert depth_in_text(read, solution.needed) == problem["depth"]
    assert problem["depth"] == {"partwhole": 1, "moved": 5}.get(family, level)
    if family != "nonlinear":
        assert problem["width"] == (level if family == "partwhole" else problem["depth"] + 1)


@pytest.mark.parametrize(("family", "level"), GRID)
def test_the_default_grid_is_solved_again_from_its_text(family, level):
    for problem in default_problems(family, level):
        read, solution = check_against_text(problem, Style())
        check_shape(problem, read, solution)
        assert max(*solution.holdings.values(), problem["answer"]) <= 1000


@st.composite
def requests(draw):
    family = draw(st.sampled_from(sorted(FAMILIES)))
    level = draw(st.sampled_from(FAMILIES[family].allowed[: 7 if family == "nonlinear" else 120]))
    low = draw(st.integers(1, 5) | st.integers(1, MAX_NUMBER - 1))
    high = draw(st.just(low + 1) | st.integers(low + 1, MAX_NUMBER))
    order = draw(st.sampled_from(["canonical", "shuffled"]))
    return family, level, Style(order, draw(st.integers(0, MAX_DISTRACTORS)), (low, high))


@settings(max_examples=300)
@given(requests(), st.integers(), st.integers(0))
def test_any_settings_give_a_problem_with_its_one_answer(request, seed, index):
    family, level, style = request
    problem = generate_problem(family, level, seed=seed, index=index, style=style)
    check_shape(problem, *check_against_text(problem, style))


@settings(max_examples=100)
@given(requests(), st.integers(0))
def test_the_worked_solution_repeats_the_needed_facts_and_is_true(request, index):
    family, level, style = request
    problem = generate_problem(family, level, index=index, style=style)
    read, solution = check_against_text(problem, style)
    trace = sentences(problem["reasoning_trace"])
    facts = [sentence[:-1] for sentence in trace if "=" not in sentence]
    assert sorted(facts) == sorted(read.sentences[place] for place in solution.needed)
    equations = list(read_equations(problem["reasoning_trace"]))
    assert [e.holds for e in equations] == [True] * len(problem["steps"])
    assert grade_number(problem["reasoning_trace"], problem).outcome == "right"

    item = next(iter(read.asked)).item
    held = {(h.person, h.changes): n for h, n in solution.holdings.items() if h.item == item}
    conclusions = [sentence for sentence in trace if "=" in sentence]
    for number, (step, sentence) in enumerate(zip(problem["steps"], conclusions, strict=True), 1):
        who, equation = step.split(": ")
        assert equation in sentence
        if who != "total":
            people = who.split(" - ")
            assert re.findall(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?", sentence[3:]) == people
            first, *second = [held[p, number if family == "transfer" else 0] for p in people]
            assert first - sum(second) == int(equation.split(" = ")[1])


@pytest.mark.parametrize("family", FAMILIES)
def test_the_largest_request_is_solved(family):
    style = Style("shuffled", MAX_DISTRACTORS, (1, MAX_NUMBER))
    problem = generate_problem(family, FAMILIES[family].allowed[-1], style=style)
    check_against_text(problem, style)
    assert grade_number(problem["reasoning_trace"], problem).outcome == "right"


@pytest.mark.parametrize(
    ("depth", "container", "comparison"),
    [(3, 10, 10), (4, 21, 20), (5, 42, 42), (6, 85, 84), (7, 170, 170)],
)
def test_nonlinear_roots_are_equally_likely_and_have_the_papers_widths(
    depth, container, comparison
):
    roots = Counter(
        (" than " in sentences(problem["problem"])[-1], problem["width"])
        for problem in default_problems("nonlinear", depth)
    )
    assert set(roots) == {(False, container), (True, comparison)}
    assert 170 <= roots[False, container] <= 230
    assert FAMILIES["nonlinear"].width(depth) == container


@pytest.mark.parametrize("family", FAMILIES)
def test_stated_numbers_are_close_to_uniform(family):
    counts = Counter(
        number
        for level in FAMILIES[family].levels
        for problem in default_problems(family, level)
        for number in stated_numbers(problem)
    )
    assert sorted(counts) == list(range(2, 21))
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert max(counts.values()) < 1.25 * min(counts.values())


@pytest.mark.parametrize(("family", "level"), GRID)
def test_no_answer_is_common_enough_to_guess(family, level):
    answers = Counter(problem["answer"] for problem in default_problems(family, level))
    assert max(answers.values()) < 0.1 * 400


def test_default_problems_and_their_ids_are_all_different():
    problems = [problem for cell in GRID for problem in default_problems(*cell)]
    problems += [generate_problem(*cell, seed=1, index=i) for cell in GRID for i in range(3)]
    assert len({p["id"] for p in problems}) == len({p["problem"] for p in problems})
    assert len({p["id"] for p in problems}) == len(problems)


@pytest.mark.parametrize("distance", range(6))
def test_moving_puts_the_fact_at_that_place_first(distance):
    problem = generate_problem("moved", distance)
    facts = [s for s in sentences(problem["reasoning_trace"]) if "=" not in s]
    expected = [facts[distance], *facts[:distance], *facts[distance + 1 :]]
    assert sentences(problem["problem"])[:-1] == expected


@pytest.mark.parametrize("family", FAMILIES)
def test_order_and_distractors_keep_the_problem(family):
    level = FAMILIES[family].levels[-1]
    plain, shuffled, padded = (
        generate_problem(family, level, style=style)
        for style in (Style(), Style("shuffled"), Style(distractors=9))
    )
    facts = sentences(plain["problem"])
    assert sorted(sentences(shuffled["problem"])) == sorted(facts)
    assert (shuffled == plain) == (family in ("transfer", "moved"))
    assert [s for s in sentences(padded["problem"]) if s in facts] == facts
    assert padded["reasoning_trace"] == shuffled["reasoning_trace"] == plain["reasoning_trace"]


@pytest.mark.parametrize(("family", "regime"), REGIMES)
def test_examples_are_sound_fresh_and_never_about_the_tested_item(family, regime):
    spec, seen = FAMILIES[family], set()
    for index, problem in enumerate(default_problems(family, spec.levels[0])[:30]):
        tested = {holding.item for holding in read_problem(problem["problem"]).asked}
        for example in draw_examples(family, spec.levels[0], regime, spec.shots, index=index):
            read, _ = check_against_text(example, Style())
            assert not tested & {holding.item for holding in read.asked}
            seen.add(example["problem"])
    assert len(seen) == 30 * spec.shots


@pytest.mark.parametrize(
    ("family", "level", "regime", "shots", "measure", "shown"),
    [
        ("comparison", 8, "primitive", 12, "depth", {1}),
        ("partwhole", 8, "primitive", 12, "width", {2}),
        ("nonlinear", 4, "primitive", 5, "width", {3}),
        ("transfer", 8, "range", 5, "depth", {1, 2, 3, 4, 5}),
        ("partwhole", 8, "range", 12, "width", {2, 3, 4, 5, 6}),
        ("nonlinear", 4, "range", 2, "depth", {1, 2}),
        ("nonlinear", 4, "iid", 5, "depth", {4}),
        ("comparison", 8, "range", 0, "depth", set()),
    ],
)
def test_a_regime_shows_its_levels(family, level, regime, shots, measure, shown):
    for index in range(10):
        examples = draw_examples(family, level, regime, shots, index=index)
        assert len(examples) == shots
        assert {example[measure] for example in examples} == shown


def test_the_range_of_moved_is_the_other_distances_in_random_order():
    def distance(example):
        facts = [s for s in sentences(example["reasoning_trace"]) if "=" not in s]
        return facts.index(sentences(example["problem"])[0])

    orders = {
        tuple(map(distance, draw_examples("moved", 3, "range", 4, index=index)))
        for index in range(10)
    }
    assert len(orders) > 1
    assert {tuple(sorted(order)) for order in orders} == {(1, 2, 4, 5)}


@pytest.mark.parametrize(
    ("family", "levels", "style", "message"),
    [
        ("sums", [1], Style(), "family: .*comparison"),
        ("comparison", [], Style(), "levels"),
        ("comparison", [6, 6], Style(), "levels: .*twice"),
        ("comparison", [0], Style(), "levels: .*1 to 1000"),
        ("comparison", [6.0], Style(), "levels: .*whole number"),
        ("transfer", [6, 1001], Style(), "levels: .*1 to 1000"),
        ("partwhole", [1], Style(), "levels: .*2 to 1000"),
        ("nonlinear", [13], Style(), "levels: .*1 to 12"),
        ("moved", [6], Style(), "levels: .*0 to 5"),
        ("moved", [1], Style(order="reversed"), "order"),
        ("moved", [1], Style(distractors=-1), "distractors: .*0 to 100"),
        ("moved", [1], Style(distractors=101), "distractors: .*0 to 100"),
        ("moved", [1], Style(numbers=(0, 5)), "numbers"),
        ("moved", [1], Style(numbers=(5, 5)), "numbers"),
        ("moved", [1], Style(numbers=(2, MAX_NUMBER + 1)), f"numbers: .*{MAX_NUMBER}"),
    ],
)
def test_a_request_past_the_limits_is_refused(family, levels, style, message):
    with pytest.raises(LogicError, match=message):
        check_request(family, levels, style)


@pytest.mark.parametrize(
    ("family", "regime", "shots", "message"),
    [
        ("moved", "primitive", 12, "no primitive"),
        ("moved", "range", 3, "at least 4"),
        ("transfer", "range", 4, "at least 5"),
        ("nonlinear", "range", 1, "at least 2"),
        ("transfer", "iid", 101, "0 to 100"),
        ("transfer", "other", 1, "regime"),
    ],
)
def test_examples_that_cannot_be_drawn_are_refused(family, regime, shots, message):
    with pytest.raises(LogicError, match=message):
        check_examples(family, regime, shots)
    with pytest.raises(LogicError, match=message):
        draw_examples(family, 3, regime, shots)


def test_the_budget_is_the_papers_on_its_grid():
    assert {token_budget(family, level, Style()) for family, level in GRID} == {4096}


@pytest.mark.parametrize("numbers", [(2, 20), (MAX_NUMBER // 2, MAX_NUMBER)])
@pytest.mark.parametrize(
    ("family", "level"),
    [("comparison", 200), ("transfer", 1000), ("partwhole", 200), ("nonlinear", 10)],
)
def test_the_budget_holds_the_worked_solution(family, level, numbers):
    style = Style(numbers=numbers)
    trace = generate_problem(family, level, style=style)["reasoning_trace"]
    # A token for every digit, sign and five letters is more than tokenizers spend.
    assert len(re.findall(r"[A-Za-z]{1,5}|\S", trace)) < token_budget(family, level, style)


def test_a_change_of_problems_or_examples_raises_the_version():
    styles = [Style(), Style("shuffled", 3, (1, 500))]
    drawn = [
        [generate_problem(*cell, seed=7, index=index, style=style) for index in range(5)]
        for cell in [*GRID, ("comparison", 200)]
        for style in styles
    ]
    drawn += [draw_examples(family, 3, regime, 6) for family, regime in REGIMES]
    digest = hashlib.sha256(json.dumps(drawn).encode()).hexdigest()[:16]
    assert (VERSION, digest) == (1, "c531ef7dd24ef6cc")
