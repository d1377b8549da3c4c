from collections import Counter, defaultdict
from statistics import fmean

import pytest
import z3

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.zebra import OFFICIAL_SIZES, generate_puzzle
from lm_eval_tasks.generators.zebra.vocabulary import NAME, THEMES
from lm_eval_tasks.solvers.zebra import Form, Size, read_puzzle, sat
from lm_eval_tasks.solvers.zebra.spelling import spellings, words

SMT = {
    Form.SAME: "(= {} {})",
    Form.AT: "(= {} {})",
    Form.NOT_AT: "(distinct {} {})",
    Form.DIRECTLY_LEFT: "(= (+ {} 1) {})",
    Form.LEFT: "(< {} {})",
    Form.RIGHT: "(> {} {})",
    Form.NEXT_TO: "(or (= {0} (+ {1} 1)) (= {1} (+ {0} 1)))",
    Form.ONE_BETWEEN: "(or (= {0} (+ {1} 2)) (= {1} (+ {0} 2)))",
    Form.TWO_BETWEEN: "(or (= {0} (+ {1} 3)) (= {1} (+ {0} 3)))",
}


@pytest.fixture(scope="module")
def generated():
    return [generate_puzzle(size, index=index) for size in OFFICIAL_SIZES for index in range(40)]


def gold_houses(row, puzzle):
    house_of = {
        value: int(house) - 1 for house, *cells in row["solution"]["rows"] for value in cells
    }
    return [house_of[value] for value in puzzle.values]


def assert_unique_and_minimal(row):
    """By Z3 over integers, which shares neither solver nor encoding with the generator."""
    puzzle = read_puzzle(row["puzzle"])
    gold, houses = gold_houses(row, puzzle), puzzle.houses
    names = [f"v{value}" for value in range(len(gold))]
    lines = [f"(declare-const {v} Int) (assert (<= 0 {v} {houses - 1}))" for v in names]
    for start in range(0, len(names), houses):
        lines.append(f"(assert (distinct {' '.join(names[start : start + houses])}))")
    for at, (form, first, second) in enumerate(puzzle.clues):
        says = SMT[form].format(names[first], second if form.names_house else names[second])
        lines.append(f"(declare-const c{at} Bool) (assert (=> c{at} {says}))")
    is_gold = " ".join(f"(= {name} {house})" for name, house in zip(names, gold, strict=True))
    lines.append(f"(declare-const gold Bool) (assert (= gold (and {is_gold})))")
    switches = [f"c{at}" for at in range(len(puzzle.clues))]
    queries = [[*switches, "gold"], [*switches, "(not gold)"]]
    queries += [[*(s for s in switches if s != dropped), "(not gold)"] for dropped in switches]
    lines += [f"(check-sat-assuming ({' '.join(query)}))" for query in queries]
    answers = z3.Z3_eval_smtlib2_string(z3.main_ctx().ref(), "(reset)" + "".join(lines)).split()
    assert answers == ["sat", "unsat", *["sat"] * len(switches)], row["id"]


def test_every_default_puzzle_is_unique_with_no_spare_clue(generated):
    for row in generated:
        assert_unique_and_minimal(row)


@pytest.mark.parametrize("size", ["2x12", "12x2", "7x7", "10x10"])
def test_large_puzzles_are_too(size):
    assert_unique_and_minimal(generate_puzzle(Size.parse(size), seed=3))


def test_clue_counts_and_forms_match_the_official_set(generated, data):
    def measure(rows):
        counts, forms = defaultdict(list), Counter()
        for row in rows:
            clues = read_puzzle(row["puzzle"]).clues
            counts[row["size"]].append(len(clues))
            forms.update(clue.form for clue in clues)
        return {s: fmean(c) for s, c in counts.items()}, {f: forms[f] / forms.total() for f in Form}

    our_means, our_shares = measure(generated)
    means, shares = measure(read_rows("zebralogic/grid_mode.parquet"))
    assert our_means == pytest.approx(means, rel=0.1, abs=0.5)
    assert our_shares == pytest.approx(shares, abs=0.03)
    assert min(our_shares.values()) > 0


def test_symmetric_clues_do_not_tell_who_is_on_the_left(generated):
    first_is_left = defaultdict(list)
    for row in generated:
        puzzle = read_puzzle(row["puzzle"])
        gold = gold_houses(row, puzzle)
        for form, first, second in puzzle.clues:
            if form in (Form.NEXT_TO, Form.ONE_BETWEEN, Form.TWO_BETWEEN):
                first_is_left[form].append(gold[first] < gold[second])
    assert [fmean(sides) for sides in first_is_left.values()] == pytest.approx([0.5] * 3, abs=0.08)


def test_two_seeds_share_no_puzzle(generated):
    others = {
        generate_puzzle(s, seed=1, index=i)["puzzle"] for s in OFFICIAL_SIZES for i in range(40)
    }
    assert others.isdisjoint(row["puzzle"] for row in generated)


def test_puzzles_do_not_depend_on_the_sat_solver(monkeypatch):
    expected = [generate_puzzle(size) for size in OFFICIAL_SIZES]
    real = sat.Solver
    monkeypatch.setattr(sat, "Solver", lambda name, **rest: real(name="cadical153", **rest))
    assert [generate_puzzle(size) for size in OFFICIAL_SIZES] == expected


def test_the_vocabulary_has_25_attributes_and_no_value_twice():
    values = [value.lower() for theme in (NAME, *THEMES) for value in theme.values]
    assert len(THEMES) + 1 == 25
    assert len(set(values)) == len(values) == 25 * 12
    frames = [theme.phrase for theme in THEMES] + [form.value for form in Form]
    spelled = {word for value in values for (word,) in spellings(value)}
    assert spelled.isdisjoint(words(" ".join(frames)))


@pytest.mark.parametrize("size", [Size(1, 4), Size(4, 1), Size(13, 2), Size(2, 13)])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(LogicError, match=str(size)):
        generate_puzzle(size)
