"""What holds for every request, whatever its route: the limits, and the headers that keep data from running as code."""

import re
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_MB = 10
MAX_TEXT = 500
"""Characters in a search, a name or an id."""

_POLICY = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'"
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_FOR_OTHER_SITES = re.compile(r"(/api/v1)?/reconcile(/|$)|/(orgid|charity)/.+\.(json|csv)$|/openapi\.json$")
"""Any page that the user visits can read these, so they hold no payment lines, which may be the user's own."""
_FOR_SEARCH_ENGINES = re.compile(r"/((orgid|charity|company|funding|sources|static)(/|$)|api$|$)")
"""Every other address may list who was paid, so it asks not to be indexed."""


def may_be_indexed(path: str) -> bool:
    return bool(_FOR_SEARCH_ENGINES.match(path))


class Safety:
    def __init__(self, app: ASGIApp, host_names: Collection[str] = ()) -> None:
        self._app = app
        self._host_names = {"localhost", *map(_without_port, host_names)}
        self._shared_app = CORSMiddleware(
            app, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"], allow_private_network=True
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if self._is_misdirected(scope):
            advice = "This server does not answer to that name. To allow it, start it with --allow-host NAME."
            return await PlainTextResponse(advice, 400, _HEADERS)(scope, receive, send)
        is_shared = bool(_FOR_OTHER_SITES.match(scope["path"]))
        # OpenRefine shows a preview in a frame.
        framing = "" if scope["path"].endswith("/preview") else "; frame-ancestors 'none'"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({**_HEADERS, "Content-Security-Policy": f"{_POLICY}; form-action 'self'{framing}"})
                headers.setdefault("Cache-Control", "no-cache")
                if not may_be_indexed(scope["path"]):
                    headers["X-Robots-Tag"] = "noindex"
                if is_shared:
                    headers.setdefault("Access-Control-Allow-Origin", "*")
            await send(message)

        await (self._shared_app if is_shared else self._app)(scope, _limited(scope, receive), send_with_headers)

    def _is_misdirected(self, scope: Scope) -> bool:
        """Any website can point its own name at 127.0.0.1, and its scripts could then read a private server."""
        reached = _as_address((scope.get("server") or [""])[0])
        name = _without_port(Headers(scope=scope).get("host", "localhost"))
        is_known = name in self._host_names or name.endswith(".localhost") or _as_address(name) is not None
        return reached is not None and reached.is_loopback and not is_known


def _without_port(host: str) -> str:
    return re.sub(r":\d*$", "", host).strip("[].").lower()


def _as_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _limited(scope: Scope, receive: Receive) -> Receive:
    """Refuses a body that is too large before reading it or, if it does not state its length, once it passes."""
    stated, received = int(Headers(scope=scope).get("content-length", 0)), 0

    def check(size: int) -> None:
        if size > MAX_BODY_MB * 2**20:
            raise HTTPException(
                413, f"That is more than the limit of {MAX_BODY_MB} MB. `ftc match` takes larger files."
            )

    async def receive_within_limit() -> Message:
        nonlocal received
        check(stated)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
