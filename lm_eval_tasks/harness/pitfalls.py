"""Set-ups that run, but do not measure what their user thinks."""

from collections.abc import Iterable, Iterator

from lm_eval_tasks.harness.backend import Backend
from lm_eval_tasks.harness.decoding import Decoding
from lm_eval_tasks.recipe import setting_names
from lm_eval_tasks.settings import Settings

_ALWAYS_USED = {"seed", "thinking", "journal", "journal_batch"}


def settings_warnings(given: Settings, used: set[str], outside: Iterable[str]) -> Iterator[str]:
    """`outside` holds the keys of --metadata and --model_args that are not under "logic"."""
    if idle := given.given.keys() - used - _ALWAYS_USED:
        yield f"No task of this run uses the setting {', '.join(sorted(idle))}."
    if stray := (set(outside) & set(setting_names())) - {"seed"}:
        yield f'Ignoring {", ".join(sorted(stray))}: settings go under "logic" in --metadata.'


def setup_warnings(backend: Backend, decoding: Decoding) -> Iterator[str]:
    if backend.chat_template and not decoding.chat.template:
        yield (
            "This model has a chat template, but --apply_chat_template is not set. A chat model "
            "scores lower without it."
        )
    if decoding.chat.template and backend.overrides_thinking_default:
        yield (
            "Without enable_thinking in --model_args, the vllm back end does not keep this chat "
            "template's default, as hf does. Give enable_thinking=False, or "
            "enable_thinking=True with think_end_token."
        )
    if decoding.thinking.on and decoding.thinking.switched_off:
        yield (
            "thinking is set, but the chat template has switched the model's thinking off. Give "
            "enable_thinking=True with think_end_token in --model_args."
        )
    if decoding.forced_temperature is not None:
        yield (
            f"openai-chat-completions forces temperature {decoding.forced_temperature} for this "
            "model's name. If the model can decode greedily, use local-chat-completions."
        )
    if "GGUFLM" in backend.classes:
        yield (
            "The gguf back end sends neither the budget nor the temperature, whatever the results "
            "say. Use local-chat-completions with the same server."
        )
    if getattr(backend.model, "think_end_token", None) and not backend.think_marker:
        yield (
            "think_end_token is a special token, which this back end drops from its replies: "
            "unfinished thinking cannot be told from an answer. vLLM keeps such tokens."
        )
