"""Where requests go: to the publisher, to a mirror, or to the sample that ships with the package."""

import io
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import HTTPResponse

from ftc_assets.fetching.sample import find_reply
from ftc_assets.fetching.trust import TrustingAdapter
from ftc_assets.settings import Settings

_MOST_CONNECTIONS = 64


def transport_for(settings: Settings) -> HTTPAdapter:
    if settings.sample:
        return _Sample()
    if settings.mirror:
        return _Mirror(settings.mirror, settings)
    return TrustingAdapter(settings.ca_bundle, pool_maxsize=_MOST_CONNECTIONS)


class _Mirror(TrustingAdapter):
    """Sends to the mirror, while callers, cookies and redirects all go on seeing the publisher's own URLs."""

    def __init__(self, mirror: str, settings: Settings) -> None:
        super().__init__(settings.ca_bundle, pool_maxsize=_MOST_CONNECTIONS)
        self._root = mirror.rstrip("/") + "/"

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        mirrored = request.copy()
        mirrored.url = str(request.url)
        if not mirrored.url.startswith(self._root):
            mirrored.url = self._root + mirrored.url.partition("://")[2]
        reply = super().send(mirrored, *args, **{**options, "proxies": {}})
        reply.url, reply.request = str(request.url), request
        if reply.is_redirect:
            target = urljoin(mirrored.url, reply.headers["Location"])
            host, slash, path = target.removeprefix(self._root).partition("/")
            if target.startswith(self._root) and "." in host and slash:
                reply.headers["Location"] = f"https://{host}/{path}"
        return reply


class _Sample(HTTPAdapter):
    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        reply = find_reply(str(request.method), str(request.url))
        status = HTTPStatus.OK if reply else HTTPStatus.NOT_FOUND
        body = io.BytesIO(reply.body() if reply else b"")
        return self.build_response(request, HTTPResponse(body, {}, status, reason=status.phrase, preload_content=False))
