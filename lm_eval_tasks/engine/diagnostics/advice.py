"""What a user must know of a task's replies, with the advice that fits each cause."""

from collections.abc import Iterator

from lm_eval_tasks.engine.backend import Backend
from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.engine.diagnostics.tally import Tally

TRUNCATED_ABOVE = 0.01
SILENT_ABOVE = 0.05
_NAMED = 10


def warnings(decoding: Decoding, backend: Backend) -> Iterator[str]:
    tally, counts = decoding.tally, decoding.tally.counts
    total = counts["replies"]
    if is_often_truncated(tally):
        yield (
            f"{counts['truncated']:,} of {total:,} replies were truncated at their token budget. "
            f"{on_truncation(decoding, backend)}"
        )
    if counts["only_thinking"]:
        yield (
            f"{counts['only_thinking']:,} of {total:,} replies have nothing after their thinking, "
            "and count as no answer. If the answer is inside the thinking, or before a stray "
            "closing tag, the likely cause is the server's reasoning parser: check that it fits "
            "the model, or switch it off."
        )
    if counts["over_budget"]:
        yield (
            f"{counts['over_budget']:,} replies are longer than their token budget: the server "
            "ignores it, or leaves the thinking out of it."
        )
    if counts["ended_silent"] > SILENT_ABOVE * total:
        yield (
            f"{counts['ended_silent']:,} of {total:,} replies ended by themselves, but empty or "
            "inside their thinking; they count as no answer. A larger budget will not help: check "
            "the chat template, the stop strings and the server's reasoning parser."
        )
    yield from _on_thinking(decoding, backend)
    if tally.refusals:
        yield _on_refusals(tally)
    if counts["not_asked"]:
        yield (
            f"{counts['not_asked']} follow-up prompts did not fit the context and were not sent; "
            f"those problems keep their earlier answer. Raise {backend.context_setting} in "
            "--model_args."
        )
    if counts["prompt_cut"]:
        yield (
            f"for {counts['prompt_cut']:,} prompts the server counted fewer tokens than they have "
            "words, so it has probably cut them. Raise its context (on Ollama, "
            "OLLAMA_CONTEXT_LENGTH), and use a new journal."
        )
    if counts["identical_sets"] == counts["sample_sets"] > 0:
        yield (
            "for every problem, all the samples came back the same (identical). Check that the "
            "temperature is above 0 and that the back end samples."
        )


def is_often_truncated(tally: Tally) -> bool:
    return tally.counts["truncated"] > TRUNCATED_ABOVE * tally.counts["replies"]


def on_truncation(decoding: Decoding, backend: Backend) -> str:
    counts = decoding.tally.counts
    if 2 * counts["truncated_by_context"] > counts["truncated"]:
        return (
            f"The context set that budget: raise {backend.context_setting} in --model_args. All "
            "is then asked again, as some models answer differently in a longer context."
        )
    if decoding.is_greedy and "temperature" not in decoding.tally.changes:
        cost = "With the journal, a larger budget asks only the replies that were cut off."
    else:
        cost = (
            "All samples are then drawn again: keeping the finished ones would favour short ones."
        )
    return f"{_remedy(decoding)} {cost}"


def _remedy(decoding: Decoding) -> str:
    if decoding.given_budget or decoding.thinking.on:
        return "Raise max_gen_toks in --gen_kwargs."
    if decoding.tally.counts["truncated_thinking"]:
        return 'The model thinks, and the budget is for one that does not: set "thinking": true.'
    return (
        "That is the task's own budget. max_gen_toks in --gen_kwargs raises it, but the score is "
        "then not comparable with published ones."
    )


def _on_thinking(decoding: Decoding, backend: Backend) -> Iterator[str]:
    counts, thinking = decoding.tally.counts, decoding.thinking
    total = counts["replies"] - counts["refused"]
    if counts["maybe_truncated"] > SILENT_ABOVE * total:  # the back end does not say why
        yield (
            f"of {total} replies, {counts['unfinished']} ended in unfinished thinking and "
            f"{counts['empty']} were empty; they count as no answer. Raise max_gen_toks in "
            "--gen_kwargs" + ("." if thinking.on else ', or set "thinking": true.')
        )
    elif counts["tagged"] and not (thinking.on or decoding.given_budget):
        yield 'the replies hold thinking, but the budget was not raised: set "thinking": true.'
    untagged = total - counts["tagged"] - counts["empty"]
    if counts["closed_unopened"] and untagged > 0 and not thinking.prefilled:
        yield (
            "some replies close a think tag that they never opened, and others have no tag. If "
            'the template opens the tag, those are unfinished: set "thinking": "prefilled".'
        )
    if backend.think_marker and thinking.on and total and not counts["marked"]:
        yield (
            f"no reply holds the think_end_token {backend.think_marker!r}, so those that were not "
            "truncated are graded whole. If the model thinks aloud, check the token."
        )


def _on_refusals(tally: Tally) -> str:
    ids = sorted(tally.refusals)
    more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
    return (
        f"the server refused {tally.counts['refused']:,} requests, for {', '.join(ids[:_NAMED])}"
        f"{more}: {tally.refusals[ids[0]]}. A refused problem counts as wrong, a refused follow-up "
        "leaves the earlier answer, and a rerun asks for both again."
    )
