"""Programs of equations, written from the proof trees of generated MathGAP problems."""

import re
from unittest.mock import patch

from lm_eval_tasks.generators.mathgap import Style, forms, generate_problem, problems


def gold_tree(problem, numbers=(2, 20)):
    """The tree is no part of a problem, so the problem is made again, and watched."""
    seed, index = re.fullmatch(r"mathgap-s(\d+)-.*-(\d+)", problem["id"]).groups()
    with patch.object(problems, "depth_of", wraps=problems.depth_of) as watched:
        again = generate_problem(
            problem["family"],
            problem["level"],
            seed=int(seed),
            index=int(index),
            style=Style(numbers=tuple(numbers)),
        )
    assert again["steps"] == problem["steps"], "pass the `numbers` that the problem was made with"
    return watched.call_args.args[0]


def gold_equations(problem, numbers=(2, 20)):
    """One equation for each stated fact. No derived number is in it."""
    root = gold_tree(problem, numbers)
    changes = {}

    def held(agent):
        return f"p{agent}_{changes.setdefault(agent, 0)}"

    def gap(fact):
        return f"{held(fact.richer)} - {held(fact.poorer)}"

    def change(agent, by):
        before = held(agent)
        changes[agent] += 1
        return f"{held(agent)} = {before} {by}"

    lines = []
    for fact in forms.post_order(root):
        match fact:
            case forms.Container():
                lines.append(f"{held(fact.agent)} = {fact.quantity}")
            case forms.Comparison():
                lines.append(f"{gap(fact)} = {fact.quantity}")
            case forms.CompEq():
                lines.append(f"{gap(fact)} = {gap(fact.like)}")
            case forms.Transfer():
                lines.append(change(fact.sender, f"- {fact.quantity}"))
                lines.append(change(fact.receiver, f"+ {fact.quantity}"))
            case _:
                assert isinstance(fact, forms.Step), f"no equation is known for {fact}"
    match root.conclusion:
        case forms.Container(agent):
            query = held(agent)
        case forms.Comparison():
            query = gap(root.conclusion)
        case _:
            query = " + ".join(map(held, changes))
    return "\n".join(["Equations:", *lines, "Query:", query])
