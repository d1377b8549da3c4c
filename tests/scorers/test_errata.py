"""Each scenario is a list of all the arrangements that it allows, and each option a test of one."""

from itertools import permutations, product
from types import SimpleNamespace

import pytest

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.scorers.choice.errata import ERRATA, corrected_answer, corrected_score
from lm_eval_tasks.scorers.grades import Share


def orders(names):
    for places in permutations(range(1, len(names) + 1)):
        yield SimpleNamespace(**dict(zip(names, places, strict=True)))


def could(worlds, holds):
    return [any(column) for column in zip(*map(holds, worlds), strict=True)]


def cannot(worlds, holds):
    return [not possible for possible in could(worlds, holds)]


def must(worlds, holds):
    return [all(column) for column in zip(*map(holds, worlds), strict=True)]


def listed(options):
    return [option[3:].split(", ") for option in options]


def manuscripts(options):
    worlds = [
        w
        for w in orders("FGHLMPS")
        if w.F < w.H < w.S and w.P == w.G + 1 and w.L >= 5 and w.M <= 3 and w.H != 5
    ]
    return cannot(worlds, lambda w: [getattr(w, name) == 4 for (name,) in listed(options)])


def bonuses(_):
    worlds = [
        (k, m, p)
        for k, lo, m, p, v, x, z in product((1, 3, 5), repeat=7)
        if min(lo, m) > max(k, p) and x > max(v, z) and min(v, x, z) > 1
        if [k, lo, m, p].count(1) == 1
    ]
    return must(worlds, lambda w: [w[1] == 5, w[2] == 3, w[1] == 3, w[2] == 1, w[0] == 1])


def movies(options):
    screen, hour = {1: 1, 2: 1, 3: 2, 4: 2, 5: 3}, {1: 7, 2: 9, 3: 7, 4: 9, 5: 8}
    worlds = [
        w
        for w in orders("hmrsw")
        if hour[w.w] < hour[w.h] and screen[w.s] != 3 and screen[w.r] != 2
        if screen[w.h] != screen[w.m]
    ]
    pairs = [[film.split()[1][0] for film in films] for films in listed(options)]
    return cannot(worlds, lambda w: [(getattr(w, a), getattr(w, b)) == (3, 4) for a, b in pairs])


def teams():
    """A capital is true on the green team; `leads` holds the two facilitators."""
    for colours in product((True, False), repeat=5):
        green = dict(zip("JKLMO", colours, strict=True))
        if sum(colours) in (2, 3) and green["J"] != green["O"] and green["L"]:
            for other in "JLM":
                if green[other] != green["O"]:
                    yield SimpleNamespace(**green, leads=other + "O")


def teams_3(_):
    return cannot(
        teams(),
        lambda w: [
            "L" in w.leads and w.L == w.K,
            "M" in w.leads and w.M == w.K,
            "O" in w.leads and w.O == w.M,
            "L" in w.leads and w.L != w.J,
            "M" in w.leads and w.M != w.O,
        ],
    )


def teams_4(_):
    return could(
        (w for w in teams() if "L" in w.leads),
        lambda w: [not (w.J or w.K), not (w.J or w.M), w.L and w.O, w.M and w.O, not (w.M or w.O)],
    )


def teams_5(_):
    worlds = (w for w in teams() if w.M)
    return must(worlds, lambda w: [w.J, not w.K, w.O, "L" in w.leads, "M" in w.leads])


def chapters():
    for w in orders("RSTUWXZ"):
        apart = abs(w.S - w.Z) > 1 and abs(w.W - w.X) > 1
        if w.T > 1 and w.W == w.T + 3 and apart and abs(w.U - w.X) == 1:
            yield w


def chapters_6(options):
    return could(
        chapters(), lambda w: [sorted(vars(w), key=vars(w).get) == o for o in listed(options)]
    )


def chapters_8(_):
    worlds = (w for w in chapters() if w.U == 3)
    return could(worlds, lambda w: [w.R == 1, w.R == 5, w.S == 7, w.W == 6, w.X == 4])


def paintings():
    """The upper row and the lower row. An oil is a capital, and a watercolor a small letter."""
    for order in permutations("FGHfghi"):
        upper, lower = order[:4], (*order[4:], "I")
        walls = [above + below for above, below in zip(upper, lower, strict=True)]
        students = [set(wall.lower()) for wall in walls]
        mixed = all(len(pair) == 2 and pair != {"f", "i"} for pair in students)
        if mixed and "gF" in walls and not any(map(str.islower, walls)):
            yield upper, lower


def paintings_12(options):
    rows = [tuple(p[0] if p.endswith("oil") else p[0].lower() for p in o) for o in listed(options)]
    return could(paintings(), lambda w: [w[1] == row for row in rows])


def paintings_17(_):
    rows = [(1, "FfGg"), (0, "FfGg"), (0, "FfHh"), (1, "GgHh"), (0, "GgHh")]
    return could(paintings(), lambda w: [set(w[row]) == set(works) for row, works in rows])


PROGRAMS = {
    "ar_lsat_201306_2-G_1_4": manuscripts,
    "ar_lsat_201506_4-G_1_3": bonuses,
    "ar_lsat_201310_3-G_3_14": movies,
    "ar_lsat_201612_3-G_1_3": teams_3,
    "ar_lsat_201612_3-G_1_4": teams_4,
    "ar_lsat_201612_3-G_1_5": teams_5,
    "ar_lsat_201612_3-G_2_6": chapters_6,
    "ar_lsat_201612_3-G_2_8": chapters_8,
    "ar_lsat_201612_3-G_3_12": paintings_12,
    "ar_lsat_201612_3-G_3_17": paintings_17,
}


@pytest.fixture(scope="module")
def items(data):
    return {i["id"]: i for split in ("dev", "test") for i in read_rows(f"ar_lsat/{split}.json")}


@pytest.mark.parametrize("name", [name for name in ERRATA if ERRATA[name].corrected])
def test_the_corrected_option_is_the_only_one_that_holds(items, name):
    item = items[name]
    holding = [
        o[0]
        for o, holds in zip(item["options"], PROGRAMS[name](item["options"]), strict=True)
        if holds
    ]
    assert holding == [corrected_answer(item)] != [item["answer"]]


def test_the_question_of_another_scenario_does_not_count(items):
    (item,) = [item for item in items.values() if corrected_answer(item) is None]
    assert "cookbooks" in item["question"]
    assert "cookbook" not in item["context"]
    assert corrected_score(item, item["answer"]) == corrected_score(item, None) == Share(0, 0)


def test_other_labels_stand(items):
    changed = {name for name, item in items.items() if corrected_answer(item) != item["answer"]}
    assert changed == set(ERRATA)
    item = items["ar_lsat_201306_2-G_1_4"]
    assert [corrected_score(item, letter).value for letter in ("C", "D", None)] == [1, 0, 0]
    assert corrected_answer({**item, "answer": "A"}) == corrected_answer({"answer": "A"}) == "A"
