"""A session of requests that threads can share, and that keeps keys from other hosts."""

import re
from collections.abc import Iterator
from http.cookiejar import Cookie

import requests
from requests.cookies import RequestsCookieJar

from ftc_assets.fetching.gate import Gate

_PLAIN_HEADER = re.compile("(?i)accept|connection|content-|cookie|if-|range|user-agent")


class _SharedCookies(RequestsCookieJar):
    def __iter__(self) -> Iterator[Cookie]:  # type: ignore[override]
        """A copy of the cookies, made under the lock that a plain jar takes only to be written."""
        with self._cookies_lock:  # type: ignore[attr-defined]
            return iter(list(super().__iter__()))


class SharedSession(requests.Session):
    def __init__(self, user_agent: str, gate: Gate) -> None:
        super().__init__()
        # The gate sees to proxies and certificates. Left on, this would send the logins in `.netrc` to publishers.
        self.trust_env = False
        self.cookies = _SharedCookies()
        self.headers["User-Agent"] = user_agent
        self.mount("https://", gate)
        self.mount("http://", gate)

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """On a redirect to another host, drop each header that could hold a key, and not just `Authorization`."""
        if self.should_strip_auth(str(response.request.url), str(prepared_request.url)):  # type: ignore[no-untyped-call]
            for name in [name for name in prepared_request.headers if not _PLAIN_HEADER.match(name)]:
                del prepared_request.headers[name]
        super().rebuild_auth(prepared_request, response)  # type: ignore[no-untyped-call]
