"""The two steps that every snapshot source has."""

from functools import partial

from ftc_assets.ingestion.snapshots import download
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.update import audit, load_newest
from ftc_assets.pipeline.step import Step
from ftc_assets.schema import provenance


def source_steps(source: Source) -> tuple[Step, Step]:
    return (
        Step(
            source.download_step,
            f"The files of {source.title}, as {source.publisher} published them, with URL, time and checksum.",
            partial(download, source),
            source.group,
            source.name,
            downloads=True,
        ),
        Step(
            source.load_step,
            f"{source.description} Parsed, and checked against the last good load before it is published.",
            partial(load_newest, source),
            source.group,
            source.name,
            reads=(source.download_step,),
            writes=(*source.tables, *provenance.TABLES),
            always=True,
            audit=partial(audit, source),
        ),
    )
