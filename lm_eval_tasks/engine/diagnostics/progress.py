"""One progress display for a whole run: a bar on a terminal, and plain lines elsewhere."""

import sys
import threading
import time
from collections import deque
from dataclasses import dataclass

from tqdm import tqdm

LINE_SECONDS = 30
_BAR_SECONDS, _WATCHED_SECONDS = 0.2, 2


@dataclass(frozen=True)
class Extent:
    """How much a run asks for."""

    requests: int = 0
    follow_ups: int = 0
    """At most."""
    tokens: int = 0
    """At most, follow-ups included."""
    is_open: bool = False
    """Whether more may come that cannot be foreseen."""

    def __add__(self, other: "Extent") -> "Extent":
        return Extent(
            self.requests + other.requests,
            self.follow_ups + other.follow_ups,
            self.tokens + other.tokens,
            self.is_open or other.is_open,
        )

    def __str__(self) -> str:
        more = f" and up to {self.follow_ups:,} follow-ups" if self.follow_ups else ""
        rest = "; what follows depends on the replies" * self.is_open
        return f"{self.requests:,} requests{more}, for at most {self.tokens:,} output tokens{rest}"


class Progress:
    def __init__(self, problems: int, *, shown: bool = True, watched: bool = False) -> None:
        """A run is `watched` by a sweep, which reads its lines and draws the bars."""
        self.problems, self._shown = problems, shown
        self._line_seconds = _WATCHED_SECONDS if watched else LINE_SECONDS
        self.done = self.tokens = self.generated = self.saved = 0
        self.follows_up = False
        """Replies have led to further requests, so more may come than are waiting."""
        self._start = time.monotonic()
        self._news: deque[str] = deque(maxlen=1)
        self._bar = None
        if shown and sys.stderr.isatty():
            layout = "Logic tasks: {percentage:3.0f}%|{bar}| {desc}"
            self._bar = tqdm(total=problems, bar_format=layout, dynamic_ncols=True)
        # A batch's replies come all at once, and then the run is silent until the next batch.
        self._closed = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._writer.start()

    def announce(self, extent: Extent) -> None:
        if self._shown and extent.requests:
            tqdm.write(f"Logic tasks: {extent}.", file=sys.stderr)

    def show(self, waiting: int) -> None:
        """`waiting` counts the replies that are asked for and have not come."""
        self._news.append(self._time_left(waiting))

    def close(self) -> None:
        self._closed.set()
        self._writer.join()
        self._write(f"took {tqdm.format_interval(time.monotonic() - self._start)}")
        if self._bar:
            self._bar.close()

    def _keep_writing(self) -> None:
        while not self._closed.wait(_BAR_SECONDS if self._bar else self._line_seconds):
            if self._news:
                self._write(self._news.pop())

    def _time_left(self, waiting: int) -> str:
        if not self.generated:
            return "no reply yet"
        seconds = (time.monotonic() - self._start) * waiting / self.generated
        return f"{'at least' if self.follows_up else 'about'} {tqdm.format_interval(seconds)} left"

    def _write(self, timing: str) -> None:
        parts = [
            f"{self.done:,}/{self.problems:,} problems",
            f"{self.generated:,} {'reply' if self.generated == 1 else 'replies'}"
            + (f" and {self.saved:,} found saved" if self.saved else ""),
            *([f"{self.tokens:,} tokens"] if self.tokens else []),
            timing,
        ]
        if self._bar:
            self._bar.n = self.done
            self._bar.set_description_str(", ".join(parts))
        elif self._shown:
            print(f"Logic tasks: {', '.join(parts)}", file=sys.stderr, flush=True)
