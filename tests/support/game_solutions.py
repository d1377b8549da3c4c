"""Check the worked solution of a logic game from its text, with Z3."""

import re

import z3

from tests.support.game_texts import listed, only


def _fact(game, text):
    """As in "Ada is served somewhere from first to third or sixth"."""
    if game.kind == "selection":
        return only(game.readings(text))
    name, places = re.fullmatch(rf"(\w+) is {game.verb} (.+)", text).groups()
    places = places.replace("somewhere from ", "")
    spans = ([game.slots.index(end) for end in span.split(" to ")] for span in listed(places))
    place = game.place[name]
    return z3.Or([z3.And(place >= span[0], place <= span[-1]) for span in spans])


def _supposition(question, text):
    if found := re.fullmatch(r"([A-E]) is (true|false)", text):
        can, cannot = question.tests["ABCDE".index(found[1])]
        return z3.And(can or cannot[0])
    if text.startswith("the number is"):
        return z3.And(question.tests["ABCDE".index(question.right())][1][0])
    return _fact(question.game, text)


def checked_lines(question, trace):
    """Each step must follow from what it cites, the sizes, and the steps above it in its case."""
    game, checked, known, supposed = question.game, 0, [], None

    def cited(text):
        if found := re.search(r"rule (\d+)", text):
            return [game.rules[int(found[1]) - 1]]
        return [supposed] * ("supposition" in text) + question.supposed * ("condition" in text)

    lines = trace.splitlines()
    for at, line in enumerate(lines):
        if found := re.fullmatch(r"(.+) this (allowed )?outcome(.*?): (.+)\.", line):
            outcome = game.outcome(found[4])
            assert game.possible(*question.supposed, outcome) == bool(found[2])
            if re.fullmatch(r"[A-E] is \w+ in", found[1]):
                assert game.possible(outcome, _supposition(question, found[1][:-3]))
        elif found := re.fullmatch(r"([A-E]) breaks (rule \d+)\.", line):
            (outcome,), _ = question.tests["ABCDE".index(found[1])]
            assert not game.possible(outcome, rules=cited(found[2]))
        elif found := re.fullmatch(r"(Suppose that| *- Case:) (.+)\.", line):
            opening, *steps = found[2].split(". ")
            if found[1] == "Suppose that":
                supposed = _supposition(question, opening)
                known = [[] if re.match("[A-E] is|the number", opening) else [supposed]]
            else:
                known[line.index("-") // 2 + 1 :] = [[_fact(game, opening)]]
            for step in steps:
                above = [fact for case in known for fact in case]
                if step.startswith("But then"):
                    assert not game.possible(*above, rules=cited(step))
                    break
                reason, facts = re.fullmatch(r"(By [^,]+,|.+, so) (.+)", step).groups()
                known[-1] += [_fact(game, fact) for fact in facts.split("; ")]
                assert not game.possible(*above, z3.Not(z3.And(known[-1])), rules=cited(reason))
            else:
                cases = _cases(lines[at + 1 :], "  " * (len(known) - 1))
                none = z3.Not(z3.Or([_fact(game, case) for case in cases]))
                assert not game.possible(*(f for case in known for f in case), none, rules=[])
        checked += bool(found)
    return checked


def _cases(lines, indent):
    for line in lines:
        if found := re.match(rf"{indent}- Case: ([^.]+)", line):
            yield found[1]
        elif not line.startswith(f"{indent} "):
            return
