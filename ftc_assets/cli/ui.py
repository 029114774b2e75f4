"""`ftc ui`."""

import json
import os
import signal
import socket
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Sample, tell
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.settings import Settings

_HOST = "127.0.0.1"


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on this machine only.")] = 3000,
    sample: Sample = False,
) -> None:
    """Open the Dagster UI, with its daemon and the history of every run."""
    _require_free(port)

    from ftc_assets.orchestration import instance as dagster
    from ftc_assets.orchestration.upkeep import tidy
    from ftc_assets.storage.store import Store

    store = Store.open(settings_for_steps(sample))
    store.prepare()
    with dagster.history_errors_explained(store), dagster.open_instance(store) as instance:
        tidy(instance, store)
        location = {"module_name": dagster.MODULE, "location_name": dagster.location_name(instance)}
    os.environ["DAGSTER_HOME"] = str(dagster.dagster_home(store))
    tell(f"Starting the Dagster UI at http://{_HOST}:{port}")
    # A shell starts a background job with SIGINT ignored, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with store.scratch() as scratch:
        (workspace := scratch / "workspace.yaml").write_text(json.dumps({"load_from": [{"python_module": location}]}))
        try:
            dagster.become("dagster", "dev", "--workspace", str(workspace), "--host", _HOST, "--port", str(port))
        except UnicodeDecodeError:
            raise FtcError("Dagster reads the file .env only as UTF-8. Save it again in that encoding.") from None


def _require_free(port: int) -> None:
    """Refuses a busy port, on which Dagster would claim to be serving while its daemon ran on."""
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise FtcError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None


def settings_for_steps(sample: bool) -> "Settings":
    """The settings, with `sample` put in the environment, from which steps read them wherever they run."""
    from ftc_assets.settings import Settings

    if sample:
        os.environ["FTC_SAMPLE"] = "1"
    return Settings.load()
