"""How far a sweep is."""

import datetime
import threading
import time


class Progress:
    """Counts generations, summed over runs. Workers add to it from their threads."""

    def __init__(self, runs: int, generations: int) -> None:
        self._runs, self._generations = runs, generations
        self._ended = self._computed = self._spared = 0
        self._lock = threading.Lock()
        self._first: tuple[float, int] | None = None  # the clock starts after the first compilation

    def computed(self, generations: int) -> None:
        with self._lock:
            self._computed += generations
            self._first = self._first or (time.monotonic(), self._computed)

    def ended(self, runs: int, spared: int) -> None:
        """`runs` have ended, with `spared` generations of their budget unused."""
        with self._lock:
            self._ended += runs
            self._spared += spared

    @property
    def share(self) -> float:
        return min(1, (self._computed + self._spared) / max(1, self._generations))

    def __str__(self) -> str:
        if not self._first or self._computed == self._first[1]:
            return f"{self._ended:,} of {self._runs:,} runs, compiling"
        seconds = time.monotonic() - self._first[0]
        rate = (self._computed - self._first[1]) / seconds
        left = datetime.timedelta(seconds=round(seconds * (1 - self.share) / self.share))
        return f"{self._ended:,} of {self._runs:,} runs, {rate:,.0f} generations/s, {left} left"
