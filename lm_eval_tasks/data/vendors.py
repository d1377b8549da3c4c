"""ZebraLogic scores that vendors give in their models' READMEs on GitHub, in percent."""

from typing import NamedTuple


class Vendor(NamedTuple):
    source: str
    protocol: str
    """As far as it is stated."""
    scores: dict[str, float]


_SAMPLED = "temperature 1.0 and top-p 0.95 for its own models"
VENDORS = (
    Vendor(
        "MoonshotAI/Kimi-K2, README at c6157be",
        "8k output tokens",
        {
            "Kimi K2 Instruct": 89.0,
            "DeepSeek-V3-0324": 84.0,
            "Claude Sonnet 4, without extended thinking": 73.7,
            "Claude Opus 4, without extended thinking": 59.3,
            "GPT-4.1": 58.5,
            "Gemini 2.5 Flash Preview (05-20)": 57.9,
        },
    ),
    Vendor(
        "MiniMax-AI/MiniMax-M1, README at 2abb4f4",
        _SAMPLED,
        {
            "o3": 95.8,
            "DeepSeek-R1-0528": 95.1,
            "Claude 4 Opus": 95.1,
            "Gemini 2.5 Pro (06-05)": 91.6,
            "MiniMax-M1-80K": 86.8,
            "Seed-Thinking-v1.5": 84.4,
            "Qwen3-235B-A22B": 80.3,
            "MiniMax-M1-40K": 80.1,
            "DeepSeek-R1": 78.7,
        },
    ),
    Vendor(
        "meituan-longcat/LongCat-Flash-Thinking, README at ea315cc",
        _SAMPLED,
        {
            "Qwen3-235B-A22B-Thinking-2507": 97.5,
            "DeepSeek-V3.1-Thinking": 96.1,
            "LongCat-Flash-Thinking": 95.5,
            "o3": 94.3,
            "GPT-5-Thinking": 92.7,
            "Gemini 2.5 Pro": 92.4,
            "GLM-4.5": 90.9,
        },
    ),
)
