"""Whose certificates are trusted, and which proxy is used."""

import ssl
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import certifi
import truststore
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.utils import should_bypass_proxies

from ftc_assets.errors import FtcError
from ftc_assets.settings import Settings, revealed

HOSTS_KEPT_OPEN = 32


class TrustingAdapter(HTTPAdapter):
    """Trusts the system's authorities, Mozilla's, and those in the given files or folders."""

    def __init__(self, *authorities: Path | None, **options: Any) -> None:
        super().__init__(pool_connections=HOSTS_KEPT_OPEN, **options)
        # A context shakes hands with one server at a time, so a slow host must not share one.
        self._context_for: Callable[[str], ssl.SSLContext] = lru_cache(HOSTS_KEPT_OPEN)(
            lambda _: _context(*filter(None, authorities))
        )

    def build_connection_pool_key_attributes(self, request: PreparedRequest, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, True, cert)
        return host, {**pool, "ssl_context": self._context_for(host["host"])} if host["scheme"] == "https" else pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """Do nothing, as the context verifies. requests would load its one bundle again for each connection."""


def proxies_for(url: str, settings: Settings) -> dict[str, str]:
    """The settings' proxies, which may come from `.env`, or else the system's."""
    if should_bypass_proxies(url, settings.no_proxy):
        return {}
    named = {"http": revealed(settings.http_proxy), "https": revealed(settings.https_proxy)}
    return {**getproxies(), **{scheme: proxy for scheme, proxy in named.items() if proxy}}


def _context(*authorities: Path) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path in (Path(certifi.where()), *(path.expanduser() for path in authorities)):
        try:
            context.load_verify_locations(*((None, path) if path.is_dir() else (path,)))
        except OSError as error:
            raise FtcError(f"{path} cannot be read as certificates in PEM form ({error.strerror}).") from None
    return context
