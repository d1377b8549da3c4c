"""One display for all of a sweep's checkpoints: a bar for each on a terminal, or plain lines."""

import re
import sys
import threading
import time
from typing import Any

from tqdm import tqdm

from lm_eval_tasks.errors import printable

LINE_SECONDS = 60
_PROGRESS = re.compile(r"Logic tasks: (([\d,]+)/([\d,]+) problems.*)")
_OUR_WARNING = re.compile(r" WARNING +\[lm_eval_tasks[\w.]*:\d+\] (.*)")


class Display:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._bars: dict[str, Any] = {}
        self._states: dict[str, str] = {}
        self._warned: set[str] = set()
        self._last_line = time.monotonic()

    def say(self, line: str) -> None:
        with self._lock:
            tqdm.write(f"lm-eval-logic: {printable(line)}", file=sys.stderr)

    def start(self, name: str) -> None:
        with self._lock:
            self._states[name] = "loading"
            if sys.stderr.isatty():
                layout = "{percentage:3.0f}%|{bar:20}| {desc}"
                self._bars[name] = tqdm(
                    desc=f"{name}: loading", total=1, bar_format=layout, leave=False
                )

    def stop(self, name: str) -> None:
        with self._lock:
            self._states.pop(name, None)
            if (bar := self._bars.pop(name, None)) is not None:
                bar.close()

    def hear(self, name: str, line: str) -> bool:
        """Take a line of a worker's output. True if it was only its progress."""
        with self._lock:
            if progress := _PROGRESS.search(line):
                self._progress(name, *progress.groups())
            elif warning := _OUR_WARNING.search(line):
                # Most hold for every checkpoint, with other figures.
                kind = re.sub(r"\d[\d,.]*", "", warning[1])
                if kind not in self._warned:
                    self._warned.add(kind)
                    self.say(f"{name}: {warning[1]}")
        return bool(progress)

    def _progress(self, name: str, words: str, done: str, total: str) -> None:
        self._states[name] = f"{done}/{total}"
        if (bar := self._bars.get(name)) is not None:
            bar.n, bar.total = (int(count.replace(",", "")) for count in (done, total))
            bar.set_description_str(f"{name}: {printable(words)}")
        elif time.monotonic() - self._last_line >= LINE_SECONDS:
            self._last_line = time.monotonic()
            self.say("; ".join(f"{each} {state}" for each, state in self._states.items()))
