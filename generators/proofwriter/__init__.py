"""Fresh rule theories in an open world, in the shape of the official ProofWriter items."""

from itertools import accumulate, pairwise

from lm_eval_tasks.generators import three_way
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import LATEST, check_generator, check_range
from lm_eval_tasks.generators.proofwriter.theory import Literal, Theory, draw_theory
from lm_eval_tasks.generators.proofwriter.traps import draw_trapped_theory
from lm_eval_tasks.generators.proofwriter.wording import fact, phrase, rule, tie
from lm_eval_tasks.generators.three_way import LANES, LETTERS

VERSION = LATEST
LEVELS = (1, 2, 3, 5, 10, 20, 50)
COUNT = 30
MAX_LEVEL = 500

_FINDINGS = (
    'We derived "{statement}", so the statement is true.',
    'We derived "{opposite}", so the statement is false.',
    'We derived neither "{statement}" nor "{opposite}", so the statement is unknown.',
)


def check_level(level: int) -> None:
    check_range(level, 1, MAX_LEVEL, "the depth of the proof")


def token_budget(level: int) -> int:
    """New tokens for a worked solution."""
    return 1024 + 128 * level


def program_budget(level: int, generator: int = VERSION) -> int:
    """New tokens for a program."""
    return 512 + (160 if generator == 1 else 448) * level


def generate_problem(
    level: int, *, seed: int = 0, index: int = 0, generator: int = VERSION
) -> three_way.Question:
    """Problem number `index` of those whose shortest proof, whole or broken, has depth `level`."""
    check_level(level)
    check_generator(generator)
    draws = Draws("proofwriter", generator, seed, level, index)
    theory = (draw_theory if generator == 1 else draw_trapped_theory)(level, draws)
    facts = [fact(theory.people[lane], theory.layers[0][lane]) for lane in LANES]
    if any(theory.shifts):
        facts += [tie(theory.people[lane], theory.verb, theory.person(lane, 1)) for lane in LANES]
    rules = [
        rule(before[lane], after[lane], theory.verb, shift, draws, generator)
        for (before, after), shift in zip(pairwise(theory.layers), theory.shifts, strict=True)
        for lane in LANES
    ]
    facts += [fact(theory.people[lane], state) for lane, state in theory.side_facts]
    rules += [
        rule(*side[:2], theory.verb, side.shift, draws, generator) for side in theory.side_rules
    ]
    facts, rules = draws.shuffled(facts), draws.shuffled(rules)

    label = three_way.label_of("proofwriter", LEVELS, level, seed, index)
    opposite = draws.coin()
    lane = three_way.lane_asked(label, opposite=opposite)
    (asked,) = theory.layers[-1][opposite]
    query = fact(theory.person(lane, sum(theory.shifts)), (asked,))
    program = ["Facts:", *(f.code for f in facts), "Rules:", *(r.code for r in rules)]
    return {
        "id": f"proofwriter-s{seed}-d{level}-{index}",
        "level": level,
        "context": " ".join(statement.text for statement in facts + rules),
        "question": three_way.question_about(query.text, "unknown"),
        "options": three_way.options_with("unknown"),
        "answer": LETTERS[label],
        "program": "\n".join([*program, "Query:", query.code]),
        "reasoning_trace": _trace(theory, lane, asked, label),
    }


def _trace(theory: Theory, asked_lane: int, asked: Literal, label: int) -> str:
    """Forward chaining. Where rules pass between people, anyone's facts may matter."""
    lanes = [asked_lane]
    if any(theory.shifts):
        # By name: the order of the lanes would give the answer away in the first line.
        lanes = sorted(LANES, key=theory.people.__getitem__)
    moves = list(accumulate(theory.shifts, initial=0))
    lines = []
    for step, shift in enumerate(theory.shifts):
        sentences = []
        for lane in lanes:
            source, target = theory.person(lane, moves[step]), theory.person(lane, moves[step + 1])
            reason = f"{source} {phrase(theory.layers[step][lane])}"
            if shift:
                one, other = (source, target) if shift == 1 else (target, source)
                reason += f", and {one} {theory.verb}s {other}"
            sentences.append(f"{reason}, so {target} {phrase(theory.layers[step + 1][lane])}.")
        lines.append(f"Step {step + 1}: {' '.join(sentences)}")
    subject = theory.person(asked_lane, moves[-1])
    finding = _FINDINGS[label].format(
        statement=f"{subject} {phrase((asked,))}",
        opposite=f"{subject} {phrase((asked.negated(),))}",
    )
    rest = "No other rule bears on the statement" if theory.side_rules else "Nothing more follows"
    lines += [f"{rest} about {subject}. {finding}"]
    return "\n".join([*lines, f"The correct option is: {LETTERS[label]}"])
