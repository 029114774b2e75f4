"""A few of our assets, two invented sources and a user's own assets, as a module that Dagster can load.

Importing it adds the invented sources to the catalogue, so a test that does so must take them out again.
"""

import os
from dataclasses import replace

import dagster as dg
import pandas as pd

from ftc_assets import catalogue, sdk
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.orchestration import graph, lineage
from ftc_assets.orchestration.executors import executor
from ftc_assets.orchestration.options import DAILY
from ftc_assets.pipeline.order import in_order
from ftc_assets.settings import Settings

FIGURES = sdk.Part("figures", "^figures", sdk.Layout(("Club", "Year", "Income")))
CLUB, YEAR, INCOME = (sdk.Column(name, sdk.TEXT, "") for name in ("club", "year", "income"))
VERSIONS = sdk.Table("versions", "", (CLUB, YEAR, INCOME, *sdk.VALIDITY), ("club", "year"), sdk.Keeps.VERSIONS)
BULK_VERSIONS = replace(VERSIONS, name="bulk_versions", bulk=True)
DEPARTED = replace(VERSIONS, name="departed", keeps=sdk.Keeps.DEPARTED)
TABLES = (BULK_VERSIONS, VERSIONS, DEPARTED)
NAMES = sdk.Table("club_name", "", (CLUB,))


def parse(load):
    rows = load.read(FIGURES)
    columns = {"club": rows["Club"], "year": rows["Year"], "income": rows.pounds("Income").astype("str")}
    for table in TABLES:
        load.emit(table, columns, rows)


def list_names(run):
    names = run.connect().sql("SELECT club FROM versions UNION SELECT name FROM organisation").to_arrow_table()
    return sdk.Draft("built", tables={NAMES: [names]})


CLUBS = sdk.Source(
    name="clubs",
    **dict.fromkeys(("title", "description", "publisher", "website"), "Clubs"),
    licence=sdk.OGL,
    cadence=sdk.MONTHLY,
    parts=(FIGURES,),
    download=lambda downloader: downloader.fetch("https://clubs.example/figures.csv", FIGURES),
    parse=parse,
    tables=TABLES,
)
GIANT = replace(CLUBS, name="giant", large=True)
LISTING = sdk.Step("shared/names", "", list_names, "tests", reads=(VERSIONS, sdk.ORGANISATION), writes=(NAMES,))
UNDECLARED = replace(LISTING, name="shared/undeclared", writes=())
UNLISTED = replace(LISTING, name="shared/unlisted", reads=(VERSIONS,))
NEVER_WRITTEN = replace(NAMES, name="never_written", internal=True)
CRASHING = sdk.Step("shared/crashing", "", lambda _: os._exit(1), "tests", writes=(NEVER_WRITTEN,))
SURVIVOR = sdk.Step("shared/survivor", "", lambda _: sdk.Draft("built"), "tests", reads=(NEVER_WRITTEN,))
INVENTED = [*source_steps(CLUBS), source_steps(GIANT)[0], LISTING, UNDECLARED, UNLISTED, CRASHING, SURVIVOR]
STEPS = in_order([*catalogue.STEPS, *INVENTED])[len(catalogue.STEPS) :]

catalogue.SOURCES |= {source.name: source for source in (CLUBS, GIANT)}
catalogue.TABLES |= {table.name: table for table in (*TABLES, NAMES, BULK_VERSIONS.history)}
lineage.STEPS |= {step.name: step for step in STEPS}
lineage.PARENTS |= {step.name: step.after for step in STEPS}


@dg.asset(ins={"payments": dg.AssetIn(["spending", "payments"])}, partitions_def=DAILY, io_manager_key="parquet")
def paid(payments: pd.DataFrame) -> pd.DataFrame:
    return payments[["amount"]]


@dg.asset(ins={"amounts": dg.AssetIn("paid")}, deps=["payment", "organisation"], partitions_def=DAILY)
def total(amounts: pd.DataFrame) -> dg.MaterializeResult:
    return dg.MaterializeResult(metadata={"pounds": int(amounts["amount"].sum())})


settings = Settings.load()
OURS = ["ccni/download", "ccni/parsed", "spending/payments", "payment", "organisation", *(step.name for step in STEPS)]
defs = dg.Definitions(
    assets=[*graph.assets(settings, OURS, with_shards=False), paid, total],
    resources=graph.resources(settings),
    jobs=[dg.define_asset_job("update_clubs", ["clubs/download", "clubs/parsed"])],
    executor=executor(settings),
)
