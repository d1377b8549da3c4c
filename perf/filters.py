"""How much of mathgap_mixed's irrelevant text is left by filters that see only names and items."""

import re
from collections import Counter
from statistics import fmean

from lm_eval_tasks.generators.mathgap import ALL_FAMILIES, generate_problem
from lm_eval_tasks.generators.mathgap.mixed.wording import IN_ORDER
from lm_eval_tasks.generators.mathgap.vocabulary import CONTENTS, FIRST_NAMES, HOLDERS

PROBLEMS = 360
TIME = re.compile("^(Then|Next,|After that,|Earlier,) ")
NAMES = frozenset(FIRST_NAMES)
ITEMS = {word: item.one for item in HOLDERS + CONTENTS for word in (item.one, item.many)}


def mentions(sentence):
    words = re.findall(r"\w+", sentence)
    return NAMES.intersection(words), {ITEMS[word] for word in words if word in ITEMS}


# A filter takes the mentions of each fact by its place, those of the question, and the needed
# places. It gives the places that it keeps.
def asked_item(facts, asked, _):
    return {place for place, (_, items) in facts.items() if items & asked[1]}


def no_lone_name(facts, asked, _):
    counts = Counter(name for names, _ in [*facts.values(), asked] for name in names)
    return {place for place, (names, _) in facts.items() if all(counts[n] > 1 for n in names)}


def linked_by_names(facts, asked, _):
    reached, kept = set(asked[0]), set()
    while new := {p for p, (names, _) in facts.items() if p not in kept and names & reached}:
        kept |= new
        reached.update(name for place in new for name in facts[place][0])
    return kept


def item_then_names(facts, asked, needed):
    for keep in (asked_item, no_lone_name, linked_by_names):
        facts = {place: facts[place] for place in keep(facts, asked, needed)}
    return set(facts)


def oracle(facts, _, needed):
    """Knows the names and items of the proof, and drops each fact that has any other."""
    known = set().union(*(facts[place][0] | facts[place][1] for place in needed))
    return {place for place, (names, items) in facts.items() if names | items <= known}


FILTERS = (asked_item, no_lone_name, linked_by_names, item_then_names, oracle)


def outcome(problem, keep):
    """The shares of the needed and of the irrelevant facts that a filter keeps."""
    *sentences, question = re.split(r"(?<=\.) ", problem["problem"].removeprefix(f"{IN_ORDER} "))
    trace = {TIME.sub("", s) for s in re.split(r"(?<=\.) ", problem["reasoning_trace"])}
    facts = dict(enumerate(map(mentions, sentences)))
    needed = {place for place in facts if TIME.sub("", sentences[place]) in trace}
    kept = keep(facts, mentions(question), needed)
    return len(kept & needed) / len(needed), len(kept - needed) / (len(facts) - len(needed))


def main():
    print(f"{'filter':<18}{'steps':>6}{'needed kept':>14}{'others kept':>14}{'clean':>8}")
    for level in (1, *ALL_FAMILIES["mixed"].levels):
        problems = [generate_problem("mixed", level, index=index) for index in range(PROBLEMS)]
        for keep in FILTERS:
            found = [outcome(problem, keep) for problem in problems]
            needed, others = map(fmean, zip(*found, strict=True))
            clean = found.count((1, 0)) / PROBLEMS
            print(f"{keep.__name__:<18}{level:>6}{needed:>14.0%}{others:>14.0%}{clean:>8.1%}")


if __name__ == "__main__":
    main()
