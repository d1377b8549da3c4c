"""The model is told which clues its grid breaks. The checker reads the puzzle, not the gold."""

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.verification import Verification, grid_of
from lm_eval_tasks.scorers.zebra import broken_clues, placement_of
from lm_eval_tasks.solvers.zebra import cached_puzzle


class CheckerFeedback(Verification):
    assisted = True

    def feedback(self, problem: Problem, reply: str) -> str | None:
        grid = grid_of(problem, reply)
        if grid is None:
            return "A checker could not find a grid in your reply."
        puzzle, attributes = cached_puzzle(problem["puzzle"]), problem["attributes"]
        placement = placement_of(puzzle, attributes, grid)
        findings = []
        if broken := broken_clues(puzzle, attributes, grid):
            clues = "\n".join(puzzle.clue_lines[index] for index in broken)
            findings.append(f"A checker found that your grid breaks these clues:\n{clues}\n")
        if lost := [v for v, house in zip(puzzle.values, placement, strict=True) if house is None]:
            findings.append(f"These values are not in exactly one house: {', '.join(lost)}.\n")
        return "\n".join([*findings, "Correct the grid."]) if findings else None


METHOD = CheckerFeedback
