"""Makes red mean that an asset's own step has failed, and has not succeeded since.

Dagster shows a partition as failed if a run that failed had planned it, for that day, and did not build it.
"""

from collections.abc import Collection

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from sqlalchemy import ColumnElement

_MOST_FAILED_RUNS = 1000
_EVENT = SqlEventLogStorageTable.c


def withdraw_plans(instance: dg.DagsterInstance, key: dg.AssetKey) -> None:
    """Keeps an asset that was never built, and is not in use, from turning red through another's failure."""
    if not instance.get_latest_materialization_event(key):
        instance.wipe_assets([key])


def date_plans(instance: dg.DagsterInstance, run_id: str, keys: Collection[dg.AssetKey], day: str) -> None:
    """Gives a day to a run that was launched with no partition, whose failures would otherwise not show."""
    _move_plans(instance, keys, day, _EVENT.run_id == run_id)


def clear_earlier_failures(instance: dg.DagsterInstance, keys: Collection[dg.AssetKey], day: str) -> None:
    """Shows as missing, not as failed, the earlier days of assets that have been built on this one."""
    failed = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])
    if keys and (run_ids := instance.get_run_ids(failed, limit=_MOST_FAILED_RUNS)):
        _move_plans(instance, keys, None, _EVENT.run_id.in_(run_ids) & (_EVENT.partition < day))


def _move_plans(
    instance: dg.DagsterInstance, keys: Collection[dg.AssetKey], day: str | None, which: ColumnElement[bool]
) -> None:
    """Sets the day of planned events. The public `wipe_asset_partitions` is not there for SQLite or PostgreSQL."""
    if not isinstance(events := instance.event_log_storage, SqlEventLogStorage):
        return
    is_plan = _EVENT.dagster_event_type == dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value
    plans = SqlEventLogStorageTable.update().where(is_plan, _EVENT.asset_key.in_(k.to_string() for k in keys), which)
    with events.index_connection() as connection:
        moved = connection.execute(plans.values(partition=day)).rowcount
    if moved:
        instance.wipe_asset_cached_status(list(keys))
