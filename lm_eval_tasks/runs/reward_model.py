"""Best-of-N by a reward model: the sample with the highest score is the answer."""

import math
from statistics import fmean

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.runs.saved import Sample
from lm_eval_tasks.scorers.grades import Metric
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.scorers.voting import blocks_of, curve_points


class RewardModel:
    """A transformers sequence classifier. With several labels, the last one means good."""

    def __init__(self, name: str, device: str | None = None) -> None:
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
        except ImportError:
            raise LogicError("--reward-model needs torch and transformers: the hf extra") from None
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(
                name, truncation_side="left", trust_remote_code=False
            )
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                name,
                dtype=torch.float32 if device == "cpu" else "auto",
                output_loading_info=True,
                trust_remote_code=False,
            )
            self._model = model.to(device).eval().requires_grad_(False)
        except (OSError, ValueError, RuntimeError, AssertionError) as error:  # the last: no CUDA
            raise LogicError(f"the reward model {name} cannot be loaded: {error}") from None
        if missing := sorted(loading["missing_keys"]):
            raise LogicError(
                f"{name} is not a trained sequence classifier: it has no weights for {missing[0]}, "
                "so its choice would be random"
            )
        positions = getattr(model.config, "max_position_embeddings", None) or 2**31
        self.name, self._context = name, min(self._tokenizer.model_max_length, positions)
        self._scored = self._cut = 0

    def score(self, prompt: str, reply: str) -> float:
        """One at a time: padding changes some classifiers' scores, and others have no pad token."""
        # JSON can hold half a character; a tokenizer cannot.
        texts = [text.encode(errors="replace").decode() for text in (prompt, reply)]
        chat = bool(self._tokenizer.chat_template)
        if chat:
            roles = zip(("user", "assistant"), texts, strict=True)
            turns = [{"role": role, "content": text} for role, text in roles]
            texts = [self._tokenizer.apply_chat_template(turns, tokenize=False)]
        inputs = self._tokenizer(
            *texts,
            add_special_tokens=not chat,
            truncation=True,
            max_length=self._context,
            return_tensors="pt",
        )
        self._scored += 1
        self._cut += inputs["input_ids"].shape[1] >= self._context
        logits = self._model(**inputs.to(self._model.device)).logits[0].double()
        score = float(logits[0] if len(logits) == 1 else logits[-1] - logits[:-1].logsumexp(0))
        if math.isnan(score):
            raise LogicError(f"the reward model {self.name} gave a score that is not a number")
        return score

    def notes(self) -> list[str]:
        cut = (
            f"{self._cut:,} of {self._scored:,} inputs filled the reward model's context of "
            f"{self._context:,} tokens and lost their start"
        )
        return [cut] if self._cut else []


def reward_metrics(method: Method[Benchmark]) -> list[Metric]:
    curve = [f"reward_at_{k}" for k in curve_points(method.samples)]
    return [Metric(name) for name in ("reward_acc", *curve)]


def reward_scores(
    model: RewardModel, method: Method[Benchmark], sample: Sample
) -> dict[str, float]:
    """The earliest sample wins a tie. The curve averages over blocks of k, like the vote's."""
    turns = method.transcript(sample.problem, sample.response).turns
    answers = [answer_text(turn.reply) for turn in turns]
    graded = [method.benchmark.grade_primary(sample.problem, turn.reply) for turn in turns]
    right = {answer: grade.right for answer, grade in zip(answers, graded, strict=True)}
    matters = len(set(right.values())) > 1
    reward = {a: model.score(turns[0].prompt or "", a) if matters else 0.0 for a in right}

    def accuracy(k: int) -> float:
        blocks = blocks_of(answers, k)
        return fmean(right[max(block, key=reward.__getitem__)] for block in blocks)

    curve = {f"reward_at_{k}": accuracy(k) for k in curve_points(len(answers))}
    return {"reward_acc": accuracy(len(answers)), **curve}
