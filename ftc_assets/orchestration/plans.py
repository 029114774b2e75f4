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
    """For an asset that is not in use, which another's failure would turn red. One that has a history keeps it."""
    if not instance.get_latest_materialization_event(key):
        instance.wipe_assets([key])


def date_plans(instance: dg.DagsterInstance, run_id: str, keys: Collection[dg.AssetKey], day: str) -> None:
    """For a run that was launched with no partition, whose failures would otherwise show on no day."""
    _move_plans(instance, keys, day, _EVENT.run_id == run_id)


def clear_earlier_failures(instance: dg.DagsterInstance, keys: Collection[dg.AssetKey], day: str) -> None:
    """For assets that were built on this day. The days on which they failed then show as missing, not as failed."""
    failed = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])
    if keys and (run_ids := instance.get_run_ids(failed, limit=_MOST_FAILED_RUNS)):
        _move_plans(instance, keys, None, _EVENT.run_id.in_(run_ids) & (_EVENT.partition < day))


def _move_plans(
    instance: dg.DagsterInstance, keys: Collection[dg.AssetKey], day: str | None, which: ColumnElement[bool]
) -> None:
    """Dagster's public way, `wipe_asset_partitions`, is not implemented for SQLite or PostgreSQL."""
    if not isinstance(events := instance.event_log_storage, SqlEventLogStorage):
        return
    is_plan = _EVENT.dagster_event_type == dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value
    plans = SqlEventLogStorageTable.update().where(is_plan, _EVENT.asset_key.in_(k.to_string() for k in keys), which)
    with events.index_connection() as connection:
        moved = connection.execute(plans.values(partition=day)).rowcount
    if moved:
        instance.wipe_asset_cached_status(list(keys))
