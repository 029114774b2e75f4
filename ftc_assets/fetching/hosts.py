"""What a client knows of each host: when its next turn is, and whether it still answers."""

import threading
import time
from collections import deque
from urllib.parse import urlsplit

PUBLISHED_PACES = {"data.gov.uk": 4, "gov.uk": 10}
"""The most requests a second that these hosts allow."""

_ALIASES = {"ckan.publishing.service.gov.uk": "data.gov.uk"}
_SILENCES_ALLOWED = 2
# Requests that leave a second apart can arrive closer together.
_MARGIN = 1.03


def host_of(url: str) -> str:
    """One name for the spellings that share a pace."""
    name = urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.")
    return _ALIASES.get(name, name)


class Host:
    """One host's pace and health. Threads can share it, and get their turns in the order that they ask."""

    def __init__(self, per_second: float) -> None:
        burst = max(1, int(per_second))
        self.given_up: str | None = None
        """Why nothing more is sent to it."""
        self.has_quota = False
        self._turns: deque[float] = deque(maxlen=burst)
        self._window = burst / per_second
        self._resting_until = 0.0
        self._silences_left = 0
        self._lock = threading.Lock()

    def slow_to(self, requests: int, seconds: float) -> None:
        with self._lock:
            if seconds / requests > self._window / (self._turns.maxlen or 1):
                self._turns, self._window = deque(self._turns, maxlen=requests), seconds

    def rest(self, seconds: float) -> None:
        with self._lock:
            self._resting_until = max(self._resting_until, time.monotonic() + seconds)

    def take_turn(self) -> float:
        """Book the next turn. Returns the seconds until it comes."""
        with self._lock:
            now = time.monotonic()
            free_at = self._turns[0] + self._window * _MARGIN if len(self._turns) == self._turns.maxlen else now
            self._turns.append(max(now, free_at, self._resting_until))
            return self._turns[-1] - now

    def note_answer(self) -> None:
        with self._lock:
            self._silences_left, self.given_up = _SILENCES_ALLOWED, None

    def note_silence(self, cause: str) -> None:
        """Give up a host that has never answered at once. One that has may just have a bad link or two."""
        with self._lock:
            self._silences_left -= 1
            if self._silences_left < 0:
                self.given_up = cause
