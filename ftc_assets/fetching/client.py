"""The one HTTP client: paced, retried, and honest about who is asking."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import requests
from protego import Protego
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError, SSLError

from ftc_assets.errors import BlockedError, ChallengeError, FetchError, NotFoundError, TooLargeError
from ftc_assets.fetching.gate import Gate, causes
from ftc_assets.fetching.private import origin_of
from ftc_assets.fetching.progress import Activity, activity
from ftc_assets.fetching.session import SharedSession
from ftc_assets.fetching.transfer import Download, Transfer
from ftc_assets.fetching.walls import CHALLENGE, OPENING_BYTES, is_challenge, is_page
from ftc_assets.settings import Settings

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

USER_AGENT = f"ftc-assets/{version('ftc-assets')} (open-data pipeline)"
MAX_DOWNLOAD_BYTES = 8 * 2**30
_CONNECT_SECONDS, _SILENT_SECONDS, _SLOW_SECONDS = 10, 30, 300
_MOST_RESUMPTIONS = 100
_DROPPED = "dropped the connection before the download was complete"

# urllib3's warnings give the whole URL, which can hold a token.
logging.getLogger("urllib3").setLevel(logging.ERROR)


class Client:
    """A client that threads can share, and then keep one pace. Every failure is a `FetchError` with no secret in it."""

    def __init__(self, settings: Settings, offline: bool = False) -> None:
        self._settings = settings
        self._offline = offline
        self._gate = Gate(settings)
        agent = f"{USER_AGENT} (+{settings.contact})" if settings.contact else USER_AGENT
        self._session = SharedSession(agent, self._gate)
        self._robots: dict[str, Protego] = {}

    def close(self) -> None:
        """Stop. Other threads' downloads, and their waits for a turn, end with an error."""
        self._session.close()

    @property
    def is_closed(self) -> bool:
        return self._gate.closed.is_set()

    def pace(self, url: str, requests: int, seconds: float) -> None:
        """Send this URL's host at most so many requests in any such time. The slowest pace set for a host stands."""
        self._gate.host(url).slow_to(requests, seconds)

    def keep_quota(self, url: str, requests: int, seconds: float) -> None:
        """Pace an API that counts requests. Its 429 lasts for minutes, so it is retried only if it says when."""
        self.pace(url, requests, seconds)
        self._gate.host(url).has_quota = True

    def allow(self, url: str) -> None:
        """Let the host and port of an address that the user named be asked, even if they are private."""
        with self._explained(url):
            self._gate.allow(url)

    def refuse_private(self, url: str) -> None:
        """Raise if a request for the URL would be refused as private."""
        with self._explained(url):
            self._gate.refuse_private(url)

    def robots(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            reply = self._send("GET", address)
            if reply.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
                raise self._refusal(address, reply)
            self._robots[address] = Protego.parse(reply.text if reply.ok else "")
        return self._robots[address]

    def request(
        self, method: str, url: str, accept: tuple[int, ...] = (), found_on: str | None = None, **options: Any
    ) -> requests.Response:
        """The reply. A wall raises, and so does an error status that is not in `accept`.

        `found_on` is a page that was read before, and whose own host may therefore be asked again. `options` are those
        of `requests`, and `slow` for a file that the publisher takes minutes to make.
        """
        with self._explained(url):
            if found_on and origin_of(found_on) == origin_of(url):
                self.allow(url)
            if self._settings.obey_robots and not self.robots(url).can_fetch(url, USER_AGENT):
                raise FetchError(f"{url} is disallowed by the site's robots.txt, and FTC_OBEY_ROBOTS is on.")
            reply = self._send(method, url, **options)
            if not (reply.ok and options.get("stream")):
                with reply:
                    _refuse_challenge(url, reply, next(reply.iter_content(OPENING_BYTES), b""))
            if not reply.ok and reply.status_code not in accept:
                raise self._refusal(url, reply)
            return reply

    def get(self, url: str, **options: Any) -> requests.Response:
        return self.request("GET", url, **options)

    def page(self, url: str, **options: Any) -> "BeautifulSoup":
        return _markup_of(self.get(url, **options))

    def links(self, url: str) -> dict[str, str]:
        """Where each of the page's links leads, and how the page spells it."""
        reply = self.get(url)
        hrefs = (str(link["href"]).strip() for link in _markup_of(reply).select("a[href]"))
        return {urljoin(reply.url, href): href for href in hrefs}

    def json(self, url: str, **options: Any) -> Any:
        with self._explained(url):
            reply = self.get(url, **options)
            try:
                return reply.json()
            except requests.JSONDecodeError:
                other = FetchError(f"{url} answered with something other than JSON, such as an HTML page.")
                raise (other if reply.ok else self._refusal(url, reply)) from None

    def download(
        self,
        url: str,
        target: Path,
        validators: Mapping[str, str] | None = None,
        method: str = "GET",
        limit: int = MAX_DOWNLOAD_BYTES,
        shelf: Path | None = None,
        **options: Any,
    ) -> Download | None:
        """Stream the URL to `target`. None if it has not changed since the download that gave `validators`.

        A broken download goes on from where it stopped. With a `shelf`, so does the next run's.
        """
        transfer, headers = Transfer(url, target, shelf), {**options.pop("headers", {}), **(validators or {})}
        tries_left, furthest = self._settings.http_retries, 0
        transfer.take_up()
        with self._explained(url), activity(target.name, 0) as shown:
            for _ in range(_MOST_RESUMPTIONS):
                resuming = transfer.can_resume
                misfit = (HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,) if resuming else ()
                asked = headers | transfer.headers()
                with self.request(method, url, misfit, stream=True, headers=asked, **options) as reply:
                    if validators and reply.status_code == HTTPStatus.NOT_MODIFIED:
                        transfer.clear_shelf()
                        return None
                    if not transfer.accepts(reply):
                        if resuming:
                            continue
                        break
                    try:
                        self._receive(url, reply, transfer, limit, shown)
                        if not transfer.is_short:
                            return transfer.finished()
                    except (ProtocolError, ReadTimeoutError, SSLError) as error:
                        if isinstance(error, ReadTimeoutError) and transfer.size <= furthest:
                            raise
                # A try that got further, and can be built on, is not counted.
                tries_left -= not (transfer.can_resume and transfer.size > furthest)
                furthest = max(furthest, transfer.size)
                if tries_left < 0:
                    break
            raise FetchError(f"{url} {_DROPPED}.")

    def peek(self, url: str, size: int, method: str = "GET", **options: Any) -> bytes:
        """The first bytes of what the URL holds."""
        piece = {"Range": f"bytes=0-{size - 1}", "Accept-Encoding": "identity"} if method == "GET" else {}
        headers = options.pop("headers", {}) | piece
        with self._explained(url), self.request(method, url, stream=True, headers=headers, **options) as reply:
            opening: bytes = reply.raw.read(size, decode_content=True)
            _refuse_challenge(url, reply, opening[:OPENING_BYTES])
            return opening

    def page_or_opening(self, url: str, limit: int, **options: Any) -> tuple[str, bytes]:
        """Where the URL leads, and up to `limit` bytes of a web page, but only the first bytes of any other file."""
        with self._explained(url), self.get(url, stream=True, **options) as reply:
            content: bytes = reply.raw.read(OPENING_BYTES, decode_content=True)
            _refuse_challenge(url, reply, content)
            return reply.url, content + (reply.raw.read(limit, decode_content=True) if is_page(content) else b"")

    def require_answer(self, url: str, seconds: float) -> None:
        """Raise unless the URL's host says anything at all, a refusal included."""
        with self._explained(url), suppress(BlockedError):
            self._session.head(urljoin(url, "/robots.txt"), timeout=seconds).close()

    def _receive(self, url: str, reply: requests.Response, transfer: Transfer, limit: int, shown: Activity) -> None:
        # `read` would lose what had arrived of a chunk when the connection dropped.
        chunks: Iterator[bytes] = iter(lambda: reply.raw.read1(2**18, decode_content=True), b"")
        if not transfer.size:
            opening = next(chunks, b"")
            if opening.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                opening += reply.raw.read(OPENING_BYTES, decode_content=True)
                _refuse_challenge(url, reply, opening)
            chunks = chain([opening], chunks)
        for _ in transfer.write(chunks):
            shown.received, shown.total = transfer.size, transfer.total
            if max(transfer.size, transfer.total or 0) > limit:
                raise TooLargeError(f"{url} is larger than the limit of {limit >> 20} MB.")
            if self.is_closed:
                raise FetchError(f"{url} was left unfinished, because the run was stopped.")

    def _send(self, method: str, url: str, slow: bool = False, **options: Any) -> requests.Response:
        with self._explained(url):
            if self._offline:
                raise FetchError(f"{url} was not requested, because the run is offline.")
            timeout = self._settings.http_timeout or (_SLOW_SECONDS if slow else _SILENT_SECONDS)
            return self._session.request(method, url, timeout=(min(timeout, _CONNECT_SECONDS), timeout), **options)

    @contextmanager
    def _explained(self, url: str) -> Iterator[None]:
        try:
            yield
        except FetchError as error:
            error.args = (self._settings.redact(str(error)),)
            raise
        except requests.exceptions.ChunkedEncodingError:
            raise FetchError(self._settings.redact(f"{url} {_DROPPED}.")) from None
        except (requests.RequestException, HTTPError, ValueError) as error:
            *_, cause = causes(error)
            message = f"{url} could not be fetched: the connection failed ({cause})."
            raise FetchError(self._settings.redact(message)) from None

    def _refusal(self, url: str, reply: requests.Response) -> FetchError:
        status, url = reply.status_code, self._settings.redact(url)
        if status == HTTPStatus.FORBIDDEN:
            return BlockedError.at(url, f"HTTP {status} {reply.reason}", status)
        kind = NotFoundError if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) else FetchError
        error = kind(f"{url} answered HTTP {status} {reply.reason}.")
        error.status = status
        return error


def _refuse_challenge(url: str, reply: requests.Response, opening: bytes) -> None:
    if reply.status_code not in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) and is_challenge(opening):
        raise ChallengeError.at(url, f"HTTP {reply.status_code} and {CHALLENGE}", reply.status_code)


def _markup_of(reply: requests.Response) -> "BeautifulSoup":
    from bs4 import BeautifulSoup

    return BeautifulSoup(reply.content, "lxml")
