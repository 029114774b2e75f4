"""The IO manager that reads the store's tables, and keeps the data frames of a user's own assets beside them."""

from pathlib import Path

import dagster as dg
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import PrivateAttr

from ftc_assets.orchestration.contents import Contents
from ftc_assets.orchestration.days import Timing, holders, require_as_on
from ftc_assets.orchestration.lineage import PARENTS
from ftc_assets.settings import Settings
from ftc_assets.storage.draft import Draft
from ftc_assets.storage.manifest import fingerprint
from ftc_assets.storage.store import Store

_UNPARTITIONED = ""


class DatedIOManager(dg.ConfigurableIOManager):
    """An IO manager that knows which day its run stands for."""

    _timing: Timing = PrivateAttr()

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        self._timing = Timing.of(context)


class ParquetIOManager(DatedIOManager):
    """Loads any table of the store as a pandas frame, and stores a frame as Parquet under FTC_HOME."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        if not isinstance(obj, pd.DataFrame):
            raise dg.Failure(f"The parquet IO manager stores a pandas DataFrame, not {type(obj).__name__}.")
        store, name = Store.open(Settings.load()), _dataset_of(context)
        if (asset := context.asset_key.to_user_string()) in PARENTS:
            raise dg.Failure(f"{asset} is one of ftc-assets' own assets. Give yours another name.")
        partition = context.asset_partition_key if context.has_asset_partitions else _UNPARTITIONED
        store.prepare()
        with store.scratch() as scratch:
            rows = pa.Table.from_pandas(obj.rename(columns=str))
            pq.write_table(rows, file := scratch / "rows.parquet", use_compliant_nested_type=False)
            key = store.stage(name, file)
        store.update(name, lambda previous: Draft("stored", files={**previous.files, partition: key}))
        columns = [dg.TableColumn(str(column), str(kind)) for column, kind in obj.dtypes.items()]
        context.add_output_metadata({"dagster/row_count": len(obj), "dagster/column_schema": dg.TableSchema(columns)})

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        store, name = Store.open(Settings.load()), context.asset_key.to_user_string()
        if name not in PARENTS:
            return _stored_frames(store, context)
        contents = Contents.of(name, store, store.manifest())
        if contents is None:
            raise dg.Failure(f"{name} holds files, not a table. Depend on it with `deps`.")
        if not contents.manifest.files_of(contents.table) and not holders(store.manifest(), contents.table):
            raise dg.Failure(f"{name} has never been built. Materialise it with its upstream assets first.")
        require_as_on(self._timing.past_day_of(context), name, contents.manifest, contents.table)
        return contents.frame()


def _dataset_of(context: dg.InputContext | dg.OutputContext) -> str:
    """`a/b` and `a__b` have one identifier."""
    return f"own/{context.asset_key.to_python_identifier()}-{fingerprint(context.asset_key.path)[:8]}"


def _frame_in(file: Path) -> pd.DataFrame:
    """As `pd.read_parquet`, which cannot restore the Arrow types that our tables are loaded with, such as lists."""
    rows = pq.read_table(file)
    columns = rows.schema.pandas_metadata["columns"]
    names = (
        one["field_name"] for one in columns if "[pyarrow]" in one["numpy_type"] or one["pandas_type"] == "decimal"
    )
    types = {rows[name].type: pd.ArrowDtype(rows[name].type) for name in names}
    frame: pd.DataFrame = rows.to_pandas(types_mapper=types.get)
    return frame


def _stored_frames(store: Store, context: dg.InputContext) -> pd.DataFrame:
    """Of several partitions, those that have been built, as one frame."""
    files = store.manifest().dataset(_dataset_of(context)).files
    partitions = context.asset_partition_keys if context.has_asset_partitions else [_UNPARTITIONED]
    if frames := [_frame_in(store.local(files[partition])) for partition in partitions if partition in files]:
        return pd.concat(frames)
    raise dg.Failure(f"{context.asset_key.to_user_string()} is not stored for what was asked. Materialise it first.")
