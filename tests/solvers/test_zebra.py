from collections import defaultdict
from itertools import permutations, product
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.solvers.zebra import Clue, Form, Puzzle, PuzzleError, Size, read_puzzle, solve
from lm_eval_tasks.solvers.zebra.conflicts import count_conflicts
from lm_eval_tasks.solvers.zebra.puzzle import Attribute

HEAD = """There are 3 houses in a row.
 - Name: `Ann`, `Bo`, `Cy`
 - Drink: `tea`, `iced tea`, `cider`

## Clues:
"""


@pytest.fixture(scope="module")
def official(data):
    return read_rows("zebralogic/grid_mode.parquet")


def test_every_official_puzzle_solves_uniquely_to_its_gold(official):
    assert len(official) == 1000
    for row in official:
        puzzle = read_puzzle(row["puzzle"])
        gold = [cells[1:] for cells in row["solution"]["rows"]]
        assert [puzzle.rows(solution) for solution in solve(puzzle)] == [gold], row["id"]


def test_conflict_counts_follow_the_authors(official, recorded):
    theirs = recorded("zebralogic/z3_conflicts.json")
    by_size = defaultdict(list)
    for row in official:
        ours = count_conflicts(read_puzzle(row["puzzle"]), runs=8)
        by_size[row["size"]].append((ours, theirs[row["id"]]))

    def correlation(pairs):
        return spearmanr(*zip(*pairs, strict=True)).statistic

    assert correlation([pair for pairs in by_size.values() for pair in pairs]) >= 0.9
    assert fmean(map(correlation, by_size.values())) >= 0.7


@pytest.mark.parametrize(
    ("sentence", "clue"),
    [
        ("Ann is the tea drinker.", (Form.SAME, 0, 3)),
        ("The person who is fond of iced tea is Bo", (Form.SAME, 4, 1)),
        ("cider is not in the second house.", (Form.NOT_AT, 5, 1)),
        ("Cy is in the third house.", (Form.AT, 2, 2)),
        ("Ann is directly left of Bo.", (Form.DIRECTLY_LEFT, 0, 1)),
        ("Ann is somewhere to the left of Cy.", (Form.LEFT, 0, 2)),
        ("Ann is somewhere to the right of the cider fan.", (Form.RIGHT, 0, 5)),
        ("Bo and Ann are next to each other.", (Form.NEXT_TO, 1, 0)),
        ("There is one house between Cy and the tea drinker.", (Form.ONE_BETWEEN, 2, 3)),
        ("There are two houses between Cy and Bo.", (Form.TWO_BETWEEN, 2, 1)),
        ("Cy is in house 1.", (Form.AT, 2, 0)),
        ("Cy lives in house number three", (Form.AT, 2, 2)),
        ("The tea drinker lives in the middle house!", (Form.AT, 3, 1)),
        ("Cy doesn't live in the 2nd house.", (Form.NOT_AT, 2, 1)),
        ("Ann is next to the owner of the cider.", (Form.NEXT_TO, 0, 5)),
        ("Ann and Cy are neighbours.", (Form.NEXT_TO, 0, 2)),
        ("Ann lives immediately to the right of Bo.", (Form.DIRECTLY_LEFT, 1, 0)),
        ("There is exactly 1 house between Cy and Bo.", (Form.ONE_BETWEEN, 2, 1)),
        ("Ann drinks iced tea.", (Form.SAME, 0, 4)),
        ("The man living in the centre house drinks tea.", (Form.AT, 3, 1)),
        ("Cider is drunk by Bo.", (Form.SAME, 5, 1)),
        ("Bo lives on the far right.", (Form.AT, 1, 2)),
        ("Cy's favourite drink is tea.", (Form.SAME, 2, 3)),
        ("Bo is the one whose favourite drink is cider.", (Form.SAME, 1, 5)),
    ],
)
def test_reads_each_form(sentence, clue):
    assert read_puzzle(f"{HEAD}1. {sentence}").clues == (clue,)


@pytest.mark.parametrize(
    "sentence",
    [
        "Ann is not the tea drinker.",
        "Ann isn't the tea drinker.",
        "Ann is left of Bo.",
        "Ann lives on the left.",
        "Tea is not drunk by Ann.",
        "The first house is next to the tea drinker.",
        "Ann's neighbour is the tea drinker.",
        "Ann is the non-tea drinker.",
        "Ann is the ex tea drinker.",
        "Ann is the ~tea drinker.",
        "Ann is the tea hater.",
        "Ann is the person who lacks tea.",
        "Ann is the person who is allergic to tea.",
        "Ann is the person who gave up tea.",
        "Ann is the person who has a tea allergy.",
        "Ann is the person who likes the tea drinker.",
        "Ann is the mother of the tea drinker.",
        "Ann rarely drinks tea.",
        "Ann doesn't drink tea.",
        "Ann likes Bo.",
        "Ann is in house 4.",
        "Ann is in house -1.",
        "Ann is in house 1 or 2.",
        "Ann is in house 1?",
        "Ann is not next to Bo.",
        "Ann is the neighbour of the tea drinker.",
        "Ann is the person who dislikes tea.",
        "Ann is the friend of Bo.",
        "The tea drinker's brother is Bo.",
        "Ann is the tea or cider drinker.",
        "Ann is in the fourth house.",
        "Ann is the coffee drinker.",
        "Ann is the tea drinker. Maybe that was last year.",
        "Ann is the tea drinker when it rains hard.",
        "Ann is",
    ],
)
def test_an_unknown_clue_is_refused_with_its_line(sentence):
    with pytest.raises(PuzzleError, match="line 7"):
        read_puzzle(f"{HEAD}1. Bo is in the first house.\n2. {sentence}")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no attributes"),
        ("Hello", "line 1"),
        ("There are 99 houses", "1 to 12 houses"),
        ("There are 2 houses\n- Name: `Ann`, `ann`", "line 2.*2 different values"),
        (HEAD + "Ann sings.", "line 6"),
        (HEAD + "#1 Ann sings.", "line 6"),
        (HEAD + "Determine who drinks tea if Ann is next to Bo.", "line 6"),
        (HEAD + "Note: Ann is away.", "line 6"),
        (HEAD.replace("in a row.", "in a row. Ann is in house 1."), "line 1.*a line of its own"),
        (HEAD.replace("in a row", "numbered from right to left"), "line 1.*from the left"),
        (HEAD.replace("in a row", "with house 1 on the far right"), "line 1.*from the left"),
        (HEAD + "1. " + "Ann is " * 500, "over 1000 characters"),
    ],
)
def test_a_broken_frame_is_refused(text, complaint):
    with pytest.raises(PuzzleError, match=complaint):
        read_puzzle(text)


@pytest.mark.parametrize(
    "lists",
    [
        "- Name: Ann, Bo, Cy\n- Drink: tea, iced tea, cider",
        "Name: Ann, Bo and Cy.\nDrink: tea, iced tea, and cider.",
        "* **Name:** 'Ann'; 'Bo'; 'Cy'\n* **Drink**: [tea, iced tea, cider]",
    ],
)
def test_a_typed_puzzle_needs_no_digits_backticks_or_numbering(lists):
    typed = f"There are three houses.\n{lists}\nClues:\n- Ann is next to Bo\nWho drinks tea?"
    puzzle, clean = read_puzzle(typed), read_puzzle(f"{HEAD}1. Ann and Bo are next to each other.")
    assert (puzzle.attributes, puzzle.clues) == (clean.attributes, clean.clues)


def test_where_values_are_people_liking_one_is_not_being_one():
    head = "Two houses.\nNationality: Dane, Swede\nBand: AC/DC, Salt and Pepa\n"
    assert read_puzzle(f"{head}The Dane likes AC/DC.").clues == ((Form.SAME, 0, 2),)
    with pytest.raises(PuzzleError, match="line 4"):
        read_puzzle(f"{head}The Salt and Pepa fan likes the Dane.")


@pytest.mark.parametrize(
    "opening",
    ["with house 11 on the far right", "with someone on the right", "in Circleville"],
)
def test_a_part_of_a_word_or_number_does_not_turn_the_row_round(opening):
    assert read_puzzle(HEAD.replace("in a row", opening)).houses == 3


def test_accents_may_be_composed_or_not():
    text = HEAD.replace("Ann", "Zo\u00eb") + "1. Zoe\u0308 is in the first house."
    assert read_puzzle(text).clues == ((Form.AT, 0, 0),)


@st.composite
def clues(draw):
    form = draw(st.sampled_from(Form))
    return Clue(form, draw(st.integers(0, 7)), draw(st.integers(0, 3 if form.names_house else 7)))


@given(st.lists(clues(), max_size=9))
def test_the_solver_agrees_with_brute_force(chosen):
    attributes = (Attribute("A", tuple("abcd")), Attribute("B", tuple("efgh")))
    everything = (a + b for a, b in product(permutations(range(4)), repeat=2))
    expected = {p for p in everything if all(clue.holds(p) for clue in chosen)}
    found = solve(Puzzle(4, attributes, tuple(chosen)))
    assert set(found) <= expected
    assert len(set(found)) == min(len(expected), 2)


def test_buckets_are_the_leaderboards():
    buckets = defaultdict(set)
    for size in map(Size._make, product(range(2, 7), repeat=2)):
        buckets[size.bucket].add(str(size))
    assert buckets["small"] == {"2x2", "2x3", "2x4", "2x5", "2x6", "3x2", "3x3", "4x2"}
    assert buckets["medium"] == {"3x4", "3x5", "3x6", "4x3", "4x4", "5x2", "6x2"}
    assert buckets["large"] == {"4x5", "4x6", "5x3", "5x4", "6x3"}
