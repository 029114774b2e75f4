"""`ftc serve`."""

import logging
import socket
from typing import Annotated

import typer

from ftc_assets.cli.common import IncludePersonal, Sample, open_store, tell
from ftc_assets.errors import FtcError


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 takes any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name that a proxy on this machine passes on.")
    ] = None,
    include_personal: IncludePersonal = False,
    sample: Sample = False,
) -> None:
    """Serve the read-only website and API."""
    import uvicorn

    from ftc_assets.web.app import create_app

    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise FtcError(f"Cannot listen on {host}, port {port}: {error.strerror}. Use --host or --port.") from error
    with listener:
        # Without this, a reply on a connection that is kept open waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        app = create_app(open_store(sample), [host, *(allow_host or ())], include_personal)
        tell(f"Serving at http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}. Press Ctrl+C to stop.")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("ftc_assets.web").setLevel(logging.INFO)
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])
