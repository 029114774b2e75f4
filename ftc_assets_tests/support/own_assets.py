"""A user's own assets beside ours, as a module that Dagster can load."""

import dagster as dg
import pandas as pd

from ftc_assets import definitions
from ftc_assets.orchestration.options import DAILY
from ftc_assets.settings import Settings


@dg.asset(ins={"bodies": dg.AssetIn("organisation")}, partitions_def=DAILY, io_manager_key="parquet")
def names(bodies: pd.DataFrame) -> pd.DataFrame:
    return bodies[["id", "name"]]


@dg.asset(deps=["organisation"])
def counted(names: pd.DataFrame) -> dg.MaterializeResult:
    return dg.MaterializeResult(metadata={"dagster/row_count": len(names)})


@dg.asset
def broken():
    raise ValueError("A fault of the user's own.")


@dg.asset(deps=[broken, "organisation"])
def after_broken():
    pass


@dg.asset
def settings() -> dg.MaterializeResult:
    return dg.MaterializeResult(metadata={"names": list(Settings.model_fields)})


defs = dg.Definitions.merge(definitions.defs, dg.Definitions(assets=[names, counted, broken, after_broken, settings]))
