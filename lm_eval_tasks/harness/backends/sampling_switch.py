"""`transformers serve` stays greedy unless a field of its own, or the model's config, says so."""

import threading
from typing import Any

import requests

SWITCH = {"generation_config": '{"do_sample": true}'}
_NOT_UP = (429, 502, 503, 504)


class SamplingSwitch:
    """Other servers refuse the field, so this one is known by the routes that it lists."""

    def __init__(self, model: Any) -> None:
        self._model, self._lock = model, threading.Lock()
        local = type(model).__name__ in ("LocalCompletionsAPI", "LocalChatCompletion")
        self.needed: bool | None = None if local else False

    def added_to(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """Call it before each try, as the server may not have been up for the last."""
        if not kwargs["do_sample"]:
            return kwargs
        with self._lock:
            if self.needed is None:
                self.needed = self._ask()
        return SWITCH | kwargs if self.needed else kwargs

    def _ask(self) -> bool | None:
        model = self._model
        address = str(model.base_url).partition("/v1/")[0] + "/openapi.json"
        try:
            listing = requests.get(
                address, headers=model.header, timeout=10, verify=model.verify_certificate
            )
        except requests.RequestException as error:
            return False if isinstance(error, requests.ReadTimeout) else None
        if listing.status_code in _NOT_UP:
            return None
        return '"/load_model"' in listing.text and '"/reset"' in listing.text
