"""Finds out quickly whether there is a network at all."""

import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from ftc_assets.errors import FtcError
from ftc_assets.fetching.client import Client
from ftc_assets.fetching.hosts import host_of
from ftc_assets.settings import Settings
from ftc_assets.wording import counted

PATIENCE_SECONDS = 8.0
_HEAD_START_SECONDS = 1.0


@dataclass(frozen=True)
class Outage:
    message: str
    is_silent: bool
    """Requests go unanswered, where otherwise they are refused at once."""


def find_outage(settings: Settings, urls: Iterable[str]) -> Outage | None:
    """The outage, or None as soon as any URL's host answers. The others are asked only if the first is slow to."""
    sites = list({host_of(url): url for url in urls}.values())
    if not sites:
        return None
    replies: SimpleQueue[FtcError | None] = SimpleQueue()
    first_failed, deadline = threading.Event(), time.monotonic() + PATIENCE_SECONDS

    def ask(http: Client, url: str) -> None:
        if url != sites[0]:
            first_failed.wait(_HEAD_START_SECONDS)
        try:
            http.require_answer(url, 2 * PATIENCE_SECONDS)
            replies.put(None)
        except FtcError as error:
            replies.put(error)
            first_failed.set()

    failures: list[FtcError] = []
    with closing(Client(settings.model_copy(update={"http_retries": min(1, settings.http_retries)}))) as http:
        for url in sites:
            # A name look-up cannot be timed out, so it must not hold up the end of the process.
            threading.Thread(target=ask, args=(http, url), daemon=True).start()
        with suppress(Empty):
            while len(failures) < len(sites):
                if (reply := replies.get(timeout=max(0, deadline - time.monotonic()))) is None:
                    return None
                failures.append(reply)
    cause = str(failures[0]) if failures else f"Each had {PATIENCE_SECONDS:g} seconds."
    asked = counted(len(sites), "publisher's site", "publishers' sites")
    return Outage(f"There seems to be no network: {asked} gave no answer. {cause}", len(failures) < len(sites))
