"""The postcode source's steps, and a step for each register that places its records."""

from dataclasses import replace
from functools import partial

from ftc_assets.ingestion.snapshots import download
from ftc_assets.ingestion.source import Source
from ftc_assets.ingestion.source_steps import source_steps
from ftc_assets.pipeline.about import About
from ftc_assets.pipeline.step import Run, Step
from ftc_assets.schema.organisations import ORGANISATION_PLACE
from ftc_assets.sources.postcodes import places
from ftc_assets.sources.postcodes.ons import SOURCE
from ftc_assets.sources.registers.listing import REGISTERS
from ftc_assets.storage.draft import Draft


def _download_unless_the_api_is_chosen(run: Run) -> Draft | None:
    if not run.settings.pc_url or run.settings.sample:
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
        after=(register.load_step, SOURCE.load_step),
        writes=(ORGANISATION_PLACE,),
        inputs=partial(places.inputs, register),
    )


_download, _load = source_steps(SOURCE)

PLACING = tuple(map(_placing, REGISTERS))
SOURCES: tuple[About, ...] = (SOURCE,)
STEPS: tuple[Step, ...] = (
    replace(_download, build=_download_unless_the_api_is_chosen),
    _load,
    *PLACING,
)
