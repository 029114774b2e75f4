"""What every request goes through, redirects and retries too: the guard, the host's pace, and giving up."""

import logging
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any

import requests
from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter
from requests.utils import select_proxy
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, NewConnectionError, ProxyError

from ftc_assets.errors import ChallengeError, FetchError, PrivateAddressError, UnreachableError
from ftc_assets.fetching.hosts import PUBLISHED_PACES, Host, host_of
from ftc_assets.fetching.private import is_private, origin_of, resolves_privately
from ftc_assets.fetching.transports import transport_for
from ftc_assets.fetching.trust import proxies_for
from ftc_assets.fetching.walls import is_being_prepared, wall_in_headers
from ftc_assets.settings import Settings

log = logging.getLogger(__name__)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_LONGEST_RETRY_AFTER_SECONDS = 300
_PREPARING_SECONDS = 30
_UNTRUSTED = "if your network has a certificate authority of its own, name its PEM file in REQUESTS_CA_BUNDLE"


class Gate(BaseAdapter):
    """The adapter for every URL. It passes each request that may go to the transport, when its turn comes."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.closed = threading.Event()
        self._settings = settings
        self._transport = transport_for(settings)
        self._hosts: dict[str, Host] = {}
        self._allowed = {origin_of(url) for url in (settings.mirror, settings.pc_url) if url}
        self._resolves_privately = cache(resolves_privately)

    def close(self) -> None:
        self.closed.set()
        self._transport.close()

    def allow(self, url: str) -> None:
        self._allowed.add(origin_of(url))

    def refuse_private(self, url: str) -> None:
        name, _ = origin = origin_of(url)
        if origin in self._allowed:
            return
        if is_private(name) or (self._is_direct(url) and self._resolves_privately(name)):
            raise PrivateAddressError(f"{url} was not requested, because it is on this machine or a private network.")

    def host(self, url: str) -> Host:
        name, pace = host_of(url), self._settings.requests_per_second
        # A mirror's owner knows what it can take.
        if not (self._settings.mirror and "requests_per_second" in self._settings.model_fields_set):
            pace = min(pace, PUBLISHED_PACES.get(name, pace))
        return self._hosts.setdefault(name, Host(pace))

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        if self._settings.sample:
            return self._transport.send(request)
        url = str(request.url)
        options["proxies"] = self._proxies(url)
        self.refuse_private(url)
        # The only POSTs are searches, which are safe to repeat.
        for tries in range(self._settings.http_retries):
            if (reply := self._try(request, options, is_last=False)) is not None:
                if not self._asks_for_patience(url, reply):
                    return reply
                reply.close()
            self.closed.wait(2**tries - 1)
        reply = self._try(request, options, is_last=True)
        assert reply is not None
        if is_being_prepared(reply):
            reply.close()
            raise FetchError(f"{url} is still being made by its publisher (HTTP 202). The next run will ask again.")
        return reply

    def _try(self, request: PreparedRequest, options: dict[str, Any], is_last: bool) -> Response | None:
        """The reply, or None if the connection failed in a way that is worth another try."""
        url = str(request.url)
        host = self.host(url)
        if not host.given_up and self.closed.wait(host.take_turn()):
            raise FetchError(f"{url} was not requested, because the run was stopped.")
        if host.given_up:
            raise UnreachableError(f"{url} was not requested, because {host_of(url)} has failed: {host.given_up}.")
        try:
            reply = self._transport.send(request, **options)
        except (requests.ConnectionError, requests.Timeout) as error:
            chain = list(causes(error))
            untrusted = any(isinstance(cause, ssl.SSLCertVerificationError) for cause in chain)
            hopeless = untrusted or any(isinstance(cause, TimeoutError) for cause in chain)
            if not (is_last or hopeless):
                return None
            through = " through the proxy" * isinstance(error, requests.exceptions.ProxyError)
            cause = f"the connection{through} failed ({chain[-1]}){f'; {_UNTRUSTED}' * untrusted}"
            if hopeless or any(isinstance(cause, NewConnectionError | ProxyError) for cause in chain):
                host.note_silence(cause)
            raise UnreachableError(f"{url} could not be fetched: {cause}.") from None
        host.note_answer()
        if wall := wall_in_headers(reply):
            reply.close()
            raise ChallengeError.at(url, wall, reply.status_code)
        return reply

    def _asks_for_patience(self, url: str, reply: Response) -> bool:
        """Whether to try again. If the host says when, all its requests wait until then."""
        if is_being_prepared(reply):
            self.closed.wait(_PREPARING_SECONDS)
            return True
        if reply.status_code not in _PASSING_STATUSES:
            return False
        with suppress(InvalidHeader):
            seconds = Retry().parse_retry_after(reply.headers.get("Retry-After", ""))
            if seconds > _LONGEST_RETRY_AFTER_SECONDS:
                return False
            log.info("%s asks for a pause of %.0f seconds", host_of(url), seconds)
            self.host(url).rest(seconds)
            return True
        return not (reply.status_code == HTTPStatus.TOO_MANY_REQUESTS and self.host(url).has_quota)

    def _is_direct(self, url: str) -> bool:
        """Whether this machine looks the URL's name up, and not a mirror or a proxy."""
        return not (self._settings.sample or self._settings.mirror or select_proxy(url, self._proxies(url)))

    def _proxies(self, url: str) -> dict[str, str]:
        return {} if self._settings.mirror else proxies_for(url, self._settings)


def causes(error: BaseException) -> Iterator[BaseException]:
    """The error, and each one beneath it."""
    yield error
    wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
    if deeper := error.__cause__ or error.__context__ or next(wrapped, None):
        yield from causes(deeper)
