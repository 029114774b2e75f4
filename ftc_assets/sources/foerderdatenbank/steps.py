"""The funding sources and steps."""

from dataclasses import replace

from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Step
from ftc_assets.schema.funding import FUNDING_MARKDOWN, FUNDING_PROGRAMME
from ftc_assets.sources.foerderdatenbank import zips
from ftc_assets.sources.foerderdatenbank.source import FOERDERDATENBANK as SOURCE

_download, _load = source_steps(SOURCE)

SOURCES: tuple[About, ...] = (SOURCE,)
STEPS: tuple[Step, ...] = (
    replace(_download, recalls=(FUNDING_PROGRAMME,)),
    _load,
    Step(
        zips.ZIPS_STEP,
        "Every programme with its dates, as parquet_data.zip and csv_data.zip.",
        zips.build_zips,
        SOURCE.group,
        SOURCE.name,
        reads=(FUNDING_PROGRAMME, SOURCE.load_step),
        writes=(FUNDING_MARKDOWN,),
        settings=SOURCE.settings,
    ),
    Step(
        f"{SOURCE.name}/published",
        "The zips under fixed names, in the store and in FTC_FUNDING_BUCKET if that is set.",
        zips.deliver_zips,
        SOURCE.group,
        SOURCE.name,
        reads=(zips.ZIPS_STEP,),
        settings=("funding_bucket", "aws_endpoint_url"),
    ),
)
