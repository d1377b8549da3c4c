"""A worked solution: an outcome for what can happen, and a refutation for what cannot."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby

from lm_eval_tasks.generators.ar_lsat.program import LETTERS
from lm_eval_tasks.generators.ar_lsat.propagation import Claim, Propagator, Step, slots_in
from lm_eval_tasks.generators.ar_lsat.questions import (
    Acceptable,
    CompleteList,
    Extreme,
    Partial,
    Question,
    Substitution,
    WhichStatement,
)
from lm_eval_tasks.generators.ar_lsat.refutations import Refutation, refute
from lm_eval_tasks.generators.ar_lsat.statements import Arrangement, Rule, Statement, placed
from lm_eval_tasks.generators.ar_lsat.wording import NUMBERS, Writer, capitalized, listed

SENTENCES_PER_PERSON = 16
"""In all the refutations of one solution, so that it stays within the token budget."""


def worked_solution(writer: Writer, question: Question, right: int) -> str:
    lines = _Solver(writer, question, right).lines()
    opening = "Number the rules in the order given."
    return "\n".join([opening, *lines, f"The correct option is: {LETTERS[right]}"])


def _untold(words: str) -> list[str]:
    return [f"Trying every case gives no outcome in which {words}."]


class _Solver:
    def __init__(self, writer: Writer, question: Question, right: int) -> None:
        self._writer, self._question, self._right = writer, question, right
        game = self._game = writer.game
        self._allowed = [s for s in game.solutions if all(c.holds(s) for c in question.condition)]
        rules = [*game.rules, *map(Rule, question.condition)]
        self._propagator = Propagator(game.board, list(map(Claim.of_rule, rules)))
        self._room = SENTENCES_PER_PERSON * game.board.people

    def lines(self) -> Iterator[str]:
        question = self._question
        if isinstance(question, Extreme):
            return self._extreme(question)
        if isinstance(question, CompleteList):
            return self._complete_list(question)
        told = [self._option(at) for at in range(len(LETTERS))]
        rest = [] if told[self._right] else [f"That leaves only {LETTERS[self._right]}."]
        return chain(*told, rest)

    def _option(self, at: int) -> list[str]:
        question, letter, right = self._question, LETTERS[at], at == self._right
        if isinstance(question, Acceptable):
            broken = [
                n for n, r in enumerate(self._game.rules, 1) if not r.holds(question.options[at])
            ]
            return [
                f"{letter} breaks rule {broken[0]}." if broken else f"{letter} obeys every rule."
            ]
        if isinstance(question, Substitution):
            return [] if right else [self._no_substitute(question, at)]
        if isinstance(question, Partial):
            claim = Claim.all_of(list(map(self._placed, question.options[at], question.slots)))
        else:
            assert isinstance(question, WhichStatement)
            claim = Claim.all_of([question.options[at]], question.modality != "must")
        truth = "true" if claim.parts[0][1] else "false"
        if outcome := self._outcome(lambda one: all(s.holds(one) == t for s, t in claim.parts)):
            return [f"{letter} is {truth} in this allowed outcome: {outcome}."]
        lines = self._refuted(claim, f"{letter} is {truth}")
        return [*lines, f"So {letter} cannot be {truth}."] if lines else []

    def _no_substitute(self, question: Substitution, at: int) -> str:
        new, letter = question.options[at], LETTERS[at]
        if outcome := self._outcome(lambda one: not new.holds(one)):
            return f"{letter} would forbid this allowed outcome: {outcome}."
        outcome = self._shown(next(filter(new.holds, self._game.misses[question.rule])))
        return (
            f"{letter} would allow this outcome, which breaks rule {question.rule + 1}: {outcome}."
        )

    def _complete_list(self, question: CompleteList) -> Iterator[str]:
        lists, slot = list(map(set, question.options)), question.slot
        disputed = sorted(set.union(*lists) - set.intersection(*lists))
        yield f"The lists differ only in {listed([self._writer.names[p] for p in disputed])}."
        for person in disputed:
            statement, words = self._placed(person, slot), self._is(person, 1 << slot)
            if outcome := self._outcome(statement.holds):
                yield f"{words} in this allowed outcome: {outcome}."
            else:
                yield from self._refuted(Claim.all_of([statement]), words) or _untold(words)
                yield f"{self._writer.names[person]} does not belong on the list."

    def _extreme(self, question: Extreme) -> Iterator[str]:
        value, of, greatest = question.options[self._right], question.of, question.greatest
        if isinstance(of, int):
            slots = range(value + 1, self._game.board.slots) if greatest else range(value)
            beyond = Claim(tuple((self._placed(of, slot), True) for slot in slots))
            reached, outcome = self._is(of, 1 << value), self._outcome(lambda s: s[of] == value)
            further = self._is(of, sum(1 << slot for slot in slots)) if slots else ""
        else:
            least = value + 1 if greatest else len(of) - value + 1
            beyond = Claim(tuple((statement, greatest) for statement in of), least)
            reached = f"The number is {NUMBERS[value]}"
            outcome = self._outcome(lambda s: sum(one.holds(s) for one in of) == value)
            further = f"the number is {'larger' if greatest else 'smaller'}" * (least <= len(of))
        yield f"{reached} in this allowed outcome: {outcome}."
        if further:
            yield from self._refuted(beyond, further) or _untold(further)
        yield "No outcome goes beyond that."

    def _outcome(self, wanted: Callable[[Arrangement], bool]) -> str | None:
        return next(map(self._shown, filter(wanted, self._allowed)), None)

    def _shown(self, arrangement: Arrangement) -> str:
        return self._writer.arrangement(arrangement)

    def _refuted(self, claim: Claim, words: str) -> list[str]:
        """Nothing, if the proof is too long. Exactly one option is right, so others then decide."""
        if not (refutation := refute(self._propagator, claim)):
            return []
        lines = list(self._told(refutation, f"Suppose that {words}.", ""))
        if (length := sum(line.count(".") for line in lines)) > self._room:
            return []
        self._room -= length
        return lines

    def _told(self, refutation: Refutation, opening: str, indent: str) -> Iterator[str]:
        sentences = [opening]
        for _, run in groupby(refutation.steps, lambda step: step[:2]):
            steps = list(run)
            if found := {s.person: s.domain for s in steps if s.person is not None}:
                facts = "; ".join(self._is(*item) for item in found.items())
                if opening != f"Suppose that {facts}.":
                    sentences.append(f"{capitalized(self._reason(steps[0]))} {facts}.")
            if steps[-1].person is None:
                sentences.append(f"But then {self._contradiction(steps[-1])}.")
        yield indent + " ".join(sentences)
        for slot, case in refutation.cases:
            words = f"- Case: {self._is(refutation.person, 1 << slot)}."
            yield from self._told(case, words, indent + "  " * opening.startswith("-"))

    def _reason(self, step: Step) -> str:
        if step.cause == "claim":
            return f"by {self._source(step.number)},"
        kind, full = self._game.kind, step.cause == "full"
        if kind == "selection":
            done = self._writer.theme.done
            return f"no more can be {done}, so" if full else f"all who are left must be {done}, so"
        slot = self._writer.slot(step.number)
        if kind == "ordering":
            return f"the {slot} place is taken, so" if full else f"nobody else can be {slot}, so"
        return f"{slot} is full, so" if full else f"{slot} needs all who can still join it, so"

    def _contradiction(self, step: Step) -> str:
        if step.cause == "claim":
            return f"{self._source(step.number)} cannot hold"
        what = f"{self._writer.theme.done}{self._writer.where(step.number)}"
        if step.cause == "full":
            return f"too many are {what}"
        return f"{'nobody' if self._game.kind == 'ordering' else 'too few'} can be {what}"

    def _source(self, claim: int) -> str:
        if claim < 0:
            return "the supposition"
        return f"rule {claim + 1}" if claim < len(self._game.rules) else "the question's condition"

    def _is(self, person: int, domain: int) -> str:
        writer = self._writer
        name, done = writer.names[person], writer.theme.done
        if self._game.kind == "selection":
            return f"{name} is {'not ' * (domain == 1)}{done}"
        runs: Sequence[Sequence[int]] = [[slot] for slot in slots_in(domain)]
        if self._game.kind == "ordering":
            grouped = groupby(enumerate(slots_in(domain)), lambda pair: pair[1] - pair[0])
            runs = [[slot for _, slot in run] for _, run in grouped]
        words = [
            word
            for run in runs
            for word in (
                [f"somewhere from {writer.slot(run[0])} to {writer.slot(run[-1])}"]
                if len(run) > 2
                else map(writer.slot, run)
            )
        ]
        return f"{name} is {done} {listed(words, 'or')}"

    def _placed(self, person: int, slot: int) -> Statement:
        return placed(person, slot, selection=self._game.kind == "selection")
