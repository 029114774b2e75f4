"""The funding sources and steps."""

from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Step
from ftc_assets.sources.foerderdatenbank import zips
from ftc_assets.sources.foerderdatenbank.source import FOERDERDATENBANK as SOURCE

SOURCES: tuple[About, ...] = (SOURCE,)
STEPS: tuple[Step, ...] = (
    *source_steps(SOURCE),
    Step(
        zips.ZIPS_STEP,
        "Every programme with its dates, as parquet_data.zip and csv_data.zip.",
        zips.build_zips,
        SOURCE.group,
        SOURCE.name,
        after=(SOURCE.load_step,),
        inputs=zips.zip_inputs,
    ),
    Step(
        f"{SOURCE.name}/published",
        "The zips under fixed names, in the store and in FTC_FUNDING_BUCKET if that is set.",
        zips.deliver_zips,
        SOURCE.group,
        SOURCE.name,
        after=(zips.ZIPS_STEP,),
        inputs=zips.delivery_inputs,
    ),
)
