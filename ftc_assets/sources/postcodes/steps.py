"""The postcode source's steps, and a step for each register that places its records."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ftc_assets.ingestion.snapshots import download
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.organisations import ORGANISATION_PLACE, REGISTER_RECORD
from ftc_assets.schema.postcodes import POSTCODE, POSTCODE_ANSWER
from ftc_assets.schema.table import Table
from ftc_assets.sources.postcodes import places
from ftc_assets.sources.postcodes.ons import SOURCE
from ftc_assets.storage.draft import Draft


def _download_unless_the_api_is_chosen(run: Run) -> Draft | None:
    if SOURCE.is_used(run.settings):
        return download(SOURCE, run)
    if run.name in run.manifest.failures:
        run.store.set_failure(run.name, None)
    return None


def _placing(register: Source) -> Step:
    return Step(
        f"{register.name}/postcodes",
        f"The areas and position of each record of {register.title}, from its postcode.",
        partial(places.place, register),
        register.group,
        register.name,
        reads=(REGISTER_RECORD.only(dataset=register.load_step), POSTCODE),
        traces={REGISTER_RECORD.only("id", "spider", "postalCode", "location", dataset=register.load_step): ("id",)},
        writes=(ORGANISATION_PLACE, POSTCODE_ANSWER),
        settings=("pc_url", "pc_field", "pc_fields_to_add", "ni_postcodes"),
        inputs=places.api_month,
    )


def steps_for(sources: Iterable[About], _: Iterable[Table]) -> list[Step]:
    return [_placing(source) for source in sources if isinstance(source, Source) and REGISTER_RECORD in source.tables]


SOURCES = (SOURCE,)
STEPS = (replace(source_steps(SOURCE)[0], build=_download_unless_the_api_is_chosen),)
