"""PostgreSQL's exclusive locks. One that waits for a reader makes all later readers wait, so ours never wait long."""

import logging
import time
from collections.abc import Callable

import sqlalchemy as sa

from ftc_assets.errors import ServerError

log = logging.getLogger(__name__)
_TRIES, _PAUSE_SECONDS = 60, 2.0
_LOCK_NOT_AVAILABLE = "55P03"


def if_no_readers(connection: sa.Connection, change: Callable[[], None]) -> bool:
    """Make the change, unless a reader's open transaction is in its way."""
    patience = connection.scalar(sa.select(sa.func.current_setting("lock_timeout")))
    try:
        with connection.begin_nested():
            connection.execute(sa.select(sa.func.set_config("lock_timeout", "200ms", True)))
            change()
            connection.execute(sa.select(sa.func.set_config("lock_timeout", patience, True)))
    except sa.exc.OperationalError as error:
        if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
            raise
        return False
    return True


def between_readers(connection: sa.Connection, change: Callable[[], None]) -> None:
    """Make the change as soon as no reader's open transaction is in its way."""
    for attempt in range(_TRIES):
        if if_no_readers(connection, change):
            return
        if not attempt:
            log.warning("sql: waiting to alter tables that another session holds in an open transaction")
        time.sleep(_PAUSE_SECONDS)
    raise ServerError(
        "another session has held its tables in an open transaction for two minutes, so nothing was changed. "
        "End that transaction, which pg_stat_activity shows, and run again"
    )
