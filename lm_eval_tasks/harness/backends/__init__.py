"""An adapter for each kind of back end that the harness has."""

from collections.abc import Mapping
from typing import Any

from lm_eval.api.model import CachingLM

from lm_eval_tasks.harness import internals
from lm_eval_tasks.harness.backends.api import Api, BatchedApi
from lm_eval_tasks.harness.backends.base import HarnessBackend
from lm_eval_tasks.harness.backends.engines import SgLang, TensorRt
from lm_eval_tasks.harness.backends.hf import Hf
from lm_eval_tasks.harness.backends.vllm import BatchedVllm, Vllm

# By class name, because importing a back end needs its optional dependencies. The first that
# fits is taken.
_ADAPTERS: dict[str, tuple[type[HarnessBackend], ...]] = {
    "HFLM": (Hf,),
    "VLLM": (Vllm, BatchedVllm),
    "SGLangLM": (SgLang,),
    "TRTLLM": (TensorRt,),
    "TemplateAPI": (Api, BatchedApi),
}


def connect(lm: Any, model_args: Mapping[str, Any]) -> HarnessBackend:
    model = lm.lm if isinstance(lm, CachingLM) else lm
    internals.require_model(lm, model)
    adapters = (
        adapter for cls in type(model).__mro__ for adapter in _ADAPTERS.get(cls.__name__, ())
    )
    fitting = next((adapter for adapter in adapters if adapter.fits(model)), HarnessBackend)
    return fitting(lm, model, model_args)
