"""The IO manager that publishes steps' drafts to the Parquet store, and reads them back."""

import dagster as dg
import pandas as pd

from ftc_assets.catalogue import STEPS
from ftc_assets.orchestration.metadata import describe_outcome
from ftc_assets.pipeline.attempt import Attempt
from ftc_assets.settings import Settings
from ftc_assets.storage.store import Store


class ParquetIOManager(dg.ConfigurableIOManager):
    """Writes immutable Parquet files under FTC_HOME, then swaps the manifest."""

    def handle_output(self, context: dg.OutputContext, obj: Attempt) -> None:
        obj.publish()
        context.add_output_metadata(describe_outcome(obj))

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        """The last good rows of the asset's first table."""
        name = context.asset_key.to_user_string()
        table = next((step.writes[0] for step in STEPS if step.name == name and step.writes), None)
        if table is None:
            raise dg.Failure(f"{name} holds files, not a table. Depend on it with `deps`.")
        store = Store.open(Settings.load())
        rows = store.read(table, store.manifest().dataset(name).files_of(table))
        frame: pd.DataFrame = rows.to_pandas(types_mapper=pd.ArrowDtype)
        return frame
