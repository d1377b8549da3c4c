"""Real chat templates, from TRL's package, on a tokenizer with a token per byte."""

import re
from importlib.util import find_spec
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

FOLDER = Path(find_spec("trl").origin).parent / "chat_templates"
TEMPLATES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.jinja"))}
_TOKEN = re.compile(r"<[|｜][^\s<>]+>|<\w+\|>|</?(?:think|assistant)>|\[/?[A-Z_]+\]")


def tokenizer_for(template, special=None):
    """All that looks like a token in the template is a special one, which is the hardest case."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(sorted(set(_TOKEN.findall(template) if special is None else special)))
    ends = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
    return PreTrainedTokenizerFast(tokenizer_object=core, chat_template=template, **ends)
