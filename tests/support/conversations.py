"""Follow a method's conversation with no harness."""

from lm_eval_tasks.conversation import Loglikelihoods, Solve
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.scorers.replies import Reply


def prompts_asked(method, problem, replies):
    """Every prompt of the conversation, with a model that gives these replies in a cycle."""
    conversation, result, asked = method.start(problem), None, []
    while True:
        try:
            request = conversation.send(result)
        except StopIteration:
            return asked
        if isinstance(request, Solve):
            result = score_program(request.program, request.problem, request.language)
        else:
            reply = Reply(replies[len(asked) % len(replies)])
            asked.append(request.prompt)
            weighs = isinstance(request, Loglikelihoods)
            result = [0.0] * len(request.continuations) if weighs else [reply]
