"""Ask each published problem and its twin: a gap between the two is a sign of contamination."""

from collections.abc import Sequence

from lm_eval_tasks.benchmarks.abilities import Twinned
from lm_eval_tasks.conversation import Ask, Conversation, Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import Turn
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.replies import Reply

ORIGINAL_ACC, TWIN_ACC = Metric("original_acc"), Metric("twin_acc")
TWIN_GAP = Metric("twin_gap", higher_is_better=False)
_METRICS = (TWIN_ACC, ORIGINAL_ACC, TWIN_GAP)


class Twins(Method[Twinned]):
    """A pair is one problem, so the error of the gap is that of paired differences."""

    requires = (Twinned,)

    @property
    def metrics(self) -> Sequence[Metric]:
        return _METRICS

    def follow_ups(self, problem: Problem) -> Sequence[int]:
        return [self.benchmark.prompt(problem["twin"]).budget]

    def converse(self, problem: Problem) -> Conversation[str]:
        turns = []
        for step, one in _pair(problem).items():
            prompt = self.benchmark.prompt(one)
            replies = yield Ask(prompt, needed=True)
            turns += [Turn(step, prompt.text, Reply.of(reply)) for reply in replies]
        return self.log(problem, turns)

    def final(self, problem: Problem, turns: Sequence[Turn]) -> int | None:
        return 0 if turns else None

    def grade(self, problem: Problem, response: str) -> Grade:
        turns = self.transcript(problem, response).turns
        replies = {turn.step: turn.reply for turn in turns if turn.reply.finish != "refused"}
        if replies.keys() != _pair(problem).keys():  # half a pair would show a false gap
            return Grade({metric.name: 0.0 for metric in _METRICS}, "refused")
        original, twin = (
            self.benchmark.grade_primary(one, replies[step]) for step, one in _pair(problem).items()
        )
        gap = float(original.right - twin.right)
        scores = {TWIN_ACC.name: float(twin.right), ORIGINAL_ACC.name: float(original.right)}
        outcome = {1.0: "only the original right", -1.0: "only the twin right"}.get(gap)
        return Grade(
            scores | {TWIN_GAP.name: gap}, outcome or original.outcome, {}, original.answer
        )


def _pair(problem: Problem) -> dict[str, Problem]:
    return {"original": problem, "twin": problem["twin"]}
